"""What the motions that come of real trips have in common: times of their own."""

from typing import Self

from mtd_abm.core.settings import Lapse
from mtd_abm.environment.grid import World
from mtd_abm.motion.base import Departure, FromPort


class Sailing(FromPort):
    depart: Departure | None = None
    """By default at the trips' own times of day, if the scenario has a `begins`; else at once."""
    late: Lapse = 0.0
    """It may leave up to this long after its time, with any delay as likely as another."""

    def leaving_later(self, steps: float) -> Self:
        if self.depart is not None:
            return super().leaving_later(steps)
        return self.model_copy(update={"late": self.late + steps})

    def keeps_timetable(self, world: World) -> bool:
        return self.depart is None and world.geo is not None and world.geo.begins is not None
