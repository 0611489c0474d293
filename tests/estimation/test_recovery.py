"""Beliefs that the evidence rules out, and true reports of what the pattern left out."""

import numpy as np
import pytest

from tests.helpers import away, miss_in_miles, scenario, sea, stepped, still, transit

PORTS = {"home": away(270, 20), "north": away(60, 20), "south": away(120, 20), "cove": away(0, 25)}
USUAL = transit("home", {"north": 1, "south": 1}, speed="10 kn", depart=["0 h", "1 h"])
BLIND = {"start": away(180, 25), "sensor": {"type": "disc", "range": "0.1 nmi"}}


def told(actual, pattern=USUAL, probe=BLIND, **report):
    tip = {"tip": {"step": 1, "to": "probe", "about": "boat"} | report} if report else {}
    boat = {"pattern": pattern, "actual": actual}
    return sea(None, probe, {"ports": PORTS}, targets={"boat": boat}, reports=tip, steps="8 h")


@pytest.mark.parametrize("trust", [1, 0.8])
def test_a_port_that_the_pattern_left_out_is_used(trust):
    model = stepped(told({"to": "cove"}, says="destination", trust=trust), 12)
    belief = model["probe"].belief()
    assert belief.basis == "widened"
    assert belief.destinations["cove"] >= trust - 1e-9
    assert belief.at(12)[0].dynamics.tracks.departs.max() <= 6, "only the ports were widened"


def test_a_distrusted_claim_of_such_a_port_is_ignored():
    belief = stepped(told({}, claim="cove", trust=0.2), 3)["probe"].belief()
    assert belief.basis == "assumption"
    assert belief.destinations == pytest.approx({"north": 0.5, "south": 0.5})


def test_a_time_that_the_pattern_left_out_is_used():
    model = stepped(told({"depart": "4 h"}, says="departure", claim="4 h", tolerance="10 min"), 30)
    belief = model["probe"].belief()
    assert belief.basis == "widened"
    assert belief.destinations == pytest.approx({"north": 0.5, "south": 0.5}, abs=0.03)
    assert miss_in_miles(model) < 4


def chance_near_the_boat(model, miles=4):
    x, y = np.indices(model.world.size) - np.reshape(model["boat"].positions[-1], (2, 1, 1))
    return model["probe"].belief().grid[np.hypot(x, y) < miles].sum()


@pytest.mark.parametrize("trust", [1, 0.9])
def test_a_place_that_no_widening_explains_is_used(trust):
    case = told(still(away(200, 22)), says="position", step=4, radius="1 nmi", trust=trust)
    model = stepped(case, 4)
    assert chance_near_the_boat(model) > 0.6 * trust
    assert trust < 1 or (model["probe"].belief().basis == "broad" and miss_in_miles(model) < 2)


@pytest.mark.parametrize("trust", [1, 0.9])
def test_a_place_on_the_way_to_another_port_widens_the_ports(trust):
    case = told({"to": "cove", "spread": 0}, says="position", step=15, radius="1 nmi", trust=trust)
    model = stepped(case, 15)
    belief = model["probe"].belief()
    if trust == 1:
        assert (belief.basis, chance_near_the_boat(model) > 0.8) == ("widened", True)
        assert belief.destinations["cove"] > 0.9
    else:
        assert chance_near_the_boat(model) == pytest.approx(0.69, abs=0.07)


def test_a_boat_that_is_reported_far_behind_its_time_is_expected_to_sail_on():
    case = told({"speed": "4 kn"}, says="position", step=18, radius="1 nmi", trust=0.9)
    assert chance_near_the_boat(stepped(case, 24), miles=8) > 0.35


def test_a_boat_that_is_overdue_at_a_sure_barrier_is_taken_to_be_late():
    barrier = {"start": "home", "sensor": {"type": "disc", "range": "3 nmi"}}
    case = told({"depart": "5 h"}, probe=barrier)
    assert stepped(case, 5)["probe"].belief().basis == "assumption"
    belief = stepped(case, 9)["probe"].belief()
    assert (belief.basis, belief.peak) == ("widened", case.world.ports["home"])


def test_the_broad_prior_uses_a_report_of_a_destination():
    boat = {
        "pattern": USUAL | {"from": "south", "to": {"north": 1, "home": 1}},
        "actual": USUAL | {"from": away(200, 22), "to": "cove"},
    }
    place = {"step": 1, "to": "probe", "about": "boat", "says": "position", "radius": "1 nmi"}
    port = {"step": 3, "to": "probe", "about": "boat", "claim": "cove"}
    case = sea(None, BLIND, {"ports": PORTS}, targets={"boat": boat})
    belief = stepped(case.replace({"reports": {"place": place, "port": port}}), 4)["probe"].belief()
    assert belief.basis == "broad"
    assert belief.destinations["cove"] > 0.99


def test_the_broad_prior_uses_a_report_of_a_departure():
    late = {"from": away(200, 22), "depart": "3 h"}
    case = told(late, says="departure", claim="3 h", tolerance="10 min")
    place = {"step": 2, "to": "probe", "about": "boat", "says": "position", "radius": "1 nmi"}
    model = stepped(case.replace({"reports.place": place}), 15)
    belief = model["probe"].belief()
    assert belief.basis == "broad"
    assert chance_near_the_boat(model, 3) > 0.85, "it hasn't left yet"


@pytest.mark.parametrize(
    ("actual", "report"),
    [
        ({"to": "cove"}, {"says": "destination"}),
        ({"depart": 6}, {"says": "departure"}),
    ],
)
def test_a_chain_recovers_too(actual, report):
    ports = {"home": [5, 0], "west": [0, 0], "east": [10, 0], "cove": [5, 10]}
    boat = {"pattern": transit("home", {"west": 1, "east": 1}, depart=[1, 2]), "actual": actual}
    case = scenario(
        searcher={"start": [0, 10]},
        world={"ports": ports, "size": [11, 11]},
        targets={"boat": boat},
        reports={"tip": {"step": 1, "to": "probe", "about": "boat", **report}},
    )
    model = stepped(case, 4)
    belief = model["probe"].belief()
    assert belief.basis == "widened"
    if "to" in actual:
        assert belief.destinations["cove"] == pytest.approx(1)
    else:
        assert belief.grid[5, 0] == pytest.approx(1)
