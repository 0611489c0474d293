"""A sensor on a map: the chance that it misses a target in each cell, as its carrier moves."""

import functools
import math

import numpy as np

from mtd_abm.core.arrays import Floats, Shared, read_only
from mtd_abm.core.errors import PartError
from mtd_abm.environment.course import Course, Stretch
from mtd_abm.environment.grid import World
from mtd_abm.environment.patch import Box, Patch
from mtd_abm.environment.places import Point, cell_at
from mtd_abm.motion.chains.chain import Clock
from mtd_abm.sensing.base import Sensor
from mtd_abm.sensing.standard import CellSensor
from mtd_abm.sensing.sweep import Sweep

_SLACK = 1e-9
_NODES_A_REACH = 12
"""Points of integration along a course, for each reach of its length."""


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
        self.blocked = sensor.blocked_by_land and self._reach >= 1 and not world.water.all()
        """Whether land can hide a cell that is within reach."""
        # Truth and every belief ask about the same look. A sensor that may vary is asked afresh.
        remember = functools.lru_cache(8 if sensor.fixed() else 0)
        self._centred = remember(self._find_centred)
        self._placed = functools.lru_cache(1024 if sensor.fixed() else 0)(self._find_placed)
        self._glimpse = remember(self._find_glimpse)
        self._swept = remember(self._find_swept)

    def misses(self, course: Course, clock: Clock) -> tuple[Patch, ...]:
        """For each tick of the clock, the chance of missing a target that stays in each cell."""
        x, y = course.points[-1]
        if x % 1 or y % 1 or (len(course.points) > 1 and (clock.continuous or course.speed)):
            return self._swept(course, clock.ticks)
        return self._placed(x, y, clock.ticks)

    def glimpse(self) -> Patch:
        """The chance of detection over a whole step spent at (0, 0), were there no land."""
        return self._glimpse()

    @functools.cached_property
    def wet(self) -> Floats:
        """The water, as ones."""
        return read_only(self.world.water.astype(float))

    @functools.cached_property
    def blind(self) -> "Optics":
        """What its carrier sees with while the sensor is off."""
        return Optics(CellSensor(pd=0), self.world)

    def half_range(self) -> float:
        """How far it sees at least half as well as at best; or half its sweep width."""
        if isinstance(self.sensor, Sweep):
            return max(self.sensor.width / 2, 0.5)
        distances = np.linspace(0, self._reach, 1001)
        shares = self.sensor.falloff(distances)
        return max(float(distances[shares >= shares.max() / 2].max()), 0.5)

    def _find_placed(self, x: float, y: float, ticks: int) -> tuple[Patch, ...]:
        west, south, values = self._centred(ticks)
        patch = Patch(west + int(x), south + int(y), values)
        if self.blocked:
            in_sight = self.world.in_sight((x, y), patch.box)
            patch = patch._replace(values=read_only(np.where(in_sight, values, 1.0)))
        return (patch,) * ticks

    def _find_glimpse(self) -> Patch:
        west, south, misses = self._centred(1)
        return Patch(west, south, read_only(1 - misses))

    def _find_centred(self, ticks: int) -> Patch:
        across, up = (min(int(self._reach + _SLACK), length - 1) for length in self.world.size)
        box = Box(-across, -up, across + 1, up + 1)
        misses = self._miss(np.hypot(*_offsets(box, (0, 0))), 1 / ticks)
        return Patch(box.west, box.south, read_only(misses))

    def _find_swept(self, course: Course, ticks: int) -> tuple[Patch, ...]:
        return tuple(self._along(course.between(k / ticks, (k + 1) / ticks)) for k in range(ticks))

    def _along(self, stretches: list[Stretch]) -> Patch:
        cells = [cell_at(end) for stretch in stretches for end in stretch[:2]]
        (west, east), (south, north) = ((min(axis), max(axis)) for axis in zip(*cells, strict=True))
        box = Box(west, south, east + 1, north + 1).grown(self.radius, self.world.size)
        # A sensor that reaches less than a cell could otherwise fall between cell centres.
        sweep = self._sweep_own_cell if self._reach < 1 else self._sweep
        if self.blocked and not self.world.water[box.west : box.east, box.south : box.north].all():
            sweep = self._sweep_past_land
        misses = math.prod((sweep(box, it) for it in stretches), start=np.ones(box.shape))
        return Patch(box.west, box.south, read_only(misses))

    def _sweep(self, box: Box, stretch: Stretch) -> Floats:
        """Find the part of the stretch that is within reach of each cell, and integrate over it."""
        (dx, dy), (start, end, duration) = _offsets(box, stretch.start), stretch
        if (length := math.dist(start, end)) < _SLACK:
            return self._miss(np.hypot(dx, dy), duration)
        east, north = (end[0] - start[0]) / length, (end[1] - start[1]) / length
        along, across = dx * east + dy * north, dx * north - dy * east
        half_chord = np.sqrt(np.maximum((self._reach + _SLACK) ** 2 - across**2, 0))
        enters, leaves = ((along + side).clip(0, length) for side in (-half_chord, half_chord))
        exact = self.sensor.miss_along(across, enters - along, leaves - along, length / duration)
        if exact is not None:
            return exact
        nodes = math.ceil(min(length / self._reach, 2) * _NODES_A_REACH)
        middles = (np.arange(nodes) + 0.5)[:, None, None] / nodes
        distances = np.hypot(enters + middles * (leaves - enters) - along, across)
        misses = self._miss(distances, duration * (leaves - enters) / length / nodes)
        return np.asarray(misses.prod(axis=0))

    def _sweep_past_land(self, box: Box, stretch: Stretch) -> Floats:
        """In pieces of up to a cell, each with the view from its middle."""
        pieces = max(math.ceil(math.dist(stretch.start, stretch.end)), 1)
        points = [
            (x, y) for x, y in np.linspace(stretch.start, stretch.end, 2 * pieces + 1).tolist()
        ]
        misses = np.ones(box.shape)
        for start, middle, end in zip(points[:-1:2], points[1::2], points[2::2], strict=True):
            swept = self._sweep(box, Stretch(start, end, stretch.duration / pieces))
            misses *= np.where(self.world.in_sight(middle, box), swept, 1.0)
        return misses

    def _sweep_own_cell(self, box: Box, stretch: Stretch) -> Floats:
        """The time spent in each cell, from where the stretch crosses its four sides."""
        enters, leaves = np.zeros(box.shape), np.ones(box.shape)
        for axis, offset in enumerate(_offsets(box, stretch.start)):
            if run := stretch.end[axis] - stretch.start[axis]:
                sides = (offset - 0.5) / run, (offset + 0.5) / run
                enters = np.maximum(enters, np.minimum(*sides))
                leaves = np.minimum(leaves, np.maximum(*sides))
            else:
                leaves = leaves * ((offset > -0.5) & (offset <= 0.5))
        share = np.where(leaves - enters > _SLACK, leaves - enters, 0)
        # Both ends always count, so a target can't swap places with the searcher between ticks.
        for x, y in map(cell_at, stretch[:2]):
            share[x - box.west, y - box.south] += _SLACK
        return self._miss(np.zeros(box.shape), stretch.duration * share)

    def _miss(self, distance: Floats, duration: float | Floats) -> Floats:
        misses = self.sensor.miss(np.minimum(distance, self._reach), duration)
        return np.where(distance <= self._reach + 2 * _SLACK, misses, 1.0)


def _offsets(box: Box, point: Point) -> tuple[Floats, Floats]:
    """From the point to the centre of each cell, as a column of x and a row of y."""
    return (
        np.arange(box.west, box.east, dtype=float)[:, None] - point[0],
        np.arange(box.south, box.north, dtype=float)[None, :] - point[1],
    )
