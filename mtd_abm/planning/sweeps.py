"""Compiled passes over a time-expanded graph."""

import numpy as np
from numpy.typing import NDArray

from mtd_abm.core.arrays import Floats, Ints, compiled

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
