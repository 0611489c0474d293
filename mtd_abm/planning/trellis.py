"""Re-routing one searcher through a corridor of cells.

It is a Viterbi search in which each cell keeps its best path so far, together with the exact
distribution that this path leaves. So a path is never credited twice for the same probability.
"""

import numpy as np

from mtd_abm.core.arrays import Bools, Floats, Ints, compiled
from mtd_abm.planning.sweeps import Edges, Places, columns
from mtd_abm.planning.terms import Terms, fee, has_fees, sees

Moves = tuple[Ints, Bools, Floats]
"""A lattice's offsets, where each is legal, and its misses."""

_COST_A_CELL = 1e-13
"""Far below any real gain: of equally good paths, the shortest wins."""


@compiled
def move_between(moves: Moves, here: Ints, there: Ints) -> int:
    """The number of the move, or -1 if there is none."""
    offsets, legal, _ = moves
    if len(offsets) == 0:
        return 0
    for move in range(len(offsets)):
        if offsets[move, 0] == there[0] - here[0] and offsets[move, 1] == there[1] - here[1]:
            return move if legal[move, here[0], here[1]] else -1
    return -1


@compiled
def look_in_stage(
    places: Places,
    terms: Terms,
    table: Floats,
    steps: range,
    cell: Ints,
    values: Floats,
    paint: bool,
) -> float:
    """What a stage that ends in a cell would take of the values. With `paint`, it takes it."""
    _, _, xs, ys = places
    (x, y), taken = cell, 0.0
    if x == terms.blind_at[0] and y == terms.blind_at[1]:
        return taken
    west, south = x - table.shape[2] // 2, y - table.shape[3] // 2
    for step in steps:
        for slot in range(table.shape[1]):
            patch = table[step - steps.start, slot]
            for node in columns(places, step, slot, west, patch.shape[0]):
                row = ys[node] - south
                if 0 <= row < patch.shape[1] and sees(terms, x, y, xs[node] - x, ys[node] - y):
                    taken += values[node] * (1 - patch[xs[node] - west, row])
                    if paint:
                        values[node] *= patch[xs[node] - west, row]
    return taken


@compiled
def paint_path(
    places: Places, terms: Terms, moves: Moves, bounds: Ints, path: Ints, misses: Floats
) -> None:
    for stage in range(len(path) - 1):
        table = moves[2][move_between(moves, path[stage], path[stage + 1])]
        steps = range(bounds[stage], bounds[stage + 1])
        look_in_stage(places, terms, table, steps, path[stage + 1], misses, True)


@compiled
def stage_fee(terms: Terms, moves: Moves, begin: int, end: int, here: Ints, there: Ints) -> float:
    sails = len(moves[0]) > 0
    dx, dy = sails * (there[0] - here[0]), sails * (there[1] - here[1])
    return fee(terms, begin, end, there[0], there[1], dx, dy)


@compiled
def path_fees(terms: Terms, moves: Moves, bounds: Ints, path: Ints) -> float:
    total = 0.0
    for stage in range(len(path) - 1):
        total += stage_fee(
            terms, moves, bounds[stage], bounds[stage + 1], path[stage], path[stage + 1]
        )
    return total


@compiled
def push(
    edges: Edges, charges: Floats, misses: Floats, nodes: range, reaching: Floats, limit: int
) -> float:
    """Like `sweeps.forward` over one stage, but only along edges that end before `limit`."""
    offsets, successors, chances = edges
    loss = 0.0
    for node in nodes:
        mass = reaching[node] * misses[node]
        if mass > 1e-200:
            loss += mass * charges[node]
            if offsets[node] < offsets[node + 1] and successors[offsets[node]] < limit:
                for edge in range(offsets[node], offsets[node + 1]):
                    reaching[successors[edge]] += mass * chances[edge]
    return float(loss)


@compiled
def _leaving(
    edges: Edges, charges: Floats, guess: Floats, to_come: Floats, nodes: range, out: Floats
) -> None:
    """The loss that each node of a stage incurs itself, or passes beyond the stage."""
    offsets, successors, chances = edges
    for node in nodes:
        out[node] = charges[node]
        for edge in range(offsets[node], offsets[node + 1]):
            if successors[edge] >= nodes.stop:
                out[node] += chances[edge] * guess[successors[edge]] * to_come[successors[edge]]


@compiled
def reroute(
    places: Places,
    terms: Terms,
    edges: Edges,
    charges: Floats,
    moves: Moves,
    bounds: Ints,
    corridor: Ints,
    widths: Ints,
    others: Floats,
    guess: Floats,
    to_come: Floats,
    reaching: Floats,
) -> tuple[float, Ints]:
    """The best path found through `corridor[stage, :widths[stage]]`, and its loss from there on.

    `others` holds everyone else's misses. `guess` adds those that this searcher is expected to
    make later, and `to_come` follows from it. `reaching` holds what flows into the first stage.
    """
    segments, slots, _, _ = places
    stages, widest, steps = len(bounds) - 1, corridor.shape[1], (len(segments) - 1) // slots
    firsts = segments[::slots].copy()
    block = np.diff(firsts).max()
    stakes, own, leaving = np.empty_like(others), np.empty_like(others), np.empty_like(others)
    # Paths that haven't touched any probability share one distribution, their "state".
    inflows, next_inflows = np.zeros((widest, block)), np.zeros((widest, block))
    losses, next_losses = np.zeros(widest), np.zeros(widest)
    state_of, lengths = np.zeros(widest, np.int64), np.zeros(widest)
    fees, charged = np.zeros(widest), has_fees(terms)
    came_from, states = np.full((stages + 1, widest), -1), 1
    came_from[0, 0] = 0
    first, stop = firsts[bounds[0]], firsts[min(bounds[0] + 1, steps)]
    inflows[0, : stop - first] = reaching[first:stop]

    for stage in range(1, stages + 1):
        begin, end = bounds[stage - 1], bounds[stage]
        nodes, entry = range(firsts[begin], firsts[end]), firsts[begin + 1] - firsts[begin]
        beyond = firsts[min(end + 1, steps)]
        _leaving(edges, charges, guess, to_come, nodes, leaving)
        scores, touched = np.full(widest, np.inf), np.zeros(widest, np.bool_)
        next_lengths, chosen = np.zeros(widest), np.zeros(widest, np.int64)
        next_fees = np.zeros(widest)

        for state in range(states):
            reaching[nodes.start : nodes.stop] = 0
            reaching[nodes.start : nodes.start + entry] = inflows[state, :entry]
            unlooked = losses[state] + push(edges, leaving, others, nodes, reaching, nodes.stop)
            for node in nodes:
                stakes[node] = reaching[node] * others[node] * to_come[node]
            for i in range(widths[stage - 1]):
                if came_from[stage - 1, i] < 0 or state_of[i] != state:
                    continue
                here = corridor[stage - 1, i]
                for j in range(widths[stage]):
                    there = corridor[stage, j]
                    move = move_between(moves, here, there)
                    if move < 0:
                        continue
                    paid = (
                        fees[i] + stage_fee(terms, moves, begin, end, here, there)
                        if charged
                        else 0.0
                    )
                    gain = look_in_stage(
                        places, terms, moves[2][move], range(begin, end), there, stakes, False
                    )
                    length = lengths[i] + np.hypot(there[0] - here[0], there[1] - here[1])
                    score = (unlooked - gain + paid) * (1 + _COST_A_CELL * length)
                    if score < scores[j]:
                        scores[j], came_from[stage, j], chosen[j] = score, i, move
                        touched[j], next_lengths[j], next_fees[j] = gain > 0, length, paid

        untouched, next_state_of, next_states = np.full(states, -1), np.zeros(widest, np.int64), 0
        for j in range(widths[stage]):
            if came_from[stage, j] < 0:
                continue
            state = state_of[came_from[stage, j]]
            if not touched[j] and untouched[state] >= 0:
                next_state_of[j] = untouched[state]
                continue
            own[nodes.start : nodes.stop] = others[nodes.start : nodes.stop]
            look_in_stage(
                places, terms, moves[2][chosen[j]], range(begin, end), corridor[stage, j], own, True
            )
            reaching[nodes.start : beyond] = 0
            reaching[nodes.start : nodes.start + entry] = inflows[state, :entry]
            next_losses[next_states] = losses[state] + push(
                edges, charges, own, nodes, reaching, beyond
            )
            next_inflows[next_states, : beyond - nodes.stop] = reaching[nodes.stop : beyond]
            if not touched[j]:
                untouched[state] = next_states
            next_state_of[j] = next_states
            next_states += 1
        inflows, next_inflows, losses, next_losses = next_inflows, inflows, next_losses, losses
        state_of, lengths, fees, states = next_state_of, next_lengths, next_fees, next_states

    return _trace_back(corridor, came_from, scores)


@compiled
def _trace_back(corridor: Ints, came_from: Ints, scores: Floats) -> tuple[float, Ints]:
    path, index = np.empty((len(corridor), 2), np.int64), int(scores.argmin())
    best = scores[index]
    for stage in range(len(corridor) - 1, -1, -1):
        path[stage] = corridor[stage, index]
        index = came_from[stage, index]
    return best, path
