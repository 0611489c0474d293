# A real coast, in real units. The speeds and sweep widths are round figures for illustration.
version: 1
description: A fast boat runs from Cuba for the Keys; an aircraft on a barrier calls out a cutter.
begins: 2026-03-14 02:00            # UTC
step: 10 min
steps: 8 h
stop_on: intercept

world:
  region: {west: -82.9, south: 22.9, east: -80.2, north: 25.1}
  cell: 2 nmi
  ports:
    Matanzas: {lat: 23 10 N, lon: 81 30 W}
    Key West: {lat: 24 31 N, lon: 81 48 W}
    Marathon: {lat: 24 40 N, lon: 81 05 W}
    Islamorada: {lat: 24 52 N, lon: 80 38 W}

targets:
  boat:
    pattern:
      type: transit
      from: Matanzas
      to: {Key West: 1, Marathon: 2, Islamorada: 1}
      speed: 24 kn
      spread: 6 nmi                 # how far its routes lie to either side, at mid-passage
      depart: [0 h, 2 h]

searchers:
  aircraft:
    start: {lat: 24 33 N, lon: 81 45 W}
    flies: true
    speed: 120 kn
    endurance: 7 h
    sensor: {type: sweep, width: 6 nmi}
    policy:
      type: barrier
      between: [{lat: 23 50 N, lon: 82 00 W}, {lat: 23 55 N, lon: 80 45 W}]
    pursues: true                   # it leaves the barrier to shadow a contact
  cutter:
    start: {lat: 24 25 N, lon: 81 25 W}
    standby: true
    speed: 28 kn
    intercept_range: 2 nmi
    sensor: {type: disc, range: 6 nmi, pd: 0.8, per: 5 min}
    policy: {type: rbe, look_ahead: 30 min}

commands:
  sector: {members: [aircraft, cutter], delay: 10 min, alert_at: 1}
