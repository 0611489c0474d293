"""Endurance: how long a searcher can stay out, and its time in base."""

import math
from typing import NamedTuple

from mtd_abm.environment.course import Course, Timed, cut_short
from mtd_abm.environment.kinematics import Cruising, Kinematics
from mtd_abm.environment.places import Point

_HALVINGS = 8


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
        self, wanted: Course, kinematics: Kinematics, loiters: bool = False
    ) -> tuple[Course, bool, "Fuel"]:
        """The course that it takes, whether it is blind on it, and the tank afterwards.

        It turns back when it couldn't get home after the course that it wanted. It doesn't look
        while it refuels, nor, as an aircraft, while it is on the ground. One that `loiters` at its
        base stays out, to look.
        """
        rests = not loiters or (self.left == self.endurance and not self.flies)
        homing = self.homing or not (
            (rests and wanted.points == (self.base,))
            or self.gets_home(wanted.points[-1], kinematics, self.left - 1)
        )
        course = (
            self._home_after(self.last_stretch(wanted, kinematics), kinematics)
            if homing
            else wanted
        )
        stays = course.points == (self.base,) and (rests or homing)
        left, rested = self.left - (not stays), (self.rested + 1) * stays
        if course.points[-1] == self.base and rested >= self.refuel:
            left, rested, homing = self.endurance, 0, False
        blind = stays and (self.flies or self.left < self.endurance)
        return course, blind, self._replace(left=left, rested=rested, homing=homing)

    def last_stretch(self, wanted: Course, kinematics: Kinematics) -> list[Timed]:
        """As much of a course as leaves it the fuel to get home. Without real units, none of it."""
        path, enough, too_much = wanted.timed(1), 0.0, 1.0
        if self.homing or not (kinematics.world.geo and wanted.speed):
            return [(0.0, *wanted.points[0])]
        for _ in range(_HALVINGS):
            time = (enough + too_much) / 2
            end = self._home_after(cut_short(path, time), kinematics).points[-1]
            fits = self.gets_home(end, kinematics, self.left - 1)
            enough, too_much = (time, too_much) if fits else (enough, time)
        return cut_short(path, enough)

    def gets_home(self, position: Point, kinematics: Kinematics, steps: int) -> bool:
        calm = kinematics.steady.calm
        straight = (
            math.dist(position, self.base) if calm.world.clear(position, self.base) else math.inf
        )
        if isinstance(calm, Cruising) and calm.any_angle and straight < math.inf:
            return straight <= steps * calm.speed + 1e-9
        if 2 * straight + 2 <= steps * calm.cells_a_step:
            return True
        for _ in range(steps):
            if position == self.base:
                break
            position = self._home_after([(0.0, *position)], kinematics).points[-1]
        return steps >= 0 and position == self.base

    def _home_after(self, path: list[Timed], kinematics: Kinematics) -> Course:
        """Short of fuel, it takes the shortest way, through hazards too."""
        (start, *turns), due = (
            [waypoint[1:] for waypoint in path],
            [waypoint[0] for waypoint in path[1:]],
        )
        return kinematics.steady.calm.sail(start, [*turns, self.base], True, due)._replace(passed=0)
