"""A passage between ports, as in the RBE paper, with ways to depart from the usual route."""

import dataclasses
import functools
import itertools
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Annotated, Self

import numpy as np
from numpy.random import Generator
from pydantic import Field, model_validator

from mtd_abm.core.arrays import Floats
from mtd_abm.core.errors import InputError, under
from mtd_abm.core.settings import NUMERIC, Distance, Listed, Settings
from mtd_abm.environment.geo import Fix
from mtd_abm.environment.grid import Moves, Option, World
from mtd_abm.environment.places import Cell, Place, Places, Point, cell_at
from mtd_abm.environment.shapes import Hazard
from mtd_abm.motion.base import FromPort
from mtd_abm.motion.chains import routes
from mtd_abm.motion.chains.assembly import assemble
from mtd_abm.motion.chains.chain import Chain
from mtd_abm.motion.chains.legs import Leg, Start
from mtd_abm.motion.tracks.ensemble import Voyage
from mtd_abm.motion.tracks.paper_routes import PaperPassage
from mtd_abm.motion.tracks.passages import Passage
from mtd_abm.motion.tracks.tracks import Tracks
from mtd_abm.motion.tracks.ways import cut_at

_WIDEST_SPREAD = 0.25
"""As a share of the passage."""
_MOST_ORIGINS = 12


class Feint(Settings):
    """A show of making for one place, before turning to the real destination."""

    towards: Place
    """The place that it seems to be bound for."""
    until: Annotated[float, Field(ge=0, le=1), NUMERIC] = 0.5
    """The share of the way there at which it turns."""


class Transit(FromPort, name="transit", reacts=False, random=False):
    """A passage from an origin to a destination, by a nearly cheapest route."""

    origin: Annotated[Places, Field(alias="from")]
    """A place, or weights over ports."""
    to: Places
    """A place, or weights over ports. It is drawn independently of the origin."""
    spread: Distance | None = None
    """The standard deviation of its routes across the track, at mid-passage in open water. With
    real units, 5% of the passage by default. Otherwise it takes the paper's routes."""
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

    def needs_speed(self) -> bool:
        return True

    def voyages(self, world: World) -> Iterable[Voyage]:
        own = self.own_world(world)
        return [
            Voyage(
                self._sailing(own, origin, to.point), origin.chance * to.chance, to.name, to.point
            )
            for origin, to in self._ends(own)
        ]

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

    def between_any_ports(self, world: World) -> Self:
        usual = world.options(self.origin)[0].cell
        ports = {name: 1.0 for name, cell in world.ports.items() if world.connected(usual, cell)}
        if not 1 < len(ports) <= _MOST_ORIGINS:
            return self
        spread = None if world.geo else self.spread  # it may be too wide for a shorter passage
        keys = {"origin": ports, "to": ports, "spread": spread, "via": (), "feint": None}
        return self.model_copy(update=keys)

    def choices(self, world: World) -> Chain:
        """Any way by water, with waits, from any of its origins to any of its destinations."""
        headings = {(int(dx), int(dy)): 0.1 for dx, dy in world.directions(self.moves)}
        ends = np.array([world.index(option.cell) for option in world.options(self.to)])
        leg = dataclasses.replace(Leg.from_headings(world, headings, self.origin), ends=ends)
        return assemble(world, [leg], self.departures(), self.is_in_port())

    def own_world(self, world: World) -> World:
        with under("avoids"):
            return world.with_hazards(self.avoids)

    def _ends(self, world: World) -> Iterator[tuple[Option, Option]]:
        with under("from"):
            origins = world.options(self.origin)
        with under("to"):
            destinations = world.options(self.to)
        for origin, destination in itertools.product(origins, destinations):
            with under("to", *[destination.name] * isinstance(self.to, dict)):
                _reached(world, origin, destination.point, destination.name)
            yield origin, destination

    def _goals(self, world: World, origin: Option, end: Point) -> tuple[list[Point], Point | None]:
        """The places that it makes for in turn, and any that it first seems to."""
        goals = []
        for number, place in enumerate(self.via):
            with under("via", number):
                goals.append(_reached(world, origin, world.point_of(place), place))
        goals.append(end)
        if not (self.feint and self.feint.until):
            return goals, None
        with under("feint", "towards"):
            lure = _reached(world, origin, world.point_of(self.feint.towards), self.feint.towards)
        return goals, None if lure == goals[0] else lure

    def _sailing(
        self, world: World, origin: Option, end: Point
    ) -> Callable[[Floats, Generator], Tracks]:
        goals, lure = self._goals(world, origin, end)
        stops = [(origin.point, lure or goals[0]), *itertools.pairwise(goals)]
        as_in_the_paper = self.spread is None and (world.geo is None or self.moves == 4)
        passages = [
            PaperPassage(world, *ends, self.moves)
            if as_in_the_paper
            else Passage(world, *ends, self.spread)
            for ends in stops
        ]
        for passage in passages:
            if passage.spread > _WIDEST_SPREAD * passage.length > 0:
                raise InputError(
                    "should be at most a quarter of the length of each passage", "spread"
                )

        def draw(uniforms: Floats, rng: Generator) -> Tracks:
            clock, speeds = self.departure_times(world, uniforms[:, 2]), self.speeds(uniforms[:, 3])
            stages: list[Floats] = []
            for passage in passages:
                own = rng.random(uniforms.shape).clip(1e-12) if stages else uniforms
                stages.append(passage.routes(own, clock, speeds, rng))
                if self.feint and lure and len(stages) == 1:
                    turns = clock + self.feint.until * (stages[0][:, -1, 0] - clock)
                    stages[0] = cut_at(stages[0], turns)
                    stages.append(passage.turning_for(goals[0], stages[0][:, -1], speeds, rng))
                clock = stages[-1][:, -1, 0]
            return Tracks.through(np.hstack(stages), arrives=True)

        return draw

    def _legs(self, world: World, step: int | None) -> Iterator[Leg]:
        world = self.own_world(world)
        for origin, destination in self._ends(world):
            *earlier, leg = self._stages(world, origin, destination.cell, step)
            for stage in reversed(earlier):
                leg = dataclasses.replace(stage, then=leg)
            weight = origin.chance * destination.chance
            yield dataclasses.replace(leg, weight=weight, destination=destination.name)

    def _stages(self, world: World, origin: Option, end: Cell, step: int | None) -> Iterator[Leg]:
        points, false_goal = self._goals(world, origin, end)
        goals = list(map(cell_at, points))
        passage = functools.partial(routes.passage, world, moves=self.moves)
        homing = functools.partial(routes.homing, moves=self.moves)

        def steered(leg: Leg, goal: Cell) -> Leg:
            return leg if step is None else routes.in_weather(leg, goal, world, step, homing)

        if not (self.feint and false_goal):
            yield steered(passage(origin.cell, goals[0]), goals[0])
        else:
            cost, lure = world.travel_cost(origin.cell), cell_at(false_goal)
            beyond = (np.isfinite(cost) & (cost >= self.feint.until * cost[lure])).ravel()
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


def _reached(world: World, origin: Option, goal: Point, place: Place) -> Point:
    if not world.connected(origin.cell, cell_at(goal)):
        name = place if isinstance(place, str | Fix) else list(place)
        raise InputError(f"no route by water leads from {origin.name} to {name}")
    return goal
