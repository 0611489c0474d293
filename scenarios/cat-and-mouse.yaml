# The target has beliefs too. It knows the cutter's habit, has a lookout on the island, and steers by both.
version: 1
description: A wary boat, warned by a lookout, slips round an island while a storm comes through.
steps: 90

world:
  size: [44, 33]
  obstacles:
    - circle: [24, 16, 4]
  hazards:
    - {circle: [34, -6, 4], cost: 6, velocity: [0, 0.4]}
  ports:
    cove: [1, 16]
    landing: [42, 18]
    station: [30, 24]

targets:
  boat:
    pattern: {type: transit, from: cove, to: landing, depart: [1, 6]}
    sensor: {type: disc, pd: 0.5, range: 5, blocked_by_land: true}
    evades: {risk: 0.01}             # it would take 1% of detection to save a step

searchers:
  cutter:
    start: station
    sensor: {type: gaussian, pd: 0.5, sigma: 1.5}
    policy: rbe
    pattern: {type: station, around: station, spread: 6}   # what the boat expects of it

commands:
  lookout:
    members: [boat]
    at: [24, 16]
    sensor: {type: disc, pd: 0.3, range: 12}
    delay: 1
