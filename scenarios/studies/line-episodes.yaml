# The line paper's own protocol, behind its Table 5 and Figures 3-7.
description: Four probing rules on four lines, with 1,000 whole episodes of each.
scenario: line
sweep:
  world.size: [[10, 1], [20, 1], [30, 1], [40, 1]]
  searchers.probe.policy: [greedy, bps, epsilon_greedy, random]
compare_to: {searchers.probe.policy: greedy}
method: sample
runs: 1000
seed: 42
