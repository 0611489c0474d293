# Word goes from the aircraft to hq and on to the cutter, so it crosses two links.
description: What radio delay and loss cost an interception.
scenario: interdiction
runs: 1000
set:
  commands.hq.delay: 0
design: interdiction-policies.csv
cases:
  perfect links: {}
  2 steps a link: {commands.hq.delay: 2}
  5 steps a link: {commands.hq.delay: 5}
  10 steps a link: {commands.hq.delay: 10}
  50% lost: {commands.hq.loss: 0.5}
  80% lost: {commands.hq.loss: 0.8}
