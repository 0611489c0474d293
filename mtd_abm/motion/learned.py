"""A pattern of life that `mtd-abm learn` took from real tracks."""

import functools
from collections.abc import Iterable, Iterator
from typing import Annotated, Self

import numpy as np
from numpy.random import Generator
from pydantic import BeforeValidator, Field
from scipy.ndimage import gaussian_filter1d
from scipy.special import ndtri

from mtd_abm.core.arrays import Floats
from mtd_abm.core.caching import kept_by
from mtd_abm.core.errors import InputError, under, unknown
from mtd_abm.core.files import DataFile, File
from mtd_abm.core.settings import Distance, Name, Weight
from mtd_abm.environment.geo import NEEDS_REGION
from mtd_abm.environment.grid import World
from mtd_abm.motion.ais.logbook import (
    DAY,
    NONE_AT_THESE_TIMES,
    Logbook,
    Route,
    mean_speed,
    read_logbook,
)
from mtd_abm.motion.base import Speeds
from mtd_abm.motion.dynamics import Dynamics
from mtd_abm.motion.sailing import Sailing
from mtd_abm.motion.tracks.ensemble import Voyage
from mtd_abm.motion.tracks.tracks import Tracks
from mtd_abm.motion.tracks.trips import Trips, ashore_caution

_USUAL_SPREAD = 0.01
"""As a share of a route's length."""
_TIMETABLE_BLUR = 300
"""In seconds. A departure makes those a few minutes either side of it likely too."""
_TIMETABLE_GRAIN = 10
"""In seconds."""

Odds = Annotated[
    dict[Name, Weight],
    BeforeValidator(
        lambda value: {value: 1} if isinstance(value, str | int) else value,
        json_schema_input_type=str | dict[str, float],
    ),
]


class Learned(Sailing, name="learned", reacts=False, random=False):
    """The routes, speeds and times of real trips, from `mtd-abm learn`."""

    file: File
    """The pattern that it saved."""
    origin: Annotated[Odds | None, Field(alias="from")] = None
    """One of the file's ports, or weights over them. By default, as often as trips left each."""
    to: Odds | None = None
    """The same, for the destination. By default, as often as trips from its origin went there."""
    speed: Speeds | None = None
    """Each route's times are scaled to this mean. By default, they are the trips' own."""
    spread: Distance | None = None
    """How far new trips may stray from those seen. By default, 1% of a route's length."""

    def mean_speed(self, world: World) -> float:
        if speed := super().mean_speed(world):
            return speed
        routes, weights = zip(*self._routes(world), strict=True)
        speeds = [self._speed_on(route, world) for route in routes]
        return float(np.average(speeds, weights=weights))

    def cautions(self, dynamics: Dynamics) -> Iterable[str]:
        world = dynamics.world
        shares = [self._trips(route, world).ashore for route, _ in self._routes(world)]
        return ashore_caution(float(np.mean(shares)))

    def voyages(self, world: World) -> Iterator[Voyage]:
        routes = self._routes(world)
        for (route, weight), timetable in zip(routes, self._departures(routes, world), strict=True):
            trips, speed = self._trips(route, world), self._speed_on(route, world)
            with under("file"):
                ashore_caution(trips.ashore)
            draw = functools.partial(self._drawn, world, trips, speed, timetable)
            _, x, y = trips.tracks.points[-1].tolist()
            yield Voyage(draw, weight, route.to, (x, y))

    def _drawn(
        self,
        world: World,
        trips: Trips,
        speed: float,
        timetable: Floats | None,
        uniforms: Floats,
        rng: Generator,
    ) -> Tracks:
        """One of the route's trips for each row, bent a little to one side."""
        departs = self.departure_times(world, uniforms[:, 1]) + self.late * uniforms[:, 4]
        if timetable is not None:
            chances = np.append(0, timetable.cumsum())
            grains = np.interp(uniforms[:, 1] * chances[-1], chances, np.arange(len(chances)))
            departs = grains * world.steps_in(_TIMETABLE_GRAIN)
        usual = _USUAL_SPREAD * speed * trips.tracks.ends.mean()
        asides = (usual if self.spread is None else self.spread) * ndtri(uniforms[:, 2])
        paces = self.speeds(uniforms[:, 3]) / speed if self.speed else np.ones(len(uniforms))
        numbers = (uniforms[:, 0] * trips.tracks.number).astype(np.int64)
        return trips.sailed(world, numbers, departs, paces, asides)

    def to_any_port(self, world: World) -> Self:
        starts = {route.origin for route, _ in self._routes(world)}
        ports = {route.to: 1.0 for route in self._logbook.routes if route.origin in starts}
        return self.model_copy(update={"to": ports})

    @property
    def _logbook(self) -> Logbook:
        with under("file"):
            return read_logbook(self.file)

    def _number(self, route: Route) -> int:
        return self._logbook.routes.index(route)

    def _trips(self, route: Route, world: World) -> Trips:
        with under("file"):
            return _trips(self.file, self._number(route), world)

    def _speed_on(self, route: Route, world: World) -> float:
        if world.geo is None:
            raise InputError(NEEDS_REGION, "file")
        return mean_speed(self._logbook.trips_of(route)) / world.geo.unit("speed")

    def _routes(self, world: World) -> list[tuple[Route, float]]:
        """Odds that aren't given are those of the trips at the scenario's times of day."""
        routes = self._logbook.routes
        counts = {
            route: route.count * float(self._timetable(route, world).sum()) for route in routes
        }
        for key, odds, known in (
            ("from", self.origin, [route.origin for route in routes]),
            ("to", self.to, [route.to for route in routes]),
        ):
            for name in (odds or {}).keys() - set(known):
                raise InputError(unknown(f"port that trips go {key}", name, known), key)
        chosen = []
        for origin in sorted({route.origin for route in routes}):
            outbound = [route for route in routes if route.origin == origin]
            weights = [
                counts[route] if self.to is None else self.to.get(route.to, 0) for route in outbound
            ]
            trips = sum(
                counts[route] for route, weight in zip(outbound, weights, strict=True) if weight
            )
            share = trips if self.origin is None else self.origin.get(origin, 0)
            chosen += [
                (route, share * weight / sum(weights))
                for route, weight in zip(outbound, weights, strict=True)
                if share * weight
            ]
        if not chosen:
            if self.keeps_timetable(world) and not any(counts.values()):
                raise InputError(NONE_AT_THESE_TIMES)
            raise InputError("none of its trips went between these ports", "to")
        return chosen

    def _timetable(self, route: Route, world: World) -> Floats:
        """The share of a route's trips that leave in each few seconds from the start."""
        if not self.keeps_timetable(world):
            return np.ones(1)
        return _timetable(self.file, self._number(route), world, self.late)

    def _departures(self, routes: list[tuple[Route, float]], world: World) -> list[Floats | None]:
        """For each route. One asked for at times when it never ran leaves as the rest do."""
        if not self.keeps_timetable(world):
            return [None] * len(routes)
        timetables = [(self._timetable(route, world), weight) for route, weight in routes]
        pooled = sum(
            timetable * weight / timetable.sum()
            for timetable, weight in timetables
            if timetable.any()
        )
        if not np.any(pooled):
            raise InputError(NONE_AT_THESE_TIMES)
        return [timetable if timetable.any() else np.asarray(pooled) for timetable, _ in timetables]


@kept_by(lambda _, __, world, ___: world, 256)
def _timetable(file: DataFile, number: int, world: World, late: float) -> Floats:
    logbook, geo = read_logbook(file), world.geo
    assert geo is not None
    waits = np.array(
        [trip.wait_from(geo.begins) for trip in logbook.trips_of(logbook.routes[number])]
    )
    day, delays, span = (
        round(seconds / _TIMETABLE_GRAIN)
        for seconds in (DAY, late * geo.step, world.horizon * geo.step)
    )
    daily = np.bincount((waits / _TIMETABLE_GRAIN).astype(int) % day, minlength=day) / len(waits)
    daily = gaussian_filter1d(daily, _TIMETABLE_BLUR / _TIMETABLE_GRAIN, mode="wrap")
    so_far = np.append(0, daily[np.arange(-delays, max(span, 1)) % day].cumsum())
    return np.asarray((so_far[delays + 1 :] - so_far[: -delays - 1]) / (delays + 1))


@kept_by(lambda _, __, world: world, 128)
def _trips(file: DataFile, number: int, world: World) -> Trips:
    logbook = read_logbook(file)
    route = logbook.routes[number]
    name = f"a trip from {route.origin} to {route.to}"
    return Trips.of(world, [(name, np.array(trip.fixes)) for trip in logbook.trips_of(route)])
