"""A distribution over the states of a chain, or the tracks of an ensemble."""

from dataclasses import dataclass

import numpy as np

from mtd_abm.core.arrays import Floats
from mtd_abm.motion.chains import kernels


@dataclass(slots=True)
class Mass:
    """States before `first`, or after the last of `values`, have none."""

    first: int
    values: Floats
    gone: Floats
    """For each mode, the chance that the target has left the world."""
    step: int = 0
    """It is about the end of this step."""

    @property
    def states(self) -> slice:
        return slice(self.first, self.first + len(self.values))

    def present(self) -> float:
        return kernels.summed(self.values)

    def total(self) -> float:
        return self.present() + float(self.gone.sum())

    def copy(self) -> "Mass":
        return Mass(self.first, self.values.copy(), self.gone.copy(), self.step)

    def normalise(self) -> float:
        """Scale to a sum of 1 and return the sum before, or 0 if nothing was left to scale."""
        return kernels.normalise(self.values, self.gone)

    def over(self, states: slice) -> Floats:
        """The values of a range of states, with zeros where it has none."""
        values = np.zeros(states.stop - states.start)
        low, high = max(states.start, self.first), min(states.stop, self.states.stop)
        if low < high:
            values[low - states.start : high - states.start] = self.values[
                low - self.first : high - self.first
            ]
        return values

    def __add__(self, other: "Mass") -> "Mass":
        span = slice(min(self.first, other.first), max(self.states.stop, other.states.stop))
        return Mass(
            span.start, self.over(span) + other.over(span), self.gone + other.gone, self.step
        )

    def __mul__(self, factor: float) -> "Mass":
        return Mass(self.first, self.values * factor, self.gone * factor, self.step)
