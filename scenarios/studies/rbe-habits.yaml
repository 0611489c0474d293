# The RBE paper's Demonstration 1.
description: How the boat's pattern of life sends the searchers round the island.
scenario: three-ports
set:
  searchers.cutter.believes: {}   # both know the pattern
  searchers.patrol.believes: {}
  searchers.patrol.start: south
cases:
  either port: {targets.boat.pattern.to: {north: 1, south: 1}}
  mostly north: {targets.boat.pattern.to: {north: 9, south: 1}}
