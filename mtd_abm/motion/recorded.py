"""Tracks that really were sailed, as the truth to test a search against."""

import functools
import math
from collections.abc import Iterable, Sequence
from datetime import UTC
from typing import Annotated, ClassVar, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator
from scipy import sparse

from mtd_abm.core import limits
from mtd_abm.core.arrays import Floats, Ints
from mtd_abm.core.errors import InputError, under, unknown
from mtd_abm.core.files import File
from mtd_abm.core.settings import NUMERIC, Name, Named, Velocity
from mtd_abm.core.units import HOUR, measured
from mtd_abm.core.words import counted
from mtd_abm.environment.geo import NEEDS_REGION
from mtd_abm.environment.grid import World
from mtd_abm.motion.ais.cleaning import FASTEST
from mtd_abm.motion.ais.logbook import DAY, NONE_AT_THESE_TIMES, Trip, read_logbook
from mtd_abm.motion.chains.chain import Chain, Clock, States
from mtd_abm.motion.chains.kernels import ARRIVED, UNDER_WAY, WAITING
from mtd_abm.motion.chains.legs import Leg
from mtd_abm.motion.sailing import Sailing
from mtd_abm.motion.wakes import Track, Wake, ashore_caution, wake_of


class _Voyage(NamedTuple):
    wake: Wake
    weight: float
    destination: str | None
    silence: float = 0.0
    """The longest time between its fixes, in hours."""
    departs: range | None = None
    """The steps in which it may leave, if it keeps its time of day."""


class Recorded(Sailing, name="recorded", reacts=False, random=False):
    """Exactly a track that was sailed; or one of a pattern's trips, drawn for each episode."""

    steers: ClassVar[bool] = False

    file: File
    """A pattern from `mtd-abm learn`, or a CSV file of fixes."""
    trip: Annotated[int, Field(ge=0), NUMERIC] | None = None
    """Of a pattern: just this trip, counted from 0."""
    vessel: Name | None = None
    """Of a CSV file with several vessels: which."""
    dates: Literal["day-first", "month-first"] | None = None
    """Of a CSV file whose dates could be read either way: which."""
    columns: Named[Name] = Field(default_factory=dict)
    """Of a CSV file with unusual headings: those of its `vessel`, `time`, `lat` or `lon`."""
    fastest: Velocity | None = None
    """Of a CSV file: a fix that would need more is dropped. By default, 60 kn."""

    def __hash__(self) -> int:
        return hash((self.file, self.trip, self.vessel))

    @model_validator(mode="after")
    def _keeps_its_own_speed(self) -> Self:
        if self.speed is not None:
            raise InputError("a recorded track keeps its own", "speed")
        return self

    def legs(self, world: World) -> Iterable[Leg]:
        raise InputError("a recorded track can't be learned in a campaign")

    def cautions(self, chain: Chain) -> Iterable[str]:
        voyages = _voyages(self, chain.world)
        yield from ashore_caution(float(np.mean([it.wake.ashore for it in voyages])))
        if (silence := max(it.silence for it in voyages)) > 1:
            yield f"the recorded track has a gap of {silence:.3g} h, taken as a straight line"

    def chain(self, world: World, paces: Sequence[float] = (1.0,)) -> Chain:
        """A state for each tick of each track. Ticks are short enough for nearly every move."""
        with under("file"):
            voyages = _voyages(self, world)
            ashore_caution(float(np.mean([it.wake.ashore for it in voyages])))
        taken = np.concatenate([np.diff(it.wake.times) for it in voyages] + [np.ones(1)])
        ticks = min(math.ceil(1 / max(np.quantile(taken, 0.02), 1e-9)), limits.SPEED)
        blocks = [_ticked(it.wake, ticks, world.horizon) for it in voyages]
        waits = len(voyages) * max(it.departs.stop if it.departs else 0 for it in voyages)
        if sum(map(len, blocks)) + waits > limits.CHAIN_STATES:
            raise InputError(
                f"needs more than the limit of {limits.CHAIN_STATES:,} states; choose one 'trip'"
            )
        cells, modes = (
            np.concatenate(blocks),
            np.repeat(np.arange(len(blocks)), list(map(len, blocks))),
        )
        firsts = np.flatnonzero(np.diff(modes, prepend=-1))
        lasts = np.append(firsts[1:], len(cells)) - 1
        phases, start, onward = (
            np.full(len(cells), UNDER_WAY),
            np.zeros(len(cells)),
            np.arange(len(cells)) + 1,
        )
        phases[firsts], start[firsts], onward[lasts] = WAITING, [it.weight for it in voyages], lasts
        phases[lasts[[it.wake.times[-1] <= world.horizon for it in voyages]]] = ARRIVED
        order = np.argsort(cells, kind="stable")
        moves = sparse.csr_array(
            (np.ones(len(cells)), (np.arange(len(cells)), onward)), (len(cells),) * 2
        )
        states = States(cells[order], modes[order], phases[order], start[order] / start.sum())
        destinations = [it.destination for it in voyages]
        return Chain(
            world,
            states,
            moves[order][:, order],
            destinations,
            Clock(ticks, continuous=True),
            self._timetable(voyages),
        )

    def _timetable(self, voyages: list[_Voyage]) -> Floats:
        if not (windows := [it.departs for it in voyages if it.departs]):
            return self.departures()[None]
        steps = np.arange(max(it.stop for it in windows))
        return np.array([(steps >= it.start) & (steps < it.stop) for it in windows], float)


def _ticked(wake: Wake, ticks: int, horizon: int) -> Ints:
    """Its cell before it leaves, and then as each tick ends."""
    moments = np.arange(max(math.ceil(min(wake.times[-1], horizon) * ticks), 1) + 1) / ticks
    cells: Ints = wake.cells[
        np.interp(moments, wake.times, np.arange(len(wake.times))).round().astype(int)
    ]
    return cells


@functools.lru_cache(maxsize=4)
def _voyages(motion: Recorded, world: World) -> list[_Voyage]:
    if motion.file.suffix != ".json":
        fixes, silence = _fixes_in_csv(motion, world)
        return [_Voyage(wake_of(world, Track.of(world, fixes, "the track")), 1.0, None, silence)]
    logbook = read_logbook(motion.file)
    if motion.trip is not None and motion.trip >= len(logbook.trips):
        trips = counted(len(logbook.trips), "trips")
        raise InputError(f"has {trips}, numbered from 0; there is no trip {motion.trip}")
    weights = {(it.origin, it.to): it.count / len(logbook.trips_of(it)) for it in logbook.routes}
    voyages = []
    for number, trip in enumerate(logbook.trips):
        if motion.trip not in (None, number):
            continue
        wait = _wait(trip, motion, world)
        due = 1 + math.floor(wait)
        if departs := range(max(due, 1), due + motion.late + 1):
            wake = wake_of(world, Track.of(world, np.array(trip.fixes), f"trip {number}"))
            if part := wait % 1:
                cells, times = np.append(wake.cells[0], wake.cells), np.append(0, part + wake.times)
                wake = wake._replace(cells=cells, times=times)
            weight = weights.get((trip.origin, trip.to), 0) * len(departs) / (motion.late + 1)
            voyages.append(
                _Voyage(wake, weight, trip.to, departs=None if motion.depart else departs)
            )
    if not voyages and motion.trip is not None:
        left = logbook.trips[motion.trip].departs.astimezone(UTC)
        raise InputError(
            f"trip {motion.trip} left at {left:%H:%M} UTC, outside the scenario's times of day; "
            "give a 'depart', or another 'begins'"
        )
    if not voyages:
        raise InputError(NONE_AT_THESE_TIMES)
    return voyages


def _wait(trip: Trip, motion: Recorded, world: World) -> float:
    """The steps until it is next due; or, if the scenario ends first, minus those since it was."""
    if (geo := world.geo) is None or motion.depart is not None:
        return 0.0
    wait = trip.wait_from(geo.begins) / geo.step
    return wait if wait < world.horizon else wait - DAY / geo.step


def _fixes_in_csv(motion: Recorded, world: World) -> tuple[Floats, float]:
    """From `begins`, or else the first fix, to the last step; and the longest silence, in hours."""
    from mtd_abm.motion.ais.reading import Reader  # pandas is slow to import

    if (geo := world.geo) is None:
        raise InputError(NEEDS_REGION)
    reader = Reader(motion.dates, motion.columns)
    fixes = reader.read([motion.file])
    if motion.vessel is not None or len(reader.vessels) > 1:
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
