"""Tracks whose routes are drawn from a chain, and then sailed at a steady speed."""

import math

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from mtd_abm.core.arrays import Floats, Ints, compiled
from mtd_abm.environment.routing import Terrain, cost_between
from mtd_abm.motion.chains.chain import Chain
from mtd_abm.motion.chains.kernels import ARRIVED, Indices, Rows, draw_successor
from mtd_abm.motion.chains.varying import VaryingChain
from mtd_abm.motion.tracks.tracks import Tracks

_STRAIGHTENED = 1.0
"""A straightened route keeps within this many cells of the one that was drawn."""
_ZIGZAG = 1.5
"""A route from cell to cell is at most this many times as long as its straightened one."""


def along_chain(
    chain: Chain,
    mode: int,
    departs: Floats,
    speeds: Floats,
    uniforms: Floats,
    rng: Generator,
    straighten_on: Terrain | None = None,
) -> Tracks:
    """A move takes as long as its length needs, and a stay as long as that cell's usual move."""
    start, world = chain.start(), chain.world
    chances = (start.values * (chain.modes[start.states] == mode)).cumsum()
    states = start.first + np.searchsorted(chances, uniforms * chances[-1])
    clocks, last = departs.copy(), math.ceil(_ZIGZAG * world.horizon) + 1
    pieces = [
        np.column_stack(
            [np.arange(len(states)), clocks, *np.divmod(chain.cells[states], world.height)]
        )
    ]
    for step in range(1, last + 1) if isinstance(chain, VaryingChain) else [last]:
        rows = chain.moves_in(min(step, world.horizon)).rows
        layout = chain.phases, chain.cells, world.height
        pieces.append(
            _sailed(rows, *layout, states, clocks, speeds, float(step), rng).reshape(-1, 4)
        )
    table = np.concatenate(pieces)
    table = table[np.argsort(table[:, 0].astype(np.int32), kind="stable")]
    offsets, points = np.searchsorted(table[:, 0], np.arange(len(states) + 1)), table[:, 1:].copy()
    if straighten_on is not None:
        offsets, points = _straightened(straighten_on, offsets, points, speeds)
    ends = np.where(chain.phases[states] == ARRIVED, points[offsets[1:] - 1, 0], np.inf)
    return Tracks.of(offsets, points, ends)


@compiled
def _sailed(
    rows: Rows,
    phases: NDArray[np.int8],
    cells: Indices,
    height: int,
    states: Ints,
    clocks: Floats,
    speeds: Floats,
    until: float,
    rng: Generator,
) -> Floats:
    """Each track's number, time, x and y at each move. States and clocks are moved on in place."""
    offsets, successors, chances = rows
    moves = [0.0][:0]
    for track in range(len(states)):
        state, clock = states[track], clocks[track]
        x, y = divmod(cells[state], height)
        while clock < until and phases[state] != ARRIVED:
            onward = draw_successor(rows, state, rng.random())
            to_x, to_y = divmod(cells[onward], height)
            length = math.sqrt((to_x - x) ** 2 + (to_y - y) ** 2)
            if length == 0 and phases[onward] != ARRIVED:
                moving = 0.0
                for entry in range(offsets[state], offsets[state + 1]):
                    other_x, other_y = divmod(cells[successors[entry]], height)
                    length += chances[entry] * math.hypot(other_x - x, other_y - y)
                    moving += chances[entry] * (other_x != x or other_y != y)
                length = length / moving if moving else 1.0
            state, clock, x, y = onward, clock + length / speeds[track] + 1e-12, to_x, to_y
            for value in (float(track), clock, float(x), float(y)):
                moves.append(value)
        states[track], clocks[track] = state, clock
    return np.array(moves)


@compiled
def _straightened(
    terrain: Terrain, offsets: Ints, points: Floats, speeds: Floats
) -> tuple[Ints, Floats]:
    """Douglas and Peucker's method, taking no short cut over land or through dearer water."""
    starts, kept, count = np.zeros(len(offsets), np.int64), np.empty_like(points), 0
    spent, pending = np.zeros(len(points)), np.empty(np.diff(offsets).max(), np.int64)
    for track in range(len(speeds)):
        here, last = offsets[track], offsets[track + 1] - 1
        for k in range(here + 1, last + 1):
            x, y, to_x, to_y = points[k - 1, 1], points[k - 1, 2], points[k, 1], points[k, 2]
            price = terrain.cost[int(x), int(y)] + terrain.cost[int(to_x), int(to_y)]
            spent[k] = spent[k - 1] + price / 2 * math.sqrt((to_x - x) ** 2 + (to_y - y) ** 2)
        time, pending[0], depth = points[here, 0], last, int(last > here)
        kept[count, 0], kept[count, 1], kept[count, 2] = time, points[here, 1], points[here, 2]
        count += 1
        while depth:
            there, x, y = pending[depth - 1], points[here, 1], points[here, 2]
            east, north = points[there, 1] - x, points[there, 2] - y
            length, furthest, worst = math.sqrt(east**2 + north**2), (here + there) // 2, 0.0
            for k in range(here + 1, there):
                aside = abs((points[k, 1] - x) * north - (points[k, 2] - y) * east)
                if aside > worst:
                    furthest, worst = k, aside
            sailed = spent[there] - spent[here]
            if there > here + 1 and (
                worst > _STRAIGHTENED * length
                or not sailed / _ZIGZAG
                <= cost_between(terrain, x, y, x + east, y + north)
                <= sailed + 1e-9
            ):
                pending[depth], depth = furthest, depth + 1
                continue
            time, here, depth = time + length / speeds[track] + 1e-12, there, depth - 1
            kept[count, 0], kept[count, 1], kept[count, 2] = time, x + east, y + north
            count += 1
        starts[track + 1] = count
    return starts, kept[:count].copy()
