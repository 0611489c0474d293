"""One searcher on one time-expanded graph."""

from collections.abc import Sequence

import numpy as np

from mtd_abm.core.arrays import Floats, Ints
from mtd_abm.environment.places import Cell, cell_at
from mtd_abm.planning import sweeps, trellis
from mtd_abm.planning.graph import TimeExpandedGraph, check_size
from mtd_abm.planning.greedy import greedy_path
from mtd_abm.planning.lattice import lattice_of, offsets_within
from mtd_abm.planning.max_reward import gain_map, max_reward_path
from mtd_abm.planning.member import Member
from mtd_abm.planning.terms import Terms, sight_of, sorties, stages_home, tolls_of

_SCHEDULING_WORK = 2e7
"""Moves that may be tried, over all the times of launch."""


class Mover:
    """A path is an array with the searcher's start, and then its cell at the end of each stage."""

    def __init__(self, graph: TimeExpandedGraph, member: Member, first_step: int = 1) -> None:
        """The graph begins with `first_step`."""
        kinematics, footprint, busy_for = member.kinematics, member.footprint, member.busy_for
        self.graph, self.kinematics, self.footprint, self.start = (
            graph,
            kinematics,
            footprint,
            cell_at(member.start),
        )
        self.lattice = lattice = lattice_of(kinematics, footprint, graph.slots)
        starts = np.arange(busy_for, graph.steps, lattice.period)
        self.bounds: Ints = np.append(starts, graph.steps)
        """The step at which each stage begins, and the last one ends."""
        self.stages = len(starts)
        self.jumps = len(lattice.offsets) == 0
        self._moves = lattice.offsets, lattice.legal, lattice.misses
        self._around = offsets_within(12, graph.world.size)
        check_size(self.stages * graph.world.water.size * (not self.jumps))
        self.terms = Terms(
            sight=sight_of(footprint, member.sector, lattice.misses.shape[-2:]),
            tolls=tolls_of(
                kinematics.world, member.caution, range(first_step, first_step + graph.steps)
            ),
        )
        self._fuel = member.fuel

    def schedule(self, stakes: Floats) -> None:
        """Time its sorties for the most that it could gain. Until then, it ignores its fuel."""
        if (fuel := self._fuel) is None or not self.stages:
            return
        home, options = stages_home(self.lattice, fuel), []
        if np.isinf(home[self.start]):  # the way home is one that no stage can take
            return
        most = int(np.clip(_SCHEDULING_WORK / (self.stages * self.lattice.legal.size), 8, 64))
        for timetable in sorties(
            fuel, self.lattice.period, int(home[self.start]), self.stages, most
        ):
            leash = np.zeros(self.graph.steps + 1)
            leash[self.bounds[1:]] = timetable
            options.append(self.terms._replace(blind_at=cell_at(fuel.base), home=home, leash=leash))
        self.terms = max(options, key=lambda terms: self._max_reward(terms, stakes)[0])

    @property
    def is_bound(self) -> bool:
        """Whether more than its speed limits it."""
        return any(len(term) for term in (self.terms.sight, self.terms.tolls, self.terms.home))

    def fees(self, path: Ints) -> float:
        """The loss to hazards on a path. Infinite if its fuel doesn't allow it."""
        return trellis.path_fees(self.terms, self._moves, self.bounds, path)

    def staying(self) -> Ints:
        return np.tile(np.array(self.start, np.int64), (self.stages + 1, 1))

    def goals(self, path: Ints) -> list[Cell]:
        """The cell to make for in each step from when it is free."""
        return [(x, y) for x, y in np.repeat(path[1:], np.diff(self.bounds), axis=0).tolist()]

    def path_of(self, goals: Sequence[Cell]) -> Ints:
        """The reverse of `goals`, as far as its moves allow. After that it stays."""
        path = self.staying()
        for stage, step in enumerate(self.bounds[:-1] - self.bounds[0]):
            wanted = np.array(goals[step], np.int64) if step < len(goals) else path[stage]
            if trellis.move_between(self._moves, path[stage], wanted) < 0:
                break
            path[stage + 1 :] = wanted
        return path

    def misses(self, path: Ints) -> Floats:
        misses = np.ones(self.graph.size)
        trellis.paint_path(self.graph.places, self.terms, self._moves, self.bounds, path, misses)
        return misses

    def max_reward_path(self, stakes: Floats) -> Ints:
        """The best path if no two of its looks overlapped: a guess at where the action is."""
        return self._max_reward(self.terms, stakes)[1]

    def _max_reward(self, terms: Terms, stakes: Floats) -> tuple[float, Ints]:
        lattice = self.lattice
        return max_reward_path(
            self.graph.places,
            terms,
            stakes,
            lattice.glimpses,
            self.bounds,
            lattice.offsets,
            lattice.legal,
            self.start,
        )

    def greedy_path(self, others: Floats) -> Ints:
        graph = self.graph
        guide, reaching = (
            self.max_reward_path(graph.stakes(others, graph.charges)[1]),
            graph.start.copy(),
        )
        sweeps.forward(
            graph.edges, graph.charges, others, reaching, graph.first_node(self.bounds[0])
        )
        to_come = sweeps.backward(graph.edges, graph.charges, others, 0)
        return greedy_path(
            graph.places,
            self.terms,
            graph.edges,
            self._moves,
            self.bounds,
            guide,
            others,
            to_come,
            reaching,
        )

    def reroute(
        self, guide: Ints, stages: range, width: int, others: Floats, expected: Floats
    ) -> Ints:
        """The guide, with these stages replaced by the best path found near it.

        `others` are the other searchers' misses, and `expected` a guess at this one's own.
        """
        graph, bounds = self.graph, self.bounds[stages.start : stages.stop + 1]
        first, guess = graph.first_node(bounds[0]), others * expected
        reaching = graph.start.copy()
        sweeps.forward(graph.edges, graph.charges, guess, reaching, first)
        to_come = sweeps.backward(graph.edges, graph.charges, guess, first)

        centres = guide[stages.start : stages.stop + 1]
        if self.jumps:
            corridor, widths = self._richest_cells(centres, bounds, width, others)
        else:
            corridor, widths = self._cells_around(centres, width)
        widths[0] = 1
        if stages.stop < self.stages and not self.jumps:
            widths[-1] = 1
        _, stretch = trellis.reroute(
            graph.places,
            self.terms,
            graph.edges,
            graph.charges,
            self._moves,
            bounds,
            corridor,
            widths,
            others,
            guess,
            to_come,
            reaching,
        )
        path = guide.copy()
        path[stages.start : stages.stop + 1] = stretch
        return path

    def _cells_around(self, centres: Ints, width: int) -> tuple[Ints, Ints]:
        """For each centre, the nearest cells of water, itself first."""
        world = self.kinematics.world
        cells = centres[:, None, :] + self._around[: 4 * width]
        inside = np.clip(cells, 0, np.subtract(world.size, 1))
        wet = (cells == inside).all(axis=2) & world.water[inside[..., 0], inside[..., 1]]
        order = np.argsort(~wet, axis=1, kind="stable")[:, :width]
        return np.take_along_axis(cells, order[..., None], 1), np.minimum(wet.sum(axis=1), width)

    def _richest_cells(
        self, centres: Ints, bounds: Ints, width: int, others: Floats
    ) -> tuple[Ints, Ints]:
        """For a searcher that jumps: each centre, and the cells with most to gain at that stage."""
        graph, water = self.graph, self.kinematics.world.water
        wet = np.flatnonzero(water)
        chosen = np.tile(wet[:width], (len(centres), 1))
        if len(wet) > width:
            stakes, gains = graph.stakes(others, graph.charges)[1], np.empty(water.shape)
            for stage in range(1, len(centres)):
                gain_map(
                    graph.places,
                    self.terms,
                    stakes,
                    self.lattice.glimpses,
                    bounds[stage - 1],
                    bounds[stage],
                    gains,
                )
                chosen[stage] = wet[np.argsort(-gains.ravel()[wet], kind="stable")[:width]]
        cells = np.stack(np.divmod(chosen, water.shape[1]), axis=2)
        return np.concatenate([centres[:, None], cells], axis=1), np.full(
            len(centres), cells.shape[1] + 1
        )
