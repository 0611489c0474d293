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
from mtd_abm.environment.grid import World
from mtd_abm.environment.kinematics import Kinematics, Reach
from mtd_abm.environment.places import Cell, Place, Point


class Decision(NamedTuple):
    """Where to go. The agent follows the path by water, as far as one step allows.

    Attributes:
        path: Cells, points or ports, near or far. With none it stays. A target whose path ends
            with the name of a port is bound for that port from then on.
        reason: A few words for the replay.
        weighed: The cells that were considered, and the score of each.
        direct: Whether to take a clear straight line even through a hazard.
        then: The place to make for in each later step, in case its next orders fail to reach it.
        loiters: Whether to keep looking if this leaves it at its base, in place of refuelling.
        due: In how many steps each waypoint is due. It slows down so as not to be early.
        quarry: A contact that it keeps in sight, and steers by within the step.
        speed: In place of its usual one, in cells a step. A searcher can only go slower.
        chart: The map with other costs, to find its way on.
    """

    path: Sequence[Place | Point] = ()
    reason: str = ""
    weighed: tuple[Reach, Floats] | None = None
    direct: bool = False
    then: tuple[Point, ...] = ()
    loiters: bool = False
    due: Sequence[float] = ()
    quarry: Quarry | None = None
    speed: float | None = None
    chart: World | None = None

    @property
    def is_for_a_look(self) -> bool:
        return self.loiters or self.weighed is not None


class _NoChance:
    def __reduce__(self) -> str:
        return "NO_CHANCE"

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_"):
            raise AttributeError(name)
        raise PartError("a policy that says random=False drew from rng")


NO_CHANCE = cast(Generator, _NoChance())
"""Given in place of a stream to a policy that says it needs none, to hold it to its word."""


class Policy(Part):
    """A rule for an agent's next move, on either side. Its annotated attributes are parameters.

    One instance serves every episode, so keep any notes in `view.memory`.
    """

    kind: ClassVar[str] = "policy"
    steers_searchers: ClassVar[bool] = True
    sides: ClassVar[tuple[str, ...]] = ("searchers",)
    """Whom `verify` tries it on: `searchers`, `targets`, or both."""
    stays: ClassVar[bool] = False
    """Whether it never leaves its station of its own accord, and so needs no speed."""

    @abstractmethod
    def decide(self, view: View, rng: Generator) -> Decision | None:
        """Choose this step's path, or return None to leave it to the agent's next policy.

        Args:
            view: All that the agent knows.
            rng: Take all chance from this, so that a seed fixes the result.
        """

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
