import numpy as np
import pytest

import mtd_abm as mtd
from tests.helpers import evaluate, fork, picket, stepped, transit

NEUTRAL = {
    "weighting": {},
    "confirmation": {"strength": 0},
    "values": {"ports": {"north": 1}},
    "risk_aversion": {"strength": 0},
    "loss_aversion": {"ports": ["south"], "factor": 1},
    "doubt": {"after": 1},
}


def odds_on_east(biases, *tips, x=0, believes=None):
    """After one step of a picket at x, and planted reports that are trusted at 0.8."""
    reports = {
        f"tip {k}": {"step": 1, "to": "probe", "about": "boat", "claim": claim, "trust": 0.8}
        for k, claim in enumerate(tips)
    }
    probe = picket(x, pd=0.75, biases=biases, believes={"boat": believes})
    model = stepped(fork({"probe": probe}, {"actual": {"depart": 5}}, reports=reports), 1)
    odds = model["probe"].belief().destinations
    return odds["east"] / odds["west"]


@pytest.mark.parametrize("policy", ["rbe", {"type": "planner", "effort": 0}])
def test_neutral_settings_give_exactly_the_bayesian_agent(policy):
    tip = {"step": 8, "to": "hq", "about": "boat", "accuracy": 0.7, "claim": "north"}
    plain = mtd.load("sound", {"searchers.cutter.policy": policy, "reports.tip": tip})
    biased = plain.replace({f"searchers.{it}.biases": NEUTRAL for it in ("cutter", "patrol")})
    one, other = evaluate(plain), evaluate(biased)
    assert (one.figures, one.tracks) == (other.figures, other.tracks)


@pytest.mark.parametrize("power", [0, 0.5, 1, 2])
def test_weighting_raises_a_likelihood_to_a_power(power):
    assert odds_on_east({"weighting": {"reports": power}}, "east") == pytest.approx(4**power)
    assert odds_on_east({"weighting": {"misses": power}}, x=11) == pytest.approx(0.25**power)
    assert odds_on_east({"weighting": {"misses": power}}, "east") == pytest.approx(4)


def test_weighting_applies_to_contacts():
    sensor = {"type": "cell", "pd": 0.8, "pfa": 0.2}
    probe = picket(11, intercepts=False, biases={"weighting": {"contacts": 0.5}}) | {
        "sensor": sensor
    }
    case = fork({"probe": probe}, stop_on="intercept")
    models = (stepped(case, 1, seed) for seed in range(20))
    odds = next(it for it in models if it["probe"].log.tracks)["probe"].belief().destinations
    assert odds["east"] / odds["west"] == pytest.approx((0.8 / 0.2) ** 0.5)


def test_confirmation_discounts_only_what_tells_against_the_favourite():
    bias, leaning = {"confirmation": {"strength": 0.5}}, {"to": {"east": 3, "west": 1}}
    assert odds_on_east(bias, "east", believes=leaning) == pytest.approx(3 * 4)
    assert odds_on_east(bias, "west", believes=leaning) == pytest.approx(3 / 4**0.5)
    assert odds_on_east(bias, x=11, believes=leaning) == pytest.approx(3 / 4**0.5)
    assert odds_on_east(bias, x=9, believes=leaning) == pytest.approx(3 * 4)


def test_with_confirmation_the_first_of_two_opposite_reports_wins():
    assert odds_on_east({"confirmation": {"strength": 1}}, "west", "east") == pytest.approx(1 / 4)
    assert odds_on_east({}, "west", "east") == pytest.approx(1)


@pytest.mark.parametrize("policy", ["greedy", {"type": "rbe", "look_ahead": 0}, "planner"])
@pytest.mark.parametrize(
    ("biases", "looks"),
    [
        ({}, "west"),
        ({"values": {"ports": {"east": 2.9}}}, "west"),
        ({"values": {"ports": {"east": 3.1}}}, "east"),
        ({"values": {"ports": {"east": 8}}, "risk_aversion": {"strength": 0.5}}, "west"),
        ({"values": {"ports": {"east": 10}}, "risk_aversion": {"strength": 0.5}}, "east"),
        ({"values": {"ports": {"east": 2}}, "risk_aversion": {"strength": -1}}, "east"),
        ({"values": {"ports": {"east": 2}}, "loss_aversion": {"ports": ["east"]}}, "east"),
        ({"loss_aversion": {"ports": ["east"], "factor": 2.9}}, "west"),
    ],
)
def test_one_look_goes_to_the_long_shot_only_if_it_is_worth_three_times_as_much(
    policy, biases, looks
):
    probe = {"start": "middle", "sensor": "cell", "policy": policy, "biases": biases}
    case = fork({"probe": probe}, steps=1).replace({"targets.boat.pattern.to.west": 3})
    assert evaluate(case).p_detect.value == pytest.approx({"west": 0.75, "east": 0.25}[looks])


@pytest.mark.parametrize("policy", ["greedy", "planner"])
def test_the_target_that_is_worth_more_is_looked_for(policy):
    targets = {name: {"pattern": transit("middle", name)} for name in ("west", "east")}
    for prize in targets:
        probe = picket(10, policy=policy, biases={"values": {"targets": {prize: 2}}})
        model = stepped(fork({"probe": probe}, targets=targets, steps=1), 1)
        assert model[prize].status == "detected"


def test_a_recommended_plan_follows_the_values_of_the_agent_that_it_is_made_for():
    probe = picket(10, policy="rbe", biases={"values": {"ports": {"east": 4}}})
    case = fork({"probe": probe}, steps=1).replace({"targets.boat.pattern.to.west": 3})
    valued = mtd.plan(case, belief="probe")
    assert (mtd.plan(case).p_detect, valued.p_detect, valued.bound) == pytest.approx(
        (0.75, 0.25, 0.75)
    )


def doubter(**doubt):
    probe = picket(12, pd=0.8, biases={"doubt": doubt}, believes={"boat": {"to": "east"}})
    return fork({"probe": probe}, {"actual": {"to": "west"}})


def test_doubt_sets_in_when_the_target_should_have_been_found():
    only_ports = {"speeds": 1, "later": 0}
    assert stepped(doubter(after=0.7, **only_ports), 1)["probe"].belief().basis == "assumption"
    assert stepped(doubter(after=0.9, **only_ports), 2)["probe"].belief().basis == "assumption"
    belief = stepped(doubter(after=0.7, **only_ports), 2)["probe"].belief()
    assert belief.basis == "doubt"
    assert belief.destinations == pytest.approx({"east": 0.2 / 1.2, "west": 1 / 1.2})


def test_doubt_thinks_of_later_departures_and_other_speeds():
    grid = stepped(doubter(ports=False, speeds=1, later=3), 2)["probe"].belief().grid.ravel()
    np.testing.assert_allclose(grid[8:13], np.array([1, 1, 4, 1, 0.2]) / 7.2)
    grid = stepped(doubter(ports=False, speeds=2, later=0), 4)["probe"].belief().grid.ravel()
    assert grid[2] > 0.15, "twice as fast, to the west"
    assert grid[8:11].sum() > 0.1, "half as fast"


@pytest.mark.parametrize(("drops", "east"), [(True, 0.2 / 1.2), (False, 1.8 / 2.8)])
def test_doubt_can_give_up_a_report(drops, east):
    lie = {"step": 1, "to": "probe", "about": "boat", "claim": "east", "trust": 0.9}
    case = doubter(speeds=1, later=0, drops_reports=drops).replace({"reports.lie": lie})
    assert stepped(case, 2)["probe"].belief().destinations["east"] == pytest.approx(east)


def test_doubt_rescues_a_searcher_that_would_stay_with_a_wrong_belief():
    jumper = {"searchers.probe.speed": "any", "searchers.probe.policy": "greedy"}
    assert evaluate(doubter(after=1).replace(jumper)).p_detect.value == 0
    assert evaluate(doubter(speeds=1, later=0).replace(jumper)).p_detect.value > 0.999


def test_a_bias_of_ones_own_is_a_class():
    class Deaf(mtd.Bias, reacts=False, random=False):
        def weight(self, evidence, confirms):
            return 0 if evidence == "reports" else 1

    assert odds_on_east([Deaf()], "east") == pytest.approx(1)


@pytest.mark.parametrize(
    ("biases", "complaint"),
    [
        ({"dout": {}}, "biases.dout: unknown bias 'dout'. Did you mean 'doubt'"),
        ({"doubt": 0.5}, "biases.doubt: should be its keys and values"),
        ({"doubt": {"after": 2}}, "biases.doubt.after: should be at most 1"),
        ({"values": {"ports": {"wets": 2}}}, "values.ports.wets: unknown port"),
        ({"values": {"targets": {"ship": 2}}}, "values.targets.ship: unknown target"),
        (["doubt", "doubt"], "listed twice"),
    ],
)
def test_mistakes_in_biases_are_named(biases, complaint):
    with pytest.raises(mtd.InputError, match=complaint):
        fork({"probe": picket(0, biases=biases)})


def test_a_bias_given_by_bare_name_can_be_changed_and_stored():
    case = fork({"probe": picket(0, biases="doubt")}).replace(
        {"searchers.probe.biases.doubt.later": 3}
    )
    assert mtd.Scenario(case.to_dict()).settings.searchers["probe"].biases["doubt"].later == 3


@pytest.mark.parametrize("age", [0, 3])
def test_doubt_heeds_a_later_report_of_an_earlier_time(age):
    tip = {"step": 5, "to": "probe", "about": "boat", "says": "position", "age": age}
    case = doubter(speeds=1, later=0).replace(
        {"reports.tip": tip | {"claim": [6 + age, 0], "trust": 0.9}}
    )
    belief = stepped(case, 5)["probe"].belief()
    assert belief.destinations["west"] > 0.99


def test_a_report_that_rules_the_pattern_out_brings_on_doubt():
    tip = {"step": 1, "to": "probe", "about": "boat", "says": "departure", "claim": 7}
    case = doubter(speeds=1).replace({"reports.tip": tip, "targets.boat.pattern.depart": [1, 2]})
    belief = stepped(case, 5)["probe"].belief()
    assert (belief.basis, belief.grid[10, 0]) == ("doubt", pytest.approx(1))
