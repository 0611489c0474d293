"""Which two variables are the current or the wind, and what they say of their axes."""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from mtd_abm.core.errors import InputError, unknown
from mtd_abm.environment.gridded.dataset import Dataset, Variable
from mtd_abm.environment.gridded.levels import is_at_ten_metres
from mtd_abm.environment.gridded.settings import Components, FileSettings, Medium

Form = Literal["parts", "speed_from", "speed_towards"]

_WATER = "(surface_)?(geostrophic_)?"
_STANDARD_NAMES: dict[Medium, list[tuple[Form, str, str]]] = {
    "current": [
        (
            "parts",
            f"{_WATER}eastward_sea_water_velocity(_assuming_no_tide)?",
            f"{_WATER}northward_sea_water_velocity(_assuming_no_tide)?",
        ),
        (
            "parts",
            "(surface_)?(sea_water_x|x_sea_water)_velocity(_assuming_no_tide)?",
            "(surface_)?(sea_water_y|y_sea_water)_velocity(_assuming_no_tide)?",
        ),
        (
            "speed_towards",
            "sea_water_speed",
            "sea_water_(velocity_)?to_direction|direction_of_sea_water_velocity",
        ),
        ("speed_from", "sea_water_speed", "sea_water_(velocity_)?from_direction"),
    ],
    "wind": [
        ("parts", "eastward_wind", "northward_wind"),
        ("parts", "x_wind|grid_eastward_wind", "y_wind|grid_northward_wind"),
        ("speed_from", "wind_speed", "wind_from_direction"),
        ("speed_towards", "wind_speed", "wind_to_direction"),
    ],
}
# For files with no standard names. Those that are surely east and north come first.
_USUAL_NAMES: dict[Medium, list[tuple[str, str]]] = {
    "current": [
        ("utotal", "vtotal"),
        ("eastward_.*current.*", "northward_.*current.*"),
        ("u_(sur_)?eastward", "v_(sur_)?northward"),
        ("uo", "vo"),
        ("water_u", "water_v"),
        ("u_velocity", "v_velocity"),
        ("uos|ssu|u_sur|sozocrtx", "vos|ssv|v_sur|somecrty"),
        ("vozocrtx|uoce", "vomecrty|voce"),
        ("uogrd.*|u-component_of_current.*", "vogrd.*|v-component_of_current.*"),
    ],
    "wind": [
        ("eastward_wind.*|uwind_eastward", "northward_wind.*|vwind_northward"),
        ("u_?10m?|10u|10_metre_u_wind.*", "v_?10m?|10v|10_metre_v_wind.*"),
        ("ugrd_?10m.*", "vgrd_?10m.*"),
        (
            r"u-component_of_wind_height_above_ground\d*",
            r"v-component_of_wind_height_above_ground\d*",
        ),
        ("uwind|wind_u", "vwind|wind_v"),
    ],
}
_SOMETHING_ELSE = "due_to|barotropic|baroclinic|stokes|bottom|floor|sea_ice|stress|vorticity"
_NO_TIDE = r"no[ _]tid|de-?tid|non-?tid|(without|excluding|minus) (the )?tid"
_TOTAL = r"total|(\+|with|including) ?tid"


class Vector(NamedTuple):
    form: Form
    first: str
    second: str
    """The names of the two parts; or of the speed and the direction."""


def find_vector(datasets: Sequence[Dataset], medium: Medium, keys: FileSettings) -> Vector | None:
    """The best pair among these files' variables, or None if there is no pair."""
    fields = _fields(datasets)
    if keys.variables:
        if not set(keys.variables) <= fields.keys():
            return None
        fields = {name: fields[name] for name in keys.variables}
    ranks: dict[Vector, tuple[int, ...]] = {}
    for vector, order in _pairs(list(fields.values()), medium):
        pair = fields[vector.first], fields[vector.second]
        first, second = (_preference(variable, medium) for variable in pair)
        if first == second or vector.form != "parts":
            unusual = not _has_usual_names(vector, medium)
            ranks.setdefault(vector, (*min(first, second), order, unusual))
    best = [vector for vector, rank in ranks.items() if rank == min(ranks.values())]
    if keys.variables:
        best = best if len(best) == 1 else [Vector("parts", *keys.variables)]
    elif len(best) > 1:
        raise InputError(no_vector(datasets, medium, keys))
    elif best and medium == "current":
        _check_the_tide_is_in(fields[best[0].first], list(fields.values()))
    if best and keys.components in ("speed_from", "speed_towards"):
        if best[0].form == "parts" and not keys.variables:
            raise InputError("name the speed and the direction in 'variables'")
        return best[0]._replace(form=keys.components)
    return best[0] if best else None


def no_vector(datasets: Sequence[Dataset], medium: Medium, keys: FileSettings) -> str:
    names, files = _fields(datasets), ", ".join(dataset.name for dataset in datasets)
    if absent := [name for name in keys.variables or () if name not in names]:
        return f"{files}: {unknown('variable', absent[0], names)}"
    return (
        f"{files}: it isn't clear which two variables are the {medium}; set 'variables' from: "
        f"{', '.join(names)}. If a part is in another file, list both in 'file'"
    )


def stated_axes(variable: Variable) -> Components | None:
    """Whether a part says that it is east or north, or along its grid."""
    # cfgrib calls every wind `eastward_wind`, so GRIB's own flag comes first.
    for key in variable.attrs:
        flag = key.removeprefix("grib_").removeprefix("param_").replace("_", "")
        if flag in ("uvrelativetogrid", "resolutionandcomponentflags"):
            bit = 1 if flag == "uvrelativetogrid" else 8
            return "along_grid" if int(variable.numbers(key)[0]) & bit else "east_north"
        if flag == "vectorcomponentflag":
            return "along_grid" if "grid" in variable.text(key).lower() else "east_north"
    if "grib_gridtype" in variable.attrs:
        return None
    for label in (variable.text("standard_name"), variable.text("long_name"), variable.name):
        words = re.sub(r"[_-]", " ", label.lower())
        if re.search(r"grid (east|north|relative)|along (the )?grid|\b[xyij]\b", words):
            return "along_grid"
        if re.search(r"eastward|northward|earth relative", words):
            return "east_north"
    return None


def _fields(datasets: Sequence[Dataset]) -> dict[str, Variable]:
    return {
        name: variable
        for dataset in datasets
        for name, variable in dataset.variables.items()
        if variable.is_numeric and variable.dims and name not in variable.dims
    }


def _pairs(fields: list[Variable], medium: Medium) -> Iterator[tuple[Vector, int]]:
    """Each pair that could be it, and the place of its kind in the order of preference."""
    standard = {field.name: field.text("standard_name") for field in fields}
    foreign = f"{_SOMETHING_ELSE}|{'wind' if medium == 'current' else 'sea_water'}"
    usual = {name: name.lower() for name in standard if not re.search(foreign, standard[name])}
    roms = {
        field.name: field.name
        for field in fields
        if field.name in usual and {"xi_u", "eta_v"} & {*field.dims}
    }
    kinds: list[tuple[dict[str, str], Form, str, str]] = []
    kinds += [(standard, *kind) for kind in _STANDARD_NAMES[medium]]
    kinds += [(usual, "parts", *names) for names in _USUAL_NAMES[medium]]
    kinds += [(roms, "parts", "u", "v")] if medium == "current" else []
    for order, (labels, form, *patterns) in enumerate(kinds):
        firsts, seconds = (
            [name for name, label in labels.items() if re.fullmatch(pattern, label)]
            for pattern in patterns
        )
        for first, second in itertools.product(firsts, seconds):
            yield Vector(form, first, second), order


def _has_usual_names(vector: Vector, medium: Medium) -> bool:
    return any(
        re.fullmatch(first, vector.first.lower()) and re.fullmatch(second, vector.second.lower())
        for first, second in _USUAL_NAMES[medium]
    )


def _preference(variable: Variable, medium: Medium) -> tuple[bool, ...]:
    """Lower is better: the whole current before a share of it, and the wind at 10 m."""
    if medium == "wind":
        return "gust" in variable.name.lower(), not is_at_ten_metres(variable)
    is_share = _says(variable, _NO_TIDE) or "geostrophic" in variable.text("standard_name")
    return is_share, not _says(variable, _TOTAL)


def _says(variable: Variable, pattern: str) -> bool:
    labels = variable.name, variable.text("standard_name"), variable.text("long_name")
    return any(re.search(pattern, label.lower()) for label in labels)


def _check_the_tide_is_in(chosen: Variable, fields: list[Variable]) -> None:
    tides = [field.name for field in fields if _says(field, "velocity_due_to_tides?$|^[uv]_?tide$")]
    is_total = _says(chosen, _TOTAL) or any(_says(field, _NO_TIDE) for field in fields)
    if tides and (_says(chosen, _NO_TIDE) or not is_total):
        raise InputError(
            f"{chosen.dataset.name}: the tide is apart, in {' and '.join(tides)}, and "
            f"'{chosen.name}' may leave it out. Use a file with the total current (such as "
            "utotal and vtotal), or name the two to use in 'variables'"
        )
