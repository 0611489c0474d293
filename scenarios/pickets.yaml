# How good is a fixed barrier? Move the sensors, and see where the boat gets through.
version: 1
description: Two fixed sensors beside a reef and a storm. No searcher decides anything.
steps: 120

world:
  size: [60, 36]
  obstacles:
    - rect: [24, 12, 33, 25]
    - rect: [42, 0, 42, 9]
  hazards:
    - {rect: [8, 20, 20, 35], cost: 1.5}   # routes bend around the storm
  ports:
    origin: [1, 17]
    north: [57, 31]
    south: [55, 4]

targets:
  boat:
    pattern: {type: transit, from: origin, to: {north: 3, south: 1}}

searchers:
  radar:
    start: [38, 12]
    sensor: {type: gaussian, pd: 0.4, sigma: 2}
    policy: hold
  lookout:
    start: [28, 28]
    sensor: {type: gaussian, pd: 0.6, sigma: 1}
    policy: hold
