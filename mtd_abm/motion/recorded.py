"""Tracks that really were sailed, as the truth to test a search against."""

import functools
import math
from collections.abc import Iterable, Sequence
from typing import Annotated, ClassVar, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator
from scipy import sparse

from mtd_abm.core import limits
from mtd_abm.core.arrays import Floats, Ints
from mtd_abm.core.errors import InputError, under, unknown
from mtd_abm.core.files import File
from mtd_abm.core.settings import NUMERIC, Name
from mtd_abm.core.units import measured
from mtd_abm.motion.base import Motion
from mtd_abm.motion.chain import Chain, Clock, States
from mtd_abm.motion.kernels import ARRIVED, UNDER_WAY, WAITING
from mtd_abm.motion.legs import Leg
from mtd_abm.motion.wakes import Track, Wake, ashore_caution, wake_of
from mtd_abm.tracks.logbook import read_logbook
from mtd_abm.world.geo import NEEDS_REGION
from mtd_abm.world.grid import World


class _Voyage(NamedTuple):
    wake: Wake
    weight: float
    destination: str | None


class Recorded(Motion, name="recorded", reacts=False, random=False):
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

    @model_validator(mode="after")
    def _keeps_its_own_speed(self) -> Self:
        if self.speed is not None:
            raise InputError("a recorded track keeps its own", "speed")
        return self

    def needs_speed(self) -> bool:
        return False

    def legs(self, world: World) -> Iterable[Leg]:
        raise InputError("a recorded track can't be learned in a campaign")

    def cautions(self, chain: Chain) -> Iterable[str]:
        return ashore_caution(
            float(np.mean([it.wake.ashore for it in _voyages(self, chain.world)]))
        )

    def chain(self, world: World, paces: Sequence[float] = (1.0,)) -> Chain:
        """A state for each tick of each track. Ticks are short enough for nearly every move."""
        with under("file"):
            voyages = _voyages(self, world)
            ashore_caution(float(np.mean([it.wake.ashore for it in voyages])))
        taken = np.concatenate([np.diff(it.wake.times) for it in voyages] + [np.ones(1)])
        ticks = min(math.ceil(1 / max(np.quantile(taken, 0.02), 1e-9)), limits.SPEED)
        blocks = [_ticked(it.wake, ticks, world.horizon) for it in voyages]
        if sum(map(len, blocks)) > limits.CHAIN_STATES:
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
            self.departures(),
        )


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
        track = Track.of(world, _fixes_in_csv(motion, world), "the track")
        return [_Voyage(wake_of(world, track), 1.0, None)]
    logbook = read_logbook(motion.file)
    if motion.trip is not None and motion.trip >= len(logbook.trips):
        raise InputError(
            f"has {len(logbook.trips)} trips, counted from 0; there is no trip {motion.trip}"
        )
    weights = {(it.origin, it.to): it.count / len(logbook.trips_of(it)) for it in logbook.routes}
    return [
        _Voyage(
            wake_of(world, Track.of(world, np.array(it.fixes), f"trip {number}")),
            weights.get((it.origin, it.to), 0),
            it.to,
        )
        for number, it in enumerate(logbook.trips)
        if motion.trip in (None, number)
    ]


def _fixes_in_csv(motion: Recorded, world: World) -> Floats:
    """From `begins` to the last step; or with no `begins`, from the first fix."""
    from mtd_abm.tracks.cleaning import cleaned
    from mtd_abm.tracks.learning import FASTEST
    from mtd_abm.tracks.reading import Reader

    if (geo := world.geo) is None:
        raise InputError(NEEDS_REGION)
    reader = Reader(motion.dates)
    fixes = reader.read([motion.file])
    if motion.vessel is not None or len(reader.vessels) > 1:
        if motion.vessel not in reader.vessels:
            raise InputError(
                f"set 'vessel': {unknown('vessel', motion.vessel or '', reader.vessels)}"
            )
        fixes = fixes.where(fixes.vessel == reader.vessels[motion.vessel])
    _, time, lat, lon = cleaned(fixes, measured(FASTEST, "speed"), reader.dropped)
    first = geo.begins.timestamp() if geo.begins else time[0] if len(time) else 0
    if len(time) < 2 or not time[0] <= first < time[-1]:
        raise InputError("the track doesn't cover the time at which the scenario 'begins'")
    last = min(first + (world.horizon + 1) * geo.step, time[-1])
    times = np.union1d(time[(time > first) & (time < last)], [first, last])
    return np.column_stack(
        [times - first, np.interp(times, time, lat), np.interp(times, time, geo.unwrapped(lon))]
    )
