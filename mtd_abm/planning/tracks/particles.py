"""A belief's tracks at a few times, and what straight legs would find among them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtd_abm.core.arrays import Floats, Ints, compiled, inlined
from mtd_abm.core.caching import kept_by
from mtd_abm.core.resampling import evenly_by_weight
from mtd_abm.motion import Ensemble, Mass, Tracks
from mtd_abm.sensing import SensorFootprint
from mtd_abm.sensing.exposure import BELL, INVERSE_CUBE, RateLaw, leg_exposure

HEADINGS = np.exp(2j * np.pi * np.arange(16) / 16).view(float).reshape(-1, 2).round(15)
"""The directions that a leg is chosen from."""
_LEG_IN_WIDTHS = 2.5
_NEGLIGIBLE = 1e-9


class Weighted(NamedTuple):
    """Some of the tracks of one belief."""

    tracks: Tracks
    numbers: Ints
    weights: Floats

    @classmethod
    def of(cls, ensemble: Ensemble, mass: Mass) -> "Weighted":
        kept = np.flatnonzero(mass.values > _NEGLIGIBLE * mass.values.max(initial=0))
        return cls(ensemble.tracks, mass.first + kept, mass.values[kept])

    def where(self, kept: np.ndarray) -> "Weighted":
        return Weighted(self.tracks, self.numbers[kept], self.weights[kept])

    def thinned(self, most: int) -> "Weighted":
        """At most so many, which stand for them all."""
        if len(self.weights) <= most or not self.weights.any():
            return self
        chosen, counts = np.unique(evenly_by_weight(self.weights, most), return_counts=True)
        return Weighted(self.tracks, self.numbers[chosen], counts * self.weights.sum() / most)


class Particles(NamedTuple):
    """Each is taken to go straight from one of the times to the next."""

    times: Floats
    places: Floats
    """[time, particle, x or y]."""
    appears: Floats
    ends: Floats

    @classmethod
    def of(cls, beliefs: Sequence[Weighted], times: Floats) -> "Particles":
        return cls(
            times,
            np.concatenate([tracks.at(times, numbers) for tracks, numbers, _ in beliefs], axis=1),
            np.concatenate([tracks.appears[numbers] for tracks, numbers, _ in beliefs]),
            np.concatenate([tracks.ends[numbers] for tracks, numbers, _ in beliefs]),
        )


def leg_time(footprint: SensorFootprint, closing_speed: float) -> float:
    """How long a leg should last: enough to cover new water, and no more."""
    return _LEG_IN_WIDTHS * 2 * footprint.half_range() / closing_speed


def smooth_law(footprint: SensorFootprint, closing_speed: float) -> RateLaw:
    """A quick law with the sensor's sweep width and no edge. For choices, not for results."""
    # Rounded, so that nearly equal questions share an answer.
    return _smooth_law(footprint, 1.2 ** round(math.log(closing_speed, 1.2)))


@kept_by(lambda footprint, _: footprint, 64)
def _smooth_law(footprint: SensorFootprint, speed: float) -> RateLaw:
    law, width = footprint.law(), 2 * footprint.half_range()
    if law.shape == INVERSE_CUBE:
        return RateLaw(INVERSE_CUBE, 4 * width, law.strength, 0.1 * width)
    far, aside = law.reach, (np.arange(100) + 0.5) / 100
    lateral = np.array([leg_exposure(law, -far, y, far, y, 2 * far / speed) for y in aside * far])
    peak = min(max(float(lateral.max()), 1e-12), 5.0)
    in_deviations = 4 * -np.expm1(-peak * np.exp(-0.5 * (4 * aside) ** 2)).mean()
    deviation = max(float(far * -np.expm1(-lateral).mean() / in_deviations), 1e-6)
    return RateLaw(
        BELL, 3.5 * deviation, peak * speed / (deviation * math.sqrt(2 * math.pi)), deviation
    )


@inlined
def on_leg(
    law: RateLaw,
    particles: Particles,
    leg: int,
    number: int,
    x0: float,
    y0: float,
    x1: float,
    y1: float,
) -> float:
    """One particle's exposure, while the sensor goes from (x0, y0) to (x1, y1)."""
    times, places, appears, ends = particles
    begins, stops = max(times[leg], appears[number]), min(times[leg + 1], ends[number])
    if stops <= begins:
        return 0.0
    whole = times[leg + 1] - times[leg]
    first, last = (begins - times[leg]) / whole, (stops - times[leg]) / whole
    return leg_exposure(
        law,
        places[leg, number, 0] - x0 - first * (x1 - x0),
        places[leg, number, 1] - y0 - first * (y1 - y0),
        places[leg + 1, number, 0] - x0 - last * (x1 - x0),
        places[leg + 1, number, 1] - y0 - last * (y1 - y0),
        stops - begins,
    )


@compiled
def within(
    particles: Particles, leg: int, weights: Floats, x: float, y: float, reach: float
) -> Ints:
    """The particles with some weight that may come this near to a point during a leg."""
    times, places, appears, ends = particles
    near, count = np.empty(len(weights), np.int64), 0
    for k in range(len(weights)):
        if weights[k] > 0 and appears[k] < times[leg + 1] and ends[k] > times[leg]:
            east, north = (
                places[leg + 1, k, 0] - places[leg, k, 0],
                places[leg + 1, k, 1] - places[leg, k, 1],
            )
            dx, dy = places[leg, k, 0] + east / 2 - x, places[leg, k, 1] + north / 2 - y
            if dx * dx + dy * dy < (reach + (abs(east) + abs(north)) / 2) ** 2:
                near[count] = k
                count += 1
    return near[:count]


@compiled
def leg_gains(
    law: RateLaw, particles: Particles, leg: int, weights: Floats, starts: Floats, ends: Floats
) -> Floats:
    """What a leg from each start to its end would find."""
    gains, x, y = np.zeros(len(ends)), starts[0, 0], starts[0, 1]
    furthest = 0.0
    for points in (starts, ends):
        for k in range(len(points)):
            furthest = max(furthest, math.hypot(points[k, 0] - x, points[k, 1] - y))
    near = within(particles, leg, weights, x, y, law.reach + furthest)
    for choice in range(len(ends)):
        x0, y0, x1, y1 = starts[choice, 0], starts[choice, 1], ends[choice, 0], ends[choice, 1]
        for k in near:
            exposure = on_leg(law, particles, leg, k, x0, y0, x1, y1)
            if exposure:
                gains[choice] += weights[k] * (
                    exposure if exposure < 0.01 else 1 - math.exp(-exposure)
                )
    return gains


@compiled
def deplete(
    law: RateLaw, particles: Particles, leg: int, weights: Floats, start: Floats, end: Floats
) -> None:
    """Take out what a leg would find, in place."""
    for k in range(len(weights)):
        exposure = on_leg(law, particles, leg, k, start[0], start[1], end[0], end[1])
        if exposure:
            weights[k] *= math.exp(-exposure)
