description: A command node against none, and the ways that it can task two cutters.
scenario: sound
runs: 100
design: sound-policies.csv
cases:
  no node: {commands: {}}
  relays only: {commands.hq.tasking: none}
  by sector: {commands.hq.tasking: sector}
  by destination: {commands.hq.tasking: destination}
  jointly: {}
  jointly, 4 steps late: {commands.hq.delay: 4}
  jointly, half lost: {commands.hq.loss: 0.5}
