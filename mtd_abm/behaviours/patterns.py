"""The standard search patterns. Points are complex numbers here: x + iy, in cells."""

import cmath
import itertools
import math
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated, ClassVar

import numpy as np
from numpy.random import Generator
from pydantic import Field

from mtd_abm.behaviours.base import Decision, Policy
from mtd_abm.behaviours.datum import Datum, datum_of
from mtd_abm.behaviours.routes import noted, progress
from mtd_abm.behaviours.view import View
from mtd_abm.core import limits
from mtd_abm.core.errors import InputError, under
from mtd_abm.core.settings import Heading, Length
from mtd_abm.environment.course import Timed
from mtd_abm.environment.grid import World
from mtd_abm.environment.kinematics import Cruising, Kinematics
from mtd_abm.environment.places import Cell, Place, Point

_MARGIN = 0.45
"""How far beyond the centres of its outer cells the map is searched."""


class Pattern(Policy):
    """It goes to its first point, flies the pattern, and then flies it again."""

    @abstractmethod
    def points(self, world: World, datum: complex, downdrift: complex = 0j) -> Iterator[complex]:
        """The turning points. The `datum` is where the target should be as the searcher arrives.

        `downdrift` is the way that it is then drifting, as a unit vector, or 0.
        """

    def check(self, searcher: str, kinematics: Kinematics, starts: Sequence[Cell]) -> None:
        if not isinstance(kinematics, Cruising):
            raise InputError(
                f"the pattern '{self.name}' needs a searcher whose 'speed' is a number"
            )
        points = list(
            itertools.islice(self.points(kinematics.world, 0j), limits.PATTERN_POINTS + 1)
        )
        if len(points) > limits.PATTERN_POINTS:
            raise InputError(
                f"has more than the limit of {limits.PATTERN_POINTS:,} turns; widen its 'spacing'"
            )

    def cautions(self, view: View) -> Iterator[str]:
        points, world = np.array([complex(*view.position), *self._drawn(view)]), view.world
        flown = np.abs(np.diff(points)).cumsum() - np.abs(np.diff(points))
        in_time = points[1:][flown < view.kinematics.cells_a_step * view.last_step]
        if any(abs(point - _on_the_map(point, world)) > 1 for point in in_time.tolist()):
            yield (
                f"the {self._in_words} of {view.name} runs off the map, and is cut "
                "short at the edge"
            )
        if fuel := view.fuel:
            away = abs(_on_the_map(points[1], world) - complex(*fuel.base))
            if 2 * away > fuel.endurance * view.kinematics.cells_a_step:
                yield (
                    f"the endurance of {view.name} is too short to get to the start of its "
                    f"{self._in_words} and back"
                )

    @property
    def _in_words(self) -> str:
        return self.name.replace("_", " ")

    def drifts_with(self, datum: Datum) -> bool:
        return False

    def _drawn(self, view: View) -> list[complex]:
        return self._laid(view)[0]

    def _laid(self, view: View) -> tuple[list[complex], Datum, float]:
        """Its points at the time when the searcher can be at the datum; and that time."""
        datum = datum_of(view.platform.assumed, 0.0, float(view.last_step))
        time = datum.reached(
            0j, complex(*view.position), view.step - 1, view.kinematics.cells_a_step
        )
        return (
            list(self.points(view.world, datum.at(time), datum.heading(time) * datum.drifts)),
            datum,
            time,
        )

    def decide(self, view: View, rng: Generator) -> Decision:
        memory, world = view.memory, view.kinematics.steady.world
        if "points" not in memory:
            drawn, datum, time = self._laid(view)
            memory["points"] = _within_reach(drawn, world, view.cell)
            memory["frame"] = (datum, time) if self.drifts_with(datum) else None
        points: tuple[Point, ...] = memory["points"]
        reached, break_off = progress(view)
        numbers = range(reached, reached + (limits.PATTERN_POINTS if len(points) > 1 else 1))
        ahead = (
            (memory["frame"] and memory["frame"][1], complex(*points[k % len(points)]))
            for k in numbers
        )
        resumed = [(break_off[0], complex(*break_off[1:]))] if break_off else []
        flown = over_the_ground(
            itertools.chain(resumed, ahead),
            memory["frame"] and memory["frame"][0],
            (view.step - 1, *view.position),
            view.kinematics.cells_a_step,
            view.step,
        )
        path = [(x, y) for _, x, y in flown[1:]]
        if memory["frame"]:
            path = [world.nearest_afloat(point, view.cell) for point in path]
        return noted(view, Decision(path, f"flying its {self._in_words}", direct=True))


def over_the_ground(
    points: Iterable[tuple[float, complex]],
    datum: Datum | None,
    start: Timed,
    speed: float,
    until: float,
) -> list[Timed]:
    """When and where a searcher gets to each point, up to the first after a time.

    Each is given as it lay at some time, and has drifted with the datum since, if there is one.
    """
    path = [start]
    for laid, point in points:
        clock, here = path[-1][0], complex(*path[-1][1:])
        if datum:
            offset = point - datum.at(laid)
            point = offset + datum.at(datum.reached(offset, here, clock, speed))
        path.append((clock + abs(point - here) / speed, point.real, point.imag))
        if path[-1][0] > until:
            break
    return path


class _Centred(Pattern):
    centre: Place | None = None
    """By default the datum: the target's mean position, by its assumptions, as it gets there."""
    heading: Heading | None = None
    """Degrees from true north: of the first leg or, for an area, of its length. By default north,
    but a sector's first leg runs down-drift."""
    drifts: bool | None = None
    """Whether it moves with the datum. By default it does, if it is laid on a drifting one."""

    starts_downdrift: ClassVar[bool] = False

    def drifts_with(self, datum: Datum) -> bool:
        return datum.drifts and self.centre is None if self.drifts is None else self.drifts

    def points(self, world: World, datum: complex, downdrift: complex = 0j) -> Iterator[complex]:
        with under("centre"):
            centre = datum if self.centre is None else complex(*world.aloft.point_of(self.centre))
        north = float(world.geo.north(centre.real, centre.imag)) if world.geo else 0.0
        ahead = 1j * cmath.exp(-1j * (math.radians(self.heading or 0) + north))
        if self.heading is None and self.starts_downdrift and downdrift:
            ahead = downdrift
        return (centre + ahead * point for point in self.shape(max(world.size)))

    @abstractmethod
    def shape(self, span: int) -> Iterator[complex]:
        """About 0, with the heading along the real axis, and so with starboard along -i."""


class ExpandingSquare(_Centred, name="expanding_square", reacts=False, random=False):
    """From the centre outwards, turning to starboard, with every second leg one spacing longer."""

    spacing: Length
    """Between tracks."""
    side: Length | None = None
    """It starts again once a leg would be longer than this. By default, the map's longer side."""

    def shape(self, span: int) -> Iterator[complex]:
        yield (point := 0j)
        for leg in range(2 * max(int((self.side or span) / self.spacing + 1e-9), 1)):
            yield (point := point + (leg // 2 + 1) * self.spacing * (-1j) ** (leg % 4))


class Sector(_Centred, name="sector", reacts=False, random=False):
    """Three triangles that meet at the centre; then again, turned 30° to starboard."""

    radius: Length
    """The length of each leg."""

    starts_downdrift: ClassVar[bool] = True

    def shape(self, span: int) -> Iterator[complex]:
        for turned, triangle in itertools.product((0, 30), (0, 240, 120)):
            yield 0j
            for corner in (0, 60):
                yield self.radius * cmath.exp(-1j * math.radians(turned + triangle + corner))


class ParallelTrack(_Centred, name="parallel_track", reacts=False, random=False):
    """Back and forth along the length of a rectangle, half a spacing inside its edges."""

    spacing: Length
    """Between tracks."""
    length: Length
    """Of the rectangle, along the heading."""
    width: Length
    """Of the rectangle, across the heading."""

    def shape(self, span: int) -> Iterator[complex]:
        return _back_and_forth(self.length, self.width, self.spacing)


class CreepingLine(ParallelTrack, name="creeping_line", reacts=False, random=False):
    """Back and forth across the width of a rectangle, creeping along its heading."""

    def shape(self, span: int) -> Iterator[complex]:
        return (1j * point for point in _back_and_forth(self.width, self.length, self.spacing))


class TrackLine(Pattern, name="track_line", reacts=False, random=False):
    """Out along one side of a route, and back along the other."""

    along: Annotated[tuple[Place, ...], Field(min_length=2)]
    """The route that the missing vessel meant to take."""
    spacing: Length
    """Between the way out and the way back."""

    def points(self, world: World, datum: complex, downdrift: complex = 0j) -> Iterator[complex]:
        route = _located(world, "along", self.along)
        for way in (route, route[::-1]):
            for start, end in itertools.pairwise(way):
                aside = -0.5j * self.spacing * (end - start) / (abs(end - start) or 1)
                yield from (start + aside, end + aside)


class Barrier(Pattern, name="barrier", reacts=False, random=False):
    """Back and forth along a line that the target has to cross."""

    between: tuple[Place, Place]
    """The two ends."""

    def points(self, world: World, datum: complex, downdrift: complex = 0j) -> Iterator[complex]:
        return iter(_located(world, "between", self.between))


def _back_and_forth(length: float, width: float, spacing: float) -> Iterator[complex]:
    legs, half = math.ceil(width / spacing - 1e-9), max(length - spacing, 0) / 2
    for leg in range(legs):
        across = -1j * spacing * (leg - (legs - 1) / 2)
        yield from (across - half * (-1) ** leg, across + half * (-1) ** leg)


def _located(world: World, key: str, places: Sequence[Place]) -> list[complex]:
    points = []
    for number, place in enumerate(places):
        with under(key, number):
            points.append(complex(*world.point_of(place)))
    return points


def _on_the_map(point: complex, world: World) -> complex:
    return complex(
        min(max(point.real, -_MARGIN), world.width - 1 + _MARGIN),
        min(max(point.imag, -_MARGIN), world.height - 1 + _MARGIN),
    )


def _cut_at_the_edges(points: list[complex], world: World) -> Iterator[complex]:
    """With a point wherever a leg leaves the map, so that what is on it keeps its heading."""
    yield points[0]
    for start, end in itertools.pairwise(points):
        run = end - start
        axes = (start.real, run.real, world.width), (start.imag, run.imag, world.height)
        shares = (
            (edge - at) / by
            for at, by, size in axes
            if by
            for edge in (-_MARGIN, size - 1 + _MARGIN)
        )
        yield from (start + share * run for share in sorted(shares) if 0 < share < 1)
        yield end


def _within_reach(drawn: list[complex], world: World, start: Cell) -> tuple[Point, ...]:
    """A point off the map is brought to its edge, and one on land to the nearest water."""
    on_the_map = np.array([_on_the_map(point, world) for point in _cut_at_the_edges(drawn, world)])
    points = list[Point]()
    for x, y in world.afloat(on_the_map.view(float).reshape(-1, 2), start).tolist():
        if not points or math.dist((x, y), points[-1]) > 1e-6:
            points.append((x, y))
    return tuple(points)
