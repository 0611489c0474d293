"""Drift by class of object, against the formula worked in cm/s."""

import numpy as np
import pytest

import mtd_abm as mtd
from tests.helpers import MIDDLE, away, cloud, miles_between, scenario, sea

OWN = {"downwind": [2, 5, 4], "right": [1.5, 2, 3]}
COEFFICIENTS = [
    ("PIW-1", (0.96, 0, 12), (0.54, 0, 9.4), (-0.54, 0, 9.4)),
    ("piw-4", (1.71, 1.12, 3.93), (1.36, -3.3, 1.71), (-0.13, -2.65, 1.62)),
    ("SAILBOAT-1", (4.5, 0, 19.4), (4.95, 0, 18.42), (-2.82, 0, 24.95)),
    (OWN, (2, 5, 4), (1.5, 2, 3), (-1.5, -2, 3)),
    (OWN | {"left": [0, -1, 0]}, (2, 5, 4), (1.5, 2, 3), (0, -1, 0)),
]


def adrift(thing, **keys):
    return {"type": "drift", "last_known": MIDDLE, "object": thing, **keys}


def by_the_formula(downwind, right, left, wind, hours):
    """Miles to the right of downwind, and downwind."""
    rng = np.random.default_rng(0)
    along, across = rng.standard_normal((2, 60_000))
    kept = downwind[0] + along * downwind[2] / 20 >= 0
    along, across = along[kept], across[kept]

    def miles(part, draws):
        slope, offset, deviation = part
        return (slope * wind + offset + draws * deviation * (wind / 20 + 0.5)) * 36 * hours / 1852

    on_the_right, share = np.arange(len(along)) % 2 == 0, 0
    for _ in range(4 * hours):
        share = share + on_the_right / (4 * hours)
        on_the_right = on_the_right ^ (rng.random(len(along)) > 0.96**0.25)
    sideways = share * miles(right, across) + (1 - share) * miles(left, across)
    return np.array([sideways, miles(downwind, along)])


@pytest.mark.parametrize(("wind", "hours", "step"), [(12, 6, "10 min"), (3, 24, "3 h")])
@pytest.mark.parametrize(("thing", "downwind", "right", "left"), COEFFICIENTS)
def test_the_centre_and_the_spread_are_the_formulas(
    thing, downwind, right, left, wind, hours, step
):
    pattern = adrift(thing, wind={"speed": f"{wind} m/s", "from": 180})
    case = sea(pattern, step=step, steps=f"{hours} h")
    centre, covariance = cloud(case, case.settings.steps)
    expected = by_the_formula(downwind, right, left, wind, hours)
    east, north = expected.mean(axis=1)
    assert miles_between(centre, away(90, east, away(0, north))) < 0.03 * expected.std(axis=1).max()
    assert np.sqrt(np.diag(covariance)) == pytest.approx(expected.std(axis=1), rel=0.02)


def test_the_right_of_a_west_wind_is_the_south_and_the_current_adds():
    one_way = {"downwind": [2, 0, 0], "right": [1, 0, 0], "left": [1, 0, 0]}
    flows = {"wind": {"speed": "50 kn", "from": 270}, "current": {"speed": "1 kn", "towards": 90}}
    centre, _ = cloud(sea(adrift(one_way, **flows)), 36)
    assert miles_between(centre, away(180, 3, away(90, 12))) < 0.05


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ({"object": "PIW1"}, "object: unknown class of object 'PIW1'. Did you mean"),
        ({"object": 3}, "object: should be"),
        ({"object": {"right": [1, 0, 0]}}, "object.downwind: missing"),
        ({"object": {"downwind": [1, 0]}}, "object.downwind"),
        ({"object": {"downwind": [-1, 0, 0]}}, "downwind: its slope can't be negative"),
        ({"object": OWN | {"left": [1, 0, -2]}}, "left: its standard deviation can't be negative"),
        ({"leeway": 0.05}, "leeway: an 'object' has its own leeway"),
    ],
)
def test_a_bad_object_names_the_cause(keys, complaint):
    with pytest.raises(mtd.InputError, match=complaint):
        sea(adrift("PIW-1") | keys)


def test_an_object_needs_real_units():
    with pytest.raises(mtd.InputError, match="object: needs real units"):
        scenario(pattern=adrift("PIW-1", last_known=[3, 3]))
