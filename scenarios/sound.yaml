# A small relative of three-ports, quick enough to plan thousands of times.
# The studies of intelligence, command, deception and habit start from it.
version: 1
description: A boat crosses a sound to one of three landings; two cutters can't cover them all.
steps: 70

world:
  size: [44, 33]
  obstacles:
    - circle: [24, 16, 4]
  ports:
    cove: [1, 16]
    north: [42, 31]
    east: [42, 16]
    south: [42, 1]

targets:
  boat:
    pattern: {type: transit, from: cove, to: {north: 1, east: 1, south: 1}, depart: [1, 6]}

searchers:
  cutter:
    start: north
    sensor: {type: gaussian, pd: 0.3, sigma: 1}
    policy: rbe
  patrol:
    start: south
    sensor: {type: gaussian, pd: 0.3, sigma: 1}
    policy: rbe

commands:
  hq: {members: [cutter, patrol], tasking: joint}
