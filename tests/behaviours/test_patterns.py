import numpy as np
import pytest

import mtd_abm as mtd
from mtd_abm.environment.geo import Fix
from tests.helpers import MIDDLE, away, evaluate, miles_between, scenario, sea, still

BLIND = {"type": "cell", "pd": 0, "per": "1 h"}


def flown(policy, start=MIDDLE, pattern=None, speed="60 kn", **keys):
    """The turning points, as [miles east, miles north] of the middle."""
    searcher = {"start": start, "speed": speed, "sensor": BLIND, "policy": policy}
    case = sea(pattern, searcher, **{"step": "1 min", "steps": "2 h"} | keys)
    points = np.array(mtd.run(case).paths["probe"])[:, 1:] - case.world.geo.point_of(Fix(**MIDDLE))
    legs = np.diff(points @ (1, 1j))
    points, legs = points[1:][abs(legs) > 1e-6], legs[abs(legs) > 1e-6]
    return points[:-1][abs(np.angle(legs[1:] / legs[:-1])) > 0.01]


def assert_turns(turns, expected):
    first = np.hypot(*(turns - expected[0]).T).argmin()
    assert turns[first : first + len(expected)] == pytest.approx(np.array(expected), abs=0.03)


@pytest.mark.parametrize(
    ("policy", "turns"),
    [
        (
            {"type": "expanding_square", "spacing": "2 nmi"},
            [(0, 2), (2, 2), (2, -2), (-2, -2), (-2, 4), (4, 4)],
        ),
        (
            {"type": "expanding_square", "spacing": "2 nmi", "heading": 90},
            [(2, 0), (2, -2), (-2, -2), (-2, 2)],
        ),
        (
            {"type": "sector", "radius": "4 nmi"},
            [(0, 4), (3.464, 2), (-3.464, -2), (-3.464, 2), (3.464, -2), (0, -4)],
        ),
        (
            {"type": "parallel_track", "spacing": "2 nmi", "length": "12 nmi", "width": "6 nmi"},
            [(-2, -5), (-2, 5), (0, 5), (0, -5), (2, -5), (2, 5)],
        ),
        (
            {"type": "creeping_line", "spacing": "2 nmi", "length": "6 nmi", "width": "10 nmi"},
            [(4, -2), (-4, -2), (-4, 0), (4, 0), (4, 2), (-4, 2)],
        ),
    ],
    ids=lambda it: it["type"] if isinstance(it, dict) else "",
)
def test_patterns_about_a_centre(policy, turns):
    assert_turns(flown(policy | {"centre": MIDDLE}, start=away(200, 9)), turns)


def test_after_refuelling_it_takes_the_pattern_up_where_it_broke_off():
    """A sortie is too short for the whole line, but two leave none of it out."""
    policy = {"type": "barrier", "between": [away(315, 20), away(45, 20)]}
    searcher = {"start": MIDDLE, "speed": "60 kn", "sensor": BLIND, "policy": policy}
    case = sea(None, searcher | {"endurance": "55 min", "refuel": "5 min"}, step="1 min", steps=115)
    x, y = (
        np.array(mtd.run(case).paths["probe"])[:, 1:] - case.world.geo.point_of(Fix(**MIDDLE))
    ).T
    eastwards = slice(x.argmax() + 1)
    on_the_line = np.sort(x[eastwards][abs(y[eastwards] - 14.14) < 0.1])
    assert on_the_line[[0, -1]] == pytest.approx([-14.14, 14.14], abs=0.1)
    assert np.diff(on_the_line).max() < 1.01


def test_it_does_so_too_if_refuelling_takes_no_time():
    policy = {"type": "expanding_square", "spacing": 3, "centre": [20, 20]}
    probe = {"start": [20, 20], "flies": True, "speed": 15, "endurance": 6, "policy": policy}
    case = scenario((41, 41), still([0, 0]), probe, steps=8)
    assert [at for _, *at in mtd.run(case).paths["probe"]].count([14, 29]) == 2


def test_a_pattern_beyond_its_fuel_gets_a_note():
    (note,) = mtd.load("life-raft", {"searchers.helicopter.endurance": "50 min"}).cautions
    assert "too short to get to the start of its expanding square" in note


def test_a_track_line_goes_out_on_one_side_and_back_on_the_other():
    policy = {"type": "track_line", "along": [MIDDLE, away(0, 10)], "spacing": "2 nmi"}
    assert_turns(flown(policy, away(180, 5)), [(1, 10), (-1, 10), (-1, 0), (1, 0)])


def test_a_barrier_goes_back_and_forth():
    turns = flown({"type": "barrier", "between": [away(270, 10), away(90, 10)]}, away(180, 5))
    assert turns[:4] == pytest.approx(np.array([(-10, 0), (10, 0)] * 2), abs=0.03)


def test_the_datum_is_where_the_target_will_be_when_the_searcher_gets_there():
    raft = {"type": "drift", "last_known": MIDDLE, "current": {"speed": "4 kn", "towards": 90}}
    policy = {"type": "expanding_square", "spacing": "2 nmi"}
    turns = flown(policy, away(0, 28), raft, "20 kn", steps="2 h", step="5 min")
    assert np.hypot(*(turns[0] - (5.7, 0))) < 1


def test_the_datum_rests_on_what_the_searcher_assumes():
    policy = {"type": "sector", "radius": "3 nmi"}
    secret = {"boat": {"pattern": still(MIDDLE), "actual": {"start": away(90, 20)}}}
    assert np.array_equal(flown(policy, targets=secret), flown(policy))


def test_a_pattern_keeps_to_the_water_and_the_map():
    searcher = {"start": [0, 0], "speed": 1.5, "sensor": BLIND | {"per": 1}}
    policy = {"type": "expanding_square", "spacing": 2, "centre": [3, 3]}
    world = {"obstacles": [{"rect": [5, 2, 6, 5]}]}
    case = scenario(pattern=still([0, 6]), searcher=searcher | {"policy": policy}, world=world)
    track = mtd.run(case.replace({"steps": 80})).tracks["probe"]
    assert all(case.world.water[tuple(cell)] for cell in track)
    assert max(x for x, _ in track) > 6


@pytest.mark.parametrize("bearing", range(0, 100, 15))
def test_distance_covered_is_speed_times_time_on_any_heading(bearing):
    policy = {"type": "waypoints", "points": [away(bearing, 25)]}
    searcher = {"start": away(bearing + 180, 25), "speed": "7 kn", "sensor": BLIND}
    case = sea(searcher=searcher | {"policy": policy})
    first, *_, last = mtd.run(case).paths["probe"]
    ends = (dict(case.world.geo.fix_of(it[1:])) for it in (first, last))
    assert miles_between(*ends) == pytest.approx(42, rel=0.002)
    assert evaluate(case).figures["distance_nmi"].value == pytest.approx(42, rel=0.002)


def parallel_tracks(width, law, heading=0):
    """Over a still target that is anywhere in the middle of the searched area."""
    area = {"spacing": "3 nmi", "length": "54 nmi", "width": "51 nmi"}
    policy = {"type": "parallel_track", "centre": MIDDLE, "heading": heading, **area}
    sensor = {"type": "sweep", "width": f"{width} nmi", "law": law}
    target = {"type": "drift", "last_known": MIDDLE, "error": "3 nmi"}
    start = away(heading + 223, 35)
    world = {"region": {"west": -40.8, "south": 29.3, "east": -39.2, "north": 30.7}}
    searcher = {"start": start, "speed": "92 kn", "sensor": sensor, "policy": policy}
    return evaluate(sea(target, searcher, world | {"cell": "0.7 nmi"}, steps="10 h")).p_detect.value


@pytest.mark.parametrize(("coverage", "chance"), [(0.5, 0.469), (1, 0.790), (2, 0.988)])
@pytest.mark.parametrize("heading", [0, 30])
def test_parallel_tracks_give_the_inverse_cube_curve(coverage, chance, heading):
    assert parallel_tracks(3 * coverage, "inverse_cube", heading) == pytest.approx(chance, abs=0.01)


def test_a_definite_range_finds_its_coverage():
    assert parallel_tracks(1.8, "definite", 30) == pytest.approx(0.6, abs=0.01)


@pytest.mark.parametrize("law", ["inverse_cube", "definite"])
@pytest.mark.parametrize("width", [0.1, 0.5, 1.2, 3])
@pytest.mark.parametrize("y", [30.0, 30.5])
def test_one_pass_clears_its_sweep_width_however_narrow(width, law, y):
    class Straight(mtd.Policy, reacts=False, random=False):
        def decide(self, view, rng):
            return mtd.Decision([(0.0, y), (119.0, y)][view.step > 1 :])

    sensor = {"type": "sweep", "width": width, "law": law}
    searcher = {"start": [0, 30], "speed": 7, "sensor": sensor, "policy": Straight()}
    anywhere = {"type": "walk", "stay": 1, "speed": 1}
    value, low, high = evaluate(scenario((120, 61), anywhere, searcher, steps=17)).p_detect
    off_the_map = width**2 / (np.pi * 61) * (law == "inverse_cube")
    error = 0.02 * width + 61 * (high - low) / 2
    assert 61 * value == pytest.approx(width - off_the_map, abs=error)
    assert 61 * (high - low) / 2 < 0.03 + 0.02 * width


def test_a_pattern_that_overhangs_the_map_keeps_its_legs_and_says_so():
    area = {"spacing": "4 nmi", "length": "100 nmi", "width": "12 nmi", "heading": 30}
    policy = {"type": "parallel_track", "centre": MIDDLE, **area}
    searcher = {"start": MIDDLE, "speed": "90 kn", "sensor": BLIND, "policy": policy}
    case = sea(searcher=searcher, steps="3 h")
    x, y = (
        np.array(mtd.run(case).paths["probe"])[5:, 1:] - case.world.geo.point_of(Fix(**MIDDLE))
    ).T
    across = (x * np.cos(np.pi / 6) - y * np.sin(np.pi / 6))[abs(y) < 25]
    assert set(across.round(1)) == {-4, 0, 4}
    assert "parallel track of probe runs off the map" in case.cautions[0]
