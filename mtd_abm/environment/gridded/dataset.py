"""A NetCDF file's variables. Each is decoded only when, and only where, it is read."""

import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mtd_abm.core.arrays import Floats
from mtd_abm.core.errors import InputError
from mtd_abm.core.extras import from_geo_extra
from mtd_abm.core.files import DataFile

Index = Mapping[str, int | slice]
"""What to take of each dimension. One that isn't named is taken whole."""

_PACKING = ("scale_factor", "add_offset")
_HUGE = 1e15
"""Larger floats are fill values, declared or not: 1e20, HYCOM's 2^100, NetCDF's own 1e37."""


def library(name: str) -> Any:
    return from_geo_extra(name, "reading NetCDF")


class Variable:
    def __init__(self, stored: Any, dataset: "Dataset") -> None:
        self._stored, self.dataset = stored, dataset
        self.name: str = stored.name
        self.dims: tuple[str, ...] = stored.dimensions
        self.sizes: dict[str, int] = dict(zip(self.dims, stored.shape, strict=True))
        self.attrs = _attributes(stored)
        self.is_numeric = isinstance(stored.datatype, np.dtype) and stored.dtype.kind in "iuf"

    def text(self, attribute: str) -> str:
        return str(self.attrs.get(attribute, "")).strip()

    @property
    def long_dims(self) -> tuple[str, ...]:
        return tuple(dim for dim in self.dims if self.sizes[dim] != 1)

    def companions(self) -> list["Variable"]:
        """The variables that could be its coordinates, whether or not it lists them."""
        return [
            other
            for other in self.dataset.variables.values()
            if other is not self
            and all(other.sizes[dim] == self.sizes.get(dim) for dim in other.long_dims)
        ]

    def lists(self, other: "Variable") -> bool:
        """Whether it declares the other as one of its coordinates."""
        declared = f"{self.text('coordinates')} {self.text('time')}".split()
        return other.name in (*self.dims, *declared)

    def stored(self, index: Index) -> NDArray[Any]:
        try:
            return np.asarray(self._stored[tuple(index.get(dim, slice(None)) for dim in self.dims)])
        except (OSError, RuntimeError, IndexError) as error:
            raise InputError(f"'{self.name}' is damaged or cut short: {error}") from error

    def read(
        self, dims: tuple[str, ...], index: Index | None = None, missing: float | None = None
    ) -> Floats:
        """Unpacked, with NaN for no data. Its axes are `dims`, of length 1 where it lacks one."""
        if not self.is_numeric:
            raise InputError(f"'{self.name}' doesn't hold numbers")
        first = {dim: 0 for dim in self.dims if dim not in dims}
        values = self._decoded(self.stored({**first, **(index or {})}), missing)
        own = [dim for dim in self.dims if dim in dims]
        ordered = values.transpose([own.index(dim) for dim in dims if dim in own])
        return np.expand_dims(ordered, [axis for axis, dim in enumerate(dims) if dim not in own])

    def numbers(self, attribute: str) -> NDArray[Any]:
        """An attribute's numbers. Some servers write them as text, such as `0.001f`."""
        value = self.attrs.get(attribute, [])
        if not isinstance(value, str):
            return np.atleast_1d(value)
        words = re.findall(r"[^\s,\[\]]+", value)
        words = [re.sub(r"(?<=[\d.N])[fFdDsSbBL]$", "", word) for word in words]
        try:
            return np.array(
                [int(word) if re.fullmatch(r"-?\d+", word) else float(word) for word in words]
            )
        except ValueError:
            raise InputError(f"the {attribute} of '{self.name}' isn't a number: {value}") from None

    def _decoded(self, stored: NDArray[Any], missing: float | None) -> Floats:
        xarray = library("xarray")
        packing: dict[str, Any] = {
            key: float(number) for key in _PACKING for number in self.numbers(key)[:1]
        }
        signedness = {"_Unsigned": self.text("_unsigned").lower()}
        is_whole = stored.dtype.kind in "iu"
        attrs = packing | (signedness if is_whole and "_unsigned" in self.attrs else {})
        packed = xarray.Dataset({"values": ("item", stored.ravel(), attrs)})
        with np.errstate(over="ignore", invalid="ignore"):
            values = xarray.decode_cf(packed)["values"].values.astype(float).reshape(stored.shape)
            absent = self._is_fill(stored, missing)
        if self.name in self.dims:  # joining or shifting files leaves a coordinate's range stale
            return np.where(absent, np.nan, values)
        # xarray leaves in what is outside the valid range, which CF counts as missing.
        limits = self.numbers("valid_range")
        lows, highs = self.numbers("valid_min"), self.numbers("valid_max")
        for bounds, sign in ((limits[:1], 1), (limits[1:2], -1), (lows, 1), (highs, -1)):
            for bound in bounds:
                if bound.dtype.kind in "iu" or not is_whole:  # it is packed, as the data are
                    scale, offset = packing.get("scale_factor", 1), packing.get("add_offset", 0)
                    beyond = np.sign(scale) * sign * (float(bound) * scale + offset - values)
                else:
                    beyond = sign * (float(bound) - values)
                absent |= beyond > 1e-6
        return np.where(absent, np.nan, values)

    def _is_fill(self, stored: NDArray[Any], missing: float | None) -> NDArray[np.bool_]:
        fills = [*self.numbers("_fillvalue"), *self.numbers("missing_value")]
        fills += [] if missing is None else [missing]
        if stored.dtype.kind == "f":
            is_declared = np.isin(stored, np.array(fills, stored.dtype))
            return np.asarray(is_declared | (np.abs(stored) > _HUGE))
        if "_fillvalue" not in self.attrs and stored.itemsize > 1:
            fills.append(library("netCDF4").default_fillvals[stored.dtype.str[1:]])
        return np.isin(stored, fills)


class Dataset:
    def __init__(self, name: str, stored: Any) -> None:
        self.name, self.attrs = name, _attributes(stored)
        self.variables = {
            key: Variable(variable, self) for key, variable in stored.variables.items()
        }


@contextmanager
def opened(file: DataFile) -> Iterator[Dataset]:
    if file.content.startswith(b"GRIB"):
        raise InputError(f"{file.name} is GRIB; convert it with `wgrib2 FILE -netcdf OUT.nc`")
    try:
        with warnings.catch_warnings(action="ignore"):  # about variables of types that it skips
            stored = library("netCDF4").Dataset("memory", memory=file.content)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise InputError(f"{file.name}: can't be read as NetCDF: {reason}") from error
    with stored:
        stored.set_auto_maskandscale(False)
        yield Dataset(file.name, stored)


@contextmanager
def about(dataset: Dataset) -> Iterator[None]:
    """Put the file's name in front of any InputError raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{dataset.name}: {error}") from error


def with_role(role: str, variables: Iterable[Variable]) -> list[Variable]:
    """Those that are, by CF, the `latitude`, `longitude`, `vertical`, `X`, `Y`, `Z` or `T`."""
    library("cf_xarray")
    by_name = {variable.name: variable for variable in variables}
    # cf-xarray loads the values of what it looks at, so it is shown only the attributes.
    headers = {name: ((), 0, _header(variable)) for name, variable in by_name.items()}
    cf = library("xarray").Dataset(coords=headers).cf
    names = (cf.axes if len(role) == 1 else cf.coordinates).get(role, ())
    return [by_name[name] for name in names]


def _header(variable: Variable) -> dict[str, str]:
    return {
        "standard_name": variable.text("standard_name"),
        "long_name": variable.text("long_name").lower(),
        "units": variable.text("units"),
        "positive": variable.text("positive").lower(),
        "axis": (variable.text("axis") or variable.text("cartesian_axis")).upper(),
        "_CoordinateAxisType": variable.text("_coordinateaxistype"),
    }


def _attributes(stored: Any) -> dict[str, Any]:
    """By their names in lower case, since `Units` and `Unit` are in use too."""
    attrs = {key.lower(): stored.getncattr(key) for key in stored.ncattrs()}
    return {"units": attrs["unit"]} | attrs if "unit" in attrs else attrs
