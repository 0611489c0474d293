# The record and the study folder beside this were made from it by the first release.
step: 20 min
steps: 3 h
world: {size: [16, 9], cell: 2 nmi, ports: {home: [0, 4], away: [15, 4]}}
targets:
  boat: {pattern: {type: transit, from: home, to: away, speed: 12 kn, spread: 2 nmi}}
searchers:
  cutter: {start: [8, 0], speed: 10 kn, sensor: {type: disc, range: 2 nmi}, policy: [[8, 8]]}
