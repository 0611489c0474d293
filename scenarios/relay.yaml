# What a link is worth. Try --set commands.hq.delay=3, or --set commands={} for no link at all.
version: 1
description: A probe hears of a picket's misses through a command node.
steps: 200

world:
  size: [12, 1]

targets:
  walker:
    pattern: {type: walk, start: anywhere}

searchers:
  probe: {speed: any, sensor: cell, policy: greedy}
  picket: {start: [4, 0], sensor: cell, policy: hold}

commands:
  hq: {members: [probe, picket], delay: 0}
