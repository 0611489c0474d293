"""On both sides, hidden truth changes no decision before it changes some evidence."""

import pytest

import mtd_abm as mtd
from tests.engine.waters import disc, passage, vessel, waters

HASTY = {"type": "planner", "effort": 0}
GAME = {
    "stop_on": "intercept",
    "steps": 30,
    "world.hazards": [],
    "targets.boat.pattern.to": {"landing": 1, "station": 1},
    "searchers.aircraft": {
        "start": "landing",
        "flies": True,
        "speed": 2,
        "endurance": 20,
        "sensor": {"type": "gaussian", "sigma": 1.5, "pd": 0.4, "pfa": 0.02},
        "policy": "rbe",
        "biases": {"doubt": {"after": 0.3}, "confirmation": {}},
    },
    "commands.hq": {"members": ["cutter", "aircraft"], "delay": 1, "loss": 0.2, "alert_at": 0.9},
    "commands.lookout.sensor.range": 7,
}


def knowledge(model, name):
    """What it has seen or been told, but not where anyone looked: that is their decision."""
    return [
        (it.step, it.source, it.contacts, it.found)
        for it in model[name].log
        if it.contacts or it.found
    ]


def assert_moves_follow_evidence(one, other, side, seed):
    """Returns the steps for which the side knew the same in both, and so did the same."""
    models, steps = [mtd.SearchModel(it, seed) for it in (one, other)], 0
    while all(it.running for it in models):
        if any(knowledge(models[0], name) != knowledge(models[1], name) for name in side):
            break
        for model in models:
            model.step()
        if all(it.running for it in models):
            for name in side:
                assert models[0][name].positions == models[1][name].positions
        steps += 1
    return steps


@pytest.mark.parametrize(
    ("tasking", "policy"),
    [
        ("none", "rbe"),
        ("joint", "rbe"),
        ("joint", HASTY),
        ("sector", "rbe"),
        ("destination", "rbe"),
    ],
)
@pytest.mark.parametrize(
    "secret",
    [
        {
            "targets.boat.actual": {
                "to": "landing",
                "speed": 0.6,
                "depart": 9,
                "feint": {"towards": [9, 0]},
            }
        },
        {"targets.boat.decoys.skiff": {"depart": 8}, "targets.boat.evades": False},
    ],
)
def test_the_searchers_side(tasking, policy, secret):
    case = mtd.load(
        "cat-and-mouse", GAME | {"commands.hq.tasking": tasking, "searchers.cutter.policy": policy}
    )
    assert (
        assert_moves_follow_evidence(case, case.replace(secret), ["cutter", "aircraft", "hq"], 1)
        >= 8
    )


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("tasking", ["none", "destination"])
def test_the_targets_side(seed, tasking):
    case = mtd.load("cat-and-mouse", GAME | {"commands.lookout.tasking": tasking})
    secret = {"searchers.cutter.start": [40, 2], "searchers.aircraft.policy": [[20, 31]]}
    assert assert_moves_follow_evidence(case, case.replace(secret), ["boat", "lookout"], seed) >= 4


def test_a_fork_has_the_same_future_and_watching_changes_nothing():
    case = mtd.load(
        "cat-and-mouse", GAME | {"commands.hq.tasking": "joint", "targets.boat.decoys.skiff": {}}
    )
    model = mtd.SearchModel(case, 2)
    for _ in range(12):
        model.step()
    twin = model.fork()
    model.run_model()
    twin.run_model()
    assert twin.tracks == model.tracks == mtd.run(case, 2).tracks


RADAR = disc(5, pd=0.6, per="10 min")
AT_SEA = waters(
    (41, 21),
    {
        "pattern": passage([0, 10], {"north": 1, "south": 1}, [8, 12], 2, depart=["0 h", "1 h"]),
        "sensor": disc(6),
    },
    {
        "cutter": vessel("south", 14, RADAR, "rbe", intercept_range="1 nmi"),
        "aircraft": vessel("north", 25, RADAR | {"pfa": 0.02}, "rbe", flies=True, endurance="2 h"),
    },
    {"ports": {"north": [40, 20], "south": [40, 0]}, "obstacles": [{"rect": [20, 8, 23, 12]}]},
    steps="4 h",
    stop_on="intercept",
    commands={"hq": {"members": ["cutter", "aircraft"], "delay": 1, "loss": 0.2}},
)


@pytest.mark.parametrize(
    ("tasking", "policy"),
    [
        ("none", "rbe"),
        ("none", {"type": "sector", "radius": "6 nmi"}),
        ("joint", "bps"),
        ("joint", HASTY),
        ("sector", "greedy"),
        ("destination", "rbe"),
    ],
)
def test_the_searchers_side_at_sea(tasking, policy):
    case = AT_SEA.replace({"commands.hq.tasking": tasking, "searchers.cutter.policy": policy})
    secret = {
        "targets.boat.actual": {"to": "north", "speed": "5 kn", "depart": "2 h"},
        "targets.boat.decoys.skiff": {"depart": "3 h"},
    }
    side = ["cutter", "aircraft", "hq"]
    assert assert_moves_follow_evidence(case, case.replace(secret), side, 1) >= 6


@pytest.mark.parametrize("seed", range(2))
def test_the_targets_side_at_sea(seed):
    case = AT_SEA.replace({"targets.boat.evades": True})
    secret = {"searchers.cutter.start": [30, 2], "searchers.aircraft.policy": [[20, 20]]}
    assert assert_moves_follow_evidence(case, case.replace(secret), ["boat"], seed) >= 5


@pytest.mark.parametrize("policy", ["bps", HASTY])
def test_forking_and_watching_change_nothing_at_sea(policy):
    busy = {"targets.boat.evades": {"risk": 1}, "targets.boat.decoys.skiff": {}}
    case = AT_SEA.replace(
        busy | {"commands.hq.tasking": "joint", "searchers.cutter.policy": policy}
    )
    model, record = mtd.SearchModel(case, 2), mtd.run(case, 2)
    for _ in range(record.contacts[0].step + 1):
        model.step()
    twin = model.fork()
    for each in (model, twin):
        each.run_model()
        assert each.events == record.events
        assert {name: each[name].positions for name in record.positions} == record.positions
