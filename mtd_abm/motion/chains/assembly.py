"""Joining a motion's legs into one chain, with its time of departure."""

from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from mtd_abm.core.arrays import Floats, Ints
from mtd_abm.core.errors import InputError, PartError
from mtd_abm.core.memory import check_fits
from mtd_abm.environment.grid import World
from mtd_abm.motion.chains.chain import BYTES_A_MOVE, BYTES_A_STATE, Chain, States
from mtd_abm.motion.chains.kernels import ARRIVED, UNDER_WAY, WAITING
from mtd_abm.motion.chains.legs import Leg
from mtd_abm.motion.chains.varying import VaryingChain

_COPIES = 3
"""How many times its own size a chain takes while it is put together."""
_TOO_LARGE = (
    "too many routes, or cells on them",
    "Use fewer origins and destinations, or larger cells",
)


class _Block(NamedTuple):
    """One leg, cut down to the cells that it uses."""

    cells: Ints
    phases: Ints
    start: Floats
    moves: sparse.csr_array
    destination: str | None
    departures: Floats | None


def assemble(world: World, legs: Iterable[Leg], departures: Floats, in_port: bool = False) -> Chain:
    """`departures` holds the relative chance of departing in each step, from 0."""
    blocks = _blocks(world, legs)
    timetable = _timetable(blocks, departures)
    destinations = [block.destination for block in blocks]
    return Chain(world, *_join(blocks, timetable), destinations, timetable, in_port)


def assemble_varying(
    world: World,
    legs_in: Callable[[int], Iterable[Leg]],
    period_of: Callable[[int], Hashable],
    departures: Floats,
    in_port: bool = False,
) -> Chain:
    """For legs whose chances depend on the step. Steps of one period have the same."""
    blocks = _blocks(world, legs_in(1))
    timetable = _timetable(blocks, departures)
    states, moves = _join(blocks, timetable)

    def moves_in(step: int) -> sparse.csr_array:
        later, moves = _join(_blocks(world, legs_in(step)), timetable)
        if not np.array_equal(later.cells, states.cells):
            raise PartError("a motion's legs should cover the same cells in every step")
        return moves

    destinations = [block.destination for block in blocks]
    chain = VaryingChain(world, states, moves, destinations, timetable, in_port)
    return chain.following(moves_in, period_of)


def _blocks(world: World, legs: Iterable[Leg]) -> list[_Block]:
    blocks, size = [], 0
    for leg in legs:
        size += _COPIES * BYTES_A_MOVE * len(leg.sources)
        check_fits(size, *_TOO_LARGE)
        blocks.append(_block(world, leg))
        size += _COPIES * BYTES_A_STATE * len(blocks[-1].cells)
    if not any(block.start.any() for block in blocks):
        raise InputError("the motion has nowhere to start")
    return blocks


def _block(world: World, leg: Leg) -> _Block:
    leg.check(world)
    block = _cut_down(world, leg)
    return _continued(block, _block(world, leg.then)) if leg.then else block


def _continued(first: _Block, rest: _Block) -> _Block:
    """Whatever would arrive in the first block goes on from the same cell of the other."""
    ends, size = np.flatnonzero(first.phases == ARRIVED), len(first.cells) + len(rest.cells)
    entries = np.flatnonzero(rest.start)
    if not np.isin(first.cells[ends], rest.cells[entries]).all():
        raise InputError("a leg's `then` should start in every cell where that leg ends")
    state_in = dict(zip(rest.cells[entries].tolist(), entries.tolist(), strict=True))
    becomes = np.arange(size)
    becomes[ends] = [len(first.cells) + state_in[cell] for cell in first.cells[ends].tolist()]
    handover = sparse.csr_array((np.ones(size), (np.arange(size), becomes)), (size, size))
    return first._replace(
        cells=np.concatenate([first.cells, rest.cells]),
        phases=np.concatenate([np.full(len(first.cells), UNDER_WAY), rest.phases]),
        start=np.concatenate([first.start, np.zeros(len(rest.cells))]) @ handover,
        moves=sparse.block_diag([first.moves, rest.moves], format="csr") @ handover,
    )


def _timetable(blocks: list[_Block], departures: Floats) -> Floats:
    if all(block.departures is None for block in blocks):
        return departures[None]
    rows = [departures if block.departures is None else block.departures for block in blocks]
    return np.array([np.pad(row, (0, max(map(len, rows)) - len(row))) for row in rows])


def _cut_down(world: World, leg: Leg) -> _Block:
    used = np.zeros(world.water.size if leg.cells is None else len(leg.cells), bool)
    for cells in (leg.sources, leg.targets, leg.start.cells, leg.ends):
        used[cells] = True
    cells, number = leg.cells_of(np.flatnonzero(used)), used.cumsum(dtype=np.int32) - 1
    size = len(cells)
    phases = np.full(size, UNDER_WAY)
    phases[number[leg.ends]] = ARRIVED

    # On the largest maps each copy of the moves is hundreds of megabytes, so few are made.
    pairs = (leg.sources, leg.targets) if used.all() else (number[leg.sources], number[leg.targets])
    moves = sparse.csr_array((leg.chances, pairs), (size, size), dtype=float)
    moves.data[np.repeat(phases == ARRIVED, np.diff(moves.indptr))] = 0
    if (at_rest := moves @ np.ones(size) == 0).any():
        moves += sparse.diags_array(at_rest.astype(float))

    start = _total(number[leg.start.cells], leg.weight * leg.start.chances, size)
    return _Block(cells, phases, start, moves, leg.destination, leg.departures)


def _total(groups: Ints, values: Floats, size: int) -> Floats:
    return np.bincount(groups, values, size).astype(float, copy=False)


def _with_waiting(block: _Block, departs_late: bool) -> _Block:
    """Give starts a twin that waits, and on departure moves as the start itself would."""
    # A target that starts at its destination waits too, or it would be gone before step 1's look.
    waits = np.flatnonzero((block.start > 0) & (departs_late | (block.phases == ARRIVED)))
    if not waits.size:
        return block
    start = np.concatenate([block.start, block.start[waits]])
    start[waits] = 0
    moves = sparse.vstack([block.moves, block.moves[waits]], format="csr")
    moves.resize((len(start), len(start)))
    return block._replace(
        cells=np.concatenate([block.cells, block.cells[waits]]),
        phases=np.concatenate([block.phases, np.full(len(waits), WAITING)]),
        start=start,
        moves=moves,
    )


def _join(blocks: list[_Block], timetable: Floats) -> tuple[States, sparse.csr_array]:
    blocks = [_with_waiting(block, departs_late=timetable.shape[1] > 2) for block in blocks]
    cells = np.concatenate([block.cells for block in blocks])
    order = np.argsort(cells, kind="stable")
    modes = np.repeat(np.arange(len(blocks)), [len(block.cells) for block in blocks])
    phases = np.concatenate([block.phases for block in blocks])
    start = np.concatenate([block.start for block in blocks])
    states = States(cells[order], modes[order], phases[order], start[order] / start.sum())
    moves = _in_order([block.moves for block in blocks], order)
    moves.eliminate_zeros()
    moves.sort_indices()
    return states, moves


def _in_order(matrices: list[sparse.csr_array], order: Ints) -> sparse.csr_array:
    """Along one diagonal, with the states in this order. SciPy's way takes many copies."""
    if len(matrices) == 1 and (order[1:] > order[:-1]).all():
        return matrices[0]
    rank = np.argsort(order).astype(np.int32)
    ranks = np.split(rank, np.cumsum([matrix.shape[0] for matrix in matrices])[:-1])
    renumbered = [
        sparse.csr_array((matrix.data, own[matrix.indices], matrix.indptr), (len(own), len(order)))
        for matrix, own in zip(matrices, ranks, strict=True)
    ]
    joined = sparse.vstack(renumbered, format="csr") if len(matrices) > 1 else renumbered[0]
    del renumbered
    return joined[order]
