# The line paper argues that bps is the safer rule when the model is wrong, but doesn't try it.
description: Greedy against bps on 20 slots, when the probe assumes the wrong motion.
scenario: line
cases:
  right: {}
  really still: {targets.walker.actual.stay: 1}
  really never rests: {targets.walker.actual.stay: 0}
  really 3 times as fast: {targets.walker.actual.speed: 3}
  thought still: {searchers.probe.believes.walker.stay: 1}
  thought slow, in the west:
    searchers.probe.believes.walker: {start: [2, 0], stay: 0.95}
  slow in the east, thought west:
    targets.walker.pattern: {type: walk, start: [17, 0], stay: 0.95}
    searchers.probe.believes.walker.start: [2, 0]
sweep:
  searchers.probe.policy: [greedy, bps]
compare_to: {searchers.probe.policy: greedy}
runs: 200
