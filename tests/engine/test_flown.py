"""Searches that were made before the start."""

import math

import numpy as np
import pytest
from scipy.stats import norm

import mtd_abm as mtd
from tests.engine.waters import HASTY, adrift, all_along, disc, vessel, waters
from tests.helpers import assert_agree, evaluate, scenario

ACROSS = [[0, 15], [30, 15]]
STRIP = 2 * norm.cdf(2 / 3) - 1
"""Of a raft whose position has an error of 3 miles, the share within 2 miles of a line."""


def flight(**keys):
    return {"track": ACROSS, "speed": "60 kn", "sensor": disc(2), "ago": "1 h", **keys}


def second_sortie(policy=None, flown=None, raft=None, **keys):
    searchers = {"s": vessel([0, 15], 30, disc(2), policy)} if policy else {}
    flown = {"first": flight()} if flown is None else flown
    raft = raft or adrift([15, 15], 3, ago="2 h")
    return waters((31, 31), raft, searchers, steps="1 h", flown=flown, **keys)


@pytest.mark.parametrize("step", ["2 min", "30 min"])
def test_the_chance_used_up_is_the_share_in_the_swept_strip(step):
    assert second_sortie(step=step).already_searched["boat"] == pytest.approx(STRIP, abs=0.005)


def test_searches_that_overlap_count_once():
    flown = {
        "first": flight(),
        "again": flight(ago="90 min"),
        "up": flight(track=[[15, 0], [15, 30]]),
    }
    chance = second_sortie(flown=flown).already_searched["boat"]
    assert chance == pytest.approx(1 - (1 - STRIP) ** 2, abs=0.005)


def test_a_search_that_was_cut_short_counts_as_far_as_it_got():
    short = second_sortie(flown={"first": flight(lasted="15 min")})
    half_circle = (1 - math.exp(-(2**2) / (2 * 3**2))) / 2
    assert short.already_searched["boat"] == pytest.approx(STRIP / 2 + half_circle, abs=0.005)


def test_a_pattern_that_leaves_no_gaps_uses_it_all_up():
    square = {"type": "expanding_square", "spacing": "2 nmi"}
    raft = adrift([10, 15], 1.5, 2, ago="3 h")
    case = second_sortie(
        flown={"first": flight(track=square, speed="40 kn", ago="2 h", lasted="1 h")}, raft=raft
    )
    assert 0.99 < case.already_searched["boat"] <= 1


def test_the_swept_strip_drifts_on_with_the_raft():
    """It was searched 45 minutes ago, as it crossed y = 15 northwards at 4 kn."""
    raft = adrift([15, 10], 3, 4, 0, ago="2 h")
    case = second_sortie("hold", raft=raft)
    rows = mtd.SearchModel(case)["s"].belief().grid.sum(axis=0)
    assert rows[18] < 0.002
    assert (rows[:18].sum(), rows[19:].sum()) == pytest.approx((0.5, 0.5), abs=0.02)


def test_the_same_track_again_finds_nothing_and_the_next_one_a_share_of_what_is_left():
    assert evaluate(second_sortie(ACROSS)).p_detect.value < 1e-3
    beside = second_sortie([[30, 19]]).replace({"searchers.s.start": [0, 19]})
    result = evaluate(beside)
    share = (norm.cdf(6 / 3) - norm.cdf(2 / 3)) / (1 - STRIP)
    assert result.p_detect.value == pytest.approx(share, abs=0.01)
    assert_agree(evaluate(beside, method="sample", runs=200), result)


@pytest.mark.parametrize("policy", ["rbe", HASTY])
def test_a_second_sortie_is_flown_on_what_is_left(policy):
    informed = evaluate(second_sortie(policy))
    (plan,) = evaluate(second_sortie(policy, flown={})).plans
    for path, in_the_strip in ((informed.plans[0].paths["s"], False), (plan.paths["s"], True)):
        off_the_line = abs(all_along(path)[:, 1] - 15)[150:]
        assert (np.mean(off_the_line < 2) > 0.3) == in_the_strip
    assert informed.p_detect.value > 0.55


def test_plan_and_evaluate_say_what_was_used_up():
    case = second_sortie(HASTY)
    plan, result = mtd.plan(case, effort=0), evaluate(case)
    for printed in (plan.to_dict(), result.to_dict()):
        assert printed["already_searched"] == {"boat": pytest.approx(STRIP, abs=0.005)}
    assert plan.p_detect == pytest.approx(result.p_detect.value, abs=0.015)


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"ago": 0}, "needs one of 'ago' and 'time'"),
        ({"time": "2026-01-01 05:00"}, "needs one of 'ago' and 'time'"),
        ({"ago": 0, "time": "2026-01-01 05:00"}, "begins"),
        ({"track": "rbe"}, "flown.first.track: should be a list of places, or a standard pattern"),
        ({"track": [[0, 15], [99, 15]]}, r"flown.first.track.*off the map"),
        ({"speed": "10 kn"}, "flown.first.track: at this speed it isn't over by the start"),
        ({"lasted": "2 h"}, "flown.first.lasted: should end by the start"),
        ({"sensor": disc(2, pd=0.5)}, "flown.first.sensor.per: missing"),
    ],
)
def test_bad_input_is_refused(keys, said):
    with pytest.raises(mtd.InputError, match=said):
        second_sortie(flown={"first": flight(**keys)})


def test_searches_that_would_surely_have_found_it_are_refused():
    with pytest.raises(mtd.InputError, match="would surely have found it"):
        evaluate(second_sortie("rbe", flown={"first": flight(sensor=disc(40))}))


def test_it_needs_real_units():
    first = {"track": [[0, 0], [5, 0]], "speed": 2, "sensor": "cell", "ago": 5}
    with pytest.raises(mtd.InputError, match="flown: needs real units"):
        scenario(flown={"first": first})
