"""Tracks with no destination: a walk of random headings, and keeping near a place."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from scipy.special import ndtri

from mtd_abm.core import limits
from mtd_abm.core.arrays import Bools, Floats, Ints, compiled
from mtd_abm.core.errors import InputError
from mtd_abm.environment.grid import Option, World
from mtd_abm.environment.travel import furthest_afloat, landfall
from mtd_abm.motion.tracks.tracks import Tracks

_UNDER_WAY = math.sqrt(0.75)
"""The spread of a vessel between normal waypoints, as a share of the waypoints' own."""
_TRIES = 30


def anywhere(world: World, uniforms: Floats) -> Floats:
    """Points spread evenly over the water, by two columns of numbers between 0 and 1."""
    in_column = world.water.sum(axis=1)
    before = in_column.cumsum() - in_column
    wanted = uniforms[:, 0] * world.area
    column = np.searchsorted(before, wanted, "right") - 1
    up = uniforms[:, 1] * in_column[column]
    row = np.flatnonzero(world.water)[before[column] + up.astype(int)] % world.height
    within = np.column_stack([(wanted - before[column]) / in_column[column], up % 1]) - 0.5
    return np.asarray(np.column_stack([column, row]) + 0.9999 * within * world.axes)


def drawn_from(places: Sequence[Option], uniforms: Floats) -> Floats:
    """The point of one of the places, for each number between 0 and 1."""
    chances = np.cumsum([place.chance for place in places])
    points = np.array([place.point for place in places], float)
    return np.asarray(points[np.searchsorted(chances, uniforms * chances[-1])])


def scattered(
    world: World, centres: Floats, spread: float, uniforms: Floats, rng: Generator
) -> Floats:
    """A normal point round each centre. One on land is drawn again; it may be off the map."""
    points = centres + spread * ndtri(uniforms[:, :2]) * world.axes
    for last_try in [False] * _TRIES + [True]:
        cells = np.floor(points + 0.5).astype(np.int64)
        ashore = ((cells >= 0) & (cells < world.size)).all(axis=1)
        ashore[ashore] = ~world.water[tuple(cells[ashore].T)]
        if not ashore.any():
            break
        offsets = spread * rng.standard_normal((ashore.sum(), 2)) * world.axes
        points[ashore] = centres[ashore] + offsets * (not last_try)
    return np.asarray(points)


def walks(
    world: World,
    starts: Floats,
    departs: Floats,
    speeds: Floats,
    headings: Floats,
    spell: float,
    stay: float,
    on_axes: bool,
    rng: Generator,
) -> Tracks:
    """Each holds a heading for a `spell`, or rests. `headings` are the first, in whole turns."""
    if stay == 1 or not world.axes.any():
        return Tracks.through(np.column_stack([departs, starts])[:, None])
    _check_turns(world.horizon / spell, "spell")
    turns = rng.random((len(starts), max(math.ceil(world.horizon / spell), 1)))
    turns[:, 0] = headings
    if not world.axes.all():
        turns = np.floor(2 * turns) / 2 + (world.width == 1) / 4
    elif on_axes:
        turns = np.floor(4 * turns) / 4
    moving = speeds[:, None] * (rng.random(turns.shape) >= stay)
    velocities = moving[..., None] * np.stack(
        [np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns)], -1
    )
    velocities = velocities * world.axes
    return Tracks.of(
        *_walked(world.water, starts, departs, velocities, spell, float(world.horizon))
    )


def rounds(
    world: World,
    centres: Floats,
    spread: float,
    departs: Floats,
    speeds: Floats,
    uniforms: Floats,
    rng: Generator,
) -> Tracks:
    """Each sails from one random point near its centre to the next."""
    _check_turns(world.horizon * speeds.max() / (2 * spread) if spread else 0, "spread")
    starts = scattered(world, centres, spread, uniforms, rng)
    inward = furthest_afloat(world.water, centres, starts)
    cut_off = (inward != starts).any(axis=1)  # off the map, or beyond land
    starts[cut_off] = (centres + rng.random((len(starts), 1)) * (inward - centres))[cut_off]
    widths = np.asarray(spread / _UNDER_WAY * world.axes, float)
    return Tracks.of(
        *_rounds(world.water, centres, starts, departs, speeds, widths, float(world.horizon), rng)
    )


def _check_turns(count: float, key: str) -> None:
    if count > limits.TURNS:
        raise InputError(f"is so small that a track would turn over {limits.TURNS:,} times", key)


@compiled
def _walked(
    water: Bools, starts: Floats, departs: Floats, velocities: Floats, spell: float, horizon: float
) -> tuple[Ints, Floats]:
    """It turns away from a shore as light does from a mirror, which keeps an even spread even."""
    offsets, points = np.zeros(len(starts) + 1, np.int64), [(0.0, 0.0, 0.0)][:0]
    for track in range(len(starts)):
        time, x, y = departs[track], starts[track, 0], starts[track, 1]
        points.append((time, x, y))
        for number in range(velocities.shape[1]):
            east, north, left = velocities[track, number, 0], velocities[track, number, 1], spell
            while left > 1e-9 and time < horizon:
                share, dx, dy = landfall(water, x, y, x + east * left, y + north * left)
                if share > 0:
                    time, x, y = (
                        time + share * left,
                        x + share * left * east,
                        y + share * left * north,
                    )
                    points.append((time, x, y))
                elif left < 1e-6 or (dx and dy):
                    time, share = time + min(left, 1e-3), min(left, 1e-3) / left
                    points.append((time, x, y))
                left *= 1 - share
                east, north = -east if dx else east, -north if dy else north
        offsets[track + 1] = len(points)
    return offsets, np.array(points)


@compiled
def _rounds(
    water: Bools,
    centres: Floats,
    starts: Floats,
    departs: Floats,
    speeds: Floats,
    widths: Floats,
    horizon: float,
    rng: Generator,
) -> tuple[Ints, Floats]:
    offsets, points = np.zeros(len(starts) + 1, np.int64), [(0.0, 0.0, 0.0)][:0]
    for track in range(len(starts)):
        time, x, y = departs[track], starts[track, 0], starts[track, 1]
        points.append((time, x, y))
        while time < horizon and widths.any():
            share, (middle_x, middle_y) = 0.0, centres[track]
            for _ in range(_TRIES):
                # It starts part-way along a leg, or all would head inwards at once.
                along = rng.random() if time == departs[track] else 0.0
                variance = along**2 + (1 - along) ** 2
                pull, scatter = along / variance - 1, (1 - along) / math.sqrt(variance)
                east = pull * (x - middle_x) + scatter * widths[0] * rng.standard_normal()
                north = pull * (y - middle_y) + scatter * widths[1] * rng.standard_normal()
                share = landfall(water, x, y, x + east, y + north)[0]
                length = math.hypot(east, north) / (1 - along)  # a long leg is the likelier
                if share == 1 and (not along or length > 4 * widths.max() * rng.random()):
                    break
            x, y = x + share * east, y + share * north
            time += max(share * math.hypot(east, north), 1e-3 * widths.max()) / speeds[track]
            points.append((time, x, y))
        offsets[track + 1] = len(points)
    return offsets, np.array(points)
