# Search and rescue. The weather, the leeway and the sweep width are round figures for illustration.
# The study raft-patterns compares this pattern with others, and with following the belief.
version: 1
description: A life raft has drifted for six hours off Nantucket; a helicopter flies an expanding square.
begins: 2026-03-14 12:00            # UTC
step: 2 min
steps: 150 min

world:
  region: {west: -70.7, south: 40.6, east: -68.7, north: 41.9}
  cell: 0.75 nmi
  ports:
    air station: {lat: 41 31 N, lon: 70 30 W}

targets:
  raft:
    pattern:
      type: drift
      last_known: {lat: 41 15 N, lon: 69 40 W}
      error: 2 nmi
      time: 2026-03-14 06:00
      time_error: 1 h
      current: {speed: 0.6 kn, towards: 60}    # a current is named by where it goes
      wind: {speed: 25 kn, from: 310}          # and a wind by where it comes from
      leeway: 0.04                             # in place of these two, a class will do:
      divergence: 30                           #   object: LIFE-RAFT-NB-1
      spread: 0.8 nmi                          # in the first hour

searchers:
  helicopter:
    start: air station
    flies: true
    speed: 90 kn
    sensor: {type: sweep, width: 1.5 nmi}
    policy: {type: expanding_square, spacing: 1.5 nmi}   # on the datum, and drifting with it
