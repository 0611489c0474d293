"""A proved upper bound on the chance of detection that any fixed plan could reach.

Along one route of the target, a plan misses with the product of its looks' misses. For any b from
0 to 1, that product is at least

    b (1 - sum of the looks' chances g),   and at least   b (1 - ln b - sum of h),  h = -ln(1 - g).

Let b be the product of any numbers chosen for the nodes on the route. Then both sides are averaged
over routes by one sweep, and the sums are maximised over plans by a longest path. The first form
holds for perfect sensors too; the second is the Frank-Wolfe gap. Any choice of numbers gives a true
bound, so looking for a good one can only tighten it.
"""

import heapq
import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtd_abm.core.arrays import Bools, Floats, Ints
from mtd_abm.environment.kinematics import Cruising
from mtd_abm.environment.places import Cell
from mtd_abm.planning import trellis
from mtd_abm.planning.graph import TimeExpandedGraph
from mtd_abm.planning.lattice import offsets_within
from mtd_abm.planning.max_reward import max_reward_path
from mtd_abm.planning.mover import Mover
from mtd_abm.planning.terms import Terms

_HALF_DIAGONAL = 0.7072
_TUNING_WORK, _BRANCHING_WORK, _MOST_BRANCHES = 1e8, 5e7, 3_000

_Paths = tuple[tuple[Cell, ...], ...]


class _Relaxed(NamedTuple):
    """A searcher that can do all that the real one can, and perhaps more."""

    start: Cell
    offsets: Ints
    legal: Bools
    glimpses: Floats
    exact: bool

    def max_reward(
        self, graph: TimeExpandedGraph, stakes: Floats, worth: Floats, path: Sequence[Cell]
    ) -> tuple[float, Ints]:
        """The most that its looks after this start of a path could be worth, and their cells."""
        steps = np.arange(len(path) - 1, graph.steps + 1)
        return max_reward_path(
            graph.places, Terms(), stakes, worth, steps, self.offsets, self.legal, path[-1]
        )

    def paint(self, graph: TimeExpandedGraph, path: Ints, patches: Floats, misses: Floats) -> None:
        anywhere = self.offsets[:0], self.legal, patches[None, None]
        trellis.paint_path(graph.places, Terms(), anywhere, np.arange(len(path)), path, misses)

    def next_cells(self, cell: Cell) -> list[Cell]:
        cells = (
            cell + self.offsets[self.legal[:, cell[0], cell[1]]]
            if len(self.offsets)
            else np.argwhere(self.legal[0])
        )
        return [(x, y) for x, y in cells.tolist()]


def upper_bound(
    graph: TimeExpandedGraph, movers: Sequence[Mover], background: Floats, achieved: float
) -> float:
    """`achieved` is the chance of some real plan. Branches that can't beat it are dropped."""
    team = [_relaxed(graph, mover) for mover in movers]
    work = len(graph.edges[1]) + graph.steps * graph.world.water.size * len(team) + 3_000
    rounds = int(np.clip(_TUNING_WORK / work, 20, 150))
    escapes = _tuned(graph, team, background, rounds, hazards=False)
    if all(searcher.glimpses.max() < 1 for searcher in team):
        escapes = max(escapes, _tuned(graph, team, background, rounds, hazards=True))
    if all(searcher.exact for searcher in team) and 1 - escapes > achieved + 1e-9:
        branches = min(int(_BRANCHING_WORK / work), _MOST_BRANCHES)
        escapes = max(escapes, _branched(graph, team, background, 1 - achieved, branches))
    return max(1 - escapes, achieved)


def _tuned(
    graph: TimeExpandedGraph, team: list[_Relaxed], background: Floats, rounds: int, hazards: bool
) -> float:
    """A lower bound on the chance of escape, with b from the mean of the max-reward paths."""
    worths = [-np.log1p(-member.glimpses) if hazards else member.glimpses for member in team]
    effort, best = np.zeros(graph.size), 0.0
    for number in range(rounds):
        least, stakes = graph.stakes(background * np.exp(-effort), graph.escapes)
        least += float(stakes @ effort) * hazards
        spent = np.ones(graph.size)
        for searcher, worth in zip(team, worths, strict=True):
            gain, path = searcher.max_reward(graph, stakes, worth, [searcher.start])
            searcher.paint(graph, path, np.exp(-worth), spent)
            least -= gain
        best = max(best, least)
        effort += (-np.log(np.maximum(spent, 1e-300)) - effort) * 2 / (number + 4)
    return best


def _branched(
    graph: TimeExpandedGraph, team: list[_Relaxed], background: Floats, known: float, branches: int
) -> float:
    """The same, taking the first moves of every plan exactly, and always the most hopeful first."""

    def least_escape(paths: _Paths) -> float:
        misses = background.copy()
        for searcher, path in zip(team, paths, strict=True):
            searcher.paint(graph, np.array(path), 1 - searcher.glimpses, misses)
        least, stakes = graph.stakes(misses, graph.escapes)
        rest = (
            member.max_reward(graph, stakes, member.glimpses, path)[0]
            for member, path in zip(team, paths, strict=True)
        )
        return least - sum(rest)

    root: _Paths = tuple((searcher.start,) for searcher in team)
    frontier, order = [(least_escape(root), 0, root)], itertools.count(1)
    while frontier:
        bound, _, paths = frontier[0]
        number = min(range(len(team)), key=lambda k: len(paths[k]))
        cells = team[number].next_cells(paths[number][-1])
        if len(paths[number]) > graph.steps or (branches := branches - len(cells)) < 0:
            return min(bound, known)
        heapq.heappop(frontier)
        for cell in cells:
            child = (*paths[:number], (*paths[number], cell), *paths[number + 1 :])
            if (least := max(least_escape(child), bound)) < known:
                heapq.heappush(frontier, (least, next(order), child))
    return known


def _relaxed(graph: TimeExpandedGraph, mover: Mover) -> _Relaxed:
    lattice, kinematics, water = mover.lattice, mover.kinematics, mover.kinematics.world.water
    if not isinstance(kinematics, Cruising):
        return _Relaxed(mover.start, lattice.offsets, lattice.legal, 1 - lattice.misses[0, 0], True)
    # It may be anywhere in its cell, and may bend round land within a step.
    offsets = offsets_within(kinematics.speed + 2 * _HALF_DIAGONAL, graph.world.size)
    glimpses = _envelope(graph, mover, kinematics.speed, _HALF_DIAGONAL)
    if len(offsets) > 100:
        return _Relaxed(mover.start, offsets[:0], water[None].copy(), glimpses, False)
    legal = np.array([water & np.roll(water, -offset, (0, 1)) for offset in offsets])
    return _Relaxed(mover.start, offsets, legal, glimpses, False)


def _envelope(graph: TimeExpandedGraph, mover: Mover, pace: float, off_centre: float) -> Floats:
    """For each slot, the most that any course which ends in the middle cell could detect."""
    sensor = mover.footprint.sensor
    reach = mover.footprint.reach
    own_cell = _HALF_DIAGONAL * (reach < 1)
    across, up = (
        min(math.ceil(reach + own_cell + pace + off_centre), length - 1)
        for length in graph.world.size
    )
    distances = np.hypot(*np.ogrid[-across : across + 1, -up : up + 1])
    samples = np.linspace(0, reach, 2001)
    best_beyond = np.minimum.accumulate(sensor.miss(samples, 1.000001)[::-1])[::-1]
    nearest = distances - own_cell - off_centre - pace
    glimpse = (1 - best_beyond[(np.searchsorted(samples, nearest) - 1).clip(0)]) * (
        nearest <= reach + 1e-6
    )
    return np.array([glimpse] * graph.slots)
