"""A pattern of life that `mtd-abm learn` took from real tracks."""

import dataclasses
import functools
import itertools
from collections.abc import Iterable, Iterator
from typing import Annotated, Self

import numpy as np
from pydantic import BeforeValidator, Field
from scipy.ndimage import gaussian_filter1d
from scipy.special import ndtri

from mtd_abm.core.arrays import Floats
from mtd_abm.core.errors import InputError, under, unknown
from mtd_abm.core.files import DataFile, File
from mtd_abm.core.settings import Distance, Name, Speed, Weight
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
from mtd_abm.motion.chains.chain import Chain
from mtd_abm.motion.chains.legs import Leg
from mtd_abm.motion.sailing import Sailing
from mtd_abm.motion.traffic import leg_of
from mtd_abm.motion.wakes import Track, Wake, ashore_caution, wake_of

_ENOUGH_WAKES = 300
_TIMETABLE_BLUR = 300
"""In seconds. A departure makes those a few minutes either side of it likely too."""

Odds = Annotated[
    dict[Name, Weight],
    BeforeValidator(
        lambda it: {it: 1} if isinstance(it, str | int) else it,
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
    speed: Speed | None = None
    """Each route's times are scaled to this mean. By default, they are the trips' own."""
    spread: Distance | None = None
    """How far new trips may stray from those seen. By default, 1% of a route's length."""

    def mean_speed(self, world: World) -> float:
        if self.speed:
            return self.speed
        routes, weights = zip(*self._routes(world), strict=True)
        speeds = [self._speed_on(it, world) for it in routes]
        return float(np.average(speeds, weights=weights))

    def cautions(self, chain: Chain) -> Iterable[str]:
        routes = self._routes(chain.world)
        return _cautions([it for route, _ in routes for it in self._wakes(route, chain.world)])

    def legs(self, world: World) -> Iterator[Leg]:
        routes, speed = self._routes(world), self.mean_speed(world)
        timetables = self._departures(routes, world)
        for (route, weight), departures in zip(routes, timetables, strict=True):
            with under("file"):
                wakes = self._wakes(route, world)
                _cautions(wakes)
            its_speed = self._speed_on(route, world)
            yield dataclasses.replace(
                leg_of(wakes, route.to, its_speed),
                weight=weight,
                pace=1 if self.speed else its_speed / speed,
                departures=departures,
            )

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

    def _wakes(self, route: Route, world: World) -> list[Wake]:
        return _wakes(self.file, self._number(route), world, self.spread)

    def _speed_on(self, route: Route, world: World) -> float:
        if world.geo is None:
            raise InputError(NEEDS_REGION, "file")
        return mean_speed(self._logbook.trips_of(route)) / world.geo.unit("speed")

    def _routes(self, world: World) -> list[tuple[Route, float]]:
        """Odds that aren't given are those of the trips at the scenario's times of day."""
        routes = self._logbook.routes
        counts = {it: it.count * float(self._timetable(it, world).sum()) for it in routes}
        for key, odds, known in (
            ("from", self.origin, [it.origin for it in routes]),
            ("to", self.to, [it.to for it in routes]),
        ):
            for name in (odds or {}).keys() - set(known):
                raise InputError(unknown(f"port that trips go {key}", name, known), key)
        chosen = []
        for origin in sorted({route.origin for route in routes}):
            its = [route for route in routes if route.origin == origin]
            weights = [counts[it] if self.to is None else self.to.get(it.to, 0) for it in its]
            trips = sum(counts[it] for it, weight in zip(its, weights, strict=True) if weight)
            share = trips if self.origin is None else self.origin.get(origin, 0)
            chosen += [
                (it, share * weight / sum(weights))
                for it, weight in zip(its, weights, strict=True)
                if share * weight
            ]
        if not chosen:
            if self._follows_timetable(world) and not any(counts.values()):
                raise InputError(NONE_AT_THESE_TIMES)
            raise InputError("none of its trips went between these ports", "to")
        return chosen

    def _follows_timetable(self, world: World) -> bool:
        return self.depart is None and world.geo is not None and world.geo.begins is not None

    def _timetable(self, route: Route, world: World) -> Floats:
        """The share of a route's trips that leave in each step from 1."""
        if not self._follows_timetable(world):
            return np.ones(1)
        return _by_step(self.file, self._number(route), world, self.late)

    def _departures(self, routes: list[tuple[Route, float]], world: World) -> list[Floats | None]:
        """For each route. One asked for at times when it never ran leaves as the rest do."""
        if not self._follows_timetable(world):
            return [None] * len(routes)
        timetables = [(self._timetable(it, world), weight) for it, weight in routes]
        pooled = sum(it * weight / it.sum() for it, weight in timetables if it.any())
        if not np.any(pooled):
            raise InputError(NONE_AT_THESE_TIMES)
        return [np.append(0, it if it.any() else pooled) for it, _ in timetables]


def _cautions(wakes: list[Wake]) -> list[str]:
    return ashore_caution(float(np.mean([it.ashore for it in wakes])))


@functools.lru_cache(maxsize=256)
def _by_step(file: DataFile, number: int, world: World, late: int) -> Floats:
    logbook, geo = read_logbook(file), world.geo
    assert geo is not None
    waits = np.array([it.wait_from(geo.begins) for it in logbook.trips_of(logbook.routes[number])])
    by_second = np.bincount(waits.astype(int), minlength=DAY) / len(waits)
    by_second = gaussian_filter1d(by_second, max(_TIMETABLE_BLUR, geo.step / 2), mode="wrap")
    due = geo.step * by_second[(geo.step * np.arange(-late, world.horizon)).astype(int) % DAY]
    return np.convolve(due, np.full(late + 1, 1 / (late + 1)), "valid")


@functools.lru_cache(maxsize=128)
def _wakes(file: DataFile, number: int, world: World, spread: float | None) -> list[Wake]:
    """A route's trips, each also bent a little either way."""
    logbook = read_logbook(file)
    route = logbook.routes[number]
    name = f"a trip from {route.origin} to {route.to}"
    tracks = [Track.of(world, np.array(trip.fixes), name) for trip in logbook.trips_of(route)]
    if spread is None:
        spread = 0.01 * float(
            np.median([np.hypot(*np.diff(it.points, axis=0).T).sum() for it in tracks])
        )
    copies = 2 * (_ENOUGH_WAKES // len(tracks) // 2) + 1
    offsets = spread * ndtri((np.arange(copies) + 0.5) / copies)
    return [wake_of(world, _bent(*it)) for it in itertools.product(tracks, offsets)]


def _bent(track: Track, offset: float) -> Track:
    """Moved sideways by the offset at mid-passage, and not at all at its ends."""
    (dx, dy), shares = track.points[-1] - track.points[0], np.linspace(0, 1, 21)
    times = np.union1d(track.times, shares * track.times[-1])
    points = np.column_stack([np.interp(times, track.times, axis) for axis in track.points.T])
    aside = np.array([-dy, dx]) / (np.hypot(dx, dy) or 1)
    return Track(times, points + offset * np.sin(np.pi * times / times[-1])[:, None] * aside)
