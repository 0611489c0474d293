"""What a record notes of an episode besides its tracks and beliefs: who said what, and why."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np
from pydantic_core import to_jsonable_python

from mtd_abm.command import Alert, Hop, Message, Order
from mtd_abm.engine.searcher import Searcher
from mtd_abm.engine.target import Target
from mtd_abm.environment.places import cell_at
from mtd_abm.estimation import Evidence, Report
from mtd_abm.scenario import Scenario
from mtd_abm.sensing import Observation
from mtd_abm.sensing.sources import ObservedReport

if TYPE_CHECKING:
    from mtd_abm.engine.model import SearchModel

Kind = Literal["miss", "contact", "found", "report", "alert", "order"]

_MOST_SCORES = 25
_MOST_CHOICES = 20_000
"""With more decisions than this, only those of evenly spaced steps are noted."""
_MOST_EXPLAINED = 30
"""With more agents than this, messages and what they did to beliefs aren't noted."""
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


def is_explained(scenario: Scenario) -> bool:
    compiled = scenario.compiled
    return (
        len(compiled.targets) + len(compiled.searchers) + len(compiled.commands) <= _MOST_EXPLAINED
    )


class Choices:
    """The decisions of an episode that is watched."""

    def __init__(self) -> None:
        self.noted: list[Choice] = []
        self._plans: dict[str, tuple[Any, ...]] = {}

    def note(self, model: "SearchModel") -> None:
        steered = (
            target for target in model.targets.values() if target.spec.policies or target.order
        )
        deciders: list[Searcher | Target] = [*model.searchers.values(), *steered]
        if model.now % (math.ceil(model.last_step * len(deciders) / _MOST_CHOICES) or 1):
            return
        for agent in deciders:
            if len(agent.positions) > model.now:
                self.noted.append(choice_of(agent, model.now, self._plans.get(agent.name, ())))
                self._plans[agent.name] = agent.decision.then


def kind_of(message: Message, subject: str | None = None) -> Kind:
    """With a `subject`, a look counts as a miss unless it saw that one."""
    if isinstance(message, Observation):
        if any(subject in (None, name) for name in message.found) or message.decoys:
            return "found"
        return (
            "contact"
            if any(subject in (None, contact.subject) for contact in message.contacts or ())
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
    # A node that settles its members' moves over perfect links does so in every step.
    hops = [
        hop
        for side in model.sides
        for hop in side.transport.hops or ()
        if not (isinstance(hop.message, Order) and hop.message.look)
    ]
    orders: dict[str, str] = {}
    noted = [
        Passage(*hop[:4], kind_of(hop.message), hop.lost, _news(hop, orders))
        for hop in sorted(hops, key=lambda hop: hop.sent)
    ]
    if len(noted) > _MOST_ROUTINE:
        noted = [
            passage for passage in noted if passage.news or passage.kind not in ("miss", "order")
        ][:_MOST_ROUTINE]
    return noted


def _news(hop: Hop, orders: dict[str, str]) -> str:
    if hop.lost or not isinstance(order := hop.message, Order):
        return ""
    said = (order.decision.reason or "its moves, step by step") if order.decision else "a free hand"
    if duty := order.duty:
        said = (
            " and ".join(duty.ports)
            if duty.ports
            else f"the sector {duty.sector and duty.sector.described()}"
        )
    known, orders[hop.receiver] = orders.get(hop.receiver), said
    return "" if said == known else said


def tellings(model: "SearchModel") -> list[Telling]:
    told = sorted(
        (entry for side in model.sides for entry in side.told), key=lambda entry: entry[0]
    )
    return [_telling(*entry) for entry in told]


def _telling(step: int, receiver: str, report: Report) -> Telling:
    claim = report.claim
    if isinstance(report, ObservedReport):
        claim = to_jsonable_python(
            claim, fallback=lambda value: getattr(value, "tolist", value.__str__)()
        )
    return Telling(step, report.source, receiver, report.subject, report.says, claim, report.trust)


def sightings(model: "SearchModel") -> list[Sighting]:
    own: Iterator[Evidence] = (
        piece for agent in model.holders for piece in agent.log if piece.source == agent.name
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
        return Choice(step, agent.name, str(agent.reason), None, [], None, None, None)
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
