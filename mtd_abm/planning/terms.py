"""What binds a searcher besides its speed: what it can see, hazards, and its fuel."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mtd_abm.core.arrays import Bools, Floats, compiled
from mtd_abm.core.caching import kept_by
from mtd_abm.environment.fuel import Fuel
from mtd_abm.environment.grid import World
from mtd_abm.environment.patch import Box
from mtd_abm.environment.places import cell_at
from mtd_abm.environment.shapes import Shape
from mtd_abm.planning.graph import check_size
from mtd_abm.planning.lattice import Lattice
from mtd_abm.sensing import SensorFootprint


class Terms(NamedTuple):
    """An empty array stands for no limit of that kind."""

    sight: Bools = np.zeros((0, 0, 0, 0), bool)
    """[x, y, dx, dy]: of the cells round each cell, those where a detection counts."""
    blind_at: tuple[int, int] = (-1, -1)
    tolls: Floats = np.zeros((0, 0, 0))
    """[step, x, y]: the loss from a step spent in a cell. The last holds for later steps."""
    home: Floats = np.zeros((0, 0))
    """[x, y]: the stages that it takes to get back to base."""
    leash: Floats = np.zeros(0)
    """For each number of steps gone by, how many stages from base it may be."""


@compiled
def has_fees(terms: Terms) -> bool:
    return len(terms.tolls) > 0 or len(terms.home) > 0


@compiled
def fee(terms: Terms, begin: int, end: int, x: int, y: int, dx: int, dy: int) -> float:
    """For the stage between two steps that ends at (x, y), after the move (dx, dy)."""
    if len(terms.home) and terms.home[x, y] > terms.leash[end]:
        return np.inf
    if len(terms.tolls) == 0:
        return 0.0
    total, points = 0.0, max(abs(dx), abs(dy), end - begin)
    for point in range(points):
        step = min(end - 1 - point * (end - begin) // points, len(terms.tolls) - 1)
        column, row = int(x - dx * point / points + 0.5), int(y - dy * point / points + 0.5)
        total += terms.tolls[step, column, row]
    return total * (end - begin) / points


@compiled
def sees(terms: Terms, x: int, y: int, dx: int, dy: int) -> bool:
    """Whether a detection counts, from (x, y), in the cell that is (dx, dy) away."""
    sight = terms.sight
    return len(sight) == 0 or bool(sight[x, y, dx + sight.shape[2] // 2, dy + sight.shape[3] // 2])


@kept_by(lambda footprint, *_: footprint, 8)
def sight_of(footprint: SensorFootprint, sector: Shape | None, shape: tuple[int, int]) -> Bools:
    world, (across, up) = footprint.world, (shape[0] // 2, shape[1] // 2)
    if not footprint.blocked and sector is None:
        return Terms().sight
    check_size(world.water.size * shape[0] * shape[1])
    counts = np.ones(world.size, bool) if sector is None else sector.covers(world.size)
    sight = sliding_window_view(np.pad(counts, ((across,), (up,))), shape).copy()
    for x, y in np.argwhere(world.water).tolist() if footprint.blocked else ():
        sight[x, y] &= world.in_sight((x, y), Box(x - across, y - up, x + across + 1, y + up + 1))
    return sight


def tolls_of(world: World, caution: float, steps: range) -> Floats:
    if not caution or not (world.changing or world.cost.max() > 1):
        return Terms().tolls
    steps = steps if world.changing else steps[:1]
    check_size(len(steps) * world.water.size)
    return np.array([caution * np.maximum(world.at(step).cost - 1, 0) for step in steps])


def stages_home(lattice: Lattice, fuel: Fuel) -> Floats:
    stages = np.full(lattice.legal.shape[1:], np.inf)
    stages[cell_at(fuel.base)] = 0
    for count in itertools.count(1):
        near = np.zeros(stages.shape, bool)
        for offset, legal in zip(lattice.offsets, lattice.legal, strict=True):
            near |= legal & np.roll(stages == count - 1, -offset, (0, 1))
        if not (near := near & np.isinf(stages)).any():
            break
        stages[near] = count
    return stages


def sorties(fuel: Fuel, period: int, away: int, stages: int, most: int) -> Iterator[Floats]:
    """Up to `most` timetables to choose from: how far from base it may be after each stage.

    It is `away` stages from base now. Every sortie after the first is as long as its fuel allows.
    """
    out, rest = fuel.endurance // period, -(-fuel.refuel // period)
    cycle = [*range(out - 1, -1, -1), *[0] * rest] or [0]
    if away:
        first = max(0 if fuel.homing else fuel.left // period, away)
        openings = [[*range(first - 1, -1, -1), *[0] * rest]]
    else:
        soonest = -(-(fuel.refuel - fuel.rested) // period) * (fuel.left < fuel.endurance)
        delays = np.linspace(0, min(len(cycle), stages), most, endpoint=False)
        openings = [[0] * (soonest + delay) for delay in np.unique(delays.astype(int))]
    for opening in openings:
        yield np.fromiter(itertools.chain(opening, itertools.cycle(cycle)), float, stages)
