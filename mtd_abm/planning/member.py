"""A searcher to plan for, and the looks that a plan gives it."""

from collections.abc import Iterator
from typing import NamedTuple

from mtd_abm.environment.fuel import Fuel
from mtd_abm.environment.helm import Helm
from mtd_abm.environment.places import Cell, Point
from mtd_abm.environment.shapes import Shape
from mtd_abm.sensing import Look, Optics

Goals = tuple[Cell, ...]
"""For each step, the cell that a searcher makes directly for. After the last, it stays."""


class Member(NamedTuple):
    name: str
    helm: Helm
    optics: Optics
    start: Cell
    busy_for: int = 0
    """The steps that it still needs to get to `start`."""
    fuel: Fuel | None = None
    """What it will have at `start`."""
    caution: float = 0.0
    """The loss from a step in a hazard, for each unit that its cost exceeds 1."""
    sector: Shape | None = None
    """Where its detections count, if not everywhere."""


def looks_along(member: Member, position: Point, goals: Goals, steps: range) -> Iterator[Look]:
    """Short of fuel, it turns back whatever the goals say."""
    padded = [*goals, *[goals[-1] if goals else member.start] * (len(steps) - len(goals))]
    fuel, helm, optics = member.fuel, member.helm, member.optics
    for step, goal in zip(steps, padded, strict=False):
        course, blind = helm.sail(position, [goal], direct=True), False
        if fuel:
            course, blind, fuel = fuel.flown(course, helm)
        yield Look(step, member.name, course, optics.blind if blind else optics)
        position = course.points[-1]
