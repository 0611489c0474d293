"""Sharing out the credit for a detection between searchers whose sensors overlap."""

import numpy as np

from mtd_abm.environment.patch import Patch
from mtd_abm.motion import Chain, Mass

# Gauss-Legendre on [0, 1]. It is exact wherever up to 16 sensors overlap.
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(8)
_NODES, _WEIGHTS = (_NODES + 1) / 2, _WEIGHTS / 2


def share_credit(chain: Chain, mass: Mass, misses: list[Patch]) -> list[float]:
    """Each look's expected share of the detection, split equally among those that succeed.

    That is the chance of being first, if each success came at a uniform random moment z: the
    look's own chance, times the integral over z of the chance that no other came before.
    """
    credits = []
    for number, miss in enumerate(misses):
        seen = Patch(miss.west, miss.south, np.zeros(miss.values.shape))
        chain.add_by_cell(mass, seen)
        found = seen.values * (1 - miss.values)
        if found.any():
            others = [
                other for other in misses[:number] + misses[number + 1 :] if miss.meets(other)
            ]
            first = np.ones((1, 1, len(_NODES)))
            for other in others:
                rival = Patch(other.west, other.south, 1 - other.values).cut_to(miss).values
                first = first * (1 - rival[:, :, None] * _NODES)
            found = found * (first @ _WEIGHTS)
        credits.append(float(found.sum()))
    return credits
