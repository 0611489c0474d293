"""One Markov chain over (mode, cell): truth samples from it, and beliefs propagate through it."""

import copy
import functools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from mtd_abm.core.arrays import Floats, Ints, Shared, read_only
from mtd_abm.core.streams import pick
from mtd_abm.environment.grid import World
from mtd_abm.environment.patch import Box, Patch
from mtd_abm.environment.places import Cell
from mtd_abm.motion.chains import kernels
from mtd_abm.motion.chains.kernels import ARRIVED, WAITING
from mtd_abm.motion.chains.transitions import Transitions
from mtd_abm.motion.mass import Mass


class Clock(NamedTuple):
    """How a chain divides a step."""

    ticks: int = 1
    """Sub-steps. In each the target makes at most one move, and is then exposed to sensors."""
    continuous: bool = False
    """Whether it has a speed. If so, searchers' motion during the step counts too."""


class States(NamedTuple):
    """A value for each state of a chain, in order of cell index."""

    cells: Ints
    modes: Ints
    phases: Ints
    start: Floats


class Chain(Shared):
    """Where a target starts and how it goes on. Only this folder knows how that is stored.

    A mode is one way of behaving, such as one origin and destination. Methods take the step
    (from 1) and the tick within it (from 0), because motion may vary in time.
    """

    def __init__(
        self,
        world: World,
        states: States,
        transitions: csr_array,
        destinations: Sequence[str | None],
        clock: Clock,
        timetable: Floats,
        speeds: Sequence[float] = (),
    ) -> None:
        self.world = world
        self._speeds = tuple(speeds)
        self.clock = clock
        self.destinations = tuple(destinations)
        """The destination of each mode, where it has one."""
        self.cells = read_only(states.cells.astype(np.int32))
        self.modes = read_only(states.modes.astype(np.int32))
        self.arrivals: Ints = np.flatnonzero(states.phases == ARRIVED)
        """The states in which a target spends its last step."""
        self._phases = states.phases.astype(np.int8)
        self._depart_by(timetable)
        self._moves = Transitions.of(transitions, self._phases, self.modes)
        first_states = np.searchsorted(states.cells, np.arange(world.water.size + 1))
        self._layout = first_states.astype(np.int32), self.cells, self.modes, world.height
        first, last = np.flatnonzero(states.start)[[0, -1]]
        start = states.start[first : last + 1].copy()
        self._start = Mass(int(first), start, np.zeros(len(destinations)))

    def __len__(self) -> int:
        return len(self.cells)

    def start(self) -> Mass:
        return self._start.copy()

    def forward(self, mass: Mass, step: int, tick: int = 0) -> Mass:
        """The distribution one tick later."""
        gone, dynamics = mass.gone.copy(), self._moves_in(step, tick).dynamics
        first, values = kernels.forward(
            dynamics, mass.first, mass.values, gone, self._leaving, step, tick
        )
        return Mass(first, values, gone)

    def backward(self, value: Floats, step: int, tick: int = 0, gone: float = 0.0) -> Floats:
        """From a value for each state after the tick, and one for being gone, the value before."""
        before: Floats = self._moves_in(step, tick).matrix @ value
        waiting, departing = self._waiting, self._departing(self._waiting, step, tick)
        before[waiting] = departing * before[waiting] + (1 - departing) * value[waiting]
        if tick == 0:
            before[self.arrivals] = gone
        return before

    def transitions(self, states: Ints, step: int, tick: int) -> csr_array:
        """For each of these states, the chances of the next. The row is empty if it is gone."""
        phases, departing = self._phases[states], self._departing(states, step, tick)
        moving = np.where(phases == WAITING, departing, (phases != ARRIVED) | (tick > 0))
        rows = self._moves_in(step, tick).matrix[states]
        rows.data *= np.repeat(moving, np.diff(rows.indptr))
        if (waiting := np.flatnonzero(phases == WAITING)).size:
            stays = 1 - departing[waiting]
            rows = rows + csr_array((stays, (waiting, states[waiting])), rows.shape)
        rows.eliminate_zeros()
        return rows

    def sample_start(self, uniform: float) -> int:
        return self._start.first + pick(self._start.values, uniform)

    def sample(self, state: int, step: int, tick: int, uniform: float) -> int:
        """The state one tick later, chosen by one uniform draw from [0, 1)."""
        if self._phases.item(state) == WAITING:
            departing = kernels.chance_of_leaving(self._leaving, self.modes.item(state), step, tick)
            if uniform >= departing:
                return state
            uniform /= departing
        return kernels.draw_successor(self._moves_in(step, tick).rows, state, uniform)

    def has_arrived(self, state: int) -> bool:
        return bool(self._phases.item(state) == ARRIVED)

    def is_waiting(self, state: int) -> bool:
        return bool(self._phases.item(state) == WAITING)

    def speed_of(self, state: int) -> float | None:
        """The cells made good in a step by a target in this state's mode, if it has a speed."""
        return self._speeds[self.modes.item(state)] if self._speeds else None

    def goal_of(self, mode: int) -> Cell | None:
        """A cell where a target in this mode arrives, if it ever does."""
        ends = self.arrivals[self.modes[self.arrivals] == mode]
        return self.cell_of(ends[0]) if len(ends) else None

    def departures(self, mass: Mass | None = None) -> Floats:
        """The chance of departing in each step from 0, with a mass's odds on the modes."""
        if len(self.timetable) == 1:
            return np.asarray(self.timetable[0])
        odds = self.by_mode(mass or self._start)
        return np.asarray(odds @ self.timetable / odds.sum())

    def given_departures(self, likelihood: Floats) -> tuple["Chain", Floats]:
        """After evidence on the step of departure: the chain, and each mode's chance of that."""
        weighed = self.timetable * likelihood
        chances = weighed.sum(axis=1, keepdims=True)
        timetable = np.divide(weighed, chances, out=self.timetable.copy(), where=chances > 0)
        twin = _with_timetable(self, timetable.tobytes())
        return twin, self._for_each_mode(chances[:, 0])

    def cell_of(self, state: int) -> Cell:
        return divmod(self.cells.item(state), self.world.height)

    def after_step(self, mass: Mass, step: int) -> Mass:
        """The distribution at the end of this step, if nobody looks."""
        for tick in range(self.clock.ticks):
            mass = self.forward(mass, step, tick)
        return mass

    def unobserved(self, mass: Mass, first_step: int, steps: int) -> Iterator[Mass]:
        """The distribution after each tick of these steps, if nobody looks."""
        for step in range(first_step, first_step + steps):
            for tick in range(self.clock.ticks):
                mass = self.forward(mass, step, tick)
                yield mass

    def weigh(self, mass: Mass, factors: Patch, lost: Floats) -> float:
        """Multiply in place. Adds each mode's loss to `lost`, and returns the total change."""
        return kernels.weigh(self._layout, mass.first, mass.values, *factors, lost)

    def weigh_modes(self, mass: Mass, factors: Floats) -> None:
        mass.values *= factors[self.modes[mass.states]]
        mass.gone *= factors

    def weigh_cells(self, mass: Mass, factors: Floats, gone: float) -> None:
        """Multiply in place by a raster over the whole map, and by a factor for being gone."""
        mass.values *= factors.ravel()[self.cells[mass.states]]
        mass.gone *= gone

    def take_arrivals(self, mass: Mass, taken: Floats) -> float:
        """Remove what has arrived, add it to `taken` by mode, and return the total."""
        return kernels.take(self.arrivals, self.modes, mass.first, mass.values, taken)

    def by_mode(self, mass: Mass) -> Floats:
        return mass.gone + np.bincount(self.modes[mass.states], mass.values, len(mass.gone))

    def add_by_cell(self, mass: Mass, total: Patch, share: float = 1.0) -> None:
        kernels.add_by_cell(self._layout, mass.first, mass.values, *total, share)

    def by_cell(self, mass: Mass, box: Box | None = None) -> Floats:
        """The chance of each cell, in a box or on the whole map."""
        box = box or Box(0, 0, *self.world.size)
        total = Patch(box.west, box.south, np.zeros(box.shape))
        self.add_by_cell(mass, total)
        return total.values

    def columns(self, mass: Mass) -> tuple[int, int]:
        """A range of x that holds all of a distribution which isn't empty."""
        return self.cell_of(mass.first)[0], self.cell_of(mass.first + len(mass.values) - 1)[0] + 1

    def add_forecast(self, mass: Mass, total: Patch, first_step: int, steps: int) -> None:
        """Add the time that the target will spend in each cell of a patch, if nobody looks."""
        kernels.add_forecast(
            self._moves.dynamics,
            self._layout,
            mass.first,
            mass.values,
            mass.gone.copy(),
            self._leaving,
            first_step,
            steps,
            self.clock.ticks,
            self._longest_move,
            *total,
        )

    def _departing(self, states: Ints, step: int, tick: int) -> Floats:
        leaving = self._leaving[:, min(step, self._leaving.shape[1] - 1)] * (tick == 0)
        return self._for_each_mode(leaving)[self.modes[states]]

    def _for_each_mode(self, by_row: Floats) -> Floats:
        return np.broadcast_to(by_row, len(self.destinations))

    def _moves_in(self, step: int, tick: int) -> Transitions:
        return self._moves

    def _depart_by(self, timetable: Floats) -> None:
        self.timetable: Floats = read_only(timetable / timetable.sum(axis=1, keepdims=True))
        """The chance of departing, as [mode, step from 0]. A single row serves for all modes."""
        still_there = self.timetable[:, ::-1].cumsum(axis=1)[:, ::-1]
        self._leaving: Floats = np.ones(timetable.shape)
        np.divide(self.timetable, still_there, out=self._leaving, where=still_there > 0)

    @functools.cached_property
    def _waiting(self) -> Ints:
        return np.flatnonzero(self._phases == WAITING)

    @functools.cached_property
    def _longest_move(self) -> int:
        offsets, successors, _ = self._moves.rows
        return max(
            int(np.abs(np.repeat(axis, np.diff(offsets)) - axis[successors]).max())
            for axis in np.divmod(self.cells, np.int32(self.world.height))
        )


@functools.lru_cache(maxsize=256)
def _with_timetable(chain: Chain, timetable: bytes) -> Chain:
    """Equal questions get the very same chain, so what is worked out from it can be shared."""
    twin = copy.copy(chain)
    twin._depart_by(np.frombuffer(timetable).reshape(chain.timetable.shape))
    return twin
