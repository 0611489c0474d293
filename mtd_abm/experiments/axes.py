"""The axes of a study (named cases, design rows, swept values) and what is compared to what."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from mtd_abm.core.errors import InputError, Key, under, unknown
from mtd_abm.core.parts import Part
from mtd_abm.experiments.design import read_design
from mtd_abm.experiments.settings import StudySettings
from mtd_abm.scenario.changes import spelled_as_in


class Choice(NamedTuple):
    """One position along one axis."""

    label: str
    changes: Mapping[str, Any]
    key: Key
    """Where in the study file it is."""
    where: str = ""
    """For a design's row, its file and line."""


Axes = dict[str, list[Choice]]
"""Under `cases`, `design` and each swept path."""
Point = Sequence[Choice]
"""A choice on each axis: one case."""


def find_axes(settings: StudySettings, scenario: Any) -> Axes:
    axes: Axes = {}
    if settings.cases:
        axes["cases"] = [
            Choice(name, changes, ("cases", name)) for name, changes in settings.cases.items()
        ]
    if settings.design:
        with under("design"):
            rows = read_design(settings.design)
        paths = {heading: spelled_as_in(scenario, heading) for heading in rows[0].values}
        axes["design"] = [
            Choice(
                row.name,
                {paths[column]: value for column, value in row.values.items()},
                ("design",),
                row.where,
            )
            for row in rows
        ]
    for path, values in settings.sweep.items():
        short = _shortest_ending(path, list(settings.sweep))
        axes[path] = [
            Choice(f"{short}={shown(value)}", {path: value}, ("sweep", path, number))
            for number, value in enumerate(values)
        ]
    _refuse_clashes(axes)
    return axes


def _refuse_clashes(axes: Axes) -> None:
    earlier: set[str] = set()
    for axis in axes.values():
        labels: set[str] = set()
        for choice in axis:
            if choice.label in labels:
                raise InputError(f"'{choice.label}' is there twice", *choice.key)
            labels.add(choice.label)
        paths = {path for choice in axis for path in choice.changes}
        for path in sorted(paths):
            if lost := [other for other in earlier if f"{other}.".startswith(f"{path}.")]:
                problem = f"this would overrule {min(lost)}, which is set earlier in the study"
                raise InputError(problem, *axis[0].key[:2])
        earlier |= paths


def find_baselines(axes: Axes, points: Sequence[Point], wanted: Any) -> list[int]:
    """For each case, the number of the one that differs from it only in what `wanted` names."""
    numbers = {label_of(point): number for number, point in enumerate(points)}
    if str(wanted) in numbers and wanted is not None:
        return [numbers[str(wanted)]] * len(points)
    fixed = _fixed_choices(axes, wanted)
    return [
        numbers[
            label_of([fixed.get(name, choice) for name, choice in zip(axes, point, strict=True)])
        ]
        for point in points
    ]


def _fixed_choices(axes: Axes, wanted: Any) -> dict[str, Choice]:
    if wanted is None:
        return {name: axes[name][0] for name in (["cases"] if "cases" in axes else axes)}
    swept = [name for name, axis in axes.items() if axis[0].key[0] == "sweep"]
    if not isinstance(wanted, Mapping):
        named = {
            choice.label: {name: choice}
            for name in axes
            if name not in swept
            for choice in axes[name]
        }
        if str(wanted) not in named:
            hint = " For a sweep, give {PATH: VALUE}." if swept else ""
            raise InputError(unknown("case", wanted, named) + hint)
        return named[str(wanted)]
    fixed = {}
    for path, value in wanted.items():
        if path not in swept:
            raise InputError(unknown("swept path", path, swept), path)
        choices = {shown(choice.changes[path]): choice for choice in axes[path]}
        if shown(value) not in choices:
            raise InputError(unknown("swept value", shown(value), choices), path)
        fixed[path] = choices[shown(value)]
    return fixed


def label_of(point: Point) -> str:
    return ", ".join(choice.label for choice in point) or "base"


def shown(value: Any) -> str:
    """A value as a label or a cell of a table shows it."""
    if isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False, default=_plain).replace('"', "")


def _plain(value: Any) -> Any:
    if isinstance(value, Part):
        return {"type": value.name, **value.given()}
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _shortest_ending(path: str, paths: list[str]) -> str:
    """Enough of a path to tell it from the others, and more than just an index."""
    words = path.split(".")
    for length in range(1, len(words)):
        ending = ".".join(words[-length:])
        alike = sum(f".{other}".endswith(f".{ending}") for other in paths)
        if alike == 1 and not words[-length].isdigit():
            return ending
    return path
