"""On random coasts, no track crosses land or breaks its speed."""

import numpy as np
import pytest
from hypothesis import given, settings

from tests.helpers import (
    crosses_land,
    drawing,
    is_legal_move,
    random_water,
    scenario,
    seeds,
    stepped,
    transit,
)

SPEEDS = [0.7, 1.3]
CURRENT = {"speed": 0.6, "towards": 50}


def random_matrix(water, rng):
    cells = list(np.ndindex(water.shape))
    rows = np.array([[water[a] and is_legal_move(water, a, b) for b in cells] for a in cells])
    rows = rows * rng.random(rows.shape)
    return (rows / rows.sum(axis=1, keepdims=True).clip(1e-300)).tolist()


def motions(water, cells, rng):
    a, b, c = (list(cells[it]) for it in (0, 1, -1))
    area = {"circle": [*c, 2], "cost": 6}
    passage = transit(a, b, speed=SPEEDS, depart=[1, 3], spread=0.2)
    wide = passage | {"spread": 0.24 * np.hypot(*np.subtract(a, b))}
    adrift = {"type": "drift", "last_known": a, "error": 0.2, "current": CURRENT}
    return {
        "spread": wide,
        "via": passage | {"via": [c]},
        "feint": wide | {"spread": 0.2, "feint": {"towards": c, "until": rng.random()}},
        "avoids": wide | {"avoids": [area]},
        "storm": wide | {"avoids": [area | {"velocity": rng.uniform(-0.4, 0.4, 2).tolist()}]},
        "paper": passage | {"spread": None},
        "paper on four moves": passage | {"spread": None, "moves": 4},
        "paper with a feint": passage | {"spread": None, "feint": {"towards": c}},
        "paper in a storm": passage | {"spread": None, "avoids": [area | {"during": [3, 8]}]},
        "walk": {"type": "walk", "speed": SPEEDS, "spell": 3, "stay": 0},
        "walk from a cell": {"type": "walk", "start": a, "speed": SPEEDS, "moves": 4, "stay": 0},
        "station": {"type": "station", "around": a, "spread": 2, "speed": SPEEDS},
        "matrix": {
            "type": "matrix",
            "start": a,
            "speed": SPEEDS,
            "rows": random_matrix(water, rng),
        },
        "drift": adrift,
        "drift that floats on": adrift | {"strands": False},
        "drift with eddies": adrift | {"spread": 0.5, "strands": False},
    }


KINDS = list(motions(np.ones((2, 2), bool), [(0, 0), (1, 1)], np.random.default_rng(0)))


def random_case(kind, seed, searcher=None, **keys):
    rng = np.random.default_rng(seed)
    water, cells = random_water(rng, longest=14)
    pattern, world = motions(water, cells, rng)[kind], {"drawing": drawing(water)}
    searcher = searcher and searcher | {"start": list(cells[2])}
    return scenario(None, pattern, searcher, world, steps=15, **keys), pattern


def legs_of(tracks):
    """Each leg's track, its start and end, and its speed."""
    owners = np.repeat(np.arange(tracks.number), np.diff(tracks.offsets))
    within = owners[1:] == owners[:-1]
    one, other = tracks.points[:-1][within], tracks.points[1:][within]
    takes, lengths = other[:, 0] - one[:, 0], np.hypot(*(other - one)[:, 1:].T)
    assert (takes >= 0).all()
    return owners[1:][within], one[:, 1:], other[:, 1:], lengths / takes.clip(1e-7)


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=8)
@given(seeds)
def test_a_true_track_keeps_to_the_water_and_to_its_speed(kind, seed):
    case, pattern = random_case(kind, seed)
    source = case.compiled.targets["boat"].actual.source
    tracks = source.ensemble(200, np.random.default_rng(seed)).tracks
    owners, starts, ends, speeds = legs_of(tracks)
    assert not crosses_land(case.world.water, starts, ends).any()
    if pattern["type"] == "drift":
        assert "spread" in pattern or speeds.max() <= CURRENT["speed"] + 1e-4
        return
    assert speeds.max() <= SPEEDS[1] + 1e-4
    if pattern["type"] == "transit":
        under_way = np.hypot(*(ends - starts).T) > 1e-5
        assert speeds[under_way] == pytest.approx(tracks.speeds[owners[under_way]], rel=1e-4)
        assert tracks.speeds.min() >= SPEEDS[0] - 1e-4
        assert np.abs(tracks.at(tracks.ends.max()) - pattern["to"]).max() < 1e-6


@pytest.mark.parametrize("kind", ["spread", "via", "paper", "walk", "station", "drift"])
@settings(max_examples=8)
@given(seeds)
def test_so_does_a_track_that_a_belief_draws_after_a_contact(kind, seed):
    sensor = {"type": "disc", "range": 30, "position_error": 0.02}
    radar = {"sensor": sensor, "intercepts": False}
    case, _ = random_case(kind, seed, radar, stop_on="intercept")
    model = stepped(case, 0, seed)
    while model.running and model.now < 6:
        model.step()
        (estimate,) = model["probe"].belief().at(model.now)
        _, starts, ends, speeds = legs_of(estimate.dynamics.tracks)
        assert not crosses_land(case.world.water, starts, ends).any()
        assert speeds.max() < 3 * SPEEDS[1], "it allows for a speed that it hadn't assumed"
