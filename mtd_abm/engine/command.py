"""A command node, as a Mesa agent."""

import copy
from collections.abc import Mapping
from typing import TYPE_CHECKING

from mtd_abm.behaviours import Decision
from mtd_abm.behaviours.arbitration import Move
from mtd_abm.behaviours.base import NO_CHANCE
from mtd_abm.behaviours.duty import Duty
from mtd_abm.command import Alert, Message, NodeView, Order, Transport
from mtd_abm.command.tasking import Assignment, Member
from mtd_abm.core.errors import InputError, PartError
from mtd_abm.engine.agent import Knowing, Participant
from mtd_abm.engine.searcher import Searcher
from mtd_abm.engine.target import Target
from mtd_abm.engine.truth import Occurrence
from mtd_abm.environment.places import Point
from mtd_abm.estimation import Belief, Evidence
from mtd_abm.estimation.estimate import odds_on_destinations
from mtd_abm.scenario.agent_specs import CommandSpec
from mtd_abm.scenario.assumptions import are_same
from mtd_abm.sensing import Observation

if TYPE_CHECKING:
    from mtd_abm.engine.model import SearchModel

_AT_SEA = 0.01
"""No alert is raised for a target that is less likely than this to be there still."""


class CommandNode(Participant, Knowing):
    """It passes on what it hears, keeps a picture, and may alert and task its members.

    Attributes:
        beliefs: Its belief about each agent of the other side.
    """

    def __init__(self, model: "SearchModel", name: str, spec: CommandSpec) -> None:
        super().__init__(model)
        self.name, self.spec = name, spec
        self._start_knowing(spec.assumptions_about)
        self._raised: set[tuple[str, str]] = set()
        self._heard: dict[str, Observation] = {}
        """The newest look that it holds from each agent."""
        self._assignments: Mapping[str, Assignment] = {}
        self.regroup()

    @property
    def positions(self) -> list[Point]:
        """Its place, if it has one."""
        return [self.spec.cell] if self.spec.cell else []

    @property
    def position(self) -> Point | None:
        return self.spec.cell

    @position.setter
    def position(self, place: object) -> None:
        raise InputError(
            f"a node stays where it is; to move it, use "
            f"model.change({{'commands.{self.name}.at': ...}})"
        )

    @property
    def is_instant(self) -> bool:
        return self.spec.settings.reliable and not self.spec.settings.delay

    def become(self, spec: CommandSpec) -> None:
        """Go on with other keys."""
        if not are_same(spec.settings.tasking, self.spec.settings.tasking):
            self.memory, self._assignments = {}, {}
        self.spec = spec

    def regroup(self) -> None:
        """Its members, or its links to them, have changed."""
        self._members: dict[str, Member] | None = None
        self.spec.settings.tasking.regroup(self.memory)

    def receive(self, messages: list[Message]) -> list[Evidence]:
        pieces = super().receive(messages)
        for look in pieces:
            known = self._heard.get(look.source)
            if isinstance(look, Observation) and (known is None or look.step > known.step):
                self._heard[look.source] = look
        return pieces

    def raise_alerts(self) -> None:
        for belief in self.beliefs.values():
            if reason := self._cause_for_alarm(belief):
                self._raise(Alert(self.model.now, self.name, belief.subject, reason), belief)

    def step(self) -> None:
        """Ask its tasker, and send this step's orders."""
        if not (tasker := self.spec.settings.tasking).gives_orders:
            return
        view, transport = self.own_view(), self._transport
        rng = NO_CHANCE if tasker.random is False else self.model.streams[self.name, "tasking"]
        if (assignments := tasker.assign(view, rng)) is not None:
            if not (isinstance(assignments, Mapping) and assignments.keys() <= view.members.keys()):
                raise PartError(
                    f"{tasker.title()} should give orders by the name of a member: "
                    f"{', '.join(view.members)}"
                )
            self._assignments = dict(assignments)
        for member, assignment in self._assignments.items():
            if member not in view.members:
                continue
            order = self._order(view.arrival, assignment)
            if order.look and view.is_instant and transport.hops is None:
                # Nothing can befall it on a perfect link, and this is in every step's path.
                self.model.searchers[member].order = order
            else:
                transport.post(self.name, order, member)

    def own_view(self) -> NodeView:
        """What its tasker is shown in the step that has begun."""
        model, settings, is_instant = self.model, self.spec.settings, self.is_instant
        if self._members is None:
            agents = (
                model.searchers.get(name) or model.targets.get(name) for name in settings.members
            )
            self._members = {
                agent.name: self._member(agent) for agent in agents if agent and agent.is_present
            }
        for name, member in self._members.items():
            if searcher := model.searchers.get(name):
                platform = searcher.spec.platform
                member.is_available = platform.reacts and (self.alerted or not platform.standby)
            member.look = (
                searcher.look if searcher and is_instant else self._heard.get(name, member.look)
            )
        theirs = self.name in model.current.compiled.targets_side
        return NodeView(
            self.name,
            model.now,
            model.now + settings.delay,
            model.last_step,
            model.world,
            self.beliefs,
            self._members,
            model.current.compiled.opponents["targets" if theirs else "searchers"],
            settings.sectors,
            self.alerted,
            self.memory,
            theirs,
            is_instant,
            self.log,
            self.beliefs_from,
            model.new_belief,
        )

    @property
    def _transport(self) -> Transport:
        return next(side for side in self.model.sides if self.name in side.agents).transport

    def _member(self, agent: Searcher | Target) -> Member:
        """It knows where each started. Over perfect links it shares their notes and their draws."""
        look = agent.look._replace(
            step=agent.joined,
            course=agent.look.course._replace(
                points=(agent.positions[agent.joined],), passed=0, times=()
            ),
        )
        assumed = (
            self.assumptions_about
            if self.spec.settings.picture == "own"
            else agent.assumptions_about
        )
        if isinstance(agent, Target):
            dynamics = agent.runner.dynamics
            goals = {
                port: dynamics.goal_of(mode) for mode, port in enumerate(dynamics.destinations)
            }
            ports = {port: goal for port, goal in goals.items() if port and goal}
            return Member(
                agent.name,
                look,
                False,
                True,
                ports,
                agent.spec.policies,
                assumed,
                agent.view,
                {},
                NO_CHANCE,
            )
        look, settings = (
            look._replace(fuel=agent.spec.full_tank(agent.station)),
            agent.spec.settings,
        )
        memory, rng = (
            (agent.memory, agent.chance())
            if self.is_instant
            else (copy.deepcopy(agent.memory), agent.chance("node"))
        )
        return Member(
            agent.name,
            look,
            settings.flies,
            True,
            {},
            settings.policies,
            assumed,
            agent.view,
            memory,
            rng,
        )

    def _order(self, step: int, assignment: Assignment) -> Order:
        if isinstance(assignment, Move):
            return Order(step, self.name, None, *assignment)
        if isinstance(assignment, Decision):
            then, loiters = assignment.then[: self.spec.settings.patience], assignment.is_for_a_look
            return Order(
                step,
                self.name,
                None,
                assignment._replace(then=then, loiters=loiters, weighed=None, quarry=None),
            )
        if not isinstance(assignment, Duty | None):
            raise PartError(
                f"{self.spec.settings.tasking.title()} should give each member a Decision, a Duty "
                f"or None, not {assignment!r:.60}"
            )
        return Order(step, self.name, assignment)

    def _cause_for_alarm(self, belief: Belief) -> str | None:
        parts = [part for part in belief.at(self.model.now - 1) if part.mass.present() > _AT_SEA]
        if any(part.in_contact for part in parts):
            return "contact"
        odds, enough = odds_on_destinations(parts), (self.spec.settings.alert_at or 1) - 1e-9
        port = max(odds, key=odds.__getitem__, default=None)
        return f"bound for {port}" if port and odds[port] >= enough else None

    def _raise(self, alert: Alert, belief: Belief) -> None:
        """Where messages can be lost, it is repeated for as long as its cause holds."""
        model, self.alerted = self.model, True
        if is_new := (alert.subject, alert.reason) not in self._raised:
            self._raised.add((alert.subject, alert.reason))
            model.truth.note_alert(
                Occurrence(
                    alert.step, "alert", belief.peak, alert.subject, (self.name,), alert.reason
                )
            )
        if is_new or model.current.compiled.network.may_lose:
            self._transport.post(self.name, alert)
