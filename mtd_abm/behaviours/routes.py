"""Policies that are fixed in advance."""

import itertools
import math
from collections.abc import Sequence
from typing import Annotated, ClassVar

from numpy.random import Generator
from pydantic import Field

from mtd_abm.behaviours.base import Decision, Policy
from mtd_abm.behaviours.view import View
from mtd_abm.core import limits
from mtd_abm.core.errors import under
from mtd_abm.environment.course import Timed
from mtd_abm.environment.kinematics import Kinematics
from mtd_abm.environment.places import Cell, Place, Point


class Hold(Policy, name="hold", reacts=False, random=False):
    """Stay put. After a pursuit or refuelling, go back to where it started."""

    stays: ClassVar[bool] = True

    def decide(self, view: View, rng: Generator) -> Decision:
        if view.position == view.station:
            return Decision()
        return Decision([view.station], "returning to its station")


class Waypoints(Policy, name="waypoints", reacts=False, random=False):
    """Go through a list of places by water, then stay at the last or start over."""

    points: Annotated[tuple[Place, ...], Field(min_length=1)]
    """Ports or cells. One that repeats the one before it means: wait there for a step."""
    loop: bool = False
    """Whether to go on to the first point after the last."""

    def check(self, searcher: str, kinematics: Kinematics, starts: Sequence[Cell]) -> None:
        for number, point in enumerate(self.points):
            with under("points", number):
                cell = kinematics.world.locate(point)
                for start in starts:
                    kinematics.check_route(start, cell)

    def decide(self, view: View, rng: Generator) -> Decision:
        reached, break_off = progress(view)
        reached = reached if self.loop else min(reached, len(self.points))
        numbers = itertools.count(reached) if self.loop else range(reached, len(self.points))
        path: list[Point] = []
        if break_off:
            path.append(break_off[1:])
        length = 0.0
        for number in itertools.islice(
            numbers, limits.PATTERN_POINTS if len(self.points) > 1 else 1
        ):
            number %= len(self.points)
            cell = view.world.point_of(self.points[number])
            if number and cell == view.world.point_of(self.points[number - 1]):
                if all(earlier == view.position for earlier in path):
                    return noted(view, Decision([*path, cell], "waiting"))
                break
            length += math.dist(path[-1] if path else view.position, cell)
            path.append(cell)
            if length > view.kinematics.cells_a_step + 2:
                break
        return noted(view, Decision(path, "following the waypoints"))


def progress(view: View) -> tuple[int, Timed | None]:
    """The points behind it; and where it broke off, for fuel or a contact, until it is back."""
    reached, break_off = view.memory.get("progress", (0, None))
    passed, left = view.memory.pop("left off", (view.passed, None))
    if passed:
        reached, break_off = reached + passed - bool(break_off), None
    if reached and left and math.dist(left[1:], view.position) > 1e-6:
        break_off = break_off or left
    view.memory["progress"] = reached, break_off
    return reached, break_off


def noted(view: View, decision: Decision) -> Decision:
    """Remember how far along its route this step takes it, if anything can call it away."""
    if view.platform.rules:
        course, fuel = view.course_of(decision), view.fuel
        if fuel and fuel.flown(course, view.kinematics, decision.is_for_a_look)[0] is not course:
            *turns, (share, x, y) = fuel.last_stretch(course, view.kinematics)
            behind = {turn[1:] for turn in turns}
            passed = len(
                [*itertools.takewhile(behind.__contains__, decision.path[: course.passed])]
            )
            view.memory["left off"] = passed, (view.step - 1 + share, x, y)
        else:
            view.memory["left off"] = course.passed, (view.step, *course.points[-1])
    return decision
