"""Plans for searchers with a speed, against targets on tracks."""

import json
import math

import numpy as np
import pytest

import mtd_abm as mtd
from tests.engine.waters import (
    HASTY,
    adrift,
    all_along,
    disc,
    fastest,
    passage,
    places_at,
    reasons,
    vessel,
    waters,
)
from tests.helpers import evaluate, played

EYES = {"type": "sweep", "width": "2 nmi"}
ISLAND = {"obstacles": [{"rect": [10, 0, 13, 14]}]}


def following(case, path):
    follow = {"type": "follow", "file": path}
    return case.replace({f"searchers.{name}.policy": follow for name in case.settings.searchers})


def either(**places):
    """A boat lies stopped at one of these places, each given with its weight."""
    start = {name: weight for name, (_, weight) in places.items()}
    ports = {name: place for name, (place, _) in places.items()}
    return {"type": "walk", "start": start, "stay": 1}, {"ports": ports}


@pytest.mark.parametrize("step", ["4 min", "1 h"])
def test_a_saved_plan_keeps_to_its_speed_and_the_water_and_finds_what_it_promised(step, tmp_path):
    searchers = {"s": vessel([4, 2], 18, EYES, "planner")}
    case = waters((30, 20), adrift([19, 6], 2.5, 1, 45), searchers, ISLAND, step, "4 h")
    result = mtd.plan(case, effort=0)
    result.save(tmp_path / "plan.json")
    flown, path = evaluate(following(case, tmp_path / "plan.json")), result.paths["s"]
    assert fastest(path) <= 18 * case.world.geo.hours
    assert case.world.is_water(all_along(path)).all()
    assert all_along(flown.plans[0].paths["s"]) == pytest.approx(all_along(path), abs=1e-6)
    assert flown.p_detect.value == pytest.approx(result.p_detect, abs=0.01)
    assert max(result.rbe.value - 0.02, 0.7) < result.p_detect <= result.bound


def test_a_plan_of_the_first_version_is_still_followed(tmp_path):
    goals = {"s": [[2, 0], [4, 0], [4, 2], [4, 2]]}
    plan = {"version": 1, "starts": {"s": [0, 0]}, "plans": [{"chance": 1, "goals": goals}]}
    (tmp_path / "old.json").write_text(json.dumps({"format": "mtd_abm plan", **plan}))
    case = waters((9, 9), adrift([8, 8]), {"s": vessel([0, 0], 12, disc(1))}, steps="1 h")
    positions = played(following(case, tmp_path / "old.json"))["s"].positions
    assert np.array(positions[1:]) == pytest.approx(np.array([(2, 0), (4, 0), *[(4, 2)] * 4]))


def test_an_itinerary_waits_when_it_is_early_and_never_hurries_when_it_is_late(tmp_path):
    points = [[0, 0, 0], [1.5, 0, 0], [2.5, 1, 0], [3, 1, 8]]
    plan = {"starts": {"s": [0, 0]}, "plans": [{"chance": 1, "itineraries": {"s": points}}]}
    (tmp_path / "plan.json").write_text(json.dumps(plan))
    case = waters((9, 9), adrift([8, 8]), {"s": vessel([0, 0], 12, disc(1))}, steps=8)
    path = mtd.run(following(case, tmp_path / "plan.json")).paths["s"]
    expected = [(0, 0), (1, 0), (1, 4), (1, 8), (1, 8)]
    assert places_at(path, [1.5, 2.5, 4.5, 6.5, 8]) == pytest.approx(np.array(expected))


@pytest.mark.parametrize(("minutes", "chance"), [(40, 0), (60, 0.25), (100, 0.75), (200, 1)])
def test_it_visits_the_best_of_what_it_has_time_for(minutes, chance):
    """At 12 kn it sights one after 45 minutes, or the other after 95, or both after 185."""
    boat, world = either(near=([0, 5], 1), far=([30, 5], 3))
    searchers = {"s": vessel([10, 5], 12, disc(1), "planner")}
    case = waters((31, 11), boat, searchers, world, steps=f"{minutes} min")
    assert mtd.plan(case, effort=1).p_detect == pytest.approx(chance, abs=0.005)


def test_a_team_shares_the_work():
    boat, world = either(west=([0, 5], 2), east=([30, 5], 3))
    searchers = dict.fromkeys("ab", vessel([15, 5], 12, disc(1), HASTY))
    hq = {"hq": {"members": ["a", "b"], "tasking": "joint"}}
    case = waters((31, 11), boat, searchers, world, steps="90 min", commands=hq)
    assert mtd.plan(case, effort=0).p_detect == pytest.approx(1)
    assert evaluate(case).p_detect.value == pytest.approx(1)
    assert evaluate(case.replace({"commands": {}})).p_detect.value == pytest.approx(0.6, abs=0.005)


def test_it_leaves_to_a_fixed_team_mate_what_that_will_find():
    boat, world = either(west=([0, 5], 2), east=([30, 5], 3))
    searchers = {
        "a": vessel([15, 5], 12, disc(1), HASTY),
        "b": vessel([15, 5], 12, disc(1), ["east"]),
    }
    hq = {"hq": {"members": ["a", "b"], "tasking": "joint"}}
    case = waters((31, 11), boat, searchers, world, steps="90 min", commands=hq)
    assert (mtd.plan(case).p_detect, evaluate(case).p_detect.value) == pytest.approx((1, 1))


@pytest.mark.parametrize("step", ["5 min", "30 min"])
def test_its_one_sortie_is_timed_for_when_the_boat_comes_by(step):
    """The lane is 20 minutes from base, and the boat is abeam after four and a half hours."""
    helicopter = vessel([15, 20], 60, disc(3), HASTY, flies=True, endurance="1 h", refuel="9 h")
    boat = passage([0, 0], [30, 0], 10, depart="3 h")
    case = waters((31, 21), boat, {"s": helicopter}, step=step)
    assert evaluate(case).p_detect.value == pytest.approx(1)
    out_of_reach = {"searchers.s.endurance": "30 min"}
    assert evaluate(case.replace(out_of_reach)).p_detect.value == 0


@pytest.mark.slow
@pytest.mark.parametrize("step", ["5 min", "20 min"])
def test_it_flies_several_sorties_and_none_outlasts_its_fuel(step):
    helicopter = vessel([2, 2], 60, EYES, HASTY, flies=True, endurance="1 h", refuel="40 min")
    boat = {"pattern": adrift([16, 16], 5), "actual": passage([39, 39], [38, 39], 1, depart="9 h")}
    case = waters((40, 40), boat, {"s": helicopter}, step=step, steps="260 min")
    model, steps = mtd.SearchModel(case), round(1 / case.world.geo.hours)
    assert all("plan" in it for it in reasons(model, "s"))
    in_base = [k for k, it in enumerate(model["s"].positions) if math.dist(it, (2, 2)) < 1e-6]
    sorties = [it for it in np.diff([*in_base, model.now]) if it > 1]
    assert sorties == pytest.approx([steps] * 3, abs=1)
    assert max(sorties) <= steps


@pytest.mark.parametrize("step", ["5 min", "30 min"])
@pytest.mark.parametrize(("caution", "chance"), [(0.02, 1), (0.08, 0)])
def test_it_crosses_a_hazard_only_for_a_prize_that_pays_for_it(caution, chance, step):
    """Twenty minutes in a cost of 11 are charged twenty times the caution."""
    searchers = {"s": vessel([0, 2], 12, disc(1), {"type": "planner", "caution": caution})}
    world = {"hazards": [{"rect": [6, 0, 9, 4], "cost": 11}]}
    case = waters((20, 5), adrift([18, 2]), searchers, world, step, "2 h")
    assert evaluate(case).p_detect.value == chance


def test_it_goes_round_a_hazard_if_there_is_time():
    world = {"hazards": [{"rect": [8, 0, 11, 9], "cost": 30}]}
    case = waters((20, 15), adrift([18, 2], 0.5), {"s": vessel([1, 2], 12, disc(2), HASTY)}, world)
    result = evaluate(case)
    cells = np.rint(all_along(result.plans[0].paths["s"])).astype(int)
    assert result.p_detect.value > 0.99
    assert case.world.cost[tuple(cells.T)].mean() < 1.1


def test_it_waits_for_a_storm_to_pass():
    world = {"hazards": [{"rect": [6, 0, 9, 4], "cost": 50, "during": ["0 h", "2 h"]}]}
    case = waters((20, 5), adrift([18, 2]), {"s": vessel([0, 2], 12, disc(1), "planner")}, world)
    result = evaluate(case)
    assert result.p_detect.value == 1
    assert places_at(result.plans[0].paths["s"], [11.9])[0, 0] < 5.5


def test_for_the_least_time_it_goes_straight_there():
    case = waters((30, 20), adrift([25, 15]), {"s": vessel([1, 5], 12, disc(2), "planner")})
    assert mtd.plan(case, objective="time").expected_time == pytest.approx(12, abs=1)
