"""The best track for one searcher over one stretch of time, as timed legs.

First guesses are greedy rollouts and a spiral. The best are then improved by L-BFGS, on the heading
and the throttle of every leg, against a smooth stand-in for the sensor.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mtd_abm.core.arrays import Bools, Floats, Ints, compiled
from mtd_abm.core.interrupt import check_for_stop
from mtd_abm.environment.places import Point
from mtd_abm.environment.routing import lengths_along
from mtd_abm.environment.travel import furthest_afloat, line_cost
from mtd_abm.planning.member import Member
from mtd_abm.planning.tracks.particles import (
    HEADINGS,
    Particles,
    Weighted,
    deplete,
    leg_gains,
    leg_time,
    on_leg,
    smooth_law,
    within,
)
from mtd_abm.planning.tracks.rendezvous import densest
from mtd_abm.sensing.exposure import RateLaw

_FEWEST_LEGS, _MOST_LEGS = 8, 120
_MOST_FORECASTS = 30
"""Hazards that move are taken where they are at up to this many times."""
_AGROUND = 0.02
"""The loss for a leg on land, for each cell that it is from the water."""
_RUNS, _LATER = (1, 3), 0.8
"""For how many legs a rollout looks ahead, and the worth of each beside the one before."""
_IN_A_ROLLOUT = 1024
"""How many tracks it weighs."""
_WAITS = 8
"""A start may be put off by a multiple of one part in so many of the time."""
_NOTHING_NEAR = 1e-3
_NEGLIGIBLE_STAKE = 1e-8


class Tolls(NamedTuple):
    prices: Floats
    """[forecast, x, y]: the loss for a whole leg in each cell."""
    forecasts: Ints
    """The one that holds for each leg."""
    everywhere: Bools


class Sortie:
    def __init__(
        self,
        belief: Weighted,
        member: Member,
        begins: float,
        ends: float,
        home: Point | None,
        haste: float,
    ) -> None:
        """It has to end at `home`, if it has one. `haste` is the loss for each step unfound."""
        self._member, self._home, self._speed = member, home, member.kinematics.cells_a_step
        self._world, self._start = member.kinematics.world, np.array(member.start, float)
        tracks, numbers, _ = belief
        belief = belief.where((tracks.appears[numbers] < ends) & (tracks.ends[numbers] > begins))
        self._weights = belief.weights
        speeds = float(belief.weights @ tracks.speeds[belief.numbers])
        closing = self._speed + speeds / (belief.weights.sum() or 1)
        legs = int(
            np.clip(
                1.5 * (ends - begins) / leg_time(member.footprint, closing),
                _FEWEST_LEGS,
                _MOST_LEGS,
            )
        )
        self.times = np.linspace(begins, ends, legs + 1)
        self._leg = self._speed * (ends - begins) / legs
        self._particles, self._law = (
            Particles.of([belief], self.times),
            smooth_law(member.footprint, closing),
        )
        few = belief.thinned(_IN_A_ROLLOUT)
        self._few = Particles.of([few], self.times), few.weights
        self._own_law = member.footprint.law()
        self._charges = np.full(legs, haste * (ends - begins) / legs)
        self._charges[-1] += max(1 - haste * (self._world.horizon - begins), 0) + haste * (
            self._world.horizon - ends
        )
        self._tolls = self._find_tolls()

    def loss(self, points: Floats) -> float:
        """With the sensor's own law."""
        return self._loss_and_slopes(points, False)[0]

    def guesses(self, count: int) -> Iterator[Floats]:
        """Each is its place at every one of the `times`. The first stays where it is.

        The rest aim at the belief as it is at `count` times.
        """
        waiting, width = self._opening(self._start[None])[0], self._member.footprint.half_range()
        yield from (waiting, *(self._rolled_out(waiting, 0, run) for run in _RUNS))
        _, places, appears, ends = self._particles
        visible = self._weights * (appears < self.times[:, None]) * (ends >= self.times[:, None])
        legs = [
            leg
            for leg, weights in enumerate(visible)
            if weights.any()
            and (
                math.dist(self._start, weights @ places[leg] / weights.sum())
                <= self._leg * (leg + 1)
                or leg == len(visible) - 1
            )
        ]
        for leg in dict.fromkeys(legs[k * len(legs) // count] for k in range(count * bool(legs))):
            check_for_stop()
            goals = [densest(places[leg], visible[leg], width)[0]]
            if leg == legs[0]:  # a lesser prize that is near may be worth taking first
                away = np.hypot(*(places[leg] - self._start).T) + self._leg
                near = densest(places[leg], visible[leg] / away**3, width)[0]
                goals += [near] * (math.dist(near, goals[0]) > 4 * width)
            for opening, arrives in (option for goal in goals for option in self._openings(goal)):
                first = max(arrives, leg * (len(goals) == 1), 1) - 1
                yield from (opening, *(self._rolled_out(opening, first, run) for run in _RUNS))
                if leg == legs[0]:
                    yield self._spiral(opening, max(leg, arrives), visible[leg])

    def improved(self, points: Floats, rounds: int) -> Floats:
        from scipy.optimize import minimize  # slow to import, and rarely needed

        def places(controls: Floats) -> Floats:
            headings, throttles = controls.reshape(2, -1)
            legs = (
                (self._leg * throttles * np.exp(1j * headings)).cumsum().view(float).reshape(-1, 2)
            )
            return np.vstack([self._start, self._start + legs * self._world.axes])

        def loss(controls: Floats) -> tuple[float, Floats]:
            check_for_stop()
            (headings, throttles), (value, slopes) = (
                controls.reshape(2, -1),
                self._loss_and_slopes(places(controls)),
            )
            # A leg carries all the later ones with it.
            pulls = (
                (slopes[:0:-1] * self._world.axes @ np.array([1, 1j])).cumsum()[::-1]
                * self._leg
                * np.exp(-1j * headings)
            )
            return value, np.concatenate([pulls.imag * throttles, pulls.real])

        legs = np.diff(points, axis=0) @ np.array([1, 1j])
        first = np.concatenate([np.angle(legs), (np.abs(legs) / self._leg).clip(max=1)])
        bounds = [(None, None)] * len(legs) + [(-1, 1)] * len(legs)
        options = {"maxfun": rounds, "maxiter": rounds, "ftol": 1e-7, "gtol": 1e-8, "maxcor": 20}
        best = minimize(loss, first, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
        return self._homeward(places(best.x))

    def _loss_and_slopes(self, points: Floats, sloped: bool = True) -> tuple[float, Floats]:
        inside = points.clip(-0.45, np.subtract(self._world.size, 0.55))
        law = self._law if sloped else self._own_law
        loss, slopes = _escapes(law, self._particles, self._weights, self._charges, inside, sloped)
        if self._tolls is not None:
            loss += _tolls(self._tolls, inside, slopes)
        strays = points - inside
        slopes[strays != 0] = 0
        if self._home is not None:
            strays[-1] = points[-1] - self._home
        stiffness = _AGROUND / self._leg**2
        return loss + stiffness * float((strays**2).sum()), slopes + 2 * stiffness * strays

    def _openings(self, goal: Point) -> Iterator[tuple[Floats, int]]:
        """By the shortest way; and where there are hazards, round them or after a wait."""
        world, start = self._world, self._member.start
        goal = world.nearest_afloat(goal, world.locate(start))
        ways = [np.array([start, goal], float)]
        if not world.clear(start, goal):
            ways = [world.calm.ways_to(start).ways_from(ways[0][1:])[0, ::-1]]
        if self._member.caution and world.calm is not world:
            steps = np.linspace(self.times[0], self.times[-1], 3 if world.changing else 1)
            for step in steps.astype(int):
                way = world.at(step + 1).ways_to(start).ways_from(np.array([goal], float))[0, ::-1]
                ways += [way] * (not any(np.array_equal(way, other) for other in ways))
        yield from map(self._opening, ways)
        if self._member.caution and world.changing:
            waits = (
                self._opening(ways[0], len(self.times) * k // _WAITS) for k in range(1, _WAITS)
            )
            yield min(waits, key=lambda wait: self.loss(wait[0]))

    def _opening(self, way: Floats, wait: int = 0) -> tuple[Floats, int]:
        """Along a way after some legs' wait, to stay at its end; and the leg when it is there."""
        along, sailed, cost = lengths_along(way[None])[0], 0.0, self._world.line_cost
        points, arrives = np.tile(way[0], (len(self.times), 1)), wait
        while sailed < along[-1] and arrives < len(points) - 1:
            corner, sailed = along[np.searchsorted(along, sailed, "right")], sailed + self._leg
            turn = tuple(way[np.searchsorted(along, corner)])
            for reach in (sailed, min(corner, sailed)):  # no leg may cut across land or a hazard
                points[arrives + 1 :] = [np.interp(reach, along, axis) for axis in way.T]
                start, end = map(tuple, points[arrives : arrives + 2])
                if cost(start, end) < cost(start, turn) + cost(turn, end) + 1e-6:
                    break
            sailed, arrives = reach, arrives + 1
        return self._homeward(points), arrives

    def _rolled_out(self, opening: Floats, first: int, run: int) -> Floats:
        """From one leg on, the heading that would find most if it were held for a `run` of legs."""
        particles, weights = self._few[0], self._few[1].copy()
        points, legs, (_, places, appears, ends) = opening.copy(), len(self.times) - 1, particles
        moves = self._leg * np.vstack([[0, 0], HEADINGS]) * self._world.axes
        for leg in range(legs):
            if leg >= first:
                starts, choices = np.tile(points[leg], (len(moves), 1)), []
                gains = np.zeros(len(moves))
                for later in range(leg, min(leg + run, legs)):
                    choices.append(furthest_afloat(self._world.water, starts, starts + moves))
                    found = leg_gains(self._law, particles, later, weights, starts, choices[-1])
                    starts, gains = choices[-1], gains + found * _LATER ** (later - leg)
                soon = min(leg + 3, legs)
                left = weights * (ends > self.times[leg + 1]) * (appears < self.times[soon])
                if np.max(gains) < _NOTHING_NEAR * left.sum():
                    away = np.hypot(*(places[soon] - points[leg]).T)
                    lure = places[soon, (left / (away + 3 * self._leg)).argmax()]
                    gains = -np.hypot(*(choices[0] - lure).T)
                points[leg + 1] = self._leashed(points[leg], choices[0][np.argmax(gains)], leg + 1)
            deplete(self._own_law, particles, leg, weights, points[leg], points[leg + 1])
        return points

    def _spiral(self, opening: Floats, first: int, weights: Floats) -> Floats:
        """Outwards from the middle of the belief, a sweep width apart, and carried with it."""
        middles = weights @ self._particles.places[first:] / weights.sum()
        spacing, sailed = (
            2 * self._member.footprint.half_range(),
            self._leg * np.arange(len(middles)),
        )
        angles = np.sqrt(4 * np.pi * sailed / spacing)
        around = (spacing * angles / (2 * np.pi) * np.exp(1j * angles)).view(float).reshape(-1, 2)
        points = opening.copy()
        for leg, wanted in enumerate(
            opening[first] + (middles - middles[0] + around)[1:] * self._world.axes, first
        ):
            points[leg + 1] = self._towards(points[leg], wanted)
        return self._homeward(points)

    def _homeward(self, points: Floats) -> Floats:
        """The same points, but turning for home in time."""
        for leg in range(1, len(points) * (self._home is not None)):
            points[leg] = self._leashed(
                points[leg - 1], self._towards(points[leg - 1], points[leg]), leg
            )
        return points

    def _leashed(self, here: Floats, wanted: Floats, leg: int) -> Floats:
        if self._home is None or math.dist(wanted, self._home) <= self._leg * (
            len(self.times) - 1 - leg
        ):
            return wanted
        return self._towards(here, np.array(self._home, float))

    def _towards(self, here: Floats, goal: Floats) -> Floats:
        return np.asarray(here + (goal - here) * min(self._leg / (math.dist(here, goal) or 1), 1))

    def _find_tolls(self) -> Tolls | None:
        from scipy.ndimage import distance_transform_edt

        world, legs = self._world, len(self.times) - 1
        if world.terrain.is_open and world.least_cost <= 1 and not world.changing:
            return None
        count = min(legs, _MOST_FORECASTS) if world.changing else 1
        steps = self.times[0] + (np.arange(count) + 0.5) / count * (self.times[-1] - self.times[0])
        rate = self._member.caution * self._leg / self._speed
        prices = np.array([rate * (world.at(int(step) + 1).cost - 1).clip(0) for step in steps])
        prices += _AGROUND * distance_transform_edt(~world.water)
        return Tolls(prices, np.arange(legs) * count // legs, np.ones(world.size, bool))


@compiled
def _escapes(
    law: RateLaw,
    particles: Particles,
    weights: Floats,
    charges: Floats,
    points: Floats,
    sloped: bool,
) -> tuple[float, Floats]:
    """The chance left after each leg, times that leg's charge; and its slope at each point."""
    legs, unseen, slopes = len(charges), weights.copy(), np.zeros(points.shape)
    exposed, stakes = np.zeros((legs, len(weights))), np.empty((legs, len(weights)))
    for leg in range(legs):
        x0, y0, x1, y1 = points[leg, 0], points[leg, 1], points[leg + 1, 0], points[leg + 1, 1]
        reach = law.reach + math.hypot(x1 - x0, y1 - y0) / 2
        for k in within(particles, leg, unseen, (x0 + x1) / 2, (y0 + y1) / 2, reach):
            exposed[leg, k] = on_leg(law, particles, leg, k, x0, y0, x1, y1)
            unseen[k] *= math.exp(-exposed[leg, k])
        stakes[leg] = charges[leg] * unseen
    loss, nudge = stakes.sum(), 1e-5 * law.reach
    for leg in range(legs - 1, -1, -1) if sloped else range(0):
        x0, y0, x1, y1 = points[leg, 0], points[leg, 1], points[leg + 1, 0], points[leg + 1, 1]
        if leg + 1 < legs:
            stakes[leg] += stakes[leg + 1]
        for k in range(len(weights)):
            usual = exposed[leg, k]
            if usual * stakes[leg, k] > _NEGLIGIBLE_STAKE:
                pull = stakes[leg, k] / nudge
                slopes[leg, 0] -= pull * (
                    on_leg(law, particles, leg, k, x0 + nudge, y0, x1, y1) - usual
                )
                slopes[leg, 1] -= pull * (
                    on_leg(law, particles, leg, k, x0, y0 + nudge, x1, y1) - usual
                )
                slopes[leg + 1, 0] -= pull * (
                    on_leg(law, particles, leg, k, x0, y0, x1 + nudge, y1) - usual
                )
                slopes[leg + 1, 1] -= pull * (
                    on_leg(law, particles, leg, k, x0, y0, x1, y1 + nudge) - usual
                )
    return float(loss), slopes


@compiled
def _tolls(tolls: Tolls, points: Floats, slopes: Floats) -> float:
    """The mean price along each leg. Its slopes, over nearly half a cell, are added in place."""
    total, (width, height) = 0.0, tolls.everywhere.shape
    for leg in range(len(tolls.forecasts)):
        prices = tolls.prices[tolls.forecasts[leg]]
        for variant in range(9):
            ends, side = points[leg : leg + 2].copy(), 1 - 2 * (variant % 2)
            end, axis = variant // 4 % 2, variant // 2 % 2
            if variant < 8:
                ends[end, axis] = min(
                    max(ends[end, axis] + 0.2 * side, -0.49), (height if axis else width) - 0.51
                )
            length = math.hypot(ends[1, 0] - ends[0, 0], ends[1, 1] - ends[0, 1])
            price = prices[int(ends[0, 0] + 0.5), int(ends[0, 1] + 0.5)]
            if length > 1e-9:
                price = (
                    line_cost(
                        tolls.everywhere, prices, ends[0, 0], ends[0, 1], ends[1, 0], ends[1, 1]
                    )
                    / length
                )
            if variant < 8:
                slopes[leg + end, axis] += side * price / 0.4
            else:
                total += price
    return total
