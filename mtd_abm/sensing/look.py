"""One searcher's step of looking: the evidence that agents keep and pass on."""

from typing import NamedTuple

import numpy as np

from mtd_abm.environment.course import Course
from mtd_abm.environment.fuel import Fuel
from mtd_abm.environment.patch import Patch
from mtd_abm.environment.places import Cell, cell_at
from mtd_abm.motion.chains.chain import Clock
from mtd_abm.sensing.optics import Optics


class Contact(NamedTuple):
    """Something seen, but not verified. It may be the subject, a decoy of it, or nothing at all."""

    subject: str
    track: int
    """The same for every contact with one vessel. It says nothing of which vessel that is."""
    cell: Cell
    """Where it was as the step ended."""


class Look(NamedTuple):
    step: int
    source: str
    """The searcher that looked."""
    course: Course
    optics: Optics
    found: tuple[str, ...] = ()
    false_alarm: bool = False
    contacts: tuple[Contact, ...] | None = None
    """None where every alarm is verified at once."""
    grasp: Optics | None = None
    """How near a contact has to come for this searcher to stop it, if it can."""
    decoys: tuple[int, ...] = ()
    """The tracks that it inspected, and found to be decoys."""
    fuel: Fuel | None = None
    """The searcher's own, as the step ended."""

    @property
    def cell(self) -> Cell:
        """Where the searcher ended the step."""
        return cell_at(self.course.points[-1])

    def misses(self, clock: Clock) -> tuple[Patch, ...]:
        return self.optics.misses(self.course, clock)

    def cells_of(self, subject: str, track: int | None) -> list[Cell]:
        return [it.cell for it in self.contacts or () if it[:2] == (subject, track)]

    def false_contacts(self) -> Patch:
        """The chance of a false contact in each cell. It falls where a true one could."""
        ((west, south, misses),) = self.misses(Clock())
        frame = Patch(west, south, 1 - misses)
        frame.values[:] *= Patch(0, 0, self.optics.wet).cut_to(frame).values
        frame.values[:] *= self.optics.false_alarm_chance / (frame.values.sum() or 1)
        return frame

    def alarm_odds(self) -> Patch:
        """How much likelier the false alarm, or its absence, is with a target in the cell."""
        odds = 0.0 if self.false_alarm else 1 / (1 - self.optics.false_alarm_chance)
        return Patch(*self.cell, np.array([[odds]]))
