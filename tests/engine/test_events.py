"""Events, against plane geometry. The boat makes 2 miles a step along y = 20."""

import pickle

import numpy as np
import pytest

import mtd_abm as mtd
from tests.engine.waters import BLIND, disc, passage, places_at, vessel, waters

BOAT = passage([0, 20], "east", 12)
PORTS = {"ports": {"east": [60, 20], "north": [20, 38]}}


def with_events(searchers=None, boat=BOAT, **keys):
    searchers = (
        {"cutter": vessel([30, 0], 6, BLIND, [[30, 39]])} if searchers is None else searchers
    )
    return waters((61, 40), boat, searchers, PORTS, **keys)


def played(case, seed=0):
    model = mtd.SearchModel(case, seed)
    model.run_model()
    return model


def fired(model):
    return [(event.note, event.step) for event in model.events if event.kind == "event"]


def test_a_key_changes_at_its_time_and_the_scenario_stays_as_it_was():
    case = with_events(events={"hurry": {"at": "1 h", "set": {"searchers.cutter.speed": "12 kn"}}})
    for _ in range(2):
        north = np.diff(np.array(played(case)["cutter"].positions)[:10, 1])
        assert north == pytest.approx([1] * 6 + [2] * 3)
    assert mtd.evaluate(case, runs=2).method == "sampled"


@pytest.mark.parametrize(
    ("keys", "steps"),
    [
        ({"when": "departure"}, [5]),
        ({"when": "departure", "after": "20 min"}, [7]),
        ({"when": "departure", "at": 9}, [9]),
        ({"when": "contact"}, [14]),
        ({"when": "contact", "of": "far"}, []),
        ({"when": "detection", "of": "boat"}, [14]),
        ({"when": "alert", "of": "hq"}, [15]),
        ({"at": 3, "every": "2 h"}, [3, 15, 27]),
    ],
    ids=str,
)
def test_it_happens_in_the_step_after_its_cause(keys, steps):
    """The boat leaves as step 4 begins, and is 19 miles out, and first seen, in step 13."""
    watching = {
        name: vessel(at, 6, disc(2), intercepts=False)
        for name, at in {"near": [21, 20], "far": [5, 0]}.items()
    }
    hq = {"members": ["near"], "alert_at": 1}
    boat = passage([0, 20], {"east": 1, "north": 1}, 12, depart="30 min")
    case = with_events(
        watching,
        {"pattern": boat, "actual": {"to": "east"}},
        stop_on="intercept",
        commands={"hq": hq},
        events={"it": keys},
    )
    assert fired(played(case)) == [("it", step) for step in steps]


def test_a_cut_link_holds_its_messages_until_it_is_restored():
    pair = {name: vessel([x, 0], 6, BLIND) for name, x in {"a": 1, "b": 2}.items()}
    events = {"jam": {"at": 4, "cut": "radio"}, "clear": {"at": 8, "restore": "radio"}}
    model = mtd.SearchModel(
        with_events(pair, links={"radio": {"between": ["a", "b"]}}, events=events)
    )
    heard = []
    for _ in range(9):
        model.step()
        heard.append(sum(look.source == "a" for look in model["b"].log))
    assert heard == [0, 1, 2, 2, 2, 2, 2, 7, 8]


@pytest.mark.parametrize("delay", [0, 2])
def test_members_of_a_node_that_is_cut_off_or_lost_go_on_by_themselves(delay):
    team = {
        "cutter": vessel([40, 5], 20, disc(2), "rbe"),
        "patrol": vessel([5, 0], 6, BLIND, [[5, 3], [9, 3], [9, 9]]),
    }
    hq = {"hq": {"members": list(team), "tasking": "joint", "delay": delay, "patience": 1}}
    usual = played(with_events(team, commands=hq))
    for action in ({"cut": "hq"}, {"remove": "hq"}):
        model = played(with_events(team, commands=hq, events={"loss": {"at": 6, **action}}))
        assert model.outcome == "detected"
        steps = min(model.now, usual.now)
        assert model["patrol"].positions[:steps] == usual["patrol"].positions[:steps]


def test_an_added_searcher_starts_then_and_joins_a_node():
    helicopter = vessel([30, 38], 60, disc(3), "rbe", flies=True)
    launch = {"when": "departure", "after": 2, "add": {"searchers": {"helicopter": helicopter}}}
    launch["set"] = {"commands.hq.members": ["cutter", "helicopter"]}
    case = with_events(
        commands={"hq": {"members": ["cutter"], "tasking": "joint"}}, events={"launch": launch}
    )
    record = mtd.run(case)
    assert (record.outcome, record.events[-1].searchers) == ("detected", ("helicopter",))
    assert record.joined == {"helicopter": 3}
    assert (
        set(record.positions["helicopter"][:4]) == {(30, 38)} != {record.positions["helicopter"][4]}
    )
    assert mtd.evaluate(case, runs=3).p_detect.value == 1


def test_an_added_target_leaves_then_and_counts():
    picket = {"picket": vessel([20, 30], 6, disc(2), "hold")}
    second = {"pattern": passage([20, 0], "north", 12)}
    case = with_events(
        picket, events={"another": {"at": 10, "add": {"targets": {"skiff": second}}}}
    )
    model = played(case)
    assert (model["boat"].status, model["skiff"].status) == ("arrived", "detected")
    assert next(event for event in model.events if event.kind == "detected").exactly[
        0
    ] == pytest.approx(9 + 14, abs=1e-3)
    assert model["picket"].belief("skiff").gone == pytest.approx(1)
    assert mtd.evaluate(case, runs=2).p_detect.value == 0.5


def test_a_removed_searcher_sees_no_more():
    picket = {"picket": vessel([40, 20], 6, disc(2))}
    assert played(with_events(picket)).outcome == "detected"
    model = played(with_events(picket, events={"recall": {"at": 10, "remove": "picket"}}))
    assert (model.outcome, len(model["picket"].positions)) == ("arrived", 10)


@pytest.mark.parametrize(
    ("actual", "then"),
    [
        ({"to": "north"}, (20, 30)),
        ({"speed": "6 kn"}, (25, 20)),
        ({"type": "walk", "stay": 1}, (20, 20)),
    ],
    ids=["another port", "slower", "broken down"],
)
def test_a_targets_new_motion_goes_on_from_where_it_is_and_nobody_is_told(actual, then):
    model = played(with_events(events={"turn": {"at": 11, "set": {"targets.boat.actual": actual}}}))
    assert places_at(model["boat"].path, [10, 15]) == pytest.approx(
        np.array([(20, 20), then]), abs=1e-6
    )
    assert model["cutter"].belief().destinations == {"east": pytest.approx(1)}


def test_a_report_on_an_event_is_of_that_moment():
    tip = {"to": "cutter", "about": "boat", "says": "position", "radius": "0.01 nmi"}
    record = mtd.run(with_events(events={"fix": {"when": "departure", "after": 4, "report": tip}}))
    ((report),) = record.reports
    assert (report.step, report.claim) == (6, pytest.approx((10, 20), abs=0.02))


def test_a_new_hazard_is_steered_round():
    storm = {"world.hazards": [{"circle": [30, 20, 4], "cost": 100}]}
    model = played(with_events(events={"storm": {"at": 3, "set": storm}}))
    assert min(np.hypot(*(np.array(model["cutter"].positions) - (30, 20)).T)) > 3


def test_an_event_of_your_own_reaches_workers_with_the_parts_that_it_names(tmp_path):
    class Bolt(mtd.Policy, name="bolt"):
        def decide(self, view, rng):
            return mtd.Decision(["north"])

    class Halfway(mtd.Event, name="halfway"):
        def holds(self, model):
            return model["boat"].position[0] >= 20

    case = with_events(events={"bolt": {"type": "halfway", "set": {"targets.boat.policy": "bolt"}}})
    model = played(case)
    assert (fired(model), model["boat"].destination, model.now) == ([("bolt", 11)], "north", 19)
    result = mtd.study({"scenario": case, "cases": {"a": {}}, "runs": 4}, tmp_path, workers=2)
    assert result.summary.duration[0] == 19
    assert mtd.replay(tmp_path, "a", 0).steps == 19


def test_a_changed_episode_forks_and_pickles():
    events = {
        "hurry": {"at": 3, "set": {"searchers.cutter.speed": "12 kn"}},
        "stop": {"at": 9, "remove": "cutter"},
    }
    model = mtd.SearchModel(with_events(events=events))
    for _ in range(5):
        model.step()
    twins = model.fork(), pickle.loads(pickle.dumps(model))
    for each in (model, *twins):
        each.run_model()
        assert (each.tracks, each.events) == (model.tracks, model.events)


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({}, "needs 'at', 'when' or 'every'"),
        ({"at": 2, "set": {"steps": 5}}, "'steps' can't change"),
        ({"at": 2, "set": {"searchers.cutter.sped": 5}}, "Did you mean 'speed'"),
        ({"at": 2, "cut": "hq"}, "unknown command node or link"),
        ({"at": 2, "remove": "cuter"}, "Did you mean 'cutter'"),
        ({"when": "alert", "of": "nobody"}, "unknown agent"),
        ({"at": 2, "add": {"searchers": {"cutter": {}}}}, "is there already"),
        ({"at": 2, "report": {"to": "cutter", "about": "bot"}}, "Did you mean 'boat'"),
    ],
    ids=str,
)
def test_a_bad_event_is_refused_before_anything_runs(keys, said):
    with pytest.raises(mtd.InputError, match=f"events.bad.*{said}"):
        with_events(events={"bad": keys})
