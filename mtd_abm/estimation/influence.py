"""How far one look or report moved a belief."""

from typing import NamedTuple

import numpy as np

from mtd_abm.environment.patch import Box
from mtd_abm.estimation.belief import Belief
from mtd_abm.estimation.estimate import Estimate, odds_on_destinations
from mtd_abm.estimation.evidence import Evidence, EvidenceLog
from mtd_abm.estimation.filter import Filter
from mtd_abm.motion import Mass
from mtd_abm.sensing import Look

_NEGLIGIBLE = 1e-4


class Effect(NamedTuple):
    moved: float
    """The share of the probability that changed places: the total variation distance."""
    odds: dict[str, float]
    """The change in the chance of each destination."""


def effect_of(piece: Evidence, belief: Belief) -> Effect | None:
    """Against the same belief at the same step, were this piece all that the step had brought."""
    if not isinstance(piece, Look) and piece.subject != belief.subject:
        return None
    parts = belief.by_track(piece.step - 1) if piece.step else {None: belief.premise.prior()}
    log = EvidenceLog(provisional=True)
    log.add([piece])
    moved, odds = 0.0, dict[str, float]()
    for track, before in parts.items():
        if before.found or (isinstance(piece, Look) and _out_of_reach(piece, before)):
            continue
        share, before = before.mass.total(), before.scaled(1 / before.mass.total())
        after = Filter(belief.premise, before, log, 1, track).update(before, piece.step)
        if after is None:  # it ruled the belief out
            moved += share
            continue
        mass = before.chain.after_step(before.mass, piece.step) if piece.step else before.mass
        retimed = after.chain.departures(after.mass) - before.chain.departures(before.mass)
        moved += share * max(_distance(mass, after.mass), float(np.abs(retimed).sum() / 2))
        was = odds_on_destinations([before])
        for port, chance in odds_on_destinations([after]).items():
            odds[port] = odds.get(port, 0.0) + share * (chance - was[port])
    return Effect(moved, odds) if moved > _NEGLIGIBLE else None


def _out_of_reach(look: Look, before: Estimate) -> bool:
    """A quick way to pass over most looks. It allows for one cell's motion in each tick."""
    if look.contacts or look.found or look.false_alarm:
        return False
    chain = before.chain
    boxes = np.array([miss.box for miss in look.misses(chain.clock)])
    box = Box(*boxes.min(axis=0)[:2].tolist(), *boxes.max(axis=0)[2:].tolist())
    return bool(
        chain.by_cell(before.mass, box.grown(chain.clock.ticks, chain.world.size)).sum()
        < _NEGLIGIBLE
    )


def _distance(one: Mass, other: Mass) -> float:
    difference = one + other * -1.0
    return float(np.abs(difference.values).sum() + np.abs(difference.gone).sum()) / 2
