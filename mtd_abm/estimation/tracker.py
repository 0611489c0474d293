"""A Kalman filter for the position and velocity of one vessel. Both axes share one covariance."""

from typing import NamedTuple

import numpy as np

from mtd_abm.core.arrays import Floats
from mtd_abm.core.units import HOUR
from mtd_abm.environment.grid import World
from mtd_abm.motion import Tracks
from mtd_abm.motion.ignorance import any_speed
from mtd_abm.sensing.observation import Measurement

_UNSTEADINESS = 0.15
"""By what share of its speed a vessel's velocity wanders in an hour."""
_MANOEUVRE = 12
"""A squared error of so many variances is taken for a turn. By chance, 1 in 400 is so large."""
_LEAST_ERROR = 1e-4


class Tracker(NamedTuple):
    time: float
    position: complex
    velocity: complex
    position_variance: float
    covariance: float
    velocity_variance: float
    unsteadiness: float
    """The variance that a step adds to the velocity, for each unit of the speed squared."""
    least_speed: float

    @classmethod
    def starting(cls, seen: Measurement, world: World, usual_speed: float) -> "Tracker":
        """Nothing is known yet of its velocity."""
        vague = 3 * max(usual_speed, any_speed(world)[1])
        variance = max(seen.error, _LEAST_ERROR) ** 2
        unsteadiness = _UNSTEADINESS**2 / world.steps_in(HOUR)
        return cls(
            seen.time,
            complex(seen.x, seen.y),
            0j,
            variance,
            0.0,
            vague**2,
            unsteadiness,
            usual_speed / 4,
        )

    @property
    def state(self) -> Floats:
        """x, y, and the velocity along each."""
        return np.array(
            [self.position.real, self.position.imag, self.velocity.real, self.velocity.imag]
        )

    @property
    def covariances(self) -> Floats:
        place, both, pace = self.position_variance, self.covariance, self.velocity_variance
        return np.array(
            [[place, 0, both, 0], [0, place, 0, both], [both, 0, pace, 0], [0, both, 0, pace]]
        )

    def at(self, time: float) -> "Tracker":
        lapse = time - self.time
        noise = self.unsteadiness * max(abs(self.velocity), self.least_speed) ** 2 * lapse
        both = self.covariance + lapse * self.velocity_variance
        return self._replace(
            time=time,
            position=self.position + lapse * self.velocity,
            position_variance=self.position_variance
            + lapse * (self.covariance + both)
            + noise * lapse**2 / 3,
            covariance=both + noise * lapse / 2,
            velocity_variance=self.velocity_variance + noise,
        )

    def reckoned(self, until: float) -> Tracks:
        """One track that keeps its course and speed, whatever lies ahead."""
        ends = [
            (state.time, state.position.real, state.position.imag)
            for state in (self, self.at(until))
        ]
        return Tracks.through([ends])

    def density(self, seen: Measurement) -> float:
        """Of this measurement, for each cell of area."""
        now = self.at(max(seen.time, self.time))
        variance = now.position_variance + seen.error**2
        squared = abs(complex(seen.x, seen.y) - now.position) ** 2
        return float(np.exp(-squared / (2 * variance)) / (2 * np.pi * variance))

    def updated(self, seen: Measurement) -> "Tracker":
        now, noise = self.at(max(seen.time, self.time)), max(seen.error, _LEAST_ERROR) ** 2
        place, both, pace = now.position_variance, now.covariance, now.velocity_variance
        surprise, lapse = complex(seen.x, seen.y) - now.position, now.time - self.time
        if (jump := abs(surprise) ** 2) > _MANOEUVRE * (place + noise):
            place += jump
            if lapse > 0.01:
                both, pace = both + jump / lapse, pace + 1.25 * jump / lapse**2
        total = place + noise
        return now._replace(
            position=now.position + surprise * place / total,
            velocity=now.velocity + surprise * both / total,
            position_variance=place * noise / total,
            covariance=both * noise / total,
            velocity_variance=max(pace - both**2 / total, 1e-12 * pace),
        )
