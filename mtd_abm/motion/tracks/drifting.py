"""Carrying drifters through a current and a wind."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from mtd_abm.core.arrays import Bools, Floats, Ints, compiled, inlined
from mtd_abm.environment.flows import Velocities, VelocityField
from mtd_abm.environment.grid import World
from mtd_abm.environment.travel import landfall
from mtd_abm.motion.tracks.tracks import Tracks

_SHORTEST, _LONGEST = 600, 1800
"""A drift is integrated in intervals of between so many seconds."""
_IN_A_STEADY_FLOW, _IN_A_VARIED_FLOW = 15, 100
"""Within those limits, it has about so many."""


class Windage(NamedTuple):
    """Leeway in the wind's own frame: the real axis is downwind, and the imaginary to its left."""

    slopes: Velocities
    """[drifter, side]: as a share of the wind's speed. It starts on its first side."""
    offsets: Velocities
    jibes: float = 0.0
    """The rate, for each step, at which it changes sides."""


class Sea(NamedTuple):
    current: VelocityField
    wind: VelocityField
    eddies: float
    """The variance that they add along each axis in a step."""
    strands: bool
    pace: float
    """A factor in every velocity."""


def drifted(
    world: World,
    sea: Sea,
    windage: Windage,
    starts: Floats,
    released: Floats,
    span: float,
    rng: Generator,
) -> Tracks:
    """A drifter ends where it leaves the map or the data. `span` is the longest drift, in steps."""
    is_varied = not (sea.current.is_steady and sea.wind.is_steady)
    count = _IN_A_VARIED_FLOW if is_varied else _IN_A_STEADY_FLOW
    interval = min(max(span / count, world.steps_in(_SHORTEST)), world.steps_in(_LONGEST))
    on_the_map = starts.clip(-0.4999, np.subtract(world.size, 0.5001))
    outside = (on_the_map != starts).any(axis=1)
    offsets, points, ends = _drifted(
        world.water,
        sea,
        windage,
        on_the_map,
        released,
        outside,
        interval,
        float(world.horizon),
        is_varied,
        rng,
    )
    tracks = Tracks.of(offsets, points, ends)
    return tracks._replace(appears=np.where(ends <= 0, np.inf, -np.inf))


@inlined
def _flow(times: Floats, frames: Velocities, time: float, x: float, y: float) -> complex:
    """Linear in time, and between the cells' centres. Cells with no data are left out."""
    _, width, height = frames.shape
    if frames.size == 1:
        return complex(frames[0, 0, 0])
    frame, last, later = 0, len(times) - 1, 0.0
    while last - frame > 1:
        middle = (frame + last) // 2
        frame, last = (middle, last) if times[middle] <= time else (frame, middle)
    if last > frame:
        later = min(max((time - times[frame]) / (times[last] - times[frame]), 0.0), 1.0)
    x, y = min(max(x, 0.0), width - 1.0), min(max(y, 0.0), height - 1.0)
    total, weights = 0j, 0.0
    for column in range(int(x), min(int(x) + 2, width)):
        for row in range(int(y), min(int(y) + 2, height)):
            value = complex(frames[frame, column, row])
            if later:
                value += later * (frames[last, column, row] - value)
            if not math.isnan(value.real):
                weight = (1 - abs(x - column)) * (1 - abs(y - row))
                total, weights = (
                    total + complex(weight * value.real, weight * value.imag),
                    weights + weight,
                )
    return total * (1 / weights) if weights > 0.01 else complex(np.nan, np.nan)


@compiled
def _drifted(
    water: Bools,
    sea: Sea,
    windage: Windage,
    starts: Floats,
    released: Floats,
    outside: Bools,
    interval: float,
    horizon: float,
    is_varied: bool,
    rng: Generator,
) -> tuple[Ints, Floats, Floats]:
    """By the midpoint rule if the flow `is_varied`, with the eddies as a random walk."""
    (current_times, currents, _), (wind_times, winds, _) = sea.current, sea.wind
    (width, height), count, (slopes, leeways, _) = water.shape, 0, windage
    intervals = int(((horizon - released) / interval + 3).sum())
    points = np.empty((intervals if sea.strands else 2 * intervals, 3))
    offsets, ends = np.zeros(len(starts) + 1, np.int64), np.full(len(starts), np.inf)
    for track in range(len(starts)):
        time, x, y, side = released[track], starts[track, 0], starts[track, 1], 0
        jibe = time + rng.standard_exponential() / windage.jibes if windage.jibes else np.inf
        if outside[track]:
            ends[track] = time
        afloat = not outside[track]
        while True:
            points[count, 0], points[count, 1], points[count, 2] = time, x, y
            count += 1
            if not afloat or time >= horizon - 1e-9:
                break
            takes, velocity = min(interval, horizon - time), 0j
            if jibe < time + takes / 2:
                side, jibe = 1 - side, jibe + rng.standard_exponential() / windage.jibes
            for stage in range(1 + is_varied):
                half = stage * takes / 2
                at_x, at_y = x + half * velocity.real, y + half * velocity.imag
                wind = _flow(wind_times, winds, time + half, at_x, at_y)
                velocity = _flow(current_times, currents, time + half, at_x, at_y)
                velocity += slopes[track, side] * wind
                force = math.sqrt(wind.real**2 + wind.imag**2)
                if force > 0:
                    velocity += leeways[track, side] * wind * (1 / force)
                velocity *= sea.pace
                if math.isnan(velocity.real):
                    break
            if math.isnan(velocity.real):
                ends[track] = time
                break
            scatter = math.sqrt(sea.eddies * takes)
            east = (takes * velocity.real + scatter * rng.standard_normal()) * (width > 1)
            north = (takes * velocity.imag + scatter * rng.standard_normal()) * (height > 1)
            share, dx, dy = landfall(water, x, y, x + east, y + north)
            x, y = x + share * east, y + share * north
            leaves = not (0 <= int(x + 0.5) + dx < width and 0 <= int(y + 0.5) + dy < height)
            afloat = share == 1 or not (leaves or sea.strands)
            if afloat and share < 1:  # it slides along the shore for the rest of the interval
                if share > 0:
                    points[count, 0], points[count, 1], points[count, 2] = (
                        time + share * takes,
                        x,
                        y,
                    )
                    count += 1
                east, north = (1 - share) * east * (dx == 0), (1 - share) * north * (dy == 0)
                along = landfall(water, x, y, x + east, y + north)[0]
                x, y = x + along * east, y + along * north
            time += takes if afloat else max(share * takes, 1e-9)
            if leaves:
                ends[track] = time
        offsets[track + 1] = count
    return offsets, points[:count], ends
