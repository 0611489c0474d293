"""Routes with a stated spread, whatever the size of a cell.

The target makes for its goal along the cheapest way, and wanders across that way as it goes. With a
variance of D for each cell made good, a passage of length L is a Brownian bridge, whose variance at
mid-passage is D L / 4.
"""

import numpy as np
from numpy.typing import NDArray

from mtd_abm.core.arrays import Floats
from mtd_abm.environment.grid import World
from mtd_abm.environment.places import Cell
from mtd_abm.environment.travel import least_cost
from mtd_abm.motion.chains.legs import Leg, Start
from mtd_abm.motion.chains.routes import upwind_slope

Headings = NDArray[np.complex128]
_Shares = dict[tuple[int, int], Floats]

_WIDEST = 5
"""Cells that lie more standard deviations than this off the way are left out."""
GRID_WANDER = 0.2
"""The most variance, for each cell made good, that comes of having only eight directions."""


def wander_for(spread: float, length: float) -> float:
    return 4 * spread**2 / max(length, 1)


def lane(world: World, start: Start, goal: Cell, wander: float) -> Leg:
    """It leaves out the cells that a target from this start would all but never visit."""
    to_goal, slopes = _field(world, goal)
    farthest = to_goal.ravel()[start.cells].max()
    from_start = world.travel_cost(world.cell(start.cells[0])) if len(start.cells) == 1 else 0
    slack = _WIDEST**2 * (wander + GRID_WANDER) / 2 + 0.03 * farthest + 3
    region = to_goal + from_start <= farthest + slack
    x, y = np.nonzero(region & (to_goal > 0))
    slope = slopes[x, y]
    heading: Headings = np.asarray(-slope / np.abs(slope), complex)
    distance = to_goal[x, y] / world.cost[x, y]

    onward = _as_moves(heading)
    # Near its goal it steadies, or it would circle round and never get in.
    wanted = np.minimum(wander, distance / 2) - _variance_across(onward, heading)
    aside = [_as_moves(np.multiply(heading, side)) for side in (1j, -1j)]
    rate = wanted.clip(0) / (2 * _variance_across(aside[0], heading))
    can = {move: (world.open_towards(*move))[x, y] for move in onward}
    inside = {(dx, dy): np.roll(region, (-dx, -dy), (0, 1))[x, y] for dx, dy in onward}
    for dx, dy in [it for it in onward if all(it)]:  # round a corner, by one side or the other
        barred = onward[dx, dy] * ~can[dx, dy]
        onward[dx, 0], onward[0, dy] = onward[dx, 0] + barred, onward[0, dy] + barred

    sources, targets, weights, progress = [], [], [], []
    for (dx, dy), share in onward.items():
        weight = (share + rate * (aside[0][dx, dy] + aside[1][dx, dy])) * (
            can[dx, dy] & inside[dx, dy]
        )
        used, move = weight > 1e-12, (dx + 1j * dy) / heading
        sources.append((x * world.height + y)[used])
        targets.append(sources[-1] + dx * world.height + dy)
        weights.append(weight[used])
        progress.append((distance - np.abs(distance - move))[used])
    cells, rates = np.concatenate(sources), np.concatenate(weights)
    return Leg(
        cells,
        np.concatenate(targets),
        chances=rates / np.bincount(cells, rates)[cells],
        start=start,
        ends=np.array([world.index(goal)]),
        progress=np.concatenate(progress),
        least_progress=0.6 / (1 + wander),
    )


def _field(world: World, goal: Cell) -> tuple[Floats, Headings]:
    """The cost to the goal, and its slope. To first order, it has valleys that draw routes in."""
    for order in (2, 1):  # beside a steep hazard, a second-order field can have a pit
        cost = least_cost(world.water, world.cost, goal, order)
        slopes = upwind_slope(cost) + 1j * upwind_slope(cost.T).T
        if np.count_nonzero((slopes == 0) & world.water & ~np.isinf(cost)) == 1 and cost.min() == 0:
            break
    return cost, np.asarray(slopes, complex)


def _as_moves(heading: Headings) -> _Shares:
    """Each unit vector as so much of the two moves on either side of it."""
    east, north = heading.real, heading.imag
    diagonal = np.minimum(np.abs(east), np.abs(north))
    shares: _Shares = {}
    for sign in (1, -1):
        shares[sign, 0] = (sign * east - diagonal).clip(0)
        shares[0, sign] = (sign * north - diagonal).clip(0)
        for other in (1, -1):
            shares[sign, other] = diagonal * ((sign * east > 0) & (other * north > 0))
    return shares


def _variance_across(shares: _Shares, heading: Headings) -> Floats:
    return np.asarray(
        sum(it * ((dx + 1j * dy) / heading).imag ** 2 for (dx, dy), it in shares.items())
    )
