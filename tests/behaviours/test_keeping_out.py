"""An area that a searcher may not enter binds whatever steers it."""

import numpy as np
import pytest

import mtd_abm as mtd
from tests.crossing import POLICIES
from tests.engine.waters import HASTY, adrift, all_along, disc, passage, vessel, waters
from tests.helpers import evaluate, picket, scenario, still

BORDER = [{"rect": [10, 4, 19, 15]}]
EYES = disc(1.5, pd=0.5, per="10 min")
THROUGH_IT = {
    "waypoints": {"points": [[27, 10], [15, 10], [2, 10]], "loop": True},
    "expanding_square": {"spacing": 4},
    "sector": {"radius": 9},
    "parallel_track": {"spacing": 3, "length": 24, "width": 9, "heading": 90},
    "creeping_line": {"spacing": 3, "length": 9, "width": 24},
    "track_line": {"along": [[2, 10], [27, 10]], "spacing": 2},
    "barrier": {"between": [[2, 10], [27, 10]]},
}


def depth_inside(places):
    """How far the deepest of them is inside the border; negative if all are outside."""
    return (np.array([5, 6]) - abs(np.array(places) - (14.5, 9.5))).min(axis=-1).max()


def bordered(policy, boat=None, searcher=None, **keys):
    cutter = vessel([2, 10], 20, EYES, policy, keeps_out=BORDER) | (searcher or {})
    boat = boat or {"pattern": adrift([15, 10], 4), "actual": adrift([15, 10])}
    return waters((30, 20), boat, {"cutter": cutter}, **keys)


@pytest.mark.parametrize("flies", [False, True])
@pytest.mark.parametrize("kind", sorted(POLICIES.keys() - {"hold", "follow"}))
def test_no_policy_enters(kind, flies):
    policy = {"type": kind, **THROUGH_IT.get(kind, POLICIES[kind])}
    path = mtd.run(bordered(policy, searcher={"flies": flies})).paths["cutter"]
    assert depth_inside(all_along(path)) < 1e-6
    assert np.hypot(*np.diff(path, axis=0)[:, 1:].T).sum() > 40, "nor is it stuck at the border"


@pytest.mark.parametrize("policy", ["rbe", "greedy", "planner", [[29, 10]]])
def test_nor_does_one_on_a_plain_grid(policy):
    probe = picket(2, 10, policy=policy, keeps_out=BORDER)
    result = evaluate(scenario((30, 20), still([29, 10]), probe, steps=40))
    assert depth_inside(result.tracks["probe"]) < 0
    assert result.p_detect.value == 1


def test_it_sees_in_from_outside():
    """The raft is 2.5 miles inside the border."""
    chances = [
        evaluate(bordered("rbe", adrift([12, 10]), {"sensor": disc(miles)})).p_detect.value
        for miles in (2.4, 3.1)
    ]
    assert chances == [0, 1]


@pytest.mark.parametrize("policy", [[[27, 10]], "rbe", HASTY])
def test_the_way_home_for_fuel_goes_round_and_is_allowed_for(policy):
    boat = {"pattern": adrift([25, 10], 2), "actual": adrift([15, 10])}
    case = bordered(policy, boat, {"endurance": "3 h", "refuel": "30 min"}, steps="8 h")
    record = mtd.run(case)
    in_base = np.flatnonzero(np.hypot(*(np.array(record.positions["cutter"]) - (2, 10)).T) < 1e-6)
    assert depth_inside(all_along(record.paths["cutter"])) < 1e-6
    assert max(x for x, _ in record.positions["cutter"]) > 20
    assert np.diff([*in_base, 48]).max() <= 18


def test_plans_and_patrols_stay_out(tmp_path):
    case = bordered("planner", passage([15, 19], [15, 0], 4, 2))
    result = mtd.plan(case, effort=0, patrol=True, rounds=2)
    result.save(tmp_path / "patrol.json", patrol=True)
    follow = {"type": "follow", "file": tmp_path / "patrol.json"}
    plans = evaluate(case.replace({"searchers.cutter.policy": follow})).plans
    assert result.p_detect > 0.3
    for path in (result.paths["cutter"], *(it.paths["cutter"] for it in plans)):
        assert depth_inside(all_along(path)) < 1e-6


def test_a_plan_that_was_made_without_the_border_doesnt_cross_it(tmp_path):
    free = bordered("planner", adrift([26, 10], 1), {"keeps_out": []})
    mtd.plan(free, effort=0).save(tmp_path / "plan.json")
    follow = {"type": "follow", "file": tmp_path / "plan.json"}
    (plan,) = evaluate(bordered(follow, adrift([26, 10], 1))).plans
    assert depth_inside(all_along(plan.paths["cutter"])) < 1e-6
    assert max(x for _, x, _ in plan.paths["cutter"]) > 24


HUNTER = {"sensor": disc(40), "intercept_range": "2 nmi"}


def test_nothing_is_stopped_inside_even_within_range():
    boat = passage([10, 5], [10, 14], 3)
    record = mtd.run(bordered("rbe", boat, HUNTER, stop_on="intercept"))
    assert record.outcome == "arrived"
    assert depth_inside(all_along(record.paths["cutter"])) < 1e-6


@pytest.mark.parametrize("step", ["2 min", "30 min"])
def test_a_pursuer_goes_round_and_stops_it_as_it_comes_out(step):
    boat = passage([11, 10], [29, 10], 4)
    record = mtd.run(bordered("rbe", boat, HUNTER, stop_on="intercept", step=step))
    assert record.outcome == "intercepted"
    assert 19.5 - 1e-6 <= record.events[-1].exactly[1] < 22
    assert depth_inside(all_along(record.paths["cutter"])) < 1e-6


def test_a_start_inside_is_refused():
    with pytest.raises(mtd.InputError, match="keeps_out"):
        bordered("rbe", searcher={"start": [15, 10]})
