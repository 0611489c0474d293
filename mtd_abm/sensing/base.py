"""What every sensor has in common."""

from abc import abstractmethod
from typing import ClassVar, Self

import numpy as np

from mtd_abm.core.arrays import Floats
from mtd_abm.core.errors import PartError
from mtd_abm.core.parts import Part
from mtd_abm.core.settings import Distance, Duration, Probability
from mtd_abm.sensing.exposure import CERTAIN, EVEN, OWN_CELL, TABLE, RateLaw

_TABULATED = 2049


class Sensor(Part):
    """The chance of detection by distance: `pd` times the falloff, and zero beyond the reach."""

    kind: ClassVar[str] = "sensor"

    pd: Probability = 1.0
    """The chance of detecting a target at distance 0."""
    pfa: Probability = 0.0
    """The chance of a false alarm in the searcher's own cell, when that holds no target."""
    per: Duration = 1.0
    """The time for which `pd` and `pfa` hold. With real units it has to be given, if it matters."""
    blocked_by_land: bool = False
    """Whether land hides what lies behind it."""
    position_error: Distance | None = None
    """The standard deviation, along each axis, of a contact with a vessel that has a speed. By
    default, 2% of its distance."""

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

    def reach_over(self, steps: float) -> float:
        """The distance beyond which it may be taken to see nothing, in a search this long."""
        return self.reach()

    def half_range(self, reach: float) -> float:
        """How far it sees at least half as well as at best."""
        distances = np.linspace(0, reach, 1001)
        shares = self.falloff(distances)
        return float(distances[shares >= shares.max() / 2].max())

    def rate_law(self, reach: float) -> RateLaw:
        """Its rate of detection up to a reach. With a reach of 0, it sees its own cell."""
        distances = np.linspace(0, min(reach, self.reach()), _TABULATED)
        misses = self.miss(distances, self.per) * np.ones(_TABULATED)
        rates = -np.log(misses.clip(1e-300)) / self.per
        if reach == 0 or np.ptp(misses) == 0:
            strength = float(rates[0]) if misses[0] else CERTAIN
            return RateLaw(EVEN, reach, strength) if reach else RateLaw(OWN_CELL, 0.5, strength)
        certain = float(distances[max(int(np.argmax(misses > 0)) - 1, 0)])
        table = np.append(rates, rates[-1]).clip(max=30 / self.per)
        return RateLaw(TABLE, reach, float(table.max()), certain, table)

    def carried_at(self, speed: float | None) -> Self:
        """The same sensor, on something that goes at this speed."""
        return self

    def rests_on_per(self) -> bool:
        """False if it is all or nothing, so that the time for which it looks makes no odds."""
        shares = self.falloff(np.linspace(0, min(self.reach(), 1e6), 50))
        return self.pfa > 0 or not np.isin(self.pd * shares, (0, 1)).all()
