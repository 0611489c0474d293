"""Every effect that `exact`, `ensemble` or `conditional` accepts gives what whole episodes give."""

import numpy as np
import pytest

from tests.helpers import assert_agree, evaluate, scenario, transit

EYES = {"type": "gaussian", "sigma": 1, "pd": 0.3}
HASTY = {"type": "planner", "effort": 0}
BASE = scenario(
    (14, 9),
    transit([0, 4], {"north": 1, "south": 2}, depart=[1, 4]),
    world={"ports": {"north": [13, 8], "south": [13, 0]}, "obstacles": [{"rect": [6, 3, 7, 5]}]},
    steps=24,
    searchers={
        "a": {"start": "north", "sensor": EYES, "policy": "rbe"},
        "b": {"start": [9, 4], "sensor": EYES, "policy": "rbe"},
    },
    commands={"hq": {"members": ["a", "b"], "at": [7, 4]}},
)


def tip(**keys):
    return {"reports.tip": {"step": 4, "to": "hq", "about": "boat", "accuracy": 0.7, **keys}}


EFFECTS = {
    "exact": {
        "late joint orders": {"commands.hq.tasking": "joint", "commands.hq.delay": 2},
        "sectors, out of range": {"commands.hq.tasking": "sector", "commands.hq.range": 4},
        "destinations, a narrow link": {
            "commands.hq.tasking": "destination",
            "commands.hq.capacity": 1,
            "memory": 1,
        },
        "peers, an outage": {
            "commands": {},
            "links.radio": {"between": ["a", "b"], "outages": [[3, 9]]},
            "memory": 2,
        },
        "an alert": tip(accuracy=0.9) | {"commands.hq.alert_at": 0.9, "searchers.a.standby": True},
        "a position": tip(says="position", radius=1.5, age=1),
        "a departure": tip(says="departure") | {"targets.boat.actual.depart": [3, 6]},
        "a planted position": tip(says="position", claim=[3, 7], radius=2),
        "a feint": {"targets.boat.actual": {"feint": {"towards": "north"}}},
        "a waypoint": {"targets.boat.actual.via": [[3, 8]]},
        "a station": {"targets.boat.actual": {"type": "station", "around": [9, 6]}},
        "a storm": {"world.hazards": [{"circle": [8, -2, 2], "cost": 9, "velocity": [0, 0.4]}]},
        "land in the way": {"searchers.b.sensor.blocked_by_land": True, "searchers.b.speed": 1.4},
        "fuel and wings": {
            f"searchers.b.{key}": it
            for key, it in {"flies": True, "endurance": 7, "refuel": 2, "policy": HASTY}.items()
        },
        "weights": tip() | {"searchers.a.biases": {"weighting": {"misses": 2}, "confirmation": {}}},
        "values": {
            "searchers.b.biases": {
                "values": {"ports": {"north": 9}},
                "risk_aversion": {},
                "loss_aversion": {"ports": ["north"]},
            }
        },
        "doubt": {"searchers.b.biases.doubt.after": 0.2, "targets.boat.actual.depart": 9},
        "a target that only watches": {"targets.boat.sensor": EYES},
    },
    "ensemble": {
        "a fast feint": {"targets.boat.actual": {"feint": {"towards": "north"}, "speed": 1.3}},
    },
    "conditional": {
        "lost orders": {
            "commands.hq.tasking": "joint",
            "commands.hq.loss": 0.4,
            "commands.hq.delay": 1,
        },
        "two positions": tip(says="position")
        | {"reports.again": tip(says="position", step=8)["reports.tip"]},
        "false alarms and an alert": {"searchers.b.sensor.pfa": 0.2, "commands.hq.alert_at": 0.75},
    },
}


@pytest.mark.parametrize(
    ("method", "effect"), [(method, effect) for method, its in EFFECTS.items() for effect in its]
)
def test_against_sampling(method, effect):
    case = BASE.replace(EFFECTS[method][effect])
    reference = evaluate(case, runs=60)
    assert reference.method == method
    assert_agree(evaluate(case, method="sample", runs=200), reference)


@pytest.mark.parametrize("says", ["position", "departure"])
def test_a_report_that_nobody_acts_on_leaves_the_map_of_escapes_as_it_was(says):
    holding = BASE.replace({"searchers.a.policy": "hold", "searchers.b.policy": "hold"})
    told = evaluate(holding.replace(tip(says=says, step=15)), map_escapes=True)
    untold = evaluate(holding, map_escapes=True)
    np.testing.assert_allclose(told.escapes, untold.escapes, atol=1e-9)
    assert told.p_detect.value == pytest.approx(untold.p_detect.value)
