"""Where on the globe a variable's nodes lie, and which of them are near the map."""

import itertools
import math
import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from mtd_abm.core.arrays import Bools, Floats, Ints
from mtd_abm.core.errors import InputError
from mtd_abm.core.units import has_unit, measured, size_of
from mtd_abm.environment.geo import Geo, wrapped
from mtd_abm.environment.gridded.dataset import Index, Variable, with_role

if TYPE_CHECKING:
    import pyproj

_MARGIN = 6
"""Nodes kept round the map: enough to interpolate to its edges, and to fill the land there."""
_BLOCK = 1_000_000
"""How many latitudes of a curved grid are held at once."""
_METRES_A_DEGREE = 110_000
_USUAL_NAMES = {
    "latitude": r"(nav_|x)?lat(itude)?(_.*)?|gphi[tuv]",
    "longitude": r"(nav_|x)?lon(g|gitude)?(_.*)?|glam[tuv]",
    "X": r"n?[xi]c?\d*(_.*)?|xi_.*|rlon|n?lon(gitude)?|west_east.*",
    "Y": r"n?[yj]c?\d*(_.*)?|eta_.*|rlat|n?lat(itude)?|south_north.*",
}
_FIGURES_OF_THE_EARTH = ("earth_radius", "semi_major_axis", "semi_minor_axis")


class Window(NamedTuple):
    """Some rows and columns of a grid. They come in several runs where the map is on a seam."""

    rows: Ints
    columns: Ints

    def gather(self, read: Callable[[slice, slice], Floats]) -> Floats:
        rows, columns = map(_runs, self)
        return np.block([[read(row, column) for column in columns] for row in rows])


class Grid(ABC):
    dims: tuple[str, str]
    """Those of its rows and its columns."""

    @abstractmethod
    def near(self, lat: float, lon: float, radius: float) -> tuple[Bools, Bools]:
        """The rows and the columns that pass within so many degrees, and the nearest ones."""

    @abstractmethod
    def lat_lon(self, window: Window) -> tuple[Floats, Floats]: ...

    def window(self, geo: Geo) -> Window:
        assert geo.centre is not None
        radius = math.hypot(*geo.size) * geo.cell / 2 / _METRES_A_DEGREE
        # Rolled, since a grid that goes right round the globe has neighbours across its seam.
        rows, columns = (
            np.flatnonzero(np.any([np.roll(near, by) for by in range(-_MARGIN, _MARGIN + 1)], 0))
            for near in self.near(*geo.centre, radius)
        )
        if not len(rows) or not len(columns):
            raise InputError("its area doesn't cover the region")
        return Window(rows, columns)

    def read(
        self, variable: Variable, window: Window, index: Index, missing: float | None = None
    ) -> Floats:
        return window.gather(
            lambda rows, columns: variable.read(
                self.dims, {**index, self.dims[0]: rows, self.dims[1]: columns}, missing
            )
        )


class _Spherical(Grid):
    """Rows of one latitude and columns of one longitude, about the true pole or a rotated one."""

    def __init__(self, lat: Variable, lon: Variable, pole: Variable | None) -> None:
        self.dims = lat.long_dims[0], lon.long_dims[0]
        self._lat, self._lon = (axis.read(axis.long_dims) * _degrees(axis) for axis in (lat, lon))
        self._to_grid = pole and _transformer(_crs(pole, 1))

    def near(self, lat: float, lon: float, radius: float) -> tuple[Bools, Bools]:
        if self._to_grid:
            lon, lat = self._to_grid.transform(lon, lat)
        reach = math.sin(math.radians(radius)) / max(math.cos(math.radians(lat)), 1e-9)
        across = math.degrees(math.asin(reach)) if reach < 1 else 180
        return _within(self._lat - lat, radius), _within(wrapped(self._lon - lon), across)

    def lat_lon(self, window: Window) -> tuple[Floats, Floats]:
        lon, lat = np.meshgrid(self._lon[window.columns], self._lat[window.rows])
        if self._to_grid:
            lon, lat = self._to_grid.transform(wrapped(lon), lat, direction="INVERSE")
        return lat, lon


class _Projected(Grid):
    def __init__(self, y: Variable, x: Variable, mapping: Variable) -> None:
        self.dims = y.long_dims[0], x.long_dims[0]
        crs = _crs(mapping, _metres(x))
        if not crs.is_projected:
            raise InputError(f"its grid mapping, '{mapping.name}', isn't a projection")
        unit = crs.axis_info[0].unit_conversion_factor
        self._y, self._x = (axis.read(axis.long_dims) * _metres(axis) / unit for axis in (y, x))
        self._to_grid = _transformer(crs)

    def near(self, lat: float, lon: float, radius: float) -> tuple[Bools, Bools]:
        import pyproj

        lons, lats, bearings, reach = np.broadcast_arrays(
            lon, lat, np.arange(0, 360, 5), radius * _METRES_A_DEGREE
        )
        x, y = self._to_grid.transform(
            *pyproj.Geod(ellps="WGS84").fwd(lons, lats, bearings, reach)[:2]
        )
        if not np.isfinite([x, y]).all():
            raise InputError("its area doesn't cover the region")
        rows, columns = (
            _within(axis - (edge.min() + edge.max()) / 2, np.ptp(edge) / 2)
            for axis, edge in ((self._y, y), (self._x, x))
        )
        return rows, columns

    def lat_lon(self, window: Window) -> tuple[Floats, Floats]:
        x, y = np.meshgrid(self._x[window.columns], self._y[window.rows])
        lon, lat = self._to_grid.transform(x, y, direction="INVERSE")
        return lat, lon


class _Curved(Grid):
    """A latitude and a longitude for each node."""

    def __init__(self, lat: Variable, lon: Variable) -> None:
        self._lat, self._lon = lat, lon
        self._own = self.dims = lat.long_dims[-2], lat.long_dims[-1]
        self._shape = [lat.sizes[dim] for dim in self._own]

    def near(self, lat: float, lon: float, radius: float) -> tuple[Bools, Bools]:
        rows, columns = (np.zeros(size, bool) for size in self._shape)
        nearest, height = (-np.inf, 0, 0), max(_BLOCK // len(columns), 1)
        for top in range(0, len(rows), height):
            lats, lons = self._block(slice(top, min(top + height, len(rows))), slice(None))
            row, column = np.nonzero((np.abs(lats - lat) < radius + 10) & np.isfinite(lons))
            if not len(row):
                continue
            there, here = np.radians(lats[row, column]), math.radians(lat)
            apart = np.cos(np.radians(lons[row, column] - lon))
            cosine = np.sin(there) * math.sin(here) + np.cos(there) * math.cos(here) * apart
            inside, best = cosine >= math.cos(math.radians(radius)), cosine.argmax()
            rows[top + row[inside]] = columns[column[inside]] = True
            nearest = max(nearest, (cosine[best], top + row[best], column[best]))
        rows[nearest[1]] = columns[nearest[2]] = np.isfinite(nearest[0])
        return rows, columns

    def lat_lon(self, window: Window) -> tuple[Floats, Floats]:
        lat, lon = window.gather(lambda rows, columns: np.stack(self._block(rows, columns)))
        return lat, lon

    def _block(self, rows: slice, columns: slice) -> tuple[Floats, Floats]:
        index = dict(zip(self._own, (rows, columns), strict=True))
        lat, lon = (
            coordinate.read(self._own, index) * _degrees(coordinate)
            for coordinate in (self._lat, self._lon)
        )
        # NEMO writes 0 or -1 for both, all over the blocks of land that it doesn't compute.
        blank = (lat == lon) & ((lat == 0) | (lat == -1))
        if blank.sum() > 2:
            lat[blank] = np.nan
        return lat, lon


class _Between(_Curved):
    """ROMS's u or v points, half-way between its rho points, where a file places only those."""

    def __init__(self, lat: Variable, lon: Variable, dims: tuple[str, str], axis: int) -> None:
        super().__init__(lat, lon)
        self.dims, self._axis = dims, axis
        self._shape[axis] -= 1

    def _block(self, rows: slice, columns: slice) -> tuple[Floats, Floats]:
        index, axis = [rows, columns], self._axis
        start, stop, _ = index[axis].indices(self._shape[axis])
        index[axis] = slice(start, stop + 1)
        lat, lon = (
            np.delete(degrees, -1, axis) + wrapped(np.diff(degrees, axis=axis)) / 2
            for degrees in super()._block(*index)
        )
        return lat, lon


def grid_of(variable: Variable) -> Grid:
    companions = [other for other in variable.companions() if other.is_numeric and other.long_dims]
    mapping = _grid_mapping(variable)
    is_rotated = mapping and mapping.text("grid_mapping_name") == "rotated_latitude_longitude"
    pole = mapping if is_rotated else None
    true = [other for other in companions if not other.text("standard_name").startswith("grid_")]
    lats, lons = (_coordinates(role, variable, true) for role in ("latitude", "longitude"))
    for lat, lon in itertools.product(lats, lons):
        if len(lat.long_dims) == 2 and {*lat.long_dims} == {*lon.long_dims}:
            return _Curved(lat, lon)
        if len(lat.long_dims) == len(lon.long_dims) == 1 and lat.long_dims != lon.long_dims:
            return _Spherical(lat, lon, pole)
    y, x = (axis_of(variable, role) for role in "YX")
    if y and x and mapping and y.long_dims != x.long_dims:
        if pole or mapping.text("grid_mapping_name") == "latitude_longitude":
            return _Spherical(y, x, pole)
        return _Projected(y, x, mapping)
    if between := _between_rho_points(variable):
        return between
    if lats and lons:
        raise InputError("its latitudes and longitudes aren't a grid; save it on a regular one")
    raise InputError(
        f"'{variable.name}' has neither latitudes and longitudes, nor x and y with a "
        "'grid_mapping'. If they are in another file, name it in 'grid_file'"
    )


def axis_of(variable: Variable, role: str) -> Variable | None:
    """Its `X` or `Y` coordinate."""
    lines = [
        other for other in variable.companions() if other.is_numeric and len(other.long_dims) == 1
    ]
    return next(iter(_coordinates(role, variable, lines)), None)


def dim_of(variable: Variable, role: str) -> str | None:
    """Its `X` or `Y` dimension, which may have no coordinate."""
    if axis := axis_of(variable, role):
        return axis.long_dims[0]
    return next(
        (dim for dim in variable.dims if re.fullmatch(_USUAL_NAMES[role], dim.lower())), None
    )


def _coordinates(role: str, variable: Variable, among: list[Variable]) -> list[Variable]:
    """The likeliest first. A name counts only if no attribute gives any variable the role."""
    found = with_role(role, among) or [
        other for other in among if re.fullmatch(_USUAL_NAMES[role], other.name.lower())
    ]
    return sorted(found, key=lambda other: (not variable.lists(other), -len(other.long_dims)))


def _between_rho_points(variable: Variable) -> Grid | None:
    lat, lon = (variable.dataset.variables.get(name) for name in ("lat_rho", "lon_rho"))
    if not lat or not lon or len(lat.long_dims) != 2:
        return None
    own = {dim.partition("_")[0]: dim for dim in variable.dims}
    first, second = (own.get(dim.partition("_")[0], "") for dim in lat.long_dims)
    fewer = [
        lat.sizes[rho] - variable.sizes.get(dim, 0)
        for rho, dim in zip(lat.long_dims, (first, second), strict=True)
    ]
    return _Between(lat, lon, (first, second), fewer.index(1)) if sorted(fewer) == [0, 1] else None


def _grid_mapping(variable: Variable) -> Variable | None:
    variables = variable.dataset.variables
    if named := variables.get(variable.text("grid_mapping").partition(":")[0]):
        return named
    # Tools drop the attribute, so a lone mapping goes with any x and y that aren't true degrees.
    mappings = [other for other in variables.values() if "grid_mapping_name" in other.attrs]
    x = axis_of(variable, "X") if len(mappings) == 1 else None
    is_true = x and x.text("standard_name") != "grid_longitude" and with_role("longitude", [x])
    return mappings[0] if x and not is_true else None


def _crs(mapping: Variable, metres: float) -> "pyproj.CRS":
    """`metres` is the unit of x, which CF uses for a false easting too."""
    import pyproj

    attrs: dict[str, Any] = dict(mapping.attrs)
    for key in attrs:
        if re.search("_of_|_from_|^false_|parallel|pole|_axis|radius|flattening", key):
            numbers = mapping.numbers(key).astype(float).tolist()
            attrs[key] = numbers[0] if len(numbers) == 1 else numbers
    for key in attrs.keys() & {"false_easting", "false_northing"}:
        attrs[key] *= metres
    figures = attrs.keys() & _FIGURES_OF_THE_EARTH
    for key in figures:
        attrs[key] *= 1000 if attrs[key] < 10_000 else 1  # older THREDDS servers give kilometres
    if mapping.text("grid_mapping_name") == "lambert_conformal_conic":
        # With one parallel, pyproj would ignore the latitude of the origin.
        parallels = np.resize(attrs.get("standard_parallel", np.nan), 2).tolist()
        attrs = {"latitude_of_projection_origin": parallels[0], **attrs}
        attrs["standard_parallel"] = parallels
    proj = next((mapping.text(key) for key in attrs if key.startswith("proj4")), None)
    try:
        if proj and not figures and "crs_wkt" not in attrs:
            return pyproj.CRS(proj)
        return pyproj.CRS.from_cf(attrs)
    except (pyproj.exceptions.CRSError, KeyError, ValueError) as error:
        raise InputError(f"its 'grid_mapping' can't be read: {error}") from error


def _transformer(crs: "pyproj.CRS") -> "pyproj.Transformer":
    import pyproj

    return pyproj.Transformer.from_crs("EPSG:4326", crs, always_xy=True)


def _degrees(angle: Variable) -> float:
    return math.degrees(1) if angle.text("units").lower().startswith("rad") else 1.0


def _metres(axis: Variable) -> float:
    unit = axis.text("units").lower() or "m"
    return measured(unit, "length") if has_unit(unit) else size_of(unit, "length")


def _within(offsets: Floats, reach: float) -> Bools:
    distances = np.nan_to_num(np.abs(offsets), nan=np.inf)
    return np.asarray(distances <= max(reach, distances.min()))


def _runs(numbers: Ints) -> list[slice]:
    runs = np.split(numbers, np.flatnonzero(np.diff(numbers) > 1) + 1)
    return [slice(int(run[0]), int(run[-1]) + 1) for run in runs]
