"""Something adrift, such as a life raft: carried by the current, and pushed by the wind."""

import math
from collections.abc import Iterator
from datetime import datetime
from typing import Annotated, ClassVar, Self

import numpy as np
from numpy.random import Generator
from pydantic import Field, model_validator
from scipy.special import ndtr, ndtri

from mtd_abm.core import limits
from mtd_abm.core.arrays import Floats
from mtd_abm.core.errors import InputError, under
from mtd_abm.core.settings import NUMERIC, Distance, Duration, Lapse, Moment
from mtd_abm.core.units import HOUR
from mtd_abm.environment.flows import Flow
from mtd_abm.environment.grid import World
from mtd_abm.environment.places import Place
from mtd_abm.motion.base import Motion
from mtd_abm.motion.dynamics import Dynamics
from mtd_abm.motion.leeway import DriftingObject, Leeway
from mtd_abm.motion.tracks.drifting import Sea, Windage, drifted
from mtd_abm.motion.tracks.ensemble import Ensemble, Voyage
from mtd_abm.motion.tracks.tracks import Tracks
from mtd_abm.motion.tracks.wandering import scattered

_JIBES_AN_HOUR = 0.04
_MOST_OFF_AT_THE_START = 0.05
_NOTICEABLE = 1e-3


class Drift(Motion, name="drift", reacts=False, random=False):
    """Adrift from a last known position, with the current and a share of the wind."""

    steers: ClassVar[bool] = False
    drifts: ClassVar[bool] = True

    last_known: Place
    """Where it was."""
    error: Distance = 0.0
    """The standard deviation of that position, along each axis."""
    ago: Lapse = 0.0
    """How long before the start it was there."""
    time: Moment | None = None
    """In place of `ago`: the date and time. It needs the scenario's `begins`."""
    time_error: Lapse = 0.0
    """It may have been up to this much earlier or later, each alike, but not after the start."""
    current: Flow | None = None
    """`{speed, towards}` or `{file}`."""
    wind: Flow | None = None
    """`{speed, from}` or `{file}`."""
    thing: Annotated[DriftingObject | None, Field(alias="object")] = None
    """A class of object, such as `PIW-1`, or your own `{downwind, right, left}`. It takes the place
    of `leeway`, `leeway_error` and `divergence`."""
    leeway: Annotated[float, Field(ge=0, le=0.5), NUMERIC] = 0.03
    """Its speed through the water, as a share of the wind's."""
    leeway_error: Annotated[float, Field(ge=0, le=0.5), NUMERIC] = 0.0
    """The standard deviation of the leeway, as a share of it."""
    divergence: Annotated[float, Field(ge=0, le=90), NUMERIC] = 0.0
    """It goes this many degrees to the left of downwind or to the right, each alike."""
    spread: Distance = 0.0
    """How far eddies scatter it along each axis, as a standard deviation, in `spread_after`."""
    spread_after: Duration | None = None
    """By default an hour, or one step on a plain grid. The scatter grows as the root of time."""
    strands: bool = True
    """Whether it stays where it meets land. If not, it floats on when it can."""

    _pace: float = 1.0

    @model_validator(mode="after")
    def _has_no_engine(self) -> Self:
        if self.speed is not None or self.depart != 1:
            raise InputError(
                "a drift has no 'speed' or 'depart'; it has a 'current', a 'wind' and 'ago'"
            )
        if self.time is not None and self.ago:
            raise InputError("give 'ago' or 'time', not both", "time")
        for key in ("leeway", "leeway_error", "divergence") if self.thing else ():
            if getattr(self, key) != type(self).model_fields[key].default:
                raise InputError("an 'object' has its own leeway; give one or the other", key)
        return self

    def paced(self, world: World, pace: float) -> Self:
        twin = self.model_copy()
        twin._pace = pace
        return twin

    def leaving_later(self, steps: float) -> Self:
        return self

    def leaving_any_time(self, world: World) -> Self:
        return self

    def voyages(self, world: World) -> Iterator[Voyage]:
        ago = steps_ago(world, self.ago, self.time)
        first, last = -ago - self.time_error, min(self.time_error - ago, 0)
        with under("last_known"):
            place = world.point_of(self.last_known)
        with under("current"):
            current, of_current = (self.current or _STILL).field(
                world, "current", first, world.horizon
            )
        with under("wind"):
            wind, of_wind = (self.wind or _STILL).field(world, "wind", first, world.horizon)
        if self.thing and world.geo is None:
            raise InputError("needs real units: give 'world.cell' and 'step'", "object")
        after = self.spread_after or (world.steps_in(HOUR) if world.geo else 1.0)
        sea = Sea(current, wind, self.spread**2 / after, self.strands, self._pace)

        def draw(uniforms: Floats, rng: Generator) -> Tracks:
            centres = np.full((len(uniforms), 2), place, float)
            starts = scattered(world, centres, self.error, uniforms, rng)
            windage = (
                _of_object(world, self.thing, uniforms) if self.thing else self._windage(uniforms)
            )
            released = first + uniforms[:, 5] * (last - first)
            return drifted(world, sea, windage, starts, released, world.horizon - first, rng)

        yield Voyage(draw, data_used=tuple(filter(None, (of_current, of_wind))))

    def check(self, dynamics: Dynamics) -> None:
        assert isinstance(dynamics, Ensemble)
        tracks, world = dynamics.tracks, dynamics.world
        last = tracks.points[tracks.offsets[1:] - 1, 1:]
        at_the_edge = ((last < -0.49) | (last > np.subtract(world.size, 0.51))).any(axis=1)
        if (uncovered := np.isfinite(tracks.ends) & ~at_the_edge).mean() > _NOTICEABLE:
            place = world.named(tuple(last[uncovered.argmax()].tolist()))
            raise InputError(
                f"it can drift to {place}, which the data on current or wind don't cover"
            )
        if (lost := np.isposinf(tracks.appears).mean()) > _MOST_OFF_AT_THE_START:
            raise InputError(
                f"{lost:.0%} of it is off the map before the search starts; make the map larger"
            )

    def cautions(self, dynamics: Dynamics) -> Iterator[str]:
        assert isinstance(dynamics, Ensemble)
        if (lost := np.isfinite(dynamics.tracks.ends).mean()) > 0.01:
            yield f"about {lost:.0%} of the drift leaves the map, where it can't be found"

    def _windage(self, uniforms: Floats) -> Windage:
        shares = (self.leeway * (1 + self.leeway_error * ndtri(uniforms[:, 3]))).clip(0)
        angles = math.radians(self.divergence) * np.sign(uniforms[:, 2] - 0.5)
        slopes = np.repeat((shares * np.exp(1j * angles))[:, None], 2, axis=1)
        return Windage(slopes, np.zeros_like(slopes))


def _of_object(world: World, leeway: Leeway, uniforms: Floats) -> Windage:
    """Each part is slope W + offset + e (W / 20 + 1 / 2), in cm/s, for a wind W in m/s."""
    assert world.geo is not None
    slope, offset, deviation = leeway.downwind
    # The wind never draws anything towards itself, so the normal is cut off below that.
    least = ndtr(-20 * slope / deviation) if deviation else 0.0
    along = deviation * ndtri(least + uniforms[:, 3] * (1 - least))[:, None]
    sides = np.where(uniforms[:, 2, None, None] < 0.5, leeway.sides, leeway.sides[::-1])
    across = sides[..., 2] * ndtri(uniforms[:, 4, None])
    slopes = slope + along / 20 - 1j * (sides[..., 0] + across / 20)
    offsets = offset + along / 2 - 1j * (sides[..., 1] + across / 2)
    jibes = -math.log1p(-_JIBES_AN_HOUR) / world.steps_in(HOUR)
    return Windage(slopes / 100, offsets / 100 / world.geo.unit("speed"), jibes)


def steps_ago(world: World, ago: float, time: datetime | None) -> float:
    """How long before the start something was, from its keys `ago` and `time`."""
    if time is None:
        return ago
    if world.geo is None or world.geo.begins is None:
        raise InputError("needs real units and the scenario's 'begins'; or give 'ago'", "time")
    steps = (world.geo.begins - time).total_seconds() / world.geo.step
    if not 0 <= steps <= limits.STEPS:
        raise InputError(f"should be before 'begins', by at most {limits.STEPS:,} steps", "time")
    return steps


_STILL = Flow.model_construct(speed=0.0)
