"""Nearly optimal routes between ports: Eq. 1-4 of the RBE paper."""

import dataclasses
import functools
from collections.abc import Iterator
from typing import Annotated

import numpy as np
from pydantic import Field

from mtd_abm.core.arrays import Bools, Floats, Ints, compiled
from mtd_abm.core.errors import InputError, under
from mtd_abm.core.settings import Listed
from mtd_abm.motion.assembly import assemble
from mtd_abm.motion.base import Motion
from mtd_abm.motion.chain import Chain
from mtd_abm.motion.legs import Leg, Start
from mtd_abm.world.grid import Moves, World
from mtd_abm.world.places import Cell, Places
from mtd_abm.world.shapes import Hazard
from mtd_abm.world.travel import can_move

_RAREST_VISIT = 1e-20
"""Cells that fewer routes than this pass through are left out of the chain."""


class Transit(Motion, name="transit", reacts=False, random=False):
    """A passage from an origin to a destination, by a nearly cheapest route."""

    origin: Annotated[Places, Field(alias="from")]
    """A place, or weights over ports."""
    to: Places
    """A place, or weights over ports. It is drawn independently of the origin."""
    avoids: Listed[Hazard] = ()
    """Areas that this target alone treats as hazards."""
    moves: Moves = 8
    """Whether it moves to 8 neighbours or to 4."""

    def legs(self, world: World) -> Iterator[Leg]:
        with under("from"):
            origins = world.options(self.origin)
        with under("to"):
            destinations = world.options(self.to)
        with under("avoids"):
            world = world.with_hazards(self.avoids)
        for origin in origins:
            for destination in destinations:
                if np.isinf(world.travel_cost(origin.cell)[destination.cell]):
                    problem = f"no route by water leads from {origin.name} to {destination.name}"
                    raise InputError(problem, "to", *[destination.name] * isinstance(self.to, dict))
                yield dataclasses.replace(
                    _routes(world, origin.cell, destination.cell, self.moves),
                    weight=origin.chance * destination.chance,
                    destination=destination.name,
                )

    def choices(self, world: World) -> Chain:
        """Any way by water, with waits, from any of its origins to any of its destinations."""
        headings = {(int(dx), int(dy)): 0.1 for dx, dy in world.directions(self.moves)}
        ends = np.array([world.index(option.cell) for option in world.options(self.to)])
        leg = dataclasses.replace(Leg.from_headings(world, headings, self.origin), ends=ends)
        return assemble(world, [leg], None, self._window())


@functools.lru_cache(maxsize=12)
def _routes(world: World, origin: Cell, destination: Cell, moves: Moves) -> Leg:
    """Walk backwards from the destination by Eq. 3, then turn the walk around by Bayes' rule."""
    cost = world.travel_cost(origin)
    nearer = np.flatnonzero(cost <= cost[destination])
    falling = nearer[np.argsort(-cost.ravel()[nearer], kind="stable")]
    visits, sources, targets, traffic = _walk_back(
        world.water, world.directions(moves), cost, falling, world.index(destination)
    )
    if abs(visits[world.index(origin)] - 1) > 1e-9:
        raise InputError("the costs on this route are too far apart to compute it; lower them")
    kept = visits[sources] > 0
    sources, targets, traffic = sources[kept], targets[kept], traffic[kept]
    return Leg(
        sources,
        targets,
        chances=traffic / visits[sources],
        start=Start.at(world, origin),
        ends=np.array([world.index(destination)]),
        progress=_progress(cost, sources, targets),
        traffic=traffic,
    )


@compiled
def _walk_back(
    water: Bools, directions: Ints, cost: Floats, falling: Ints, destination: int
) -> tuple[Floats, Ints, Ints, Floats]:
    """The chance that the backward walk visits each cell, and that it uses each forward move."""
    height = water.shape[1]
    visits, drops = np.zeros(water.size), np.zeros(len(directions))
    visits[destination] = 1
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


def _progress(cost: Floats, sources: Ints, targets: Ints) -> Floats:
    """Each move's length along the cheapest route through it, which leaves out the zigzag."""
    rise = np.stack([_upwind_slope(cost), _upwind_slope(cost.T).T]).reshape(2, -1)
    heading = _unit(_unit(rise[:, sources]) + _unit(rise[:, targets]))
    move = np.subtract(np.divmod(targets, cost.shape[1]), np.divmod(sources, cost.shape[1]))
    return np.asarray((move * heading).sum(axis=0))


def _upwind_slope(cost: Floats) -> Floats:
    """The slope along the first axis, taken on the side that the front came from."""
    padded = np.pad(cost, ((1, 1), (0, 0)), constant_values=np.inf)
    here = np.where(np.isfinite(cost), cost, 0)
    from_below, from_above = (np.maximum(here - side, 0) for side in (padded[:-2], padded[2:]))
    return np.where(from_below >= from_above, from_below, -from_above)


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.hypot(*vectors), 1e-300))
