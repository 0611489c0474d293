# The RBE paper's Simulation 2, in three layouts, each named by where its ports 1, 2 and 3 are.
description: What searchers' bias and a boat's deviation from habit do, and how the layout matters.
scenario: three-ports
set:
  world.ports: {origin: [2, 40]}   # the table places one, two and three
  targets.boat.pattern.to: {one: 1, two: 1, three: 1}
  searchers.cutter.start: one
  searchers.cutter.believes.boat.to: one
  searchers.patrol.start: {two: 2, three: 1}
  searchers.patrol.believes.boat.to: {two: 1, three: 1}
cases:
  no bias: {}
  small searcher bias: {searchers.patrol.believes.boat.to: {two: 60, three: 30}}
  large searcher bias: {searchers.patrol.believes.boat.to: {two: 80, three: 10}}
  small deviation: {targets.boat.actual.to: {one: 10, two: 60, three: 30}}
  large deviation: {targets.boat.actual.to: {one: 10, two: 80, three: 10}}
design: rbe-bias.csv
compare_to: no bias   # in the same layout
