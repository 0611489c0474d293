# In every case the last of five crossings goes south, with the same luck. Only the history differs.
description: When it pays a target to build a habit and then break it.
scenario: sound
runs: 400
set:
  campaign: {encounters: 5, forgetting: 0.1}
  targets.boat.later: [{encounter: 5, actual: {to: south}}]
design: sound-policies.csv
cases:
  no habit: {}
  always south: {targets.boat.actual.to: south}
  north four times: {targets.boat.actual.to: north}
  north twice, then south: {targets.boat.actual.to: north, targets.boat.later.0.encounter: 3}
