"""The worst case and the patrol against a target on tracks, by double oracle.

Both sides' replies are searches and not proofs, so the guarantee holds against the routes found.
"""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from mtd_abm.core.arrays import Floats
from mtd_abm.core.progress import Progress
from mtd_abm.environment.places import Point, cell_at
from mtd_abm.motion import Ensemble, Tracks
from mtd_abm.planning.adversary import Route
from mtd_abm.planning.game import Patrol, solve_matrix
from mtd_abm.planning.member import Goals, Itinerary, Member, Plan, looks_of
from mtd_abm.planning.solving import Problem, solve
from mtd_abm.planning.tracks.evader import Evader
from mtd_abm.planning.tracks.particles import Weighted
from mtd_abm.planning.tracks.rendezvous import first_meetings
from mtd_abm.sensing import Observation
from mtd_abm.sensing.observation import misses_of

_WORK, _WORK_IN_A_PATROL = 2e7, 4e6
_ROUNDS, _BETTER = 30, 1e-4
_MOST_POSTS, _SAMPLED_ROUTES = 12, 200
_SAMPLING_ERROR = 0.005


class SeaGame:
    def __init__(
        self,
        usual: Ensemble,
        members: Sequence[Member],
        background: Sequence[Observation],
        steps: range,
    ) -> None:
        self._usual, self._speed = usual, _top_speed(usual.tracks)
        self._members, self._background, self._steps = members, background, steps
        sensors = [member.footprint for member in members] + [look.footprint for look in background]
        sensors = [footprint for footprint in sensors if footprint.sensor.pd]
        self._narrowest = min((footprint.half_range() for footprint in sensors), default=1.0)
        self._evader = Evader(usual, self._speed, self._narrowest, _WORK)
        self.may_outlast = self._evader.may_outlast

    def worst_case(self, plan: Plan) -> tuple[float, Route]:
        """The route of a target that knows this plan, and its chance of being detected."""
        looks = self._looks(plan)
        route = self._evader.reply([looks], [self._evader.misses(looks)], np.ones(1))
        return 1 - float(misses_of(looks, route)[0]), self._as_route(route)

    def patrol(self, first: Plan, bound: float, rounds: int | None, progress: Progress) -> Patrol:
        """Each round solves the game among the plans and routes so far, then adds both replies."""
        evader, rounds = (
            Evader(self._usual, self._speed, self._narrowest, _WORK_IN_A_PATROL),
            rounds or _ROUNDS,
        )
        plans = {plan: self._looks(plan) for plan in (first, *self._pickets())}
        misses = {first: evader.misses(plans[first])}
        routes = evader.reply([plans[first]], [misses[first]], np.ones(1))
        for played in range(1, rounds + 1):
            progress(played, rounds)
            value, over_plans, over_routes = solve_matrix(_detection(routes, plans))
            used = list(itertools.compress(plans, over_plans))
            mix = {plan: plans[plan] for plan in used}
            for plan in mix.keys() - misses.keys():
                misses[plan] = evader.misses(plans[plan])
            route = evader.reply(
                list(mix.values()), [misses[plan] for plan in used], over_plans[over_plans > 0]
            )
            is_safer = _detection(route, mix)[0] @ over_plans[over_plans > 0] < value - _BETTER
            evasions = routes.take(np.flatnonzero(over_routes)), over_routes[over_routes > 0]
            plan = self._best_plan(*evasions)
            looks = self._looks(plan)
            if is_better := over_routes @ (1 - misses_of(looks, routes)) > value + _BETTER:
                plans[plan] = looks
            if is_safer:
                routes = Tracks.joined([routes, route])
            if not (is_safer or is_better):
                break

        # The mix is settled among the plans already answered, and then faces a closer search.
        over_plans = solve_matrix(_detection(routes, plans))[1]
        mix, chances = (
            {plan: plans[plan] for plan in itertools.compress(plans, over_plans)},
            over_plans[over_plans > 0],
        )
        route = self._evader.reply(
            list(mix.values()), list(map(self._evader.misses, mix.values())), chances
        )
        guarantee = float((_detection(Tracks.joined([routes, route]), mix) @ chances).min())
        taken = [
            (chance, self._as_route(evasions[0].take(np.array([k]))))
            for k, chance in enumerate(evasions[1].tolist())
        ]
        return Patrol(
            sorted(zip(chances.tolist(), mix, strict=True), key=lambda pair: -pair[0]),
            sorted(taken, key=lambda pair: -pair[0]),
            guarantee,
            max(bound, guarantee),
            played,
            played == rounds,
            proved=False,
        )

    def _pickets(self) -> Iterator[Plan]:
        """Waiting at the ports, or where the usual routes are narrowest.

        A reply to a few routes takes the quickest meeting, and so would never think of these.
        """
        tracks = self._usual.tracks
        goals = [goal for voyage in self._usual.source.voyages if (goal := voyage.goal)]
        origins = np.unique(tracks.points[tracks.offsets[:-1], 1:], axis=0).tolist()
        for posts in (goals, list(map(tuple, origins)), self._narrows()):
            posts = list(dict.fromkeys(posts))
            for first in range(len(posts) if len(posts) <= _MOST_POSTS else 0):
                yield tuple(
                    _waiting(member, posts[(first + number) % len(posts)])
                    for number, member in enumerate(self._members)
                )

    def _narrows(self) -> list[Point]:
        """Of points in mid-passage, the one from which most of the usual routes are seen."""
        usual, last = self._usual, float(self._steps[-1])
        numbers = Weighted.of(usual, usual.start()).thinned(_SAMPLED_ROUTES).numbers
        tracks = usual.tracks.take(numbers)
        if not self._members:
            return []
        shares = 0.1 + 0.8 * np.random.default_rng(0).random(len(numbers))
        times = tracks.departs + shares * (tracks.ends.clip(max=last) - tracks.departs)
        points = [
            tracks.at(time, np.array([k]))[0].tolist() for k, time in enumerate(times.tolist())
        ]
        footprint = self._members[0].footprint
        x, y = min(
            points,
            key=lambda at: footprint.misses_from(
                [(0, at[0], at[1]), (last, at[0], at[1])], tracks
            ).sum(),
        )
        return [(x, y)]

    def _looks(self, plan: Plan) -> list[Observation]:
        return [*self._background, *looks_of(self._members, plan, self._steps)]

    def _best_plan(self, routes: Tracks, chances: Floats) -> Plan:
        ensemble = Ensemble(self._usual.source, routes, np.zeros(len(chances), np.int64), chances)
        problem = Problem.of(
            [(ensemble, ensemble.start())],
            self._members,
            self._background,
            self._steps,
            "detection",
            1,
        )
        return solve(problem)

    def _as_route(self, route: Tracks) -> Route:
        last = max(int(min(np.ceil(route.ends[0] - 1e-9), self._steps[-1])), 1)
        track = [cell_at((x, y)) for x, y in route.at(np.arange(last + 1))[:, 0].tolist()]
        path = [(time, x, y) for time, x, y in route.points.tolist() if time < last]
        if route.ends[0] <= last or len(path) < len(route.points):
            end = min(float(route.ends[0]), last)
            x, y = route.at(end)[0].tolist()
            path.append((end, x, y))
        return Route(track, path)


def _waiting(member: Member, post: Point) -> Goals | Itinerary:
    x, y = member.kinematics.world.nearest_afloat(
        post, None if member.jumps else cell_at(member.start)
    )
    return Itinerary(((0.0, x, y),)) if member.sails else (cell_at((x, y)),)


def reachable_share(
    belief: Weighted, members: Sequence[Member], background: Sequence[Observation], steps: range
) -> float:
    """No plan can find a track that none of its searchers can get near."""
    found = 1 - misses_of(background, belief.tracks)[belief.numbers]
    for member in members:
        # A single move may be a diagonal, and looks from its end for the whole step.
        speed, reach = 1.5 * member.kinematics.cells_a_step, member.footprint.reach + 2.5
        if member.sails:
            speed, reach = member.kinematics.cells_a_step, member.footprint.reach or 1.5
        gaps = first_meetings(
            belief.tracks, belief.numbers, *map(float, (*member.start, speed, 0, steps[-1], reach))
        )
        found[np.isfinite(gaps[:, 0]) & ((gaps[:, 3] <= 0) | member.jumps)] = 1
    return min(float(belief.weights @ found) + _SAMPLING_ERROR, 1.0)


def _top_speed(tracks: Tracks) -> float:
    """The highest mean while under way, since real trips have bursts that no vessel keeps up."""
    legs, owners = (
        np.diff(tracks.points, axis=0),
        np.repeat(np.arange(tracks.number), np.diff(tracks.offsets)),
    )
    lengths = np.hypot(legs[:, 1], legs[:, 2]) * (owners[1:] == owners[:-1])
    sailed, taken = (
        np.bincount(owners[1:], amounts, tracks.number)
        for amounts in (lengths, legs[:, 0] * (lengths > 0))
    )
    return float((sailed / taken.clip(1e-300)).max())


def _detection(routes: Tracks, plans: dict[Plan, list[Observation]]) -> Floats:
    """Indexed [route, plan]."""
    return np.transpose([1 - misses_of(looks, routes) for looks in plans.values()])
