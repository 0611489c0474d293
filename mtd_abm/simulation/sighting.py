"""Drawing what one look sees. Each look takes one draw a step for each vessel."""

from collections.abc import Sequence
from typing import NamedTuple

from mtd_abm.core.streams import pick
from mtd_abm.environment.places import Cell
from mtd_abm.motion.chains.chain import Clock
from mtd_abm.sensing import Contact, Look
from mtd_abm.simulation.luck import Luck


class Vessel(NamedTuple):
    """Something that can be seen in this step."""

    name: str
    subject: str
    """Whom it looks like."""
    clock: Clock
    cells: Sequence[Cell]
    """In each tick. None are left once it has gone."""


def first_seen(
    look: Look, name: str, clock: Clock, cells: Sequence[Cell], luck: Luck
) -> int | None:
    """The tick in which the look first sees a vessel."""
    draw, missed = luck[look.source, "look", name].random(), 1.0
    for tick, (miss, (x, y)) in enumerate(zip(look.misses(clock), cells, strict=True)):
        missed *= miss.at(x, y, outside=1.0)
        if draw >= missed:
            return tick
    return None


def with_contacts(look: Look, vessels: Sequence[Vessel], luck: Luck) -> tuple[Look, dict[str, int]]:
    """The look with its unverified contacts, and the tick in which it truly saw each vessel."""
    seen, contacts = {}, []
    for name, subject, clock, cells in vessels:
        if cells and (tick := first_seen(look, name, clock, cells, luck)) is not None:
            seen[name] = tick
            contacts.append(Contact(subject, luck.track(name), cells[-1]))
    if vessels and look.optics.false_alarm_chance:
        contacts += _false_contact(look, vessels, luck)
    return look._replace(contacts=tuple(sorted(contacts))), seen


def _false_contact(look: Look, vessels: Sequence[Vessel], luck: Luck) -> list[Contact]:
    """It passes for one of the vessels, so that its track doesn't give it away."""
    fires, where, whom, which = luck[look.source, "false alarm"].random(4)
    west, south, chances = look.false_contacts()
    if fires >= chances.sum():
        return []
    column, row = divmod(pick(chances.ravel(), where), chances.shape[1])
    subjects = list(dict.fromkeys(it.subject for it in vessels))
    alike = [it for it in vessels if it.subject == subjects[int(whom * len(subjects))]]
    vessel, cell = alike[int(which * len(alike))], (west + column, south + row)
    if vessel.cells and vessel.cells[-1] == cell:
        return []
    return [Contact(vessel.subject, luck.track(vessel.name), cell)]
