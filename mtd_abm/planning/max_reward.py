"""The best path for a searcher, were its looks never to overlap."""

import numpy as np

from mtd_abm.core.arrays import Bools, Floats, Ints, compiled
from mtd_abm.planning.sweeps import Places
from mtd_abm.planning.terms import Terms, fee, has_fees, sees


@compiled
def gain_map(
    places: Places,
    terms: Terms,
    stakes: Floats,
    glimpses: Floats,
    first_step: int,
    stop_step: int,
    gains: Floats,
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
                if len(terms.sight):
                    for y in range(low, high):
                        counts = sees(terms, x, y, xs[node] - x, ys[node] - y)
                        row[y - low] += stake * part[y - low] * counts
                    continue
                for y in range(high - low):
                    row[y] += stake * part[y]
            stake = 0.0
    if terms.blind_at[0] >= 0:
        gains[terms.blind_at] = 0


@compiled
def max_reward_path(
    places: Places,
    terms: Terms,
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
            gain_map(places, terms, stakes, glimpses, bounds[stage], bounds[stage + 1], gains)
            if len(terms.tolls):
                gains -= terms.tolls[min(bounds[stage], len(terms.tolls) - 1)]
            path[stage + 1] = divmod(np.argmax(np.where(legal[0], gains, -np.inf)), height)
            total += gains[path[stage + 1, 0], path[stage + 1, 1]]
        return total, path

    # Backwards, so that where nothing is to be gained the first move, to stay, is taken.
    best_moves, onward = np.zeros((stages, width, height), np.int32), np.zeros((width, height))
    longest, charged = np.abs(offsets).max(), has_fees(terms)
    for stage in range(stages - 1, -1, -1):
        gain_map(places, terms, stakes, glimpses, bounds[stage], bounds[stage + 1], gains)
        gains += onward
        onward[:] = -np.inf
        far = stage * longest
        for move in range(len(offsets)):
            dx, dy = offsets[move, 0], offsets[move, 1]
            for x in range(max(start[0] - far, 0, -dx), min(start[0] + far + 1, width, width - dx)):
                for y in range(
                    max(start[1] - far, 0, -dy), min(start[1] + far + 1, height, height - dy)
                ):
                    gain = gains[x + dx, y + dy]
                    if not (legal[move, x, y] and gain > onward[x, y]):
                        continue
                    if charged:
                        gain -= fee(terms, bounds[stage], bounds[stage + 1], x + dx, y + dy, dx, dy)
                    if gain > onward[x, y]:
                        onward[x, y], best_moves[stage, x, y] = gain, move
    for stage in range(stages):
        path[stage + 1] = path[stage] + offsets[best_moves[stage, path[stage, 0], path[stage, 1]]]
    return onward[start], path
