"""One Markov chain over (mode, cell): truth samples from it, and beliefs propagate through it."""

import copy
import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from mtd_abm.core.arrays import Bools, Floats, Ints, read_only
from mtd_abm.core.caching import kept_by
from mtd_abm.core.streams import pick
from mtd_abm.environment.grid import World
from mtd_abm.environment.patch import Patch
from mtd_abm.environment.places import Cell
from mtd_abm.motion.chains import kernels
from mtd_abm.motion.chains.kernels import ARRIVED, WAITING
from mtd_abm.motion.chains.transitions import Transitions
from mtd_abm.motion.dynamics import Dynamics, Exposure, Likelihood
from mtd_abm.motion.mass import Mass

BYTES_A_MOVE, BYTES_A_STATE = 12, 36


class States(NamedTuple):
    """A value for each state of a chain, in order of cell index."""

    cells: Ints
    modes: Ints
    phases: Ints
    start: Floats


class Chain(Dynamics):
    """The target makes one move a step, and is seen where that ends."""

    def __init__(
        self,
        world: World,
        states: States,
        transitions: csr_array,
        destinations: Sequence[str | None],
        timetable: Floats,
        in_port: bool = False,
    ) -> None:
        """A target that waits `in_port` can't be seen until it departs."""
        self.world = world
        self.destinations = tuple(destinations)
        self.cells = read_only(states.cells.astype(np.int32))
        self.modes = read_only(states.modes.astype(np.int32))
        self.arrivals: Ints = np.flatnonzero(states.phases == ARRIVED)
        """The states in which a target spends its last step."""
        self.phases = states.phases.astype(np.int8)
        self.hidden = (self.phases == WAITING) & in_port
        self._depart_by(timetable)
        self._moves = Transitions.of(transitions, self.phases, self.modes)
        firsts = np.searchsorted(states.cells, np.arange(world.water.size + 1)).astype(np.int32)
        self._layout = firsts, self.cells, self.modes, world.height, self.hidden
        first, last = np.flatnonzero(states.start)[[0, -1]]
        start = states.start[first : last + 1].copy()
        self._start = Mass(int(first), start, np.zeros(len(destinations)))

    @property
    def nbytes(self) -> int:
        return int(BYTES_A_MOVE * self._moves.matrix.nnz + BYTES_A_STATE * len(self))

    def start(self) -> Mass:
        return self._start.copy()

    def forward(self, mass: Mass, step: int) -> Mass:
        gone, stepping = mass.gone.copy(), self.moves_in(step).stepping
        first, values = kernels.forward(
            stepping, mass.first, mass.values, gone, self._leaving, step
        )
        return Mass(first, values, gone, step)

    def backward(self, value: Floats, step: int, gone: float = 0.0) -> Floats:
        """From a value for each state after the step, and one for being gone, the value before."""
        before: Floats = self.moves_in(step).matrix @ value
        waiting, departing = self._waiting, self._departing(self._waiting, step)
        before[waiting] = departing * before[waiting] + (1 - departing) * value[waiting]
        before[self.arrivals] = gone
        return before

    def transitions(self, states: Ints, step: int) -> csr_array:
        """For each of these states, the chances of the next. The row is empty if it is gone."""
        phases, departing = self.phases[states], self._departing(states, step)
        moving = np.where(phases == WAITING, departing, phases != ARRIVED)
        rows = self.moves_in(step).matrix[states]
        rows.data *= np.repeat(moving, np.diff(rows.indptr))
        if (waiting := np.flatnonzero(phases == WAITING)).size:
            stays = 1 - departing[waiting]
            rows = rows + csr_array((stays, (waiting, states[waiting])), rows.shape)
        rows.eliminate_zeros()
        return rows

    def moves_in(self, step: int) -> Transitions:
        return self._moves

    def sample_start(self, uniform: float) -> int:
        return self._start.first + pick(self._start.values, uniform)

    def sample(self, state: int, step: int, uniform: float) -> int:
        """The state one step later, chosen by one uniform draw from [0, 1)."""
        if self.phases.item(state) == WAITING:
            departing = kernels.chance_of_leaving(self._leaving, self.modes.item(state), step)
            if uniform >= departing:
                return state
            uniform /= departing
        return kernels.draw_successor(self.moves_in(step).rows, state, uniform)

    def goal_of(self, mode: int) -> Cell | None:
        ends = self.arrivals[self.modes[self.arrivals] == mode]
        return self.cell_of(ends[0]) if len(ends) else None

    def departures(self, mass: Mass | None = None) -> Floats:
        if len(self.timetable) == 1:
            return np.asarray(self.timetable[0])
        odds = self.by_mode(mass or self._start)
        return np.asarray(odds @ self.timetable / odds.sum())

    def weigh_departures(self, mass: Mass, likelihood: Likelihood) -> "Chain":
        weighed = self.timetable * likelihood(
            np.arange(-1, self.timetable.shape[1] - 1, dtype=float)
        )
        chances = weighed.sum(axis=1, keepdims=True)
        timetable = np.divide(weighed, chances, out=self.timetable.copy(), where=chances > 0)
        self.weigh_modes(mass, self._for_each_mode(chances[:, 0]))
        return _with_timetable(self, timetable.tobytes())

    def cell_of(self, state: int) -> Cell:
        return divmod(self.cells.item(state), self.world.height)

    def expose(self, mass: Mass, look: Exposure, found: Floats) -> float:
        return kernels.weigh(self._layout, mass.first, mass.values, *look.misses(), found)

    def weigh_cells(self, mass: Mass, factors: Patch) -> float:
        unused = np.zeros(len(mass.gone))
        return kernels.weigh(self._layout, mass.first, mass.values, *factors, unused)

    def take_arrivals(self, mass: Mass, taken: Floats) -> None:
        if len(self.arrivals):
            kernels.take(self.arrivals, self.modes, mass.first, mass.values, taken)

    def in_port(self, mass: Mass) -> Bools:
        return np.asarray(self.hidden[mass.states])

    def positions(self, mass: Mass) -> Floats:
        return np.column_stack(np.divmod(self.cells[mass.states], self.world.height)).astype(float)

    def add_by_cell(self, mass: Mass, total: Patch, in_port: bool = True) -> None:
        kernels.add_by_cell(self._layout, mass.first, mass.values, *total, in_port)

    def columns(self, mass: Mass) -> tuple[int, int]:
        """A range of x that holds all of a distribution which isn't empty."""
        return self.cell_of(mass.first)[0], self.cell_of(mass.first + len(mass.values) - 1)[0] + 1

    def add_forecast(self, mass: Mass, total: Patch, first_step: float, steps: float) -> None:
        kernels.add_forecast(
            self._moves.stepping,
            self._layout,
            mass.first,
            mass.values,
            mass.gone.copy(),
            self._leaving,
            round(first_step),
            round(steps),
            self._longest_move,
            *total,
        )

    def _departing(self, states: Ints, step: int) -> Floats:
        leaving = self._leaving[:, min(step, self._leaving.shape[1] - 1)]
        return np.asarray(self._for_each_mode(leaving)[self.modes[states]])

    def _for_each_mode(self, by_row: Floats) -> Floats:
        return np.broadcast_to(by_row, len(self.destinations))

    def _depart_by(self, timetable: Floats) -> None:
        self.timetable: Floats = read_only(timetable / timetable.sum(axis=1, keepdims=True))
        """The chance of departing, as [mode, step from 0]. A single row serves for all modes."""
        still_there = self.timetable[:, ::-1].cumsum(axis=1)[:, ::-1]
        self._leaving: Floats = np.ones(timetable.shape)
        np.divide(self.timetable, still_there, out=self._leaving, where=still_there > 0)

    @functools.cached_property
    def _waiting(self) -> Ints:
        return np.flatnonzero(self.phases == WAITING)

    @functools.cached_property
    def _longest_move(self) -> int:
        return kernels.longest_move(self._moves.rows, self.cells, self.world.height)


@kept_by(lambda chain, _: chain, 256)
def _with_timetable(chain: Chain, timetable: bytes) -> Chain:
    """Equal questions get the very same chain, so what is worked out from it can be shared."""
    twin = copy.copy(chain)
    twin._depart_by(np.frombuffer(timetable).reshape(chain.timetable.shape))
    return twin
