"""A searcher as the planner sees it: in stages, each a straight move from one cell to another."""

import itertools
import math
from typing import NamedTuple

import numpy as np

from mtd_abm.core.arrays import Bools, Floats, Ints
from mtd_abm.core.caching import kept_by
from mtd_abm.environment.grid import Frame, World
from mtd_abm.environment.kinematics import Cruising, Jumping, Kinematics
from mtd_abm.environment.patch import Patch
from mtd_abm.environment.travel import clear_lines
from mtd_abm.planning.graph import check_size
from mtd_abm.sensing import SensorFootprint

_LEAST_SHARE_OF_SPEED = 0.82
"""A stage lasts long enough that, on every heading, some cell's centre is this far along."""
_MOST_MOVES = 64


class Lattice(NamedTuple):
    period: int
    """The steps in a stage."""
    offsets: Ints
    """The moves, shortest first. A searcher that jumps has none."""
    legal: Bools
    """[move, x, y]: whether the move may leave this cell; for jumps, whether one may land there."""
    misses: Floats
    """[move, step of the stage, slot, x, y], centred on the cell where the move ends."""
    glimpses: Floats
    """[slot, x, y]: roughly, what a searcher at rest detects. For guesses, not for results."""


@kept_by(lambda _, footprint, __: footprint, 32)
def lattice_of(kinematics: Kinematics, footprint: SensorFootprint, slots: int) -> Lattice:
    world = kinematics.world
    period, offsets = _moves(kinematics)
    legal = (
        world.water[None]
        if isinstance(kinematics, Jumping)
        else np.array([_legal(world, offset) for offset in offsets])
    )
    misses = _misses(
        kinematics, footprint, slots, period, offsets if len(offsets) else np.zeros((1, 2), int)
    )
    glimpses = 1 - misses[0, 0]
    across, up = (
        np.flatnonzero(glimpses.max(axis=(0, other)) >= 0.01 * glimpses.max()) for other in (2, 1)
    )
    glimpses = glimpses[:, across[0] : across[-1] + 1, up[0] : up[-1] + 1]
    return Lattice(period, offsets, legal.copy(), misses, glimpses.copy())


def _moves(kinematics: Kinematics) -> tuple[int, Ints]:
    if isinstance(kinematics, Jumping):
        return 1, np.zeros((0, 2), np.int64)
    if not isinstance(kinematics, Cruising):
        return 1, shortest_first(np.vstack([[0, 0], kinematics.directions]))
    on_axes = not kinematics.any_angle or 1 in kinematics.world.size
    angles = np.zeros(1) if on_axes else np.linspace(0, math.pi / 4, 10)
    for period in itertools.count(math.ceil(1 / kinematics.speed - 1e-9)):
        radius = period * kinematics.speed + 1e-9
        offsets = offsets_within(radius, (2 * math.ceil(radius),) * 2)
        progress = (offsets @ [np.cos(angles), np.sin(angles)]).max(axis=0)
        if progress.min() >= _LEAST_SHARE_OF_SPEED * radius:
            break
    offsets = offsets_within(radius, kinematics.world.size)
    return period, _thinned(offsets[(offsets.prod(axis=1) == 0) | kinematics.any_angle], radius)


def offsets_within(radius: float, size: tuple[int, int]) -> Ints:
    across, up = (min(int(radius), length - 1) for length in size)
    offsets = np.mgrid[-across : across + 1, -up : up + 1].reshape(2, -1).T
    return shortest_first(offsets[np.hypot(*offsets.T) <= radius])


def shortest_first(offsets: Ints) -> Ints:
    return np.ascontiguousarray(offsets[np.argsort(np.hypot(*offsets.T), kind="stable")], np.int64)


def _thinned(offsets: Ints, radius: float) -> Ints:
    """For a fast searcher: the neighbours, and the moves nearest to three rings of 16 headings."""
    if len(offsets) <= _MOST_MOVES:
        return offsets
    rings = np.outer([1 / 3, 2 / 3, 1], radius * np.exp(2j * math.pi * np.arange(16) / 16)).ravel()
    points = offsets @ [1, 1j]
    nearest = [int(np.abs(points - wanted).argmin()) for wanted in rings]
    return offsets[np.union1d(nearest, np.flatnonzero(np.abs(points) < 1.5))]


def _legal(world: World, offset: Ints) -> Bools:
    starts = np.argwhere(world.water)
    ends = starts + offset
    on_map = ((ends >= 0) & (ends < world.size)).all(axis=1)
    starts, ends = starts[on_map], ends[on_map]
    legal = np.zeros(world.size, bool)
    legal[tuple(starts.T)] = clear_lines(
        world.water, world.cost, starts.astype(float), ends.astype(float)
    )
    return legal


def _misses(
    kinematics: Kinematics, footprint: SensorFootprint, slots: int, period: int, offsets: Ints
) -> Floats:
    """Sail each move in open water, with the same kinematics and sensor as in an episode."""
    margins = np.minimum(
        footprint.radius + np.abs(offsets).max(axis=0), np.subtract(kinematics.world.size, 1)
    )
    centre, shape = (int(margins[0]), int(margins[1])), tuple(2 * margins + 1)
    check_size(len(offsets) * period * slots * math.prod(shape))
    sea = World(np.ones(shape, bool), {}, frame=Frame(None, kinematics.world.horizon))
    sailor, eye = kinematics.on(sea), SensorFootprint(footprint.sensor, sea)
    misses = np.ones((len(offsets), period, slots, *shape))
    for move, (dx, dy) in enumerate(offsets.tolist()):
        courses = sailor.follow((centre[0] - dx, centre[1] - dy), [centre] * period)
        for phase, course in enumerate(courses):
            for slot in range(slots):
                Patch(0, 0, misses[move, phase, slot]).multiply(eye.misses(course))
    return misses
