"""Finding a good plan for a team. The work is counted, never timed, so results repeat."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mtd_abm.core.arrays import Floats, Ints
from mtd_abm.core.interrupt import check_for_stop
from mtd_abm.planning.graph import TimeExpandedGraph
from mtd_abm.planning.mover import Mover

_WORK_A_PASS = 3e7
"""Edges of the graph that one re-routing may visit. It sets how wide a corridor is."""
_NARROWEST, _WIDEST = 9, 100
_SHORTEST_WINDOW = 4
_SURE_MISS = 0.05
"""In the team's average effort, no single look counts as better than this."""


class Candidate(NamedTuple):
    loss: float
    paths: list[Ints]
    misses: list[Floats]


class Search:
    """Starts again and again from the team's average effort, and keeps only exact improvements."""

    def __init__(
        self,
        graph: TimeExpandedGraph,
        movers: Sequence[Mover],
        background: Floats,
        hasty: bool = False,
    ) -> None:
        """`background` holds the misses of looks that aren't the team's to choose.

        A `hasty` search keeps to the narrowest corridors, and polishes little.
        """
        self._widest, self._windows = (_NARROWEST, (0, 2)) if hasty else (_WIDEST, (2, 8))
        self._graph, self._movers, self._background = graph, movers, background
        self._free = [number for number, mover in enumerate(movers) if mover.stages]
        self._rng = np.random.default_rng(0)
        self._efforts = [np.zeros(graph.size) for _ in movers]
        self._averaged = 0

    def starts_for(self, effort: int) -> int:
        """A small problem costs next to nothing, and gets more."""
        return effort * int(np.clip(1e5 / self._work(), 1, 10))

    def best_plan(self, starts: int, known: Sequence[list[Ints]] = ()) -> list[Ints]:
        """`known` plans, such as what is left of an earlier one, are never done worse than."""
        seeds = [
            [mover.staying() for mover in self._movers],
            *self._sweeps(),
            *self._greedy(),
            *known,
        ]
        best = min(map(self._scored, seeds), key=lambda plan: plan.loss)
        if not self._free:
            return best.paths
        for _ in range(starts):
            self._spread_effort()
            fresh = self._polished(self._fresh_start(), self._windows[0])
            best = min(best, fresh, key=lambda plan: plan.loss)
        for _ in range(starts):
            best = self._polished(best, self._windows[1])
        return best.paths

    def _work(self) -> float:
        jumps = self._graph.world.water.size * any(mover.jumps for mover in self._movers)
        a_step = 50 + 10 * min(jumps, _WIDEST) + self._graph.world.water.size
        return len(self._graph.edges[1]) + self._graph.steps * a_step

    def _scored(self, paths: list[Ints]) -> Candidate:
        misses = [mover.misses(path) for mover, path in zip(self._movers, paths, strict=True)]
        return Candidate(self._loss(paths, misses), paths, misses)

    def _loss(self, paths: list[Ints], misses: list[Floats]) -> float:
        escapes = self._graph.loss(math.prod(misses, start=self._background), self._graph.charges)
        return escapes + self._fees(paths)

    def _fees(self, paths: list[Ints]) -> float:
        check_for_stop()  # every candidate is scored, so a search comes by here often
        return sum(mover.fees(path) for mover, path in zip(self._movers, paths, strict=True))

    def _without(self, misses: list[Floats], number: int) -> Floats:
        return math.prod(misses[:number] + misses[number + 1 :], start=self._background)

    def _sweeps(self) -> Iterator[list[Ints]]:
        """Searchers that jump go over every cell, or every second or third, again and again."""
        if not any(mover.jumps for mover in self._movers):
            return
        cells = np.argwhere(self._graph.world.water)
        for stride, first in ((1, 0), (2, 0), (2, 1), (3, 1)):
            order, paths = cells[first::stride] if len(cells) > 1 else cells, []
            for number, mover in enumerate(self._movers):
                paths.append(path := mover.staying())
                if mover.jumps:
                    lead = number * len(order) // len(self._movers)
                    path[1:] = order[(np.arange(mover.stages) + lead) % len(order)]
            yield paths

    def _greedy(self) -> Iterator[list[Ints]]:
        """A corridor is narrow for a fast searcher, so it needs a start that covers ground."""
        if any(mover.jumps for mover in self._movers) or all(
            searcher.kinematics.cells_a_step < 2 for searcher in self._movers
        ):
            return
        paths, misses = [], self._background
        for mover in self._movers:
            paths.append(mover.greedy_path(misses) if mover.stages else mover.staying())
            misses = misses * mover.misses(paths[-1])
        yield paths

    def _spread_effort(self) -> None:
        """A few Frank-Wolfe steps towards the best that effort could do, were it divisible."""
        for _ in range(2 if self._averaged else 5):
            self._averaged += 1
            for number in self._free:
                misses = self._background * np.exp(-sum(self._efforts))
                mover = self._movers[number]
                path = mover.max_reward_path(self._graph.stakes(misses, self._graph.charges)[1])
                effort = -np.log(np.maximum(mover.misses(path), _SURE_MISS))
                self._efforts[number] += (effort - self._efforts[number]) / (self._averaged + 1)

    def _fresh_start(self) -> Candidate:
        """Give each searcher in turn a real path, in place of its spread-out effort."""
        paths = [mover.staying() for mover in self._movers]
        misses = [np.exp(-effort) for effort in self._efforts]
        for number in self._rng.permutation(self._free).tolist():
            mover, others = self._movers[number], self._without(misses, number)
            expected = misses[number] ** self._rng.uniform(0.3, 1.2)
            guide = mover.max_reward_path(
                self._graph.stakes(others * expected, self._graph.charges)[1]
            )
            stages = range(mover.stages)
            paths[number] = mover.reroute(
                guide, stages, self._width(mover, stages), others, expected
            )
            misses[number] = mover.misses(paths[number])
        return Candidate(self._loss(paths, misses), paths, misses)

    def _polished(self, plan: Candidate, windows: int) -> Candidate:
        for number in self._free:
            count = self._movers[number].stages
            plan = self._rerouted(plan, number, range(count))
            for _ in range(windows if count > _SHORTEST_WINDOW else 0):
                length = round(_SHORTEST_WINDOW * (count / _SHORTEST_WINDOW) ** self._rng.random())
                first = self._where_it_counts(plan, number) - int(self._rng.integers(length))
                first = min(max(first, 0), count - length)
                plan = self._rerouted(plan, number, range(first, first + length))
        return plan

    def _where_it_counts(self, plan: Candidate, number: int) -> int:
        """A stage, drawn mostly from those in which this searcher has something to find."""
        graph, mover = self._graph, self._movers[number]
        reaching = graph.reaching(self._without(plan.misses, number) * plan.misses[number])
        found = np.append(0, (reaching * (1 - plan.misses[number])).cumsum())
        weights = np.sqrt(np.diff(found[[graph.first_node(step) for step in mover.bounds]])) + 1e-12
        return int(self._rng.choice(mover.stages, p=weights / weights.sum()))

    def _rerouted(self, plan: Candidate, number: int, stages: range) -> Candidate:
        mover, others = self._movers[number], self._without(plan.misses, number)
        # The looks that it would make later in the window are a guess: the old ones, weakened.
        expected = plan.misses[number].copy()
        window = slice(
            *(self._graph.first_node(mover.bounds[stage]) for stage in (stages.start, stages.stop))
        )
        expected[window] = 1 - (1 - expected[window]) * self._rng.uniform(0, 1)
        paths, misses = list(plan.paths), list(plan.misses)
        paths[number] = mover.reroute(
            paths[number], stages, self._width(mover, stages), others, expected
        )
        misses[number] = mover.misses(paths[number])
        loss = self._graph.loss(others * misses[number], self._graph.charges) + self._fees(paths)
        return Candidate(loss, paths, misses) if loss <= plan.loss else plan

    def _width(self, mover: Mover, stages: range) -> int:
        first, stop = (
            self._graph.first_node(mover.bounds[stage]) for stage in (stages.start, stages.stop)
        )
        edges = self._graph.edges[0][stop] - self._graph.edges[0][first] + stop - first
        return int(np.clip(_WORK_A_PASS / max(edges, 1), _NARROWEST, self._widest))
