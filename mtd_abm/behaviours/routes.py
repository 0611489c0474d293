"""Policies that are fixed in advance."""

import itertools
from collections.abc import Sequence
from typing import Annotated

from numpy.random import Generator
from pydantic import Field

from mtd_abm.behaviours.base import Decision, Policy
from mtd_abm.behaviours.view import View
from mtd_abm.core.errors import under
from mtd_abm.environment.helm import Helm
from mtd_abm.environment.places import Cell, Place, Point


class Hold(Policy, name="hold", reacts=False, random=False):
    """Stay put."""

    def decide(self, view: View, rng: Generator) -> Decision:
        return Decision()


class Waypoints(Policy, name="waypoints", reacts=False, random=False):
    """Go through a list of places by water, then stay at the last or start over."""

    points: Annotated[tuple[Place, ...], Field(min_length=1)]
    """Ports or cells. One that repeats the one before it means: wait there for a step."""
    loop: bool = False
    """Whether to go on to the first point after the last."""

    def check(self, searcher: str, helm: Helm, starts: Sequence[Cell]) -> None:
        for number, point in enumerate(self.points):
            with under("points", number):
                cell = helm.world.locate(point)
                for start in starts:
                    helm.check_route(start, cell)

    def decide(self, view: View, rng: Generator) -> Decision:
        view.memory["reached"] = reached = view.memory.get("reached", 0) + view.passed
        numbers = itertools.count(reached) if self.loop else range(reached, len(self.points))
        path: list[Point] = []
        # Waypoints are at least a cell apart, so this many always fill a step.
        for number in itertools.islice(numbers, int(view.helm.cells_a_step) + 2):
            number %= len(self.points)
            cell = view.world.point_of(self.points[number])
            if number and cell == view.world.point_of(self.points[number - 1]):
                if all(earlier == view.position for earlier in path):
                    return Decision([*path, cell], "waiting")
                break
            path.append(cell)
        return Decision(path, "following the waypoints")
