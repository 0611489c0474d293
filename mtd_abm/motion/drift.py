"""Something adrift, such as a life raft: carried by the current, and pushed by the wind."""

import cmath
import itertools
import math
from collections.abc import Iterable, Sequence
from typing import Annotated, ClassVar, Self

from pydantic import Field, model_validator

from mtd_abm.core import limits
from mtd_abm.core.errors import InputError, under
from mtd_abm.core.settings import NUMERIC, Distance, Duration, Lapse, Moment
from mtd_abm.core.units import HOUR
from mtd_abm.environment.flows import Flow
from mtd_abm.environment.grid import World
from mtd_abm.environment.places import Place
from mtd_abm.motion.base import Motion
from mtd_abm.motion.chains.chain import Chain
from mtd_abm.motion.chains.legs import Leg
from mtd_abm.motion.drifting import Adrift, DriftChain, Drifter, Release

_THREE_POINTS = ((-math.sqrt(3), 1 / 6), (0.0, 2 / 3), (math.sqrt(3), 1 / 6))
"""A normal distribution's first five moments, in three values and their weights."""


class Drift(Motion, name="drift", reacts=False, random=False):
    """Adrift from a last known position, with the current and a share of the wind."""

    steers: ClassVar[bool] = False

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

    @model_validator(mode="after")
    def _has_no_engine(self) -> Self:
        if self.speed is not None or self.depart != 1:
            raise InputError(
                "a drift has no 'speed' or 'depart'; it has a 'current', a 'wind' and 'ago'"
            )
        if self.time is not None and self.ago:
            raise InputError("give 'ago' or 'time', not both", "time")
        return self

    def needs_speed(self) -> bool:
        return False

    def legs(self, world: World) -> Iterable[Leg]:
        raise InputError("a drift can't be learned in a campaign")

    def cautions(self, chain: Chain) -> Iterable[str]:
        return chain.cautions if isinstance(chain, DriftChain) else ()

    def chain(self, world: World, paces: Sequence[float] = (1.0,)) -> Chain:
        ago = self._ago(world)
        with under("last_known"):
            release = Release(
                world.point_of(self.last_known),
                self.error,
                -ago - self.time_error,
                min(self.time_error - ago, 0),
            )
        with under("current"):
            current = (self.current or _STILL).field(world, "current", release.first, world.horizon)
        with under("wind"):
            wind = (self.wind or _STILL).field(world, "wind", release.first, world.horizon)
        sides = {-self.divergence, self.divergence} if self.wind else {0.0}
        errors = _THREE_POINTS if self.wind and self.leeway_error else [(0.0, 1.0)]
        drifters = [
            Drifter(
                pace,
                pace
                * cmath.rect(self.leeway * (1 + error * self.leeway_error), math.radians(side)),
                weight,
            )
            for pace, side, (error, weight) in itertools.product(paces, sorted(sides), errors)
        ]
        after = self.spread_after or (HOUR / world.geo.step if world.geo else 1.0)
        adrift = Adrift(world, current, wind, drifters, self.spread**2 / after, self.strands)
        return adrift.chain(release)

    def _ago(self, world: World) -> float:
        if self.time is None:
            return self.ago
        if world.geo is None or world.geo.begins is None:
            raise InputError("needs real units and the scenario's 'begins'; or give 'ago'", "time")
        steps = (world.geo.begins - self.time).total_seconds() / world.geo.step
        if not 0 <= steps <= limits.STEPS:
            raise InputError(
                f"should be before 'begins', by at most {limits.STEPS:,} steps", "time"
            )
        return steps


_STILL = Flow.model_construct(speed=0.0)
