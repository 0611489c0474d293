"""A link means the same at any step."""

import numpy as np
import pytest

import mtd_abm as mtd
from tests.helpers import away, sea

PICKET = {"start": away(0, 20), "sensor": {"type": "disc", "range": "1 nmi"}, "policy": "hold"}


def heard(minutes, hours, seed=0, **link):
    """For each minute of looking, whether it had reached the other end when the search was over."""
    case = sea(
        world={"cell": "5 nmi"},
        step=f"{minutes} min",
        steps=f"{hours} h",
        searchers={"a": PICKET, "b": PICKET},
        links={"radio": {"between": ["a", "b"], **link}},
    )
    model = mtd.SearchModel(case, seed)
    model.run_model()
    steps = [look.step for look in model["b"].log if look.source == "a"]
    return np.isin(np.arange(1, case.settings.steps + 1), steps).repeat(minutes)


@pytest.mark.parametrize("minutes", [5, 30])
@pytest.mark.parametrize(("keys", "spell"), [({}, 30), ({"fade": "1 h"}, 60)])
def test_a_link_loses_its_share_in_spells_of_one_length(minutes, keys, spell):
    got = heard(minutes, 100, loss=0.4, **keys)[:-minutes]
    assert got.mean() == pytest.approx(0.6, abs=0.15)
    assert np.gcd.reduce(np.diff(np.flatnonzero(np.diff(got)))) == spell


@pytest.mark.parametrize("minutes", [2, 10, 30, 60])
@pytest.mark.parametrize(("capacity", "share"), [("6/h", 1), ("3/h", 0.5), ("24 per day", 1 / 6)])
def test_a_rate_of_messages_passes_the_same_share_of_the_looks(minutes, capacity, share):
    got = heard(minutes, 36, capacity=capacity)[:-minutes]
    assert got.mean() == pytest.approx(share, abs=0.03)
