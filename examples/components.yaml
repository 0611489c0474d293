description: What six components of your own do to an interdiction.
scenario: florida-straits
runs: 200
set:
  metrics: fuel_burnt
cases:
  plain: {}
  freezing:
    targets.boat.sensor: {type: disc, range: 8 nmi}
    targets.boat.policy: freeze
  nearest boat:
    commands.sector.tasking: nearest
    searchers.cutter.standby: false
  jammed:
    events.jam:
      when: alert
      set: {commands.sector.effects: {type: jammer, at: {lat: 23 50 N, lon: 81 30 W}}}
  bearings:
    searchers.aircraft.policy: rbe
    events.listen:
      when: departure
      every: 30 min
      report: {to: sector, about: boat, says: {type: bearing, station: {lat: 24 30 N, lon: 81 45 W}}}
  forgetful:
    searchers.aircraft.policy: rbe
    searchers.aircraft.updaters: forgetting
