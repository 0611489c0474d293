"""A target on tracks that knows the searchers' plans, and keeps to its own speed.

Its best route is a shortest path in space and time, over a lattice of points. No move is longer
than it can sail, so every route that is found could really be sailed. The ordinary target's own
tracks are tried as well.
"""

import math
from collections.abc import Sequence

import numpy as np

from mtd_abm.core.arrays import Bools, Floats, Ints
from mtd_abm.core.interrupt import check_for_stop
from mtd_abm.environment.travel import clear_lines
from mtd_abm.motion import Ensemble, Tracks
from mtd_abm.planning.lattice import offsets_within
from mtd_abm.sensing import Observation
from mtd_abm.sensing.observation import misses_of

_RADIUS = 3.17
"""The longest move, in spacings of the lattice. No heading loses a tenth of the speed."""
_MOST_NODES, _FEWEST_TICKS = 20_000, 8
_MOST_STARTS = 20
"""With more, it starts from the nearest points of the lattice, and not from each one exactly."""
_COST_A_MOVE = 1e-12
"""Of equally safe routes, the shortest and earliest comes first."""

_Misses = list[tuple[Ints, Floats]]
"""For each tick: the moves that a plan could see, and its chance of missing each."""


class Evader:
    def __init__(self, usual: Ensemble, speed: float, narrowest: float, work: float) -> None:
        """`narrowest` is the least half range of a sensor; `work` the moves to try in all."""
        self._usual, world, tracks = usual, usual.world, usual.tracks
        unfinished = tracks.ends > world.horizon
        goals = list(
            dict.fromkeys(filter(None, map(usual.goal_of, range(len(usual.destinations)))))
        )
        self.may_outlast = bool(goals and unfinished.any())
        """Whether it needn't reach its destination, because the steps may run out first."""
        self._earliest, self._latest = (
            max(float(pick(tracks.departs)), 0.0) for pick in (np.min, np.max)
        )
        self._in_port = bool(np.isfinite(tracks.appears).all())
        span = world.horizon - self._earliest
        self._ticks = 0
        if speed * span <= 0:
            return

        moves = offsets_within(_RADIUS, (7 if world.width > 1 else 1, 7 if world.height > 1 else 1))
        extent, way = float(world.water.size), speed * span / _RADIUS
        spacing = max(
            min(narrowest / 2, 1.0, way / _FEWEST_TICKS),
            math.sqrt(extent / _MOST_NODES),
            math.cbrt(extent * len(moves) * way / work),
            math.sqrt(extent * len(moves) * span / work),
        )
        if (ticks := int(way / spacing)) < 1:
            return
        self._ticks, self._tick, spacing = ticks, span / ticks, way / ticks
        shape = [int((length - 0.02) / spacing) + 1 if length > 1 else 1 for length in world.size]
        corner = (np.subtract(world.size, 1) - spacing * np.subtract(shape, 1)) / 2
        grid = np.indices(shape).reshape(2, -1).T
        self._nodes = nodes = corner + spacing * grid

        def nearest(points: Floats, exactly: bool) -> Ints:
            found = np.round((points - corner) / spacing).clip(0, np.subtract(shape, 1)).astype(
                int
            ) @ [shape[1], 1]
            if exactly:
                nodes[found] = points
            return np.unique(found)

        starts = np.unique(tracks.points[tracks.offsets[:-1], 1:], axis=0)
        self._goals = nearest(np.array(goals, float).reshape(-1, 2), exactly=True)
        self._starts = nearest(starts, exactly=len(starts) <= _MOST_STARTS)
        self._may_end: Bools = np.full(len(nodes), not goals)
        self._may_end[nearest(tracks.at(world.horizon)[unfinished], exactly=False)] = True

        before = grid[:, None] - moves
        self._sources = before.clip(0, np.subtract(shape, 1)) @ [shape[1], 1]
        wet, near = (
            world.is_water(nodes),
            np.hypot(*(nodes[self._sources] - nodes[:, None]).transpose(2, 0, 1)),
        )
        legal = ((before >= 0) & (before < shape)).all(axis=2) & wet[:, None] & wet[self._sources]
        legal &= near <= speed * self._tick * (1 + 1e-9)
        ends, choices = np.nonzero(legal)
        legal[ends, choices] = clear_lines(
            world.water, world.cost, nodes[self._sources[ends, choices]], nodes[ends]
        )
        self._lengths, self._legal = (
            np.where(legal, near / spacing + 0.01, np.inf),
            np.flatnonzero(legal),
        )
        pairs = np.stack(
            [nodes[self._sources.flat[self._legal]], nodes[self._legal // len(moves)]], axis=1
        )
        self._moves = Tracks.through(
            np.concatenate(
                [np.broadcast_to([[0], [self._tick]], (len(pairs), 2, 1)), pairs], axis=2
            )
        )

    def misses(self, looks: Sequence[Observation]) -> _Misses:
        by_tick = []
        for tick in range(self._ticks):
            check_for_stop()
            begins, moves = self._earliest + tick * self._tick, self._moves
            window = np.full(moves.number, begins)
            moves = moves._replace(
                points=moves.points + np.array([begins, 0, 0]),
                appears=window,
                ends=window + self._tick,
            )
            misses = misses_of(
                (look for look in looks if begins < look.step < begins + self._tick + 1), moves
            )
            seen = np.flatnonzero(misses < 1 - 1e-6)
            by_tick.append((self._legal[seen], misses[seen]))
        return by_tick

    def reply(
        self, plans: Sequence[Sequence[Observation]], misses: Sequence[_Misses], chances: Floats
    ) -> Tracks:
        """The safest route found against a mix of plans; against one, the lattice's safest."""
        tracks = self._usual.tracks
        if self._ticks and (found := self._on_the_lattice(misses, chances)) is not None:
            tracks = Tracks.joined([found, tracks])
        escapes = chances @ [misses_of(looks, tracks) for looks in plans]
        return tracks.take(np.array([escapes.round(9).argmax()]))

    def _on_the_lattice(self, misses: Sequence[_Misses], chances: Floats) -> Tracks | None:
        """Each point keeps its safest way so far, and the chance that each plan misses that."""
        count = len(self._nodes)
        unseen, lengths = np.zeros((len(chances), count)), np.full(count, np.inf)
        came_from, rows = np.full((self._ticks + 1, count), -1, np.int32), np.arange(count)
        best, ending = -np.inf, None
        for tick in range(self._ticks):
            if tick == 0 or (self._in_port and self._earliest + tick * self._tick <= self._latest):
                unseen[:, self._starts], lengths[self._starts], came_from[tick, self._starts] = (
                    1,
                    0.01 * tick,
                    -1,
                )
            onward, sailed = unseen[:, self._sources], lengths[self._sources] + self._lengths
            for plan, (moves, chance) in zip(
                onward, (by_tick[tick] for by_tick in misses), strict=True
            ):
                plan.flat[moves] *= chance
            scores = np.tensordot(chances, onward, 1) - _COST_A_MOVE * sailed
            choice = scores.argmax(axis=1)
            unseen, lengths, scores = (
                onward[:, rows, choice],
                sailed[rows, choice],
                scores[rows, choice],
            )
            came_from[tick + 1] = self._sources[rows, choice]
            ends = (
                self._goals
                if tick + 1 < self._ticks
                else np.append(self._goals, np.flatnonzero(self._may_end))
            )
            if len(ends) and scores[end := ends[scores[ends].argmax()]] > best:
                best, ending = scores[end], (tick + 1, int(end), int(came_from[tick + 1, end]))
        if ending is None:
            return None
        last, end, node = ending
        way = [end]
        while node >= 0:
            way.append(node)
            node = came_from[last + 1 - len(way), node]
        times = self._earliest + self._tick * np.arange(last + 1 - len(way), last + 1)
        route = Tracks.through(
            [np.column_stack([times, self._nodes[way[::-1]]])], arrives=end in self._goals
        )
        return route.hidden_until_departure() if self._in_port else route
