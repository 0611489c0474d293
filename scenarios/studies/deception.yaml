# The boat lands in the south in every case. The searchers think north just as likely.
description: What a feint, a decoy and a planted report gain for the target.
scenario: interdiction
runs: 1000
set:
  targets.boat.actual.to: south
design: interdiction-policies.csv
cases:
  no deception: {}
  feint:
    targets.boat.actual.feint: {towards: north, until: 0.4}
  decoy:
    targets.boat.decoys.skiff: {to: north, depart: 1}
  decoy, expected:
    targets.boat.decoys.skiff: {to: north, depart: 1}
    searchers.aircraft.expects_decoys: 1
    searchers.cutter.expects_decoys: 1
  planted report:
    reports.lie: {step: 1, to: hq, about: boat, claim: north, trust: 0.9}
