"""Currents and winds. A velocity is a complex number: x + iy on the grid, in cells a step."""

from typing import Annotated, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from mtd_abm.core.errors import InputError, under
from mtd_abm.core.settings import Heading, Velocity
from mtd_abm.environment.grid import World
from mtd_abm.environment.gridded import DataUsed, FileSettings, Medium, read_velocities

Velocities = NDArray[np.complex128]


class VelocityField(NamedTuple):
    times: NDArray[np.float64]
    """In steps since the start, rising. With just one, it never changes."""
    frames: Velocities
    """[time, x, y], or a single value for all. Not a number where there are no data."""
    is_steady: bool = False
    """Whether it has one speed and one true direction, everywhere and always."""


class Flow(FileSettings):
    """A current or a wind: a steady one, or one from files."""

    speed: Velocity | None = None
    """Of a steady one."""
    towards: Heading | None = None
    """Where it goes, in degrees from true north, as a current's set is given."""
    origin: Annotated[Heading | None, Field(alias="from")] = None
    """In place of `towards`: where it comes from, as a wind is given."""

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        directions = 2 - [self.towards, self.origin].count(None)
        if self.file is not None:
            if self.speed is not None or directions:
                raise InputError("give a 'file', or a 'speed' and a direction; not both")
        elif self.speed is None or self.speed < 0:
            raise InputError("needs a 'file', or a 'speed' of 0 or more")
        elif directions != 1 and self.speed:
            raise InputError("needs one of 'towards' (as for a current) and 'from' (as for a wind)")
        return self

    def field(
        self, world: World, medium: Medium, first: float, last: float
    ) -> tuple[VelocityField, DataUsed | None]:
        """It has to cover the time between these steps. With it comes what was read from files."""
        geo = world.geo
        if self.file is None:
            turns = geo and geo.centre and self.speed
            north = geo.north(*np.indices(world.size)) if geo and turns else np.zeros((1, 1))
            bearing = np.radians((self.origin or 0) + 180 if self.towards is None else self.towards)
            velocity = 1j * (self.speed or 0) * np.exp(-1j * (bearing + north))
            return VelocityField(np.zeros(1), velocity[None], True), None
        with under("file"):
            if geo is None or geo.centre is None or geo.begins is None:
                raise InputError("data need a place and a time: give 'world.region' and 'begins'")
            times, frames, used = read_velocities(self, medium, geo, first, last)
        frames /= geo.unit("speed")
        return VelocityField(times, frames), used
