"""Tracks whose routes are drawn from a chain, and then sailed at a steady speed."""

import math

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from mtd_abm.core.arrays import Floats, Ints, compiled
from mtd_abm.motion.chains.chain import Chain
from mtd_abm.motion.chains.kernels import ARRIVED, Indices, Rows, draw_successor
from mtd_abm.motion.chains.varying import VaryingChain
from mtd_abm.motion.tracks.tracks import Tracks


def along_chain(
    chain: Chain,
    mode: int,
    departs: Floats,
    speeds: Floats,
    uniforms: Floats,
    rng: Generator,
) -> Tracks:
    """A move takes as long as its length needs, and a stay as long as that cell's usual move."""
    start, world = chain.start(), chain.world
    chances = (start.values * (chain.modes[start.states] == mode)).cumsum()
    states = start.first + np.searchsorted(chances, uniforms * chances[-1])
    clocks, last = departs.copy(), world.horizon
    pieces = [
        np.column_stack(
            [np.arange(len(states)), clocks, *np.divmod(chain.cells[states], world.height)]
        )
    ]
    for step in range(1, last + 1) if isinstance(chain, VaryingChain) else [last]:
        rows = chain.moves_in(step).rows
        layout = chain.phases, chain.cells, world.height
        pieces.append(
            _sailed(rows, *layout, states, clocks, speeds, float(step), rng).reshape(-1, 4)
        )
    table = np.concatenate(pieces)
    table = table[np.argsort(table[:, 0].astype(np.int32), kind="stable")]
    offsets, points = np.searchsorted(table[:, 0], np.arange(len(states) + 1)), table[:, 1:].copy()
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
