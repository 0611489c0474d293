"""A scenario: loaded or built, checked once, and then shared by all of its episodes."""

import copy
import dataclasses
import functools
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from pydantic_core import to_jsonable_python

from mtd_abm.core import limits
from mtd_abm.core.arrays import Shared
from mtd_abm.core.display import Displayed
from mtd_abm.core.errors import InputError, under, unknown
from mtd_abm.core.files import DataFile, Folder, Relative, bundled, read_bytes
from mtd_abm.core.fingerprints import fingerprint
from mtd_abm.core.parts import Part, without_objects
from mtd_abm.core.saving import save
from mtd_abm.core.settings import as_keys
from mtd_abm.core.units import reading_with
from mtd_abm.core.validation import validating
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
from mtd_abm.scenario.variants import check_paths, checked_events
from mtd_abm.scenario.yaml_file import as_yaml, read_yaml

_MOST_VARIANTS = 64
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
                    data,
                    path,
                    Relative.throughout(copy.deepcopy(as_keys(value)), written_in or Path.cwd()),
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
    classes: tuple[type[Part], ...] = ()
    """Of all its parts. An event may name one, so on a worker each has to be registered."""

    def build(self) -> "Scenario":
        for part in self.classes if self.settings.events else ():
            if part.name not in part.registered():
                part.register()
        scenario = Scenario.__new__(Scenario)
        scenario.draft = self.draft
        scenario._prepare(self.settings, self.geo)
        return scenario


class Scenario(Shared, Displayed):
    """A checked scenario. It never changes: `replace` returns another.

    Args:
        data: The keys that a file would have, or a `ScenarioSettings`.
        name: What results call it.
        **keys: More keys, such as `steps="6 h"`. Any value may be an object, such as `Gaussian`.
    """

    def __init__(
        self,
        data: Mapping[str, Any] | ScenarioSettings | Draft | None = None,
        name: str = "scenario",
        **keys: Any,
    ) -> None:
        if not isinstance(data, Draft):
            given = {**as_keys(data or {}), **keys} if keys else data
            data = Draft(copy.deepcopy(as_keys(given)), name, Source(name), Folder())
        self.draft = data
        with data.source.locating():
            if not data.data:
                raise InputError("it is empty; `mtd-abm new` writes one to start from")
            with reading_with(geo := read_frame(data.data, data.finer)):
                settings = ScenarioSettings.model_validate(data.data, context=data.folder)
            self._prepare(settings, geo)

    def _prepare(
        self, settings: ScenarioSettings, geo: Geo | None, original: "Scenario | None" = None
    ) -> None:
        self.settings, self._original = settings, original
        self._variants: dict[str, Scenario] = {}
        with under("world"):
            self.world = _build_world(settings.world, Frame(geo, settings.steps))
        with reading_with(geo):
            self.compiled: CompiledScenario = CompiledScenario(
                settings, self.world, self.draft.folder, original.compiled if original else None
            )
        self.parts: list[Part] = [*self.compiled.parts, *(() if original else checked_events(self))]
        """All its components, with any that an event brings in."""

    def varied(self, changes: Mapping[str, Any]) -> "Scenario":
        """As it is once an episode has had these changes. It shares all that it can."""
        check_paths(changes)
        original = self._original or self
        draft = self.draft.changed(changes, self.draft.folder.path)
        variants, key = original._variants, fingerprint(without_objects(draft.data))
        if (variant := variants.pop(key, None)) is None:
            variant = Scenario.__new__(Scenario)
            variant.draft = dataclasses.replace(draft, folder=original.draft.folder)
            with validating(), reading_with(geo := original.world.geo):
                variant._prepare(
                    ScenarioSettings.model_validate(draft.data, context=variant.draft.folder),
                    geo,
                    original,
                )
        if len(variants) >= _MOST_VARIANTS:
            del variants[next(iter(variants))]
        return variants.setdefault(key, variant)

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
            name: 1 - pattern.unseen_by_anyone().unfound
            for name, pattern in patterns.items()
            if isinstance(pattern, Ensemble)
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

    def save(self, path: str | Path, overwrite: bool = False) -> None:
        """Write it as YAML, with its units as they were given. `load` reads it back.

        Args:
            path: The file. Data files are named relative to it, if they are in its folder.
            overwrite: Whether to replace a file that is there.
        """
        folder, names = Path(path).resolve().parent, {}
        opened = [
            (Path(name), file) for name, file in self.files.items()
        ]  # by an object, from here
        for place, file in (*opened, *self.draft.folder.read.items()):
            place = place.resolve()
            names[file.name] = str(
                place.relative_to(folder) if place.is_relative_to(folder) else place
            )
        save(path, as_yaml(self.draft.data, names).encode(), overwrite)

    def using(self, model: type | None) -> "Scenario":
        """The same scenario, played by a subclass of `SearchModel`."""
        if model is None:
            return self
        twin = Scenario.__new__(Scenario)
        vars(twin).update(vars(self), draft=dataclasses.replace(self.draft, model=model))
        return twin

    def to_dict(self) -> dict[str, Any]:
        """Every key, defaults included, as plain data that builds the same scenario."""
        dumped = self.settings.model_dump(exclude_none=True)
        plain: dict[str, Any] = to_jsonable_python(dumped, fallback=_name_of)
        return plain

    @property
    def blueprint(self) -> Blueprint:
        return Blueprint(
            self.draft,
            self.settings,
            self.world.geo,
            self.data_used,
            tuple(dict.fromkeys(map(type, self.parts))),
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Blueprint.build, (self.blueprint,)

    def __repr__(self) -> str:
        sections = {name: list(getattr(self.compiled, name)) for name in ("targets", "searchers")}
        agents = "; ".join(
            f"{name}: {', '.join(names) or 'none'}" for name, names in sections.items()
        )
        return f"<Scenario {self.name}: {self.world.width} x {self.world.height}; {agents}>"


def load(scenario: str | Path, changes: Changes = ()) -> Scenario:
    """Read a scenario file, or a bundled scenario by name, and apply any changes.

    Args:
        scenario: A path, or a name that `mtd-abm list` shows.
        changes: New values by dotted path, such as `{"searchers.cutter.speed": "20 kn"}`.
    """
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


_worlds: WeakValueDictionary[tuple[WorldSettings, Frame], World] = WeakValueDictionary()


def _build_world(settings: WorldSettings, frame: Frame) -> World:
    """Scenarios on the same map share it, and with it the routes already worked out."""
    return _worlds.get((settings, frame)) or _worlds.setdefault(
        (settings, frame), settings.build(frame)
    )


def _name_of(value: Any) -> str:
    """What stands in plain data for a part's class or another Python object."""
    return str(getattr(value, "name", value))
