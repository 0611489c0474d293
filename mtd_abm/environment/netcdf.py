"""Reading a current or a wind from CF NetCDF, onto the cells of a real map."""

import itertools
from collections.abc import Sequence
from datetime import timedelta
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import binary_dilation, distance_transform_edt
from threadpoolctl import threadpool_limits

from mtd_abm.core.arrays import Floats
from mtd_abm.core.errors import InputError, unknown
from mtd_abm.core.extras import from_geo_extra
from mtd_abm.core.files import DataFile
from mtd_abm.environment.geo import Geo
from mtd_abm.environment.vectors import Medium as Medium
from mtd_abm.environment.vectors import lat_lon_of, vectors_in

_Complex = NDArray[np.complex128]
_FILLED = 3
"""Missing values are filled from data up to this many of the file's own cells away."""
_LONGEST_GAP = 1.6
"""A gap in time this many times the usual one, and over a day, is a missing file."""


def read_velocities(
    files: Sequence[DataFile],
    medium: Medium,
    variables: tuple[str, str] | None,
    geo: Geo,
    first: float,
    last: float,
) -> tuple[Floats, _Complex]:
    """The times, in steps, that span `first` to `last`; and each one's grid, in metres a second."""
    sources = []
    for file in files:
        try:
            sources.append(_Source(file, medium, variables, geo))
        except InputError as error:
            raise InputError(f"{file.name}: {error}") from error
        if sources[-1].is_timeless and len(files) > 1:
            raise InputError(f"{file.name} has no time, so it can't be one of several")
    slices = {
        time: (source, k) for source in sources for k, time in enumerate(source.times.tolist())
    }
    times = np.array(sorted(slices))
    if not sources[0].is_timeless:
        times = _spanning(times, geo, first, last)
    return times, np.array([slices[time][0].frame(slices[time][1]) for time in times.tolist()])


def _spanning(times: Floats, geo: Geo, first: float, last: float) -> Floats:
    def when(step: float) -> str:
        assert geo.begins is not None
        return f"{geo.begins + timedelta(seconds=step * geo.step):%Y-%m-%d %H:%M}"

    if times[0] > first + 1e-6 or times[-1] < last - 1e-6:
        raise InputError(
            f"the data run from {when(times[0])} to {when(times[-1])}, and the drift from "
            f"{when(first)} to {when(last)} (UTC)"
        )
    low, high = np.searchsorted(times, first + 1e-6) - 1, np.searchsorted(times, last - 1e-6)
    gaps = np.diff(times[low : high + 1])
    day = 86_400 / geo.step
    if len(gaps) and gaps.max() > np.clip(_LONGEST_GAP * np.diff(times).min(), day, 32 * day):
        gap = low + int(gaps.argmax())
        raise InputError(f"there are no data between {when(times[gap])} and {when(times[gap + 1])}")
    return times[low : high + 1]


class _Source:
    """One file, and the weights that take its nodes to the map's cells."""

    def __init__(
        self, file: DataFile, medium: Medium, variables: tuple[str, str] | None, geo: Geo
    ) -> None:
        from scipy.spatial import Delaunay, QhullError  # slow to import, and rarely needed

        dataset = _opened(file)
        for name in variables or ():
            if name not in dataset:
                raise InputError(unknown("variable", name, map(str, dataset.data_vars)))
        self._vectors = vectors = vectors_in(dataset, medium, variables)
        lat, lon, dimensions = lat_lon_of(dataset, vectors.first)
        self._dimensions, self._geo = dimensions, geo
        self._choice, self._time = _other_dimensions(dataset, vectors.first, dimensions)
        self.is_timeless = self._time is None
        self.times = np.zeros(1)
        if self._time is not None and geo.begins:
            begins = np.datetime64(geo.begins.replace(tzinfo=None))
            moments = np.atleast_1d(vectors.first[self._time].values)
            self.times = (moments - begins) / np.timedelta64(1, "s") / geo.step

        x, y = geo.point(lat, lon)
        self._near = near = _near_the_map(x, y, geo)
        self._turn = np.exp(-1j * geo.north(x[near], y[near]))
        if vectors.along_grid and lat.ndim == 2 and not _is_rectilinear(lat, lon):
            along_x = np.gradient(x + 1j * y, axis=1)[near] * _direction_of(dataset, dimensions[1])
            self._turn = along_x / np.abs(along_x)
        cells = np.indices(geo.size).reshape(2, -1).T.astype(float)
        try:
            mesh = Delaunay(np.column_stack([x[near], y[near]]))
        except (QhullError, ValueError) as error:
            raise InputError("its area doesn't cover the region") from error
        with threadpool_limits(1):  # threads only hinder each other on so many tiny solves
            triangle = mesh.find_simplex(cells)
        affine = mesh.transform[triangle]
        weights = np.einsum("nij,nj->ni", affine[:, :2], cells - affine[:, 2])
        self._weights = np.where(
            triangle[:, None] < 0, np.nan, np.column_stack([weights, 1 - weights.sum(axis=1)])
        )
        self._corners = mesh.simplices[triangle]

    def frame(self, number: int) -> _Complex:
        along = self._vectors.first[self._time].dims if self._time else ()
        choice = self._choice | dict.fromkeys(along, number)
        values = self._vectors.read(choice, self._dimensions)
        if (missing := np.isnan(values)).any() and not missing.all():
            # Land is missing, and would otherwise spoil every cell of water beside it.
            distance, nearest = distance_transform_edt(missing, return_indices=True)
            values = np.where(distance <= _FILLED, values[tuple(nearest)], np.nan)
        on_grid = values[self._near] * self._turn
        return np.asarray(
            (on_grid[self._corners] * self._weights).sum(axis=1).reshape(self._geo.size)
        )


def _opened(file: DataFile) -> Any:
    xarray, netcdf = (from_geo_extra(it, "reading NetCDF") for it in ("xarray", "netCDF4"))
    try:
        store = xarray.backends.NetCDF4DataStore(netcdf.Dataset(file.name, memory=file.content))
        dataset = xarray.open_dataset(store, decode_cf=False)
        for variable in dataset.variables.values():
            if unit := next((it for it in variable.attrs if it.lower() in ("unit", "units")), None):
                variable.attrs["units"] = variable.attrs.pop(unit)
        # A lone time that no data lie along is the time of the whole file.
        dataset = xarray.decode_cf(dataset, decode_timedelta=False).squeeze()
        return dataset.set_coords([name for name, it in dataset.items() if it.dtype.kind == "M"])
    except (OSError, ValueError) as error:
        raise InputError(f"can't be read as NetCDF: {error}") from error


def _other_dimensions(
    dataset: Any, variable: Any, horizontal: tuple[str, str]
) -> tuple[dict[Any, int], str | None]:
    """Which item to take of each dimension but time, and the name of the time."""
    times = [name for name, it in variable.coords.items() if it.dtype.kind == "M" and it.ndim <= 1]
    time = max(
        times,
        key=lambda name: (variable[name].size, name == "valid_time", name == "time"),
        default=None,
    )
    if time is None and any("time" in str(name).lower() for name in dataset.variables):
        raise InputError(
            "its time should have units such as 'hours since 2026-01-01', on the usual calendar, "
            "and be a coordinate of its data"
        )
    choice, along = {}, variable[time].dims if time else ()
    for name in (it for it in variable.dims if it not in (*horizontal, *along)):
        attributes = variable[name].attrs
        vertical = (
            attributes.get("axis") == "Z"
            or "positive" in attributes
            or name.lower().startswith(("depth", "height", "lev", "z"))
        )
        if variable.sizes[name] > 1 and not (vertical and name in variable.coords):
            raise InputError(f"it isn't clear which '{name}' to use; save a file with just one")
        choice[name] = int(np.abs(variable[name].values).argmin())
    return choice, time


def _near_the_map(x: Floats, y: Floats, geo: Geo) -> NDArray[np.bool_]:
    """The nodes on the map, and enough round them to interpolate right to its edges."""
    width, height = geo.size
    beyond = np.maximum(np.abs(x - width / 2) - width / 2, np.abs(y - height / 2) - height / 2)
    beyond = np.nan_to_num(beyond, nan=np.inf, posinf=np.inf)
    near = binary_dilation(beyond <= max(beyond.min(), 0), np.ones((5, 5), bool))
    near &= np.isfinite(beyond)
    # A grid that goes right round the globe has neighbours across its seam.
    close = beyond < 2 * beyond[near].max(initial=0)
    for axis, by in itertools.product((0, 1), (1, -1, 1, -1)):
        near |= np.roll(near, by, axis) & close
    return np.asarray(near)


def _is_rectilinear(lat: Floats, lon: Floats) -> bool:
    return bool(np.ptp(lat, axis=1).max() < 1e-9 and np.ptp(lon, axis=0).max() < 1e-9)


def _direction_of(dataset: Any, dimension: str) -> Literal[1, -1]:
    """A vector's x is along rising x, however the file is ordered."""
    values = dataset[dimension].values
    return 1 if values[-1] > values[0] else -1
