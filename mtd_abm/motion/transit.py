"""A passage between ports, as in the RBE paper, with ways to depart from the usual route."""

import dataclasses
import itertools
import math
from collections.abc import Hashable, Iterator
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from mtd_abm.core.errors import InputError, under
from mtd_abm.core.settings import NUMERIC, Distance, Listed, Settings
from mtd_abm.environment.grid import Moves, Option, World
from mtd_abm.environment.places import Cell, Place, Places
from mtd_abm.environment.shapes import Hazard
from mtd_abm.motion import lanes
from mtd_abm.motion.base import Motion
from mtd_abm.motion.chains import routes
from mtd_abm.motion.chains.assembly import assemble
from mtd_abm.motion.chains.chain import Chain
from mtd_abm.motion.chains.legs import Leg, Start

_USUAL_SPREAD, _WIDEST_SPREAD = 0.05, 0.25
"""As shares of the passage."""


class Feint(Settings):
    """A show of making for one place, before turning to the real destination."""

    towards: Place
    """The place that it seems to be bound for."""
    until: Annotated[float, Field(ge=0, le=1), NUMERIC] = 0.5
    """The share of the way there at which it turns."""


class Transit(Motion, name="transit", reacts=False, random=False):
    """A passage from an origin to a destination, by a nearly cheapest route."""

    origin: Annotated[Places, Field(alias="from")]
    """A place, or weights over ports."""
    to: Places
    """A place, or weights over ports. It is drawn independently of the origin."""
    spread: Distance | None = None
    """The standard deviation of its routes across the track, at mid-passage in open water. With
    real units, 5% of the passage by default; otherwise the paper's, which depends on the cell."""
    via: Listed[Place] = ()
    """Places to pass through on the way, in order."""
    feint: Feint | None = None
    """A false start: `{towards: PLACE, until: 0.5}`."""
    avoids: Listed[Hazard] = ()
    """Areas that this target alone treats as hazards."""
    moves: Moves = 8
    """Whether it moves to 8 neighbours or to 4."""

    @model_validator(mode="after")
    def _spread_is_possible(self) -> Self:
        if self.spread is not None and (self.speed is None or self.moves == 4):
            raise InputError("needs a 'speed', and 8 moves", "spread")
        return self

    def cautions(self, chain: Chain) -> Iterator[str]:
        origin = chain.cell_of(chain.start().first)
        for mode, port in enumerate(chain.destinations if self.spread else ()):
            goal = chain.goal_of(mode) or origin
            wander = lanes.wander_for(self.spread or 0, math.dist(origin, goal))
            if wander < lanes.GRID_WANDER / 1.5:
                yield f"the cells are too coarse for the 'spread' of routes to {port}"

    def legs(self, world: World) -> Iterator[Leg]:
        return self._legs(world, None)

    def period(self, world: World, step: int) -> Hashable:
        return self.own_world(world).weather(step) or None

    def legs_in(self, world: World, step: int) -> Iterator[Leg]:
        return self._legs(world, step if self.own_world(world).changing else None)

    def to_any_port(self, world: World) -> Self:
        origins = [option.cell for option in world.options(self.origin)]
        ports = {
            name: 1.0
            for name, cell in world.ports.items()
            if cell not in origins and all(world.connected(origin, cell) for origin in origins)
        }
        return self.model_copy(update={"to": ports}) if ports else self

    def choices(self, world: World) -> Chain:
        """Any way by water, with waits, from any of its origins to any of its destinations."""
        headings = {(int(dx), int(dy)): 0.1 for dx, dy in world.directions(self.moves)}
        ends = np.array([world.index(option.cell) for option in world.options(self.to)])
        leg = dataclasses.replace(Leg.from_headings(world, headings, self.origin), ends=ends)
        return assemble(world, [leg], None, self.departures())

    def own_world(self, world: World) -> World:
        with under("avoids"):
            return world.with_hazards(self.avoids)

    def _legs(self, world: World, step: int | None) -> Iterator[Leg]:
        with under("from"):
            origins = world.options(self.origin)
        with under("to"):
            destinations = world.options(self.to)
        world = self.own_world(world)
        for origin, destination in itertools.product(origins, destinations):
            with under("to", *[destination.name] * isinstance(self.to, dict)):
                _reached(world, origin, destination.cell, destination.name)
            *earlier, leg = self._stages(world, origin, destination.cell, step)
            for stage in reversed(earlier):
                leg = dataclasses.replace(stage, then=leg)
            weight = origin.chance * destination.chance
            yield dataclasses.replace(leg, weight=weight, destination=destination.name)

    def _stages(self, world: World, origin: Option, end: Cell, step: int | None) -> Iterator[Leg]:
        goals = []
        for number, place in enumerate(self.via):
            with under("via", number):
                goals.append(_reached(world, origin, world.locate(place), place))
        goals.append(end)

        def passage(start: Cell, goal: Cell) -> Leg:
            if (wander := self._wander(world, start, goal)) is None:
                return routes.passage(world, start, goal, self.moves)
            return lanes.lane(world, Start.at(world, start), goal, wander)

        def homing(on: World, start: Start, goal: Cell) -> Leg:
            if (wander := self._wander(world, origin.cell, end)) is None:
                return routes.homing(on, start, goal, self.moves)
            return lanes.lane(on, start, goal, wander)

        def steered(leg: Leg, goal: Cell) -> Leg:
            return leg if step is None else routes.in_weather(leg, goal, world, step, homing)

        feint = self.feint
        if not feint or not feint.until or (lure := self._lure(world, origin)) == goals[0]:
            yield steered(passage(origin.cell, goals[0]), goals[0])
        else:
            cost = world.travel_cost(origin.cell)
            beyond = (np.isfinite(cost) & (cost >= feint.until * cost[lure])).ravel()
            show, turn = routes.cut_short(passage(origin.cell, lure), beyond)
            rest = homing(world, turn, goals[0])
            if step is not None:  # driven off its routes, it may come to the turn anywhere
                ends = np.flatnonzero(beyond)
                show = dataclasses.replace(show, ends=ends)
                rest = dataclasses.replace(rest, start=Start(ends, np.ones(len(ends))))
            yield steered(show, lure)
            yield steered(rest, goals[0])
        for start, goal in itertools.pairwise(goals):
            yield steered(passage(start, goal), goal)

    def _wander(self, world: World, start: Cell, goal: Cell) -> float | None:
        """None stands for the paper's routes, whose spread depends on the cell."""
        if self.spread is None and (world.geo is None or self.moves == 4):
            return None
        length = float(world.calm.travel_cost(goal)[start])
        spread = _USUAL_SPREAD * length if self.spread is None else self.spread
        if spread > _WIDEST_SPREAD * length > 0:
            raise InputError("should be at most a quarter of the length of each passage", "spread")
        return lanes.wander_for(spread, length)

    def _lure(self, world: World, origin: Option) -> Cell:
        assert self.feint is not None
        with under("feint", "towards"):
            return _reached(world, origin, world.locate(self.feint.towards), self.feint.towards)


def _reached(world: World, origin: Option, goal: Cell, place: Place) -> Cell:
    if np.isinf(world.travel_cost(origin.cell)[goal]):
        name = place if isinstance(place, str) else list(place)
        raise InputError(f"no route by water leads from {origin.name} to {name}")
    return goal
