"""A sensor given by its sweep width, as search manuals tabulate it."""

import functools
import math
from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from mtd_abm.core.arrays import Floats
from mtd_abm.core.errors import InputError
from mtd_abm.core.settings import Length, Speed
from mtd_abm.sensors.base import Sensor

_REACH = 4
"""In sweep widths. The law's strength is raised a little, to make up for its cut tail."""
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
        return np.asarray(-np.expm1(-self._strength * self.per / self._not_zero(distance) ** 3))

    def miss(self, distance: Floats, duration: float | Floats) -> Floats:
        if self.law == "definite":
            return super().miss(distance, duration)
        return np.asarray(np.exp(-self._strength * duration / self._not_zero(distance) ** 3))

    def miss_along(self, across: Floats, first: Floats, last: Floats, pace: float) -> Floats | None:
        if self.law == "definite":
            return None
        return np.asarray(
            np.exp(-self._strength / pace * _exposure(self._not_zero(across), first, last))
        )

    @property
    def _strength(self) -> float:
        """k, in the rate k / distance³."""
        assert self.speed is not None, "the scenario has given it its carrier's"
        return _unit_strength() * self.width**2 * self.speed

    def _not_zero(self, distance: Floats) -> Floats:
        return np.maximum(np.abs(distance), _NEAREST * self.width)


def _exposure(across: Floats, first: Floats, last: Floats) -> Floats:
    """The integral of 1 / distance³ along a line."""
    return np.asarray((last / np.hypot(last, across) - first / np.hypot(first, across)) / across**2)


@functools.cache
def _unit_strength() -> float:
    """For a width and a speed of 1. With no cut it would be 1 / 8π."""
    across = (np.arange(4000) + 0.5) / 4000 * _REACH
    half_chord, strength = np.sqrt(_REACH**2 - across**2), 1 / (8 * math.pi)
    exposure = _exposure(across, -half_chord, half_chord)
    for _ in range(20):
        strength /= float(2 * _REACH * -np.expm1(-strength * exposure).mean()) ** 2
    return strength
