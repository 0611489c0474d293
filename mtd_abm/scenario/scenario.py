"""A scenario: loaded or built, checked once, and then shared by all of its episodes."""

import copy
import dataclasses
import functools
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from pydantic_core import to_jsonable_python

from mtd_abm.core import limits
from mtd_abm.core.arrays import Shared
from mtd_abm.core.display import Displayed
from mtd_abm.core.errors import InputError, under, unknown
from mtd_abm.core.files import DataFile, Folder, Relative, bundled, read_bytes
from mtd_abm.core.units import reading_with
from mtd_abm.environment.geo import Geo
from mtd_abm.environment.grid import Frame, World
from mtd_abm.environment.gridded import DataUsed
from mtd_abm.environment.settings import WorldSettings
from mtd_abm.motion import Ensemble
from mtd_abm.scenario.cautions import cautions
from mtd_abm.scenario.changes import with_change
from mtd_abm.scenario.compiled import CompiledScenario
from mtd_abm.scenario.frame import read_frame
from mtd_abm.scenario.settings import ScenarioSettings
from mtd_abm.scenario.source import Source
from mtd_abm.scenario.yaml_file import read_yaml

Changes = Mapping[str, Any] | Iterable[tuple[str, Any]]
"""Dotted paths and their new values, applied in order."""


@dataclasses.dataclass(frozen=True)
class Draft:
    """A scenario's data before it is checked, and where that came from."""

    data: Any
    name: str
    source: Source
    folder: Folder
    finer: tuple[int, int] = (1, 1)
    """How many times smaller its cells and its steps are to be than it says."""
    model: type | None = None
    """The subclass of the model that plays it, if one was given."""

    @classmethod
    def read(cls, path: Path) -> "Draft":
        data, lines = read_yaml(read_bytes(path, limits.YAML_BYTES), str(path))
        return cls(data, path.stem, Source(str(path), lines), Folder(path.parent.absolute()))

    def changed(self, changes: Changes, written_in: Path | None = None) -> "Draft":
        """Files that the changes name are relative to `written_in`, or the working folder."""
        data, source = self.data, self.source
        for path, value in changes.items() if isinstance(changes, Mapping) else changes:
            with source.locating():
                data, key = with_change(
                    data, path, Relative.throughout(copy.deepcopy(value), written_in or Path.cwd())
                )
            source = dataclasses.replace(source, changed=(*source.changed, key))
        folder = dataclasses.replace(self.folder, opened={})
        return dataclasses.replace(self, data=data, source=source, folder=folder)


class Blueprint(NamedTuple):
    """A checked scenario without its dynamics, which are large and quick to build again."""

    draft: Draft
    settings: ScenarioSettings
    geo: Geo | None
    data_used: tuple[DataUsed, ...] = ()

    def build(self) -> "Scenario":
        scenario = Scenario.__new__(Scenario)
        scenario.draft = self.draft
        scenario._prepare(self.settings, self.geo)
        return scenario


class Scenario(Shared, Displayed):
    """A checked scenario. Build one from the keys that a file would have, or `load` one.

    It never changes: `replace` returns another.
    """

    def __init__(self, data: Mapping[str, Any] | Draft, name: str = "scenario") -> None:
        if not isinstance(data, Draft):
            data = Draft(copy.deepcopy(data), name, Source(name), Folder())
        self.draft = data
        with data.source.locating():
            if not data.data:
                raise InputError("it is empty; `mtd-abm new` writes one to start from")
            with reading_with(geo := read_frame(data.data, data.finer)):
                settings = ScenarioSettings.model_validate(data.data, context=data.folder)
            self._prepare(settings, geo)

    def _prepare(self, settings: ScenarioSettings, geo: Geo | None) -> None:
        self.settings = settings
        with under("world"):
            self.world = _build_world(settings.world, Frame(geo, settings.steps))
        with reading_with(geo):
            self.compiled = CompiledScenario(settings, self.world, self.draft.folder)

    @property
    def name(self) -> str:
        return self.draft.name

    @property
    def files(self) -> Mapping[str, DataFile]:
        """The maps and matrices that it read, by the names that it gives them."""
        return self.draft.folder.opened

    @property
    def cautions(self) -> list[str]:
        """Sentences about keys that are valid, but have no effect here or an unlikely one."""
        return list(cautions(self.settings, self.world, self.compiled))

    @property
    def data_used(self) -> tuple[DataUsed, ...]:
        """The variables, level and times of each current and wind that it read from files."""
        return tuple(
            dict.fromkeys(
                used
                for _, dynamics in self.compiled.motions
                if isinstance(dynamics, Ensemble)
                for voyage in dynamics.source.voyages
                for used in voyage.data_used
            )
        )

    @functools.cached_property
    def already_searched(self) -> dict[str, float]:
        """For each target, the chance that the `flown` searches had, by its pattern of life."""
        patterns = (
            {name: spec.pattern for name, spec in self.compiled.targets.items()}
            if self.compiled.flown
            else {}
        )
        return {
            name: 1 - it.unseen_by_anyone().unfound
            for name, it in patterns.items()
            if isinstance(it, Ensemble)
        }

    def replace(self, changes: Changes) -> "Scenario":
        """The same scenario with other values, such as `{"searchers.cutter.speed": 2}`."""
        return Scenario(self.draft.changed(changes))

    def refined(self, cells: int = 1, steps: int = 1) -> "Scenario":
        """The same scenario in real units, with its cells or its steps so many times smaller."""
        if self.world.geo is None:
            raise InputError(
                "only real units can be refined; on a plain grid the cells are the model"
            )
        return Scenario(dataclasses.replace(self.draft.changed(()), finer=(cells, steps)))

    def to_dict(self) -> dict[str, Any]:
        """Every key, defaults included, as plain data that builds the same scenario."""
        dumped = self.settings.model_dump(exclude_none=True)
        plain: dict[str, Any] = to_jsonable_python(dumped, fallback=_name_of)
        return plain

    @property
    def blueprint(self) -> Blueprint:
        return Blueprint(self.draft, self.settings, self.world.geo, self.data_used)

    def __reduce__(self) -> tuple[Any, ...]:
        return Blueprint.build, (self.blueprint,)

    def __repr__(self) -> str:
        sections = {name: list(getattr(self.compiled, name)) for name in ("targets", "searchers")}
        agents = "; ".join(
            f"{name}: {', '.join(names) or 'none'}" for name, names in sections.items()
        )
        return f"<Scenario {self.name}: {self.world.width} x {self.world.height}; {agents}>"


def load(scenario: str | Path, changes: Changes = ()) -> Scenario:
    """Read a scenario file, or a bundled scenario by name, and apply any changes."""
    return Scenario(Draft.read(find_scenario(scenario)).changed(changes))


def loaded(scenario: Scenario | str | Path) -> Scenario:
    return scenario if isinstance(scenario, Scenario) else load(scenario)


def bundled_scenarios() -> dict[str, Path]:
    return _bundled("*.yaml")


def bundled_studies() -> dict[str, Path]:
    return _bundled("studies/*.yaml")


def _bundled(pattern: str) -> dict[str, Path]:
    return {path.stem: path for path in sorted(bundled("scenarios").glob(pattern))}


def find_scenario(scenario: str | Path, folder: Path = Path()) -> Path:
    return find_file(scenario, folder, "scenario", bundled_scenarios())


def find_file(name: str | Path, folder: Path, kind: str, bundle: Mapping[str, Path]) -> Path:
    """The user's own file if there is one or the name looks like a path, else the bundled one."""
    path = folder / str(name).replace("\\", "/")
    if not re.fullmatch(r"[\w-]{1,100}", str(name)) or path.is_file():
        return path
    if str(name) not in bundle:
        raise InputError(f"no such file, and an {unknown(f'bundled {kind}', name, bundle)}")
    return bundle[str(name)]


@functools.lru_cache(maxsize=2)
def _build_world(settings: WorldSettings, frame: Frame) -> World:
    """Scenarios on the same map share it, and with it the routes already worked out."""
    return settings.build(frame)


def _name_of(value: Any) -> str:
    """What stands in plain data for a part's class or another Python object."""
    return str(getattr(value, "name", value))
