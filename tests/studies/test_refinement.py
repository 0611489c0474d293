import pytest

import mtd_abm as mtd
from tests.engine.waters import disc, passage, vessel, waters
from tests.helpers import MIDDLE, away, sea, transit


@pytest.mark.parametrize("name", ["life-raft", "florida-straits"])
def test_the_grid_barely_moves_a_bundled_answer(name):
    coarse, *finer = mtd.refine(name, runs=2)
    assert 0.3 < coarse.same_tracks < 0.99
    assert [it.same_tracks for it in finer] == pytest.approx([coarse.same_tracks] * 2, abs=0.03)


def test_bare_numbers_keep_their_meaning_on_a_finer_grid():
    pattern = transit([5, 30], away(90, 20), speed=2, depart=4)
    case = sea(pattern, {"start": MIDDLE, "sensor": {"type": "disc", "range": 3}}, steps=30)
    fine = case.refined(2, 3)
    boat = fine.settings.targets["boat"].pattern
    assert fine.world.size == (2 * case.world.width, 2 * case.world.height)
    assert (fine.settings.steps, boat.depart, boat.origin) == (90, 10, (10.5, 60.5))
    assert (boat.speed, fine.settings.searchers["probe"].sensor.range) == pytest.approx((4 / 3, 6))


def test_check_shows_how_far_the_answer_moves(cli):
    small = ["--set", "world.cell=3 nmi", "--set", "step=10 min", "--set", "steps=1 h"]
    grids = cli("check", "life-raft", "--refine", "--json", *small).json["refined"]
    assert list(grids) == ["as it is", "half the cell", "half the step"]
    assert grids["as it is"]["same_tracks"] == pytest.approx(
        grids["as it is"]["p_detect"]["value"], abs=0.01
    )
    assert "only real units can be refined" in cli("check", "pickets", "--refine").err


def test_real_units_need_no_region_to_be_refined():
    """The routes that pass within 2 miles, of a spread of 3, are 49.5% of them."""
    searchers = {"picket": vessel([20, 10], 10, disc(2))}
    rows = mtd.refine(waters((41, 21), passage([0, 10], [40, 10], 12, 3), searchers))
    assert [it.evaluation.scenario.world.size for it in rows] == [(41, 21), (82, 42), (41, 21)]
    for row in rows:
        assert (row.same_tracks, row.evaluation.p_detect.value) == pytest.approx(
            [0.495] * 2, abs=0.02
        )
