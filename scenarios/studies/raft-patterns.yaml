description: Which search a helicopter should fly for a drifting life raft.
scenario: life-raft
cases:
  expanding square: {}
  sector:
    searchers.helicopter.policy: {type: sector, radius: 6 nmi}
  parallel track:
    searchers.helicopter.policy:
      {type: parallel_track, spacing: 1.5 nmi, length: 18 nmi, width: 13.5 nmi, heading: 30}
  rbe:
    searchers.helicopter.policy: {type: rbe, look_ahead: 0}
  planner:
    searchers.helicopter.policy: {type: planner, effort: 0}
