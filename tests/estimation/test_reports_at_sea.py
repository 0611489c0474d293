"""Reports of departure and of position, in real units."""

import numpy as np
import pytest

from mtd_abm.environment.geo import Fix
from tests.helpers import MIDDLE, away, miss_in_miles, sea, stepped, transit

BOAT = transit(away(270, 25), away(90, 25), speed="10 kn", depart=["0 h", "4 h"], spread="3 nmi")
BLIND = {"start": away(180, 28), "sensor": {"type": "disc", "range": "0.1 nmi"}}


def told(minutes=10, cell="1 nmi", at=0, **report):
    tip = {"step": f"{at} min", "to": "probe", "about": "boat"} | report
    return sea(BOAT, BLIND, {"cell": cell}, step=f"{minutes} min", reports={"tip": tip})


@pytest.mark.parametrize("minutes", [2, 10, 60])
@pytest.mark.parametrize(("keys", "within"), [({}, 30), ({"tolerance": "12 min"}, 12)])
def test_a_report_of_departure_is_worth_the_same_at_any_step(minutes, keys, within):
    model = stepped(told(minutes, says="departure", claim="100 min", trust=0.7, **keys), 1)
    (estimate,) = model["probe"].belief().at(1)
    departs = estimate.dynamics.tracks.departs[estimate.mass.states] * minutes
    near = estimate.mass.values @ (abs(departs - 100) <= within)
    assert near == pytest.approx(0.7 + 0.3 * 2 * within / 240, abs=0.003)


@pytest.mark.parametrize("minutes", [5, 60])
def test_a_right_report_is_within_its_tolerance_and_a_wrong_one_anywhere_in_the_window(minutes):
    def drawn(accuracy):
        case = told(minutes, says="departure", accuracy=accuracy, tolerance="20 min")
        models = [stepped(case, 1, seed) for seed in range(100)]
        claims = [next(iter(it["probe"].log)).claim - 1 for it in models]
        return minutes * np.array([claims, [it["boat"].runner.departs for it in models]])

    claims, departs = drawn(1)
    assert np.sort(claims - departs) == pytest.approx(np.linspace(-20, 20, 100), abs=7)
    assert abs(claims - departs).max() <= 20
    claims, departs = drawn(0)
    assert np.sort(claims) == pytest.approx(np.linspace(0, 240, 100), abs=40)
    assert abs(np.corrcoef(claims, departs)[0, 1]) < 0.35


@pytest.mark.parametrize("cell", ["0.5 nmi", "4 nmi"])
@pytest.mark.parametrize("radius", [0, "0.1 nmi", "1 nmi"])
def test_a_sharp_report_of_position_is_carried_on_by_the_pattern(cell, radius):
    case = told(cell=cell, at=250, says="position", radius=radius)
    for seed in range(4):
        model = stepped(case, 27, seed)
        assert model["probe"].belief().basis == "assumption"
        assert miss_in_miles(model) < 1.6


@pytest.mark.parametrize("miles", [0.2, 1, 4])
def test_a_doubtful_report_of_position_is_weighed_by_bayes_rule(miles):
    """Half-way, the boat has a density of 1/40 along its track, times a normal one across it."""
    case = told(at=270, says="position", claim=MIDDLE, radius=f"{miles} nmi", trust=0.05)
    before = stepped(case.replace({"reports": {}}), 28)["probe"].belief().at(27)[0]
    after = stepped(case, 28)["probe"].belief().at(27)[0]

    def near(estimate):
        places = estimate.dynamics.positions(estimate.mass) - case.world.geo.point_of(Fix(**MIDDLE))
        return estimate.mass.values @ (np.hypot(*places.T) <= miles + 0.5)

    across = np.linspace(-miles, miles, 401)
    normal = np.exp(-0.5 * (across / 3) ** 2) / (3 * (2 * np.pi) ** 0.5)
    density = np.average(normal, weights=np.sqrt(miles**2 - across**2 + 1e-12)) / 40
    right, wrong = 0.05 * density, 0.95 / case.world.area
    assert near(after) == pytest.approx((right + wrong * near(before)) / (right + wrong), abs=0.05)
