"""Compiled passes over a timeline."""

import numpy as np
from numpy.typing import NDArray

from mtd_abm.core.arrays import Bools, Floats, Ints, compiled

Places = tuple[Ints, int, NDArray[np.int32], NDArray[np.int32]]
"""The first node of each slot of each step, the number of slots, and each node's x and y."""
Edges = tuple[Ints, NDArray[np.int32], Floats]
"""Compressed rows: offsets, successors and chances. Every edge leads to a later node."""


@compiled
def forward(edges: Edges, charges: Floats, misses: Floats, reaching: Floats, stop: int) -> float:
    """Push the chance of reaching each node unseen on through the nodes before `stop`."""
    offsets, successors, chances = edges
    loss = 0.0
    for node in range(stop):
        mass = reaching[node] * misses[node]
        if mass > 1e-200:
            loss += mass * charges[node]
            for edge in range(offsets[node], offsets[node + 1]):
                reaching[successors[edge]] += mass * chances[edge]
    return float(loss)


@compiled
def backward(edges: Edges, charges: Floats, misses: Floats, first: int) -> Floats:
    """For each node from `first` on, the loss to come from a target that is missed there."""
    offsets, successors, chances = edges
    to_come = charges.copy()
    for node in range(len(charges) - 1, first - 1, -1):
        total = to_come[node]
        for edge in range(offsets[node], offsets[node + 1]):
            total += chances[edge] * misses[successors[edge]] * to_come[successors[edge]]
        to_come[node] = total
    return to_come


@compiled
def columns(places: Places, step: int, slot: int, west: int, width: int) -> range:
    """The nodes of one slot whose x is in a range."""
    segments, slots, xs, _ = places
    first, stop = segments[step * slots + slot], segments[step * slots + slot + 1]
    own = xs[first:stop]
    return range(first + np.searchsorted(own, west), first + np.searchsorted(own, west + width))


@compiled
def paint(
    places: Places, step: int, slot: int, west: int, south: int, patch: Floats, misses: Floats
) -> None:
    _, _, xs, ys = places
    for node in columns(places, step, slot, west, patch.shape[0]):
        if 0 <= ys[node] - south < patch.shape[1]:
            misses[node] *= patch[xs[node] - west, ys[node] - south]


@compiled
def gain_map(
    places: Places, stakes: Floats, glimpses: Floats, first_step: int, stop_step: int, gains: Floats
) -> None:
    """Fill in what a searcher in each cell would gain, were its looks not to overlap."""
    segments, slots, xs, ys = places
    (width, height), (_, across, up) = gains.shape, glimpses.shape
    gains[:] = 0
    for segment in range(first_step * slots, stop_step * slots):
        glimpse, stake, stop = glimpses[segment % slots], 0.0, segments[segment + 1]
        for node in range(segments[segment], stop):
            stake += stakes[node]
            if stake == 0 or (
                node + 1 < stop and xs[node + 1] == xs[node] and ys[node + 1] == ys[node]
            ):
                continue
            west, south = xs[node] - across // 2, ys[node] - up // 2
            low, high = max(south, 0), min(south + up, height)
            for x in range(max(west, 0), min(west + across, width)):
                row, part = gains[x, low:high], glimpse[x - west, low - south : high - south]
                for y in range(high - low):
                    row[y] += stake * part[y]
            stake = 0.0


@compiled
def richest_path(
    places: Places,
    stakes: Floats,
    glimpses: Floats,
    bounds: Ints,
    offsets: Ints,
    legal: Bools,
    start: tuple[int, int],
) -> tuple[float, Ints]:
    """The longest path through the gain maps of the stages that lie between the `bounds`.

    Move m, by `offsets[m]`, may leave the cells where `legal[m]`. With no offsets it jumps to
    any cell where `legal[0]`.
    """
    stages, (_, width, height) = len(bounds) - 1, legal.shape
    path = np.empty((stages + 1, 2), np.int64)
    path[0] = start
    gains, total = np.empty((width, height)), 0.0
    if len(offsets) == 0:
        for stage in range(stages):
            gain_map(places, stakes, glimpses, bounds[stage], bounds[stage + 1], gains)
            path[stage + 1] = divmod(np.argmax(np.where(legal[0], gains, -1.0)), height)
            total += gains[path[stage + 1, 0], path[stage + 1, 1]]
        return total, path

    # Backwards, so that where nothing is to be gained the first move, to stay, is taken.
    best_moves, onward = np.zeros((stages, width, height), np.int32), np.zeros((width, height))
    longest = np.abs(offsets).max()
    for stage in range(stages - 1, -1, -1):
        gain_map(places, stakes, glimpses, bounds[stage], bounds[stage + 1], gains)
        gains += onward
        onward[:] = -1.0
        far = stage * longest
        for move in range(len(offsets)):
            dx, dy = offsets[move, 0], offsets[move, 1]
            for x in range(max(start[0] - far, 0, -dx), min(start[0] + far + 1, width, width - dx)):
                for y in range(
                    max(start[1] - far, 0, -dy), min(start[1] + far + 1, height, height - dy)
                ):
                    if legal[move, x, y] and gains[x + dx, y + dy] > onward[x, y]:
                        onward[x, y], best_moves[stage, x, y] = gains[x + dx, y + dy], move
    for stage in range(stages):
        path[stage + 1] = path[stage] + offsets[best_moves[stage, path[stage, 0], path[stage, 1]]]
    return max(onward[start], 0.0), path
