"""What an intelligence report says, and how likely that is under each truth."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeVar

import numpy as np

from mtd_abm.core.arrays import Floats, read_only
from mtd_abm.core.caching import kept_by
from mtd_abm.environment.grid import World
from mtd_abm.environment.places import Point, cell_at
from mtd_abm.motion import Dynamics, Mass
from mtd_abm.motion.dynamics import Likelihood

_Answer = TypeVar("_Answer", str, int)
_LEAST_RADIUS = 1e-6
_SUNFLOWER = np.sqrt((np.arange(100) + 0.5) / 100) * np.exp(2.39996323j * np.arange(100))
"""Points that are spread evenly over a disc of radius 1."""


@dataclass(frozen=True)
class Report:
    step: int
    """The step whose looks it is filed with."""
    source: str
    subject: str
    issued: int
    """The step before the first decision that it could inform."""
    trust: float
    claim: Any
    says: str = field(default="", kw_only=True)
    """The name of its kind of source."""

    def _replace(self, **changes: Any) -> Self:
        """As for every other message."""
        return replace(self, **changes)

    def weigh(self, dynamics: Dynamics, mass: Mass) -> None:
        """Multiply by its likelihood, in place. The filter knows the usual kinds itself."""
        raise NotImplementedError

    @property
    def dated(self) -> int:
        """The step that its age is counted from."""
        return self.issued

    def rules_out(self, dynamics: Dynamics) -> bool:
        """Whether it is trusted, and tells of something that this motion leaves out.

        A wrong report keeps to the pattern of life, so such a one can't be put down to error.
        """
        return False


@dataclass(frozen=True)
class DestinationReport(Report):
    claim: str
    among: tuple[str, ...]
    """The destinations in the subject's pattern of life, which a wrong report picks from."""

    def likelihood(self, destinations: Sequence[str | None]) -> Floats:
        """The chance of this claim under each true destination, were `trust` its accuracy."""
        return _chances_of(self.claim, destinations, self.among, self.trust)

    def rules_out(self, dynamics: Dynamics) -> bool:
        is_news = self.claim not in self.among or not any(dynamics.destinations)
        left_out = self.claim in dynamics.world.ports and self.claim not in dynamics.destinations
        return self.trust > 0.5 and is_news and left_out


@dataclass(frozen=True)
class DepartureReport(Report):
    """It bears on the whole passage, so it is filed at step 0. As in `depart`, 1 is the start."""

    claim: float
    among: tuple[float, ...]
    """The pattern of life's steps of departure; with a tolerance, the two ends of its window."""
    tolerance: float | None = None
    """With real units: a right one is within this many steps of the truth."""

    def likelihood(self, times: Floats) -> Floats:
        """The chance of this claim for each true time of departure, in steps since the start."""
        if self.tolerance is None:
            steps, rows = np.unique(np.floor(times).astype(int) + 1, return_inverse=True)
            among = [int(step) for step in self.among]
            return _chances_of(int(self.claim), steps.tolist(), among, self.trust)[rows]
        right = (np.abs(times + 1 - self.claim) <= self.tolerance) / (2 * self.tolerance)
        return np.asarray(self.trust * right + (1 - self.trust) / (self.among[-1] - self.among[0]))

    def rules_out(self, dynamics: Dynamics) -> bool:
        margin = self.tolerance or 0
        if self.trust <= 0.5 or self.claim > dynamics.world.horizon + 1:
            return False
        near = slice(max(int(self.claim - margin), 0), int(self.claim + margin) + 1)
        is_news = not self.among[0] - margin <= self.claim <= self.among[-1] + margin
        return is_news and not dynamics.departures()[near].any()


@dataclass(frozen=True)
class PositionReport(Report):
    """A right one names any water within `radius` of the subject; a wrong one, any water at all.

    On a plain grid it names a cell, and the radius is measured between the cells' centres.
    """

    claim: Point
    radius: float

    @property
    def dated(self) -> int:
        return self.step

    def likelihood(self, world: World) -> tuple[Likelihood, float]:
        """The chance of this claim with the subject at each of some points, and with it gone."""
        radius = max(self.radius, _LEAST_RADIUS)

        def right(points: Floats) -> Floats:
            if world.geo is None:
                x, y = (points + 0.5).astype(int).T
                near = np.hypot(*(np.array([x, y]).T - cell_at(self.claim)).T) <= self.radius + 1e-9
                return np.asarray(near / _water_near(world, self.radius)[x, y])
            chances = 1.0 * (np.hypot(*(points - self.claim).T) <= radius)
            near = np.flatnonzero(chances)
            wet = world.is_water(
                points[near, None] + radius * _SUNFLOWER.view(float).reshape(-1, 2)
            )
            chances[near] /= np.pi * radius**2 * wet.mean(axis=1).clip(0.01)
            return np.asarray(chances)

        return (
            lambda points: self.trust * right(points) + (1 - self.trust) / world.area,
            1 / world.area,
        )


def claimed_positions(world: World, truth: Floats, accuracy: float, radius: float) -> Floats:
    """The chance that a report names each cell, given the chance that the subject is in each."""
    right = _summed_within(truth / _water_near(world, radius), radius)
    return np.asarray(world.water * (accuracy * right + (1 - accuracy) / world.area))


def _chances_of(
    claim: _Answer, truths: Sequence[_Answer | None], among: Sequence[_Answer], accuracy: float
) -> Floats:
    options, chances = {*among, claim}, []
    for truth in truths:
        others = len(options) - (truth in options)
        if truth is None:
            chances.append(1 / others)
        elif truth == claim:
            chances.append(accuracy if others else 1.0)
        else:
            chances.append((1 - accuracy) / max(others, 1))
    return np.array(chances)


@kept_by(lambda world, _: world, 8)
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
