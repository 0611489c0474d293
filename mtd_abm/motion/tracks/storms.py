"""Steering round hazards that move, or come and go."""

import numpy as np
from numpy.random import Generator

from mtd_abm.core.arrays import Floats
from mtd_abm.core.interrupt import check_for_stop
from mtd_abm.environment.grid import World
from mtd_abm.environment.places import Point
from mtd_abm.environment.routing import way_costs
from mtd_abm.motion.tracks.ways import bent, cut_at, timed

_WORTH_TURNING = 0.02
"""A vessel changes its route to save this share of the cost of the rest."""


def round_storms(
    world: World,
    routes: Floats,
    speeds: Floats,
    goal: Point,
    spread: float,
    passage: float,
    rng: Generator,
) -> Floats:
    """Timed routes, changed whenever the weather puts a hazard in the way or takes one away."""
    diverted = np.zeros(len(routes), bool)
    changes = [
        step
        for step in range(1, world.horizon + 1 if world.changing else 0)
        if step == 1 or world.weather(step) != world.weather(step - 1)
    ]
    for step, next_change in zip(changes, [*changes[1:], np.inf], strict=False):
        check_for_stop()
        sailing = np.flatnonzero(
            (routes[:, 0, 0] < next_change - 1) & (routes[:, -1, 0] > step - 1)
        )
        if not len(sailing):
            continue
        now, times = world.at(step), np.maximum(routes[sailing, 0, 0], step - 1)
        past = cut_at(routes[sailing], times)
        ahead = (routes[sailing, :, 0] > times[:, None])[..., None]
        rest = np.where(ahead, routes[sailing, :, 1:], past[:, -1:, 1:])
        cost = way_costs(now.terrain, rest)
        if not (
            minded := diverted[sailing] | ~np.isclose(cost, way_costs(world.terrain, rest))
        ).any():
            continue
        sailing, past, times, cost = sailing[minded], past[minded], times[minded], cost[minded]
        field, here = now.ways_to(goal), past[:, -1, 1:]
        if not (turns := field.costs_from(here) < (1 - _WORTH_TURNING) * cost).any():
            continue
        sailing, ways = (
            sailing[turns],
            bent(now, field.ways_from(here[turns]), spread, passage, rng),
        )
        changed = np.hstack([past[turns], timed(ways, times[turns], speeds[sailing])])
        routes = np.pad(routes, ((0, 0), (0, ways.shape[1]), (0, 0)), "edge")
        routes[sailing], diverted[sailing] = changed, True
        routes = _without_repeats(routes)
    return routes


def _without_repeats(routes: Floats) -> Floats:
    repeats = np.diff(routes[..., 0], axis=1, prepend=-np.inf) <= 1e-12
    counts = (~repeats).sum(axis=1, keepdims=True)
    columns = np.minimum(np.arange(counts.max()), counts - 1)
    order = np.take_along_axis(np.argsort(repeats, axis=1, kind="stable"), columns, axis=1)
    return np.take_along_axis(routes, order[..., None], axis=1)
