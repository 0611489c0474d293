"""When to think again."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from mtd_abm.estimation import Estimate


class Commitment(NamedTuple):
    """A choice stands until its time is up, or evidence has moved the beliefs too far.

    Attributes:
        shift: What `shift_of` the beliefs is expected to stay at.
        tolerance: How much probability may move.
        until: The time, in steps, at which it lapses in any case.
    """

    shift: float
    tolerance: float
    until: float = math.inf

    def holds(self, shift: float, now: float = 0.0) -> bool:
        return now < self.until - 1e-9 and abs(shift - self.shift) <= self.tolerance


def shift_of(estimates: Iterable[Estimate]) -> float:
    """How much probability all the evidence so far has moved."""
    return sum(estimate.shift for estimate in estimates)
