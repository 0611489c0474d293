"""Endurance: how long a searcher can stay out, and its time in base."""

import math
from typing import NamedTuple

from mtd_abm.environment.course import Course
from mtd_abm.environment.helm import Helm
from mtd_abm.environment.places import Point


class Fuel(NamedTuple):
    """One searcher's tank between two steps. Fuel is counted in steps away from base."""

    base: Point
    endurance: int
    refuel: int
    """Whole steps in base that fill it."""
    flies: bool
    left: int
    rested: int = 0
    homing: bool = False
    """Whether it had to turn back, and hasn't been filled since."""

    def flown(
        self, wanted: Course, helm: Helm, loiters: bool = False
    ) -> tuple[Course, bool, "Fuel"]:
        """The course that it takes, whether it is blind on it, and the tank afterwards.

        It turns back when it couldn't get home after the course that it wanted. It doesn't look
        while it refuels, nor, as an aircraft, while it is on the ground. One that `loiters` at its
        base stays out, to look.
        """
        rests = not loiters or (self.left == self.endurance and not self.flies)
        homing = self.homing or not (
            (rests and wanted.points == (self.base,))
            or self.gets_home(wanted.points[-1], helm, self.left - 1)
        )
        course = self._way_home(wanted.points[0], helm) if homing else wanted
        stays = course.points == (self.base,) and (rests or homing)
        left, rested = self.left - (not stays), (self.rested + 1) * stays
        if course.points[-1] == self.base and rested >= self.refuel:
            left, rested, homing = self.endurance, 0, False
        blind = stays and (self.flies or self.left < self.endurance)
        return course, blind, self._replace(left=left, rested=rested, homing=homing)

    def gets_home(self, position: Point, helm: Helm, steps: int) -> bool:
        calm = helm.steady.calm
        straight = (
            math.dist(position, self.base) if calm.world.clear(position, self.base) else math.inf
        )
        if 2 * straight + 2 <= steps * calm.cells_a_step:
            return True
        for _ in range(steps):
            if position == self.base:
                break
            position = self._way_home(position, helm).points[-1]
        return steps >= 0 and position == self.base

    def _way_home(self, position: Point, helm: Helm) -> Course:
        """Short of fuel, it takes the shortest way, through hazards too."""
        return helm.steady.calm.sail(position, [self.base], direct=True)._replace(passed=0)
