"""What every motion has in common."""

from abc import abstractmethod
from collections.abc import Iterable
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, Discriminator, Tag

from mtd_abm.core.errors import InputError
from mtd_abm.core.parts import Part
from mtd_abm.core.settings import Speed, Step
from mtd_abm.motion.assembly import assemble
from mtd_abm.motion.chain import Chain
from mtd_abm.motion.legs import Leg
from mtd_abm.world.grid import World


def _in_order(window: tuple[int, int]) -> tuple[int, int]:
    if window[0] > window[1]:
        raise InputError("should be [earliest, latest], in that order")
    return window


def _departure_form(value: Any) -> str:
    return "<window>" if isinstance(value, list | tuple) else "<step>"


Departure = Annotated[
    Annotated[Step, Tag("<step>")]
    | Annotated[tuple[Step, Step], AfterValidator(_in_order), Tag("<window>")],
    Discriminator(_departure_form),
]


class Motion(Part):
    """How a target moves. A subclass gives the legs, and gets speed and departure for free."""

    kind: ClassVar[str] = "motion"

    speed: Speed | None = None
    """Cells made good in a step. With none, the target makes one move a step."""
    depart: Departure = 1
    """The step of the first move, or [earliest, latest] with each step equally likely."""

    @abstractmethod
    def legs(self, world: World) -> Iterable[Leg]:
        """The ways that the target may behave. One of them is drawn for each episode."""

    def chain(self, world: World) -> Chain:
        return assemble(world, self.legs(world), self.speed, self._window())

    def choices(self, world: World) -> Chain:
        """A chain in which every move open to a target that knows the plan has some chance."""
        return self.chain(world)

    def _window(self) -> tuple[int, int]:
        return self.depart if isinstance(self.depart, tuple) else (self.depart, self.depart)
