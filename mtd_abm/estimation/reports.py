"""What an intelligence report says, and how likely that is under each truth."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from mtd_abm.core.arrays import Floats, read_only
from mtd_abm.environment.grid import World
from mtd_abm.environment.places import Cell

_Answer = TypeVar("_Answer", str, int)


@dataclass(frozen=True)
class Report:
    step: int
    """The step whose looks it is filed with."""
    source: str
    subject: str
    issued: int
    """The step before the first decision that it could inform."""
    trust: float

    @property
    def dated(self) -> int:
        """The step that its age is counted from."""
        return self.issued


@dataclass(frozen=True)
class DestinationReport(Report):
    claim: str
    among: tuple[str, ...]
    """The destinations in the subject's pattern of life, which a wrong report picks from."""

    def likelihood(self, destinations: Sequence[str | None]) -> Floats:
        """The chance of this claim under each true destination, were `trust` its accuracy."""
        return _chances_of(self.claim, destinations, self.among, self.trust)


@dataclass(frozen=True)
class DepartureReport(Report):
    """It bears on the whole passage, so it is filed at step 0."""

    claim: int
    among: tuple[int, ...]
    """The steps of departure in the subject's pattern of life."""

    def likelihood(self, steps: int) -> Floats:
        """The chance of this claim, were the true step 0, 1, ..."""
        return _chances_of(self.claim, range(steps), self.among, self.trust)


@dataclass(frozen=True)
class PositionReport(Report):
    """A right one names any water within `radius` of the subject; a wrong one, any water at all."""

    claim: Cell
    radius: float

    @property
    def dated(self) -> int:
        return self.step

    def likelihood(self, world: World) -> tuple[Floats, float]:
        """The chance of this claim with the subject in each cell, and with it gone."""
        anywhere = 1 / int(world.water.sum())
        right = within(world, self.claim, self.radius) / _water_near(world, self.radius)
        return self.trust * right + (1 - self.trust) * anywhere, anywhere


def claimed_positions(world: World, truth: Floats, accuracy: float, radius: float) -> Floats:
    """The chance that a report names each cell, given the chance that the subject is in each."""
    right = _summed_within(truth / _water_near(world, radius), radius)
    return np.asarray(world.water * (accuracy * right + (1 - accuracy) / world.water.sum()))


def within(world: World, cell: Cell, radius: float) -> Floats:
    x, y = np.ogrid[: world.width, : world.height]
    return np.where(np.hypot(x - cell[0], y - cell[1]) <= radius + 1e-9, 1.0, 0.0)


def _chances_of(
    claim: _Answer, truths: Sequence[_Answer | None], among: Sequence[_Answer], accuracy: float
) -> Floats:
    options, chances = set(among), []
    for truth in truths:
        others = len(options) - (truth in options)
        if truth is None:
            chances.append(1 / others)
        elif truth == claim:
            chances.append(accuracy if others else 1.0)
        else:
            chances.append((1 - accuracy) / max(others, 1))
    return np.array(chances)


@functools.lru_cache(maxsize=8)
def _water_near(world: World, radius: float) -> Floats:
    return read_only(np.maximum(_summed_within(1.0 * world.water, radius), 1))


def _summed_within(values: Floats, radius: float) -> Floats:
    """A disc is a stack of runs, so this takes one pass for each column of it."""
    (width, height), reach = values.shape, radius + 1e-9
    running, rows = np.pad(values.cumsum(axis=1), ((0, 0), (1, 0))), np.arange(height)
    total = np.zeros(values.shape)
    for dx in range(-min(int(reach), width - 1), min(int(reach), width - 1) + 1):
        half = int(np.sqrt(reach**2 - dx**2))
        runs = running[:, (rows + half + 1).clip(max=height)] - running[:, (rows - half).clip(0)]
        total[max(-dx, 0) : width - max(dx, 0)] += runs[max(dx, 0) : width + min(dx, 0)]
    return total
