"""Policies that follow a belief of tracks, leg by leg."""

import numpy as np
import pytest

from tests.engine.waters import HASTY, adrift, all_along, disc, fastest, vessel, waters
from tests.helpers import evaluate


@pytest.mark.parametrize("policy", ["rbe", "greedy", HASTY])
@pytest.mark.parametrize(("error", "miles"), [(1, 1.5), (3, 4)])
def test_it_keeps_looking_while_anything_is_left(error, miles, policy):
    """There is time to sweep all within three standard deviations, twice over."""
    searchers = {"s": vessel([10, 20], 15, disc(miles), policy)}
    case = waters((41, 41), adrift([20, 20], error), searchers, steps="8 h")
    assert evaluate(case).p_detect.value > 0.97


@pytest.mark.parametrize("policy", ["rbe", "greedy", HASTY])
def test_it_finds_its_way_out_of_an_inlet(policy):
    """The raft is 12 miles off, and 60 by water."""
    inlet = {"obstacles": [{"rect": [20, 0, 21, 24]}, {"rect": [10, 24, 21, 25]}]}
    searchers = {"s": vessel([18, 5], 15, disc(2), policy)}
    case = waters((40, 30), adrift([30, 5], 0.4), searchers, inlet, steps="5 h")
    result = evaluate(case)
    path = result.plans[0].paths["s"]
    assert result.p_detect.value > 0.97
    assert case.world.is_water(all_along(path)).all()
    assert fastest(path) <= 15 / 6


@pytest.mark.parametrize("policy", ["rbe", {"type": "expanding_square", "spacing": "1.5 nmi"}])
def test_a_sortie_finds_as_much_at_any_step(policy):
    """Of an hour's fuel, 26 minutes are left for the search."""
    sweep = {"type": "sweep", "width": "1.5 nmi"}
    aircraft = vessel([2, 2], 90, sweep, policy, flies=True, endurance="1 h", refuel="30 min")
    chances = [
        evaluate(
            waters((40, 40), adrift([20, 20], 4, 1), {"s": aircraft}, step=step, steps="1 h")
        ).p_detect.value
        for step in ("2 min", "10 min", "30 min")
    ]
    assert np.ptp(chances) < 0.04
