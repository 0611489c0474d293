"""A searcher to plan for, and the looks that a plan gives it."""

import bisect
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mtd_abm.environment.course import Timed
from mtd_abm.environment.fuel import Fuel
from mtd_abm.environment.kinematics import Cruising, Jumping, Kinematics
from mtd_abm.environment.places import Cell, Point
from mtd_abm.environment.shapes import Shape
from mtd_abm.sensing import Observation, SensorFootprint

Goals = tuple[Cell, ...]
"""For each step, the cell that a searcher makes directly for. After the last, it stays."""


class Itinerary(NamedTuple):
    """The places that a searcher sails straight between, each with the time when it is due."""

    points: tuple[Timed, ...]

    def ahead(self, step: int) -> tuple[list[Point], list[float]]:
        """The waypoints that bear on a step, and in how many steps each is due."""
        first = min(bisect.bisect(self.points, (step - 1 + 1e-9,)), len(self.points) - 1)
        points = self.points[first : bisect.bisect(self.points, (step - 1e-9,)) + 1]
        return [(x, y) for _, x, y in points], [time - (step - 1) for time, _, _ in points]

    def at(self, steps: range) -> tuple[Point, ...]:
        """Where it is due as each of these steps ends."""
        times, xs, ys = np.transpose(self.points)
        return tuple(
            zip(
                np.interp(steps, times, xs).tolist(),
                np.interp(steps, times, ys).tolist(),
                strict=True,
            )
        )


Plan = tuple[Goals | Itinerary, ...]
"""What each member is to do."""


class Member(NamedTuple):
    name: str
    kinematics: Kinematics
    footprint: SensorFootprint
    start: Point
    busy_for: int = 0
    """The steps that it still needs to get to `start`."""
    fuel: Fuel | None = None
    """What it will have at `start`."""
    caution: float = 0.0
    """The loss from a step in a hazard, for each unit that its cost exceeds 1."""
    sector: Shape | None = None
    """Where its detections count, if not everywhere."""

    @property
    def sails(self) -> bool:
        """Whether it has a speed, and can take any heading."""
        return isinstance(self.kinematics, Cruising) and self.kinematics.any_angle

    @property
    def jumps(self) -> bool:
        return isinstance(self.kinematics, Jumping)


def looks_along(
    member: Member, position: Point, plan: Goals | Itinerary, steps: range
) -> Iterator[Observation]:
    """Short of fuel, it turns back whatever the plan says."""
    fuel, kinematics, footprint = member.fuel, member.kinematics, member.footprint
    for number, step in enumerate(steps):
        if isinstance(plan, Itinerary):
            path, due = plan.ahead(step)
        else:
            path, due = list(plan[number : number + 1] or plan[-1:] or [member.start]), []
        course, blind = kinematics.sail(position, path, True, due), False
        if fuel:
            course, blind, fuel = fuel.flown(course, kinematics)
        yield Observation(step, member.name, course, footprint.blind if blind else footprint)
        position = course.points[-1]


def looks_of(members: Sequence[Member], plan: Plan, steps: range) -> Iterator[Observation]:
    for member, own in zip(members, plan, strict=True):
        yield from looks_along(member, member.start, own, steps)
