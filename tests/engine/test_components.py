"""Each kind of component, written as a user would, on a case with a known answer."""

import math

import numpy as np
import pytest

import mtd_abm as mtd
from tests.engine.waters import BLIND, disc, passage, places_at, reasons, vessel, waters

LANE = passage([0, 10], "east", 12)
PORTS = {"ports": {"east": [40, 10], "north": [10, 20]}}
STILL = {"type": "walk", "stay": 1}


def lane(searchers=None, boat=LANE, **keys):
    return waters((41, 21), boat, searchers, PORTS, **keys)


def played(case, seed=0, steps=None):
    model = mtd.SearchModel(case, seed)
    while model.running and model.now != steps:
        model.step()
    return model


class Scripted(mtd.Policy, reacts=False, random=False):
    moves: dict

    def decide(self, view, rng):
        return self.moves.get(view.step)


@pytest.mark.parametrize("speed", ["12 kn", None], ids=["track", "chain"])
def test_a_target_that_stops_goes_on_along_its_own_route(speed):
    pattern = {"type": "transit", "from": [0, 10], "to": "east", "via": ["north"], "speed": speed}

    def track(**keys):
        boat = {"pattern": pattern, **keys}
        case = (
            lane(boat=boat)
            if speed
            else mtd.Scenario(steps=99, world={"size": [41, 21], **PORTS}, targets={"boat": boat})
        )
        return played(case)["boat"].positions

    usual, stopping = track(), track(policy=Scripted(moves={3: mtd.Decision(), 4: mtd.Decision()}))
    assert np.array(stopping) == pytest.approx(
        np.array([*usual[:3], usual[2], usual[2], *usual[3:]])
    )


def test_a_target_may_sprint_turn_aside_and_choose_another_port():
    moves = {2: mtd.Decision([(2, 0)], speed=5), 9: mtd.Decision(["north"])}
    model = played(lane(boat={"pattern": LANE, "policy": Scripted(moves=moves)}))
    assert model["boat"].positions[2] == pytest.approx((2, 5))
    assert math.dist(model["boat"].positions[3], (40, 10)) == pytest.approx(math.hypot(38, 5) - 2)
    assert (model.outcome, model["boat"].positions[-1]) == ("arrived", (10, 20))


def test_rules_come_before_the_policy_and_a_searcher_can_only_slow_down():
    rule = Scripted(
        moves={
            2: mtd.Decision([(0, 20)], "aside", speed=99),
            3: mtd.Decision([(0, 20)], "slow", speed=0.25),
        }
    )
    model = played(lane({"cutter": vessel([0, 0], 6, BLIND, "hold", rules=rule)}), steps=3)
    assert np.array(model["cutter"].positions)[:, 1] == pytest.approx([0, 0, 1, 1.25])
    assert reasons(model, "cutter")[0] == "returning to its station"


def test_a_subclass_is_treated_as_its_parent_is():
    class Wait(mtd.Hold, name="wait", reacts=False, random=False):
        pass

    class Chase(mtd.Pursue, name="chase", reacts=True, random=False):
        pass

    def case(**keys):
        team = {
            "spotter": vessel([20, 0], 60, disc(5), "rbe", flies=True),
            "cutter": vessel([30, 5], 20, disc(5), intercept_range="1 nmi", **keys),
        }
        return lane(team, stop_on="intercept", links={"radio": {"between": list(team)}})

    usual, own = case(policy="hold", pursues=True), case(policy="wait", rules="chase")
    assert own.compiled.searchers["spotter"].platform.responders
    assert played(own).tracks == played(usual).tracks
    assert played(own).outcome == "intercepted"


def test_a_taskers_orders_take_the_links_time_and_stand_until_it_changes_them():
    class Send(mtd.Tasker, name="send", reacts=True, random=False):
        def assign(self, view, rng):
            return {1: {"cutter": mtd.Decision([(0, 20)], "north")}, 5: {"cutter": None}}.get(
                view.step
            )

    hq = {"members": ["cutter"], "tasking": "send", "delay": 2}
    case = lane({"cutter": vessel([0, 0], 6, BLIND)}, commands={"hq": hq})
    model = played(case, steps=8)
    assert np.array(model["cutter"].positions)[:, 1] == pytest.approx([0, 0, 0, 1, 2, 3, 4, 3, 2])
    assert mtd.record(model).choices[2].reason == "ordered by hq: north"


def test_a_tasker_can_send_a_target_elsewhere():
    class Recall(mtd.Tasker, name="recall"):
        def assign(self, view, rng):
            return {"boat": mtd.Duty(ports=("north",))} if view.step == 6 else None

    case = lane(
        {"cutter": vessel([0, 0], 6, BLIND)},
        commands={"boss": {"members": ["boat"], "tasking": "recall"}},
    )
    assert places_at(played(case)["boat"].path, [5, 10]) == pytest.approx(
        np.array([(10, 10), (10, 20)])
    )


def on_a_line(**keys):
    probe = {"speed": "any", "sensor": {"type": "cell", "pd": 0}, "policy": "hold"} | keys.pop(
        "probe", {}
    )
    world = {"size": [5, 1]}
    return mtd.Scenario(
        steps=6,
        world=world,
        targets={"boat": {"pattern": STILL, "actual": {"start": [3, 0]}}},
        searchers={"probe": probe},
        **keys,
    )


@pytest.mark.parametrize(("trust", "expected"), [(1, [0, 1, 2, 3, 4]), (0.5, [2, 3, 4, 5, 6])])
def test_a_source_is_weighed_by_bayes_rule(trust, expected):
    class Range(mtd.Source, name="range"):
        def observe(self, vessel, rng):
            return vessel.x - vessel.receiver[0]

        def likelihood(self, claim, vessel):
            return vessel.x

    tip = {"step": 2, "to": "probe", "about": "boat", "says": "range", "trust": trust}
    model = played(on_a_line(reports={"tip": tip}), steps=2)
    assert model["probe"].belief().grid[:, 0] == pytest.approx(np.divide(expected, sum(expected)))
    assert mtd.record(model).reports[0][4:] == ("range", 3, trust)
    with pytest.raises(mtd.InputError, match="accuracy: only a report that 'says: destination or"):
        on_a_line(reports={"tip": tip | {"accuracy": 0.5}})


def test_an_updater_can_forget_ignore_and_reweigh():
    class Forget(mtd.Updater, reacts=False, random=False):
        def revise(self, belief):
            belief.relax(0.5)

    class Deaf(mtd.Updater):
        def admits(self, piece):
            return piece.step != 2

    class Eastward(mtd.Updater):
        def revise(self, belief):
            if belief.step == 0:
                belief.weigh(belief.positions[:, 0])

    def belief(updater):
        probe = {"sensor": "cell", "policy": [[0, 0], [1, 0]], "updaters": updater}
        return played(on_a_line(probe=probe), steps=2)["probe"].belief().grid[:, 0]

    first = np.array([0, 1, 1, 1, 1]) / 8 + 0.1
    second = first * [1, 0, 1, 1, 1] / (1 - first[1])
    assert belief(Forget()) == pytest.approx(second / 2 + 0.1)
    assert belief(Deaf()) == pytest.approx([0, 0.25, 0.25, 0.25, 0.25])
    assert belief(Eastward()) == pytest.approx(np.array([0, 0, 2, 3, 4]) / 9)


def test_a_link_effect_delays_loses_and_alters_and_only_for_its_receiver():
    class Garble(mtd.LinkEffect, name="garble", reacts=True, random=False):
        def carry(self, message, link, rng):
            if isinstance(message, mtd.Report):
                return mtd.Delayed(message._replace(claim=(0, 0)), 2)
            return None

    probe = {"speed": "any", "sensor": {"type": "cell", "pd": 0}, "policy": "hold"}
    tip = {"step": 2, "to": "probe", "about": "boat", "says": "position"}
    case = on_a_line(reports={"tip": tip}).replace(
        {
            "searchers.mate": probe,
            "links.radio": {"between": ["probe", "mate"], "effects": "garble"},
        }
    )
    assert played(case, steps=3)["mate"].belief().grid.max() == pytest.approx(0.2)
    model = played(case, steps=4)
    assert (model["probe"].belief().peak, model["mate"].belief().peak) == ((3, 0), (0, 0))
    assert [piece.source for piece in model["mate"].log if piece.source != "mate"] == ["tip"]


def test_an_engagement_rule_decides_what_stops_a_vessel():
    class HeldFor(mtd.EngagementRule, name="held_for", reacts=True, random=False):
        steps: int

        def engage(self, engagement, rng):
            held = engagement.memory["held"] = (engagement.memory.get("held", 0) + 1) * bool(
                engagement.sightings
            )
            return (
                dict.fromkeys(engagement.sightings, engagement.step) if held >= self.steps else None
            )

    def chance(steps):
        """The boat is within 3 miles from step 9 to step 12."""
        picket = vessel([20, 10], 6, disc(3), intercepts=False)
        result = mtd.evaluate(lane({"picket": picket}, stop_on=HeldFor(steps=steps)), runs=2)
        return result.p_detect.value, result.p_intercept.value

    assert (chance(4), chance(5)) == ((1, 1), (1, 0))


def test_a_rule_that_changes_detection_is_not_evaluated_as_plain_detection():
    class Sleepy(mtd.Detection, name="sleepy", reacts=False, random=False):
        def engage(self, engagement, rng):
            return None

    result = mtd.evaluate(lane({"picket": vessel([20, 10], 6, disc(3))}, stop_on="sleepy"), runs=2)
    assert (result.method, result.p_detect.value) == ("sampled", 0)


def test_a_metric_is_a_mean_over_the_episodes_that_it_speaks_of(tmp_path):
    class Closest(mtd.Metric, name="closest"):
        def watch(self, model, memory):
            memory.setdefault("gaps", []).append(
                math.dist(model["boat"].position, model["cutter"].position)
            )

        def measure(self, model, memory):
            return -min(memory["gaps"]) if model["boat"].destination == "east" else None

    boat = passage([0, 10], {"east": 1, "north": 1}, 12)
    case = lane({"cutter": vessel([20, 3], 6, BLIND)}, boat, metrics="closest")
    result = mtd.evaluate(case, runs=12)
    assert result.to_dict()["metrics"]["closest"]["value"] == pytest.approx(-7)
    summary = mtd.study(
        {"scenario": case, "cases": {"a": {}}, "runs": 12}, tmp_path, workers=1
    ).summary
    assert summary.closest_low[0] <= summary.closest[0] == pytest.approx(-7)
    with pytest.raises(mtd.InputError, match="has this name already"):
        mtd.evaluate(case.replace({"metrics": {"duration": "closest"}}))


def test_a_component_that_breaks_its_contract_is_named():
    class Wrong(mtd.Tasker, name="wrong"):
        def assign(self, view, rng):
            return {"cutter": (1, 1)}

    class Noisy(mtd.Source, name="noisy"):
        def observe(self, vessel, rng):
            return np.random.default_rng().random()

        def likelihood(self, claim, vessel):
            return np.exp(-((vessel.x - 12 * claim) ** 2))

    with pytest.raises(
        mtd.PartError, match="the tasker 'wrong' should give each member a Decision"
    ):
        mtd.verify(Wrong)
    with pytest.raises(mtd.PartError, match="the source 'noisy'"):
        mtd.verify(Noisy)
