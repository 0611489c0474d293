"""Chasing a contact at sea, and what comes after."""

import math

import numpy as np
import pytest

import mtd_abm as mtd
from tests.engine.waters import (
    HASTY,
    all_along,
    corners,
    disc,
    fastest,
    passage,
    places_at,
    reasons,
    vessel,
    waters,
)

EASTWARDS = passage([0, 20], [79, 20], 12, 3)


def chase(actual, cutter, others=None, **keys):
    searchers = {
        "cutter": cutter | {"intercept_range": "0.5 nmi", "pursues": True},
        **(others or {}),
    }
    links = {"radio": {"between": list(searchers)}} if others else {}
    boat = {"pattern": EASTWARDS, "actual": {"spread": 0} | actual}
    return waters((80, 41), boat, searchers, stop_on="intercept", links=links, **keys)


def hours_to_stop(record):
    assert record.outcome == "intercepted"
    return record.events[-1].exactly[0] * record.geo.hours


def collision_course(gap, velocity, knots, reach=0.5):
    """The hours in which it can come within reach of something on a steady course."""
    hours = np.arange(0, 20, 1e-3)
    return hours[np.argmax(abs(gap + velocity * hours) - reach <= knots * hours)]


@pytest.mark.parametrize("step", ["2 min", "15 min"])
@pytest.mark.parametrize(
    ("actual", "start", "velocity"),
    [
        ({}, 20j, 12),
        ({"speed": "0.5 kn"}, 20j, 0.5),
        ({"speed": "18 kn"}, 20j, 18),
        ({"from": [60, 40], "to": [0, 40]}, 60 + 40j, -12),
        ({"from": [45, 0], "to": [45, 40], "speed": "6 kn"}, 45, 6j),
    ],
    ids=["as assumed", "stalled", "faster", "the other way", "across"],
)
def test_a_held_contact_is_closed_on_whatever_was_assumed(actual, start, velocity, step):
    """The first step is lost, since there is no contact until it is over."""
    case = chase(actual, vessel([30, 5], 20, disc(100)), step=step)
    lost = case.world.geo.hours
    best = lost + collision_course(start + velocity * lost - (30 + 5j), velocity, 20)
    for seed in range(2):
        record = mtd.run(case, seed)
        assert best - 0.01 <= hours_to_stop(record) <= 1.15 * best + lost
        assert fastest(record.paths["cutter"]) <= 20 * lost


@pytest.mark.parametrize("policy", ["rbe", "greedy", HASTY])
def test_a_boat_that_is_dead_in_the_water_is_caught(policy):
    case = chase({"speed": "0.1 kn"}, vessel([30, 20], 20, disc(100), policy))
    assert hours_to_stop(mtd.run(case)) < 1.5 + 0.35


def test_a_contact_is_chased_round_an_island():
    island = {"obstacles": [{"rect": [20, 8, 45, 14]}]}
    case = chase({"speed": "5 kn"}, vessel([30, 5], 20, disc(100)), world=island)
    record = mtd.run(case)
    assert hours_to_stop(record) < 1.7
    assert case.world.is_water(all_along(record.paths["cutter"])).all()


@pytest.mark.parametrize("step", ["2 min", "15 min"])
def test_a_lost_contact_is_searched_for_from_where_it_was(step):
    """A buoy holds it for an hour, far off its lane. The cutter gets there an hour after that."""
    buoy = {"buoy": vessel([10, 38], 1, disc(4), intercepts=False)}
    actual = {"from": [5, 38], "to": [79, 38], "speed": "8 kn"}
    case = chase(actual, vessel([40, 2], 20, disc(3)), buoy, step=step)
    best = collision_course(5 + 38j - (40 + 2j), 8, 20)
    hours = [hours_to_stop(mtd.run(case, seed)) for seed in range(4)]
    assert best < min(hours) <= max(hours) < best + 1


def test_a_hopeless_chase_is_let_go():
    """The boat is already past, and does 30 kn to the cutter's 10."""
    case = chase({"from": [20, 20], "speed": "30 kn"}, vessel([5, 10], 10, disc(100)))
    record = mtd.run(case)
    assert record.outcome == "arrived"
    assert np.hypot(*(all_along(record.paths["cutter"]) - (5, 10)).T).max() < 4


def test_an_aircraft_stays_with_its_contact():
    aircraft = vessel([30, 5], 120, disc(25), flies=True)
    record = mtd.run(chase({"speed": "16 kn"}, aircraft))
    times = np.arange(9, record.steps - 1)
    gaps = places_at(record.paths["cutter"], times) - places_at(record.paths["boat"], times)
    assert record.outcome == "arrived"
    assert np.hypot(*gaps.T).max() < 2


def called_away(policy, start):
    """A skiff crosses to the north early on. The boat never sails, so the episode goes on."""
    case = chase({"depart": "20 h"}, vessel(start, 20, disc(14), policy), steps="10 h")
    skiff = {"pattern": passage([20, 22], [79, 22], 10, depart="1 h")}
    model = mtd.SearchModel(case.replace({"targets.skiff": skiff}))
    said = reasons(model, "cutter")
    assert [it.target for it in model.events if it.kind == "intercepted"] == ["skiff"]
    chasing = [step for step, it in enumerate(said) if "contact" in it]
    assert chasing == list(range(chasing[0], chasing[-1] + 1))
    return np.array(mtd.run(model.case).paths["cutter"]), chasing[0], chasing[-1] + 1


def test_a_picket_returns_to_its_station_by_the_shortest_way():
    path, _, ends = called_away("hold", [35, 12])
    miles = math.dist(places_at(path, [ends])[0], (35, 12))
    assert miles > 8
    assert places_at(path, [ends + miles * 6 / 20 + 1e-6, 60]) == pytest.approx(
        np.array([(35, 12)] * 2)
    )


@pytest.mark.parametrize(
    "policy",
    [
        {"type": "waypoints", "points": [[20, 12], [60, 12]], "loop": True},
        {"type": "barrier", "between": [[20, 12], [60, 12]]},
    ],
    ids=lambda it: it["type"],
)
def test_a_patrol_returns_to_where_it_left_its_line_and_goes_on(policy):
    path, begins, ends = called_away(policy, [10, 12])
    turns = corners(path)
    expected = [places_at(path, [begins])[0], (20, 12), (60, 12)]
    assert turns[turns[:, 0] > ends + 1e-6][:3, 1:] == pytest.approx(np.array(expected), abs=0.01)


def test_a_chase_allows_for_its_fuel():
    """It can go 15 miles and back. The boat can first be met 17 miles off, and passes within 12."""
    cutter = vessel([24, 8], 20, disc(100), endurance="90 min", refuel="9 h")
    assert mtd.run(chase({}, cutter)).outcome == "intercepted"


JINKING = {"type": "walk", "start": [40, 20], "speed": "10 kn", "stay": 0, "spell": "20 min"}


def jinking(step, sensor):
    cutter = vessel([35, 20], 20, sensor, intercept_range="0.2 nmi", pursues=True)
    boat = {"pattern": EASTWARDS, "actual": JINKING}
    return waters((80, 41), boat, {"cutter": cutter}, step=step, stop_on="intercept")


@pytest.mark.parametrize("step", ["10 min", "30 min", "1 h"])
def test_a_boat_that_jinks_is_caught_whatever_the_step(step):
    """After the first step it is at most 15 miles off, and the cutter gains 10 an hour or more."""
    case = jinking(step, disc(30))
    lost = case.world.geo.hours
    for seed in range(6):
        record = mtd.run(case, seed)
        assert hours_to_stop(record) <= lost + (5 + 10 * lost) / 10 + 0.1
        assert fastest(record.paths["cutter"]) <= 20 * lost


def test_a_cutter_stops_when_it_is_alongside():
    record = mtd.run(jinking("1 h", disc(30)))
    _, x, y = record.events[-1].exactly
    assert math.dist(record.positions["cutter"][-1], (x, y)) <= 0.2 + 20 / 60


def test_a_turn_that_a_pursuer_cannot_see_does_not_move_it():
    """Both boats are seen in the first hour, and have gone out of sight before one turns."""

    def cutter_after_two_hours(**route):
        case = chase({"speed": "18 kn", **route}, vessel([3, 24], 24, disc(5)), step="1 h")
        return [point for point in mtd.run(case).paths["cutter"] if point[0] <= 2]

    straight = cutter_after_two_hours(to=[79, 20])
    assert straight[-1][1] > 20
    turning = cutter_after_two_hours(via=[[25, 20]], to=[25, 0])
    assert np.array(turning) == pytest.approx(np.array(straight), abs=1e-4)


def test_a_cutter_that_stops_alongside_makes_the_arrest_however_weak_its_sensor():
    case = jinking("2 h", disc(30, pd=0.15, per="10 min"))
    for seed in range(40):
        model = mtd.SearchModel(case, seed)
        while model.running:
            model.step()
            times = model["cutter"].look.course.times
            if model["cutter"].decision.quarry and len(times) > 5 and times[-1] < 0.99:
                assert model.outcome == "intercepted"
