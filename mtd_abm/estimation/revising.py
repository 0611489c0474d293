"""Letting an updater change an estimate."""

import functools
from collections.abc import Sequence

import numpy as np

from mtd_abm.estimation.estimate import Assumptions, Estimate
from mtd_abm.estimation.evidence import Evidence
from mtd_abm.estimation.tracking import settled
from mtd_abm.estimation.updaters import Revision, Updater
from mtd_abm.motion import Dynamics, Ensemble, Mass


def revised(
    updater: Updater,
    estimate: Estimate,
    assumptions: Assumptions,
    step: int,
    evidence: Sequence[Evidence],
) -> tuple[Estimate, Revision]:
    """Nothing is drawn or copied unless the updater asks for it."""
    copies: list[Estimate] = []

    def own() -> tuple[Dynamics, Mass]:
        if not copies:
            copies.append(settled(estimate, step).carried_on())
            copies[0].mass = copies[0].mass.copy()
        return copies[0].dynamics, copies[0].mass

    def unweighed() -> Mass:
        dynamics, known = own()[0], copies[0].unweighed
        if known and known[0] is dynamics:
            mass = known[1]
        else:
            mass = assumptions.prior().mass if dynamics is assumptions.assumed else dynamics.start()
        first = max(mass.step + 1, step * isinstance(dynamics, Ensemble))
        mass = functools.reduce(dynamics.forward, range(first, step + 1), mass)
        copies[0].unweighed = dynamics, mass
        return mass

    revision = Revision(
        step, assumptions.subject, evidence, estimate.unseen, estimate.basis, own, unweighed
    )
    updater.revise(revision)
    if not copies or not copies[0].mass.normalise():  # an updater can't rule everything out
        return estimate, revision
    copies[0].shift += (
        float(np.abs((copies[0].mass + settled(estimate, step).mass * -1.0).values).sum()) / 2
    )
    return copies[0], revision
