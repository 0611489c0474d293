"""The worst case and the patrol, against a target that keeps to its speed."""

import numpy as np
import pytest

import mtd_abm as mtd
from tests.engine.waters import all_along, disc, fastest, passage, places_at, vessel, waters
from tests.helpers import evaluate


def strait(knots, step, **keys):
    """A cutter's radar sweeps each shore every 48 minutes, and is 10 miles across."""
    barrier = {"type": "barrier", "between": [[20, 2], [20, 14]]}
    cutter = vessel([20, 2], 30, disc(5), barrier)
    boat = passage([0, 8], [40, 8], knots, 2, **keys)
    return waters((41, 17), boat, {"cutter": cutter}, step=step, steps="9 h")


@pytest.mark.parametrize("step", ["3 min", "30 min"])
def test_a_slow_boat_cannot_pass_a_sealed_strait(step):
    assert mtd.plan(strait(6, step)).worst_cases["boat"].p_detect == 1


@pytest.mark.parametrize("knots", [30, [6, 30]])
def test_a_fast_one_can_and_its_route_could_really_be_sailed(knots):
    result = mtd.plan(strait(knots, "10 min"))
    chance, route, _ = result.worst_cases["boat"]
    times = np.linspace(route.path[0][0], route.path[-1][0], 2000)
    gaps = places_at(route.path, times) - places_at(result.paths["cutter"], times)
    assert chance == 0
    assert np.hypot(*gaps.T).min() > 5 - 1e-6
    assert fastest(route.path) <= 30 / 6
    assert [route.path[0][1:], route.path[-1][1:]] == [(0, 8), (40, 8)]


def test_it_goes_round_by_water_if_it_has_the_time():
    """Through the gap in the north it is 42 miles, and through the guarded one 30."""
    world = {"obstacles": [{"rect": [15, 4, 15, 14]}]}
    searchers = {"guard": vessel([15, 1], 1, disc(3))}
    case = waters((31, 18), passage([0, 1], [30, 1], 10), searchers, world, steps="6 h")
    chance, route, _ = mtd.plan(case).worst_cases["boat"]
    assert chance == 0
    assert case.world.is_water(all_along(route.path)).all()
    assert mtd.plan(case.replace({"steps": "210 min"})).worst_cases["boat"].p_detect == 1


def test_it_picks_its_time_of_departure_but_only_within_its_window():
    """The guard covers the port until it leaves for good, two miles in the first hour."""
    searchers = {"guard": vessel([1, 1], 2, disc(3), [[1, 19]])}

    def worst(latest):
        boat = passage([0, 1], [20, 1], 10, depart=["0 h", latest])
        return mtd.plan(waters((21, 20), boat, searchers)).worst_cases["boat"].p_detect

    assert (worst("1 h"), worst("2 h")) == (1, 0)


def test_a_patrol_of_two_channels_is_worth_a_half(tmp_path):
    """The searcher has time to close either channel, and is too slow to change between them."""
    world = {"obstacles": [{"rect": [10, 3, 20, 17]}]}
    ports = [{"rect": [0, 0, 8, 20]}, {"rect": [22, 0, 30, 20]}]
    searchers = {"blimp": vessel([15, 10], 8, disc(2.5), "planner", flies=True, keeps_out=ports)}
    case = waters((31, 21), passage([0, 10], [30, 10], 14, 1), searchers, world, steps="170 min")
    result = mtd.plan(case, effort=1, patrol=True, rounds=6)
    patrol = result.patrol
    assert result.worst_cases["boat"].p_detect == 0
    assert patrol.guarantee <= 0.5 + 1e-6
    assert patrol.guarantee == pytest.approx(0.5, abs=0.01)
    assert sum(chance for chance, _ in patrol.plans) == pytest.approx(1)
    assert all(fastest(route.path) <= 14 / 6 + 1e-9 for _, route in patrol.routes)
    result.save(tmp_path / "patrol.json", patrol=True)
    follow = {"searchers.blimp.policy": {"type": "follow", "file": tmp_path / "patrol.json"}}
    assert evaluate(case.replace(follow)).p_detect.value >= patrol.guarantee - 0.01
