"""Small scenarios and random maps for the tests."""

import numpy as np
import pyproj
from hypothesis import strategies as st
from scipy.ndimage import label

import mtd_abm as mtd
from mtd_abm.environment.grid import World
from mtd_abm.motion import Ensemble

seeds = st.integers(0, 2**32 - 1)
MIDDLE = {"lat": 30, "lon": -40}
GLOBE = pyproj.Geod(ellps="WGS84")


def scenario(size=(12, 7), pattern="walk", searcher=None, world=None, **keys):
    """One target called boat and, if given, one searcher called probe."""
    data = {
        "steps": 30,
        "world": {**({"size": size} if "drawing" not in (world or {}) else {}), **(world or {})},
        "targets": {"boat": {"pattern": pattern}},
        "searchers": {"probe": {"sensor": "cell", "policy": "hold", **searcher}}
        if searcher
        else {},
    }
    return mtd.Scenario(data | keys)


def sea(pattern=None, searcher=None, world=None, **keys):
    """Like `scenario`, on a degree of open ocean whose middle is MIDDLE."""
    region = {"west": -40.5, "south": 29.5, "east": -39.5, "north": 30.5}
    data = {
        "step": "10 min",
        "steps": "6 h",
        "world": {"region": region, "cell": "1 nmi", "land": "none", **(world or {})},
        "targets": {"boat": {"pattern": pattern or still(MIDDLE)}},
        "searchers": {"probe": {"sensor": "cell", "policy": "hold", **searcher}}
        if searcher
        else {},
    }
    return mtd.Scenario(data | keys)


def away(bearing, miles, start=MIDDLE):
    lon, lat, _ = GLOBE.fwd(start["lon"], start["lat"], bearing, miles * 1852)
    return {"lat": lat, "lon": lon}


def miles_between(one, other):
    return GLOBE.inv(one["lon"], one["lat"], other["lon"], other["lat"])[2] / 1852


def truth(case):
    """The boat's true motion: its chain, or many tracks that no belief holds."""
    dynamics = case.compiled.targets["boat"].actual
    return dynamics.unseen_by_anyone() if isinstance(dynamics, Ensemble) else dynamics


def carried(dynamics, steps):
    """The distribution after so many steps, if nobody looks."""
    mass = dynamics.start()
    for step in range(1, steps + 1):
        mass = dynamics.forward(mass, step)
    return mass


def unobserved(case, steps):
    """The chance of each cell after so many steps of the boat's true motion."""
    dynamics = truth(case)
    return dynamics.by_cell(carried(dynamics, steps))


def cloud(case, steps):
    """Its centre as {lat, lon}, and its covariance in square miles."""
    dynamics, geo = truth(case), case.world.geo
    mass = carried(dynamics, steps)
    points = dynamics.positions(mass).T
    centre = geo.fix_of(np.average(points, axis=1, weights=mass.values))
    return dict(centre), np.cov(points * geo.miles, aweights=mass.values, bias=True)


def miss_in_miles(model, holder="probe"):
    """How far the middle of a belief about the boat is from the boat."""
    (estimate,) = model[holder].belief().at(model.now)
    places = estimate.dynamics.positions(estimate.mass)
    middle = np.average(places, axis=0, weights=estimate.mass.values)
    return np.hypot(*(middle - model["boat"].positions[-1])) * model.world.geo.miles


def transit(origin, destination, **keys):
    return {"type": "transit", "from": origin, "to": destination, **keys}


def still(cell):
    return {"type": "walk", "start": cell, "stay": 1}


def evaluate(case, **options):
    return mtd.evaluate(case, **{"workers": 1, "map_escapes": False, **options})


def played(case, seed=0, run=0):
    model = mtd.SearchModel(case, seed, run)
    model.run_model()
    return model


def stepped(case, steps, seed=0):
    model = mtd.SearchModel(case, seed)
    for _ in range(steps):
        model.step()
    return model


def fork(searchers=None, boat=None, **keys):
    """A boat leaves the middle of a line of 21 cells, for the west end or the east."""
    ports = {"middle": [10, 0], "west": [0, 0], "east": [20, 0]}
    pattern = transit("middle", {"west": 1, "east": 1})
    return mtd.Scenario(
        {
            "steps": 30,
            "world": {"size": [21, 1], "ports": ports},
            "targets": {"boat": {"pattern": pattern, **(boat or {})}},
            "searchers": searchers or {},
            **keys,
        }
    )


def picket(x, y=0, pd=1.0, **keys):
    return {"start": [x, y], "sensor": {"type": "cell", "pd": pd}, "policy": "hold", **keys}


def random_water(rng, longest=12):
    """A map that isn't square, and the cells of its largest body of water in random order."""
    width, height = rng.choice(np.arange(3, longest + 1), 2, replace=False)
    water = rng.random((width, height)) > 0.2
    water[0, :] = True
    basins, _ = label(water)
    cells = np.argwhere(basins == np.bincount(basins[water]).argmax())
    return water, [tuple(cell) for cell in rng.permutation(cells).tolist()]


def random_world(rng, longest=12):
    water, cells = random_water(rng, longest)
    return World(water, {}, rng.choice([0, 0, 1.5, 3], water.shape)), cells


def drawing(water):
    return "\n".join("".join(".#"[not wet] for wet in row) for row in water.T[::-1])


def is_legal_move(water, start, end):
    (x0, y0), (x1, y1) = start, end
    return (
        max(abs(x1 - x0), abs(y1 - y0)) <= 1 and water[x1, y1] and water[x0, y1] and water[x1, y0]
    )


def crosses_land(water, starts, ends, margin=1e-7):
    """Whether each straight leg enters land by more than the margin, or leaves the map."""
    run = np.where(ends == starts, 1e-30, ends - starts)
    outside = np.abs(np.stack([starts, ends]) - (np.array(water.shape) - 1) / 2)
    crosses = (outside > np.array(water.shape) / 2 + 1e-7).any(axis=(0, 2))
    for cell in np.argwhere(~water):
        sides = (cell + np.array([[[-1]], [[1]]]) * (0.5 - margin) - starts) / run
        crosses |= sides.min(axis=0).max(axis=1).clip(0) < sides.max(axis=0).min(axis=1).clip(max=1)
    return crosses


def assert_agree(sampled, reference, names=None, widths=2.0):
    """Figures lie within a multiple of the 95% half-widths; 2 is about four standard errors."""
    for name in names or reference.figures:
        one, other = sampled.figures[name], reference.figures[name]
        if one is None or other is None:
            continue
        reach = np.hypot(*(max(it.high - it.value, it.value - it.low) for it in (one, other)))
        assert abs(one.value - other.value) <= widths * reach + 1e-9, (name, one, other)
