"""Routes between two places: long legs by nearly the cheapest way, with a stated spread.

A route passes through one random waypoint. Take a point's costs from both ends, and the cheapest
cost L, as a triangle with foot x and height h. A route through it is m = h L / 2r off the track at
mid-passage, where r = max(x, L - x). Drawing the waypoint by area over the middle half, with weight
exp(-m² / 2 spread²) / r, makes m normal in open water, and uses both sides of an island.
"""

import functools
import math

import numpy as np
from numpy.random import Generator

from mtd_abm.core.arrays import Floats
from mtd_abm.environment.grid import World
from mtd_abm.environment.places import Point
from mtd_abm.environment.routing import lengths_along
from mtd_abm.motion.tracks.storms import round_storms
from mtd_abm.motion.tracks.ways import bent, timed

_WIDEST = 4.5
"""Waypoints further off the track than this many spreads are left out."""
_LEAST_RESOLVED, _LEAST_BY_LAND = 0.25, 0.05
"""With a spread under the first share of a cell, a straight passage is only bent. Land may have
two sides, so there waypoints are always drawn, with a spread of at least the second."""
_USUAL_SPREAD = 0.05
"""As a share of the passage."""


class Passage:
    def __init__(self, world: World, origin: Point, goal: Point, spread: float | None) -> None:
        self._world, self._origin, self._goal = world, origin, goal
        self._cheapest = world.ways_to(goal).ways_from(np.array([origin]))
        self.length = float(lengths_along(self._cheapest)[0, -1])
        self.spread = _USUAL_SPREAD * self.length if spread is None else spread

    def routes(self, uniforms: Floats, departs: Floats, speeds: Floats, rng: Generator) -> Floats:
        """[route, point, time or x or y]."""
        routes = timed(self._ways(uniforms, rng), departs, speeds)
        return round_storms(self._world, routes, speeds, self._goal, self.spread, self.length, rng)

    def turning_for(self, goal: Point, turns: Floats, speeds: Floats, rng: Generator) -> Floats:
        """The same, for vessels that leave this passage at these timed points for another goal."""
        world, ways = self._world, self._world.ways_to(goal).ways_from(turns[:, 1:])
        routes = timed(bent(world, ways, self.spread, self.length, rng), turns[:, 0], speeds)
        return round_storms(world, routes, speeds, goal, self.spread, self.length, rng)

    def _ways(self, uniforms: Floats, rng: Generator) -> Floats:
        """[route, point, x or y]. The first two columns of `uniforms` do most to shape each."""
        world, count = self._world, len(uniforms)
        if self._waypoints is None:
            cheapest = np.repeat(self._cheapest, count, axis=0)
            return bent(world, cheapest, self.spread, self.length, rng, uniforms)
        points, chances, spacing = self._waypoints
        chosen = np.searchsorted(chances, uniforms[:, 0]).clip(max=len(points) - 1)
        waypoints = points[chosen] + 0.999 * spacing * (rng.random((count, 2)) - 0.5)
        back, on = (
            bent(
                world,
                world.ways_to(end).ways_from(waypoints),
                self.spread,
                self.length,
                rng,
                first=1,
            )
            for end in (self._origin, self._goal)
        )
        return np.concatenate([back[:, ::-1], on[:, 1:]], axis=1)

    @functools.cached_property
    def _waypoints(self) -> tuple[Floats, Floats, float] | None:
        """The middles of small squares, their chances summed across the track, and their side."""
        world, spread = self._world, max(self.spread, _LEAST_BY_LAND)
        is_straight = self.length < math.dist(self._origin, self._goal) + 1e-9
        if world.terrain.is_open or not self.spread or self.length < 2:
            return None
        if is_straight and spread < _LEAST_RESOLVED:
            return None
        fields = world.ways_to(self._origin), world.ways_to(self._goal)
        corners = (field.costs[:-1].reshape(world.width + 1, -1) for field in fields)
        offset, foot = self._triangle(*corners)
        near = (offset < _WIDEST * spread + 1.5) & (np.abs(foot - 0.5) < 0.25 + 1 / self.length)
        cells = np.argwhere(
            (near[1:, 1:] | near[1:, :-1] | near[:-1, 1:] | near[:-1, :-1]) & world.water
        )
        parts = max(min(math.ceil(3 / spread), 8), math.ceil(1 / spread))
        within = (np.indices((parts, parts)).reshape(2, -1).T + 0.5) / parts - 0.5
        points = (cells[:, None] + within).reshape(-1, 2)
        offset, foot = self._triangle(*(field.costs_from(points) for field in fields))
        if not (kept := (offset < _WIDEST * spread) & (np.abs(foot - 0.5) < 0.25)).any():
            return None
        points, offset, foot = points[kept], offset[kept], foot[kept]
        weights = np.exp(-0.5 * (offset / spread) ** 2) / np.maximum(foot, 1 - foot)
        (dx, dy), (east, north) = (points - self._origin).T, np.subtract(self._goal, self._origin)
        order = np.argsort((dx * north - dy * east) / np.maximum(foot, 1 - foot), kind="stable")
        return points[order], weights[order].cumsum() / weights.sum(), 1 / parts

    def _triangle(self, from_origin: Floats, to_goal: Floats) -> tuple[Floats, Floats]:
        """The offset m in cells, and the foot as a share of L; NaN where there is no way."""
        least = self._world.ways_to(self._goal).costs_from(np.array([self._origin]))[0]
        one, other = (
            np.where(np.isinf(cost), np.nan, cost / least) for cost in (from_origin, to_goal)
        )
        foot = (one**2 - other**2 + 1) / 2
        height = np.sqrt((one**2 - foot**2).clip(0))
        return self.length * height / (2 * np.maximum(foot, 1 - foot)), foot
