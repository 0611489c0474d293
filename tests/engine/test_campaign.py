import pytest

import mtd_abm as mtd
from tests.engine.test_evasion import ring
from tests.helpers import evaluate, fork, picket, played, still

EAST = {"actual": {"to": "east"}}


def expects_east(searcher, boat=EAST, holder="probe", **campaign):
    case = fork(
        {"probe": searcher},
        boat,
        campaign=campaign,
        commands={"hq": {"members": ["probe"], "delay": 2}},
    )
    return mtd.SearchModel(case)[holder].belief().destinations["east"]


@pytest.mark.parametrize("holder", ["probe", "hq"])
def test_each_sighting_counts_as_an_encounter_and_fades(holder):
    for forgetting, count in ((0, 3), (0.5, 1.75), (1, 1)):
        odds = expects_east(picket(15), holder=holder, encounters=4, forgetting=forgetting)
        assert odds == pytest.approx((1 + count) / (2 + count))


def test_a_side_learns_only_what_it_could_observe():
    assert expects_east(picket(15, pd=0), encounters=4) == pytest.approx(0.5)
    assert expects_east(picket(5), encounters=2) == pytest.approx(2 / 3), "it didn't come this way"
    assert expects_east(picket(5, pd=0.5), encounters=2) == pytest.approx((1 + 2 / 3) / 3)
    assert expects_east(picket(15, pd=0), encounters=2, debrief=True) == pytest.approx(2 / 3)


def test_a_habit_that_is_broken_is_unlearned():
    turncoat = EAST | {"later": [{"encounter": 3, "actual": {"to": "west"}}]}
    odds = expects_east(picket(15), turncoat, encounters=4, forgetting=0.5)
    assert odds == pytest.approx((1 + 0.75) / (2 + 1.75))


def test_breaking_a_habit_pays_once():
    probe = {"start": "middle", "sensor": "cell", "policy": "greedy"}
    boat = EAST | {"later": [{"encounter": 3, "actual": {"to": "west"}}]}
    case = fork({"probe": probe}, boat, steps=1, campaign={"encounters": 4, "forgetting": 0.9})
    result = evaluate(case, runs=2)
    assert [result.figures[f"p_encounter[{k}]"].value for k in range(1, 5)] == [0, 1, 0, 1]
    assert (result.figures["p_campaign"].value, result.p_detect.value) == (0.5, 1)
    assert result.figures["share[boat to west]"].value == 1


def test_a_target_learns_where_it_was_caught():
    case = ring(guard={"sensor": "cell", "pattern": still([8, 5])})
    learned = {
        "campaign": {"encounters": 2, "spread": 0.5},
        "searchers.guard.pattern": {"type": "walk"},
    }
    model = played(case.replace(learned))
    assert (model.experience.stopped, model.outcome) == ([1], "arrived")


def test_the_last_encounter_has_the_luck_of_a_single_episode():
    case = mtd.load("sound", {"searchers": {}, "commands": {}})
    campaign = played(case.replace({"campaign.encounters": 3}), 5)
    assert campaign["boat"].track == played(case, 5)["boat"].track


@pytest.mark.parametrize("stop_on", ["detection", "intercept"])
def test_what_is_learned_rests_on_which_searcher_found_it(stop_on):
    searchers = {"w": picket(5), "e": picket(15)}
    keys = {"commands": {"hq": {"members": ["w", "e"]}}, "stop_on": stop_on}
    model = mtd.SearchModel(
        fork(searchers, EAST, campaign={"encounters": 9, "forgetting": 0}, **keys)
    )
    assert [it.belief().destinations["east"] for it in model.holders] == pytest.approx([0.9] * 3)
