"""What every sensor has in common."""

from abc import abstractmethod
from typing import ClassVar, Self

import numpy as np

from mtd_abm.core.arrays import Floats
from mtd_abm.core.errors import PartError
from mtd_abm.core.parts import Part
from mtd_abm.core.settings import Duration, Probability


class Sensor(Part):
    """The chance of detection by distance: `pd` times the falloff, and zero beyond the reach."""

    kind: ClassVar[str] = "sensor"

    pd: Probability = 1.0
    """The chance of detecting a target at distance 0."""
    pfa: Probability = 0.0
    """The chance of a false alarm in the searcher's own cell, when that holds no target."""
    per: Duration = 1.0
    """The time, in steps, for which `pd` and `pfa` hold."""
    blocked_by_land: bool = False
    """Whether land hides what lies behind it."""

    @abstractmethod
    def reach(self) -> float:
        """The distance, in cells, beyond which nothing is seen."""

    @abstractmethod
    def falloff(self, distance: Floats) -> Floats:
        """The share of `pd`, from 0 to 1, that is left at each of these distances."""

    def miss(self, distance: Floats, duration: float | Floats) -> Floats:
        """The chance of missing what stays at a distance within reach for so many steps."""
        share = self.falloff(distance)
        if not (share.min() >= 0 and share.max() <= 1):
            raise PartError(f"the falloff of the sensor '{self.name}' should be from 0 to 1")
        return np.asarray((1 - self.pd * share) ** (duration / self.per))

    def miss_along(self, across: Floats, first: Floats, last: Floats, pace: float) -> Floats | None:
        """The same while it runs between two distances along a line, if that has a formula."""
        return None

    def carried_at(self, speed: float | None) -> Self:
        """The same sensor, on something that goes at this speed."""
        return self

    def rests_on_per(self) -> bool:
        """False if it is all or nothing, so that the time for which it looks makes no odds."""
        shares = self.falloff(np.linspace(0, min(self.reach(), 1e6), 50))
        return self.pfa > 0 or not np.isin(self.pd * shares, (0, 1)).all()
