"""How many runs to make: a number, or as many as a stated precision needs."""

import math
from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from mtd_abm.core import limits
from mtd_abm.core.errors import InputError
from mtd_abm.core.settings import NUMERIC, Settings
from mtd_abm.core.validation import validating
from mtd_abm.engine.scrambles import SCRAMBLES
from mtd_abm.evaluation.intervals import Figure
from mtd_abm.evaluation.method import Method, Request

DEFAULT_RUNS = {"conditional": 200, "sampled": 1000}
FEWEST_RUNS, MOST_RUNS = 100, 1_000_000
"""The range that `within` works in."""
_ENSEMBLE_ERROR, _MOST_SCRAMBLES = 0.005, 4096
"""An ensemble goes on until a chance is known to within the first, or it has so many runs."""
_SMALLEST_SCALE = 0.1
"""A figure below this is held to the same absolute precision as one of this size."""
_HEADLINES = ("p_detect", "p_intercept", "p_any", "p_all", "duration", "time_to_detect")


class Effort(Settings):
    method: Request = "auto"
    """`auto` picks the cheapest method that is right; `sample` plays whole episodes."""
    runs: Annotated[int, Field(ge=1, le=limits.RUNS), NUMERIC] | None = None
    """How many runs to make, unless the method is `exact` or `ensemble`."""
    within: Annotated[float, Field(gt=0, lt=1), NUMERIC] | None = None
    """In place of `runs`: go on until each half-width is at most this share of its figure."""
    seed: Annotated[int, Field(ge=0, lt=2**63), NUMERIC] = 0
    """Fixes every draw."""

    @model_validator(mode="after")
    def _not_both(self) -> Self:
        if self.runs is not None and self.within is not None:
            raise InputError("give 'runs' or 'within', not both", "within")
        return self

    @classmethod
    def checked(cls, **values: Any) -> Self:
        with validating():
            return cls(**values)

    def first_goal(self, method: Method) -> int:
        if method == "exact":  # one job follows every branch
            return 1
        if method == "ensemble":
            return SCRAMBLES
        return FEWEST_RUNS if self.within else self.runs or DEFAULT_RUNS[method]

    def shortfall(self, figures: Mapping[str, Figure | None]) -> float:
        """The widest headline interval, as a multiple of the width that `within` allows."""
        if self.within is None:
            return 0.0
        rare = (detection := figures.get("p_detect")) and detection.high < self.within
        widths = [
            (figure.high - figure.low) / (2 * self.within * max(figure.value, _SMALLEST_SCALE))
            for name in _HEADLINES
            if (figure := figures.get(name)) and not (rare and name == "time_to_detect")
        ]
        return max(widths, default=0.0)

    def next_goal(self, method: Method, runs: int, figures: Mapping[str, Figure | None]) -> int:
        """How many runs to have at the next check; `runs` itself if those are enough.

        It depends on the figures alone, so stopping never depends on workers or interruptions.
        """
        if method == "ensemble":
            chances = [
                figure
                for name in _HEADLINES
                if name.startswith("p_") and (figure := figures.get(name))
            ]
            widest = max(chance.high - chance.low for chance in chances) / (2 * _ENSEMBLE_ERROR)
            if (shortfall := max(widest, self.shortfall(figures))) <= 1:
                return runs
            growth = min(max(0.8 * shortfall**2, 1.01), 8)
            return min(SCRAMBLES * math.ceil(runs * growth / SCRAMBLES), _MOST_SCRAMBLES)
        if (shortfall := self.shortfall(figures)) <= 1:
            return runs
        # A width falls with the root of the runs, or, where all runs agree, with the runs
        # themselves. The first projection is noisy, so aim short of it and creep up on the rest.
        varying = {
            name: estimate
            for name, estimate in figures.items()
            if estimate and estimate.low + 1e-9 < estimate.value < estimate.high - 1e-9
        }
        growth = min(max(1.01 * shortfall, 0.9 * self.shortfall(varying) ** 2), 8)
        return min(10 * math.ceil(runs * growth / 10), MOST_RUNS)
