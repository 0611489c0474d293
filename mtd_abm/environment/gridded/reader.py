"""Joining the files' parts and times into one series of velocities on the map's cells."""

import functools
import threading
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from typing import NamedTuple

import numpy as np

from mtd_abm.core.arrays import Floats
from mtd_abm.core.errors import InputError, unknown
from mtd_abm.environment.geo import Geo
from mtd_abm.environment.gridded.dataset import Dataset, about, opened
from mtd_abm.environment.gridded.mesh import Complexes
from mtd_abm.environment.gridded.part import Meshes, Part, Slice
from mtd_abm.environment.gridded.rotation import x_axes
from mtd_abm.environment.gridded.settings import Components, FileSettings, Medium
from mtd_abm.environment.gridded.times import spanning, written
from mtd_abm.environment.gridded.vectors import Form, Vector, find_vector, no_vector

_ONE_AT_A_TIME = threading.Lock()
"""The NetCDF library isn't safe in threads, and the console has them."""
_IN_WORDS: dict[Components, str] = {
    "east_north": "east and north",
    "along_grid": "along the grid, turned to east and north",
    "speed_from": "a speed and where it is from",
    "speed_towards": "a speed and where it goes",
}

_Series = dict[float, list[Slice]]
"""For each time, the slices that have it, with the best last."""


class DataUsed(NamedTuple):
    """What was read for one current or wind."""

    medium: Medium
    files: tuple[str, ...]
    variables: tuple[str, ...]
    components: tuple[Components, ...]
    level: str | None
    selected: str | None
    time_variable: str | None
    times: tuple[str, ...]
    """In UTC."""
    steady: bool

    def __str__(self) -> str:
        files = self.files if len(self.files) <= 3 else (self.files[0], "...", self.files[-1])
        when = "no time"
        if self.times:
            span = f"{len(self.times):,} times from {self.times[0]} to " * (len(self.times) > 1)
            when = f"{span}{self.times[-1]} UTC ({self.time_variable})"
        forms = " or ".join(_IN_WORDS[components] for components in self.components)
        facts = (
            f"{', '.join(self.variables)} of {', '.join(files)} ({forms})",
            self.level or "no vertical coordinate",
            self.selected,
            when + ", held steady" * self.steady,
        )
        return "; ".join(filter(None, facts))


def read_velocities(
    keys: FileSettings, medium: Medium, geo: Geo, first: float, last: float
) -> tuple[Floats, Complexes, DataUsed]:
    """The times, in steps, that span `first` to `last`; and each one's grid, in metres a second."""
    assert geo.begins is not None
    begins = geo.begins.timestamp()
    with _ONE_AT_A_TIME, ExitStack() as stack:
        datasets = [stack.enter_context(opened(file)) for file in keys.file or ()]
        if keys.grid_file:
            _lend_grid(stack.enter_context(opened(keys.grid_file)), datasets)
        forms, seconds = _parts(datasets, medium, keys, Meshes(geo))
        _check_selection([*forms, *seconds], keys)
        series = _series(forms), _series(seconds)
        is_steady = bool(keys.steady) or next(iter(forms)).time is None
        times = _times(series, is_steady, begins + first * geo.step, begins + last * geo.step)

        axes = functools.cache(lambda pair: x_axes(pair, keys.components))
        frames = np.empty((len(times), *geo.size), complex)
        used: dict[tuple[Part, Part], Components] = {}
        for number, time in enumerate(times.tolist()):
            (one, x), (other, y) = (_best(slices[time]) for slices in series)
            pair, form = (one, other), forms[one]
            _check_levels(one, other)
            if form == "parts":
                used[pair], (x_axis, other_x_axis) = axes(pair)
                frames[number] = _on_cells(one, x, x_axis) + _on_cells(other, y, 1j * other_x_axis)
            else:
                used[pair], frames[number] = form, _from_speed(pair, x, y, form)
    return (times - begins) / geo.step, frames, _account(medium, keys, used, times, is_steady)


def _lend_grid(grid: Dataset, datasets: Sequence[Dataset]) -> None:
    """Only its horizontal variables: a grid file's own time is not the data's."""
    lent = {
        name: variable
        for name, variable in grid.variables.items()
        if (variable.long_dims or "grid_mapping_name" in variable.attrs)
        and " since " not in variable.text("units")
    }
    for dataset in datasets:
        dataset.variables = lent | dataset.variables


def _parts(
    datasets: Sequence[Dataset], medium: Medium, keys: FileSettings, meshes: Meshes
) -> tuple[dict[Part, Form], list[Part]]:
    """Every file's first parts, each with its form, and second parts. A file may have just one."""
    vectors: dict[Dataset, Vector | None] = {
        source: find_vector([source], medium, keys) for source in datasets
    }
    halves = [dataset for dataset, vector in vectors.items() if vector is None]
    shared = find_vector(halves, medium, keys)
    firsts, seconds = {}, []
    for dataset in datasets:
        vector, variables = vectors[dataset] or shared, dataset.variables
        if vector is None or not variables.keys() & {vector.first, vector.second}:
            raise InputError(no_vector([dataset] if vector else halves, medium, keys))
        if first := variables.get(vector.first):
            firsts[Part(first, medium, keys, meshes, False)] = vector.form
        if second := variables.get(vector.second):
            seconds.append(Part(second, medium, keys, meshes, vector.form != "parts"))
    for parts in (firsts, seconds):
        for part in parts:
            if part.time is None and (len(parts) > 1 or next(iter(firsts)).time or seconds[0].time):
                name = part.variable.dataset.name
                raise InputError(f"{name} has no time, so it can't be one of several")
    return firsts, seconds


def _check_selection(parts: Sequence[Part], keys: FileSettings) -> None:
    names = [
        name
        for part in parts
        for name in (
            *part.variable.dims,
            *(
                companion.name
                for companion in part.variable.companions()
                if len(companion.dims) <= 1
            ),
        )
    ]
    for name in keys.select or ():
        if name not in names:
            raise InputError(f"'select' has an {unknown('dimension', name, names)}")


def _series(parts: Iterable[Part]) -> _Series:
    series: _Series = defaultdict(list)
    for part in parts:
        for item in part.slices():
            series[item.valid].append(item)
    if not series:
        raise InputError("the data have no times")
    for slices in series.values():
        slices.sort(key=lambda item: item.issued)
    return series


def _times(series: Sequence[_Series], is_steady: bool, first: float, last: float) -> Floats:
    one, other = (np.array(sorted(slices)) for slices in series)
    if not is_steady:
        one, other = spanning(one, first, last), spanning(other, first, last)
    elif len(one) > 1:
        raise InputError(f"'steady' is for a file with one time, and these data have {len(one):,}")
    if len(odd := np.setxor1d(one, other)):
        raise InputError(f"only one of the two variables has data for {written(odd[0])}")
    return one


def _best(slices: list[Slice]) -> tuple[Part, Floats]:
    """The newest forecast that has any data near the map."""
    parts = {
        (piece.part.variable.name, piece.part.level and piece.part.level.value): piece.part
        for piece in slices
    }
    if len(parts) > 1:
        files = " and ".join(part.variable.dataset.name for part in parts.values())
        raise InputError(
            f"{files} have different variables or levels for {written(slices[0].valid)}; list "
            "only one of them in 'file'"
        )
    for item in reversed(slices):
        if not np.isnan(values := item.part.read(item.index_of)).all():
            break
    return item.part, values


def _check_levels(one: Part, other: Part) -> None:
    if one.level and other.level and not np.isclose(one.level.value, other.level.value, 0.01):
        raise InputError(
            f"'{one.variable.name}' is at {one.level} and '{other.variable.name}' at "
            f"{other.level}; choose one level for both in 'select'"
        )


def _on_cells(part: Part, values: Floats | Complexes, axis: Complexes) -> Complexes:
    mesh = part.located[1]
    with about(part.variable.dataset):
        return mesh.on_cells(mesh.filled(values) * axis)


def _from_speed(pair: tuple[Part, Part], speed: Floats, bearing: Floats, form: Form) -> Complexes:
    mesh, other = (part.located[1] for part in pair)
    if mesh is not other:
        raise InputError("the speed and the direction are on different grids; save them on one")
    velocity = 1j * speed * np.exp(-1j * bearing) * (1 if form == "speed_towards" else -1)
    return _on_cells(pair[0], np.where(speed == 0, 0, velocity), mesh.east)


def _account(
    medium: Medium,
    keys: FileSettings,
    used: dict[tuple[Part, Part], Components],
    times: Floats,
    is_steady: bool,
) -> DataUsed:
    def distinct(words: Iterable[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(words))

    parts = [part for pair in used for part in pair]
    levels = [part.level for part in parts if part.level]
    time_names = distinct(part.time.name for part in parts if part.time)
    others = [
        f"{name} {value if isinstance(value, str) else format(value, 'g')}"
        for name, value in (keys.select or {}).items()
        if all(name != level.name for level in levels)
    ]
    return DataUsed(
        medium,
        distinct(part.variable.dataset.name for part in parts),
        distinct(part.variable.name for part in parts),
        tuple(dict.fromkeys(used.values())),
        ", ".join(distinct(map(str, levels))) or None,
        ", ".join(others) or None,
        ", ".join(time_names) or None,
        tuple(map(written, times)) if time_names else (),
        is_steady,
    )
