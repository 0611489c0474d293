"""95% intervals that stay honest for skewed figures, at 0 and 1, and with few runs."""

import math
from typing import NamedTuple

from scipy.special import stdtrit

Z = 1.959963984540054


class Figure(NamedTuple):
    """A value and its 95% interval. In an exact figure all three are the same.

    Args:
        value: The estimate.
        low: The lower end of the interval.
        high: The upper end.
    """

    value: float
    low: float
    high: float

    @classmethod
    def exact(cls, value: float) -> "Figure":
        return cls(value, value, value)

    def widened(self, error: float) -> "Figure":
        """With room for another, independent error of up to this much."""
        value, low, high = self
        return Figure(
            value, value - math.hypot(value - low, error), value + math.hypot(high - value, error)
        )

    def within(self, bounds: tuple[float, float]) -> "Figure":
        return Figure(*(min(max(number, bounds[0]), bounds[1]) for number in self))

    def __float__(self) -> float:
        return self.value


def wilson(share: float, trials: float) -> Figure:
    """Wilson's score interval for a share of trials."""
    pull = Z**2 / trials
    centre = (share + pull / 2) / (1 + pull)
    half = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return Figure(share, min(centre - half, share), max(centre + half, share))


def skewed_mean(value: float, error: float, skew: float, runs: float) -> Figure:
    """Student's interval under Hall's (1992) transformation, which allows for skew.

    `error` is the standard error, and `skew` the skewness of the estimate: that of one run, over
    the square root of the number of runs.
    """

    def untransformed(quantile: float) -> float:
        if abs(skew) < 1e-6:
            return quantile
        return 3 / skew * (math.cbrt(1 + skew * (quantile - skew / 6)) - 1)

    quantile = float(stdtrit(runs - 1, 0.975))
    return Figure(
        value, value - error * untransformed(quantile), value - error * untransformed(-quantile)
    )


def unvarying(value: float, runs: float, unseen: float, bounds: tuple[float, float]) -> Figure:
    """When all runs agree, an `unseen` share of those to come could still be quite different.

    They are taken to lie anywhere within the bounds, up to twice the value (or 1 more); with
    under ten runs, up to many times that.
    """
    room = max(abs(value), 1) * max(100 / runs**2, 1)
    low, high = max(bounds[0], value - room), min(bounds[1], value + room)
    return Figure(value, value - unseen * (value - low), value + unseen * (high - value))
