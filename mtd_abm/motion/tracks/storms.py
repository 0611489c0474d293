"""Steering round hazards that move, or come and go."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from mtd_abm.core.arrays import Bools, Floats, compiled
from mtd_abm.core.interrupt import check_for_stop
from mtd_abm.core.units import PERIOD
from mtd_abm.environment.grid import World
from mtd_abm.environment.places import Point
from mtd_abm.environment.routing import lengths_along, way_costs
from mtd_abm.motion.tracks.ways import bent, cut_at, timed

_BETWEEN_THOUGHTS = 3 * PERIOD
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
    changes = _when_to_think(world)
    for step, next_change in zip(changes, [*changes[1:], np.inf], strict=False):
        check_for_stop()
        sailing = np.flatnonzero(
            (routes[:, 0, 0] < next_change - 1) & (routes[:, -1, 0] > step - 1)
        )
        if not len(sailing):
            continue
        outlook, times = _Outlook(world, step), np.maximum(routes[sailing, 0, 0], step - 1)
        past = cut_at(routes[sailing], times)
        ahead = (routes[sailing, :, 0] > times[:, None])[..., None]
        rest = np.where(ahead, routes[sailing], past[:, -1:])
        cost = outlook.costs(rest)
        minded = diverted[sailing] | ~np.isclose(
            cost, way_costs(world.terrain, np.ascontiguousarray(rest[..., 1:]))
        )
        sailing, past, times, cost = sailing[minded], past[minded], times[minded], cost[minded]
        for chart in outlook.charts() if len(sailing) else ():
            ways = bent(chart, chart.ways_to(goal).ways_from(past[:, -1, 1:]), spread, passage, rng)
            onward = timed(ways, times, speeds[sailing])
            offered = outlook.costs(onward)
            if (turns := offered < (1 - _WORTH_TURNING) * cost).any():
                changed = np.hstack([past[turns], onward[turns]])
                more = changed.shape[1] - routes.shape[1]
                routes = np.pad(routes, ((0, 0), (0, max(more, 0)), (0, 0)), "edge")
                routes[sailing[turns]] = np.pad(
                    changed, ((0, 0), (0, max(-more, 0)), (0, 0)), "edge"
                )
                diverted[sailing[turns]], cost[turns] = True, offered[turns]
        routes = _without_repeats(routes)
    return routes


def _when_to_think(world: World) -> list[int]:
    """The steps in which a hazard comes or goes, and now and then while one moves."""
    steps = [1] if world.changing else []
    for step in range(2, world.horizon + 1 if world.changing else 0):
        now, then = world.weather(step), world.weather(steps[-1])
        is_due = step - steps[-1] >= world.steps_in(_BETWEEN_THOUGHTS) - 1e-9
        if now != then and (is_due or [*map(bool, now)] != [*map(bool, then)]):
            steps.append(step)
    return steps


class _Outlook:
    """What a crew expects in one step: that each hazard there is will keep its course."""

    def __init__(self, world: World, step: int) -> None:
        self._world, self._step = world, step
        shifts = zip(world.changing, world.weather(step), strict=True)
        self._moving = [
            (hazard, shift) for hazard, shift in shifts if shift and any(hazard.velocity or ())
        ]
        still = (
            None if any(hazard.velocity or ()) else hazard.shift_at(step)
            for hazard in world.changing
        )
        self._still = world.in_weather(tuple(still))

    def charts(self) -> Iterator[World]:
        """To route by: without moving hazards, with them as they are, and along their paths."""
        yield self._still
        if self._moving:
            yield self._world.at(self._step)
            yield self._world.in_weather(self._world.weather(self._step), onward=True)

    def costs(self, routes: Floats) -> Floats:
        ways = np.ascontiguousarray(routes[..., 1:])
        costs = way_costs(self._still.terrain, ways)
        for hazard, shift in self._moving:
            # Seen from the hazard, the routes are other straight lines and it stands still.
            drift = (routes[..., :1] - self._step + 0.5) * np.array(hazard.velocity)
            covered = hazard.shifted(self._world.size, shift)
            costs += (hazard.cost - 1) * _lengths_within(covered, ways - drift, lengths_along(ways))
        return costs


@compiled
def _lengths_within(covered: Bools, relative: Floats, along: Floats) -> Floats:
    """How far each way sails while its `relative` way is in an area, to within half a cell."""
    lengths, (width, height) = np.zeros(len(relative)), covered.shape
    for way in range(len(relative)):
        for k in range(1, relative.shape[1]):
            x0, y0 = relative[way, k - 1, 0], relative[way, k - 1, 1]
            east, north = relative[way, k, 0] - x0, relative[way, k, 1] - y0
            pieces = int(2 * max(abs(east), abs(north))) + 1
            for piece in range(pieces):
                x, y = (
                    x0 + east * (piece + 0.5) / pieces + 0.5,
                    y0 + north * (piece + 0.5) / pieces + 0.5,
                )
                if 0 <= x < width and 0 <= y < height and covered[int(x), int(y)]:
                    lengths[way] += (along[way, k] - along[way, k - 1]) / pieces
    return lengths


def _without_repeats(routes: Floats) -> Floats:
    repeats = np.diff(routes[..., 0], axis=1, prepend=-np.inf) <= 1e-12
    counts = (~repeats).sum(axis=1, keepdims=True)
    columns = np.minimum(np.arange(counts.max()), counts - 1)
    order = np.take_along_axis(np.argsort(repeats, axis=1, kind="stable"), columns, axis=1)
    return np.take_along_axis(routes, order[..., None], axis=1)
