"""What every sensor has in common."""

from abc import abstractmethod
from typing import ClassVar

from mtd_abm.core.arrays import Floats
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
