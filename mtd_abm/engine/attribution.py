"""Sharing out the credit for a detection between searchers whose sensors overlap."""

from collections.abc import Sequence

import numpy as np

from mtd_abm.core.arrays import Floats, compiled
from mtd_abm.motion import Dynamics, Mass
from mtd_abm.sensing import Observation

# Gauss-Legendre on [0, 1]. It is exact wherever up to 16 sensors overlap.
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(8)
_NODES, _WEIGHTS = (_NODES + 1) / 2, _WEIGHTS / 2


def attribute_detection(dynamics: Dynamics, mass: Mass, looks: Sequence[Observation]) -> Floats:
    """Each look's expected share of the detection, split equally among those that succeed.

    That is the chance of being first, if each success came at a uniform random moment z: the
    look's own chance, times the integral over z of the chance that no other came before.
    """
    states, chances, owners = [], [], []
    unit, unused = (
        Mass(mass.first, np.ones(len(mass.values)), mass.gone, mass.step),
        mass.gone.copy(),
    )
    for number, look in enumerate(looks):
        if dynamics.expose(unit, look, unused):
            states.append(seen := np.flatnonzero(unit.values < 1))
            chances.append(1 - unit.values[seen])
            owners.append(np.full(len(seen), number))
            unit.values[seen] = 1
    if len(states) < 2:
        credits = np.zeros(len(looks))
        for seen, chance, owner in zip(states, chances, owners, strict=True):
            credits[owner[:1]] = mass.values[seen] @ chance
        return credits
    seen, chance = np.concatenate(states), np.concatenate(chances)
    shares = _shares(seen, chance, len(mass.values), _NODES, _WEIGHTS)
    return np.bincount(np.concatenate(owners), mass.values[seen] * shares, len(looks)).astype(float)


@compiled
def _shares(
    states: np.ndarray, chances: Floats, count: int, nodes: Floats, weights: Floats
) -> Floats:
    shares, none_yet = np.zeros(len(states)), np.empty(count)
    for node in range(len(nodes)):
        for k in range(len(states)):
            none_yet[states[k]] = 1
        for k in range(len(states)):
            none_yet[states[k]] *= 1 - chances[k] * nodes[node]
        for k in range(len(states)):
            shares[k] += (
                weights[node] * chances[k] * none_yet[states[k]] / (1 - chances[k] * nodes[node])
            )
    return shares
