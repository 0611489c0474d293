"""Flat seas with cells of one nautical mile, where answers follow from plane geometry."""

import numpy as np

import mtd_abm as mtd

BLIND = {"type": "cell", "pd": 0, "per": "1 h"}
HASTY = {"type": "planner", "effort": 0}


def waters(size, boat, searchers=None, world=None, step="10 min", steps="6 h", **keys):
    """One target called boat, given by its pattern or by all of its keys."""
    return mtd.Scenario(
        {
            "step": step,
            "steps": steps,
            "world": {"size": size, "cell": "1 nmi", **(world or {})},
            "targets": {"boat": boat if "pattern" in boat else {"pattern": boat}},
            "searchers": searchers or {},
            **keys,
        }
    )


def passage(origin, destination, knots, spread=0, **keys):
    speed = [f"{it} kn" for it in knots] if isinstance(knots, list) else f"{knots} kn"
    ends = {"from": origin, "to": destination}
    return {"type": "transit", **ends, "speed": speed, "spread": f"{spread} nmi", **keys}


def adrift(place, error=0, knots=0, towards=90, **keys):
    current = {"current": {"speed": f"{knots} kn", "towards": towards}} if knots else {}
    return {"type": "drift", "last_known": place, "error": f"{error} nmi", **current, **keys}


def disc(miles, **keys):
    return {"type": "disc", "range": f"{miles} nmi", **keys}


def vessel(start, knots, sensor, policy="hold", **keys):
    return {"start": start, "speed": f"{knots} kn", "sensor": sensor, "policy": policy, **keys}


def places_at(path, times):
    """Along a path of times and places."""
    path = np.array(path)
    return np.column_stack([np.interp(times, path[:, 0], path[:, axis]) for axis in (1, 2)])


def all_along(path):
    """Places at close times, none of which is likely to be on the edge of a cell."""
    return places_at(path, np.arange(0.00317, path[-1][0], 0.0137))


def fastest(path):
    """In cells a step."""
    times, east, north = np.diff(path, axis=0).T
    return float(((np.hypot(east, north) - 1e-6) / times.clip(1e-12)).max())


def corners(path):
    """The time, x and y of each change of heading."""
    path = np.array(path)
    legs = np.diff(path[:, 1:] @ (1, 1j))
    ends, legs = path[1:][abs(legs) > 1e-6], legs[abs(legs) > 1e-6]
    return ends[:-1][abs(np.angle(legs[1:] / legs[:-1])) > 0.01]


def reasons(model, name):
    """Play it to the end, and give why the searcher moved in each step."""
    said = []
    while model.running:
        model.step()
        said.append(model[name].decision.reason)
    return said
