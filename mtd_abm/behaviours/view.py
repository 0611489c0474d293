"""What a policy is shown: its agent's own state and knowledge, and never the model."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from mtd_abm.behaviours.duty import Duty
from mtd_abm.behaviours.platform import Opponent, Platform
from mtd_abm.core import limits
from mtd_abm.core.arrays import Floats
from mtd_abm.core.caching import kept_by
from mtd_abm.core.errors import InputError, NeedsSpeedError, PartError
from mtd_abm.environment.course import Course
from mtd_abm.environment.fuel import Fuel
from mtd_abm.environment.grid import World
from mtd_abm.environment.kinematics import Cruising, Kinematics, Reach
from mtd_abm.environment.patch import Box, Patch
from mtd_abm.environment.places import Cell, Point, cell_at
from mtd_abm.environment.shapes import Shape
from mtd_abm.estimation import Belief, Estimate, Evidence, EvidenceLog
from mtd_abm.sensing import Contact, Observation, SensorFootprint

if TYPE_CHECKING:
    from mtd_abm.behaviours.base import Decision, Policy

Knowledge = tuple[Mapping[str, Belief], EvidenceLog]
Chase = tuple[str, int | None, bool]
"""A subject, one of its tracks, and whether the searcher that was sent after it can stop it."""

_EMPTY_DUTY = 1e-3
"""A duty with less than this share of what is left to find is set aside."""


class Unassigned:
    """The chance that the looks given out so far in a step would all miss a target in each cell."""

    def __init__(self, size: tuple[int, int]) -> None:
        self._size, self._patch = size, Patch(0, 0, np.ones((0, 0)))
        self.looks: list[Observation] = []
        self._applied: list[Patch] = []

    def patch(self) -> Patch:
        """It is worked out only if somebody asks."""
        if not self._patch.values.size:
            self._patch = Patch(0, 0, np.ones(self._size))
        for look in self.looks[len(self._applied) :]:
            self._applied.append(look.misses())
            self._patch.multiply(self._applied[-1])
        return self._patch

    def clear(self) -> None:
        for miss in self._applied:
            self._patch.fill(miss, 1)
        self.looks, self._applied = [], []


@dataclass(slots=True)
class View:
    """All that a policy may use: what its agent is, and what it knows.

    Attributes:
        name: The agent's.
        step: The step that is being decided, from 1.
        position: Where it is, as (x, y) in cells.
        station: Where it started.
        memory: The policy's own notes, for one episode.
        fuel: Its tank, if its endurance is limited: the steps `left`, and its `base`.
        duty: The `sector` or the `ports` that its node has given it.
        order: Where its node has told it to go in this step.
        goal: For a target: where it is bound.
        is_diverted: For a target: whether it has left its own route.
        alerted: Whether an alert has reached it.
    """

    name: str
    policy: "Policy"
    step: int
    last_step: int
    position: Point
    kinematics: Kinematics
    footprint: SensorFootprint
    draw: Callable[[Floats, str], int]
    """Picks one of these chances. Everyone who gives the same key in an episode gets the same."""
    station: Point
    passed: int = 0
    """How many waypoints of its previous decision the searcher reached."""
    memory: dict[str, Any] = field(default_factory=dict)
    _knowledge: Knowledge | None = None
    platform: Platform = field(default_factory=Platform)
    fuel: Fuel | None = None
    duty: Duty | None = None
    order: "Decision | None" = None
    goal: Point | None = None
    is_diverted: bool = False
    alerted: bool = False
    chased: list[Chase] = field(default_factory=list)
    assigned: Sequence[Observation] = ()
    """Under joint tasking, the looks already given to team-mates for this step."""
    unassigned: "Unassigned | None" = None
    team: Sequence["View"] = ()
    """Under joint tasking, the views of all that the node tasks, for a policy that reacts."""

    @property
    def world(self) -> World:
        """The map, with the costs as this searcher sees them."""
        return self.kinematics.world

    @property
    def standing_by(self) -> bool:
        return self.platform.standby and not self.alerted

    @property
    def is_fixed(self) -> bool:
        return self.platform.is_fixed

    @property
    def opponents(self) -> Mapping[str, Opponent]:
        """Each agent of the other side: whether it `flies`, and its sensor's `footprint`."""
        return self.platform.opponents

    @property
    def sightings(self) -> tuple[Contact, ...]:
        """What it saw itself in the last step: each contact's `subject` and `cell`."""
        pieces = self._known()[1].of_step(self.step - 1)
        looks = (
            piece
            for piece in pieces
            if isinstance(piece, Observation) and piece.source == self.name
        )
        return next((look.contacts or () for look in looks), ())

    @property
    def cell(self) -> Cell:
        return cell_at(self.position)

    @property
    def reach(self) -> Reach:
        """The cells that it can make for in this step, its own included."""
        return self.kinematics.reach(self.position)

    @property
    def sector(self) -> Patch | None:
        """Ones over the area that its node has given it, if it has."""
        shape = self.duty.sector if self.duty else None
        return _raster_of(shape, self.footprint.world) if shape else None

    @property
    def beliefs(self) -> Mapping[str, Belief]:
        """Its belief about each target, advanced to this step."""
        return self._known()[0]

    @property
    def belief(self) -> Belief:
        """Its belief about the target, where there is only one."""
        first, *others = self.beliefs.values()
        if others:
            raise PartError(
                f"the policy '{self.policy.name}' asked for view.belief, but there are several "
                f"targets; choose from view.beliefs: {', '.join(self.beliefs)}"
            )
        return first

    @property
    def inbox(self) -> list[Evidence]:
        """Every look and report that it holds, in the order that they happened."""
        return list(self._known()[1])

    def prospects(self) -> list[Estimate]:
        """Its beliefs as the last step ended, weighed by its values and cut to its own ports."""
        prospects = valued(self._known()[0].values(), self.step - 1)
        if not (self.duty and self.duty.ports):
            return prospects
        ports = self.duty.ports
        own = [
            estimate.by_worth(
                np.array([to in ports for to in estimate.dynamics.destinations], float)
            )
            for estimate in prospects
        ]
        left, everywhere = (
            sum(estimate.mass.present() for estimate in parts) for parts in (own, prospects)
        )
        return own if left > _EMPTY_DUTY * everywhere else prospects

    def contacts(self) -> Iterator[tuple[Belief, int | None, Estimate]]:
        """Each track that it believes in and hasn't lost, with that track's part of the belief."""
        if self._knowledge is None:
            return
        beliefs, log = self._knowledge
        for belief in beliefs.values():
            if belief.subject in log.tracks:
                parts = belief.by_track(self.step - 1).items()
                yield from (
                    (belief, track, estimate) for track, estimate in parts if estimate.in_contact
                )

    def expected(self, box: Box, look_ahead: float = 0) -> Patch:
        """The beliefs over a box, summed over the targets, this step and `look_ahead` more.

        They are weighed as in `prospects`, and count only in its sector. What team-mates'
        assigned looks would find is taken out.
        """
        total = Patch(box.west, box.south, np.zeros(box.shape))
        for estimate in self.prospects():
            estimate.dynamics.add_forecast(estimate.mass, total, self.step, look_ahead + 1)
        if self.duty and (sector := self.sector):
            total.multiply(sector)
        if self.unassigned:
            total.multiply(self.unassigned.patch())
        return total

    def chances(self, reach: Reach) -> Floats:
        """The chance of a target in each of these cells, less what team-mates would find."""
        return self.expected(reach.box).values.take(reach.within_box)

    def course_of(self, decision: "Decision") -> Course:
        """Where the agent would go in this step."""
        try:
            waypoints = list(map(self.kinematics.world.point_of, decision.path))
            return self._kinematics_for(decision).sail(
                self.position, waypoints, decision.direct, decision.due
            )
        except (InputError, TypeError, ValueError, IndexError, AttributeError) as error:
            who = "its node" if decision is self.order else f"the policy '{self.policy.name}'"
            raise PartError(
                f"{who} should give {self.name} a Decision whose path is "
                f"a list of cells or ports that it can get to: {error}"
            ) from error

    def _kinematics_for(self, decision: "Decision") -> Kinematics:
        kinematics = self.kinematics.on(decision.chart) if decision.chart else self.kinematics
        if (speed := decision.speed) is None:
            return kinematics
        if not isinstance(kinematics, Cruising):
            raise NeedsSpeedError(
                f"{self.policy.title()} sets a speed, so {self.name} needs a `speed` of its own"
            )
        if not 0 < speed <= limits.SPEED:
            raise InputError(f"its `speed` should be over 0, and at most {limits.SPEED}")
        speed = speed if self.platform.may_speed else min(speed, kinematics.speed)
        return Cruising(kinematics.world, speed, kinematics.moves)

    def _known(self) -> Knowledge:
        if self._knowledge is None or self.policy.reacts is False:
            raise PartError(f"{self.name}'s policy says reacts=False, but asked what it knows")
        return self._knowledge


def valued(beliefs: Iterable[Belief], step: int) -> list[Estimate]:
    """Beliefs about the end of a step, with each mode weighed by its worth to their holder."""
    prospects = []
    for belief in beliefs:
        parts, judgement = belief.at(step), belief.assumptions.judgement
        if judgement.values:
            parts = [
                part.by_worth(judgement.worth(belief.subject, part.dynamics.destinations))
                for part in parts
            ]
        prospects += parts
    return prospects


@kept_by(lambda _, world: world, 32)
def _raster_of(sector: Shape, world: World) -> Patch:
    return Patch(0, 0, sector.covers(world.size).astype(float))
