"""Currents and winds. A velocity is a complex number: x + iy on the grid, in cells a step."""

from typing import Annotated, Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BeforeValidator, Field, model_validator

from mtd_abm.core.errors import InputError, under
from mtd_abm.core.files import File
from mtd_abm.core.settings import Heading, Name, Settings, Velocity
from mtd_abm.environment.grid import World
from mtd_abm.environment.netcdf import Medium, read_velocities

Velocities = NDArray[np.complex128]


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


class VelocityField(NamedTuple):
    times: NDArray[np.float64]
    """In steps since the start, rising. With just one, it never changes."""
    frames: Velocities
    """[time, x, y], or a single value for all. Not a number where there are no data."""
    is_steady: bool = False
    """Whether it has one speed and one true direction, everywhere and always."""


class Flow(Settings):
    """A current or a wind: a steady one, or one from files."""

    speed: Velocity | None = None
    """Of a steady one."""
    towards: Heading | None = None
    """Where it goes, in degrees from true north, as a current's set is given."""
    origin: Annotated[Heading | None, Field(alias="from")] = None
    """In place of `towards`: where it comes from, as a wind is given."""
    file: (
        Annotated[
            tuple[File, ...],
            Field(min_length=1),
            BeforeValidator(_as_list, json_schema_input_type=str | list[str]),
        ]
        | None
    ) = None
    """A CF NetCDF file, or a list of them that follow each other in time."""
    variables: tuple[Name, Name] | None = None
    """The names of the east and north (or x and y) parts, if the file doesn't make them plain."""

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

    def field(self, world: World, medium: Medium, first: float, last: float) -> VelocityField:
        """It has to cover the time between these steps."""
        geo = world.geo
        if self.file is None:
            turns = geo and geo.centre and self.speed
            north = geo.north(*np.indices(world.size)) if geo and turns else np.zeros((1, 1))
            bearing = np.radians((self.origin or 0) + 180 if self.towards is None else self.towards)
            return VelocityField(
                np.zeros(1), (1j * (self.speed or 0) * np.exp(-1j * (bearing + north)))[None], True
            )
        with under("file"):
            if geo is None or geo.centre is None or geo.begins is None:
                raise InputError("data need a place and a time: give 'world.region' and 'begins'")
            times, frames = read_velocities(self.file, medium, self.variables, geo, first, last)
        return VelocityField(times, frames / geo.unit("speed"))
