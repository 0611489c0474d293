"""A patrol that can't be learned: the searchers' best mix of plans, by double oracle."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mtd_abm.core.arrays import Floats, Ints
from mtd_abm.core.progress import Progress
from mtd_abm.environment.places import cell_at
from mtd_abm.planning.adversary import LEFT_OUT, Adversary, Route
from mtd_abm.planning.bounds import upper_bound
from mtd_abm.planning.graph import TimeExpandedGraph
from mtd_abm.planning.member import Member, Plan, looks_of
from mtd_abm.planning.mover import Mover
from mtd_abm.planning.team import find_goals
from mtd_abm.sensing import Observation

_BETTER = 1e-7
_ROUTES_A_ROUND = 3
_MOST_GUARDED = 8
_ROUNDS_WORK, _DEFAULT_ROUNDS = 1e6, (30, 200)


class Patrol(NamedTuple):
    plans: list[tuple[float, Plan]]
    """The searchers' mix: each plan and its chance."""
    routes: list[tuple[float, Route]]
    """The target's mix."""
    guarantee: float
    """No route is detected with a smaller chance, even one chosen knowing the mix."""
    ceiling: float
    """Proved: no mix of plans can guarantee more."""
    rounds: int
    cut_short: bool
    """Whether the rounds ran out while either side could still improve."""
    proved: bool = True
    """If not, the guarantee holds against the routes that were found, and may not against all."""

    @property
    def gap(self) -> float:
        return self.ceiling - self.guarantee


class _Evasion(NamedTuple):
    """A mix of routes, and the chance of detection by the best plan known against it."""

    detection: float
    routes: list[Ints]
    chances: Floats


def solve_matrix(detection: Floats) -> tuple[float, Floats, Floats]:
    """The value, and the best mixes of plans (columns) and of routes (rows)."""
    from scipy.optimize import linprog  # slow to import, and rarely needed

    routes, plans = detection.shape
    result = linprog(
        np.append(np.zeros(plans), -1),
        A_ub=np.column_stack([-detection, np.ones(routes)]),
        b_ub=np.zeros(routes),
        A_eq=[np.append(np.ones(plans), 0)],
        b_eq=[1],
        bounds=[(0, None)] * plans + [(None, None)],
    )
    over_plans, over_routes = (
        np.where(weights > 1e-9, weights, 0)
        for weights in (result.x[:-1], -result.ineqlin.marginals)
    )
    return float(-result.fun), over_plans / over_plans.sum(), over_routes / over_routes.sum()


@dataclass
class Game:
    adversary: Adversary
    members: Sequence[Member]
    background: Sequence[Observation]
    steps: range

    @property
    def may_outlast(self) -> bool:
        return self.adversary.may_outlast

    def misses(self, plan: Plan) -> Floats:
        looks = looks_of(self.members, plan, self.steps)
        return self.adversary.graph.misses([*self.background, *looks], 1)

    def worst_case(self, plan: Plan) -> tuple[float, Route]:
        """The route of a target that knows this plan, and its chance of being detected."""
        misses = self.misses(plan)
        (nodes,) = self.adversary.replies([misses], np.ones(1))
        return 1 - float(misses[nodes].prod()), self.adversary.route(nodes)

    def patrol(self, first: Plan, bound: float, rounds: int | None, progress: Progress) -> Patrol:
        """Each round solves the game among the plans and routes so far, then adds both replies.

        `bound` is what no plan can exceed against the ordinary target, which is one of its mixes.
        """
        size = self.adversary.graph.size + 400 * len(self.steps)
        rounds = rounds or int(np.clip(_ROUNDS_WORK / size, *_DEFAULT_ROUNDS))
        plans = {plan: self.misses(plan) for plan in (first, *self._guarding())}
        routes = self.adversary.replies([plans[first]], np.ones(1))
        hardest, played = _Evasion(np.inf, routes, np.ones(1)), 0
        while played < rounds:
            progress(played := played + 1, rounds)
            value, over_plans, over_routes = solve_matrix(_detection(routes, plans.values()))
            safer = self._safer_routes(plans, over_plans, value)
            taken = np.flatnonzero(over_routes)
            evasion = _Evasion(value, [routes[k] for k in taken], over_routes[taken])
            plan, misses, reply = self._best_plan(evasion, value, thorough=not safer)
            if max(reply, value) < hardest.detection:
                hardest = evasion._replace(detection=max(reply, value))
            if reply > value + _BETTER:
                plans[plan] = misses
            elif not safer:
                break
            routes = routes + safer
        guarantee, mix = self._proved_mix(plans, routes)
        graph = self._graph_of(hardest)
        movers = [Mover(graph, member) for member in self.members]
        ceiling = upper_bound(graph, movers, graph.misses(self.background, 1), hardest.detection)
        evasions = zip(
            hardest.chances.tolist(), map(self.adversary.route, hardest.routes), strict=True
        )
        return Patrol(
            sorted(
                (pair for pair in zip(mix.tolist(), plans, strict=True) if pair[0]), reverse=True
            ),
            sorted(evasions, reverse=True),
            guarantee,
            max(min(ceiling, bound + LEFT_OUT), guarantee),
            played,
            played == rounds,
        )

    def _safer_routes(self, plans: dict[Plan, Floats], mix: Floats, value: float) -> list[Ints]:
        used, chances = list(itertools.compress(plans.values(), mix)), mix[mix > 0]
        replies = self.adversary.replies(used, chances, _ROUTES_A_ROUND)
        return list(
            itertools.compress(replies, _detection(replies, used) @ chances < value - _BETTER)
        )

    def _best_plan(
        self, evasion: _Evasion, value: float, thorough: bool
    ) -> tuple[Plan, Floats, float]:
        """A quick reply will do while it gains. Before giving up, the search tries harder."""
        graph = self._graph_of(evasion)
        for effort in (0, 2):
            plan = tuple(find_goals(graph, self.members, graph.misses(self.background, 1), effort))
            misses = self.misses(plan)
            reply = float(evasion.chances @ _detection(evasion.routes, [misses])[:, 0])
            if reply > value + _BETTER or not thorough:
                break
        return plan, misses, reply

    def _graph_of(self, evasion: _Evasion) -> TimeExpandedGraph:
        return self.adversary.graph_of(evasion.routes, evasion.chances, len(self.steps))

    def _proved_mix(self, plans: dict[Plan, Floats], routes: list[Ints]) -> tuple[float, Floats]:
        """Choose the mix anew against rows that cover every route, and not just those found."""
        guarantee, mix = -1.0, solve_matrix(_detection(routes, plans.values()))[1]
        # The plans in the mix alone can afford more labels; all of them leave more to choose from.
        for among in (mix > 0, mix >= 0):
            misses = list(itertools.compress(plans.values(), among))
            rows = self.adversary.ceilings(misses, mix[among])
            chances = solve_matrix(1 - rows)[1]
            if (proved := float(1 - (rows @ chances).max())) > guarantee + _BETTER:
                guarantee, best = max(proved, 0.0), np.zeros(len(plans))
                best[among] = chances
        return guarantee, best

    def _guarding(self) -> Iterator[Plan]:
        """Plans that wait where routes begin or end, which no reply to a few routes would find."""
        graph = self.adversary.graph
        ends = set(self.adversary.cells_of(np.flatnonzero(graph.escapes)))
        starts = {
            self.adversary.route(np.array([node])).track[0]
            for node in range(min(graph.segments[1], 200))
        }
        for posts in (sorted(ends), sorted(starts)):
            for first in range(len(posts) * (len(posts) <= _MOST_GUARDED)):
                for stride in (0, 1, -1):
                    wanted = (
                        posts[(first + stride * k) % len(posts)] for k in range(len(self.members))
                    )
                    yield tuple(
                        (post if member.kinematics.can_get(start, post) else start,)
                        * len(self.steps)
                        for member, post in zip(self.members, wanted, strict=True)
                        for start in [cell_at(member.start)]
                    )


def _detection(routes: Sequence[Ints], misses: Iterable[Floats]) -> Floats:
    """Indexed [route, plan]."""
    return np.transpose([[1 - plan[nodes].prod() for nodes in routes] for plan in misses])
