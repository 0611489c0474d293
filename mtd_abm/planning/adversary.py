"""A target that knows the searchers' plans, and chooses its start, departure and route to suit."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from mtd_abm.core.arrays import Floats, Ints
from mtd_abm.environment.course import Timed, with_turns
from mtd_abm.environment.places import Cell
from mtd_abm.motion import Chain
from mtd_abm.planning.graph import Future, Layer, TimeExpandedGraph, layer_of
from mtd_abm.planning.labels import sweep_labels

_LABEL_WORK = 1e8
"""Nodes times labels times plans in one sweep. It sets how many labels a node may keep."""
_MOST_LABELS = 200
LEFT_OUT = 1e-4
"""The share of ordinary routes, the very slowest, that may be missing from the adversary's."""


class Route(NamedTuple):
    track: list[Cell]
    """Its cell at steps 0, 1, ..."""
    path: list[Timed]
    """Its time, x and y at every turn."""

    @property
    def leaves(self) -> float | None:
        """The time of its first move, if it makes one."""
        moves = (one[0] for one, other in itertools.pairwise(self.path) if one[1:] != other[1:])
        return next(moves, None)

    @property
    def departure(self) -> int | None:
        """The step of that move."""
        return None if self.leaves is None else int(self.leaves) + 1


class Adversary:
    """Every route that a motion leaves open, as a graph whose chances mean nothing.

    They include the ordinary target's routes, so what holds against it holds against that too.
    """

    def __init__(self, choices: Chain, usual: Chain, steps: int) -> None:
        """`choices` has every move that is open to it."""
        world = usual.world
        last_cells = _unfinished(usual, steps) if len(usual.arrivals) else None
        self.may_outlast = last_cells is not None and len(last_cells) > 0
        """Whether it needn't reach its destination, because the steps may run out first."""
        self._starts, future = _open_routes(choices, steps, last_cells)
        self.graph = graph = TimeExpandedGraph([future], world, "detection", steps)
        del future
        offsets, successors, _ = graph.edges
        edges = np.ones(len(successors), bool), successors, offsets.astype(np.int32)
        incoming = sparse.csr_array(edges, (graph.size, graph.size)).tocsc()
        self._predecessors = incoming.indptr, incoming.indices

    def cells_of(self, nodes: Ints) -> list[Cell]:
        return list(zip(*(axis[nodes].tolist() for axis in self.graph.cells[2:]), strict=True))

    def route(self, nodes: Ints) -> Route:
        start = self.graph.world.cell(self._starts[nodes[0]])
        track = [start, *self.cells_of(nodes)]
        return Route(track, with_turns(track, ()))

    def replies(self, misses: Sequence[Floats], chances: Floats, count: int = 1) -> list[Ints]:
        """The nodes of the safest routes found, the best first. Against one plan it is the best."""
        most = self._labels(len(misses), share=0.1)
        labels, numbers, parents = self._sweep(misses, chances, most, merge=False)
        scores = (labels @ chances).round(12)
        routes = []
        for end in np.unique(-scores, return_index=True)[1][:count]:
            way = [int(numbers[end])]
            while parents[way[-1]] >= 0:
                way.append(int(parents[way[-1]]))
            routes.append(np.array(way[::-1]) // most)
        return routes

    def ceilings(self, misses: Sequence[Floats], chances: Floats) -> Floats:
        """Rows of chances of escape, one for each plan, such that some row covers any route.

        `chances` only guide what is merged.
        """
        labels, *_ = self._sweep(misses, chances, self._labels(len(misses), 1), merge=True)
        return np.unique(labels, axis=0)

    def graph_of(self, routes: Sequence[Ints], chances: Floats, horizon: int) -> TimeExpandedGraph:
        """The future of a target that draws one of these routes."""
        (_, _, xs, ys), hidden = self.graph.cells, self.graph.places[3] < 0
        cells = [
            xs[nodes].astype(np.int64) * self.graph.world.height + ys[nodes] for nodes in routes
        ]
        layers, previous = [], list[int]()
        for step in range(max(map(len, routes))):
            going = sorted(
                (k for k, route in enumerate(cells) if step < len(route)),
                key=lambda k: cells[k][step],
            )
            inflow = np.equal.outer(previous, going) * 1.0 if step else chances[None, going]
            arrived = np.array([len(cells[k]) == step + 1 for k in going])
            in_port = hidden[[routes[k][step] for k in going]]
            here = np.array([cells[k][step] for k in going])
            layers.append(Layer(here, sparse.csr_array(inflow), arrived, in_port))
            previous = going
        return TimeExpandedGraph([layers], self.graph.world, "detection", horizon)

    def _labels(self, plans: int, share: float) -> int:
        affordable = int(share * _LABEL_WORK / self.graph.size / plans)
        return 1 if plans == 1 else min(max(affordable, 2), _MOST_LABELS)

    def _sweep(
        self, misses: Sequence[Floats], chances: Floats, most: int, merge: bool
    ) -> tuple[Floats, Ints, np.ndarray]:
        # Unequal and never zero, so that only equal labels have equal scores.
        weights = chances + 1e-4 * np.sqrt(np.arange(len(chances)) + math.pi) / len(chances)
        final = self.graph.escapes > 0
        table = np.ascontiguousarray(np.transpose(misses))
        return sweep_labels(
            self.graph.cells, self._predecessors, final, table, weights, most, merge
        )


def _unfinished(usual: Chain, steps: int) -> Ints:
    """The cells in which an ordinary target may still be under way when the steps run out."""
    mass = usual.start()
    for step in range(1, steps + 1):
        mass = usual.forward(mass, step)
    usual.take_arrivals(mass, np.zeros(len(mass.gone)))
    chances = usual.by_cell(mass).ravel()
    rising = np.argsort(chances, kind="stable")
    return rising[chances[rising].cumsum() > LEFT_OUT]


def _open_routes(chain: Chain, steps: int, last_cells: Ints | None) -> tuple[Ints, Future]:
    """The layers of all routes, and for each node of the first a cell that it can start from."""
    start = chain.start()
    states = origins = start.first + np.flatnonzero(start.values)
    layers = list[Layer]()
    for number in range(steps):
        moves = chain.transitions(states, number + 1)
        if not (states := np.unique(moves.indices)).size:
            break
        layers.append(layer_of(chain, states, moves))
    if last_cells is not None:
        layers = _finishing(layers, last_cells)
    first = layers[0].inflow.tocsc()
    layers[0] = layers[0]._replace(inflow=sparse.csr_array(np.ones((1, first.shape[1]))))
    starts = chain.cells[origins[first.indices[first.indptr[:-1]]]].astype(np.int64)
    return starts, layers


def _finishing(layers: list[Layer], last_cells: Ints) -> list[Layer]:
    """Just the routes that arrive, or end in one of these cells. None wins by never setting out."""
    kept: list[Layer] = []
    for number, layer in reversed(list(enumerate(layers))):
        useful = layer.arrived
        if number + 1 == len(layers):
            useful = useful | np.isin(layer.cells, last_cells)
        elif kept:
            useful = useful | (np.diff(kept[-1].inflow.indptr) > 0)
            kept[-1] = kept[-1]._replace(inflow=kept[-1].inflow[np.flatnonzero(useful)])
        if (nodes := np.flatnonzero(useful)).size:
            kept.append(
                Layer(
                    layer.cells[nodes],
                    layer.inflow[:, nodes],
                    layer.arrived[nodes],
                    layer.hidden[nodes],
                )
            )
    return kept[::-1]
