"""One variable of one file: its times, its level, and its values near the map."""

import functools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mtd_abm.core.arrays import Floats
from mtd_abm.core.errors import InputError
from mtd_abm.core.units import size_of
from mtd_abm.environment.geo import Geo
from mtd_abm.environment.gridded.dataset import Index, Variable, about
from mtd_abm.environment.gridded.grids import Grid, Window, grid_of
from mtd_abm.environment.gridded.levels import choose_level, selected
from mtd_abm.environment.gridded.mesh import Mesh
from mtd_abm.environment.gridded.settings import FileSettings, Medium
from mtd_abm.environment.gridded.times import check_timeless, time_axis

_FASTEST: dict[Medium, float] = {"current": 50, "wind": 200}
"""In metres a second. Far above any real one, so a faster one was misread."""


class Meshes:
    """Variables and files mostly share a grid, which is then searched and triangulated once."""

    def __init__(self, geo: Geo) -> None:
        self._geo = geo
        self._located: dict[object, tuple[Window, Mesh]] = {}
        self._meshes: dict[bytes, Mesh] = {}

    def of(self, variable: Variable, grid: Grid) -> tuple[Window, Mesh]:
        key = variable.dataset, grid.dims, variable.text("coordinates")
        if key not in self._located:
            window = grid.window(self._geo)
            lat, lon = grid.lat_lon(window)
            nodes = b"".join(array.tobytes() for array in (*window, lat, lon))
            if nodes not in self._meshes:
                self._meshes[nodes] = Mesh(lat, lon, window, self._geo)
            self._located[key] = window, self._meshes[nodes]
        return self._located[key]


class Slice(NamedTuple):
    """A part at one time. Both times are in seconds since 1970."""

    part: "Part"
    index_of: Index
    valid: float
    issued: float


class Part:
    def __init__(
        self,
        variable: Variable,
        medium: Medium,
        keys: FileSettings,
        meshes: Meshes,
        is_direction: bool,
    ) -> None:
        self.variable, self.meshes = variable, meshes
        self._missing = keys.missing_value
        self._limit = math.inf if is_direction else _FASTEST[medium]
        with about(variable.dataset):
            self._unit = _radians(variable) if is_direction else _metres_a_second(variable, keys)
            self.grid = grid_of(variable)
            fixed = selected(variable, keys.select or {})
            if fixed.keys() & self.grid.dims:
                raise InputError("'select' is for levels and other spare dimensions, not places")
            self.time = time_axis(variable, keys.valid_time, fixed)
            if self.time is None and not keys.steady:
                check_timeless(variable)
            # ERA5 has each time in one `expver`, final or preliminary, and no data in the other.
            self._versions = tuple({"expver"} & {*variable.dims} - fixed.keys())
            taken = *self.grid.dims, *(self.time.dims if self.time else ()), *self._versions
            spare = [dim for dim in variable.dims if dim not in taken]
            self._index, self.level = choose_level(variable, medium, spare, keys.select or {})

    @functools.cached_property
    def located(self) -> tuple[Window, Mesh]:
        with about(self.variable.dataset):
            return self.meshes.of(self.variable, self.grid)

    def slices(self) -> Iterator[Slice]:
        """Of several for one time, the later is the better."""
        time = self.time
        dims = time.dims if time else ()
        versions = [
            {dim: number}
            for dim in self._versions
            for number in reversed(range(self.variable.sizes[dim]))
        ]
        for position in np.ndindex(time.valid.shape if time else ()):
            valid, issued = (time.valid[position], time.issued[position]) if time else (0, 0)
            for version in versions or [{}]:
                index = self._index | version | dict(zip(dims, position, strict=True))
                if np.isfinite(valid):
                    yield Slice(self, index, float(valid), float(issued))

    def read(self, index: Index) -> Floats:
        """In metres a second, or radians."""
        window, mesh = self.located
        with about(self.variable.dataset):
            values = self.grid.read(self.variable, window, index, self._missing) * self._unit
            if (wild := np.abs(values[mesh.used]) > self._limit).any():
                raise InputError(
                    f"'{self.variable.name}' has a speed of {values[mesh.used][wild][0]:g} m/s. "
                    "If that number means no data, set 'missing_value'; or correct 'units'"
                )
        return values


def _metres_a_second(variable: Variable, keys: FileSettings) -> float:
    unit = keys.units or variable.text("units")
    if not unit:
        raise InputError(f"'{variable.name}' has no units; set 'units', such as m/s")
    if variable.text("units").lower().startswith(("deg", "rad")):
        raise InputError(
            f"'{variable.name}' is a direction. Name it second in 'variables', and set "
            "'components' to speed_from or speed_towards"
        )
    try:
        return size_of(unit, "speed")
    except InputError as error:
        raise InputError(f"'{variable.name}': {str(error).rstrip('.')}. Set 'units'") from error


def _radians(direction: Variable) -> float:
    return 1 if direction.text("units").lower().startswith("rad") else math.radians(1)
