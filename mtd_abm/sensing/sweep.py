"""A sensor given by its sweep width, as search manuals tabulate it."""

import math
from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from mtd_abm.core.arrays import Floats
from mtd_abm.core.errors import InputError
from mtd_abm.core.settings import Length, Speed
from mtd_abm.sensing.base import Sensor
from mtd_abm.sensing.exposure import INVERSE_CUBE, RateLaw

_IGNORED = 5e-4
"""The most that the rate beyond the reach can add to any chance."""


class Sweep(Sensor, name="sweep", reacts=False, random=False):
    """Has a given sweep width: the area that it clears in effect, for each unit of track."""

    width: Length
    """The sweep width."""
    law: Literal["inverse_cube", "definite"] = "inverse_cube"
    """A rate of detection that falls with distance cubed, or certainty to half the width."""
    speed: Speed | None = None
    """The speed at which it has that width. By default, its carrier's."""

    @model_validator(mode="after")
    def _has_no_pd(self) -> Self:
        if self.pd != 1:
            raise InputError("a sweep width says it all; make the 'width' less instead", "pd")
        return self

    @property
    def _is_disc(self) -> bool:
        return self.law == "definite"

    def carried_at(self, speed: float | None) -> Self:
        if self._is_disc or self.speed is not None:
            return self
        if speed is None:
            raise InputError(
                "missing; a sweep width holds at some speed, and its carrier has none", "speed"
            )
        return self.model_copy(update={"speed": speed})

    def rests_on_per(self) -> bool:
        return self.pfa > 0

    def reach(self) -> float:
        return self.width / 2 if self._is_disc else math.inf

    def reach_over(self, steps: float) -> float:
        return self.reach() if self._is_disc else math.cbrt(self._strength * steps / _IGNORED)

    def half_range(self, reach: float) -> float:
        return self.width / 2

    def rate_law(self, reach: float) -> RateLaw:
        if self._is_disc or not reach:
            return super().rate_law(reach)
        return RateLaw(INVERSE_CUBE, reach, self._strength)

    def falloff(self, distance: Floats) -> Floats:
        return np.ones_like(distance) if self._is_disc else 1 - self.miss(distance, self.per)

    def miss(self, distance: Floats, duration: float | Floats) -> Floats:
        if self._is_disc:
            return super().miss(distance, duration)
        return np.asarray(np.exp(-self._strength * duration / np.maximum(distance, 1e-9) ** 3))

    @property
    def _strength(self) -> float:
        assert self.speed is not None, "the scenario has given it its carrier's"
        return self.width**2 * self.speed / (8 * math.pi)
