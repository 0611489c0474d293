"""The way that a searcher goes in one step, and over many."""

import itertools
import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from mtd_abm.environment.places import Point

Timed = tuple[float, float, float]
"""A time in steps, x and y."""

_SLACK = 1e-9


def with_turns(positions: Iterable[Point], turns: Iterable[Timed]) -> list[Timed]:
    """A path, from where it was at each step and where it turned in between."""
    return sorted([*((step, *at) for step, at in enumerate(positions)), *turns])


def cut_short(path: Sequence[Timed], time: float) -> list[Timed]:
    """A path as far as it has got by this time."""
    times, xs, ys = zip(*path, strict=True)
    end = time, float(np.interp(time, times, xs)), float(np.interp(time, times, ys))
    return [*(point for point in path if point[0] < time), end]


class Stretch(NamedTuple):
    start: Point
    end: Point
    duration: float


class Course(NamedTuple):
    """One step's motion: straight lines through `points`, then a wait at the last."""

    points: tuple[Point, ...]
    speed: float | None = None
    """None for a single move, which looks only where it ends."""
    passed: int = 0
    """How many of the waypoints it reached."""
    times: tuple[float, ...] = ()
    """The share of the step at which it is at each point, if it doesn't keep to full speed."""

    @property
    def length(self) -> float:
        return sum(itertools.starmap(math.dist, itertools.pairwise(self.points)))

    def timed(self, step: int) -> list[Timed]:
        """Where it is as this step begins, at each turn, and as the step ends."""
        first = self.points[-1 if self.speed is None else 0]
        return [(step - 1, *first), *self.turns(step), (step, *self.points[-1])]

    def turns(self, step: int) -> list[Timed]:
        """The time, x and y of each point that it reaches before this step of it ends."""
        if self.speed is None:
            return []
        lengths = itertools.starmap(math.dist, itertools.pairwise(self.points))
        shares = self.times[1:] or [length / self.speed for length in itertools.accumulate(lengths)]
        return [
            (step - 1 + share, *point)
            for share, point in zip(shares, self.points[1:], strict=True)
            if share < 1 - _SLACK
        ]

    def stretches(self) -> list[Stretch]:
        """Its straight stretches, and any waits."""
        return [
            Stretch((x0, y0), (x1, y1), ends - begins)
            for (begins, x0, y0), (ends, x1, y1) in itertools.pairwise(self.timed(1))
            if ends > begins
        ]
