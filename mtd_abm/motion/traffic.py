"""The wakes of many trips on one route, as a leg.

The target goes on as the trips did that were in the same cell about as long after they left. So an
express and a stopping service stay apart, as do the ways in to a pier and out again.
"""

import numpy as np

from mtd_abm.core.arrays import Floats, Ints
from mtd_abm.motion.chains.legs import Leg, Start
from mtd_abm.motion.wakes import Wake

_STAGES = 16
"""How many parts of a usual trip's time are told apart. More add states, for little gain."""
_SPELLS = 64
"""A stop is cut into spells of at least a step, and a usual trip's time over this. As one state,
it would be as likely to end in its first minute as in any other."""


def leg_of(wakes: list[Wake], destination: str, speed: float) -> Leg:
    """At the trips' mean `speed`, each move takes as long on average as theirs did."""
    usual = float(np.median([it.times[-1] for it in wakes]))
    visits, taken = zip(*(_visits(it, usual) for it in wakes), strict=True)
    (cells, *_), states = np.unique(np.hstack(visits), axis=1, return_inverse=True)
    ways = np.split(states.ravel(), np.cumsum([it.shape[1] for it in visits])[:-1])
    (sources, targets), move, counts = np.unique(
        np.hstack([(it[:-1], it[1:]) for it in ways]),
        axis=1,
        return_inverse=True,
        return_counts=True,
    )
    starts, from_each = np.unique([it[0] for it in ways], return_counts=True)
    made_good = speed * np.concatenate(taken)
    return Leg(
        sources,
        targets,
        chances=counts / np.bincount(sources, counts)[sources],
        start=Start(starts, from_each / from_each.sum()),
        ends=np.unique([it[-1] for it in ways]),
        destination=destination,
        progress=np.bincount(move.ravel(), made_good) / counts,
        traffic=counts.astype(float),
        least_progress=float(np.quantile(made_good, 0.05)) + 1e-9,
        cells=cells,
    )


def _visits(wake: Wake, usual: float) -> tuple[Ints, Floats]:
    """Its states as columns of cell, stage and spell; and the steps spent in all but the last."""
    stays = np.diff(wake.times)
    spells = (stays // max(usual / _SPELLS, 1)).clip(1).astype(np.int64)
    stay = np.repeat(np.arange(len(stays)), spells)
    spell = np.arange(len(stay)) - (spells.cumsum() - spells)[stay]
    stages = (_STAGES * wake.times / usual).astype(np.int64)
    arrival = wake.cells[-1], -1, 0  # passing through its destination is not arriving there
    states = np.column_stack([(wake.cells[stay], stages[stay], spell), arrival])
    return states, (stays / spells)[stay]
