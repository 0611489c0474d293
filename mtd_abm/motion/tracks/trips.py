"""Real trips as tracks on the map's water."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtd_abm.core.arrays import Bools, Floats, Ints, compiled
from mtd_abm.core.errors import InputError
from mtd_abm.environment.geo import NEEDS_REGION
from mtd_abm.environment.grid import World
from mtd_abm.environment.routing import lengths_along, way_round
from mtd_abm.environment.travel import clear_lines, landfall
from mtd_abm.motion.tracks.tracks import Tracks

_LEAST_POINTS = 21
"""So that a trip of few fixes can be bent smoothly."""


class Trips(NamedTuple):
    tracks: Tracks
    """Each departs at time 0."""
    ashore: float
    """The share of them that lay inland or off the map, and was moved to the nearest water."""

    @classmethod
    def of(cls, world: World, trips: Sequence[tuple[str, Floats]]) -> "Trips":
        """Each is a name for messages, and rows of seconds, latitude and longitude."""
        laid, ashore = zip(*(_on_the_water(world, *trip) for trip in trips), strict=True)
        offsets, points = np.cumsum([0, *map(len, laid)]), np.concatenate(laid)
        return cls(Tracks.of(offsets, points, points[offsets[1:] - 1, 0]), float(np.mean(ashore)))

    def sailed(
        self, world: World, numbers: Ints, departs: Floats, paces: Floats, asides: Floats
    ) -> Tracks:
        """These trips, so many times as fast, and moved sideways by so much at mid-passage."""
        offsets, points = self.tracks.take(numbers)[:2]
        if asides.any():
            _bend(world.water, offsets, points, asides)
        counts = np.diff(offsets)
        points[:, 0] = np.repeat(departs, counts) + points[:, 0] / np.repeat(paces, counts)
        return Tracks.of(offsets, points, points[offsets[1:] - 1, 0])


def ashore_caution(share: float) -> list[str]:
    problem = f"{share:.0%} of the tracks lie on this map's land or beyond its edge"
    if share > 0.25:
        raise InputError(f"{problem}; use a finer 'world.land' or cell, or a larger region")
    return [f"{problem}, and were moved to the nearest water"] * (share > 0.02)


def _on_the_water(world: World, name: str, fixes: Floats) -> tuple[Floats, float]:
    """Fixes are joined by straight lines or, where land is in the way, by the shortest way."""
    if world.geo is None:
        raise InputError(NEEDS_REGION)
    fixed = np.column_stack(world.geo.point(fixes[:, 1], fixes[:, 2]))
    for end in (0, -1):
        if not _on_the_map(world, fixed[end]):
            lat, lon = fixes[end, 1:]
            raise InputError(f"{name} is at {lat:.4f}, {lon:.4f}, which is outside the region")
    x, y = fixed[0].tolist()
    if not world.water[sea := world.nearest_sea((x, y))]:
        raise InputError(f"a track starts at {world.named((x, y))}, far inland on this map")
    steps = fixes[:, 0] / world.geo.step
    times = np.union1d(
        steps, np.linspace(0, steps[-1], _LEAST_POINTS * (len(steps) < _LEAST_POINTS))
    )
    given = np.column_stack([np.interp(times, steps, axis) for axis in fixed.T])
    places = world.afloat(given, sea)
    moved = (np.hypot(*(places - given).T) > 1) | ~_on_the_map(world, given)
    points, calm = np.column_stack([times, places]), world.calm
    blocked = np.flatnonzero(~clear_lines(calm.water, calm.cost, places[:-1], places[1:]))
    pieces = np.split(points, blocked + 1)
    detours = [_detour(calm, *points[leg : leg + 2]) for leg in blocked]
    whole = [pieces[0], *itertools.chain(*zip(detours, pieces[1:], strict=True))]
    return np.concatenate(whole), float(moved.mean())


def _detour(world: World, start: Floats, end: Floats) -> Floats:
    """The timed points that lie between these two."""
    way = way_round(world.terrain, (start[1], start[2]), (end[1], end[2]))
    along = lengths_along(way[None])[0]
    return np.column_stack([start[0] + (end[0] - start[0]) * along / (along[-1] or 1), way])[1:-1]


def _on_the_map(world: World, points: Floats) -> Bools:
    return np.asarray(((points > -0.5) & (points < np.subtract(world.size, 0.5))).all(axis=-1))


@compiled
def _bend(water: Bools, offsets: Ints, points: Floats, asides: Floats) -> None:
    """In place, and not at all at the ends. A point stays where moving it would run aground."""
    for track in range(len(asides)):
        first, last = offsets[track], offsets[track + 1] - 1
        east, north = points[last, 1] - points[first, 1], points[last, 2] - points[first, 2]
        scale = asides[track] / max(np.hypot(east, north), 1e-9)
        for k in range(first + 1, last):
            aside = scale * np.sin(np.pi * points[k, 0] / points[last, 0])
            x, y = points[k, 1] - aside * north, points[k, 2] + aside * east
            if (
                landfall(water, points[k - 1, 1], points[k - 1, 2], x, y)[0] == 1
                and landfall(water, x, y, points[k + 1, 1], points[k + 1, 2])[0] == 1
            ):
                points[k, 1], points[k, 2] = x, y
