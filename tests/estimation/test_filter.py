import numpy as np
import pytest

import mtd_abm as mtd
from mtd_abm.environment.course import Course
from mtd_abm.estimation import Assumptions, EvidenceLog, Judgement
from mtd_abm.estimation.fallbacks import Fallbacks
from mtd_abm.motion import Walk
from mtd_abm.sensing import Observation
from tests.helpers import evaluate, played, scenario, stepped, still, transit


def test_nobody_is_told_that_a_target_hasnt_arrived():
    slow = {"pattern": transit([0, 0], [3, 0]), "actual": {"depart": 20}}
    model = mtd.SearchModel(scenario((8, 1), searcher={"start": [7, 0]}, targets={"boat": slow}))
    for _ in range(6):
        model.step()
    assert model["probe"].belief().gone == 1


def misled(actual, **changes):
    sure = {"reports": {}, "steps": 12, "searchers.probe.sensor": "cell"}
    sure["searchers.probe.believes.boat.to"] = "east"
    return mtd.load("tip-off", sure | {"targets.boat.actual": actual} | changes)


def test_a_belief_that_is_ruled_out_restarts_from_the_pattern():
    case = misled({"to": "west"})
    result = evaluate(case)
    assert (result.p_detect.value, result.time_to_detect.value) == (1, 2)
    model = mtd.SearchModel(case)
    model.step()
    belief = model["probe"].belief()
    assert (belief.basis, belief.destinations) == ("pattern", {"east": 0, "west": 1})


def test_if_the_pattern_is_ruled_out_too_the_boat_may_not_have_left_yet():
    belief = stepped(misled(still([1, 0])), 2)["probe"].belief()
    assert belief.basis == "widened"
    assert belief.grid[10, 0] > 0.5


def test_if_no_widening_helps_the_prior_is_broad_and_keeps_the_evidence():
    anchored = {
        "targets.boat.pattern": still({"west": 1, "east": 1}),
        "searchers.probe.believes.boat": {"start": "east"},
        "world.ports": {"west": [8, 0], "east": [11, 0]},
    }
    belief = stepped(misled(still([1, 0]), **anchored), 2)["probe"].belief()
    assert belief.basis == "broad"
    assert belief.grid.sum() == pytest.approx(1)
    assert belief.grid[8, 0] == 0
    assert 0 < belief.grid[11, 0] < belief.grid[15, 0]
    assert evaluate(misled(still([1, 0]), steps=200, **anchored)).p_detect.value == 1


def test_evidence_that_rules_out_everything_leaves_an_even_belief():
    case = scenario((6, 1), searcher={"start": [0, 0], "sensor": {"type": "disc", "range": 9}})
    chain, log = case.compiled.targets["boat"].pattern, EvidenceLog()
    log.now = 1
    log.add(
        [Observation(1, "probe", Course(((0, 0),)), case.compiled.searchers["probe"].footprint)]
    )
    assumptions = Assumptions("boat", chain, chain, Judgement(), Fallbacks(Walk(), case.world))
    np.testing.assert_allclose(mtd.Belief(assumptions, assumptions.prior(), log).grid, 1 / 6)


def test_a_detection_is_known_only_to_those_who_saw_or_heard_of_it():
    boats = {"boat": {"pattern": still([0, 0])}, "skiff": {"pattern": still([5, 5])}}
    searchers = {
        name: {"start": [x, 0], "sensor": "cell", "policy": "hold"}
        for x, name in enumerate(["finder", "linked", "alone"])
    }
    link = {"hq": {"members": ["finder", "linked"]}}
    model = played(scenario(targets=boats, searchers=searchers, commands=link, steps=2))
    assert [model[name].belief("boat").gone for name in searchers] == [1, 1, 0]


def test_reading_beliefs_changes_nothing():
    case = mtd.load("starter", {"commands.hq.delay": 2})
    assert mtd.run(case, 3).tracks == played(case, 3).tracks


@pytest.mark.parametrize(
    ("delay", "steps"), [(None, 7.021997), (0, 5.761063), (1, 6.368584), (3, 6.551699)]
)
def test_what_a_relay_is_worth_by_its_delay(delay, steps):
    case = mtd.load("relay", {"commands": {}} if delay is None else {"commands.hq.delay": delay})
    assert evaluate(case).duration.value == pytest.approx(steps, abs=1e-6)


@pytest.mark.parametrize(
    ("changes", "chance"),
    [
        ({}, 0.35),
        ({"reports": {}}, 0.25),
        ({"reports.tip.trust": 0.3}, 0.15),
        ({"reports.tip.claim": "east", "targets.boat.actual.to": "west"}, 0),
    ],
)
def test_a_tip_is_weighed_by_the_trust_in_it(changes, chance):
    assert evaluate(mtd.load("tip-off", changes)).p_detect.value == pytest.approx(chance)


def test_only_agents_that_know_the_same_share_an_estimate():
    searchers = {
        name: {"start": [x, 0], "sensor": {"type": "cell", "pd": 1e-6}, "policy": "hold"}
        for x, name in enumerate("abc")
    }
    model = played(scenario(searchers=searchers, commands={"hq": {"members": ["a", "b"]}}, steps=2))
    a, b, c = (model[name].belief().at(1)[0] for name in "abc")
    assert a is b
    assert not np.array_equal(a.mass.values, c.mass.values)
