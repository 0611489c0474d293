# The setting of the RBE paper: one boat, an island, three ports and two searchers.
# The paper gives no map or sensor, so those are our own.
version: 1
description: A boat runs for one of three ports beyond an island; two searchers come out to meet it.
steps: 160

world:
  size: [120, 80]
  obstacles:
    - rect: [48, 28, 72, 52]
  ports:
    origin: [2, 40]
    north: [117, 72]
    south: [117, 8]
    east: [117, 40]

targets:
  boat:
    pattern: {type: transit, from: origin, to: {north: 1, south: 1, east: 1}}

searchers:
  cutter:
    start: north
    sensor: {type: gaussian, pd: 0.3, sigma: 1.5}
    policy: {type: rbe, look_ahead: 5}
    believes:                        # it minds only the route to its own port
      boat: {to: {north: 1}}
  patrol:
    start: {south: 2, east: 1}       # drawn anew for each episode
    sensor: {type: gaussian, pd: 0.3, sigma: 1.5}
    policy: {type: rbe, look_ahead: 5}
    believes:
      boat: {to: {south: 1, east: 1}}

commands:
  hq: {members: [cutter, patrol], tasking: joint}   # shares looks, and chooses both moves
