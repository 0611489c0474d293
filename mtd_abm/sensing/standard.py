"""The built-in sensors."""

import numpy as np

from mtd_abm.core.arrays import Floats
from mtd_abm.core.settings import Length
from mtd_abm.sensing.base import Sensor


class CellSensor(Sensor, name="cell", reacts=False, random=False):
    """Sees its own cell and nothing else, as in the line paper."""

    def reach(self) -> float:
        return 0.0

    def falloff(self, distance: Floats) -> Floats:
        return np.ones_like(distance)


class Gaussian(Sensor, name="gaussian", reacts=False, random=False):
    """Sees less with distance, along a bell curve, as in the RBE paper."""

    sigma: Length
    """The bell's width, in cells. Nothing is seen beyond five times this."""

    def reach(self) -> float:
        return 5 * self.sigma

    def falloff(self, distance: Floats) -> Floats:
        return np.exp(-0.5 * (distance / self.sigma) ** 2)


class Disc(Sensor, name="disc", reacts=False, random=False):
    """Sees equally well out to a definite range."""

    range: Length
    """The disc's radius, in cells."""

    def reach(self) -> float:
        return self.range

    def falloff(self, distance: Floats) -> Floats:
        return np.ones_like(distance)
