"""What a record notes of an episode besides its tracks and beliefs: who said what, and why."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from mtd_abm.command import Alert, Hop, Message, Order, Radio
from mtd_abm.engine.searcher import Searcher
from mtd_abm.engine.target import Target
from mtd_abm.environment.places import cell_at
from mtd_abm.estimation import Evidence, Report
from mtd_abm.sensing import Observation
from mtd_abm.sensing.reports import DestinationReport, PositionReport

if TYPE_CHECKING:
    from mtd_abm.engine.model import SearchModel

Kind = Literal["miss", "contact", "found", "report", "alert", "order"]

_MOST_SCORES = 25
_MOST_ROUTINE = 30_000
"""Beyond this many passages, the record keeps only what was news."""


class Passage(NamedTuple):
    """One message on one link."""

    sent: int
    due: int
    sender: str
    receiver: str
    kind: Kind
    lost: bool
    news: str
    """For an order that differs from the one before it, what it says."""


class Telling(NamedTuple):
    """An intelligence report, as it reached its first receiver."""

    step: int
    name: str
    to: str
    about: str
    says: str
    claim: Any
    trust: float


class Sighting(NamedTuple):
    """An unverified contact."""

    step: int
    by: str
    subject: str
    cell: tuple[float, float]
    """With real units, just where it was last seen."""


class Choice(NamedTuple):
    """One agent's decision in one step."""

    step: int
    agent: str
    reason: str
    goal: tuple[int, int] | None
    scores: list[tuple[int, int, float]]
    """The best of the cells that it weighed, the highest first."""
    plan: list[tuple[int, int]] | None
    """Its later goals, if they aren't just the rest of its last plan."""
    fuel: int | None
    duty: dict[str, Any] | None


class Influence(NamedTuple):
    """What one piece of evidence did to one belief."""

    step: int
    """The first step whose decisions it informed."""
    holder: str
    subject: str
    source: str
    made: int
    kind: Kind
    moved: float
    odds: dict[str, float]


def kind_of(message: Message, subject: str | None = None) -> Kind:
    """With a `subject`, a look counts as a miss unless it saw that one."""
    if isinstance(message, Observation):
        if any(subject in (None, it) for it in message.found) or message.decoys:
            return "found"
        return (
            "contact"
            if any(subject in (None, it.subject) for it in message.contacts or ())
            else "miss"
        )
    return (
        "alert"
        if isinstance(message, Alert)
        else "order"
        if isinstance(message, Order)
        else "report"
    )


def passages(model: "SearchModel") -> list[Passage]:
    mails = [side.mail for side in model.sides]
    hops = [hop for mail in mails if isinstance(mail, Radio) for hop in mail.hops or ()]
    orders: dict[str, str] = {}
    noted = [
        Passage(*hop[:4], kind_of(hop.message), hop.lost, _news(hop, orders))
        for hop in sorted(hops, key=lambda it: it.sent)
    ]
    if len(noted) > _MOST_ROUTINE:
        noted = [it for it in noted if it.news or it.kind not in ("miss", "order")][:_MOST_ROUTINE]
    return noted


def _news(hop: Hop, orders: dict[str, str]) -> str:
    if hop.lost or not isinstance(order := hop.message, Order):
        return ""
    said = "its moves, step by step"
    if duty := order.duty:
        said = (
            " and ".join(duty.ports)
            if duty.ports
            else f"the sector {duty.sector and duty.sector.described()}"
        )
    known, orders[hop.receiver] = orders.get(hop.receiver), said
    return "" if said == known else said


def tellings(model: "SearchModel") -> list[Telling]:
    told = sorted((it for side in model.sides for it in side.told), key=lambda it: it[0])
    return [_telling(*it) for it in told]


def _telling(step: int, receiver: str, report: Report) -> Telling:
    says = {DestinationReport: "destination", PositionReport: "position"}.get(
        type(report), "departure"
    )
    return Telling(
        step, report.source, receiver, report.subject, says, vars(report)["claim"], report.trust
    )


def sightings(model: "SearchModel") -> list[Sighting]:
    own: Iterator[Evidence] = (
        it for agent in model.holders for it in agent.log if it.source == agent.name
    )
    return sorted(
        Sighting(
            look.step,
            look.source,
            contact.subject,
            contact.measurements[-1][1:3]
            if contact.measurements and model.world.geo
            else contact.cell,
        )
        for look in own
        if isinstance(look, Observation)
        for contact in look.contacts or ()
    )


def choice_of(agent: Searcher | Target, step: int, last_plan: tuple[Any, ...]) -> Choice:
    if isinstance(agent, Target):
        return Choice(step, agent.name, agent.reason, None, [], None, None, None)
    decision, world, scores = agent.decision, agent.spec.kinematics.world, []
    if decision.weighed:
        reach, values = decision.weighed
        best = np.argsort(-np.nan_to_num(values), kind="stable")[:_MOST_SCORES].tolist()
        scores = [(*reach.cell(k), float(f"{np.nan_to_num(values[k]):.4g}")) for k in best]
    goal = cell_at(world.point_of(decision.path[0])) if len(decision.path) else None
    continues = bool(decision.then) and decision.then == (last_plan[1:] or last_plan)
    duty = agent.duty and {
        "ports": list(agent.duty.ports),
        "sector": agent.duty.sector and agent.duty.sector.model_dump(exclude_none=True),
    }
    plan = None if continues else [world.locate(cell) for cell in decision.then]
    fuel = agent.fuel.left if agent.fuel else None
    return Choice(step, agent.name, str(decision.reason), goal, scores, plan, fuel, duty or None)
