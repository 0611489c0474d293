"""One Markov chain over (mode, cell): truth samples from it, and beliefs propagate through it."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from mtd_abm.core.arrays import Floats, Ints, Shared, read_only
from mtd_abm.core.streams import pick
from mtd_abm.motion import kernels
from mtd_abm.motion.kernels import ARRIVED, WAITING
from mtd_abm.world.grid import World
from mtd_abm.world.patch import Box, Patch
from mtd_abm.world.places import Cell


@dataclass(slots=True)
class Mass:
    """A distribution over a chain's states. Those before `first` or after `values` have none."""

    first: int
    values: Floats
    gone: Floats
    """For each mode, the chance that the target has left the world."""

    @property
    def states(self) -> slice:
        return slice(self.first, self.first + len(self.values))

    def present(self) -> float:
        return kernels.summed(self.values)

    def copy(self) -> "Mass":
        return Mass(self.first, self.values.copy(), self.gone.copy())

    def normalise(self) -> float:
        """Scale to a sum of 1 and return the sum before, or 0 if nothing was left to scale."""
        return kernels.normalise(self.values, self.gone)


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
        departure: tuple[int, int],
    ) -> None:
        self.world = world
        self.clock = clock
        self.destinations = tuple(destinations)
        """The destination of each mode, where it has one."""
        self.cells = read_only(states.cells.astype(np.int32))
        self.modes = read_only(states.modes.astype(np.int32))
        self.arrivals: Ints = np.flatnonzero(states.phases == ARRIVED)
        """The states in which a target spends its last step."""
        self._phases = states.phases.astype(np.int8)
        self._departure = departure
        self._transitions = transitions
        self._rows = (
            transitions.indptr.astype(np.int32, copy=False),
            transitions.indices.astype(np.int32, copy=False),
            transitions.data,
        )
        self._dynamics = *self._rows, self._phases, self.modes, _spans(transitions), *departure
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
        gone = mass.gone.copy()
        first, values = kernels.forward(self._dynamics, mass.first, mass.values, gone, step, tick)
        return Mass(first, values, gone)

    def backward(self, value: Floats, step: int, tick: int = 0, gone: float = 0.0) -> Floats:
        """From a value for each state after the tick, and one for being gone, the value before."""
        before: Floats = self._transitions @ value
        waiting, departing = self._waiting, self._departing(step, tick)
        before[waiting] = departing * before[waiting] + (1 - departing) * value[waiting]
        if tick == 0:
            before[self.arrivals] = gone
        return before

    def transitions(self, states: Ints, step: int, tick: int) -> csr_array:
        """For each of these states, the chances of the next. The row is empty if it is gone."""
        phases, departing = self._phases[states], self._departing(step, tick)
        moving = np.where(phases == WAITING, departing, (phases != ARRIVED) | (tick > 0))
        rows = self._transitions[states]
        rows.data *= np.repeat(moving, np.diff(rows.indptr))
        if (waiting := np.flatnonzero(phases == WAITING)).size:
            stays = np.full(len(waiting), 1 - departing)
            rows = rows + csr_array((stays, (waiting, states[waiting])), rows.shape)
        rows.eliminate_zeros()
        return rows

    def sample_start(self, uniform: float) -> int:
        return self._start.first + pick(self._start.values, uniform)

    def sample(self, state: int, step: int, tick: int, uniform: float) -> int:
        """The state one tick later, chosen by one uniform draw from [0, 1)."""
        if self._phases.item(state) == WAITING:
            departing = self._departing(step, tick)
            if uniform >= departing:
                return state
            uniform /= departing
        return kernels.draw_successor(self._rows, state, uniform)

    def has_arrived(self, state: int) -> bool:
        return bool(self._phases.item(state) == ARRIVED)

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
            self._dynamics,
            self._layout,
            mass.first,
            mass.values,
            mass.gone.copy(),
            first_step,
            steps,
            self.clock.ticks,
            self._longest_move,
            *total,
        )

    def _departing(self, step: int, tick: int) -> float:
        return kernels.departing(self._departure, step, tick)

    @functools.cached_property
    def _waiting(self) -> Ints:
        return np.flatnonzero(self._phases == WAITING)

    @functools.cached_property
    def _longest_move(self) -> int:
        offsets, successors, _ = self._rows
        return max(
            int(np.abs(np.repeat(axis, np.diff(offsets)) - axis[successors]).max())
            for axis in np.divmod(self.cells, np.int32(self.world.height))
        )


def _spans(transitions: csr_array) -> kernels.Indices:
    own, offsets = np.arange(transitions.shape[0]), transitions.indptr
    lowest = np.minimum(own, transitions.indices[offsets[:-1]])
    highest = np.maximum(own, transitions.indices[offsets[1:] - 1])
    spans = np.minimum.accumulate(lowest[::-1])[::-1], np.maximum.accumulate(highest)
    return np.array(spans, np.int32)
