"""What every policy has in common."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from typing import ClassVar, NamedTuple, NoReturn, cast

from numpy.random import Generator

from mtd_abm.behaviours.homing import Quarry
from mtd_abm.behaviours.view import View
from mtd_abm.core.arrays import Floats, compiled
from mtd_abm.core.errors import PartError
from mtd_abm.core.parts import Part
from mtd_abm.environment.kinematics import Kinematics, Reach
from mtd_abm.environment.places import Cell, Place, Point


class Decision(NamedTuple):
    """Where to go. The searcher follows the path by water, as far as one step allows."""

    path: Sequence[Place | Point] = ()
    """Waypoints, near or far. With none, the searcher stays."""
    reason: str = ""
    weighed: tuple[Reach, Floats] | None = None
    """The cells that were considered, and the score of each."""
    direct: bool = False
    """Whether to take a clear straight line even through a hazard."""
    then: tuple[Point, ...] = ()
    """The place to make for in each later step, in case its next orders fail to reach it."""
    loiters: bool = False
    """Whether to keep looking if this leaves it at its base, in place of landing or refuelling."""
    due: Sequence[float] = ()
    """In how many steps each waypoint is due. With a speed, it slows down so as not to be early."""
    quarry: Quarry | None = None
    """A contact that it keeps in sight and steers by within the step."""

    @property
    def is_for_a_look(self) -> bool:
        return self.loiters or self.weighed is not None


class _NoChance:
    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_"):
            raise AttributeError(name)
        raise PartError("a policy that says random=False drew from rng")


NO_CHANCE = cast(Generator, _NoChance())
"""Given in place of a stream to a policy that says it needs none, to hold it to its word."""


class Policy(Part):
    """A rule for a searcher's next move. It holds parameters; notes go in `view.memory`."""

    kind: ClassVar[str] = "policy"

    @abstractmethod
    def decide(self, view: View, rng: Generator) -> Decision:
        """Choose this step's path. Take all chance from `rng`, so that a seed fixes the result."""

    def branches(self) -> int:
        """In how many ways its uses of `view.draw` can fall. Exact evaluation follows each."""
        return 1

    def check(self, searcher: str, kinematics: Kinematics, starts: Sequence[Cell]) -> None:
        """Raise InputError, before anything runs, if the parameters don't fit the map."""

    def cautions(self, view: View) -> Iterable[str]:
        """Sentences on where it can't do quite as asked, judged from its first view."""
        return ()


@compiled
def best(scores: Floats) -> int:
    """The first score within a relative 1e-9 of the highest: so the lowest x, then y, wins."""
    highest = scores.max()
    index = 0
    while scores[index] < highest - 1e-9 * abs(highest):
        index += 1
    return index
