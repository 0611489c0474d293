"""Feints, waypoints, moving hazards and stations."""

import numpy as np
import pytest

import mtd_abm as mtd
from tests.helpers import evaluate, fork, is_legal_move, picket, played, scenario, transit, truth


def masses(case, steps):
    actual = truth(case)
    return [actual.by_cell(it) for it in actual.unobserved(actual.start(), 1, steps)]


def test_a_feint_turns_at_its_share_of_the_way():
    case = fork(boat={"actual": {"to": "west", "feint": {"towards": "east", "until": 0.3}}})
    assert [x for x, _ in played(case)["boat"].track] == [10, 11, 12, 13, *range(12, -1, -1)]


@pytest.mark.parametrize("speed", [None, 1.5])
def test_until_it_turns_a_feint_cannot_be_told_from_the_real_thing(speed):
    case = mtd.load(
        "sound", {"targets.boat.pattern.speed": speed, "targets.boat.actual.to": "north"}
    )
    feint = case.replace({"targets.boat.actual": {"to": "south", "feint": {"towards": "north"}}})
    np.testing.assert_allclose(masses(feint, 7), masses(case, 7), atol=0.015 if speed else 1e-12)
    result = evaluate(feint.replace({"searchers": {}, "commands": {}, "steps": 120}))
    assert result.figures["p_arrive"].value == pytest.approx(1)
    assert played(feint.replace({"searchers": {}, "commands": {}}))["boat"].cell == (42, 1)


@pytest.mark.parametrize(
    "feint", [{"towards": "east", "until": 0}, {"towards": "west"}, {"towards": "middle"}]
)
def test_a_feint_that_goes_nowhere_else_is_the_plain_route(feint):
    assert played(fork(boat={"actual": {"to": "west", "feint": feint}})).now == 10


def test_waypoints_are_passed_in_order_at_the_stated_speed():
    route = transit([0, 0], [0, 20], via=[[30, 0], [30, 20]], speed=2)
    result = evaluate(scenario((31, 21), route, picket(30, 20, pd=1), steps=70))
    assert result.p_detect.value == pytest.approx(1)
    assert result.time_to_detect.value == pytest.approx(50 / 2, rel=0.05)


def test_a_place_that_cannot_be_reached_is_named():
    cut = {"obstacles": [{"rect": [8, 0, 8, 6]}]}
    with pytest.raises(mtd.InputError, match=r"feint.towards: no route by water"):
        scenario(pattern=transit([0, 0], [5, 5], feint={"towards": [11, 0]}), world=cut)
    with pytest.raises(mtd.InputError, match=r"via.0: no route by water"):
        scenario(pattern=transit([0, 0], [5, 5], via=[[11, 0]]), world=cut)


def stormy(storm, searcher=None, **motion):
    world = {"hazards": [{"cost": 20, **storm}] if storm else []}
    return scenario((30, 17), transit([0, 8], [29, 8], **motion), searcher, world, steps=60)


def test_a_storm_is_where_its_velocity_has_taken_it():
    world = stormy({"rect": [-3, 2, -2, 2], "velocity": [0.5, 0.25], "during": [2, 9]}).world
    assert [np.argwhere(world.at(step).cost > 1).tolist() for step in (1, 4, 8, 10)] == [
        [],
        [[0, 3]],
        [[1, 4], [2, 4]],
        [],
    ]


@pytest.mark.parametrize("motion", [{}, {"speed": 1.4}, {"feint": {"towards": [29, 16]}}])
def test_a_storm_that_is_never_in_the_way_changes_nothing(motion):
    passing = {"rect": [0, 0, 1, 0], "velocity": [0, -0.2]}
    np.testing.assert_allclose(
        masses(stormy(passing, **motion), 30), masses(stormy(None, **motion), 30), atol=1e-3
    )


@pytest.mark.parametrize("motion", [{}, {"speed": 1.4}, {"feint": {"towards": [29, 16]}}])
def test_a_target_goes_round_a_storm_where_it_is_at_the_time(motion):
    storm = {"circle": [15, 3, 3], "velocity": [0, 0.4]}
    case = stormy(storm, **motion)

    def time_in_storm(case_):
        return sum(it[case.world.at(k).cost > 1].sum() for k, it in enumerate(masses(case_, 60), 1))

    assert time_in_storm(case) < 0.15 * time_in_storm(stormy(None, **motion))
    assert evaluate(case).figures["p_arrive"].value == pytest.approx(1, abs=1e-6)


def test_a_storm_that_has_blown_out_is_sailed_through():
    early, late = ({"rect": [15, 0, 16, 12], "during": it} for it in ([1, 3], [1, 40]))
    assert (
        masses(stormy(early), 16)[-1][:, :13].sum()
        > 0.9
        > 0.1
        > masses(stormy(late), 16)[-1][:, :13].sum()
    )


def test_a_searcher_goes_round_a_storm_too():
    storm = {"circle": [15, 3, 3], "velocity": [0, 0.4]}
    case = stormy(storm, picket(29, 8, pd=0, policy=[[0, 8]]), depart=50)
    track = evaluate(case).tracks["probe"]
    assert track[-1] == (0, 8)
    assert all(case.world.at(step).cost[cell] == 1 for step, cell in enumerate(track))


def test_a_station_keeps_its_spread():
    case = scenario((25, 21), {"type": "station", "around": [12, 10], "spread": 2})
    start, *_, later = masses(case, 20)
    np.testing.assert_allclose(later, start, atol=1e-12)
    assert later.sum(axis=1) @ (np.arange(25) - 12) ** 2 == pytest.approx(4, rel=0.01)
    track = played(case)["boat"].track
    assert all(map(is_legal_move, [case.world.water] * 30, track, track[1:]))
    assert len(set(track)) > 5
