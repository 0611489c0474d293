"""How far one look or report moved a belief."""

from typing import NamedTuple

import numpy as np

from mtd_abm.estimation.belief import Belief
from mtd_abm.estimation.estimate import Estimate, odds_on_destinations
from mtd_abm.estimation.evidence import Evidence, EvidenceLog
from mtd_abm.estimation.filter import Filter
from mtd_abm.estimation.tracking import settled
from mtd_abm.motion import Ensemble, Mass
from mtd_abm.sensing import Observation
from mtd_abm.sensing.reports import DepartureReport

_NEGLIGIBLE = 1e-4


class Effect(NamedTuple):
    moved: float
    """The share of the probability that changed places: the total variation distance."""
    odds: dict[str, float]
    """The change in the chance of each destination."""


def effect_of(piece: Evidence, belief: Belief) -> Effect | None:
    """Against the same belief at the same step, were this piece all that the step had brought."""
    if not isinstance(piece, Observation) and piece.subject != belief.subject:
        return None
    parts = belief.by_track(piece.step - 1) if piece.step else {None: belief.assumptions.prior()}
    log = EvidenceLog(provisional=True)
    log.add([piece])
    moved, odds = 0.0, dict[str, float]()
    for track, before in parts.items():
        if before.found or (isinstance(piece, Observation) and _out_of_reach(piece, before)):
            continue
        share, before = before.mass.total(), before.scaled(1 / before.mass.total())
        after = Filter(belief.assumptions, before, log, 1, track).update(before, piece.step)
        if after is None:  # it ruled the belief out
            moved += share
            continue
        after, dynamics = settled(after, piece.step), before.dynamics
        mass = dynamics.forward(before.mass, piece.step) if piece.step else before.mass
        if after.dynamics.modes is dynamics.modes:
            distance = _distance(mass, after.mass)
        else:  # the tracks were drawn anew
            distance = (
                1 - np.minimum(dynamics.picture(mass), after.dynamics.picture(after.mass)).sum()
            )
            distance -= min(mass.gone.sum(), after.mass.gone.sum())
        if isinstance(piece, DepartureReport):
            retimed = after.dynamics.departures(after.mass) - dynamics.departures(before.mass)
            distance = max(distance, np.abs(retimed).sum() / 2)
        moved += share * float(distance)
        was = odds_on_destinations([before])
        for port, chance in odds_on_destinations([after]).items():
            odds[port] = odds.get(port, 0.0) + share * (chance - was[port])
    return Effect(moved, odds) if moved > _NEGLIGIBLE else None


def _out_of_reach(look: Observation, before: Estimate) -> bool:
    """A quick way to pass over most looks. It allows for one move."""
    if look.contacts or look.found or look.false_alarm:
        return False
    dynamics = before.dynamics
    if isinstance(dynamics, Ensemble):
        return not len(dynamics.misses(look)[0])
    near = look.misses().box.grown(1, dynamics.world.size)
    return bool(dynamics.by_cell(before.mass, near).sum() < _NEGLIGIBLE)


def _distance(one: Mass, other: Mass) -> float:
    difference = one + other * -1.0
    return float(np.abs(difference.values).sum() + np.abs(difference.gone).sum()) / 2
