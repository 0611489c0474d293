"""Meetings and misses at sea, with answers from geometry."""

import math

import pytest
from scipy.stats import norm

import mtd_abm as mtd
from tests.engine.waters import HASTY, disc, passage, vessel, waters
from tests.helpers import evaluate

STEPS = ["2 min", "10 min", "1 h"]


def lane(cutter, spread=3, **keys):
    """The boat makes 60 miles east at 12 kn, and is half-way after 2.5 hours."""
    return waters((71, 51), passage([10, 25], [70, 25], 12, spread), {"cutter": cutter}, **keys)


def within(miles, spread):
    return 2 * norm.cdf(miles / spread) - 1


@pytest.mark.parametrize("step", STEPS)
def test_a_cutter_that_crosses_the_lane_on_time(step):
    """An offset of d across the lane is missed by d × 12 / hypot(12, 10)."""
    result = evaluate(lane(vessel([40, 0], 10, disc(2), [[40, 50]]), step=step))
    assert result.method == "ensemble"
    assert result.p_detect.value == pytest.approx(within(2 * math.hypot(12, 10) / 12, 3), abs=0.02)


@pytest.mark.parametrize("step", STEPS)
def test_a_cutter_that_crosses_too_early_finds_nothing(step):
    assert evaluate(lane(vessel([40, 0], 20, disc(2), [[40, 50]]), step=step)).p_detect.value < 1e-3


@pytest.mark.parametrize("step", STEPS)
def test_a_barrier_that_is_flown_after_the_boat_has_passed_finds_nothing(step):
    """The cutter takes two hours to get to its line, which the boat crosses after 50 minutes."""
    barrier = {"type": "barrier", "between": [[20, 20], [20, 30]]}
    late = lane(vessel([20, 0], 10, disc(2), barrier), step=step)
    assert evaluate(late).p_detect.value == 0


@pytest.mark.parametrize("step", STEPS)
def test_a_picket_sees_the_routes_that_pass_within_its_range(step):
    result = evaluate(lane(vessel([40, 25], 10, disc(2)), spread=6, step=step))
    assert result.p_detect.value == pytest.approx(within(2, 6), abs=0.015)


@pytest.mark.parametrize("step", STEPS)
@pytest.mark.parametrize("method", ["auto", "sample"])
def test_the_hours_to_a_detection_dont_rest_on_the_step(step, method):
    case = lane(vessel([40, 25], 10, disc(2)), spread=0, step=step)
    hours = evaluate(case, method=method, runs=5).figures["time_to_detect_hours"]
    assert hours.value == pytest.approx(28 / 12, abs=0.05)


@pytest.mark.parametrize("policy", [[[70, 25]], "rbe", "greedy", HASTY])
def test_a_slower_boat_never_wins_a_stern_chase(policy):
    assert evaluate(lane(vessel([4, 25], 11, disc(2), policy))).p_detect.value < 1e-3


@pytest.mark.parametrize("step", STEPS)
def test_a_faster_one_wins_it_when_it_has_made_up_the_gap(step):
    """It has 8 miles to make up, at 4 kn."""
    record = mtd.run(lane(vessel([0, 25], 16, disc(2), [[70, 25]]), spread=0, step=step))
    (event,) = record.events
    assert event.kind == "detected"
    assert event.exactly[0] * record.geo.hours == pytest.approx(2, abs=0.01)


@pytest.mark.parametrize("policy", ["rbe", HASTY])
def test_no_search_beats_its_sweep_width(policy):
    """120 miles of a 2-mile sweep, and the circle at its start, in 900 square miles."""
    sweep = {"type": "sweep", "law": "definite", "width": "2 nmi"}
    searchers = {"cutter": vessel([2, 2], 20, sweep, policy)}
    result = evaluate(waters((30, 30), {"type": "walk", "stay": 1}, searchers, step="6 min"))
    assert 0.23 < result.p_detect.value < (240 + math.pi) / 900 + 0.005


def test_following_the_belief_finds_a_raft_as_well_at_any_step():
    following = mtd.load("life-raft", {"searchers.helicopter.policy": "rbe"})
    chances = [
        evaluate(following.replace({"step": f"{minutes} min"})).p_detect.value
        for minutes in (2, 10, 30)
    ]
    assert min(chances) > evaluate("life-raft").p_detect.value
    assert max(chances) - min(chances) < 0.04


@pytest.mark.parametrize("stop_on", ["detection", "intercept"])
@pytest.mark.parametrize("exposed", [False, True])
def test_a_boat_in_port_is_safe_unless_it_is_exposed(stop_on, exposed):
    boat = passage([0, 2], [20, 2], 10, depart=["3 h", "4 h"], exposed_in_port=exposed)
    cutter = vessel([1, 2], 20, disc(3), "rbe", intercept_range="2 nmi")
    case = waters((21, 5), boat, {"cutter": cutter}, stop_on=stop_on)
    for seed in range(5):
        record = mtd.run(case, seed)
        hours = record.events[-1].exactly[0] / 6
        assert record.outcome == {"detection": "detected", "intercept": "intercepted"}[stop_on]
        assert hours < 0.2 if exposed else 3 <= hours < 4.2
