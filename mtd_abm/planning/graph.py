"""The targets' futures, unrolled into one graph with a node for each state at each step.

Planning sweeps this graph hundreds of times, and needs to know nothing of motions to do so.
"""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from mtd_abm.core.arrays import Bools, Floats, Ints
from mtd_abm.core.memory import check_fits, fits
from mtd_abm.core.resampling import evenly_by_weight
from mtd_abm.environment.grid import World
from mtd_abm.motion import Chain, Dynamics, Ensemble, Mass
from mtd_abm.motion.chains.kernels import ARRIVED
from mtd_abm.planning import sweeps
from mtd_abm.sensing import Observation

Objective = Literal["detection", "time"]

_NEGLIGIBLE = 1e-8
"""States this much less likely than the likeliest are left out. Bounds count them as detected."""
_MOST_TRACKS = 1024
_BYTES_A_MOVE, _BYTES_A_NODE = 20, 140
"""At the peak of planning, as measured."""
_OUT_OF_SIGHT = -(10**8)
_TIE_BREAK = 1e-6
"""How much the objective that wasn't chosen still counts."""


class Layer(NamedTuple):
    """One target at one step."""

    cells: Ints
    """In rising order."""
    inflow: csr_array
    """From each node of the layer before; for the first layer, one row of starting chances."""
    arrived: Bools
    hidden: Bools
    """In port, where no look can find it."""


Future = list[Layer]


def unrolled(dynamics: Dynamics, mass: Mass, first_step: int, steps: int) -> Future:
    """Where a belief can go in these steps, until nothing of it is left."""
    if isinstance(dynamics, Ensemble):
        return _of_tracks(dynamics, mass, range(first_step, first_step + steps))
    assert isinstance(dynamics, Chain)
    states, layers = np.arange(mass.states.start, mass.states.stop), list[Layer]()
    values = mass.values
    for step in range(first_step, first_step + steps):
        moves = dynamics.transitions(states, step)
        if not layers:
            moves, values = csr_array(values[None, :]) @ moves, np.ones(1)
        values = values @ moves
        if values.sum() < _NEGLIGIBLE**2:
            break
        states = np.flatnonzero(values > _NEGLIGIBLE * values.max())
        values = values[states]
        layers.append(layer_of(dynamics, states, moves))
    return layers


def layer_of(chain: Chain, states: Ints, moves: csr_array) -> Layer:
    cells, arrived = chain.cells[states].astype(np.int64), chain.phases[states] == ARRIVED
    inflow = moves[:, states]
    inflow.indices = inflow.indices.astype(np.int32, copy=False)
    inflow.indptr = inflow.indptr.astype(np.int32, copy=False)
    return Layer(cells, inflow, arrived, chain.hidden[states])


def _of_tracks(ensemble: Ensemble, mass: Mass, steps: range) -> Future:
    """Some of the tracks, each in the cell where it ends each step."""
    tracks, layers = ensemble.tracks, list[Layer]()
    values = mass.values * (tracks.ends[mass.states] > steps.start - 1)
    if not values.any():
        return layers
    numbers, counts = np.unique(evenly_by_weight(values, _MOST_TRACKS), return_counts=True)
    numbers, chances = mass.first + numbers, counts * values.sum() / _MOST_TRACKS
    rows, height = np.zeros(len(numbers), np.int64), 1
    for step in steps:
        cells = (tracks.at(step, numbers) + 0.5).astype(np.int64) @ np.array(
            [ensemble.world.height, 1]
        )
        order = np.argsort(cells, kind="stable")
        inflow = csr_array(
            (chances[order], (rows[order], np.arange(len(order)))), (height, len(order))
        )
        numbers = numbers[order]
        layers.append(
            Layer(
                cells[order], inflow, tracks.ends[numbers] <= step, tracks.appears[numbers] >= step
            )
        )
        rows, height = np.flatnonzero(~layers[-1].arrived), len(numbers)
        numbers, chances = numbers[rows], np.ones(len(rows))
        if not len(rows):
            break
    return layers


def check_size(size: float, bytes_each: int = 16) -> None:
    """For a table with so many entries. Others will be there at the same time."""
    advice = "Use fewer steps or larger cells, or the policy rbe"
    check_fits(size * bytes_each, "too large to plan", advice)


def check_graph(
    beliefs: Iterable[tuple[Dynamics, Mass]], steps: range, whole: bool = False
) -> None:
    """Count the moves that a graph would have, without building it.

    A `whole` one leaves out no state for being unlikely.
    """
    chains = [(chain, mass) for chain, mass in beliefs if isinstance(chain, Chain)]
    size = sum(chain.nbytes for chain in {chain for chain, _ in chains})
    if fits(
        size
        + _BYTES_A_NODE
        * len(steps)
        * sum(len(motion) + motion.moves_in(1).matrix.nnz for motion, _ in chains)
    ):
        return
    for chain, mass in chains:
        for step in steps:
            likely = mass.values > (0 if whole else _NEGLIGIBLE * mass.values.max(initial=0))
            if not likely.any() or mass.present() < _NEGLIGIBLE**2:
                break
            offsets = chain.moves_in(step).rows[0][mass.first : mass.first + len(likely) + 1]
            size += _BYTES_A_MOVE * int(np.diff(offsets)[likely].sum()) + _BYTES_A_NODE * int(
                likely.sum()
            )
            check_size(size, 1)
            values = likely.astype(np.float64) if whole else mass.values
            mass = chain.forward(Mass(mass.first, values, np.zeros(len(chain.destinations))), step)


class TimeExpandedGraph:
    """Nodes are in order of step, then of slot (one for each target), then of cell."""

    def __init__(
        self, futures: Sequence[Future], world: World, objective: Objective, horizon: int
    ) -> None:
        self.world, self.slots, self.steps = world, len(futures), max(map(len, futures))
        placed = [(f, k) for k in range(self.steps) for f in range(self.slots)]
        sizes = [len(futures[f][k].cells) if k < len(futures[f]) else 0 for f, k in placed]
        self.segments: Ints = np.concatenate([[0], np.cumsum(sizes)]).astype(np.int64)
        firsts = dict(zip(placed, self.segments.tolist(), strict=False))
        count = self.size = int(self.segments[-1])

        cells, self.start = np.zeros(count, np.int64), np.zeros(count)
        hidden, self._final = np.zeros(count, bool), np.zeros(count, bool)
        degrees = np.zeros(count + 1, np.int64)
        successors, chances = [np.zeros(0, np.int32)], [np.zeros(0)]
        for (f, k), first in firsts.items():
            layers = futures[f]
            if k >= len(layers):
                continue
            layer, nodes = layers[k], slice(first, first + len(layers[k].cells))
            cells[nodes] = layer.cells
            hidden[nodes] = layer.hidden
            self._final[nodes] = layer.arrived | (k + 1 == len(layers))
            if k == 0:
                self.start[nodes] = layer.inflow.toarray()[0] / len(futures)
            if k + 1 < len(layers):
                onward = layers[k + 1].inflow
                degrees[1:][nodes] = np.diff(onward.indptr)
                successors.append((onward.indices + firsts[f, k + 1]).astype(np.int32))
                chances.append(onward.data)
        x, y = (axis.astype(np.int32) for axis in np.divmod(cells, world.height))
        self.cells: sweeps.Places = self.segments, self.slots, x, y
        self.places: sweeps.Places = (
            self.segments,
            self.slots,
            x,
            np.where(hidden, np.int32(_OUT_OF_SIGHT), y),
        )
        """The same, but with what is hidden in port put far off the map."""
        self.edges: sweeps.Edges = (
            degrees.cumsum(),
            np.concatenate(successors),
            np.concatenate(chances),
        )
        self.charges = self._charges(objective, horizon)
        """The loss for each unit of chance that is still undetected after a node."""
        self.escapes = self._final.astype(float)
        """The charges for the chance of detection alone."""

    def _charges(self, objective: Objective, horizon: int) -> Floats:
        each_step, at_end = (1, _TIE_BREAK) if objective == "time" else (_TIE_BREAK, 1)
        steps = np.repeat(np.arange(1, self.steps + 1), np.diff(self.segments[:: self.slots]))
        waiting = (steps < horizon) + self._final * np.maximum(horizon - 1 - steps, 0)
        return np.asarray(each_step * waiting / horizon + at_end * self._final)

    def first_node(self, step: int) -> int:
        """Steps count from 0 here, and one past the last gives the number of nodes."""
        return int(self.segments[min(step, self.steps) * self.slots])

    def misses(self, looks: Iterable[Observation], first_step: int) -> Floats:
        """For each node, the chance that all of these looks miss a target there."""
        misses = np.ones(self.size)
        for look in looks:
            self.weigh(look, first_step, misses)
        return misses

    def gain(self, look: Observation, first_step: int, stakes: Floats) -> float:
        """How much of the stakes one more look would take."""
        step = look.step - first_step
        nodes = slice(self.first_node(step), self.first_node(step + 1))
        before = stakes[nodes].copy()
        self.weigh(look, first_step, stakes)
        gain = float((before - stakes[nodes]).sum())
        stakes[nodes] = before
        return gain

    def weigh(self, look: Observation, first_step: int, values: Floats) -> None:
        """Multiply each node's value, in place, by the chance that the look misses there."""
        if (step := look.step - first_step) < self.steps:
            for slot in range(self.slots):
                sweeps.paint(self.places, step, slot, *look.misses(), values)

    def loss(self, misses: Floats, charges: Floats) -> float:
        return sweeps.forward(self.edges, charges, misses, self.start.copy(), self.size)

    def reaching(self, misses: Floats) -> Floats:
        """The chance of getting to each node unseen."""
        reaching = self.start.copy()
        sweeps.forward(self.edges, self.charges, misses, reaching, self.size)
        return reaching

    def stakes(self, misses: Floats, charges: Floats) -> tuple[float, Floats]:
        """The loss, and for each node how much of it passes through there."""
        reaching = self.start.copy()
        loss = sweeps.forward(self.edges, charges, misses, reaching, self.size)
        return loss, reaching * misses * sweeps.backward(self.edges, charges, misses, 0)
