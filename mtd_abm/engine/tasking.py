"""The ways that a node directs its members. It uses only what it holds, and where they started."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

from mtd_abm.behaviours import Decision
from mtd_abm.behaviours.arbitration import joint_moves, next_move
from mtd_abm.behaviours.base import NO_CHANCE
from mtd_abm.behaviours.duty import Duty
from mtd_abm.behaviours.view import Unassigned, valued
from mtd_abm.command import Order, sharing
from mtd_abm.engine.searcher import Searcher
from mtd_abm.environment.places import Point
from mtd_abm.estimation import Assumptions, Belief, Evidence, EvidenceLog
from mtd_abm.sensing import Observation

if TYPE_CHECKING:
    from mtd_abm.engine.command import CommandNode

_RETHINK_SHIFT = 0.2
"""Duties are shared out anew once evidence has moved this much probability."""


def _searchers_of(node: "CommandNode") -> list[Searcher]:
    searchers = node.model.searchers
    return [searchers[name] for name in node.spec.settings.members if name in searchers]


def _picture(node: "CommandNode", member: Searcher) -> dict[str, Assumptions]:
    return (
        node.assumptions_about if node.spec.settings.picture == "own" else member.assumptions_about
    )


class Steering:
    """Joint tasking over perfect links: the node sets each member's course itself."""

    def __init__(self, node: "CommandNode") -> None:
        self._members = _searchers_of(node)
        self._knowledge = [
            (node.beliefs_from(_picture(node, it)), node.log) for it in self._members
        ]
        self._chances = [member.chance for member in self._members]
        self._unassigned = Unassigned(node.model.world.size)

    def steer(self) -> None:
        views = [
            it.view(it.look, knowledge, it.memory, it.alerted)
            for it, knowledge in zip(self._members, self._knowledge, strict=True)
        ]
        moves = joint_moves(views, self._chances, self._unassigned)
        for member, move in zip(self._members, moves, strict=True):
            member.take(move)


class Tasking(ABC):
    """Directing by orders, which take time and may never arrive."""

    def __init__(self, node: "CommandNode") -> None:
        self._node = node
        self._latest: dict[str, Observation] = {}
        """The newest look that it holds from each agent."""

    def hear(self, pieces: list[Evidence]) -> None:
        for look in pieces:
            known = self._latest.get(look.source)
            if isinstance(look, Observation) and (known is None or look.step > known.step):
                self._latest[look.source] = look

    @abstractmethod
    def orders(self) -> dict[str, Order]:
        """What to send to each member in this step."""

    @property
    def _arrival(self) -> int:
        return self._node.model.now + self._node.spec.settings.delay


class DeadReckoning(Tasking):
    """Joint tasking with delay. The node plays its members forward to when its orders will arrive.

    It presumes that they follow its orders and see nothing, until their own looks say otherwise;
    except that a contact which they hold on a track is presumed to be kept.
    """

    def __init__(self, node: "CommandNode") -> None:
        super().__init__(node)
        self._members, streams = _searchers_of(node), node.model.streams
        self._log = EvidenceLog(provisional=True)
        beliefs: dict[Assumptions, Belief] = {}
        for member in self._members:
            for assumptions in _picture(node, member).values():
                beliefs.setdefault(assumptions, node.model.new_belief(assumptions, self._log))
        self._knowledge = [
            ({name: beliefs[it] for name, it in _picture(node, member).items()}, self._log)
            for member in self._members
        ]
        self._chances = [
            NO_CHANCE if it.chance is NO_CHANCE else streams[it.name, "policy", "node"]
            for it in self._members
        ]
        self._memories: list[dict[str, Any]] = [{} for _ in self._members]
        self._presumed = [[member.look] for member in self._members]
        """For each member, its look in each step from 0."""
        self._decisions = [[Decision()] for _ in self._members]
        self._unassigned = Unassigned(node.model.world.size)

    def hear(self, pieces: list[Evidence]) -> None:
        super().hear(pieces)
        self._log.confirm(pieces)

    def orders(self) -> dict[str, Order]:
        step, node = self._arrival, self._node
        if step > node.model.last_step:
            return {}
        for number in range(len(self._members)):
            self._correct(number)
        while self._log.now < step:
            self._play_a_step()
        patience = node.spec.settings.patience
        return {
            member.name: Order(
                step,
                node.name,
                None,
                tuple(it.path),
                it.direct,
                it.then[:patience],
                it.is_for_a_look,
                tuple(it.due),
            )
            for member, it in zip(
                self._members, (its[step] for its in self._decisions), strict=True
            )
            if member.policy.reacts is not False
        }

    def _correct(self, number: int) -> None:
        """If a member wasn't where it was presumed to be, sail its later orders from there."""
        member, presumed = self._members[number], self._presumed[number]
        if (heard := self._latest.get(member.name)) is None:
            return
        expected = presumed[heard.step]
        if (expected.course.points[-1], expected.fuel) == (heard.course.points[-1], heard.fuel):
            return
        presumed[heard.step] = heard
        for step in range(heard.step + 1, len(presumed)):
            view = member.view(presumed[step - 1], None, {}, alerted=True)
            presumed[step] = next_move(view, NO_CHANCE, self._decisions[number][step]).look
        self._log.add(presumed[heard.step + 1 :])

    def _play_a_step(self) -> None:
        self._log.now += 1
        views = [
            member.view(presumed[-1], knowledge, memory, self._node.alerted)
            for member, presumed, knowledge, memory in zip(
                self._members, self._presumed, self._knowledge, self._memories, strict=True
            )
        ]
        moves = joint_moves(views, self._chances, self._unassigned)
        for presumed, decisions, move in zip(self._presumed, self._decisions, moves, strict=True):
            presumed.append(move.look)
            decisions.append(move.decision)
        self._log.add([move.look for move in moves])


class Sharing(Tasking):
    """Gives each member a duty, and repeats it every step, so that silence means being cut off."""

    def __init__(self, node: "CommandNode") -> None:
        super().__init__(node)
        self._duties: dict[str, Duty] = {}
        self._shift: float | None = None
        self._alerted = False

    def orders(self) -> dict[str, Order]:
        node = self._node
        shift = sum(
            it.shift for belief in node.beliefs.values() for it in belief.at(node.model.now - 1)
        )
        if (
            self._shift is None
            or abs(shift - self._shift) > _RETHINK_SHIFT
            or node.alerted != self._alerted
        ):
            self._shift, self._alerted, self._duties = shift, node.alerted, self._share()
        return {name: Order(self._arrival, node.name, duty) for name, duty in self._duties.items()}

    def _position(self, name: str, start: Point) -> Point:
        return self._latest[name].course.points[-1] if name in self._latest else start

    def _share(self) -> dict[str, Duty]:
        node, model = self._node, self._node.model
        settings = node.spec.settings
        members = {
            it.name: self._position(it.name, it.positions[0])
            for it in _searchers_of(node)
            if it.policy.reacts is not False and (node.alerted or not it.spec.platform.standby)
        }
        if settings.tasking == "sector" and settings.sectors:
            return {
                name: Duty(settings.sectors[name]) for name in members if name in settings.sectors
            }
        if not members:
            return {}
        prospects = valued(node.beliefs.values(), model.now - 1)
        if settings.tasking == "destination":
            return sharing.by_destination(prospects, members)
        return sharing.by_sector(
            prospects, members, model.world, range(model.now, model.last_step + 1)
        )


class Diverting(Sharing):
    """On the targets' side: sends each to the port that is cheapest to make, danger included."""

    def _share(self) -> dict[str, Duty]:
        node, model, shares = self._node, self._node.model, {}
        for target in map(model.targets.get, node.spec.settings.members):
            if target and node.beliefs and (evasion := target.spec.settings.evades):
                dynamics = target.runner.dynamics
                ports = {
                    dynamics.goal_of(mode): it
                    for mode, it in enumerate(dynamics.destinations)
                    if it
                }
                danger = evasion.danger(node.beliefs, model.searchers_footprints, model.now)
                position = self._position(target.name, target.positions[0])
                way = evasion.best_way(
                    danger,
                    target.kinematics(),
                    position,
                    filter(None, ports),
                    waited=evasion.patience,
                )
                if way.goal in ports:
                    shares[target.name] = Duty(ports=(ports[way.goal],))
        return shares


def remote_tasking(node: "CommandNode") -> Tasking | None:
    tasking = node.spec.settings.tasking
    if tasking == "none":
        return None
    if node.name in node.model.case.compiled.targets_side:
        return Diverting(node)
    return DeadReckoning(node) if tasking == "joint" else Sharing(node)
