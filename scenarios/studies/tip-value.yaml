# The boat picks any of three landings in every case, so a tip that is right a third of the time says nothing.
description: What a tip about the destination is worth, by its accuracy.
scenario: sound
set:
  reports.tip: {step: 3, to: hq, about: boat, says: destination}
design: sound-policies.csv
cases:
  no tip: {reports: {}}
  right 33%: {reports.tip.accuracy: 0.3333333333}
  right 50%: {reports.tip.accuracy: 0.5}
  right 70%: {reports.tip.accuracy: 0.7}
  right 90%: {reports.tip.accuracy: 0.9}
  always right: {reports.tip.accuracy: 1}
  right 50%, fully trusted: {reports.tip.accuracy: 0.5, reports.tip.trust: 1}
