"""New tracks for a belief, after evidence so sharp that none of its own would be left standing.

The vessel's tracked position and velocity are fitted once against the tracks from before that
evidence. New tracks start from the tracked state, and go on as the best of those would.
"""

import functools
from typing import NamedTuple

import numpy as np

from mtd_abm.core.arrays import Floats, Ints
from mtd_abm.core.resampling import evenly_by_weight
from mtd_abm.core.units import HOUR, PERIOD
from mtd_abm.estimation.tracker import Tracker
from mtd_abm.motion import Ensemble, Mass, Tracks
from mtd_abm.motion.ignorance import any_speed
from mtd_abm.motion.tracks.onward import onward

_DRAWN, _FEWEST, _TURNING = 216, 24, 40
"""How many new tracks keep their course, the fewest for either reason, and how many don't."""
_MOST_PARENTS = 1024
_UNEXPECTED = 0.02
"""The chance that a vessel is doing none of what was assumed."""
_TURNS = 0.04
"""The chance that it changes its course and speed as soon as it is out of sight."""
_KERNEL = 0.25
"""An old track stands for others around it: this share of the covariance of its mode."""
_SPEED_ERROR = 0.15
_UNEXPLAINED_HOLD = 6 * HOUR
"""For how long, on average, a course that nothing explains is kept."""
_RESUMES = 0.7
_NEGLIGIBLE = 1e-7


class Fit(NamedTuple):
    """How well each old track explains a tracked state."""

    ensemble: Ensemble
    mass: Mass
    tracker: Tracker
    parents: Ints
    states: Floats
    kernels: Floats
    """The covariance that a track of each mode stands for."""
    chances: Floats
    unexpected: float

    @classmethod
    def of(cls, ensemble: Ensemble, mass: Mass, tracker: Tracker, in_port: bool = False) -> "Fit":
        """Unless `in_port`, the vessel was seen, and so has left."""
        tracks, time, world = ensemble.tracks, tracker.time, ensemble.world
        left = (mass.values > 0) & (tracks.ends[mass.states] > time)
        there = np.flatnonzero(left if in_port else left & (tracks.appears[mass.states] <= time))
        stride = max(len(there) / _MOST_PARENTS, 1)
        if stride > 1:
            there = there[evenly_by_weight(np.ones(len(there)), _MOST_PARENTS)]
        parents, weights = mass.first + there, mass.values[there] * stride
        now, soon = tracks.at([time, time + 1e-4], parents)
        states, modes = np.hstack([now, (soon - now) / 1e-4]), ensemble.modes[parents]

        shares = (modes == np.arange(len(mass.gone))[:, None]) * weights
        shares /= shares.sum(axis=1, keepdims=True).clip(1e-300)
        centred = states - (shares @ states)[modes]
        spreads = (shares[:, None] * centred.T) @ centred
        speed = max(ensemble.usual_speed, 1e-3 * any_speed(world)[0])
        least = np.repeat([speed * world.steps_in(PERIOD) / 2, _SPEED_ERROR * speed], 2)
        kernels = _KERNEL * spreads + np.diag(least**2)

        both, offsets = kernels + tracker.covariances, states - tracker.state
        squares = (np.einsum("ni,nij->nj", offsets, np.linalg.inv(both)[modes]) * offsets).sum(
            axis=1
        )
        heights = 1 / ((2 * np.pi) ** 2 * np.sqrt(np.linalg.det(both)))
        chances = weights * heights[modes] * np.exp(-squares / 2)

        variance = tracker.velocity_variance + _any_pace(ensemble) ** 2
        at_any_pace = np.exp(-(abs(tracker.velocity) ** 2) / (2 * variance)) / (
            2 * np.pi * variance
        )
        unexpected = max(_UNEXPECTED * at_any_pace / world.area, 1e-300)
        return cls(ensemble, mass, tracker, parents, states, kernels, chances, unexpected)

    @property
    def density(self) -> float:
        """Of the position alone, for each cell of area, if the tracker knows no velocity."""
        return (
            float(self.chances.sum() + self.unexpected) * 2 * np.pi * self.tracker.velocity_variance
        )

    @property
    def is_unexpected(self) -> bool:
        return bool(self.unexpected > self.chances.sum())

    def redrawn(self, step: int) -> tuple[Ensemble, Mass]:
        ensemble, tracker, world = self.ensemble, self.tracker, self.ensemble.world
        normals, uniforms = _noise()
        unexpected = self.unexpected / (self.unexpected + self.chances.sum())
        following = 0
        if unexpected < 1 - 1e-9:
            following = min(max(round(_DRAWN * (1 - unexpected)), _FEWEST), _DRAWN - _FEWEST)
        picked = evenly_by_weight(self.chances, following)
        odds = ensemble.by_mode(self.mass)
        others = evenly_by_weight(
            (odds / np.bincount(ensemble.modes, minlength=len(odds)).clip(1))[ensemble.modes],
            _DRAWN + _TURNING - following,
        )
        parents = np.append(self.parents[picked], others[np.argsort(uniforms[following:, 2])])

        # Each new state is drawn from the product of the tracker's normal and its parent's.
        vague = np.diag(np.repeat([float(world.water.size), _any_pace(ensemble) ** 2], 2))
        kernels, own = np.concatenate([self.kernels, vague[None]]), tracker.covariances
        gains = own @ np.linalg.inv(own + kernels)
        values, axes = np.linalg.eigh(gains @ kernels)
        roots = axes * np.sqrt(values.clip(0))[:, None]
        kinds, pulls = np.full(len(parents), -1), np.zeros((len(parents), 4))
        kinds[:following], pulls[:following] = (
            ensemble.modes[parents[:following]],
            self.states[picked] - tracker.state,
        )
        pulls[following:, 2:] = -tracker.state[2:]
        states = (
            tracker.state
            + np.einsum("nij,nj->ni", gains[kinds], pulls)
            + np.einsum("nij,nj->ni", roots[kinds], normals)
        )
        turned = 1.2 * max(abs(tracker.velocity), ensemble.usual_speed) * uniforms[_DRAWN:, 0]
        turned = turned * np.exp(2j * np.pi * np.arange(_TURNING) / _TURNING)
        states[_DRAWN:, 2], states[_DRAWN:, 3] = turned.real, turned.imag

        holds = -np.log(uniforms[:, 1]) * world.steps_in(_UNEXPLAINED_HOLD)
        holds[:following] = np.nan
        if tracker.velocity_variance > ensemble.usual_speed**2:
            # No course has been seen, so most carry on with their business from there.
            resuming = following + np.flatnonzero(uniforms[following:_DRAWN, 0] < _RESUMES)
            paces = 0.4 + 0.9 * uniforms[resuming, 0] / _RESUMES
            holds[resuming], states[resuming, 2:] = 0, 0
            states[resuming, 2 + (world.width == 1)] = paces * ensemble.usual_speed
        counts = following, _DRAWN - following, _TURNING
        shares = (1 - _TURNS) * (1 - unexpected), (1 - _TURNS) * unexpected, _TURNS
        weights = np.repeat(np.divide(shares, np.maximum(counts, 1)), counts)
        tracks = onward(ensemble, tracker.time, states, parents, holds)
        return _as_of(step, Ensemble(ensemble.source, tracks, ensemble.modes[parents], weights))


def merged(one: tuple[Ensemble, Mass], other: tuple[Ensemble, Mass]) -> tuple[Ensemble, Mass]:
    """The sum of two masses over different tracks of one motion."""
    tracks, modes, weights = [], [], []
    for ensemble, mass in (one, other):
        kept = np.flatnonzero(mass.values > _NEGLIGIBLE * (one[1].total() + other[1].total()))
        tracks.append(ensemble.tracks.take(mass.first + kept))
        modes.append(ensemble.modes[mass.first + kept])
        weights.append(mass.values[kept])
    if not (total := sum(map(np.sum, weights))):
        return one
    whole = Ensemble(
        one[0].source, Tracks.joined(tracks), np.concatenate(modes), np.concatenate(weights)
    )
    mass = _as_of(one[1].step, whole)[1] * float(total)
    mass.gone = one[1].gone + other[1].gone
    return whole, mass


def _as_of(step: int, ensemble: Ensemble) -> tuple[Ensemble, Mass]:
    mass = ensemble.start()
    mass.step = step
    return ensemble, mass


def _any_pace(ensemble: Ensemble) -> float:
    """The standard deviation, along each axis, of a velocity that wasn't assumed."""
    return max(ensemble.usual_speed, any_speed(ensemble.world)[0])


@functools.cache
def _noise() -> tuple[Floats, Floats]:
    """Fixed, so that a belief rests on its evidence alone. The normals are in opposite pairs."""
    rng, count = np.random.default_rng(0), _DRAWN + _TURNING
    normals = rng.standard_normal((count // 2, 1, 4)) * np.array([[1], [-1]])
    return normals.reshape(count, 4), rng.random((count, 3))
