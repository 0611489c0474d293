"""Walks and stations on tracks, and a plug-in's own voyages."""

import numpy as np
import pytest

import mtd_abm as mtd
from tests.helpers import (
    MIDDLE,
    assert_agree,
    cloud,
    evaluate,
    miles_between,
    scenario,
    sea,
    truth,
    unobserved,
)


def walk(**keys):
    return {"type": "walk", "start": MIDDLE, "speed": "3 kn", **keys}


@pytest.mark.parametrize(("step", "steps"), [("10 min", 36), ("90 min", 4)])
@pytest.mark.parametrize(
    ("keys", "hours", "stay"),
    [
        ({"stay": 0}, 1, 0),
        ({"spell": "2 h", "stay": 0.4}, 2, 0.4),
        ({"spell": "20 min"}, 1 / 3, 1 / 9),
    ],
)
def test_a_walk_spreads_by_its_spells_and_not_by_its_steps(step, steps, keys, hours, stay):
    centre, covariance = cloud(sea(walk(**keys), step=step), steps)
    variance = 6 / hours * (1 - stay) * (3 * hours) ** 2 / 2
    assert miles_between(centre, MIDDLE) < 0.15
    np.testing.assert_allclose(covariance, variance * np.eye(2), atol=0.03 * variance)


def test_a_walk_holds_its_heading_or_rests_for_a_whole_spell():
    places = truth(sea(walk(stay=0.3))).tracks.at([6, 9, 12])
    first, second = np.diff(places, axis=0)
    np.testing.assert_allclose(first, second, atol=1e-9)
    miles = np.hypot(*(first + second).T)
    assert set(miles.round(6)) == {0, 3}
    assert (miles < 1).mean() == pytest.approx(0.3, abs=0.01)


def test_a_walk_from_anywhere_stays_even_over_the_water():
    world = {"drawing": "....#.\n.##...\n...#.."}
    case = scenario(pattern={"type": "walk", "speed": 0.8, "spell": 2}, world=world, steps=12)
    for step in (0, 12):
        np.testing.assert_allclose(unobserved(case, step), case.world.water / 14, atol=0.005)


@pytest.mark.parametrize("cell", ["0.5 nmi", "5 nmi"])
@pytest.mark.parametrize("knots", [2, 15])
def test_a_station_keeps_its_spread_at_any_speed_and_cell(cell, knots):
    boat = {"type": "station", "around": MIDDLE, "spread": "3 nmi", "speed": f"{knots} kn"}
    case = sea(boat, world={"cell": cell})
    for step in (0, 3, 9, 36):
        centre, covariance = cloud(case, step)
        assert miles_between(centre, MIDDLE) < 0.1
        assert np.sqrt(np.diag(covariance)) == pytest.approx([3, 3], rel=0.05), step


def ferry():
    class Ferry(mtd.Motion, reacts=False, random=False):
        """It crosses to the east along any row from 2 to 6, or else lies at anchor."""

        def voyages(self, world):
            def crossing(uniforms, rng):
                rows = 2 + 4 * uniforms[:, 0]
                return mtd.Tracks.through([[(0, 0, y), (10, 11, y)] for y in rows], arrives=True)

            def anchored(uniforms, rng):
                return mtd.Tracks.through([[(0, 0, 0)]] * len(uniforms))

            return [mtd.Voyage(crossing, 3, "east", (11, 4)), mtd.Voyage(anchored, 1)]

    return Ferry()


def test_a_motion_of_ones_own_may_give_voyages():
    picket = {"start": [6, 3], "sensor": {"type": "disc", "range": 0.8}}
    case = scenario(pattern=ferry(), searcher=picket, steps=12)
    result = evaluate(case)
    assert result.method == "ensemble"
    assert result.p_detect.value == pytest.approx(0.75 * 1.6 / 4, abs=0.002)
    assert result.figures["p_arrive"].value == pytest.approx(0.75 * 2.4 / 4, abs=0.002)
    assert_agree(evaluate(case, method="sample", runs=150), result, ["p_detect", "duration"])


def test_a_shorter_track_repeats_its_last_point_and_lies_still_at_both_ends():
    tracks = mtd.Tracks.through(
        [[(1, 0, 0), (2, 3, 4), (4, 3, 0)], [(0, 1, 1), (2, 1, 2), (2, 1, 2)]], arrives=True
    )
    assert (tracks.departs.tolist(), tracks.ends.tolist()) == ([1, 0], [4, 2])
    assert tracks.speeds.tolist() == [5, 0.5]
    assert tracks.at([0, 1.5, 9]).tolist() == [
        [[0, 0], [1, 1]],
        [[1.5, 2], [1, 1.75]],
        [[3, 0], [1, 2]],
    ]


@pytest.mark.parametrize(
    ("table", "said"),
    [
        (lambda count: [[(0, 1, 1)]], "drew 1 tracks for 32 rows"),
        (lambda count: [[(0, 1)]] * count, "shape"),
        (lambda count: [[(0, 1, np.nan)]] * count, "isn't a number"),
        (lambda count: [[(5, 1, 1), (0, 2, 2)]] * count, "backwards"),
        (lambda count: [[(0, 1, 1), (5, 99, 1)]] * count, "off the map"),
    ],
)
def test_faulty_voyages_are_refused(table, said):
    class Faulty(mtd.Motion, reacts=False, random=False):
        def voyages(self, world):
            return [mtd.Voyage(lambda uniforms, rng: mtd.Tracks.through(table(len(uniforms))))]

    with pytest.raises((mtd.PartError, ValueError), match=said):
        scenario(pattern=Faulty())


@pytest.mark.parametrize(
    "keys",
    [{"type": "walk", "spell": "0.01 s"}, {"type": "station", "around": MIDDLE, "spread": "0.1 m"}],
)
def test_a_track_with_too_many_turns_is_refused(keys):
    with pytest.raises(mtd.InputError, match=r"(spell|spread): is so small"):
        sea(keys | {"speed": "20 kn"})
