"""A path that takes the best stage each time: a good start for a fast searcher."""

import numpy as np

from mtd_abm.core.arrays import Floats, Ints, compiled
from mtd_abm.planning.sweeps import Edges, Places
from mtd_abm.planning.terms import Terms
from mtd_abm.planning.trellis import Moves, look_in_stage, move_between, push, stage_fee

_ON_SCENE = 1e-3
"""It keeps to its guide until some move would take this much of the chance of escape."""


@compiled
def greedy_path(
    places: Places,
    terms: Terms,
    edges: Edges,
    moves: Moves,
    bounds: Ints,
    guide: Ints,
    others: Floats,
    to_come: Floats,
    reaching: Floats,
) -> Ints:
    """`reaching` holds what flows into the first stage. It is used up."""
    segments, slots, _, _ = places
    offsets, legal, tables = moves
    firsts, path, guided = segments[::slots].copy(), guide.copy(), True
    misses, stakes = others.copy(), np.zeros(len(others))
    for stage in range(len(bounds) - 1):
        steps, here = range(bounds[stage], bounds[stage + 1]), path[stage]
        nodes = range(firsts[steps.start], firsts[steps.stop])
        inflow = reaching[nodes.start : nodes.stop].copy()
        push(edges, to_come, misses, nodes, reaching, nodes.stop)
        for node in nodes:
            stakes[node] = reaching[node] * misses[node] * to_come[node]
        best, highest = 0, -np.inf
        for move in range(len(offsets)):
            if legal[move, here[0], here[1]]:
                there = here + offsets[move]
                gain = look_in_stage(places, terms, tables[move], steps, there, stakes, False)
                gain -= stage_fee(terms, moves, steps.start, steps.stop, here, there)
                if gain > highest:
                    best, highest = move, gain
        # Back at base it meets its guide again, which leads it out on the next sortie.
        guided = (guided or (here == guide[stage]).all()) and highest <= _ON_SCENE
        if guided:
            best = move_between(moves, here, guide[stage + 1])
        path[stage + 1] = here + offsets[best]
        look_in_stage(places, terms, tables[best], steps, path[stage + 1], misses, True)
        reaching[nodes.start : nodes.stop] = inflow
        push(edges, to_come, misses, nodes, reaching, len(reaching))
    return path
