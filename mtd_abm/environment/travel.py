"""Least cost by fast marching, and the loops that find a way across the grid."""

import math

import numpy as np
import skfmm
from numpy.typing import NDArray

from mtd_abm.core.arrays import Bools, Floats, Ints, compiled, inlined
from mtd_abm.environment.places import Cell


def least_cost(water: Bools, cost: Floats, origin: Cell, order: int = 1) -> Floats:
    """Solve |grad u| = cost with u = 0 at the origin. Infinite where cut off."""
    # scikit-fmm is silently wrong on arrays that aren't C-contiguous, so both are made afresh.
    front = np.ma.masked_array(np.ones(water.shape), np.ascontiguousarray(~water))
    front[origin] = 0
    solution = skfmm.travel_time(front, np.ascontiguousarray(1 / cost), order=order)
    return np.asarray(np.ma.filled(solution, np.inf), dtype=np.float64)


@inlined
def can_move(water: Bools, x: int, y: int, dx: int, dy: int) -> bool:
    """Whether the move to a neighbour stays on the map, off land and clear of corners."""
    if not (0 <= x + dx < water.shape[0] and 0 <= y + dy < water.shape[1]):
        return False
    return bool(water[x + dx, y + dy] and water[x + dx, y] and water[x, y + dy])


@compiled
def count_moves(water: Bools, directions: Ints, x: int, y: int) -> Floats:
    """The fewest moves from one cell to each of the others."""
    height = water.shape[1]
    moves = np.full(water.shape, np.inf)
    queue = np.empty(water.size, np.int64)
    moves[x, y], queue[0] = 0, x * height + y
    done, queued = 0, 1
    while done < queued:
        x, y = queue[done] // height, queue[done] % height
        done += 1
        for k in range(len(directions)):
            dx, dy = directions[k, 0], directions[k, 1]
            if can_move(water, x, y, dx, dy) and moves[x + dx, y + dy] == np.inf:
                moves[x + dx, y + dy] = moves[x, y] + 1
                queue[queued] = (x + dx) * height + y + dy
                queued += 1
    return moves


@compiled
def downhill(water: Bools, directions: Ints, field: Floats, x: int, y: int) -> Cell:
    """The neighbour that is lowest in the field, or the cell itself if none is lower."""
    lowest = (x, y)
    for k in range(len(directions)):
        dx, dy = directions[k, 0], directions[k, 1]
        if can_move(water, x, y, dx, dy) and field[x + dx, y + dy] < field[lowest]:
            lowest = (x + dx, y + dy)
    return lowest


@inlined
def line_cost(
    water: Bools,
    cost: Floats,
    x0: float,
    y0: float,
    x1: float,
    y1: float,
    room: NDArray[np.int32] | None = None,
) -> float:
    """The cost along a straight line. Infinite if it meets land, even at a corner.

    `room` says how far round each cell the water is all alike, so that it can be crossed at once.
    """
    x, y = int(x0 + 0.5), int(y0 + 0.5)
    dx, dy = (1 if x1 > x0 else -1), (1 if y1 > y0 else -1)
    total = covered = 0.0
    while True:
        if room is not None and room[x, y] > 1:
            leap = min((room[x, y] - 0.01) / max(abs(x1 - x0), abs(y1 - y0), 1e-12), 1 - covered)
            total, covered = total + leap * cost[x, y], covered + leap
            if covered >= 1 - 1e-12:
                return float(total * math.sqrt((x1 - x0) ** 2 + (y1 - y0) ** 2))
            x, y = int(x0 + covered * (x1 - x0) + 0.5), int(y0 + covered * (y1 - y0) + 0.5)
            continue
        next_x = (x + dx / 2 - x0) / (x1 - x0) if x1 != x0 else np.inf
        next_y = (y + dy / 2 - y0) / (y1 - y0) if y1 != y0 else np.inf
        leaves = min(next_x, next_y, 1.0)
        total += (leaves - covered) * cost[x, y]
        covered = leaves
        if covered >= 1:
            return float(total * math.sqrt((x1 - x0) ** 2 + (y1 - y0) ** 2))
        across_x = dx if next_x <= leaves + 1e-9 else 0
        across_y = dy if next_y <= leaves + 1e-9 else 0
        if not can_move(water, x, y, across_x, across_y):
            return np.inf
        x, y = x + across_x, y + across_y


@inlined
def landfall(water: Bools, x0: float, y0: float, x1: float, y1: float) -> tuple[float, int, int]:
    """The share of a line that can be sailed, and the move (dx, dy) that land or the edge bars.

    It stops just short. With nothing in the way the share is 1, and the move is (0, 0).
    """
    x, y = int(x0 + 0.5), int(y0 + 0.5)
    dx, dy = (1 if x1 > x0 else -1), (1 if y1 > y0 else -1)
    while True:
        next_x = (x + dx / 2 - x0) / (x1 - x0) if x1 != x0 else np.inf
        next_y = (y + dy / 2 - y0) / (y1 - y0) if y1 != y0 else np.inf
        leaves = min(next_x, next_y)
        if leaves > 1 + 1e-9:
            return 1.0, 0, 0
        across_x = dx if next_x <= leaves + 1e-9 else 0
        across_y = dy if next_y <= leaves + 1e-9 else 0
        if not can_move(water, x, y, across_x, across_y):
            return max(leaves - 1e-4 / max(abs(x1 - x0), abs(y1 - y0)), 0.0), across_x, across_y
        x, y = x + across_x, y + across_y


@compiled
def furthest_afloat(water: Bools, starts: Floats, ends: Floats) -> Floats:
    """How far each straight line gets, as a point."""
    reached = ends.copy()
    for k in range(len(ends)):
        share = landfall(water, starts[k, 0], starts[k, 1], ends[k, 0], ends[k, 1])[0]
        for axis in range(2 if share < 1 else 0):
            reached[k, axis] = starts[k, axis] + share * (ends[k, axis] - starts[k, axis])
    return reached


@compiled
def clear_lines(water: Bools, cost: Floats, starts: Floats, ends: Floats) -> Bools:
    """Whether each straight line, from a row of `starts` to that row of `ends`, avoids land."""
    clear = np.empty(len(ends), np.bool_)
    for k in range(len(ends)):
        price = line_cost(water, cost, starts[k, 0], starts[k, 1], ends[k, 0], ends[k, 1])
        clear[k] = price < np.inf
    return clear


@compiled
def in_sight(
    water: Bools, cost: Floats, x: float, y: float, west: int, south: int, east: int, north: int
) -> Bools:
    seen = np.zeros((east - west, north - south), np.bool_)
    for column in range(max(west, 0), min(east, water.shape[0])):
        for row in range(max(south, 0), min(north, water.shape[1])):
            price = line_cost(water, cost, x, y, float(column), float(row))
            seen[column - west, row - south] = price < np.inf
    return seen


@compiled
def next_turn(
    water: Bools, cost: Floats, directions: Ints, field: Floats, x: float, y: float, any_angle: bool
) -> Cell:
    """The farthest cell on the way down the field that a straight line reaches as cheaply."""
    way = [(int(x + 0.5), int(y + 0.5))]
    spent = [line_cost(water, cost, x, y, float(way[0][0]), float(way[0][1]))]
    while True:
        ax, ay = way[-1]
        bx, by = downhill(water, directions, field, ax, ay)
        if bx == ax and by == ay:
            break
        way.append((bx, by))
        spent.append(spent[-1] + math.hypot(bx - ax, by - ay) * (cost[ax, ay] + cost[bx, by]) / 2)
    for k in range(len(way) - 1, 0, -1):
        bx, by = way[k]
        allowed = any_angle or bx == x or by == y
        if allowed and line_cost(water, cost, x, y, float(bx), float(by)) <= spent[k] * (1 + 1e-9):
            return way[k]
    return way[0]
