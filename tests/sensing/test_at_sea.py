"""Sensors in real units, whose answers rest on neither the cell nor the step."""

import math

import numpy as np
import pytest
from scipy.special import ndtr

from mtd_abm.environment.geo import Fix
from tests.helpers import MIDDLE, away, evaluate, sea, stepped, still, transit


def crossing(**keys):
    return transit(away(250, 20), away(70, 20), **{"speed": "10 kn", "spread": 0} | keys)


@pytest.mark.parametrize(("cell", "step"), [("0.5 nmi", "5 min"), ("8 nmi", "1 h")])
@pytest.mark.parametrize("miles", [0.05, 0.5, 2])
def test_a_picket_sees_the_share_of_the_routes_within_its_range(miles, cell, step):
    picket = {"start": MIDDLE, "sensor": {"type": "disc", "range": f"{miles} nmi"}}
    result = evaluate(sea(crossing(spread="2 nmi"), picket, {"cell": cell}, step=step))
    assert result.p_detect.value == pytest.approx(2 * ndtr(miles / 2) - 1, rel=0.03)


@pytest.mark.parametrize("law", ["definite", "inverse_cube"])
@pytest.mark.parametrize("cell", ["0.5 nmi", "8 nmi"])
def test_a_sweep_far_narrower_than_a_cell_clears_its_width(law, cell):
    raft = {"type": "drift", "last_known": MIDDLE, "error": "3 nmi"}
    sensor = {"type": "sweep", "width": "0.2 nmi", "law": law}
    plane = {"start": away(200, 20), "speed": "80 kn", "sensor": sensor, "policy": [away(20, 20)]}
    result = evaluate(sea(raft, plane, {"cell": cell}, steps="30 min"))
    assert result.p_detect.value == pytest.approx(0.2 / (3 * math.sqrt(2 * math.pi)), rel=0.06)


@pytest.mark.parametrize("miles", [0.3, 1, 2, 5, 12, 25])
@pytest.mark.parametrize("hours", [1, 24])
def test_the_cut_off_of_a_sweep_hardly_moves_a_chance(miles, hours):
    """Lying still is the worst case: all that is cut off adds up for the whole search."""
    sensor = {"type": "sweep", "width": "0.5 nmi", "speed": "10 kn"}
    picket = {"start": away(0, miles), "sensor": sensor}
    result = evaluate(sea(still(MIDDLE), picket, step="1 h", steps=hours))
    exposure = 0.5**2 * 10 / (8 * math.pi * miles**3) * hours
    assert result.p_detect.value == pytest.approx(1 - math.exp(-exposure), abs=0.002)


@pytest.mark.parametrize("abeam", [0.2, 1, 3])
def test_one_long_pass_gives_koopmans_lateral_range_curve(abeam):
    sensor = {"type": "sweep", "width": "2 nmi"}
    plane = {"start": away(180, 28), "speed": "56 kn", "sensor": sensor, "policy": [away(0, 28)]}
    result = evaluate(sea(still(away(90, abeam)), plane, steps="1 h"))
    expected = 1 - math.exp(-(2**2) / (4 * math.pi * abeam**2))
    assert result.p_detect.value == pytest.approx(expected, abs=0.002)


def test_a_slower_boat_never_catches_up_from_astern():
    sensor = {"type": "disc", "range": "1 nmi"}
    chaser = {"start": away(250, 21.5), "speed": "9 kn", "sensor": sensor, "policy": [away(70, 20)]}
    assert evaluate(sea(crossing(), chaser, {"cell": "4 nmi"})).p_detect.value == 0


@pytest.mark.parametrize(("blocked", "chance"), [(True, 0), (False, 1)])
def test_land_can_hide_a_whole_passage(blocked, chance):
    sensor = {"type": "disc", "range": "12 nmi", "blocked_by_land": blocked}
    boat = transit([5, 20], [45, 20], speed="10 kn", spread=0)
    wall = {"obstacles": [{"rect": [10, 25, 40, 25]}]}
    assert evaluate(sea(boat, {"start": [25, 28], "sensor": sensor}, wall)).p_detect.value == chance


@pytest.mark.parametrize(("step", "fixes"), [("5 min", 1), ("35 min", 4)])
@pytest.mark.parametrize(("keys", "miles"), [({}, 0.2), ({"position_error": "0.5 nmi"}, 0.5)])
def test_a_contact_has_a_normal_error(keys, miles, step, fixes):
    """The two measurements of a step share its fixes, which are five minutes apart."""
    miles /= fixes**0.5
    sensor = {"type": "disc", "range": "15 nmi", **keys}
    radar = {"start": away(30, 10), "sensor": sensor, "intercepts": False}
    case = sea(still(MIDDLE), radar, {"cell": "2 nmi"}, stop_on="intercept", steps=250)
    case = case.replace({"step": step})
    looks, geo = stepped(case, 250)["probe"].log, case.world.geo
    seen = np.array([it for look in looks for it in look.contacts[0].measurements])
    errors = (seen[:, 1:3] - geo.point_of(Fix(**MIDDLE))) * geo.miles
    assert seen[:, 3] * geo.miles == pytest.approx(miles, rel=1e-3)
    assert errors.mean(axis=0) == pytest.approx([0, 0], abs=0.2 * miles)
    assert errors.std(axis=0) == pytest.approx([miles] * 2, rel=0.12)
    assert (abs(errors) < miles).mean() == pytest.approx(0.683, abs=0.05)
