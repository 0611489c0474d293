"""Finding a vector's two variables in a CF dataset, and where on the globe its nodes lie."""

import re
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtd_abm.core.arrays import Floats
from mtd_abm.core.errors import InputError
from mtd_abm.core.units import size_of

Medium = Literal["current", "wind"]
Form = Literal["east", "x", "towards", "from"]

_WATER = "(?:surface_)?(?:geostrophic_)?"
_STANDARD: dict[Medium, list[tuple[Form, str, str]]] = {
    "current": [
        ("east", f"{_WATER}eastward_sea_water_velocity", f"{_WATER}northward_sea_water_velocity"),
        (
            "x",
            "(?:surface_)?(?:sea_water_x|x_sea_water)_velocity",
            "(?:surface_)?(?:sea_water_y|y_sea_water)_velocity",
        ),
        (
            "towards",
            "sea_water_speed",
            "sea_water_velocity_to_direction|direction_of_sea_water_velocity",
        ),
        ("from", "sea_water_speed", "sea_water_velocity_from_direction"),
    ],
    "wind": [
        ("east", "eastward_wind", "northward_wind"),
        ("x", "x_wind|grid_eastward_wind", "y_wind|grid_northward_wind"),
        ("from", "wind_speed", "wind_from_direction"),
        ("towards", "wind_speed", "wind_to_direction"),
    ],
}
_USUAL_NAMES: dict[Medium, tuple[Form, str, str]] = {
    "current": ("east", "uo|water_u|eastward_.*current.*", "vo|water_v|northward_.*current.*"),
    "wind": ("east", "u10|eastward_wind.*", "v10|northward_wind.*"),
}


class Vectors(NamedTuple):
    form: Form
    first: Any
    second: Any
    """The two parts; or the speed and the direction."""

    @property
    def along_grid(self) -> bool:
        return self.form == "x"

    def read(self, choice: dict[Any, int], order: tuple[str, str]) -> NDArray[np.complex128]:
        """East + i north, or x + i y, in metres a second."""
        first, second = (_valid(it.isel(choice).transpose(*order)) for it in self[1:])
        first *= _metres_a_second(self.first)
        if self.form in ("east", "x"):
            return np.asarray(first + 1j * second * _metres_a_second(self.second))
        bearing = (
            second if str(self.second.attrs.get("units")).startswith("rad") else np.radians(second)
        )
        return np.asarray(
            1j * first * np.exp(-1j * bearing) * (1 if self.form == "towards" else -1)
        )


def _valid(variable: Any) -> Floats:
    """CF counts what is outside a variable's valid range as missing, and xarray leaves it in."""
    stated, packing, values = variable.attrs, variable.encoding, variable.values.astype(float)
    limits = stated.get("valid_min", -np.inf), stated.get("valid_max", np.inf)
    bounds = np.asarray(stated.get("valid_range", limits), float)
    if any(np.asarray(it).dtype.kind in "iu" for key, it in stated.items() if "valid_" in key):
        bounds = bounds * packing.get("scale_factor", 1) + packing.get("add_offset", 0)
    return np.where((values >= bounds.min()) & (values <= bounds.max()), values, np.nan)


def vectors_in(dataset: Any, medium: Medium, names: tuple[str, str] | None) -> Vectors:
    """By their standard names or, failing that, by names that are in common use."""
    standard = {
        name: str(it.attrs.get("standard_name"))
        for name, it in dataset.data_vars.items()
        if not names or name in names
    }
    usual = {name: str(name).lower() for name in standard}
    for labels, (form, *patterns) in [
        *((standard, it) for it in _STANDARD[medium]),
        (usual, _USUAL_NAMES[medium]),
    ]:
        first, second = (
            [name for name, label in labels.items() if re.fullmatch(it, label)] for it in patterns
        )
        if len(first) == len(second) == 1:
            return _checked(Vectors(form, dataset[first[0]], dataset[second[0]]))
    if names is None:
        raise InputError(
            f"it isn't clear which two variables are the {medium}; set 'variables' from: "
            f"{', '.join(standard)}"
        )
    return _checked(Vectors("east", dataset[names[0]], dataset[names[1]]))


def _checked(vectors: Vectors) -> Vectors:
    if set(vectors.first.dims) != set(vectors.second.dims):
        raise InputError("its two parts are on different grids; save them on one")
    for variable in vectors[1 : 3 if vectors.form in ("east", "x") else 2]:
        _metres_a_second(variable)
    return vectors


def _metres_a_second(variable: Any) -> float:
    if "units" not in variable.attrs:
        raise InputError(f"'{variable.name}' has no units")
    return size_of(str(variable.attrs["units"]), "speed")


def lat_lon_of(dataset: Any, variable: Any) -> tuple[Floats, Floats, tuple[str, str]]:
    """For each node, in arrays whose dimensions are those named: the y-like, then the x-like."""

    def find(*labels: str) -> Any:
        for name, it in dataset.variables.items():
            said = {
                str(name).lower(),
                *(str(it.attrs.get(key)).lower() for key in ("standard_name", "units")),
            }
            if said & set(labels) and it.dims and set(it.dims) <= set(variable.dims):
                return dataset[name]
        return None

    lat, lon = find("lat", "latitude", "degrees_north"), find("lon", "longitude", "degrees_east")
    y, x = find("projection_y_coordinate", "y"), find("projection_x_coordinate", "x")
    if lat is not None and lon is not None:
        order = (*lat.dims, *lon.dims) if lat.ndim == 1 else lat.dims
        if lat.ndim == 2 and x is not None and y is not None and x.ndim == 1:
            order = (*y.dims, *x.dims)
        if len(set(order)) != 2:
            raise InputError("its latitudes and longitudes aren't a grid")
        grids = (
            it.broadcast_like(other).transpose(*order).values.astype(float)
            for it, other in ((lat, lon), (lon, lat))
        )
        return next(grids), next(grids), order
    mapping = variable.attrs.get("grid_mapping")
    if x is None or y is None or mapping not in dataset:
        raise InputError(
            "it has neither latitudes and longitudes, nor x and y with a 'grid_mapping'"
        )
    import pyproj

    try:
        system = pyproj.CRS.from_cf(dataset[mapping].attrs)
    except (pyproj.exceptions.CRSError, KeyError) as error:
        raise InputError(f"its 'grid_mapping' can't be read: {error}") from error
    east, north = (it.values * size_of(str(it.attrs.get("units", "m")), "length") for it in (x, y))
    east, north = np.meshgrid(east, north)
    lon, lat = pyproj.Proj(system)(east, north, inverse=True)
    return lat, lon, (*y.dims, *x.dims)
