"""What a policy is shown: its searcher's own state and knowledge, and never the model."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from mtd_abm.belief import Belief, Evidence, EvidenceLog
from mtd_abm.core.arrays import Floats
from mtd_abm.core.errors import InputError, PartError
from mtd_abm.sensors import Look, Optics
from mtd_abm.world.grid import World
from mtd_abm.world.helm import Course, Helm, Reach
from mtd_abm.world.patch import Box, Patch
from mtd_abm.world.places import Cell, Point, cell_at

if TYPE_CHECKING:
    from mtd_abm.policies.base import Decision, Policy

Knowledge = tuple[Mapping[str, Belief], EvidenceLog]


@dataclass(slots=True)
class View:
    name: str
    policy: "Policy"
    step: int
    """The step being decided, from 1."""
    last_step: int
    position: Point
    helm: Helm
    optics: Optics
    draw: Callable[[Floats, str], int]
    """Picks one of these chances. Everyone who gives the same key in an episode gets the same."""
    passed: int = 0
    """How many waypoints of its previous decision the searcher reached."""
    memory: dict[str, Any] = field(default_factory=dict)
    """The policy's own notes. They last for one episode, and each searcher has its own."""
    _knowledge: Knowledge | None = None
    assigned: Sequence[Look] = ()
    """Under joint tasking, the looks already given to team-mates for this step."""
    unassigned: Patch | None = None
    """The chance that those looks would all miss a target in each cell."""
    team: Sequence["View"] = ()
    """Under joint tasking, the views of all that the node tasks, for a policy that reacts."""

    @property
    def world(self) -> World:
        """The map, with the costs as this searcher sees them."""
        return self.helm.world

    @property
    def cell(self) -> Cell:
        return cell_at(self.position)

    @property
    def reach(self) -> Reach:
        """The cells that it can make for in this step, its own included."""
        return self.helm.reach(self.position)

    @property
    def beliefs(self) -> Mapping[str, Belief]:
        """Its belief about each target, advanced to this step."""
        return self._known()[0]

    @property
    def inbox(self) -> list[Evidence]:
        """Every look and report that it holds, in the order that they happened."""
        return list(self._known()[1])

    def expected(self, box: Box, look_ahead: int = 0) -> Patch:
        """The beliefs over a box, summed over the targets, this step and `look_ahead` more.

        What team-mates' assigned looks would find is taken out.
        """
        total = Patch(box.west, box.south, np.zeros(box.shape))
        for belief in self.beliefs.values():
            belief.add_forecast(total, look_ahead)
        if self.unassigned:
            total.multiply(self.unassigned)
        return total

    def chances(self, reach: Reach) -> Floats:
        """The chance of a target in each of these cells, less what team-mates would find."""
        return self.expected(reach.box).values.take(reach.within_box)

    def course_of(self, decision: "Decision") -> Course:
        """Where the searcher would go in this step."""
        try:
            waypoints = [self.helm.world.locate(place) for place in decision.path]
            return self.helm.sail(self.position, waypoints, decision.direct)
        except (InputError, TypeError, ValueError, IndexError, AttributeError) as error:
            raise PartError(
                f"the policy '{self.policy.name}' should give {self.name} a Decision whose path is "
                f"a list of cells or ports that it can get to: {error}"
            ) from error

    def _known(self) -> Knowledge:
        if self._knowledge is None:
            raise PartError(f"{self.name}'s policy says reacts=False, but asked what it knows")
        return self._knowledge
