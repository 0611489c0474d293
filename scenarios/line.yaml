# The setting of the line paper: a world one cell high.
version: 1
description: One probe a step on a line of slots, against a reflecting random walk.
steps: 1000

world:
  size: [20, 1]

targets:
  walker:
    pattern: {type: walk, start: anywhere}   # left, right or stay, a third each

searchers:
  probe:
    speed: any        # it may look at any slot
    sensor: cell      # the paper's noisy one is {type: cell, pd: 0.8, pfa: 0.02}, with stop_on: alarm
    policy: greedy    # or bps, epsilon_greedy, random
