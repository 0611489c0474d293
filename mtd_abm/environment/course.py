"""The way that a searcher goes in one step, and over many."""

import itertools
import math
from collections.abc import Iterable
from typing import NamedTuple

from mtd_abm.environment.places import Point

Timed = tuple[float, float, float]
"""A time in steps, x and y."""

_SLACK = 1e-9


def with_turns(positions: Iterable[Point], turns: Iterable[Timed]) -> list[Timed]:
    """A path, from where it was at each step and where it turned in between."""
    return sorted([*((step, *at) for step, at in enumerate(positions)), *turns])


class Stretch(NamedTuple):
    start: Point
    end: Point
    duration: float


class Course(NamedTuple):
    """One step's motion: straight lines through `points`, then a wait at the last."""

    points: tuple[Point, ...]
    speed: float | None = None
    """None for a single move, which takes the whole step."""
    passed: int = 0
    """How many of the waypoints it reached."""

    @property
    def length(self) -> float:
        return sum(itertools.starmap(math.dist, itertools.pairwise(self.points)))

    def turns(self, step: int) -> list[Timed]:
        """The time, x and y of each point that it reaches before this step of it ends."""
        if self.speed is None:
            return []
        lengths = itertools.accumulate(
            itertools.starmap(math.dist, itertools.pairwise(self.points))
        )
        shares = [length / self.speed for length in lengths]
        return [
            (step - 1 + it, *at)
            for it, at in zip(shares, self.points[1:], strict=True)
            if it < 1 - _SLACK
        ]

    def between(self, first: float, last: float) -> list[Stretch]:
        """The straight stretches, and any wait, between two fractions of the step."""
        pace, stretches, clock = self.speed or self.length, [], 0.0
        for (x0, y0), (x1, y1) in itertools.pairwise(self.points):
            takes = math.hypot(x1 - x0, y1 - y0) / pace
            begins, ends = max(first, clock), min(last, clock + takes)
            if ends > begins:
                shares = ((moment - clock) / takes for moment in (begins, ends))
                start, end = ((x0 + it * (x1 - x0), y0 + it * (y1 - y0)) for it in shares)
                stretches.append(Stretch(start, end, ends - begins))
            clock += takes
        if last > clock:
            stretches.append(Stretch(self.points[-1], self.points[-1], last - max(first, clock)))
        return stretches
