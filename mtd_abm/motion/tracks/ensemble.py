"""A weighted set of possible tracks, which stands for a motion at sea."""

import functools
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from mtd_abm.core.arrays import Bools, Floats, Ints, compiled
from mtd_abm.core.errors import InputError, PartError
from mtd_abm.core.memory import check_fits
from mtd_abm.core.sobol import DIMENSIONS, sobol_points
from mtd_abm.core.streams import pick
from mtd_abm.environment.grid import World
from mtd_abm.environment.gridded import DataUsed
from mtd_abm.environment.patch import Patch
from mtd_abm.environment.places import Point
from mtd_abm.motion.dynamics import Dynamics, Exposure, Likelihood
from mtd_abm.motion.mass import Mass
from mtd_abm.motion.tracks.tracks import Tracks, add_time

BELIEVED_TRACKS = 4096
_FRESH_TRACKS = 32_768
_FEWEST_TRACKS, _FEWEST_A_MODE = 256, 8
_MOST_POINTS = 2_000_000
"""A belief about a motion with very many turns holds fewer tracks."""
_COPIES = 5
"""How many times their own size tracks take while they are drawn."""
_REMEMBERED = 2_000_000
"""How many chances of a miss are kept. Holders of a look, and episodes, ask for the same ones."""
_SMOOTHING = 0.7
"""A picture's kernel, as a share of the width that Scott's rule gives."""


Unfound = Callable[[Tracks], Floats]
"""The chance that searches which were made before the start missed each track."""


class Voyage(NamedTuple):
    """One mode of a motion at sea.

    Args:
        draw: Makes a track from each row of eight numbers between 0 and 1, and from the generator.
            The rows are spread more evenly than chance would, so use them for what matters most.
        weight: How likely it is, relative to the motion's others.
        destination: The name of the place that it leads to, if any.
        goal: The point that it makes for, if any.
        data_used: What it read from files of currents and winds.
    """

    draw: Callable[[Floats, Generator], Tracks]
    weight: float = 1.0
    destination: str | None = None
    goal: Point | None = None
    data_used: tuple[DataUsed, ...] = ()


class Source(NamedTuple):
    """All that it takes to draw a motion's tracks."""

    world: World
    voyages: Sequence[Voyage]
    charted: World
    """The map, with any hazards that this motion alone minds."""
    drifts: bool = False
    unfound: Unfound | None = None

    @property
    def odds(self) -> Floats:
        weights = np.array([voyage.weight for voyage in self.voyages])
        return np.asarray(weights / weights.sum())

    def ensemble(self, count: int, rng: Generator) -> "Ensemble":
        """Each mode gets its share of the tracks, and at least a few."""
        odds = self.odds
        counts = np.maximum(np.round(count * odds).astype(int), _FEWEST_A_MODE) * (odds > 0)
        rows = np.split(sobol_points(counts.sum(), rng), counts.cumsum()[:-1])
        tracks = Tracks.joined(
            [
                voyage.draw(own, rng)
                for voyage, own in zip(self.voyages, rows, strict=True)
                if len(own)
            ]
        )
        modes = np.repeat(np.arange(len(odds)), counts)
        weights = odds[modes] / counts[modes]
        if self.unfound and not (weights := weights * self.unfound(tracks)).any():
            raise InputError("the searches that were already made would surely have found it")
        return Ensemble(self, tracks, modes, weights)

    def believed(self) -> "Ensemble":
        """The tracks of a belief belong to its assumptions, and are the same in every episode."""
        rng = np.random.default_rng(0)
        checked = [
            voyage._replace(draw=functools.partial(self._checked, voyage))
            for voyage in self.voyages
        ]
        trial = self._replace(voyages=checked, unfound=None).ensemble(32, rng)
        affordable = _MOST_POINTS * len(trial) // len(trial.tracks.points)
        count = min(max(affordable, _FEWEST_TRACKS), BELIEVED_TRACKS)
        size = _COPIES * trial.nbytes * count / len(trial)
        check_fits(size, "too many turns to follow", "Use fewer steps, or longer spells")
        return self.ensemble(count, rng)

    def _checked(self, voyage: Voyage, uniforms: Floats, rng: Generator) -> Tracks:
        """Compiled loops would take a plug-in's faulty tracks on trust."""
        tracks = voyage.draw(uniforms, rng)
        if tracks.number != len(uniforms):
            raise PartError(f"a voyage drew {tracks.number} tracks for {len(uniforms)} rows")
        if not np.isfinite(tracks.points).all():
            raise PartError("a voyage drew a time or a place that isn't a number")
        if not self.world.is_water(tracks.points[:, 1:]).all():
            raise PartError("a voyage drew a track that turns on land, or off the map")
        return tracks

    def sample(self, rng: Generator) -> tuple[int, Tracks]:
        """One true mode and track."""
        while True:
            mode = pick(self.odds, rng.random())
            track = self.voyages[mode].draw(rng.random((1, DIMENSIONS)).clip(1e-12), rng)
            if self.unfound is None or rng.random() < self.unfound(track)[0]:
                return mode, track


class Ensemble(Dynamics):
    """A state is a whole track. They are in the order that they end, so gone ones come first."""

    def __init__(self, source: Source, tracks: Tracks, modes: Ints, weights: Floats) -> None:
        if np.any(tracks.ends[1:] < tracks.ends[:-1]):
            order = np.argsort(tracks.ends, kind="stable")
            tracks, modes, weights = tracks.take(order), modes[order], weights[order]
        self.source, self.world = source, source.world
        self.destinations = tuple(voyage.destination for voyage in source.voyages)
        self.tracks, self.modes = tracks, modes
        self.unfound = float(weights.sum())
        """The chance that any searches which were made before the start have left."""
        self._weights = weights / self.unfound
        self.phase = 0.5
        """Where it is timed in each part of a step. It is drawn, so that times have no bias."""
        self._misses: dict[Hashable, tuple[Ints, Floats]] = {}
        self._room = self._capacity = _REMEMBERED

    @property
    def nbytes(self) -> int:
        return sum(column.nbytes for column in self.tracks)

    def redrawn(self, count: int, rng: Generator) -> "Ensemble":
        """Other tracks of the same motion: so many for each `BELIEVED_TRACKS` of these."""
        other = self.source.ensemble(max(count * len(self) // BELIEVED_TRACKS, 1), rng)
        other._room = other._capacity = 4 * len(other)  # only one pass asks
        other.phase = rng.random()
        return other

    def unseen_by_anyone(self) -> "Ensemble":
        """Enough other tracks to give a chance to about ±0.005."""
        return self.redrawn(_FRESH_TRACKS, np.random.default_rng(1))

    def start(self) -> Mass:
        return Mass(0, self._weights.copy(), np.zeros(len(self.destinations)))

    def forward(self, mass: Mass, step: int) -> Mass:
        gone = mass.gone.copy()
        ended = _take_ended(self.tracks.ends, self.modes, mass.first, mass.values, step - 1.0, gone)
        return Mass(mass.first + ended, mass.values[ended:].copy(), gone, step)

    def take_arrivals(self, mass: Mass, taken: Floats) -> None:
        ends, time = self.tracks.ends, float(mass.step)
        mass.values[: _take_ended(ends, self.modes, mass.first, mass.values, time, taken)] = 0

    def expose(self, mass: Mass, look: Exposure, found: Floats) -> float:
        return _thinned(mass.first, mass.values, self.modes, *self.misses(look), found)

    def misses(self, look: Exposure) -> tuple[Ints, Floats]:
        """The tracks that a look could see, and the chance that it misses each."""
        if (key := look.fingerprint) is None:
            return look.misses_along(self.tracks)
        if (known := self._misses.get(key)) is None:
            if self._room < 0:
                self._misses, self._room = {}, self._capacity
            known = self._misses[key] = look.misses_along(self.tracks)
            self._room -= len(known[0]) + 100
        return known

    def weigh_cells(self, mass: Mass, factors: Patch) -> float:
        states, x, y = self._in_patch(mass, factors, in_port=False)
        before = mass.values[states]
        mass.values[states] = after = before * factors.values[x, y]
        return float(np.abs(after - before).sum())

    def weigh_departures(self, mass: Mass, likelihood: Likelihood) -> "Ensemble":
        mass.values *= likelihood(self.tracks.departs[mass.states])
        return self

    def departures(self, mass: Mass | None = None) -> Floats:
        mass, steps = mass or self.start(), (self.tracks.departs.clip(0) + 1).astype(int)
        chances = np.bincount(steps[mass.states], mass.values, steps.max() + 1)
        return np.asarray(chances / (chances.sum() or 1))

    def in_port(self, mass: Mass) -> Bools:
        return self.tracks.appears[mass.states] >= mass.step

    def positions(self, mass: Mass) -> Floats:
        return self.tracks.at(mass.step, np.arange(mass.states.start, mass.states.stop))

    def add_by_cell(self, mass: Mass, total: Patch, in_port: bool = True) -> None:
        states, x, y = self._in_patch(mass, total, in_port)
        np.add.at(total.values, (x, y), mass.values[states])

    def add_forecast(self, mass: Mass, total: Patch, first_step: float, steps: float) -> None:
        begins = first_step - 1.0
        add_time(self.tracks, mass.first, mass.values, begins, begins + steps, *total)

    def picture(self, mass: Mass) -> Floats:
        """Smoothed a little, or it would show single tracks in place of their density."""
        from scipy.ndimage import gaussian_filter

        grid = self.by_cell(mass, in_port=False)
        at_sea = mass.values * (self.tracks.appears[mass.states] <= mass.step)
        if (total := at_sea.sum()) > 1e-100:
            points, shares = self.positions(mass), at_sea / total
            centred = points - shares @ points
            narrowest = max(np.linalg.eigvalsh(centred.T * shares @ centred)[0], 0) ** 0.5
            if (width := _SMOOTHING * narrowest * (shares @ shares) ** (1 / 6)) > 0.35:
                low = np.maximum(points.min(axis=0) - 4 * width, 0).astype(int)
                high = (points.max(axis=0) + 4 * width + 2).astype(int)
                box = slice(low[0], high[0]), slice(low[1], high[1])
                smooth = gaussian_filter(grid[box], width) * self.world.water[box]
                grid[box] = smooth * total / smooth.sum()
        in_port = Mass(mass.first, mass.values - at_sea, mass.gone, mass.step)
        self.add_by_cell(in_port, Patch(0, 0, grid))
        return grid

    def goal_of(self, mode: int) -> Point | None:
        return self.source.voyages[mode].goal

    @functools.cached_property
    def usual_speed(self) -> float:
        return float(self._weights @ self.tracks.speeds)

    def _in_patch(self, mass: Mass, patch: Patch, in_port: bool) -> tuple[Ints, Ints, Ints]:
        """Which of the mass's states are in the patch, and their column and row there."""
        x, y = (self.positions(mass) + 0.5).astype(np.int64).T - [[patch.west], [patch.south]]
        inside = (x >= 0) & (x < patch.values.shape[0]) & (y >= 0) & (y < patch.values.shape[1])
        if not in_port:
            inside &= self.tracks.appears[mass.states] <= mass.step
        states = np.flatnonzero(inside)
        return states, x[states], y[states]


@compiled
def _take_ended(
    ends: Floats, modes: Ints, first: int, values: Floats, time: float, taken: Floats
) -> int:
    count = 0
    while count < len(values) and ends[first + count] <= time + 1e-10:
        taken[modes[first + count]] += values[count]
        count += 1
    return count


@compiled
def _thinned(
    first: int, values: Floats, modes: Ints, tracks: Ints, misses: Floats, found: Floats
) -> float:
    total = 0.0
    for k in range(len(tracks)):
        state = tracks[k] - first
        if 0 <= state < len(values):
            seen = values[state] * (1 - misses[k])
            values[state] *= misses[k]
            found[modes[tracks[k]]] += seen
            total += seen
    return total
