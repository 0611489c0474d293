"""The chain of a drift.

Moving by chance would smear a cloud far more than the sea does. So the whole cloud shifts by a cell
whenever its mean has gone one, and only each cell's difference from that mean, and the eddies, are
left to chance. In a uniform flow its centre and its spread are then exact.
"""

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import ive

from mtd_abm.core import limits
from mtd_abm.core.arrays import Bools, Floats, Ints, compiled
from mtd_abm.core.errors import InputError
from mtd_abm.core.interrupt import check_for_stop
from mtd_abm.environment.flows import Velocities, VelocityField
from mtd_abm.environment.grid import World
from mtd_abm.environment.places import Point, cell_at
from mtd_abm.motion.chains.chain import Clock, States
from mtd_abm.motion.chains.kernels import ARRIVED, UNDER_WAY
from mtd_abm.motion.chains.varying import VaryingChain

AFLOAT, STRANDED, OFF_THE_MAP, OFF_AT_THE_START = _FATES = range(4)
"""A drifter's code is its fate times the number of cells, plus its cell."""

_NEGLIGIBLE, _NOTICEABLE = 1e-10, 1e-4
_MOST_OFF_AT_THE_START = 0.05
_TOLERATED_SMEAR = 1.1**2 - 1


class Drifter(NamedTuple):
    """One mode: its velocity is `carried` times the current, plus `blown` times the wind."""

    carried: float
    blown: complex
    weight: float


class Release(NamedTuple):
    point: Point
    error: float
    first: float
    last: float
    """It may have set off at any time from `first` to `last`, in steps. Neither is above 0."""

    def by_tick(self, ticks: int) -> dict[int, float]:
        """The chance that it set off nearest to the beginning of each tick."""
        first, last = self.first * ticks, self.last * ticks + 1e-9
        numbers = np.arange(math.floor(first + 0.5), math.floor(last + 0.5) + 1)
        shares = np.minimum(numbers + 0.5, last) - np.maximum(numbers - 0.5, first)
        return dict(zip(numbers.tolist(), (shares / shares.sum()).tolist(), strict=True))


class DriftChain(VaryingChain):
    cautions: list[str]


class _Course(NamedTuple):
    """What one mode's cloud did, from the start on."""

    start: Floats
    codes: Ints
    means: list[complex]
    shifts: list[complex]
    smear: float
    """The variance that the grid added, as a share of the rest, along the worse axis."""
    lost: float


class Adrift:
    def __init__(
        self,
        world: World,
        current: VelocityField,
        wind: VelocityField,
        drifters: Sequence[Drifter],
        variance: float,
        strands: bool,
    ) -> None:
        """`variance` is what eddies add along each axis in a step."""
        self._world, self._current, self._wind = world, current, wind
        self._drifters, self._strands = drifters, strands
        fastest = [float(np.abs(np.nan_to_num(it.frames)).max()) for it in (current, wind)]
        speed = max(it.carried * fastest[0] + abs(it.blown) * fastest[1] for it in drifters)
        if max(speed, variance) > limits.SPEED:
            raise InputError(
                f"it drifts or spreads by over {limits.SPEED} cells in a step; shorten the step"
            )
        self._ticks = max(math.ceil(2 * max(speed, variance)), 1)
        self._variance = variance / self._ticks

    def chain(self, release: Release) -> DriftChain:
        size = self._world.water.size
        courses = [self._rehearse(drifter, release) for drifter in self._drifters]
        codes = np.concatenate([course.codes for course in courses])
        if len(codes) > limits.CHAIN_STATES:
            raise InputError(
                f"needs more than the limit of {limits.CHAIN_STATES:,} states; use a coarser grid"
            )
        modes = np.repeat(np.arange(len(courses)), [len(course.codes) for course in courses])
        start = np.concatenate(
            [
                it.weight * course.start[course.codes]
                for it, course in zip(self._drifters, courses, strict=True)
            ]
        )
        order = np.argsort(codes % size, kind="stable")
        phases = np.where(codes // size == OFF_THE_MAP, ARRIVED, UNDER_WAY)
        states = States(
            (codes % size)[order], modes[order], phases[order], start[order] / start.sum()
        )

        def number(step: int, tick: int) -> int:
            return (min(step, self._world.horizon) - 1) * self._ticks + tick

        def moves_in(step: int, tick: int) -> sparse.csr_array:
            blocks = [
                self._block(*pair, number(step, tick))
                for pair in zip(self._drifters, courses, strict=True)
            ]
            moves = sparse.block_diag(blocks, format="csr")[order][:, order]
            moves.eliminate_zeros()
            moves.sort_indices()
            return moves

        def period_of(step: int, tick: int) -> object:
            """While the flows are steady and nearly uniform, ticks differ only in their shifts."""
            k = number(step, tick)
            if len(self._current.times) + len(self._wind.times) > 2:
                return k
            return tuple((it.shifts[k], np.round(it.means[k], 4)) for it in courses)

        clock, timetable = Clock(self._ticks, continuous=True), np.array([[0.0, 1.0]])
        chain = DriftChain(
            self._world, states, moves_in(1, 0), [None] * len(courses), clock, timetable
        )
        chain.cautions = _cautions(courses)
        return chain.following(moves_in, period_of)

    def _rehearse(self, drifter: Drifter, release: Release) -> _Course:
        """Follow the cloud with nobody looking, for its mean velocities and where it can get to."""
        world, size, ticks = self._world, self._world.water.size, self._ticks
        origin, releases = cell_at(release.point), release.by_tick(ticks)
        scattered = functools.cache(functools.partial(_scattered, world, error=release.error))
        mass, start, reached = (
            np.zeros(count := len(_FATES) * size),
            np.zeros(0),
            np.zeros(count, bool),
        )
        behind, means, shifts = complex(*release.point) - complex(*origin), [], []
        smear = np.zeros(2)
        for number in range(min(releases), world.horizon * ticks):
            check_for_stop()
            if number in releases:
                # The cloud is drawn `behind` where it really is, so what joins it must be too.
                x, y = cell_at((release.point[0] - behind.real, release.point[1] - behind.imag))
                afloat = x < world.width and y < world.height and world.water[x, y]
                mass += scattered((x, y) if afloat else origin) * releases[number]
            if number == 0:
                start = self._at_the_start(mass)
            cells = np.flatnonzero(mass[:size] > _NEGLIGIBLE**1.2)
            weights, velocities = mass[cells], self._velocities(drifter, cells, number)
            self._check_covered(cells, weights, velocities)
            known = ~np.isnan(velocities)
            mean = complex(
                np.round(weights[known] @ velocities[known] / (weights[known].sum() or 1), 4)
            )
            shift = complex(np.round(behind + mean))
            behind += mean - shift
            codes, chances, excess = self._moves(cells, velocities, mean, shift)
            smear += weights @ excess
            reached |= (mass > _NEGLIGIBLE) & (number >= 0)
            mass[:size] = 0
            mass += np.bincount(codes.ravel(), (chances * weights[:, None]).ravel(), count)
            if number >= 0:
                means.append(mean)
                shifts.append(shift)
        variance = _variance(world, mass.reshape(-1, size).sum(axis=0))
        reached |= (mass > _NEGLIGIBLE) | (start > _NEGLIGIBLE)
        share = float((smear / np.maximum(variance - smear, 0.25)).max())
        return _Course(
            start, np.flatnonzero(reached), means, shifts, share, float(mass[2 * size :].sum())
        )

    def _at_the_start(self, mass: Floats) -> Floats:
        start = mass.reshape(len(_FATES), -1).copy()
        if (lost := start[OFF_THE_MAP].sum()) > _MOST_OFF_AT_THE_START:
            raise InputError(
                f"{lost:.0%} of it is off the map before the search starts; make the map larger"
            )
        start[[OFF_THE_MAP, OFF_AT_THE_START]] = start[[OFF_AT_THE_START, OFF_THE_MAP]]
        return start.ravel()

    def _velocities(self, drifter: Drifter, cells: Ints, number: int) -> Velocities:
        """In cells a tick, at the middle of that tick."""
        time, (x, y) = (number + 0.5) / self._ticks, np.divmod(cells, self._world.height)
        velocities = drifter.carried * self._current.at(time, x, y)
        return (velocities + drifter.blown * self._wind.at(time, x, y)) / self._ticks

    def _check_covered(self, cells: Ints, weights: Floats, velocities: Velocities) -> None:
        uncovered = weights * np.isnan(velocities)
        if uncovered.sum() > _NOTICEABLE:
            place = self._world.named(self._world.cell(cells[uncovered.argmax()]))
            raise InputError(
                f"it can drift to {place}, which the data on current or wind don't cover"
            )

    def _moves(
        self, cells: Ints, velocities: Velocities, mean: complex, shift: complex
    ) -> tuple[Ints, Floats, Floats]:
        rest = np.nan_to_num(velocities - mean)
        parts = np.array([rest.real, rest.imag]).clip(-1, 1)
        squares = np.maximum(self._variance + parts**2, np.abs(parts)).clip(max=1)
        chances = np.array([(squares - parts) / 2, 1 - squares, (squares + parts) / 2])
        codes = _outcomes(
            self._world.water, cells, round(shift.real), round(shift.imag), self._strands
        )
        both = (chances[:, None, 0] * chances[None, :, 1]).reshape(9, -1).T
        return codes, both, (squares - parts**2 - self._variance).T

    def _block(self, drifter: Drifter, course: _Course, number: int) -> sparse.csr_array:
        """One mode's moves in one tick. What would leave the rehearsed cells stays."""
        count, size = len(course.codes), self._world.water.size
        cells, others = np.split(course.codes, [np.searchsorted(course.codes, size)])
        velocities = self._velocities(drifter, cells, number)
        codes, chances, _ = self._moves(
            cells, velocities, course.means[number], course.shifts[number]
        )
        sources = np.repeat(np.arange(len(cells)), 9)
        targets = np.searchsorted(course.codes, codes.ravel()).clip(max=count - 1)
        targets = np.where(course.codes[targets] == codes.ravel(), targets, sources)
        afloat = sparse.csr_array((chances.ravel(), (sources, targets)), (count, count))
        onward = np.searchsorted(course.codes, others - size * (others // size == OFF_AT_THE_START))
        settled = np.ones(len(others)), (np.arange(len(cells), count), onward)
        return afloat + sparse.csr_array(settled, (count, count))


@compiled
def _outcomes(water: Bools, cells: Ints, shift_x: int, shift_y: int, strands: bool) -> Ints:
    """The code that each cell leads to by the shift and each of nine moves, taken cell by cell."""
    (width, height), codes = water.shape, np.empty((len(cells), 9), np.int64)
    for k in range(len(cells)):
        for move in range(9):
            x, y, fate = cells[k] // height, cells[k] % height, AFLOAT
            east, north = shift_x + move // 3 - 1, shift_y + move % 3 - 1
            while (east or north) and fate == AFLOAT:
                dx, dy = (np.sign(east), 0) if abs(east) >= abs(north) else (0, np.sign(north))
                east, north = east - dx, north - dy
                if not (0 <= x + dx < width and 0 <= y + dy < height):
                    fate = OFF_THE_MAP if (width if dx else height) > 1 else AFLOAT
                elif water[x + dx, y + dy]:
                    x, y = x + dx, y + dy
                elif strands:
                    fate = STRANDED
            codes[k, move] = fate * water.size + x * height + y
    return codes


def _scattered(world: World, cell: tuple[int, int], error: float) -> Floats:
    """By code: the discrete Gaussian, whose variance is just what is asked, however small."""
    along_x, along_y = (
        ive(np.arange(length) - middle, error**2) if length > 1 else np.ones(1)
        for length, middle in zip(world.size, cell, strict=True)
    )
    chances = np.zeros((len(_FATES), *world.size))
    chances[AFLOAT] = np.outer(along_x, along_y) * world.water
    # What lies beyond the edge is kept at the likeliest cell there.
    edge = chances[AFLOAT].copy()
    edge[1:-1, 1:-1] = 0
    chances[OFF_THE_MAP].flat[edge.argmax()] = (
        max(1 - along_x.sum() * along_y.sum(), 0) * edge.any()
    )
    return np.asarray(chances / chances.sum()).ravel()


def _variance(world: World, mass: Floats) -> Floats:
    """Along x and along y."""
    places, shares = np.indices(world.size).reshape(2, -1), mass / mass.sum()
    return np.asarray((places - (places @ shares)[:, None]) ** 2 @ shares)


def _cautions(courses: list[_Course]) -> list[str]:
    cautions = []
    if (smear := max(course.smear for course in courses)) > _TOLERATED_SMEAR:
        cautions.append(
            "the cells are too coarse for this drift: they widen its cloud by about "
            f"{math.sqrt(1 + smear) - 1:.0%}"
        )
    if (lost := np.mean([course.lost for course in courses])) > 0.01:
        cautions.append(f"about {lost:.0%} of the drift leaves the map, where it can't be found")
    return cautions
