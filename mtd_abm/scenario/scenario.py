"""A scenario: loaded or built, checked once, and then shared by all of its episodes."""

import copy
import dataclasses
import functools
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from mtd_abm.core import limits
from mtd_abm.core.arrays import Shared
from mtd_abm.core.errors import InputError, under, unknown
from mtd_abm.core.files import DataFile, Folder, bundled, read_bytes
from mtd_abm.scenario.cast import Cast
from mtd_abm.scenario.changes import with_change
from mtd_abm.scenario.settings import ScenarioSettings
from mtd_abm.scenario.source import Source
from mtd_abm.scenario.yaml_file import read_yaml
from mtd_abm.world.grid import World
from mtd_abm.world.settings import WorldSettings

Changes = Mapping[str, Any] | Iterable[tuple[str, Any]]
"""Dotted paths and their new values, applied in order."""


@dataclasses.dataclass(frozen=True)
class Draft:
    """A scenario's data before it is checked, and where that came from."""

    data: Any
    name: str
    source: Source
    folder: Folder

    @classmethod
    def read(cls, path: Path) -> "Draft":
        data, lines = read_yaml(read_bytes(path, limits.YAML_BYTES), str(path))
        return cls(data, path.stem, Source(str(path), lines), Folder(path.parent.absolute()))

    def changed(self, changes: Changes) -> "Draft":
        data, source = self.data, self.source
        for path, value in changes.items() if isinstance(changes, Mapping) else changes:
            with source.locating():
                data, key = with_change(data, path, copy.deepcopy(value))
            source = dataclasses.replace(source, changed=(*source.changed, key))
        folder = Folder(self.folder.path, dict(self.folder.files))
        return Draft(data, self.name, source, folder)


class Scenario(Shared):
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
            self._prepare(ScenarioSettings.model_validate(data.data, context=data.folder))

    def _prepare(self, settings: ScenarioSettings) -> None:
        self.settings = settings
        with under("world"):
            self.world = _build_world(settings.world)
        self.cast = Cast(settings, self.world, self.draft.folder)

    @property
    def name(self) -> str:
        return self.draft.name

    @property
    def files(self) -> Mapping[str, DataFile]:
        """The maps and matrices that it read, by the names that it gives them."""
        return self.draft.folder.files

    def replace(self, changes: Changes) -> "Scenario":
        """The same scenario with other values, such as `{"searchers.cutter.speed": 2}`."""
        return Scenario(self.draft.changed(changes))

    def to_dict(self) -> dict[str, Any]:
        """Every key, defaults included, as plain data that builds the same scenario."""
        dumped = self.settings.model_dump(exclude_none=True)
        plain: dict[str, Any] = to_jsonable_python(dumped, fallback=_name_of)
        return plain

    def __getstate__(self) -> tuple[Draft, ScenarioSettings]:
        """Chains are large and quick to build, so only the keys travel to a worker."""
        return self.draft, self.settings

    def __setstate__(self, state: tuple[Draft, ScenarioSettings]) -> None:
        self.draft = state[0]
        self._prepare(state[1])

    def __repr__(self) -> str:
        sections = {name: list(getattr(self.cast, name)) for name in ("targets", "searchers")}
        agents = "; ".join(
            f"{name}: {', '.join(names) or 'none'}" for name, names in sections.items()
        )
        return f"<Scenario {self.name}: {self.world.width} x {self.world.height}; {agents}>"


def load(scenario: str | Path, changes: Changes = ()) -> Scenario:
    """Read a scenario file, or a bundled scenario by name, and apply any changes."""
    return Scenario(Draft.read(find_scenario(scenario)).changed(changes))


def bundled_scenarios() -> dict[str, Path]:
    return {path.stem: path for path in sorted(bundled("scenarios").glob("*.yaml"))}


def find_scenario(scenario: str | Path, folder: Path = Path()) -> Path:
    path, names = folder / scenario, bundled_scenarios()
    if not re.fullmatch(r"[\w-]{1,100}", str(scenario)) or path.is_file():
        return path
    if str(scenario) not in names:
        raise InputError(f"no such file, and an {unknown('bundled scenario', scenario, names)}")
    return names[str(scenario)]


@functools.lru_cache(maxsize=2)
def _build_world(settings: WorldSettings) -> World:
    """Scenarios on the same map share it, and with it the routes already worked out."""
    return settings.build()


def _name_of(value: Any) -> str:
    """What stands in plain data for a part's class or another Python object."""
    return str(getattr(value, "name", value))
