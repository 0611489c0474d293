# Small enough to check by hand. The probe looks where the tip says: 0.7 x 0.5 = 0.35.
# With --set reports={} it has to guess: 0.5 x 0.5 = 0.25.
version: 1
description: One look, west or east, after a report of where the boat is bound.
steps: 1

world:
  size: [21, 1]
  ports: {origin: [10, 0], west: [0, 0], east: [20, 0]}

targets:
  boat:
    pattern: {type: transit, from: origin, to: {west: 1, east: 1}}

searchers:
  probe:
    speed: any
    sensor: {type: cell, pd: 0.5}
    policy: greedy

reports:
  tip: {step: 1, to: probe, about: boat, says: destination, accuracy: 0.7}
