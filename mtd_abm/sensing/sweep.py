"""A sensor given by its sweep width, as search manuals tabulate it."""

import functools
import math
from typing import Literal, NamedTuple, Self

import numpy as np
from pydantic import model_validator

from mtd_abm.core.arrays import Floats
from mtd_abm.core.errors import InputError
from mtd_abm.core.settings import Length, Speed
from mtd_abm.sensing.base import Sensor

RESOLVED = 2
"""A sweep that is fewer cells wide than this would fall on a cell's centre, or between two."""


class _Law(NamedTuple):
    """The rate strength / (distance² + blur²)^1.5, for a speed of 1."""

    strength: float
    blur: float
    reach: float

    def rate(self, distance: Floats) -> Floats:
        return np.asarray(self.strength * (np.hypot(distance, self.blur) ** -3 + self._tail))

    def exposure(self, across: Floats, first: Floats, last: Floats) -> Floats:
        """The integral of the rate along a line."""
        across = np.hypot(across, self.blur)
        near = (last / np.hypot(last, across) - first / np.hypot(first, across)) / across**2
        return np.asarray(self.strength * (near + self._tail * (last - first)))

    @property
    def _tail(self) -> float:
        """What would be seen beyond the reach is spread evenly within it."""
        return 2 / math.hypot(self.reach, self.blur) / self.reach**2


@functools.lru_cache(maxsize=256)
def _law_of(width: float) -> _Law:
    """A narrow sweep is blurred over about a cell. The strength is whatever gives the width."""
    blur = max(min(RESOLVED - width, 1) / 2, 1e-3 * width)
    law = _Law(width**2 / (8 * math.pi), blur, max(4 * width, RESOLVED))
    across = (np.arange(2000) + 0.5) / 2000 * law.reach
    half_chord = np.sqrt(law.reach**2 - across**2)
    for _ in range(30):
        cleared = 2 * law.reach * -np.expm1(-law.exposure(across, -half_chord, half_chord)).mean()
        law = law._replace(strength=law.strength * width / float(cleared))
    return law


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
        return self.law == "definite" and self.width >= RESOLVED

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
        return self.width / 2 if self._is_disc else _law_of(self.width).reach

    def falloff(self, distance: Floats) -> Floats:
        return np.ones_like(distance) if self._is_disc else 1 - self.miss(distance, self.per)

    def miss(self, distance: Floats, duration: float | Floats) -> Floats:
        if self._is_disc:
            return super().miss(distance, duration)
        return np.asarray(np.exp(-self._speed * duration * _law_of(self.width).rate(distance)))

    def miss_along(self, across: Floats, first: Floats, last: Floats, pace: float) -> Floats | None:
        if self._is_disc:
            return None
        exposure = _law_of(self.width).exposure(across, first, last)
        return np.asarray(np.exp(-self._speed / pace * exposure))

    @property
    def _speed(self) -> float:
        assert self.speed is not None, "the scenario has given it its carrier's"
        return self.speed
