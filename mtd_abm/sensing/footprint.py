"""A sensor on a map: the chance that it misses a target, as its carrier moves."""

import functools
import itertools
import math
from collections.abc import Sequence

import numpy as np

from mtd_abm.core.arrays import Floats, Ints, Shared, read_only
from mtd_abm.core.errors import PartError
from mtd_abm.environment.course import Course, Timed
from mtd_abm.environment.grid import World
from mtd_abm.environment.patch import Box, Patch
from mtd_abm.environment.places import cell_at
from mtd_abm.motion import Tracks
from mtd_abm.sensing.base import Sensor
from mtd_abm.sensing.exposure import OWN_CELL, RateLaw, exposures, time_of_exposure
from mtd_abm.sensing.standard import CellSensor

_SLACK = 1e-9
_USUAL_ERROR = 0.02
"""Of a contact's position, as a share of its distance."""


class SensorFootprint(Shared):
    def __init__(self, sensor: Sensor, world: World) -> None:
        self.sensor = sensor
        self.world = world
        self.reach = min(float(sensor.reach_over(world.horizon)), math.hypot(*world.size))
        if not self.reach >= 0:
            raise PartError(f"the reach of the sensor '{sensor.name}' should be 0 or more")
        self.radius = math.ceil(self.reach)
        """No cell further than this along either axis is ever seen."""
        # Just short of 1, so that silence always has some likelihood.
        self.false_alarm_chance: float = min(1 - (1 - sensor.pfa) ** (1 / sensor.per), 1 - 1e-15)
        self.blocked = sensor.blocked_by_land and self.reach > 0 and not world.water.all()
        """Whether land can hide something that is within reach."""
        self.is_fixed = sensor.fixed()

        # Truth and every belief ask about the same look. A sensor that may vary is asked afresh.
        remember = functools.lru_cache(8 if self.is_fixed else 0)
        self._centred = remember(self._find_centred)
        self._placed = functools.lru_cache(1024 if self.is_fixed else 0)(self._find_placed)
        self._glimpse = remember(self._find_glimpse)
        self._swept = remember(self._find_swept)
        self._stretches = remember(self._find_stretches)
        self.law = remember(self._find_law)
        self.half_range = remember(self._find_half_range)

    def misses(self, course: Course) -> Patch:
        """The chance of missing a target that stays at the centre of each cell."""
        x, y = course.points[-1]
        if x % 1 or y % 1 or (course.speed and len(course.points) > 1):
            return self._swept(course)
        return self._placed(x, y)

    def misses_along(self, course: Course, step: int, tracks: Tracks) -> tuple[Ints, Floats]:
        """The tracks that it could see in this step, and the chance that it misses each."""
        return self._missed(self.law(), self._stretches(course, step), tracks)

    def misses_from(self, path: Sequence[Timed], tracks: Tracks) -> Floats:
        """The chance that it misses each track over the whole of a timed path."""
        law, misses = self.law(), np.ones(tracks.number)
        numbers, chances = self._missed(law, _as_stretches(path, law), tracks)
        misses[numbers] = chances
        return misses

    def time_of(
        self, exposure: float, course: Course, step: int, track: Tracks, start: float, limit: float
    ) -> float | None:
        """When one track has had this much exposure since `start`, if that is by the `limit`."""
        land = self.world.terrain if self.blocked else None
        stretches = self._stretches(course, step)
        time = time_of_exposure(
            self.law(), land, stretches, track, float(start), float(limit), exposure
        )
        return None if math.isnan(time) else time

    def glimpse(self, duration: float = 1.0) -> Patch:
        """The chance of detection over a time spent at (0, 0), were there no land."""
        return self._glimpse(duration)

    def position_error(self, distance: float) -> float:
        error = self.sensor.position_error
        return _USUAL_ERROR * distance if error is None else error

    @functools.cached_property
    def wet(self) -> Floats:
        """The water, as ones."""
        return read_only(self.world.water.astype(float))

    @functools.cached_property
    def blind(self) -> "SensorFootprint":
        """What its carrier sees with while the sensor is off."""
        return SensorFootprint(CellSensor(pd=0), self.world)

    def _find_half_range(self) -> float:
        least = 0.5 if self.world.geo is None or not self.reach else 0.0
        return max(self.sensor.half_range(self.reach), least, 1e-6)

    def _find_law(self) -> RateLaw:
        return self.sensor.rate_law(self.reach + 2 * _SLACK if self.reach else 0.0)

    def _find_stretches(self, course: Course, step: int) -> Floats:
        return _as_stretches(course.timed(step), self.law())

    def _missed(self, law: RateLaw, stretches: Floats, tracks: Tracks) -> tuple[Ints, Floats]:
        if not law.strength:
            return np.zeros(0, np.int64), np.zeros(0)
        land = self.world.terrain if self.blocked else None
        numbers, totals = exposures(law, land, stretches, tracks, stretches[0, 0], stretches[-1, 3])
        return numbers, np.exp(-totals)

    def _find_placed(self, x: float, y: float) -> Patch:
        west, south, values = self._centred(1.0)
        patch = Patch(west + int(x), south + int(y), values)
        if self.blocked:
            in_sight = self.world.in_sight((x, y), patch.box)
            patch = patch._replace(values=read_only(np.where(in_sight, values, 1.0)))
        return patch

    def _find_glimpse(self, duration: float) -> Patch:
        west, south, misses = self._centred(duration)
        return Patch(west, south, read_only(1 - misses))

    def _find_centred(self, duration: float) -> Patch:
        across, up = (min(int(self.reach + _SLACK), length - 1) for length in self.world.size)
        distance = np.hypot(*np.ogrid[-across : across + 1, -up : up + 1])
        misses = self.sensor.miss(np.minimum(distance, self.reach), duration)
        return Patch(
            -across, -up, read_only(np.where(distance <= self.reach + 2 * _SLACK, misses, 1.0))
        )

    def _find_swept(self, course: Course) -> Patch:
        columns, rows = zip(*map(cell_at, course.points), strict=True)
        box = Box(min(columns), min(rows), max(columns) + 1, max(rows) + 1)
        box = box.grown(self.radius, self.world.size)
        centres = np.mgrid[:1, box.west : box.east, box.south : box.north].reshape(3, -1, 1)
        # A sensor that reaches less than a cell could otherwise fall between the centres.
        law = self.law() if self.reach >= 1 else self.sensor.rate_law(0.0)
        still = Tracks.through(centres.transpose(1, 2, 0))
        numbers, chances = self._missed(law, _as_stretches(course.timed(1), law), still)
        misses = np.ones(box.shape)
        misses.flat[numbers] = chances
        return Patch(box.west, box.south, read_only(misses))


def _as_stretches(path: Sequence[Timed], law: RateLaw) -> Floats:
    """A sensor that sees its own cell is at the centre of each cell for as long as it is in it."""
    stretches = [(*one, *other) for one, other in itertools.pairwise(path) if other[0] > one[0]]
    if law.shape != OWN_CELL:
        return np.array(stretches, float)
    rows = []
    for begins, x0, y0, ends, x1, y1 in stretches:
        crossings = {
            (side + 0.5 - start) / (stop - start)
            for start, stop in ((x0, x1), (y0, y1))
            for side in range(int(min(start, stop) + 0.5), int(max(start, stop) + 0.5))
        }
        for first, last in itertools.pairwise(sorted({0.0, 1.0} | crossings)):
            middle, takes = (first + last) / 2, ends - begins
            cell = cell_at((x0 + middle * (x1 - x0), y0 + middle * (y1 - y0)))
            if (last - first) * takes > _SLACK:
                rows.append((begins + first * takes, *cell, begins + last * takes, *cell))
    return np.array(rows, float)
