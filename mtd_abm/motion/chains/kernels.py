"""The loops that move probability through a chain.

States are sorted by cell, so a range of x is a range of states. A distribution is stored from
its `first` state that has mass to its last, and nothing outside that range is touched.
"""

import numpy as np
from numpy.typing import NDArray

from mtd_abm.core.arrays import Bools, Floats, Ints, compiled, inlined

Indices = NDArray[np.int32]
Rows = tuple[Indices, Indices, Floats]
"""A matrix of transitions as compressed rows: offsets, sorted next states, and their chances."""
Stepping = tuple[Indices, Indices, Floats, NDArray[np.int8], Indices, Indices]
"""The rows; each state's phase and mode; the lowest state that it or a later one leads to, and the
highest that it or an earlier one does."""
Layout = tuple[Indices, Indices, Indices, int, Bools]
"""The first state of each cell, the cell and the mode of each state, the map's height, and
whether each state is hidden in port."""

UNDER_WAY, WAITING, ARRIVED = 0, 1, 2

_NEGLIGIBLE = 1e-20
"""Smaller chances are dropped. Otherwise a distribution's tails would be most of the work."""


@compiled
def chance_of_leaving(leaving: Floats, mode: int, step: int) -> float:
    """For a target that is still waiting. The last row and column serve for all later ones."""
    modes, steps = leaving.shape
    return float(leaving[min(mode, modes - 1), min(step, steps - 1)])


@compiled
def forward(
    stepping: Stepping,
    first: int,
    values: Floats,
    gone: Floats,
    leaving: Floats,
    step: int,
) -> tuple[int, Floats]:
    """The distribution a step later. What leaves the world is added to `gone`, in place."""
    offsets, successors, chances, phases, modes, spans = stepping
    begin, end = 0, len(values)
    while begin < end and values[begin] <= _NEGLIGIBLE:
        begin += 1
    while begin < end and values[end - 1] <= _NEGLIGIBLE:
        end -= 1
    if begin == end:
        return first, np.zeros(0)
    low = int(spans[0, first + begin])
    moved = np.zeros(spans[1, first + end - 1] + 1 - low)
    for k in range(begin, end):
        # An unsigned index needs no check for wrapping round.
        mass, state = values[np.uint64(k)], np.uint64(first + k)
        if mass <= _NEGLIGIBLE:
            continue
        if phases[state] == WAITING:
            departing = chance_of_leaving(leaving, modes[state], step)
            moved[first + k - low] += mass * (1 - departing)
            mass *= departing
        elif phases[state] == ARRIVED:
            gone[modes[state]] += mass
            continue
        for entry in range(np.uint64(offsets[state]), np.uint64(offsets[np.uint64(first + k + 1)])):
            moved[np.uint64(successors[entry] - low)] += mass * chances[entry]
    return low, moved


@inlined
def draw_successor(rows: Rows, state: int, uniform: float) -> int:
    offsets, successors, chances = rows
    for entry in range(offsets[state], offsets[state + 1] - 1):
        uniform -= chances[entry]
        if uniform < 0:
            return int(successors[entry])
    return int(successors[offsets[state + 1] - 1])


@compiled
def longest_move(rows: Rows, cells: Indices, height: int) -> int:
    """Along either axis."""
    offsets, successors, _ = rows
    longest = 0
    for state in range(len(cells)):
        x, y = divmod(cells[state], height)
        for entry in range(offsets[state], offsets[state + 1]):
            east, north = divmod(cells[successors[entry]], height)
            longest = max(longest, abs(east - x), abs(north - y))
    return longest


@compiled
def _column(layout: Layout, first: int, count: int, x: int, south: int, north: int) -> range:
    """The stored states whose cells are (x, south) up to, but without, (x, north)."""
    first_states, _, _, height, _ = layout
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
    _, cells, modes, height, hidden = layout
    changed = 0.0
    for x in range(west, west + factors.shape[0]):
        for state in _column(layout, first, len(values), x, south, south + factors.shape[1]):
            if hidden[state]:
                continue
            before = values[state - first]
            after = before * factors[x - west, cells[state] - x * height - south]
            values[state - first] = after
            lost[modes[state]] += before - after
            changed += abs(before - after)
    return changed


@compiled
def add_by_cell(
    layout: Layout, first: int, values: Floats, west: int, south: int, total: Floats, in_port: bool
) -> None:
    _, cells, _, height, hidden = layout
    for x in range(west, west + total.shape[0]):
        for state in _column(layout, first, len(values), x, south, south + total.shape[1]):
            if in_port or not hidden[state]:
                total[x - west, cells[state] - x * height - south] += values[state - first]


@compiled
def crop(
    layout: Layout, first: int, values: Floats, west: int, south: int, east: int, north: int
) -> tuple[int, Floats]:
    first_states, _, _, height, _ = layout
    low = max(first, first_states[west * height])
    high = min(first + len(values), first_states[east * height])
    kept = np.zeros(max(high - low, 0))
    for x in range(west, east):
        for state in _column(layout, first, len(values), x, south, north):
            kept[state - low] = values[state - first]
    return low, kept


@compiled
def add_forecast(
    stepping: Stepping,
    layout: Layout,
    first: int,
    values: Floats,
    gone: Floats,
    leaving: Floats,
    first_step: int,
    steps: int,
    longest_move: int,
    west: int,
    south: int,
    total: Floats,
) -> None:
    """Add the time spent in each cell of a patch, following only the mass that can get there."""
    width = (len(layout[0]) - 1) // layout[3]
    for number in range(steps):
        if number % 3 == 0:
            far = (steps - number) * longest_move
            east, north = min(west + total.shape[0] + far, width), south + total.shape[1] + far
            first, values = crop(
                layout, first, values, max(west - far, 0), south - far, east, north
            )
        if len(values) == 0:
            return
        first, values = forward(stepping, first, values, gone, leaving, first_step + number)
        add_by_cell(layout, first, values, west, south, total, False)


@compiled
def take(states: Ints, modes: Indices, first: int, values: Floats, taken: Floats) -> None:
    """Empty these states in place. Adds their mass to `taken`, by mode."""
    for state in states:
        if first <= state < first + len(values):
            taken[modes[state]] += values[state - first]
            values[state - first] = 0


@compiled
def summed(values: Floats) -> float:
    """For short arrays this is several times as quick to call as NumPy's sum."""
    return float(values.sum())


@compiled
def normalise(values: Floats, gone: Floats) -> float:
    """Scale both in place to a sum of 1, and return the sum before. 0 if there is nothing left."""
    total = values.sum() + gone.sum()
    if total == 0:
        return 0.0
    values *= 1 / total
    gone *= 1 / total
    return float(total)
