"""One searcher's step of looking: the evidence that agents keep and pass on."""

from typing import NamedTuple

import numpy as np

from mtd_abm.motion.chain import Clock
from mtd_abm.sensors.optics import Optics
from mtd_abm.world.helm import Course
from mtd_abm.world.patch import Patch
from mtd_abm.world.places import Cell, cell_at


class Look(NamedTuple):
    step: int
    source: str
    """The searcher that looked."""
    course: Course
    optics: Optics
    found: tuple[str, ...] = ()
    false_alarm: bool = False

    @property
    def cell(self) -> Cell:
        """Where the searcher ended the step."""
        return cell_at(self.course.points[-1])

    def misses(self, clock: Clock) -> tuple[Patch, ...]:
        return self.optics.misses(self.course, clock)

    def alarm_odds(self) -> Patch:
        """How much likelier the false alarm, or its absence, is with a target in the cell."""
        odds = 0.0 if self.false_alarm else 1 / (1 - self.optics.false_alarm_chance)
        return Patch(*self.cell, np.array([[odds]]))
