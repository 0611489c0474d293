"""Choosing a few of many weighted things to stand for them all."""

import numpy as np

from mtd_abm.core.arrays import Floats, Ints

_GOLDEN = (5**0.5 - 1) / 2


def evenly_by_weight(weights: Floats, count: int) -> Ints:
    """Indices in proportion to their weights, with no chance in it.

    The teeth of the comb are uneven: every other point of a Sobol sequence lies to one side.
    """
    if not count:
        return np.zeros(0, np.int64)
    totals, teeth = weights.cumsum(), np.arange(count) + (0.5 + np.arange(count) ** 2 * _GOLDEN) % 1
    return np.asarray(np.searchsorted(totals, teeth / count * totals[-1]))
