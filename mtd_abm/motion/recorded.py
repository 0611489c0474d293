"""Tracks that really were sailed, as the truth to test a search against."""

import functools
from collections.abc import Iterator
from datetime import UTC
from typing import Annotated, ClassVar, Literal, NamedTuple, Self

import numpy as np
from numpy.random import Generator
from pydantic import Field, model_validator

from mtd_abm.core.arrays import Floats
from mtd_abm.core.caching import kept_by
from mtd_abm.core.errors import InputError, under, unknown
from mtd_abm.core.files import File
from mtd_abm.core.settings import NUMERIC, Name, Named, Velocity
from mtd_abm.core.units import HOUR, measured
from mtd_abm.core.words import counted
from mtd_abm.environment.geo import NEEDS_REGION
from mtd_abm.environment.grid import World
from mtd_abm.motion.ais.cleaning import FASTEST
from mtd_abm.motion.ais.logbook import DAY, NONE_AT_THESE_TIMES, Trip, read_logbook
from mtd_abm.motion.dynamics import Dynamics
from mtd_abm.motion.sailing import Sailing
from mtd_abm.motion.tracks.ensemble import Voyage
from mtd_abm.motion.tracks.tracks import Tracks
from mtd_abm.motion.tracks.trips import Trips, ashore_caution


class _Sailings(NamedTuple):
    """The trips to one destination."""

    trips: Trips
    destination: str | None
    weights: Floats
    dues: Floats
    """When each is due to leave, in steps. One that was due before the start may be late."""
    silence: float = 0.0
    """The longest time between fixes, in hours."""


class Recorded(Sailing, name="recorded", reacts=False, random=False):
    """Exactly a track that was sailed; or one of a pattern's trips, drawn for each episode."""

    steers: ClassVar[bool] = False

    file: File
    """A pattern from `mtd-abm learn`, or a file of fixes: CSV, GPX or Parquet."""
    trip: Annotated[int, Field(ge=0), NUMERIC] | None = None
    """Of a pattern: just this trip, counted from 0."""
    vessel: Name | None = None
    """Of a file of fixes with several vessels: which."""
    dates: Literal["day-first", "month-first"] | None = None
    """Of a file of fixes whose dates could be read either way: which."""
    columns: Named[Name] = Field(default_factory=dict)
    """Of a table with unusual headings: those of its `vessel`, `time`, `lat` or `lon`."""
    timezone: Name | None = None
    """Of a file of fixes: the zone of times with no offset, such as `Europe/Oslo`; or else UTC."""
    fastest: Velocity | None = None
    """Of a file of fixes: a fix that would need more is dropped. By default, 60 kn."""

    def __hash__(self) -> int:
        return hash((self.file, self.trip, self.vessel))

    @model_validator(mode="after")
    def _keeps_its_own_speed(self) -> Self:
        if self.speed is not None:
            raise InputError("a recorded track keeps its own", "speed")
        return self

    def paced(self, world: World, pace: float) -> Self:
        return self

    def cautions(self, dynamics: Dynamics) -> Iterator[str]:
        routes = _sailings(self, dynamics.world)
        yield from ashore_caution(_ashore(routes))
        if (silence := max(route.silence for route in routes)) > 1:
            yield f"the recorded track has a gap of {silence:.3g} h, taken as a straight line"

    def voyages(self, world: World) -> Iterator[Voyage]:
        with under("file"):
            routes = _sailings(self, world)
            ashore_caution(_ashore(routes))
        for route in routes:
            _, x, y = route.trips.tracks.points[-1].tolist()
            draw = functools.partial(self._drawn, world, route)
            yield Voyage(draw, float(route.weights.sum()), route.destination, (x, y))

    def _drawn(self, world: World, route: _Sailings, uniforms: Floats, rng: Generator) -> Tracks:
        chances = route.weights.cumsum()
        numbers = np.searchsorted(chances, uniforms[:, 0] * chances[-1])
        dues = route.dues[numbers] + self.departure_times(world, uniforms[:, 1])
        departs = dues.clip(0) + uniforms[:, 2] * (dues + self.late - dues.clip(0))
        return route.trips.sailed(world, numbers, departs, np.ones(len(dues)), np.zeros(len(dues)))


def _ashore(routes: list[_Sailings]) -> float:
    return float(
        np.average(
            [route.trips.ashore for route in routes], weights=[len(route.dues) for route in routes]
        )
    )


@kept_by(lambda _, world: world, 4)
def _sailings(motion: Recorded, world: World) -> list[_Sailings]:
    if motion.file.suffix != ".json":
        fixes, silence = _fixes_in_file(motion, world)
        return [
            _Sailings(
                Trips.of(world, [("the track", fixes)]), None, np.ones(1), np.zeros(1), silence
            )
        ]
    logbook = read_logbook(motion.file)
    if motion.trip is not None and motion.trip >= len(logbook.trips):
        trips = counted(len(logbook.trips), "trips")
        raise InputError(f"has {trips}, numbered from 0; there is no trip {motion.trip}")
    weights = {
        (route.origin, route.to): route.count / len(logbook.trips_of(route))
        for route in logbook.routes
    }
    by_port: dict[str, list[tuple[tuple[str, Floats], float, float]]] = {}
    for number, trip in enumerate(logbook.trips):
        due = _wait(trip, motion, world)
        in_time = 1.0 if due >= 0 else (due + motion.late) / (motion.late or 1)
        if (
            motion.trip in (None, number)
            and (weight := in_time * weights.get((trip.origin, trip.to), 0)) > 0
        ):
            by_port.setdefault(trip.to, []).append(
                ((f"trip {number}", np.array(trip.fixes)), weight, due)
            )
    if not by_port and motion.trip is not None:
        left = logbook.trips[motion.trip].departs.astimezone(UTC)
        raise InputError(
            f"trip {motion.trip} left at {left:%H:%M} UTC, outside the scenario's times of day; "
            "give a 'depart', or another 'begins'"
        )
    if not by_port:
        raise InputError(NONE_AT_THESE_TIMES)
    return [
        _Sailings(Trips.of(world, fixes), port, np.array(chances), np.array(dues))
        for port, rows in by_port.items()
        for fixes, chances, dues in [zip(*rows, strict=True)]
    ]


def _wait(trip: Trip, motion: Recorded, world: World) -> float:
    """The steps until it is next due; or, if the scenario ends first, minus those since it was."""
    if (geo := world.geo) is None or motion.depart is not None:
        return 0.0
    wait = trip.wait_from(geo.begins) / geo.step
    return wait if wait < world.horizon else wait - DAY / geo.step


def _fixes_in_file(motion: Recorded, world: World) -> tuple[Floats, float]:
    """From `begins`, or else the first fix, to the last step; and the longest silence, in hours."""
    from mtd_abm.motion.ais.reading import Reader  # pandas is slow to import

    if (geo := world.geo) is None:
        raise InputError(NEEDS_REGION)
    reader = Reader(motion.dates, motion.columns, motion.timezone)
    fixes = reader.read([motion.file])
    if motion.vessel is not None or len(set(reader.vessels.values())) > 1:
        if motion.vessel not in reader.vessels:
            raise InputError(
                f"set 'vessel': {unknown('vessel', motion.vessel or '', reader.vessels)}"
            )
        fixes = fixes.where(fixes.vessel == reader.vessels[motion.vessel])
    fastest = motion.fastest * geo.unit("speed") if motion.fastest else measured(FASTEST, "speed")
    _, time, lat, lon = reader.cleaned(fixes, fastest)
    first = geo.begins.timestamp() if geo.begins else time[0] if len(time) else 0
    if len(time) < 2 or not time[0] <= first < time[-1]:
        raise InputError("the track doesn't cover the time at which the scenario 'begins'")
    last = min(first + (world.horizon + 1) * geo.step, time[-1])
    times = np.union1d(time[(time > first) & (time < last)], [first, last])
    places = np.interp(times, time, lat), np.interp(times, time, geo.unwrapped(lon))
    silences = np.diff(time)[(time[1:] > first) & (time[:-1] < last)]
    return np.column_stack([times - first, *places]), float(silences.max()) / HOUR
