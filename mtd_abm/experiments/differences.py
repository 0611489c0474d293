"""Paired differences between cases. Runs with the same number shared their random streams."""

import itertools
import math
from collections.abc import Iterable, Iterator

import numpy as np

from mtd_abm.core.arrays import Floats
from mtd_abm.evaluation.intervals import Figure, Z, skewed_mean
from mtd_abm.evaluation.pool import Pool
from mtd_abm.evaluation.runs import Run


def paired_differences(
    pool: Pool, runs: Iterable[Run], other: Pool, other_runs: Iterable[Run]
) -> dict[str, Figure]:
    """Each figure less the other case's. Both series of runs start at 0 and miss no number.

    A figure's error is the sum of its runs' pulls, so the difference's is that of the differences
    of pulls. That holds for ratios too, and where one case has runs that the other lacks.
    """
    figures, other_figures = pool.figures(), other.figures()
    pairs = {
        name: (figure, base)
        for name, figure in figures.items()
        if figure and (base := other_figures.get(name))
    }
    ours, theirs = ([list(side).index(name) for name in pairs] for side in (figures, other_figures))
    sums = np.zeros((5, len(pairs)))
    if "exact" not in (pool.method, other.method):
        pulls = _pulls(pool, ours, runs), _pulls(other, theirs, other_runs)
        for one, two in itertools.zip_longest(*pulls, fillvalue=np.zeros(len(pairs))):
            gap = one - two
            sums += one**2, two**2, gap**2, gap**3, gap**4

    differences = {}
    for k, (name, (figure, base)) in enumerate(pairs.items()):
        own, others, second, third, fourth = sums[:, k].tolist()
        support = min(pool.support(ours[k]), other.support(theirs[k]))
        noise = (1e-9 * max(abs(figure.value), abs(base.value), 1e-3)) ** 2
        counted = pool.measures[ours[k]].kind == "chance" and "sampled" in (
            pool.method,
            other.method,
        )
        if min(own, others) <= noise or support < 10:
            differences[name] = _unpaired(figure, base)
        elif counted or second <= noise:
            scale = 1 if pool.measures[ours[k]].kind == "chance" else max(figure.value, base.value)
            differences[name] = _cushioned(figure.value - base.value, second, scale / support)
        else:
            differences[name] = _skewed(figure.value - base.value, second, third, fourth, support)
    return differences


def _pulls(pool: Pool, numbers: list[int], runs: Iterable[Run]) -> Iterator[Floats]:
    weights = np.array([linear[1] for number in numbers if (linear := pool.linearised(number))])
    for run in runs:
        if run.error is None:
            yield (pool.values_of(run)[numbers] * weights).sum(axis=1) / pool.runs
        else:
            yield np.zeros(len(numbers))


def _unpaired(figure: Figure, base: Figure) -> Figure:
    """Newcombe's combination of two intervals, for when pairing has nothing to work on."""
    value = figure.value - base.value
    below = math.hypot(figure.value - figure.low, base.high - base.value)
    above = math.hypot(figure.high - figure.value, base.value - base.low)
    return Figure(value, value - below, value + above)


def _cushioned(value: float, variance: float, one_run: float) -> Figure:
    """As if one more pair had differed each way (Bonett and Price), since few may differ at all."""
    half = Z * math.sqrt(variance + 2 * one_run**2)
    return Figure(value, value - half, value + half)


def _skewed(value: float, second: float, third: float, fourth: float, runs: float) -> Figure:
    # When a few pairs carry the whole difference, the error is known only as well as from so few.
    effective = min(runs, 1 + 3 * second**2 / fourth)
    return skewed_mean(value, math.sqrt(second * runs / (runs - 1)), third / second**1.5, effective)
