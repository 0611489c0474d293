"""A sensor given by its sweep width, as search manuals tabulate it."""

import math
from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from mtd_abm.core.arrays import Floats
from mtd_abm.core.errors import InputError
from mtd_abm.core.settings import Length, Speed
from mtd_abm.sensors.base import Sensor

_REACH = 4
"""In sweep widths. What the law would see beyond this is spread evenly within it."""
_NEAREST = 1e-3


class Sweep(Sensor, name="sweep", reacts=False, random=False):
    """Has a given sweep width: the area that it clears in effect, for each unit of track."""

    width: Length
    """The sweep width."""
    law: Literal["inverse_cube", "definite"] = "inverse_cube"
    """A rate of detection that falls with distance cubed, or certainty to half the width."""
    speed: Speed | None = None
    """The speed at which an inverse-cube sensor has that width. By default, its carrier's."""

    @model_validator(mode="after")
    def _has_no_pd(self) -> Self:
        if self.pd != 1:
            raise InputError("a sweep width says it all; make the 'width' less instead", "pd")
        return self

    def carried_at(self, speed: float | None) -> Self:
        if self.law == "definite" or self.speed is not None:
            return self
        if speed is None:
            raise InputError(
                "missing; a sweep width holds at some speed, and its carrier has none", "speed"
            )
        return self.model_copy(update={"speed": speed})

    def rests_on_per(self) -> bool:
        return self.pfa > 0

    def reach(self) -> float:
        return self.width * (0.5 if self.law == "definite" else _REACH)

    def falloff(self, distance: Floats) -> Floats:
        if self.law == "definite":
            return np.ones_like(distance)
        return np.asarray(-np.expm1(-self._rate(distance) * self.per))

    def miss(self, distance: Floats, duration: float | Floats) -> Floats:
        if self.law == "definite":
            return super().miss(distance, duration)
        return np.asarray(np.exp(-self._rate(distance) * duration))

    def miss_along(self, across: Floats, first: Floats, last: Floats, pace: float) -> Floats | None:
        if self.law == "definite":
            return None
        across = self._not_zero(across)
        near = (last / np.hypot(last, across) - first / np.hypot(first, across)) / across**2
        return np.asarray(np.exp(-self._strength / pace * (near + self._tail * (last - first))))

    def _rate(self, distance: Floats) -> Floats:
        return self._strength * (self._not_zero(distance) ** -3 + self._tail)

    @property
    def _strength(self) -> float:
        """k, in the rate k / distance³."""
        assert self.speed is not None, "the scenario has given it its carrier's"
        return self.width**2 * self.speed / (8 * math.pi)

    @property
    def _tail(self) -> float:
        return 2 / self.reach() ** 3

    def _not_zero(self, distance: Floats) -> Floats:
        return np.maximum(np.abs(distance), _NEAREST * self.width)
