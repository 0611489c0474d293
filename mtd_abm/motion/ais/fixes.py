"""Positions of vessels, as columns."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtd_abm.core.arrays import Floats


class Fixes(NamedTuple):
    vessel: NDArray[np.int32]
    time: Floats
    """Seconds since 1970."""
    lat: Floats
    lon: Floats

    def where(self, kept: NDArray[np.bool_] | NDArray[np.int64]) -> "Fixes":
        return Fixes(self.vessel[kept], self.time[kept], self.lat[kept], self.lon[kept])
