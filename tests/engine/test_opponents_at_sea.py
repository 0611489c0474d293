"""Evasion and campaigns in real units mean the same at any step."""

import numpy as np
import pytest

import mtd_abm as mtd
from tests.engine.waters import all_along, disc, fastest, passage, places_at, vessel, waters
from tests.helpers import played, still

STEPS = ["2 min", "20 min"]


def guarded(step, boat=None, guard=None, **keys):
    """The guard lies in the middle of a 40-mile passage, and the boat knows it."""
    target = {"pattern": passage([0, 10], [40, 10], 12), "evades": True, **(boat or {})}
    searchers = {"guard": vessel([20, 10], 10, disc(4), pattern=still([20, 10])) | (guard or {})}
    return waters((41, 21), target, searchers, step=step, **keys)


def miles_sailed(path):
    return np.hypot(*np.diff(path, axis=0)[:, 1:].T).sum()


@pytest.mark.parametrize("step", STEPS)
def test_it_gives_a_known_picket_a_berth_at_its_own_speed(step):
    """The shortest way round is 40.8 miles."""
    record = mtd.run(guarded(step))
    path = record.paths["boat"]
    assert record.outcome == "arrived"
    assert 40.8 < miles_sailed(path) < 44
    assert fastest(path) <= 12 * record.geo.hours
    assert record.events[-1].exactly[0] * record.geo.hours < 44 / 12


@pytest.mark.parametrize("step", STEPS)
def test_it_leaves_when_it_meant_to_and_keeps_off_the_land(step):
    boat = {"pattern": passage([0, 10], [40, 10], 12, depart="50 min")}
    case = guarded(
        step, boat, world={"obstacles": [{"rect": [12, 0, 14, 8]}, {"rect": [26, 12, 28, 20]}]}
    )
    record = mtd.run(case)
    path = record.paths["boat"]
    departs = case.compiled.targets["boat"].actual.tracks.departs[0]
    assert record.outcome == "arrived"
    assert places_at(path, [departs])[0] == pytest.approx((0, 10))
    assert case.world.is_water(all_along(path)).all()


@pytest.mark.parametrize("step", STEPS)
@pytest.mark.parametrize(("risk", "detours"), [(0.002, True), (1, False)])
def test_what_a_detour_is_worth_doesnt_rest_on_the_step(risk, detours, step):
    weak = {"sensor": disc(4, pd=0.02, per="10 min")}
    record = mtd.run(guarded(step, {"evades": {"risk": risk}}, weak), seed=1)
    assert (np.hypot(*(all_along(record.paths["boat"]) - (20, 10)).T).min() > 3.5) == detours


@pytest.mark.parametrize("step", STEPS)
def test_it_turns_away_from_what_its_own_radar_shows(step):
    anchored = {"pattern": {"type": "walk", "stay": 1}}
    assert played(guarded(step, guard=anchored)).outcome == "detected"
    assert played(guarded(step, {"sensor": disc(10)}, anchored)).outcome == "arrived"


@pytest.mark.parametrize("step", STEPS)
def test_it_learns_where_it_was_caught(step):
    anchored = {"pattern": {"type": "walk", "stay": 1}, "sensor": disc(2)}
    campaign = {"encounters": 2, "spread": "1.5 nmi"}
    model = played(guarded(step, guard=anchored, campaign=campaign))
    assert (model.experience.stopped, model.outcome) == ([1], "arrived")


@pytest.mark.parametrize("step", STEPS)
@pytest.mark.parametrize("stop_on", ["detection", "intercept"])
def test_each_sighting_counts_as_an_encounter(stop_on, step):
    boat = {"pattern": passage([20, 5], {"west": 1, "east": 1}, 12, 1), "actual": {"to": "east"}}
    case = waters(
        (41, 11),
        boat,
        {"s": vessel([34, 5], 10, disc(5), intercept_range="5 nmi")},
        {"ports": {"west": [0, 5], "east": [40, 5]}},
        step,
        "2 h",
        stop_on=stop_on,
        campaign={"encounters": 4, "forgetting": 0},
    )
    assert mtd.SearchModel(case)["s"].belief().destinations["east"] == pytest.approx(0.8, abs=0.01)
