"""The loops that move probability through a chain.

States are sorted by cell, so a range of x is a range of states. A distribution is stored from
its `first` state that has mass to its last, and nothing outside that range is touched.
"""

import numpy as np
from numpy.typing import NDArray

from mtd_abm.core.arrays import Floats, Ints, compiled

Indices = NDArray[np.int32]
Rows = tuple[Indices, Indices, Floats]
"""A matrix of transitions as compressed rows: offsets, sorted next states, and their chances."""
Layout = tuple[Indices, Indices, Indices, int]
"""The first state of each cell, the cell and the mode of each state, and the map's height."""

UNDER_WAY, WAITING, ARRIVED = 0, 1, 2

_NEGLIGIBLE = 1e-250
"""Smaller chances are dropped before they become subnormal numbers, which are very slow."""


@compiled
def forward(
    rows: Rows,
    phases: NDArray[np.int8],
    modes: Indices,
    first: int,
    values: Floats,
    gone: Floats,
    opens_step: bool,
    departing: float,
) -> tuple[int, Floats, Floats]:
    offsets, successors, chances = rows
    low, high = len(phases), -1
    for k in range(len(values)):
        if values[k] > _NEGLIGIBLE:
            state = first + k
            low = min(low, state, successors[offsets[state]])
            high = max(high, state, successors[offsets[state + 1] - 1])
    moved, gone = np.zeros(max(high + 1 - low, 0)), gone.copy()
    for k in range(len(values)):
        mass, state = values[k], first + k
        if mass <= _NEGLIGIBLE:
            continue
        if phases[state] == WAITING:
            moved[state - low] += mass * (1 - departing)
            mass *= departing
        elif phases[state] == ARRIVED and opens_step:
            gone[modes[state]] += mass
            continue
        for entry in range(offsets[state], offsets[state + 1]):
            moved[successors[entry] - low] += mass * chances[entry]
    return low, moved, gone


@compiled
def draw_successor(rows: Rows, state: int, uniform: float) -> int:
    offsets, successors, chances = rows
    for entry in range(offsets[state], offsets[state + 1] - 1):
        uniform -= chances[entry]
        if uniform < 0:
            return int(successors[entry])
    return int(successors[offsets[state + 1] - 1])


@compiled
def _column(layout: Layout, first: int, count: int, x: int, south: int, north: int) -> range:
    """The stored states whose cells are (x, south) up to, but without, (x, north)."""
    first_states, _, _, height = layout
    south, north = max(south, 0), min(north, height)
    if x < 0 or (x + 1) * height >= len(first_states) or south >= north:
        return range(0, 0)
    low, high = first_states[x * height + south], first_states[x * height + north]
    return range(max(low, first), min(high, first + count))


@compiled
def weigh(
    layout: Layout, first: int, values: Floats, west: int, south: int, factors: Floats, lost: Floats
) -> float:
    """Multiply by a patch in place. Adds each mode's loss to `lost`; returns the total change."""
    _, cells, modes, height = layout
    changed = 0.0
    for x in range(west, west + factors.shape[0]):
        for state in _column(layout, first, len(values), x, south, south + factors.shape[1]):
            before = values[state - first]
            after = before * factors[x - west, cells[state] - x * height - south]
            values[state - first] = after
            lost[modes[state]] += before - after
            changed += abs(before - after)
    return changed


@compiled
def add_by_cell(
    layout: Layout, first: int, values: Floats, west: int, south: int, total: Floats, share: float
) -> None:
    _, cells, _, height = layout
    for x in range(west, west + total.shape[0]):
        for state in _column(layout, first, len(values), x, south, south + total.shape[1]):
            total[x - west, cells[state] - x * height - south] += share * values[state - first]


@compiled
def crop(
    layout: Layout, first: int, values: Floats, west: int, south: int, east: int, north: int
) -> tuple[int, Floats]:
    first_states, _, _, height = layout
    low = max(first, first_states[west * height])
    high = min(first + len(values), first_states[east * height])
    kept = np.zeros(max(high - low, 0))
    for x in range(west, east):
        for state in _column(layout, first, len(values), x, south, north):
            kept[state - low] = values[state - first]
    return low, kept


@compiled
def take(states: Ints, modes: Indices, first: int, values: Floats, taken: Floats) -> float:
    """Empty these states in place. Adds their mass to `taken`, by mode, and returns it."""
    total = 0.0
    for state in states:
        if first <= state < first + len(values):
            taken[modes[state]] += values[state - first]
            total += values[state - first]
            values[state - first] = 0
    return total


@compiled
def normalise(values: Floats, gone: Floats) -> float:
    """Scale both in place to a sum of 1, and return the sum before. 0 if there is nothing left."""
    total = values.sum() + gone.sum()
    if total <= _NEGLIGIBLE:
        return 0.0
    values *= 1 / total
    gone *= 1 / total
    return float(total)
