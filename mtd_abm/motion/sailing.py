"""What the motions that come of real trips have in common: times of their own."""

from typing import Self

import numpy as np

from mtd_abm.core.arrays import Floats
from mtd_abm.core.settings import Steps
from mtd_abm.motion.base import Departure, Motion


class Sailing(Motion):
    depart: Departure | None = None  # type: ignore[assignment]
    """By default at the trips' own times of day, if the scenario has a `begins`; else at once."""
    late: Steps = 0
    """It may leave up to this many steps after its time, each as likely."""

    def needs_speed(self) -> bool:
        return False

    def leaving_later(self, steps: int) -> Self:
        if self.depart is not None:
            return super().leaving_later(steps)
        return self.model_copy(update={"late": self.late + steps})

    def departures(self) -> Floats:
        return np.convolve(super().departures(), np.ones(self.late + 1))
