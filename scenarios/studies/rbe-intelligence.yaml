# The RBE paper's Simulation 1. Its ports 1, 2 and 3 are north, south and east. The cutter minds
# only north, so intelligence can act only through the patrol's odds on the other two.
description: What good and bad intelligence do to detection, with controls that hold the truth fixed.
scenario: three-ports
cases:
  no bias: {}
  good intelligence:
    targets.boat.actual.to: {north: 94, south: 3, east: 3}
    searchers.patrol.believes.boat.to: {south: 3, east: 3}
  bad intelligence:
    targets.boat.actual.to: {north: 3, south: 94, east: 3}
    searchers.patrol.believes.boat.to: {south: 3, east: 94}

  # The paper changes the boat's port along with the belief. These change only the port.
  bound north, uninformed:
    targets.boat.actual.to: {north: 94, south: 3, east: 3}
  bound south, uninformed:
    targets.boat.actual.to: {north: 3, south: 94, east: 3}
  # And this is intelligence that the searchers can use.
  bound south, informed:
    targets.boat.actual.to: {north: 3, south: 94, east: 3}
    searchers.patrol.believes.boat.to: {south: 94, east: 3}
