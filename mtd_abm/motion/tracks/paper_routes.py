"""The RBE paper's routes, straightened into a few long legs for a vessel that has a speed."""

import math

import numpy as np
from numpy.random import Generator

from mtd_abm.core.arrays import Floats, compiled
from mtd_abm.environment.grid import Moves, World
from mtd_abm.environment.places import Point, cell_at
from mtd_abm.environment.routing import Terrain, cost_between
from mtd_abm.motion.chains import routes
from mtd_abm.motion.chains.assembly import assemble
from mtd_abm.motion.chains.kernels import Indices, Rows, draw_successor
from mtd_abm.motion.tracks.passages import Passage

_LEGS = 4
"""In open water. More would only add the grid's zigzag to the length of the passage."""
_SHORTEST_LEG = 8
"""In moves."""


class PaperPassage(Passage):
    def __init__(self, world: World, origin: Point, goal: Point, moves: Moves) -> None:
        super().__init__(world, origin, goal, None)
        leg = routes.passage(world, cell_at(origin), cell_at(goal), moves)
        self._chain = assemble(world, [leg], np.array([0.0, 1.0]))

    def _ways(self, uniforms: Floats, rng: Generator) -> Floats:
        chain, world = self._chain, self._world
        states = chain.sample_start(0), int(chain.arrivals[0])
        ways = _straightened(
            world.terrain, chain.moves_in(1).rows, chain.cells, *states, len(uniforms), rng
        )
        ways[:, 0] = self._origin
        ways[:, 1:][(ways[:, 1:] == cell_at(self._goal)).all(axis=2)] = self._goal
        return ways


@compiled
def _straightened(
    terrain: Terrain, rows: Rows, cells: Indices, first: int, last: int, count: int, rng: Generator
) -> Floats:
    """Each keeps to its route at a few points, and wherever land or a hazard bars a short cut."""
    height, kept, counts = terrain.water.shape[1], [0][:0], np.zeros(count, np.int64)
    xs, ys, spent = np.empty(len(cells) + 1), np.empty(len(cells) + 1), np.zeros(len(cells) + 1)
    pending = np.empty(len(cells) + _LEGS, np.int64)
    columns, rows_of, cost = cells // height, cells % height, terrain.cost
    for way in range(count):
        state, moves, price = first, -1, 0.0
        while moves < 0 or state != last:
            state, moves = (
                state if moves < 0 else draw_successor(rows, state, rng.random()),
                moves + 1,
            )
            x, y = columns[state], rows_of[state]
            xs[moves], ys[moves] = x, y
            if moves:
                length = math.sqrt((x - xs[moves - 1]) ** 2 + (y - ys[moves - 1]) ** 2)
                spent[moves] = spent[moves - 1] + length * (price + cost[x, y]) / 2
            price = cost[x, y]
        legs = _LEGS if moves >= _LEGS * _SHORTEST_LEG else 2 if moves >= 2 * _SHORTEST_LEG else 1
        for leg in range(legs):
            pending[leg] = moves * (legs - leg) // legs
        here, depth = 0, legs
        while depth:
            there = pending[depth - 1]
            if there > here + 1 and (
                cost_between(terrain, xs[here], ys[here], xs[there], ys[there])
                > spent[there] - spent[here] + 1e-9
            ):
                pending[depth], depth = (here + there) // 2, depth + 1
                continue
            here, depth, counts[way] = there, depth - 1, counts[way] + 1
            kept.append(int(xs[here]) * height + int(ys[here]))
    ways, taken = np.zeros((count, counts.max() + 1, 2)), 0
    for way in range(count):
        for point in range(1, ways.shape[1]):
            cell = kept[taken + min(point, counts[way]) - 1]
            ways[way, point, 0], ways[way, point, 1] = cell // height, cell % height
        taken += counts[way]
    return ways
