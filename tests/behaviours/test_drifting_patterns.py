"""A pattern on a drifting datum is flown through the water, and not over the ground."""

import numpy as np
import pytest

import mtd_abm as mtd
from tests.engine.waters import BLIND, adrift, corners, fastest, vessel, waters
from tests.helpers import evaluate

SQUARE = {"type": "expanding_square", "spacing": "2 nmi"}
TURNS = np.array([(0, 2), (2, 2), (2, -2), (-2, -2), (-2, 4), (4, 4)])


def turns(policy, knots=3, towards=90, step="5 min"):
    """Hours, and miles east and north of the last known position."""
    searchers = {"s": vessel([20, 20], 15, BLIND, policy)}
    case = waters((41, 41), adrift([20, 20], 0, knots, towards), searchers, step=step, steps="3 h")
    path, hours = mtd.run(case).paths["s"], case.world.geo.hours
    assert fastest(path) <= 15 * hours
    return (corners(path) - (0, 20, 20)) * (hours, 1, 1)


@pytest.mark.parametrize("step", ["1 min", "30 min"])
@pytest.mark.parametrize("policy", [SQUARE, SQUARE | {"centre": [20, 20], "drifts": True}])
def test_it_keeps_its_shape_about_the_datum(policy, step):
    hours, east, north = turns(policy, step=step)[:6].T
    assert np.column_stack([east - 3 * hours, north]) == pytest.approx(TURNS, abs=0.02)
    assert hours[0] == pytest.approx(2 / np.sqrt(15**2 - 3**2), abs=1e-3)


@pytest.mark.parametrize("keys", [{"drifts": False}, {"centre": [20, 20]}])
def test_it_stays_put_if_it_is_told_to_or_is_given_a_centre(keys):
    assert turns(SQUARE | keys)[:6, 1:] == pytest.approx(TURNS, abs=0.02)


@pytest.mark.parametrize("towards", [0, 70, 200])
@pytest.mark.parametrize("heading", [None, 135])
def test_a_sectors_first_leg_runs_down_drift_unless_it_has_a_heading(towards, heading):
    def unit(bearing):
        return np.array([np.sin(np.radians(bearing)), np.cos(np.radians(bearing))])

    sector = {"type": "sector", "radius": "4 nmi", "heading": heading}
    hours, *place = turns(sector, 2, towards)[0]
    assert place - 2 * hours * unit(towards) == pytest.approx(
        4 * unit(heading or towards), abs=0.02
    )


def test_a_current_costs_a_drifting_pattern_little_and_a_fixed_one_much():
    def chance(knots, **keys):
        sweep = {"type": "sweep", "width": "0.8 nmi"}
        searchers = {"s": vessel([8, 10], 20, sweep, {"type": "sector", "radius": "2 nmi", **keys})}
        case = waters((30, 21), adrift([8, 10], 1, knots), searchers, steps="2 h")
        return evaluate(case).p_detect.value

    assert chance(4) == pytest.approx(chance(0), abs=0.03)
    assert chance(4, drifts=False) < chance(0) - 0.1


def test_after_refuelling_it_takes_the_pattern_up_where_that_has_drifted_to():
    aircraft = vessel([20, 20], 60, BLIND, SQUARE, flies=True, endurance="30 min", refuel="1 h")
    case = waters((41, 41), adrift([20, 20], 0, 2), {"s": aircraft}, step="1 min", steps="2 h")
    path = np.array(mtd.run(case).paths["s"])
    in_the_water = corners(path)
    in_the_water = in_the_water[:, 1:] - (20, 20) - np.outer(in_the_water[:, 0] / 30, (1, 0))
    for turn in TURNS:
        assert np.count_nonzero(np.hypot(*(in_the_water - turn).T) < 0.02) == 1
