import numpy as np
import pytest
from scipy.stats import qmc

from mtd_abm.core.sobol import DIMENSIONS, sobol_points


def points(count, seed=0):
    return sobol_points(count, np.random.default_rng(seed))


@pytest.mark.parametrize("count", [1, 2, 64, 4096])
def test_each_dimension_has_one_point_in_each_stratum(count):
    drawn = points(count, count)
    assert drawn.shape == (count, DIMENSIONS)
    assert 0 < drawn.min() <= drawn.max() < 1
    assert (np.arange(count) == np.sort((drawn * count).astype(int), axis=0).T).all()


@pytest.mark.parametrize("bits", range(9))
def test_each_pair_of_dimensions_fills_boxes_as_evenly_as_scipys_points(bits):
    def fullest(drawn, one, other):
        across, up = (drawn[:, one] * 2**bits).astype(int), drawn[:, other] * 2 ** (8 - bits)
        return np.bincount(across * 2 ** (8 - bits) + up.astype(int)).max()

    ours, theirs = points(256), qmc.Sobol(DIMENSIONS, scramble=False).random(256)
    for pair in zip(*np.triu_indices(DIMENSIONS, 1), strict=True):
        assert fullest(ours, *pair) == fullest(theirs, *pair)


def test_over_scrambles_any_one_point_is_uniform_in_the_cube():
    rng = np.random.default_rng(0)
    drawn = np.array([sobol_points(6, rng) for _ in range(8000)])
    for point in drawn.transpose(1, 0, 2):
        assert np.abs(np.sort(point, axis=0).T - np.linspace(0, 1, 8000)).max() < 0.025
        assert np.abs(np.corrcoef(point.T) - np.eye(DIMENSIONS)).max() < 0.05


@pytest.mark.parametrize("count", [100, 1024])
def test_scrambles_give_unbiased_and_independent_estimates_that_beat_chance(count):
    rng, area = np.random.default_rng(1), np.pi / 4
    estimates = np.array(
        [(np.hypot(*sobol_points(count, rng)[:, 2:4].T) < 1).mean() for _ in range(1000)]
    )
    assert abs(estimates.mean() - area) < 4 * estimates.std() / 1000**0.5
    assert abs(np.corrcoef(estimates[1:], estimates[:-1])[0, 1]) < 0.12
    assert 0 < estimates.var() < area * (1 - area) / count / 3


def test_more_points_of_one_scramble_begin_with_the_fewer():
    assert np.array_equal(points(100)[:37], points(37))
    assert not np.isin(points(37, seed=1), points(37)).any()
