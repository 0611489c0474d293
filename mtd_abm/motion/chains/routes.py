"""Legs along nearly cheapest routes: Eq. 1-4 of the RBE paper, and ways to turn off them."""

import dataclasses
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.ndimage import maximum_filter

from mtd_abm.core.arrays import Bools, Floats, Ints, compiled
from mtd_abm.core.caching import kept_by
from mtd_abm.core.errors import InputError
from mtd_abm.environment.grid import Moves, World
from mtd_abm.environment.places import Cell
from mtd_abm.environment.travel import can_move
from mtd_abm.motion.chains.legs import Leg, Start

Homing = Callable[[World, Start, Cell], Leg]

_RAREST_VISIT = 1e-20
"""Cells that fewer routes than this pass through are left out of the chain."""
_NOTICED_DETOUR = 0.25
"""A hazard that changes the cost of the way on by less than this isn't in the way."""


@kept_by(lambda world, *_: world, 12)
def passage(world: World, origin: Cell, destination: Cell, moves: Moves) -> Leg:
    """Walk backwards from the destination by Eq. 3, then turn the walk around by Bayes' rule."""
    visits, sources, targets, traffic = _walk(world, Start.at(world, destination), origin, moves)
    return Leg(
        sources,
        targets,
        chances=traffic / visits[sources],
        start=Start.at(world, origin),
        ends=np.array([world.index(destination)]),
        traffic=traffic,
    )


def homing(world: World, start: Start, goal: Cell, moves: Moves) -> Leg:
    """Eq. 3's own walk down the cost to a goal, which can begin anywhere."""
    _, targets, sources, traffic = _walk(world, start, goal, moves)
    return Leg(
        sources,
        targets,
        chances=traffic / np.bincount(sources, traffic)[sources],
        start=start,
        ends=np.array([world.index(goal)]),
        traffic=traffic,
    )


def cut_short(leg: Leg, beyond: Bools) -> tuple[Leg, Start]:
    """The leg until it first gets to one of these cells, and where that can happen."""
    kept = ~beyond[leg.sources]
    inflow = np.bincount(leg.targets[kept], _traffic(leg)[kept], len(beyond)).astype(float)
    inflow[leg.start.cells] += leg.start.chances
    ends = np.flatnonzero(beyond & (inflow > 0))
    turn = np.maximum(inflow[ends] / inflow[ends].sum(), _RAREST_VISIT)
    return dataclasses.replace(_moves_of([(leg, kept)]), ends=ends), Start(ends, turn)


def in_weather(leg: Leg, goal: Cell, world: World, step: int, home: Homing) -> Leg:
    """The leg's own moves, except where a changing hazard is now in the way, or it has none."""
    usual, now = world.travel_cost(goal), world.at(step)
    basin = np.isfinite(usual)
    change = np.subtract(now.travel_cost(goal), usual, where=basin, out=np.zeros(world.size))
    undisturbed = maximum_filter(np.abs(change), 3).ravel() < _NOTICED_DETOUR
    detour = home(now, Start(np.flatnonzero(basin), np.ones(basin.sum()) / basin.sum()), goal)
    detour = dataclasses.replace(detour, traffic=np.zeros(len(detour.sources)))
    own = undisturbed[leg.sources]
    return _moves_of([(leg, own), (detour, ~np.isin(detour.sources, leg.sources[own]))])


def _moves_of(parts: list[tuple[Leg, Bools]]) -> Leg:
    """The first leg, with just these moves of each."""
    legs = [(dataclasses.replace(leg, traffic=_traffic(leg)), kept) for leg, kept in parts]
    fields: dict[str, Any] = {
        name: np.concatenate([getattr(leg, name)[kept] for leg, kept in legs])
        for name in ("sources", "targets", "chances", "traffic")
    }
    return dataclasses.replace(parts[0][0], **fields)


def _traffic(leg: Leg) -> Floats:
    return leg.chances if leg.traffic is None else leg.traffic


def _walk(
    world: World, start: Start, root: Cell, moves: Moves
) -> tuple[Floats, Ints, Ints, Floats]:
    """From the start, down the cost to the root: visits, and each move's lower and upper cell."""
    cost = world.travel_cost(root)
    nearer = np.flatnonzero(cost <= cost.ravel()[start.cells].max())
    falling = nearer[np.argsort(-cost.ravel()[nearer], kind="stable")]
    visits = np.bincount(start.cells, start.chances, cost.size).astype(float)
    visits, lower, upper, traffic = _walk_back(
        world.water, world.directions(moves), cost, falling, visits
    )
    if abs(visits[world.index(root)] - 1) > 1e-9:
        raise InputError("the costs on this route are too far apart to compute it; lower them")
    kept = visits[lower] > 0
    return visits, lower[kept], upper[kept], traffic[kept]


@compiled
def _walk_back(
    water: Bools, directions: Ints, cost: Floats, falling: Ints, visits: Floats
) -> tuple[Floats, Ints, Ints, Floats]:
    """The chance that the backward walk visits each cell, and that it uses each forward move.

    `visits` comes in as the chance that the walk starts in each cell.
    """
    height = water.shape[1]
    drops = np.zeros(len(directions))
    sources, targets, traffic = [0][:0], [0][:0], [0.0][:0]  # typed, empty lists
    for cell in falling:
        if visits[cell] < _RAREST_VISIT:
            visits[cell] = 0
            continue
        x, y = cell // height, cell % height
        for k in range(len(directions)):
            dx, dy = directions[k, 0], directions[k, 1]
            legal = can_move(water, x, y, dx, dy)
            drops[k] = max(cost[x, y] - cost[x + dx, y + dy], 0.0) if legal else 0.0
        for k in range(len(directions)):
            if drops[k] > 0:
                neighbour = cell + directions[k, 0] * height + directions[k, 1]
                sources.append(neighbour)
                targets.append(cell)
                traffic.append(visits[cell] * drops[k] / drops.sum())
                visits[neighbour] += traffic[-1]
    return visits, np.array(sources), np.array(targets), np.array(traffic)
