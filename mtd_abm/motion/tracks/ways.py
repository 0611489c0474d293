"""Bending, timing and cutting many ways at once."""

import math

import numpy as np
from numpy.random import Generator
from scipy.special import ndtri

from mtd_abm.core.arrays import Floats, compiled
from mtd_abm.environment.grid import World
from mtd_abm.environment.routing import Terrain, cost_between, lengths_along

_SHORTEST_BENT = 0.2
"""As a share of the passage. So a route has at most five random waypoints."""


def bent(
    world: World,
    ways: Floats,
    spread: float,
    passage: float,
    rng: Generator,
    uniforms: Floats | None = None,
    first: int = 0,
) -> Floats:
    """With a waypoint in each long leg from the `first` on, so that routes don't share one line.

    A leg as long as the whole `passage` gets the whole spread. `uniforms` are for the longest.
    """
    draws = rng.random((len(ways), ways.shape[1] - 1, 2)).clip(1e-12)
    if uniforms is not None:
        draws[np.arange(len(ways)), np.diff(lengths_along(ways)).argmax(axis=1)] = uniforms[:, :2]
    slopes = ndtri(draws[..., 0]) * spread / max(passage, 1e-9)
    feet = 0.25 + draws[..., 1] / 2
    return _bent(world.terrain, ways, slopes, feet, first, _SHORTEST_BENT * passage)


def timed(ways: Floats, departs: Floats, speeds: Floats) -> Floats:
    """[route, point, time or x or y], for vessels that sail these ways at a steady speed."""
    times = departs[:, None] + lengths_along(ways) / speeds[:, None]
    return np.concatenate([times[..., None], ways], axis=2)


def cut_at(routes: Floats, times: Floats) -> Floats:
    """Timed routes, each only as far as it has got by its own time."""
    before = (routes[..., 0] <= times[:, None]).sum(axis=1).clip(1) - 1
    rows = np.arange(len(routes))
    one, other = routes[rows, before], routes[rows, (before + 1).clip(max=routes.shape[1] - 1)]
    share = ((times - one[:, 0]) / np.maximum(other[:, 0] - one[:, 0], 1e-300)).clip(0, 1)
    there = one + share[:, None] * (other - one)
    return np.where((routes[..., 0] > times[:, None])[..., None], there[:, None], routes)


@compiled
def _bent(
    terrain: Terrain, ways: Floats, slopes: Floats, feet: Floats, first: int, shortest: float
) -> Floats:
    """A bend that land or a hazard bars is tried on the other side, and then smaller."""
    width, height = terrain.water.shape
    routes = np.empty((len(ways), 2 * ways.shape[1] - 1, 2))
    for way in range(len(ways)):
        for k in range(routes.shape[1]):
            routes[way, k, 0], routes[way, k, 1] = ways[way, k // 2, 0], ways[way, k // 2, 1]
        for leg in range(first, ways.shape[1] - 1):
            x0, y0, x1, y1 = (
                ways[way, leg, 0],
                ways[way, leg, 1],
                ways[way, leg + 1, 0],
                ways[way, leg + 1, 1],
            )
            length, foot = math.hypot(x1 - x0, y1 - y0), feet[way, leg]
            if length <= shortest or min(width, height) == 1:
                continue
            usual = cost_between(terrain, x0, y0, x1, y1) / length
            for scale in (1.0, -1.0, 0.5, -0.5, 0.25, -0.25):
                aside = 2 * max(foot, 1 - foot) * slopes[way, leg] * scale
                x = x0 + foot * (x1 - x0) - aside * (y1 - y0)
                y = y0 + foot * (y1 - y0) + aside * (x1 - x0)
                if not (-0.5 < x < width - 0.5 and -0.5 < y < height - 0.5):
                    continue
                price = cost_between(terrain, x0, y0, x, y)
                if price < np.inf:
                    price += cost_between(terrain, x, y, x1, y1)
                if price <= 1.02 * usual * (
                    math.hypot(x - x0, y - y0) + math.hypot(x1 - x, y1 - y)
                ):
                    routes[way, 2 * leg + 1, 0], routes[way, 2 * leg + 1, 1] = x, y
                    break
    return routes
