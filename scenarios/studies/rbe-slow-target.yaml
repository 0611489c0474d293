# The RBE paper's Demonstration 2. Its usual pace, one move a step, makes good about 0.95 cells.
description: What a boat gains by going slower than its habit, whether or not that is known.
scenario: three-ports
set: {steps: 320}
cases:
  usual pace: {}
  speed 0.7, unknown: {targets.boat.actual.speed: 0.7}
  speed 0.5, unknown: {targets.boat.actual.speed: 0.5}
  speed 0.7, known: {targets.boat.pattern.speed: 0.7}   # controls: the same truth
  speed 0.5, known: {targets.boat.pattern.speed: 0.5}
