"""Laying a real track on the grid, as a run of neighbouring cells of water."""

import functools
from typing import NamedTuple

import numpy as np
from scipy.ndimage import distance_transform_edt

from mtd_abm.core.arrays import Bools, Floats, Ints
from mtd_abm.core.errors import InputError
from mtd_abm.environment.geo import NEEDS_REGION
from mtd_abm.environment.grid import World
from mtd_abm.environment.travel import can_move, downhill


class Track(NamedTuple):
    times: Floats
    """In steps since it departed."""
    points: Floats
    """[fix, x or y], in cells."""

    @classmethod
    def of(cls, world: World, fixes: Floats, name: str) -> "Track":
        """From rows of seconds, latitude and longitude."""
        if world.geo is None:
            raise InputError(NEEDS_REGION)
        points = np.column_stack(world.geo.point(fixes[:, 1], fixes[:, 2]))
        for end in (0, -1):
            if not _on_the_map(world, points[end]):
                lat, lon = fixes[end, 1:]
                raise InputError(f"{name} is at {lat:.4f}, {lon:.4f}, which is outside the region")
        return cls(fixes[:, 0] / world.geo.step, points)


class Wake(NamedTuple):
    cells: Ints
    times: Floats
    """When it is at the middle of each."""
    ashore: float
    """The share of the track that lay inland or off the map, and was moved to the nearest water."""


def wake_of(world: World, track: Track) -> Wake:
    """Fixes are joined by straight lines or, where land is in the way, by the shortest way."""
    along = np.append(
        0,
        np.abs(np.diff(track.points, axis=0)).max(axis=1).cumsum()
        + 1e-9 * np.arange(1, len(track.times)),
    )
    samples = np.linspace(0, along[-1], int(along[-1]) + 2)
    points = np.column_stack([np.interp(samples, along, axis) for axis in track.points.T])
    x, y = points.round().astype(int).clip(0, np.subtract(world.size, 1)).T
    inland, nearest = _nearest_water(world, _afloat(world, track))
    cells, times = list[tuple[int, int]](), list[float]()
    moments = np.interp(samples, along, track.times).tolist()
    for cell, time in zip(zip(*nearest[:, x, y].tolist(), strict=True), moments, strict=True):
        way = _way(world, cells[-1], cell) if cells else [cell]
        times += np.linspace(times[-1] if times else time, time, len(way) + 1)[1:].tolist()
        cells += way
    if len(cells) == 1:
        cells, times = cells * 2, times * 2
    times[-1] = moments[-1]
    moved = (inland[x, y] > 1.5) | ~_on_the_map(world, points)
    return Wake(np.array(cells) @ (world.height, 1), np.array(times), float(moved.mean()))


def _on_the_map(world: World, points: Floats) -> Bools:
    return np.asarray(((points > -0.5) & (points < np.subtract(world.size, 0.5))).all(axis=-1))


@functools.lru_cache(maxsize=4)
def _nearest_water(world: World, sea: tuple[int, int]) -> tuple[Floats, Ints]:
    distance, nearest = distance_transform_edt(
        np.isinf(world.calm.travel_cost(sea)), return_indices=True
    )
    return distance, nearest


def _way(world: World, start: tuple[int, int], goal: tuple[int, int]) -> list[tuple[int, int]]:
    """The cells after the start."""
    (x, y), dx, dy = start, goal[0] - start[0], goal[1] - start[1]
    if max(abs(dx), abs(dy)) <= 1:
        if can_move(world.water, x, y, dx, dy):
            return [goal] * (goal != start)
        for corner in ((x + dx, y), (x, y + dy)):
            if world.water[corner]:
                return [corner, goal]
    field, way = world.calm.travel_cost(goal), [start]
    while way[-1] != goal:
        way.append(downhill(world.water, world.directions(), field, *way[-1]))
    return way[1:]


def ashore_caution(share: float) -> list[str]:
    problem = f"{share:.0%} of the tracks lie on this map's land or beyond its edge"
    if share > 0.25:
        raise InputError(f"{problem}; use a finer 'world.land' or cell, or a larger region")
    return [f"{problem}, and were moved to the nearest water"] * (share > 0.02)


def _afloat(world: World, track: Track) -> tuple[int, int]:
    """A cell of the water that the track is in."""
    x, y = track.points[0].tolist()
    if not world.water[cell := world.nearest_sea((x, y))]:
        raise InputError(f"a track starts at {world.named((x, y))}, far inland on this map")
    return cell
