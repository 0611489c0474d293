"""What contacts do to a belief that is a set of tracks."""

import math

import numpy as np
import pytest

import mtd_abm as mtd
from tests.helpers import MIDDLE, away, miss_in_miles, sea, stepped, still, transit

PORTS = {"home": away(270, 22), "north": away(70, 22), "south": away(110, 22)}
USUAL = transit("home", {"north": 1, "south": 1}, speed="10 kn", depart=["0 h", "30 min"])


def radar(miles, start=MIDDLE, **sensor):
    sensor = {"type": "disc", "range": f"{miles} nmi", **sensor}
    return {"start": start, "sensor": sensor, "policy": "hold", "intercepts": False}


def watched(searchers, actual=None, pattern=USUAL, **keys):
    boat = {"pattern": pattern, "actual": actual}
    keys = {"targets": {"boat": boat}, "searchers": searchers, "stop_on": "intercept"} | keys
    return sea(world={"ports": PORTS}, **keys)


UNEXPECTED = {
    "as assumed": {},
    "slower": {"speed": "4 kn"},
    "faster": {"speed": "22 kn", "spread": 0},
    "the other way": {"from": "north", "to": "home", "depart": 1},
    "elsewhere": {"from": away(180, 20), "to": away(0, 20), "depart": 1},
    "dead in the water": still(away(0, 10)),
    "adrift": {"type": "drift", "last_known": MIDDLE, "current": {"speed": "2 kn", "towards": 200}},
}


@pytest.mark.parametrize("step", [2, 10])
@pytest.mark.parametrize("name", UNEXPECTED)
def test_a_held_contact_gives_position_and_velocity_whatever_was_assumed(name, step):
    sensors = {"probe": radar(40, position_error="0.1 nmi")}
    model = stepped(watched(sensors, UNEXPECTED[name], step=f"{step} min"), 70 // step)
    belief = model["probe"].belief()
    assert belief.in_contact
    assert miss_in_miles(model) < 0.3
    (estimate,), later = belief.at(model.now), model.now + 10 / step
    forecast = estimate.dynamics.tracks.at(later)[estimate.mass.states]
    truth = model["boat"].runner.place_at(later)
    assert estimate.mass.values @ (np.hypot(*(forecast - truth).T) < 0.7) > 0.8


def test_a_lost_contact_is_forecast_from_where_and_how_it_was_last_seen():
    crossing = {"from": away(180, 6), "to": away(0, 25), "depart": 1, "spread": 0, "speed": "6 kn"}
    model = stepped(watched({"probe": radar(4)}, crossing), 13)
    assert not model["probe"].log.of_step(11)[0].contacts
    assert miss_in_miles(model) < 1.5


def test_the_odds_on_destinations_after_a_contact_are_calibrated():
    pattern = USUAL | {"spread": "3 nmi", "speed": ["8 kn", "12 kn"]}
    case = watched({"probe": radar(4, away(270, 13), position_error="0.3 nmi")}, pattern=pattern)
    stated, right = [], []
    for seed in range(600):
        model = stepped(case, 8, seed)
        if model["probe"].log.tracks:
            odds, boat = model["probe"].belief().destinations, model["boat"].runner
            stated.append(max(odds.values()))
            right.append(max(odds, key=odds.get) == boat.dynamics.destinations[boat.mode])
    assert len(right) > 420
    assert np.mean(stated) > 0.7, "the course says something of the port"
    assert np.mean(right) == pytest.approx(np.mean(stated), abs=0.08)


def test_no_contact_is_left_out_of_a_step_with_many():
    def model_with(count):
        sensors = {f"s{k}": radar(40, position_error="0.6 nmi") for k in range(count)}
        return stepped(watched(sensors, commands={"hq": {"members": [*sensors]}}), 6)

    def variance(model):
        return model["s0"].belief().at(5)[0].tracking.tracker.position_variance

    few, many = model_with(6), model_with(12)
    assert sum(len(look.contacts) for look in many["s0"].log.of_step(5)) == 12
    assert variance(many) == pytest.approx(variance(few) / 2, rel=0.25)
    assert miss_in_miles(many, "s0") < 0.5


def test_on_a_chain_too_the_last_of_many_contacts_counts():
    sensor = {"type": "cell", "pd": 0.99, "pfa": 0.9}
    probe = {"start": [0, 0], "sensor": sensor, "policy": "hold", "intercepts": False}
    searchers = {f"s{k}": probe for k in range(10)}
    case = mtd.Scenario(
        {
            "steps": 2,
            "stop_on": "intercept",
            "world": {"size": [2, 1]},
            "targets": {"boat": {"pattern": {"type": "walk", "stay": 1}}},
            "searchers": searchers,
            "commands": {"hq": {"members": [*searchers]}},
        }
    )
    model = stepped(case, 2)
    contacts = sum(len(look.contacts) for look in model["hq"].log.of_step(1))
    (estimate,) = model["hq"].belief().at(1)
    here, there = estimate.dynamics.by_cell(estimate.mass).ravel()
    assert contacts > 6
    assert here / there == pytest.approx((0.99 / 0.9) ** contacts * 0.1 ** (10 - contacts))


def test_false_contacts_where_it_cannot_be_leave_a_belief_as_it_was():
    noisy = radar(4, away(0, 22), pd=0.8, pfa=0.3, per="10 min")
    clean = stepped(watched({"probe": radar(4, away(0, 22))}), 12)["probe"].belief().grid
    case, moved = watched({"probe": noisy}), []
    for seed in range(10):
        model = stepped(case, 12, seed)
        assert model["probe"].log.tracks
        moved.append(np.abs(model["probe"].belief().grid - clean).sum() / 2)
    assert max(moved) < 0.2


def test_a_vessel_is_held_among_false_contacts():
    case = watched({"probe": radar(25, pd=0.8, pfa=0.3, per="10 min")})
    misses = [miss_in_miles(stepped(case, 12, seed)) for seed in range(12)]
    assert np.median(misses) < 0.6
    assert max(misses) < 2.5


@pytest.mark.parametrize("pfa", [0, 0.3])
@pytest.mark.parametrize("seed", range(3))
def test_late_evidence_gives_the_same_belief_as_prompt_evidence(pfa, seed):
    searchers = {
        "a": radar(6, away(270, 14), pd=0.6, pfa=pfa, per="10 min"),
        "b": radar(5, away(270, 6), pd=0.5, per="10 min"),
    }

    def belief(delay):
        link = {"between": ["a", "b"], "delay": delay}
        model = mtd.SearchModel(watched(searchers, links={"radio": link}), seed)
        for _ in range(12 + delay + 1):
            model.step()
            assert model["b"].belief().grid.sum() <= 1 + 1e-9
        (estimate,) = model["b"].belief().at(12)
        assert estimate.contacted
        return estimate.dynamics.by_cell(estimate.mass)

    np.testing.assert_allclose(belief(5), belief(0), atol=1e-9)


def test_a_belief_on_a_chain_follows_a_contact_with_a_vessel_that_has_a_speed():
    boat = {"pattern": transit([0, 5], [29, 5]), "actual": {"speed": 0.4}}
    probe = {"start": [5, 5], "sensor": {"type": "disc", "range": 30}, "policy": "hold"}
    case = mtd.Scenario(
        {
            "steps": 30,
            "stop_on": "intercept",
            "world": {"size": [30, 11]},
            "targets": {"boat": boat},
            "searchers": {"probe": probe | {"intercepts": False}},
        }
    )
    model = stepped(case, 20)
    assert math.dist(model["probe"].belief().peak, model["boat"].positions[-1]) < 1.5
