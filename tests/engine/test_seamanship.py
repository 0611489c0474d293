"""Things that any crew would get right."""

import math

import numpy as np
import pytest

import mtd_abm as mtd
from tests.engine.waters import HASTY, adrift, all_along, disc, passage, vessel, waters
from tests.helpers import evaluate

PORTS = {"ports": {"west": [2, 15], "east": [47, 15], "north": [47, 28], "south": [25, 1]}}


def lane(cutter, world=None, **keys):
    boat = {"pattern": passage("west", "east", 15, 3)}
    return waters((50, 30), boat, {"s": cutter}, PORTS | (world or {}), **keys)


def test_a_wary_boat_that_knows_of_no_danger_keeps_to_its_habit():
    case = lane(vessel([25, 15], 20, disc(2)))
    wary = case.replace({"targets.boat.evades": True})
    for seed in range(3):
        usual, own = (np.array(mtd.run(it, seed).paths["boat"]) for it in (case, wary))
        assert own == pytest.approx(usual)


def test_a_boat_passes_astern_of_a_storm_in_a_few_legs():
    storm = {"circle": [24, 24, 5], "cost": 20, "velocity": ["0 kn", "-6 kn"]}
    case = lane(vessel([0, 0], 20, disc(0.1)), {"hazards": [storm]})
    for seed in range(3):
        path = np.array(mtd.run(case, seed).paths["boat"])
        legs = np.diff(path[:, 1:], axis=0) @ [1, 1j]
        legs = legs[abs(legs) > 1e-6]
        assert abs(legs).sum() < 1.25 * 45
        assert (abs(np.angle(legs[1:] / legs[:-1])) > 0.5).sum() <= 4
        assert np.hypot(path[:, 1] - 24, path[:, 2] - (24 - path[:, 0])).min() > 4


@pytest.mark.parametrize("trust", [1, 0.9])
def test_two_fixes_of_a_boat_from_another_port_give_its_course(trust):
    fix = {"to": "s", "about": "boat", "says": "position", "radius": "1 nmi", "trust": trust}
    reports = {"first": fix | {"step": "20 min"}, "second": fix | {"step": "50 min"}}
    case = lane(vessel([25, 15], 20, disc(2), "rbe"), reports=reports)
    case = case.replace({"targets.boat.actual": {"from": "north", "to": "south"}})
    model = mtd.SearchModel(case, 1)
    for _ in range(8):
        model.step()
    assert math.dist(model["s"].belief().peak, model["boat"].positions[-1]) < 3


def test_a_patrol_does_no_worse_than_waiting_at_the_only_port():
    case = lane(vessel([25, 15], 20, disc(2), HASTY))
    assert mtd.plan(case, patrol=True, rounds=1, effort=0).patrol.guarantee == pytest.approx(1)


@pytest.mark.parametrize("area", [{"rect": [35, 0, 36, 29]}, {"circle": [47, 15, 4]}])
def test_a_base_that_it_may_not_reach_is_refused(area):
    with pytest.raises(mtd.InputError, match=r"base: is in an area that it keeps out of"):
        lane(vessel([25, 15], 20, disc(2), keeps_out=[area], base="east", endurance="4 h"))


def test_a_vessel_on_station_doesnt_start_beyond_a_peninsula():
    boat = {"type": "station", "around": [22, 15], "speed": "8 kn"}
    wall = {"obstacles": [{"rect": [24, 2, 24, 28]}]}
    case = waters((50, 30), boat, {"s": vessel([27, 15], 20, disc(2.4))}, wall, steps="1 h")
    assert evaluate(case).p_detect.value == 0


def test_a_saved_plan_keeps_its_times_and_places_on_another_grid(tmp_path):
    raft = mtd.load("life-raft", {"searchers.helicopter.policy": HASTY, "steps": "1 h"})
    (plan := mtd.plan(raft, effort=0)).save(tmp_path / "plan.json")
    follow = {"searchers.helicopter.policy": {"type": "follow", "file": tmp_path / "plan.json"}}
    for change in ({"step": "10 min"}, {"world.cell": "1.5 nmi"}):
        flown = evaluate(raft.replace(follow | change))
        assert flown.p_detect.value == pytest.approx(plan.p_detect, abs=0.015)
    with pytest.raises(mtd.InputError, match="planned on another map"):
        raft.replace(follow | {"world.region.east": -68.0})


def test_a_closed_area_is_drawn():
    case = lane(vessel([25, 15], 20, disc(2), keeps_out=[{"circle": [47, 15, 4]}]))
    for shown in (case, mtd.run(case)):
        (legend,) = mtd.plot(shown).legends
        assert "closed to searchers" in [text.get_text() for text in legend.texts]


def test_a_hasty_plan_for_a_raft_searches_both_sides_of_its_cloud():
    """Every other track of a belief, in order, would lie to one side."""
    case = waters((41, 41), adrift([20, 20], 4), {"s": vessel([20, 20], 40, disc(1), HASTY)})
    result = evaluate(case.replace({"steps": "3 h"}))
    assert all_along(result.plans[0].paths["s"]).mean(axis=0) == pytest.approx([20, 20], abs=1.5)
