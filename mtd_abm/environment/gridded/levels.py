"""Choosing the level nearest the surface, and one item of any other spare dimension."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from mtd_abm.core.arrays import Floats
from mtd_abm.core.errors import InputError
from mtd_abm.core.units import size_of
from mtd_abm.environment.gridded.dataset import Variable, with_role
from mtd_abm.environment.gridded.settings import Medium

Selection = Mapping[str, float | str]

_PASCALS = {"pa": 1, "kpa": 1000, "dbar": 1e4, "decibar": 1e4, "bar": 1e5} | dict.fromkeys(
    ("hpa", "mb", "mbar", "millibar", "hectopascal"), 100
)
_WIND_HEIGHT = 10
"""In metres. Leeway is measured against the wind at this height."""
_FURTHEST: dict[Medium, float] = {"current": 50, "wind": 150}
_LEAST_PRESSURE = 85_000
"""A level beyond these, in metres and pascals, is used only if it is asked for."""


class Level(NamedTuple):
    name: str
    value: float
    units: str

    def __str__(self) -> str:
        return f"{self.name} {self.value:.4g} {self.units}".strip()


def selected(variable: Variable, selection: Selection) -> dict[str, int]:
    """The items that the user chose: by the coordinate's value or, with none, by position."""
    index = {}
    for name, wanted in selection.items():
        coordinate = next((other for other in variable.companions() if other.name == name), None)
        dims = (name,) if name in variable.dims else coordinate.dims if coordinate else ()
        if len(dims) == 1 and dims[0] in variable.dims:
            items = _items(variable, dims[0], coordinate)
            matches = [number for number, item in enumerate(items) if _same(item, wanted)]
            if not matches:
                raise InputError(f"'select' asks for {name} {wanted}, but it has {_listed(items)}")
            index[dims[0]] = matches[0]
        elif coordinate and not coordinate.dims and not _same(coordinate.stored({}).item(), wanted):
            raise InputError(f"'select' asks for {name} {wanted}, which it doesn't have")
    return index


def choose_level(
    variable: Variable, medium: Medium, spare: Collection[str], selection: Selection
) -> tuple[dict[str, int], Level | None]:
    """The item to take of each spare dimension, and the level that this comes to."""
    index, level = selected(variable, selection), None
    for vertical in _verticals(variable):
        dim = vertical.dims[0] if vertical.dims else ""
        if dim and dim not in spare:
            continue
        values = vertical.read((dim,))
        is_asked = vertical.name in selection or dim in selection
        number = index[dim] if dim in index else _surface(vertical, values, medium)
        if number is None:
            continue
        index |= {dim: number} if dim in variable.dims else {}
        here = Level(vertical.name, float(values[number]), vertical.text("units"))
        # Merged files list every variable's single level as a coordinate of them all.
        if not dim and medium == "wind" and _is_named_ten_metres(variable) and here.value != 10:
            continue
        if not is_asked and level is None and _is_far(vertical, here.value, medium):
            raise InputError(
                f"its level nearest the surface is {here}. Use a file with the surface "
                f"{medium}, or accept this one with 'select: {{{here.name}: {here.value:g}}}'"
            )
        level = level or here
    for dim in (dim for dim in spare if dim not in index):
        if dim == "s_rho":  # ROMS counts its layers from the bottom
            index[dim] = variable.sizes[dim] - 1
            level = Level("s_rho layer", index[dim], "")
        elif variable.sizes[dim] != 1:
            items = _items(variable, dim, variable.dataset.variables.get(dim))
            raise InputError(
                f"it isn't clear which '{dim}' to use; set 'select: {{{dim}: ...}}' to one of "
                f"{_listed(items)}"
            )
    return index, level


def is_at_ten_metres(variable: Variable) -> bool:
    return _is_named_ten_metres(variable) or (
        not re.search(r"\d\d", variable.name)
        and any(
            np.isclose(vertical.read(vertical.dims) * metres, _WIND_HEIGHT).any()
            for vertical in _verticals(variable)
            if (metres := _metres(vertical))
        )
    )


def _is_named_ten_metres(variable: Variable) -> bool:
    labels = f"{variable.name} {variable.text('long_name')}".lower()
    return bool(re.search(r"^([uv]_?10m?|10[uv]) |(?<![\d.])10[ _-]?m", labels))


def _verticals(variable: Variable) -> list[Variable]:
    """Its vertical coordinates, those along its own dimensions first."""
    own = [
        other
        for other in variable.companions()
        if other.is_numeric
        and (
            len(other.dims) == 1 and other.dims[0] in variable.dims
            if other.dims
            else variable.lists(other)
        )
    ]
    by_cf = with_role("vertical", own) + with_role("Z", own)
    found = [
        other
        for other in own
        if other in by_cf or (variable.lists(other) and (_is_distance(other) or _pascals(other)))
    ]
    return sorted(found, key=lambda other: (not other.dims, other.name not in variable.dims))


def _surface(vertical: Variable, values: Floats, medium: Medium) -> int | None:
    if len(values) == 1:
        return 0
    if np.isnan(values).all():
        return None
    positive, metres = vertical.text("positive").lower(), _metres(vertical)
    if _pascals(vertical):
        positive = "down"
    elif medium == "wind" and metres and (at := np.isclose(values * metres, _WIND_HEIGHT)).any():
        return int(at.argmax())
    elif (
        np.nanmax(values) <= 0
        or vertical.text("standard_name") == "depth"
        or (not positive and (metres or _is_distance(vertical)))
    ):
        return int(np.nanargmin(np.abs(values)))
    if positive not in ("up", "down"):
        return None
    is_largest = (positive == "up") == (medium == "current")
    return int(np.nanargmax(values) if is_largest else np.nanargmin(values))


def _is_far(vertical: Variable, value: float, medium: Medium) -> bool:
    if pascals := _pascals(vertical):
        return medium == "wind" and value * pascals < _LEAST_PRESSURE
    is_above_the_bed = medium == "current" and vertical.text("positive") == "up" and value > 0
    return abs(value) * _metres(vertical) > _FURTHEST[medium] and not is_above_the_bed


def _is_distance(variable: Variable) -> bool:
    name = variable.name.lower()
    return bool(re.match(r"depth|height|z(lev|_|.?$)", name)) or (
        name.startswith(("lev", "alt", "elev")) and _metres(variable) > 0
    )


def _pascals(variable: Variable) -> float:
    return _PASCALS.get(variable.text("units").lower().removesuffix("s"), 0)


def _metres(variable: Variable) -> float:
    """The size of its unit, or 0 if that is no length."""
    with suppress(InputError):
        return size_of(variable.text("units").lower(), "length")
    return 0


def _items(variable: Variable, dim: str, coordinate: Variable | None) -> list[float | str]:
    if coordinate is None or coordinate.dims != (dim,):
        return list(range(variable.sizes[dim]))
    return list((coordinate.read((dim,)) if coordinate.is_numeric else coordinate.stored({})).flat)


def _same(item: float | str, wanted: float | str) -> bool:
    try:
        one, other = float(item), float(wanted)
    except ValueError:
        return item == wanted
    return abs(one - other) <= min(1e-3 * abs(other), 0.05)  # as it is printed, or closer


def _listed(items: list[float | str]) -> str:
    words = [item if isinstance(item, str) else f"{item:g}" for item in items]
    return ", ".join(words if len(words) <= 12 else [*words[:10], "...", words[-1]])
