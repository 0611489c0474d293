"""A transit at sea: its spread, its speed and its time of departure."""

import numpy as np
import pytest
from scipy.special import ndtr

import mtd_abm as mtd
from mtd_abm.environment.geo import Fix
from tests.helpers import MIDDLE, assert_agree, away, evaluate, sea, transit, truth

SURROUNDINGS = {
    "open": {},
    "land nearby": {"obstacles": [{"rect": [0, 0, 1, 1]}]},
    "dear everywhere": {"hazards": [{"circle": [MIDDLE, "90 nmi"], "cost": 5}]},
    "dear, with land": {
        "obstacles": [{"rect": [0, 0, 1, 1]}],
        "hazards": [{"circle": [MIDDLE, "90 nmi"], "cost": 5}],
    },
}


def passage(bearing=90, searcher=None, world=None, step="10 min", **keys):
    boat = transit(away(bearing + 180, 20), away(bearing, 20), **{"speed": "10 kn"} | keys)
    return sea(boat, searcher, world, step=step, steps="8 h")


def offsets_at_mid_passage(case, bearing=90):
    """In miles to starboard, where each route crosses the line half-way along the track."""
    tracks, geo = truth(case).tracks, case.world.geo
    x, y = (tracks.points[:, 1:] - geo.point_of(Fix(**MIDDLE))).T
    turned = (y + 1j * x) * np.exp(-1j * np.radians(bearing)) * geo.miles
    legs = np.flatnonzero((turned.real[:-1] < 0) & (turned.real[1:] >= 0))
    assert len(legs) == tracks.number
    one, other = turned[legs], turned[legs + 1]
    return one.imag - one.real * (other - one).imag / (other - one).real


@pytest.mark.parametrize("world", SURROUNDINGS)
@pytest.mark.parametrize(
    ("bearing", "cell", "spread"),
    [(0, 0.5, 3), (22, 1, 3), (45, 4, 3), (250, 4, 1.2), (70, 4, 0.5)],
)
def test_the_offset_is_normal_on_any_heading_and_cell(bearing, cell, spread, world):
    world = SURROUNDINGS[world] | {"cell": f"{cell} nmi"}
    case = passage(bearing, world=world, spread=f"{spread} nmi")
    offsets = np.sort(offsets_at_mid_passage(case, bearing))
    assert offsets.std() == pytest.approx(spread, rel=0.03)
    assert np.abs(ndtr(offsets / spread) - np.linspace(0, 1, len(offsets))).max() < 0.015
    assert truth(case).tracks.ends.mean() / 6 == pytest.approx(4, rel=0.03)
    assert case.cautions == []


def test_the_spread_is_a_twentieth_of_the_passage_unless_given_and_at_most_a_quarter():
    assert offsets_at_mid_passage(passage()).std() == pytest.approx(2, rel=0.02)
    with pytest.raises(mtd.InputError, match="at most a quarter"):
        passage(spread="15 nmi")


@pytest.mark.parametrize("cell", ["0.5 nmi", "2 nmi"])
@pytest.mark.parametrize("spread", ["0.4 nmi", "3 nmi"])
def test_an_island_in_the_way_is_passed_on_both_sides(cell, spread):
    island = {"obstacles": [{"circle": [MIDDLE, "5 nmi"]}], "cell": cell}
    offsets = offsets_at_mid_passage(passage(world=island, spread=spread))
    assert (offsets > 0).mean() == pytest.approx(0.5, abs=0.03)
    assert np.abs(offsets).min() > 3.9


def test_the_far_longer_way_round_an_island_is_not_taken():
    island = {"obstacles": [{"circle": [away(0, 7), "8 nmi"]}]}
    assert offsets_at_mid_passage(passage(world=island, spread="2 nmi")).min() > 0


def test_a_speed_is_drawn_once_a_voyage_from_its_range():
    tracks = truth(passage(speed=["8 kn", "16 kn"], spread=0)).tracks
    knots = np.sort(40 / (tracks.ends / 6))
    assert knots == pytest.approx(np.linspace(8, 16, tracks.number), abs=0.01)
    first, second = np.hypot(*np.diff(tracks.at([0, 6, 12]), axis=0).T).T
    assert first == pytest.approx(second)


@pytest.mark.parametrize("step", ["5 min", "20 min", "1 h"])
def test_a_window_of_departure_is_a_uniform_span_of_time(step):
    picket = {"start": MIDDLE, "sensor": {"type": "disc", "range": "5 nmi"}}
    case = passage(searcher=picket, step=step, depart=["7 min", "127 min"], spread=0)
    curve = evaluate(case).curve.value
    minutes = np.arange(1, len(curve) + 1) * case.world.geo.step / 60
    np.testing.assert_allclose(curve, ((minutes - 7 - 90) / 120).clip(0, 1), atol=0.003)


@pytest.mark.parametrize("step", ["5 min", "1 h"])
@pytest.mark.parametrize(("exposed", "minutes"), [(False, 12), (True, 12 + 100)])
def test_in_port_it_is_hidden_unless_exposed(step, exposed, minutes):
    sensor = {"type": "disc", "range": "2 nmi", "pd": 0.5, "per": "1 h"}
    picket = {"start": away(270, 20), "sensor": sensor}
    case = passage(searcher=picket, step=step, depart="100 min", exposed_in_port=exposed)
    assert evaluate(case).p_detect.value == pytest.approx(1 - 0.5 ** (minutes / 60), abs=1e-4)


def test_it_is_seen_until_the_moment_that_it_arrives():
    sensor = {"type": "disc", "range": "2 nmi", "pd": 0.5, "per": "1 h"}
    picket = {"start": away(90, 20), "sensor": sensor}
    case = passage(searcher=picket, step="1 h", depart="20 min")
    assert evaluate(case).p_detect.value == pytest.approx(1 - 0.5 ** (12 / 60), abs=1e-4)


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
def test_routes_go_round_things_and_agree_with_sampling(name):
    keys, world = DETOURS[name]
    pattern = transit(away(270, 20), away(90, 20), speed="20 kn", spread="2 nmi", **keys)
    sensor = {"type": "disc", "range": "4 nmi", "pd": 0.5, "per": "10 min"}
    case = sea(pattern, {"start": away(20, 10), "sensor": sensor}, world | {"cell": "2 nmi"})
    result = evaluate(case)
    assert result.p_detect.value + result.figures["p_arrive"].value == pytest.approx(1, abs=0.01)
    assert_agree(evaluate(case, method="sample", runs=150), result, ["p_detect", "duration"])
    places = case.compiled.targets["boat"].actual.tracks.at(np.arange(0, 24, 0.5))
    distances = np.hypot(*(places - case.world.geo.point_of(Fix(**MIDDLE))).T)
    assert (distances.min(axis=1) < 2).mean() < 0.01
