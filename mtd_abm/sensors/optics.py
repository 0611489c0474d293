"""A sensor on a map: the chance that it misses a target in each cell, as its carrier moves."""

import functools
import math

import numpy as np

from mtd_abm.core.arrays import Floats, Shared, read_only
from mtd_abm.core.errors import PartError
from mtd_abm.motion.chain import Clock
from mtd_abm.sensors.base import Sensor
from mtd_abm.world.grid import World
from mtd_abm.world.helm import Course
from mtd_abm.world.patch import Box, Patch
from mtd_abm.world.places import Point, cell_at


class Optics(Shared):
    def __init__(self, sensor: Sensor, world: World) -> None:
        self.sensor = sensor
        self.world = world
        self._reach = min(float(sensor.reach()), math.hypot(*world.size))
        if not self._reach >= 0:
            raise PartError(f"the reach of the sensor '{sensor.name}' should be 0 or more")
        self.radius = math.ceil(self._reach)
        """No cell further than this along either axis is ever seen."""
        # Just short of 1, so that silence always has some likelihood.
        self.false_alarm_chance: float = min(1 - (1 - sensor.pfa) ** (1 / sensor.per), 1 - 1e-15)
        # Truth and every belief ask about the same look. A sensor that may vary is asked afresh.
        remember = functools.lru_cache(8 if sensor.fixed() else 0)
        self._centred = remember(self._find_centred)
        self._glimpse = remember(self._find_glimpse)
        self._swept = remember(self._find_swept)

    def misses(self, course: Course, clock: Clock) -> tuple[Patch, ...]:
        """For each tick of the clock, the chance of missing a target that stays in each cell."""
        x, y = course.points[-1]
        moving = len(course.points) > 1 and (clock.continuous or course.speed is not None)
        if moving or x % 1 or y % 1:
            return self._swept(course, clock.ticks)
        west, south, values = self._centred(clock.ticks)
        return (Patch(west + int(x), south + int(y), values),) * clock.ticks

    def glimpse(self) -> Patch:
        """The chance of detection over a whole step spent at cell (0, 0)."""
        return self._glimpse()

    def half_range(self) -> float:
        """How far it sees at least half as well as it does at best. Pictures draw this circle."""
        distances = np.linspace(0, self._reach, 1001)
        shares = self.sensor.falloff(distances)
        return max(float(distances[shares >= shares.max() / 2].max()), 0.5)

    def _find_glimpse(self) -> Patch:
        west, south, misses = self._centred(1)
        return Patch(west, south, read_only(1 - misses))

    def _find_centred(self, ticks: int) -> Patch:
        across, up = (min(int(self._reach + 1e-9), length - 1) for length in self.world.size)
        box = Box(-across, -up, across + 1, up + 1)
        return Patch(box.west, box.south, read_only(self._miss((0, 0), box, 1 / ticks)))

    def _find_swept(self, course: Course, ticks: int) -> tuple[Patch, ...]:
        """Integrate along the course by the trapezium rule.

        Each position where two ticks meet counts in both, so a searcher and a target that pass
        each other always share a place, however their moves are timed.
        """
        spacing = max(1 / 3, self._reach / 20)
        pace = (course.speed or course.length) if len(course.points) > 1 else 0
        intervals = max(math.ceil(pace / ticks / spacing), 1)
        positions = course.positions(np.linspace(0, 1, ticks * intervals + 1)).tolist()
        durations = np.full(intervals + 1, 1 / (ticks * intervals))
        durations[[0, -1]] /= 2
        return tuple(
            self._along(positions[tick * intervals : (tick + 1) * intervals + 1], durations)
            for tick in range(ticks)
        )

    def _along(self, positions: list[Point], durations: Floats) -> Patch:
        cells = [cell_at(position) for position in positions]
        (west, east), (south, north) = ((min(axis), max(axis)) for axis in zip(*cells, strict=True))
        whole = Box(west, south, east + 1, north + 1).grown(self.radius, self.world.size)
        patch = Patch(whole.west, whole.south, np.ones(whole.shape))
        for position, (x, y), duration in zip(positions, cells, durations, strict=True):
            box = Box(x, y, x + 1, y + 1).grown(self.radius, self.world.size)
            # A sensor that reaches less than a cell could otherwise fall between cell centres.
            eye = (x, y) if self._reach < 1 else position
            patch.multiply(Patch(box.west, box.south, self._miss(eye, box, duration)))
        read_only(patch.values)
        return patch

    def _miss(self, eye: Point, box: Box, duration: float) -> Floats:
        distance = np.hypot(
            np.arange(box.west, box.east, dtype=float)[:, None] - eye[0],
            np.arange(box.south, box.north, dtype=float)[None, :] - eye[1],
        )
        share = np.where(distance <= self._reach + 1e-9, self.sensor.falloff(distance), 0.0)
        if not (share.min() >= 0 and share.max() <= 1):
            raise PartError(f"the falloff of the sensor '{self.sensor.name}' should be from 0 to 1")
        return np.asarray((1 - self.sensor.pd * share) ** (duration / self.sensor.per))
