# The node tasks by its own picture, so its doubt is the team's. At 1 it never doubts.
description: Whether doubt rescues searchers who have been deceived, and what it costs those who haven't.
scenario: sound
set:
  steps: 100
  targets.boat.actual.to: south
  commands.hq.picture: own
design: sound-policies.csv
cases:
  not deceived: {}
  a planted port:
    reports.lie: {step: 1, to: hq, about: boat, claim: north, trust: 0.95}
  a late start:
    targets.boat.actual.depart: 22
  a slow passage:
    targets.boat.actual.speed: 0.6
sweep:
  commands.hq.biases.doubt.after: [1, 0.5, 0.2]
compare_to: {commands.hq.biases.doubt.after: 1}
