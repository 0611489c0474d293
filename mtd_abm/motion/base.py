"""What every motion has in common."""

import dataclasses
import functools
from abc import abstractmethod
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import AfterValidator, Discriminator, Tag

from mtd_abm.core.arrays import Floats
from mtd_abm.core.parts import Part
from mtd_abm.core.settings import Speed, Step, in_order
from mtd_abm.environment.grid import World
from mtd_abm.motion.chains.assembly import assemble, assemble_varying
from mtd_abm.motion.chains.chain import Chain
from mtd_abm.motion.chains.legs import Leg


def _departure_form(value: Any) -> str:
    return "<window>" if isinstance(value, list | tuple) else "<step>"


Departure = Annotated[
    Annotated[Step, Tag("<step>")]
    | Annotated[tuple[Step, Step], AfterValidator(in_order), Tag("<window>")],
    Discriminator(_departure_form),
]


class Motion(Part):
    """How a target moves. A subclass gives the legs, and gets speed and departure for free."""

    kind: ClassVar[str] = "motion"
    steers: ClassVar[bool] = True
    """Whether the target could choose another way, if it knew the searchers' plan."""

    speed: Speed | None = None
    """Cells made good in a step. With none, the target makes one move a step."""
    depart: Departure = 1
    """The step of the first move, or [earliest, latest] with each step equally likely."""

    @abstractmethod
    def legs(self, world: World) -> Iterable[Leg]:
        """The ways that the target may behave. One of them is drawn for each episode."""

    def period(self, world: World, step: int) -> Hashable:
        """For a motion that varies in time: equal for steps with the same legs. Otherwise None."""
        return None

    def legs_in(self, world: World, step: int) -> Iterable[Leg]:
        """The legs in one step. Only their chances may vary, not the cells that they cover."""
        return self.legs(world)

    def chain(self, world: World, paces: Sequence[float] = (1.0,)) -> Chain:
        """With several `paces`, each multiple of the speed is as likely as the others."""
        speed = self.mean_speed(world) or (1.0 if len(paces) > 1 else None)

        def legs_in(step: int) -> Iterator[Leg]:
            for leg in self.legs_in(world, step):
                yield from (dataclasses.replace(leg, pace=leg.pace * pace) for pace in paces)

        if self.period(world, 1) is None:
            return assemble(world, legs_in(1), speed, self.departures())
        period_of = functools.partial(self.period, world)
        return assemble_varying(world, legs_in, period_of, speed, self.departures())

    def choices(self, world: World) -> Chain:
        """A chain in which every move open to a target that knows the plan has some chance."""
        return self.chain(world)

    def mean_speed(self, world: World) -> float | None:
        """Its `speed`, or one that it has without being told. A leg's pace multiplies this."""
        return self.speed

    def needs_speed(self) -> bool:
        """Whether, with no `speed`, how fast it goes would rest on the cell and the step."""
        return True

    def cautions(self, chain: Chain) -> Iterable[str]:
        """Sentences on where the grid keeps its chain from being what was asked for."""
        return ()

    def own_world(self, world: World) -> World:
        """The map, with any hazards that it alone minds."""
        return world

    def to_any_port(self, world: World) -> Self:
        """The same motion, if it could be bound for any port."""
        return self

    def leaving_later(self, steps: int) -> Self:
        """The same motion, if it could depart up to so many steps after its latest."""
        earliest, latest = self.window
        return self.model_copy(update={"depart": (earliest, latest + steps)})

    @property
    def window(self) -> tuple[int, int]:
        depart = self.depart or 1  # a motion with times of its own has None
        return depart if isinstance(depart, tuple) else (depart, depart)

    def departures(self) -> Floats:
        """The relative chance of departing in each step, from 0."""
        earliest, latest = self.window
        return (np.arange(latest + 1) >= earliest).astype(float)
