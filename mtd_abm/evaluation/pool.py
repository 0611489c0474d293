"""Pooling runs into figures, in memory that doesn't grow with the runs."""

import math
from typing import NamedTuple

import numpy as np

from mtd_abm.core.arrays import Floats
from mtd_abm.engine.propagated import TAIL
from mtd_abm.engine.scrambles import TRACKS_A_SCRAMBLE
from mtd_abm.evaluation.intervals import Figure, skewed_mean, unvarying, wilson
from mtd_abm.evaluation.measures import ONE, Measure
from mtd_abm.evaluation.method import Method
from mtd_abm.evaluation.runs import Run

_ROUNDING = 1e-9
"""Runs whose spread is under this share of a figure's size differ only by rounding."""


class Curve(NamedTuple):
    """The chance of detection by each step from 1, with a 95% interval at each."""

    value: Floats
    low: Floats
    high: Floats


class Pool:
    """Sums up to third powers, from which ratios, their errors and their skew all follow.

    Add runs in order of number, and the figures don't depend on who computed them.
    """

    def __init__(self, measures: list[Measure], method: Method) -> None:
        self.measures, self.method = measures, method
        self.runs = 0
        self._weight = 0.0
        self._origin = np.zeros((len(measures), 4))
        self._powers = np.zeros((len(measures), 4, 4, 4))
        self._totals = np.zeros((len(measures), 3))
        self._support = np.zeros(len(measures))
        # What each step adds to the sums of F, F squared and F times D, where F is a run's chance
        # of detection so far and D its final one.
        self._curve = np.zeros((3, 0))

    def values_of(self, run: Run) -> Floats:
        """For each measure, 1 and then its three columns."""
        columns = {ONE: 1.0, **run.columns}
        return np.array(
            [[1.0, *map(columns.__getitem__, measure.columns)] for measure in self.measures]
        )

    def add(self, run: Run) -> None:
        values = self.values_of(run)
        if not self.runs:  # powers are taken about the first run, so that little cancels later
            self._origin[:, 1:] = values[:, 1:]
        self.runs += 1
        self._weight += run.weight
        self._totals += run.weight * values[:, 1:]
        self._support += values[:, 1] > 0
        values -= self._origin
        self._powers += np.einsum("mi,mj,mk->mijk", values, values, values)

        steps, so_far = len(run.detections), run.detections.cumsum()
        if steps > self._curve.shape[1]:
            self._curve = np.pad(self._curve, ((0, 0), (0, steps - self._curve.shape[1])))
        self._curve[0, :steps] += run.weight * run.detections
        self._curve[1, :steps] += run.detections * (2 * so_far - run.detections)
        self._curve[2, :steps] += run.detections * so_far[-1]

    def linearised(self, number: int) -> tuple[float, Floats] | None:
        """A measure's value, and weights that turn `values_of` a run into its pull on the value."""
        if not self._support[number]:
            return None
        means = self._totals[number] / self._weight
        value, gradient = self.measures[number].linearised(means)
        return value, np.concatenate([[-gradient @ means], gradient])

    def support(self, number: int) -> float:
        """How many runs bear on a measure: for a time to detection, those with a detection."""
        return float(self._support[number])

    def figures(self) -> dict[str, Figure | None]:
        """None stands for a figure that no run bears on, such as a time with no detection."""
        return {measure.name: self._figure(number) for number, measure in enumerate(self.measures)}

    def _figure(self, number: int) -> Figure | None:
        if (linear := self.linearised(number)) is None:
            return None
        measure, (value, pull), runs = self.measures[number], linear, self.runs
        if self.method == "exact":
            return Figure.exact(value).within(measure.bounds)
        powers, support = self._powers[number], self.support(number)
        pull[0] = -pull[1:] @ powers[0, 0, 1:] / runs
        variance = float(np.einsum("ij,i,j", powers[0], pull, pull)) / runs**2
        noise = 1e-13 * float(np.einsum("ij,i,j", abs(powers[0]), abs(pull), abs(pull))) / runs**2
        if support < 2 or variance <= max(noise, (_ROUNDING * max(abs(value), 1e-3)) ** 2 / runs):
            return self._unvarying(value, support, measure.bounds)
        if measure.kind == "chance" and self.method == "sampled":
            return wilson(value, value * (1 - value) / variance)
        skew = float(np.einsum("ijk,i,j,k", powers, pull, pull, pull)) / runs**3 / variance**1.5
        error = math.sqrt(variance * support / (support - 1))
        figure = skewed_mean(value, error, skew, support)
        if measure.kind == "chance" and self.method == "ensemble":
            # Where all but a few tracks agree, the spread of the runs says too little.
            figure = figure.widened(1 / (TRACKS_A_SCRAMBLE * float(self._totals[number, 0])))
        elif measure.kind == "chance":
            # A pass's sampled tail may end in a way so rare that none of these passes showed it.
            figure = figure.widened(TAIL * 3 / float(self._totals[number, 0]))
        return figure.within(measure.bounds)

    def _unvarying(self, value: float, runs: float, bounds: tuple[float, float]) -> Figure:
        runs *= TRACKS_A_SCRAMBLE if self.method == "ensemble" and runs > 1 else 1
        # Episodes use Wilson's limit, to join up with the interval after one event. Passes that
        # all agree have no such neighbour, and use the exact one-sided limit.
        unseen = wilson(0, runs).high if self.method == "sampled" else 1 - 0.05 ** (1 / runs)
        return unvarying(value, runs, unseen, bounds).within(bounds)

    def curve(self) -> Curve:
        value, squares, _ = self._curve.cumsum(axis=1) / self._weight
        value = value.clip(0, 1)
        variances = (squares - value**2) / self.runs
        shares = [self._share(*pair, self.runs) for pair in zip(value, variances, strict=True)]
        return Curve(*np.array(shares).T)

    def quantile(self, share: float, last_step: int) -> Figure | None:
        """The first step by which this share of all detections has happened.

        Its interval holds the steps whose own share could be this one.
        """
        so_far, squares, products = self._curve.cumsum(axis=1)
        if not so_far[-1]:
            return None
        shares = so_far / so_far[-1]
        variances = (squares - 2 * shares * products + shares**2 * squares[-1]) / so_far[-1] ** 2
        support = self.support([measure.name for measure in self.measures].index("time_to_detect"))
        bands = np.array(
            [self._share(*pair, support) for pair in zip(shares, variances, strict=True)]
        )
        value, latest, earliest = (
            int(reached.argmax()) + 1 if reached.any() else last_step
            for reached in (bands >= share - 1e-12).T
        )
        return Figure(value, earliest, latest)

    def _share(self, share: float, variance: float, support: float) -> Figure:
        if self.method == "exact":
            return Figure.exact(share)
        if variance <= 1e-14 * share or not 0 < share < 1 - 1e-12:
            return self._unvarying(share, support, (0, 1))
        return wilson(share, share * (1 - share) / variance)
