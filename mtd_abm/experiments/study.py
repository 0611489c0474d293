"""A study: cases of one scenario, all checked before the first one runs."""

import dataclasses
import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mtd_abm.core import limits
from mtd_abm.core.errors import InputError, Key, under
from mtd_abm.core.files import Folder
from mtd_abm.core.progress import Progress, unwatched
from mtd_abm.core.settings import as_keys
from mtd_abm.engine import SearchModel
from mtd_abm.evaluation.measures import Measure, measures_of
from mtd_abm.evaluation.method import Method, choose_method
from mtd_abm.experiments.axes import Point, find_axes, find_baselines, label_of
from mtd_abm.experiments.settings import StudySettings
from mtd_abm.scenario import Scenario
from mtd_abm.scenario.scenario import Blueprint, Draft, bundled_studies, find_file, find_scenario
from mtd_abm.scenario.source import Source


@dataclass(frozen=True)
class Case:
    number: int
    label: str
    """Unique in the study: the name, and then any swept values."""
    name: str
    varied: dict[str, Any]
    """The values of the design's and the sweep's paths."""
    blueprint: Blueprint
    resolved: dict[str, Any]
    parts: dict[str, type]
    """The class of each, by its kind and name."""
    method: Method
    reason: str
    measures: list[Measure]


class Study:
    """Cases of a scenario to compare. Build one from a study file's keys, or `load` one.

    Args:
        data: The keys that a study file would have.
        name: What to call it in results and messages.
        progress: Is told how many cases are checked, and how many there are.
    """

    def __init__(
        self,
        data: Mapping[str, Any] | Draft,
        name: str = "study",
        progress: Progress = unwatched,
    ) -> None:
        draft = (
            data if isinstance(data, Draft) else Draft(as_keys(data), name, Source(name), Folder())
        )
        self.name, self._draft = draft.name.removesuffix(".study"), draft
        with draft.source.locating():
            self.settings = StudySettings.model_validate(draft.data, context=draft.folder)
            with under("scenario"):
                base = self._base()
            with under("set"):
                base = base.changed(self.settings.shared, draft.folder.path)
            axes = find_axes(self.settings, base.data)
            if (count := math.prod(map(len, axes.values()))) > limits.CASES:
                raise InputError(f"{count:,} cases are more than the limit of {limits.CASES:,}")
            points = list(itertools.product(*axes.values()))
            with under("compare_to"):
                self.baselines = find_baselines(axes, points, self.settings.compare_to)
            self.cases: list[Case] = []
            for point in points:
                self.cases.append(self._check_case(base, point))
                progress(len(self.cases), count)
            del self._last_map

    @classmethod
    def load(
        cls,
        study: str | Path,
        progress: Progress = unwatched,
        **effort: Any,
    ) -> "Study":
        """Read a study, and check its cases.

        Args:
            study: A file, or the name of a bundled study.
            progress: Is told how many cases are checked, and how many there are.
            **effort: `runs`, `within`, `method` or `seed`, to override the file's.
        """
        draft = Draft.read(find_file(study, Path(), "study", bundled_studies()))
        return cls(with_effort(draft, effort), progress=progress)

    @property
    def paths(self) -> list[str]:
        """The paths that the design and the sweep vary."""
        return list(self.cases[0].varied)

    def using(self, model: type[SearchModel] | None) -> "Study":
        """The same study, played by a subclass of the model."""
        return self if model is None else Study(dataclasses.replace(self._draft, model=model))

    @property
    def parts(self) -> set[type]:
        """The classes of the parts of all its cases."""
        return {part for case in self.cases for part in case.parts.values()}

    @property
    def files(self) -> Mapping[str, str]:
        """The hash of the design table, if there is one."""
        return {name: file.sha256 for name, file in self._draft.folder.opened.items()}

    def _base(self) -> Draft:
        scenario, draft = self.settings.scenario, self._draft
        if isinstance(scenario, Scenario):
            return scenario.draft
        if isinstance(scenario, str | Path):
            return Draft.read(find_scenario(scenario, draft.folder.path))
        if not isinstance(scenario, Mapping):
            raise InputError("should be a file, a bundled scenario's name, or keys and values")
        lines = {
            key[1:]: line for key, line in draft.source.lines.items() if key[:1] == ("scenario",)
        }
        return Draft(scenario, self.name, Source(draft.source.name, lines), draft.folder)

    def _check_case(self, base: Draft, point: Point) -> Case:
        label = label_of(point)
        changes = [change for choice in point for change in choice.changes.items()]
        try:
            scenario = Scenario(base.changed(changes, self._draft.folder.path)).using(
                self._draft.model or base.model
            )
            self._last_map = scenario.world  # held, so that the next case can share it
        except InputError as error:
            where = "".join(f" ({choice.where})" for choice in point if choice.where)
            raise InputError(
                f"in case '{label}'{where}: {error}", *_blame(point, str(error))
            ) from None
        named = [choice for choice in point if choice.key[0] != "sweep"]
        return Case(
            len(self.cases),
            label,
            label_of(named or point),
            {
                path: value
                for choice in point
                if choice.key[0] != "cases"
                for path, value in choice.changes.items()
            },
            scenario.blueprint,
            scenario.to_dict(),
            {f"{part.kind} {part.name}": type(part) for part in scenario.parts}
            | ({"model": model} if (model := scenario.draft.model) else {}),
            *choose_method(scenario, self.settings.method),
            measures_of(scenario),
        )


def with_effort(draft: Draft, effort: Mapping[str, Any]) -> Draft:
    """The study with other effort. A given `runs` or `within` replaces either in the file."""
    given = {key: value for key, value in effort.items() if value is not None}
    if given.keys() & {"runs", "within"}:
        given = {"runs": None, "within": None} | given
    return dataclasses.replace(draft.changed(given), folder=draft.folder)


def _blame(point: Point, message: str) -> Key:
    """The place in the study file whose change the message is about, as far as can be told."""
    for choice in reversed(point):
        for path in choice.changes:
            if f" {path}" in message:
                return (*choice.key, path) if choice.key[0] == "cases" else choice.key
    return point[0].key if point and "as changed" in message else ("scenario",)
