"""Weighing a step whose looks gave unverified contacts, for a belief on a chain.

A contact says that the subject was seen, and in which cell; or else it is false.
"""

from collections.abc import Sequence

import numpy as np

from mtd_abm.core.arrays import Floats
from mtd_abm.environment.patch import Patch
from mtd_abm.environment.places import Cell
from mtd_abm.motion import Dynamics, Mass
from mtd_abm.sensing import Contact, Observation


def with_contacts(
    dynamics: Dynamics,
    mass: Mass,
    step: int,
    looks: Sequence[Observation],
    sighted: Sequence[tuple[Observation, Contact]],
    false_share: float,
) -> tuple[Mass, float]:
    """The distribution after the step, and the chance that some contact was true."""
    cells: dict[str, list[Cell]] = {}
    for look, contact in sighted:
        cells.setdefault(look.source, []).append(contact.cell)
    after = dynamics.advance(mass, step, [look for look in looks if look.source not in cells])[0]
    all_false, unused = after.copy(), np.zeros(len(mass.gone))
    x, y = dynamics.positions(after).astype(int).T
    for look in (look for look in looks if look.source in cells):
        missed = Mass(after.first, np.ones(len(x)), unused.copy(), step)
        dynamics.expose(missed, look, unused)
        seen = Mass(after.first, 1 - missed.values, unused.copy(), step)
        if look.intercept_zone:  # seen and within reach, the subject would have been stopped
            dynamics.expose(seen, look._replace(footprint=look.intercept_zone), unused)
        if_unseen, if_seen, if_gone = _explanations(look, cells[look.source], false_share)
        all_false.values *= missed.values * if_unseen[x, y]
        after.values *= missed.values * if_unseen[x, y] + seen.values * if_seen[x, y]
        all_false.gone *= if_gone
        after.gone *= if_gone
    return after, 1 - all_false.total() / (after.total() or 1)


def silence_odds(look: Observation, false_share: float) -> Patch:
    """No false contact falls on the subject, so silence is a little likelier where one could."""
    west, south, chances = look.false_contacts()
    silent = 1 - false_share * float(chances.sum())
    return Patch(west, south, 1 + false_share * chances / silent)


def _explanations(
    look: Observation, cells: Sequence[Cell], false_share: float
) -> tuple[Floats, Floats, float]:
    """The chance of just these contacts, by where the subject ends: if unseen, seen or gone."""
    size, false = look.footprint.world.size, look.false_contacts()
    chances = [false_share * false.at(*cell, outside=0.0) for cell in cells]
    seen = np.zeros(size)
    if len(cells) == 2:  # a look gives one false contact at most
        seen[cells[0]], seen[cells[1]] = chances[::-1]
        return np.zeros(size), seen, 0.0
    unseen = np.full(size, chances[0])
    unseen[cells[0]] = 0
    seen[cells[0]] = 1 - false_share * false.values.sum() + chances[0]
    return unseen, seen, chances[0]
