# The line paper calls sweeps ill-suited, and leaves them out. This one skips every other slot.
description: A fixed sweep on 20, 30 and 40 slots, to set beside greedy in line-scaling.
scenario: line
set:
  searchers.probe.policy: {type: waypoints, loop: true}
cases:
  "20":
    world.size: [20, 1]
    searchers.probe.policy.points:
      [[1, 0], [3, 0], [5, 0], [7, 0], [9, 0], [11, 0], [13, 0], [15, 0], [17, 0], [19, 0]]
  "30":
    world.size: [30, 1]
    searchers.probe.policy.points:
      [[1, 0], [3, 0], [5, 0], [7, 0], [9, 0], [11, 0], [13, 0], [15, 0], [17, 0], [19, 0],
       [21, 0], [23, 0], [25, 0], [27, 0], [29, 0]]
  "40":
    world.size: [40, 1]
    searchers.probe.policy.points:
      [[1, 0], [3, 0], [5, 0], [7, 0], [9, 0], [11, 0], [13, 0], [15, 0], [17, 0], [19, 0],
       [21, 0], [23, 0], [25, 0], [27, 0], [29, 0], [31, 0], [33, 0], [35, 0], [37, 0], [39, 0]]
