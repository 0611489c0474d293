import numpy as np
import pytest

import mtd_abm as mtd
from mtd_abm.environment.geo import Fix
from tests.helpers import MIDDLE, assert_agree, away, evaluate, played, sea, transit, unobserved


def passage(bearing, cell, **keys):
    ends = away(bearing + 180, 20), away(bearing, 20)
    return sea(transit(*ends, speed="10 kn", **keys), world={"cell": cell}, steps="8 h")


def spread_at_mid_passage(case, bearing):
    """Across the track, of the time spent in a strip half-way along it."""
    visits = sum(unobserved(case, step) for step in range(4, 26, 2))
    x, y = np.indices(visits.shape) - np.reshape(case.world.geo.point_of(Fix(**MIDDLE)), (2, 1, 1))
    turned = (y + 1j * x) * np.exp(-1j * np.radians(bearing)) * case.world.geo.miles
    return np.cov(turned.imag.ravel(), aweights=(visits * (abs(turned.real) < 3)).ravel()) ** 0.5


@pytest.mark.parametrize("bearing", [0, 22, 45, 250])
@pytest.mark.parametrize("cell", ["0.5 nmi", "1 nmi"])
def test_spread_and_passage_time_hold_on_any_heading_and_cell(bearing, cell):
    case = passage(bearing, cell, spread="3 nmi")
    assert spread_at_mid_passage(case, bearing) == pytest.approx(3, rel=0.1)
    assert evaluate(case).figures["duration_hours"].value == pytest.approx(4, rel=0.05)


def test_a_spread_that_the_grid_cant_give_is_said_or_refused():
    assert "too coarse for the 'spread'" in passage(22, "3 nmi", spread="0.5 nmi").cautions[0]
    with pytest.raises(mtd.InputError, match="at most a quarter"):
        passage(0, "1 nmi", spread="15 nmi")


DETOURS = {
    "island": ({}, {"obstacles": [{"circle": [MIDDLE, "6 nmi"]}]}),
    "hazard": ({}, {"hazards": [{"circle": [MIDDLE, "6 nmi"], "cost": 20}]}),
    "via": ({"via": [away(0, 15)]}, {}),
    "feint": ({"feint": {"towards": away(0, 25), "until": 0.7}}, {}),
    "storm": (
        {},
        {"hazards": [{"circle": [MIDDLE, "6 nmi"], "cost": 20, "velocity": [0, "0.3 kn"]}]},
    ),
}


@pytest.mark.parametrize("name", DETOURS)
def test_lanes_go_round_things_and_agree_with_sampling(name):
    keys, world = DETOURS[name]
    pattern = transit(away(270, 20), away(90, 20), speed="20 kn", spread="2 nmi", **keys)
    sensor = {"type": "disc", "range": "4 nmi", "pd": 0.5, "per": "10 min"}
    case = sea(pattern, {"start": away(20, 10), "sensor": sensor}, world | {"cell": "2 nmi"})
    exact = evaluate(case)
    assert exact.p_detect.value + exact.figures["p_arrive"].value == pytest.approx(1, abs=0.01)
    assert_agree(evaluate(case, method="sample", runs=150), exact, ["p_detect", "duration"])
    middle = case.world.geo.point_of(Fix(**MIDDLE))
    tracks = np.concatenate([played(case, seed).tracks["boat"] for seed in range(10)])
    assert (np.hypot(*(tracks - middle).T) < 2).mean() < 0.01
