"""Weighing a step whose looks gave unverified contacts.

A contact says that the subject was seen at some tick, and where it ended the step; or else it is
false. So the distribution is split by which of these looks have seen the subject so far.
"""

import functools
import operator
from collections.abc import Mapping, Sequence

import numpy as np

from mtd_abm.core.arrays import Floats
from mtd_abm.environment.patch import Patch
from mtd_abm.environment.places import Cell
from mtd_abm.motion import Chain, Mass
from mtd_abm.sensing import Look

_MOST_AT_ONCE = 6
"""The work doubles with each look that has a contact. A seventh would add next to nothing."""

_Split = dict[frozenset[str], Mass]


def with_contacts(
    chain: Chain,
    mass: Mass,
    step: int,
    looks: Sequence[Look],
    cells: Mapping[str, Sequence[Cell]],
    false_share: float,
) -> tuple[Mass, float]:
    """The distribution after the step, and the chance that some contact was true.

    `cells` holds the contacts of this one track, for each look that has any.
    """
    silent = [look for look in looks if look.source not in cells]
    alarmed = [look for look in looks if look.source in cells][:_MOST_AT_ONCE]
    split: _Split = {frozenset(): mass}
    unused = np.zeros(len(mass.gone))
    for tick in range(chain.clock.ticks):
        split = {seen_by: chain.forward(it, step, tick) for seen_by, it in split.items()}
        for look in silent:
            for part in split.values():
                chain.weigh(part, look.misses(chain.clock)[tick], unused)
        for look in alarmed:
            _expose(chain, split, look, tick)
    for look in alarmed:
        unseen, seen, gone = _explanations(look, cells[look.source], false_share)
        for seen_by, part in split.items():
            chain.weigh_cells(part, seen if look.source in seen_by else unseen, gone)
    after = functools.reduce(operator.add, split.values())
    return after, 1 - split[frozenset()].total() / (after.total() or 1)


def silence_odds(look: Look, false_share: float) -> Patch:
    """No false contact falls on the subject, so silence is a little likelier where one could."""
    west, south, chances = look.false_contacts()
    silent = 1 - false_share * float(chances.sum())
    return Patch(west, south, 1 + false_share * chances / silent)


def _expose(chain: Chain, split: _Split, look: Look, tick: int) -> None:
    miss, unused = look.misses(chain.clock)[tick], np.zeros(len(chain.destinations))
    for seen_by, part in list(split.items()):
        if look.source not in seen_by:
            seen = part.copy()
            chain.weigh(part, miss, unused)
            seen.values -= part.values
            seen.gone[:] = 0
            key = seen_by | {look.source}
            split[key] = split[key] + seen if key in split else seen
    if look.grasp:  # seen and within its grasp, the subject would have been stopped
        for seen_by, part in split.items():
            if look.source in seen_by:
                chain.weigh(part, look.grasp.misses(look.course, chain.clock)[tick], unused)


def _explanations(
    look: Look, cells: Sequence[Cell], false_share: float
) -> tuple[Floats, Floats, float]:
    """The chance of just these contacts, by where the subject ends: if unseen, seen or gone."""
    size, false = look.optics.world.size, look.false_contacts()
    chances = [false_share * false.at(*cell, outside=0.0) for cell in cells]
    seen = np.zeros(size)
    if len(cells) == 2:  # a look gives one false contact at most
        seen[cells[0]], seen[cells[1]] = chances[::-1]
        return np.zeros(size), seen, 0.0
    unseen = np.full(size, chances[0])
    unseen[cells[0]] = 0
    seen[cells[0]] = 1 - false_share * false.values.sum() + chances[0]
    return unseen, seen, chances[0]
