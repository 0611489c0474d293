scenario: crossing.yaml
runs: 10
cases:
  fixed: {}
  drawn: {searchers.cutter.policy: random}
