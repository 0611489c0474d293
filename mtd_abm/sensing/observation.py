"""One searcher's step of looking: the evidence that agents keep and pass on."""

import math
from collections.abc import Hashable, Iterable
from typing import NamedTuple

import numpy as np

from mtd_abm.core.arrays import Floats, Ints
from mtd_abm.environment.course import Course
from mtd_abm.environment.fuel import Fuel
from mtd_abm.environment.patch import Patch
from mtd_abm.environment.places import Cell, Point, cell_at
from mtd_abm.motion import Tracks
from mtd_abm.sensing.footprint import SensorFootprint


class Measurement(NamedTuple):
    """Where something seemed to be at one moment."""

    time: float
    x: float
    y: float
    error: float
    """The standard deviation along each axis."""


class Contact(NamedTuple):
    """Something seen, but not verified. It may be the subject, a decoy of it, or nothing at all."""

    subject: str
    track: int
    """The same for every contact with one vessel. It says nothing of which vessel that is."""
    cell: Cell
    """On a plain grid, where it was as the step ended. With real units, where it was last seen."""
    measurements: tuple[Measurement, ...] = ()
    """Of a vessel on a track: when it was first seen in this step and, if again, when last."""


class Observation(NamedTuple):
    step: int
    source: str
    """The searcher that looked."""
    course: Course
    footprint: SensorFootprint
    found: tuple[str, ...] = ()
    false_alarm: bool = False
    contacts: tuple[Contact, ...] | None = None
    """None where every alarm is verified at once."""
    intercept_zone: SensorFootprint | None = None
    """How near a contact has to come for this searcher to stop it, if it can."""
    decoys: tuple[int, ...] = ()
    """The tracks that it inspected, and found to be decoys."""
    fuel: Fuel | None = None
    """The searcher's own, as the step ended."""

    @property
    def cell(self) -> Cell:
        """Where the searcher ended the step."""
        return cell_at(self.course.points[-1])

    @property
    def fingerprint(self) -> Hashable | None:
        return (self.step, self.course, self.footprint) if self.footprint.is_fixed else None

    def misses(self) -> Patch:
        return self.footprint.misses(self.course)

    def misses_along(self, tracks: Tracks) -> tuple[Ints, Floats]:
        return self.footprint.misses_along(self.course, self.step, tracks)

    def position_at(self, time: float) -> Point:
        times, xs, ys = zip(*self.course.timed(self.step), strict=True)
        return float(np.interp(time, times, xs)), float(np.interp(time, times, ys))

    def contacts_of(self, subject: str, track: int | None) -> list[Contact]:
        return [contact for contact in self.contacts or () if contact[:2] == (subject, track)]

    def false_contacts(self) -> Patch:
        """On a plain grid: each cell's chance of a false contact, where a true one could be."""
        west, south, misses = self.misses()
        frame = Patch(west, south, 1 - misses)
        frame.values[:] *= Patch(0, 0, self.footprint.wet).cut_to(frame).values
        frame.values[:] *= self.footprint.false_alarm_chance / (frame.values.sum() or 1)
        return frame

    @property
    def clutter_range(self) -> float:
        """With real units, a false contact falls anywhere within this of the sensor."""
        return min(2 * self.footprint.half_range(), self.footprint.reach or 0.5)

    def false_density(self, contact: Contact) -> float:
        """The chance of a false contact like this one, for each cell of area."""
        if not self.footprint.false_alarm_chance or len(contact.measurements) > 1:
            return 0.0
        if self.footprint.world.geo is None:
            return self.false_contacts().at(*contact.cell, outside=0.0)
        return self.footprint.false_alarm_chance / (math.pi * self.clutter_range**2)

    def alarm_odds(self) -> Patch:
        """How much likelier the false alarm, or its absence, is with a target in the cell."""
        odds = 0.0 if self.false_alarm else 1 / (1 - self.footprint.false_alarm_chance)
        return Patch(*self.cell, np.array([[odds]]))


def misses_of(looks: Iterable[Observation], tracks: Tracks) -> Floats:
    """The chance that all of these looks miss each track."""
    misses = np.ones(tracks.number)
    for look in looks:
        numbers, chances = look.misses_along(tracks)
        misses[numbers] *= chances
    return misses
