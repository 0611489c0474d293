"""A node's rule for directing its members, and all that the rule may use."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from numpy.random import Generator

from mtd_abm.behaviours import Decision, Policy, View
from mtd_abm.behaviours.arbitration import Move
from mtd_abm.behaviours.duty import Duty
from mtd_abm.behaviours.platform import Opponent
from mtd_abm.behaviours.view import Knowledge
from mtd_abm.core.parts import Part
from mtd_abm.environment.grid import World
from mtd_abm.environment.places import Point
from mtd_abm.environment.shapes import Shape
from mtd_abm.estimation import Assumptions, Belief, Evidence, EvidenceLog
from mtd_abm.motion import Dynamics
from mtd_abm.sensing import Observation

Assignment = Duty | Decision | Move | None


@dataclass(slots=True)
class Member:
    """What a node knows of an agent that it tasks.

    Attributes:
        look: The latest that the node has from it, with its `step` and its `fuel`.
        flies: Whether it is an aircraft.
        is_available: Whether its policy would heed a duty, and it isn't standing by.
        ports: For a target: those that it could make for, with their places.
        policies: Its rules, and then its policy.
    """

    name: str
    look: Observation
    flies: bool
    is_available: bool
    ports: Mapping[str, Point]
    policies: Sequence[Policy]
    assumptions_about: Mapping[str, Assumptions]
    view: Callable[[Observation, Knowledge | None, dict[str, Any], bool], View]
    """What it would be shown after a look, with some knowledge, notes, and an alert or none."""
    memory: dict[str, Any]
    rng: Generator

    @property
    def position(self) -> Point:
        """Where it was when the node last heard from it."""
        return self.look.course.points[-1]


@dataclass(slots=True)
class NodeView:
    """All that a tasker may use: what its node knows.

    Attributes:
        step: The step that is being decided, from 1.
        arrival: The step in which an order that is sent now should arrive.
        beliefs: The node's belief about each agent of the other side.
        members: The searchers, or the targets, that it tasks.
        opponents: Each agent of the other side: whether it `flies`, and its sensor's `footprint`.
        sectors: Those that the scenario gives its members.
        alerted: Whether it has raised an alert, or heard of one.
        memory: The tasker's own notes, for one episode.
    """

    name: str
    step: int
    arrival: int
    last_step: int
    world: World
    beliefs: Mapping[str, Belief]
    members: Mapping[str, Member]
    opponents: Mapping[str, Opponent]
    sectors: Mapping[str, Shape]
    alerted: bool
    memory: dict[str, Any]
    on_targets_side: bool
    is_instant: bool
    """Whether its links are perfect, so that it knows all that its members do."""
    log: EvidenceLog
    beliefs_from: Callable[[Mapping[str, Assumptions]], dict[str, Belief]]
    """Beliefs from its own evidence, and anyone's assumptions."""
    new_belief: Callable[[Assumptions, EvidenceLog], Belief]

    @property
    def inbox(self) -> list[Evidence]:
        """Every look and report that it holds, in the order that they happened."""
        return list(self.log)


class Team(NamedTuple):
    """What is known of a node before any episode."""

    on_targets_side: bool
    policies: Mapping[str, Sequence[Policy]]
    """Of each member that it tasks."""
    motions: Sequence[Sequence[Dynamics]]
    """Its own assumptions about the targets; or, for each target that it tasks, that one's
    motion."""


class Tasker(Part):
    """A rule that turns a node's picture into orders. A node names one as its `tasking`."""

    kind: ClassVar[str] = "tasker"
    steers_searchers: ClassVar[bool] = True
    gives_orders: ClassVar[bool] = True
    moves_any_member: ClassVar[bool] = True
    """Whether it may send a member whose own policy is fixed somewhere else."""
    orders_stand: ClassVar[bool] = True
    """Whether a `Decision` that comes late still holds. If not, only its `then` is followed."""
    uses: ClassVar[frozenset[str]] = frozenset({"sectors", "beliefs"})
    """What of its node it reads, for saying which keys have no effect."""

    @abstractmethod
    def assign(self, view: NodeView, rng: Generator) -> Mapping[str, Assignment] | None:
        """Each member's order, by name. None keeps to the last answer.

        An order is a `Decision` to go somewhere, a `Duty` for the member's own policy to carry out,
        or None to release it. Orders travel over the node's links, and are repeated every step.

        Args:
            view: All that the node knows.
            rng: Take all chance from this.
        """

    def regroup(self, memory: dict[str, Any]) -> None:
        """Drop any notes that no longer hold once a member or a link has changed."""

    def check(self, team: Team) -> None:
        """Raise InputError, before anything runs, if it can't task these members."""


class NoTasking(Tasker, name="none", reacts=False, random=False):
    """The node only passes messages on."""

    gives_orders: ClassVar[bool] = False
    moves_any_member: ClassVar[bool] = False
    uses: ClassVar[frozenset[str]] = frozenset({"beliefs"})

    def assign(self, view: NodeView, rng: Generator) -> None:
        return None
