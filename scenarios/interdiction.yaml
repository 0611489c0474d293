# Detection is not interception: the aircraft can only radio what it sees, and a boat has to get there.
version: 1
description: An aircraft looks for a boat, and calls out a cutter that must reach it before it lands.
steps: 70
stop_on: intercept

world:
  size: [44, 33]
  obstacles:
    - circle: [24, 16, 4]
  ports:
    cove: [1, 16]
    north: [42, 31]
    south: [42, 1]
    station: [40, 16]

targets:
  boat:
    pattern: {type: transit, from: cove, to: {north: 1, south: 1}, depart: [1, 10]}

searchers:
  aircraft:
    start: station
    flies: true                      # over the island too; it can't stop anything
    speed: 3
    endurance: 36                    # steps away from its base, which is where it starts
    refuel: 10
    sensor: {type: gaussian, pd: 0.4, sigma: 1.5}
    policy: rbe
  cutter:
    start: station
    standby: true                    # it sails when an alert reaches it
    speed: 1
    intercept_range: 1.5
    sensor: {type: disc, pd: 0.8, range: 3, blocked_by_land: true}
    policy: rbe

commands:
  hq:
    members: [aircraft, cutter]
    delay: 1                         # on each link: aircraft to hq to cutter takes 2 steps
    alert_at: 1                      # only on a contact, or on being sure of the port
