"""Choosing all the members' moves together."""

from collections.abc import Mapping
from typing import Any, ClassVar

from numpy.random import Generator

from mtd_abm.behaviours import Decision
from mtd_abm.behaviours.arbitration import Move, joint_moves, within_fuel
from mtd_abm.behaviours.view import Knowledge, Unassigned
from mtd_abm.command.tasking import Assignment, Member, NodeView, Tasker, Team
from mtd_abm.core.errors import InputError
from mtd_abm.estimation import Assumptions, Belief, EvidenceLog
from mtd_abm.sensing import Observation


class JointTasking(Tasker, name="joint", reacts=True, random=False):
    """The node runs its members' own policies in turn, each knowing what those before will see."""

    moves_any_member: ClassVar[bool] = False
    orders_stand: ClassVar[bool] = False
    uses: ClassVar[frozenset[str]] = frozenset()

    def check(self, team: Team) -> None:
        if team.on_targets_side:
            raise InputError("targets can be tasked only by 'destination'", "tasking")

    def regroup(self, memory: dict[str, Any]) -> None:
        memory.clear()

    def assign(self, view: NodeView, rng: Generator) -> Mapping[str, Assignment]:
        if view.arrival > view.last_step:
            return {}
        if "reckoning" not in view.memory:
            view.memory["reckoning"] = _Reckoning(view)
        reckoning: _Reckoning = view.memory["reckoning"]
        moves = reckoning.played_to_arrival(view)
        if view.is_instant:
            return moves
        return {
            name: move.decision._replace(reason="")
            for name, move in moves.items()
            if view.members[name].view(move.look, None, {}, True).platform.reacts
        }


class _Reckoning:
    """The members, played forward from what was last heard to when an order will arrive.

    It presumes that they follow its orders and see nothing, until their own looks say otherwise;
    except that a contact which they hold on a track is presumed to be kept. Over perfect links
    there is nothing to presume.
    """

    def __init__(self, view: NodeView) -> None:
        members = view.members.values()
        self._presumes = not view.is_instant
        self._log = EvidenceLog(provisional=True) if self._presumes else view.log
        self._deliveries_seen, self._played = (
            0,
            max((member.look.step for member in members), default=0),
        )
        self._moves: dict[str, dict[int, Move]] = {member.name: {} for member in members}
        self._unassigned = Unassigned(view.world.size)
        beliefs: dict[Assumptions, Belief] = {}
        self._knowledge: dict[str, Knowledge] = {}
        for member in members:
            assumed = member.assumptions_about
            for assumptions in set(assumed.values()) - beliefs.keys() if self._presumes else ():
                beliefs[assumptions] = view.new_belief(assumptions, self._log)
            own = (
                {name: beliefs[held] for name, held in assumed.items()}
                if self._presumes
                else view.beliefs_from(assumed)
            )
            self._knowledge[member.name] = own, self._log

    def played_to_arrival(self, view: NodeView) -> dict[str, Move]:
        members = list(view.members.values())
        if not self._presumes:
            return self._next_moves(view, [member.look for member in members])
        for _, pieces in view.log.deliveries[self._deliveries_seen :]:
            self._log.confirm(pieces)
        self._deliveries_seen, self._log.now = len(view.log.deliveries), self._played
        for member in members:
            self._correct(member)
        while self._played < view.arrival:
            looks = [self._moves[member.name][self._played].look for member in members]
            self._played = self._log.now = self._played + 1
            moves = self._next_moves(view, looks)
            for name, move in moves.items():
                self._moves[name][self._played] = move
            self._log.add([move.look for move in moves.values()])
        return {name: moves[view.arrival] for name, moves in self._moves.items()}

    def _next_moves(self, view: NodeView, looks: list[Observation]) -> dict[str, Move]:
        members = view.members.values()
        views = [
            member.view(look, self._knowledge[member.name], member.memory, view.alerted)
            for member, look in zip(members, looks, strict=True)
        ]
        moves = joint_moves(views, [member.rng for member in members], self._unassigned)
        return dict(zip(view.members, moves, strict=True))

    def _correct(self, member: Member) -> None:
        """If a member wasn't where it was presumed to be, sail its later orders from there."""
        moves, heard = self._moves[member.name], member.look
        if (presumed := moves.get(heard.step)) and (
            (presumed.look.course.points[-1], presumed.look.fuel) == (member.position, heard.fuel)
        ):
            return
        moves[heard.step], later = Move(Decision(), heard), range(heard.step + 1, self._played + 1)
        for step in later:
            view = member.view(moves[step - 1].look, None, {}, True)
            decision = moves[step].decision if step in moves else Decision()
            course = view.course_of(decision)._replace(passed=0)
            moves[step] = Move(decision, within_fuel(view, decision, course).look)
        self._log.add([moves[step].look for step in later])
