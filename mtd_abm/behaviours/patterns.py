"""The standard search patterns. Points are complex numbers here: x + iy, in cells."""

import cmath
import functools
import itertools
import math
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Annotated

import numpy as np
from numpy.random import Generator
from pydantic import Field

from mtd_abm.behaviours.base import Decision, Policy
from mtd_abm.behaviours.view import View
from mtd_abm.core import limits
from mtd_abm.core.errors import InputError, under
from mtd_abm.core.settings import Heading, Length
from mtd_abm.environment.grid import World
from mtd_abm.environment.helm import Cruising, Helm
from mtd_abm.environment.places import Cell, Place, Point, cell_at
from mtd_abm.motion import Chain


class Pattern(Policy):
    """It goes to its first point, flies the pattern, and then flies it again."""

    @abstractmethod
    def points(self, world: World, datum: complex) -> Iterator[complex]:
        """The turning points. The `datum` is where the target should be as the searcher arrives."""

    def check(self, searcher: str, helm: Helm, starts: Sequence[Cell]) -> None:
        if not isinstance(helm, Cruising):
            raise InputError(
                f"the pattern '{self.name}' needs a searcher whose 'speed' is a number"
            )
        points = list(itertools.islice(self.points(helm.world, 0j), limits.PATTERN_POINTS + 1))
        if len(points) > limits.PATTERN_POINTS:
            raise InputError(
                f"has more than the limit of {limits.PATTERN_POINTS:,} turns; widen its 'spacing'"
            )

    def cautions(self, view: View) -> Iterator[str]:
        points, world = np.array([complex(*view.position), *self._drawn(view)]), view.world
        flown = np.abs(np.diff(points)).cumsum() - np.abs(np.diff(points))
        in_time = points[1:][flown < view.helm.cells_a_step * view.last_step]
        if any(abs(it - _on_the_map(it, world)) > 1 for it in in_time.tolist()):
            yield (
                f"the {self._in_words} of {view.name} runs off the map, and is cut "
                "short at the edge"
            )
        if fuel := view.fuel:
            away = abs(_on_the_map(points[1], world) - complex(*fuel.base))
            if 2 * away > fuel.endurance * view.helm.cells_a_step:
                yield (
                    f"the endurance of {view.name} is too short to get to the start of its "
                    f"{self._in_words} and back"
                )

    @property
    def _in_words(self) -> str:
        return self.name.replace("_", " ")

    def _drawn(self, view: View) -> list[complex]:
        datum = _datum(view.craft.assumed, view.position, view.helm.cells_a_step, view.last_step)
        return list(self.points(view.world, datum))

    def decide(self, view: View, rng: Generator) -> Decision:
        memory, speed = view.memory, view.helm.cells_a_step
        if "points" not in memory:
            memory["points"] = _within_reach(self._drawn(view), view.helm.steady, view.cell)
        points: tuple[Point, ...] = memory["points"]
        reached, break_off = _progress(view)
        path = [view.position, *([break_off] if break_off else [])]
        length = math.dist(path[0], path[-1])
        for number in range(
            reached, reached + limits.PATTERN_POINTS if len(points) > 1 else reached + 1
        ):
            path.append(points[number % len(points)])
            if (length := length + math.dist(*path[-2:])) > speed:
                break
        decision = Decision(path[1:], f"flying its {self._in_words}", direct=True)
        if view.fuel:  # which may overrule it for only this one step
            memory["due at"] = view.course_of(decision).points[-1]
        return decision


class _Centred(Pattern):
    centre: Place | None = None
    """By default the datum: the target's mean position, by its assumptions, as it gets there."""
    heading: Heading = 0.0
    """Degrees from true north: of the first leg or, for an area, of its length."""

    def points(self, world: World, datum: complex) -> Iterator[complex]:
        with under("centre"):
            centre = datum if self.centre is None else complex(*world.aloft.point_of(self.centre))
        north = float(world.geo.north(centre.real, centre.imag)) if world.geo else 0.0
        ahead = 1j * cmath.exp(-1j * (math.radians(self.heading) + north))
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

    def points(self, world: World, datum: complex) -> Iterator[complex]:
        route = _located(world, "along", self.along)
        for way in (route, route[::-1]):
            for start, end in itertools.pairwise(way):
                aside = -0.5j * self.spacing * (end - start) / (abs(end - start) or 1)
                yield from (start + aside, end + aside)


class Barrier(Pattern, name="barrier", reacts=False, random=False):
    """Back and forth along a line that the target has to cross."""

    between: tuple[Place, Place]
    """The two ends."""

    def points(self, world: World, datum: complex) -> Iterator[complex]:
        return iter(_located(world, "between", self.between))


def _progress(view: View) -> tuple[int, Point | None]:
    """The points behind it; and where it broke off, for fuel or a contact, until it is back."""
    step, position, reached, break_off = view.memory.get("progress", (0, None, 0, None))
    if view.passed:
        reached, break_off = reached + view.passed - bool(break_off), None
    diverted = math.dist(view.memory.get("due at", view.position), view.position) > 1e-6
    if reached and (diverted or step < view.step - 1):
        break_off = break_off or position
    view.memory["progress"] = view.step, view.position, reached, break_off
    return reached, break_off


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


@functools.lru_cache(maxsize=64)
def _datum(chains: tuple[Chain, ...], start: Point, speed: float, last_step: int) -> complex:
    masses, datum = [chain.start() for chain in chains], complex(*start)
    for step in range(last_step + 1):
        if step:
            masses = [
                chain.after_step(mass, step) for chain, mass in zip(chains, masses, strict=True)
            ]
        grid = np.asarray(
            sum(chain.by_cell(mass) for chain, mass in zip(chains, masses, strict=True))
        )
        if grid.sum() < 1e-6:
            break
        datum = complex(*(np.indices(grid.shape) * grid).sum(axis=(1, 2)) / grid.sum())
        if abs(datum - complex(*start)) <= step * speed:
            break
    return datum


def _on_the_map(point: complex, world: World) -> complex:
    return complex(
        min(max(point.real, 0), world.width - 1), min(max(point.imag, 0), world.height - 1)
    )


def _cut_at_the_edges(points: list[complex], world: World) -> Iterator[complex]:
    """With a point wherever a leg leaves the map, so that what is on it keeps its heading."""
    yield points[0]
    for start, end in itertools.pairwise(points):
        run = end - start
        axes = (start.real, run.real, world.width), (start.imag, run.imag, world.height)
        shares = ((edge - at) / by for at, by, size in axes if by for edge in (0, size - 1))
        yield from (start + share * run for share in sorted(shares) if 0 < share < 1)
        yield end


def _within_reach(drawn: list[complex], helm: Helm, start: Cell) -> tuple[Point, ...]:
    """A point off the map is brought to its edge, and one on land to the nearest water."""
    world, points = helm.world, list[Point]()
    reachable = np.argwhere(np.isfinite(world.calm.travel_cost(start)))
    for it in (_on_the_map(it, world) for it in _cut_at_the_edges(drawn, world)):
        point = it.real, it.imag
        if not helm.can_get(start, cell_at(point)):
            x, y = reachable[np.hypot(*(reachable - point).T).argmin()].tolist()
            point = float(x), float(y)
        if not points or math.dist(point, points[-1]) > 1e-6:
            points.append(point)
    return tuple(points)
