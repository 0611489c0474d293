# The line paper's Figure 2 and Table 4, by exact and conditional evaluation.
description: How the time to detection grows with the length of the line, for four probing rules.
scenario: line
sweep:
  world.size: [[5, 1], [10, 1], [15, 1], [20, 1], [25, 1], [30, 1], [35, 1], [40, 1]]
  searchers.probe.policy: [greedy, bps, epsilon_greedy, random]
compare_to: {searchers.probe.policy: greedy}   # on a line of the same length
runs: 200
