"""The datum: where the targets are expected to be, on average, as time goes on."""

from typing import NamedTuple

import numpy as np

from mtd_abm.core.arrays import Floats
from mtd_abm.core.caching import kept_by
from mtd_abm.motion import Dynamics, Ensemble

_SAMPLES = 65


class Datum(NamedTuple):
    """Points are complex numbers here: x + iy, in cells."""

    times: Floats
    places: np.ndarray
    drifts: bool
    """Whether every target is adrift."""

    def at(self, time: float) -> complex:
        return complex(np.interp(time, self.times, self.places))

    def reached(self, offset: complex, start: complex, clock: float, speed: float) -> float:
        """When a searcher that sets out now gets to a point that keeps an offset from the datum."""
        gaps = np.abs(self.places + offset - start) - speed * (self.times - clock)
        times = np.append(clock, self.times[later := self.times > clock])
        gaps = np.append(abs(self.at(clock) + offset - start), gaps[later])
        if gaps.min() > 0:
            return float(times[-1] + gaps[-1] / speed)
        early, late = times[max((first := int((gaps <= 0).argmax())) - 1, 0)], times[first]
        for _ in range(30):
            middle = (early + late) / 2
            is_there = abs(self.at(middle) + offset - start) <= speed * (middle - clock)
            early, late = (early, middle) if is_there else (middle, late)
        return float(late)

    def heading(self, time: float) -> complex:
        """The way that it is going, as a unit vector; 0 if it is still."""
        moved = self.at(time + 0.5) - self.at(time - 0.5)
        return moved / abs(moved) if abs(moved) > 1e-9 else 0j


@kept_by(lambda motions, *_: motions[0], 64)
def datum_of(motions: tuple[Dynamics, ...], first: float, last: float) -> Datum:
    """It stops where the last target was, once all have gone."""
    on_tracks = all(isinstance(dynamics, Ensemble) for dynamics in motions)
    times = np.linspace(first, last, _SAMPLES) if on_tracks else np.arange(int(last) + 1.0)
    totals = np.zeros((len(times), 3))
    for dynamics in motions:
        mass = dynamics.start()
        for number, time in enumerate(times):
            if isinstance(dynamics, Ensemble):
                weights, places = (
                    mass.values * (dynamics.tracks.ends >= time),
                    dynamics.tracks.at(time),
                )
            else:
                mass = dynamics.forward(mass, number) if number else mass
                weights, places = mass.values, dynamics.positions(mass)
            totals[number] += [weights.sum(), *(weights @ places)]
    kept = totals[:, 0] >= min(1e-6, totals[0, 0])
    drifts = all(isinstance(dynamics, Ensemble) and dynamics.source.drifts for dynamics in motions)
    return Datum(times[kept], totals[kept, 1:] @ np.array([1, 1j]) / totals[kept, 0], drifts)
