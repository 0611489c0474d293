# A scenario to edit. `mtd-abm check FILE` finds mistakes and draws the map;
# `mtd-abm evaluate FILE` gives the figures; `mtd-abm run FILE` plays one episode.
version: 1
description: A fast boat crosses a strait by night, past a patrol line and a cutter.
steps: 70                    # the longest that an episode lasts

world:
  size: [90, 56]             # cells are [x, y] from 0; x runs east, y north
  # map: coast.png           # in place of size: a PNG (dark is land), a .map or a .txt drawing
  obstacles:
    - polygon: [[0, 55], [0, 46], [14, 49], [26, 55]]
    - polygon: [[62, 0], [72, 7], [89, 9], [89, 0]]
    - circle: [40, 31, 7]
    - rect: [55, 14, 57, 22]
  hazards:                   # routes bend around these; open water costs 1
    - {circle: [24, 14, 9], cost: 2}
  ports:
    cove: [3, 26]
    harbour: [86, 46]
    beach: [84, 13]

targets:
  boat:
    pattern:                 # its pattern of life: what everyone expects of it
      type: transit          # or walk, or matrix
      from: cove
      to: {harbour: 2, beach: 1}   # weights are relative
      speed: 1.6             # cells a step, or a range: [1.2, 2]. Leave it out for one move a step
      depart: [1, 8]         # it leaves in any one of these steps, and can't be seen before
    actual:                  # what it really does, laid over the pattern; nobody is told
      to: {harbour: 1, beach: 1}

searchers:
  cutter:
    start: harbour           # a port, a cell, or weights over ports
    speed: 1.2
    sensor: {type: gaussian, pd: 0.5, sigma: 2}   # or cell, or disc
    policy: {type: rbe, look_ahead: 5}            # `mtd-abm list` shows the others
    # believes:              # what this searcher assumes, laid over the pattern
    #   boat: {to: harbour}
  launch:
    start: [66, 12]
    speed: 0.8
    sensor: {type: disc, range: 3, pd: 0.4}
    policy: {type: waypoints, points: [[66, 26], [66, 12]], loop: true}

commands:
  hq:                        # without a link, a searcher knows only its own looks
    members: [cutter, launch]
    tasking: none            # none only relays; joint also chooses the members' moves
