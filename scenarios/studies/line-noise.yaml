# The line paper's Figure 8. Its "time to alarm" is the length of an episode, `duration`.
description: The probing rules with a sensor that misses and raises false alarms.
scenario: line
set:
  searchers.probe.sensor: {type: cell, pd: 0.8, pfa: 0.02}
  stop_on: alarm   # true or false
sweep:
  world.size: [[5, 1], [10, 1], [15, 1], [20, 1], [25, 1], [30, 1], [35, 1], [40, 1]]
  searchers.probe.policy: [greedy, bps, epsilon_greedy, random]
compare_to: {searchers.probe.policy: greedy}
runs: 100
