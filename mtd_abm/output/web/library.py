"""The scenarios that the console may open, and the files that they may name."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mtd_abm.core import limits
from mtd_abm.core.errors import InputError, unknown
from mtd_abm.core.files import Folder, bundled
from mtd_abm.environment.maps import as_drawing
from mtd_abm.scenario import yaml_file
from mtd_abm.scenario.scenario import Draft, Scenario, bundled_scenarios, find_scenario
from mtd_abm.scenario.source import Source
from mtd_abm.scenario.yaml_file import read_yaml

_LONGEST_DRAWING = 1_000_000


class Library:
    """The bundled scenarios, and those in the folder of the one that the console was started on."""

    def __init__(self, first: str | Path, plugins: Sequence[Path] = ()) -> None:
        self.options = [word for plugin in plugins for word in ("--plugin", str(plugin.resolve()))]
        """What the command line needs to run these scenarios."""
        path = find_scenario(first).resolve()
        self.first = path.stem
        self._paths = bundled_scenarios()
        self._roots = tuple({bundled("scenarios").resolve(), path.parent})
        if path not in map(Path.resolve, self._paths.values()):
            beside = sorted(
                file for file in path.parent.iterdir() if file.suffix.lower() in (".yaml", ".yml")
            )
            self._paths = {file.name: file for file in (*beside, path)} | self._paths
            self.first = path.name

    @property
    def names(self) -> list[str]:
        return list(self._paths)

    def read(self, name: str) -> Scenario:
        folder = self._folder(name)
        data, lines = read_yaml(
            folder.open(self._paths[name].name, limits.YAML_BYTES).content, name
        )
        if isinstance(data, dict) and "scenario" in data:
            raise InputError(f"{name} is a study; the console opens scenarios")
        return Scenario(
            Draft(data, self._paths[name].stem, Source(name, lines), self._folder(name))
        )

    def build(self, name: str, data: Any) -> Scenario:
        """Edited data, whose files are looked for where those of the named scenario are."""
        folder = self._folder(name)
        return Scenario(Draft(data, self._paths[name].stem, Source(name), folder))

    def _folder(self, name: str) -> Folder:
        if name not in self._paths:
            raise InputError(unknown("scenario", name, self._paths))
        return Folder(self._paths[name].parent, roots=self._roots)


def as_yaml(scenario: Scenario, options: str) -> str:
    """It runs from any folder: its map is drawn into it, and other files are named in full."""
    data = dict(scenario.draft.data)
    water = scenario.world.water
    if "map" in data["world"] and water.size <= _LONGEST_DRAWING:
        rest = {key: value for key, value in data["world"].items() if key != "map"}
        data["world"] = rest | {"drawing": as_drawing(water)}
    folder = scenario.draft.folder
    paths = {file.name: str(path.resolve()) for path, file in folder.read.items()}
    heading = f"# To get the console's figures: mtd-abm evaluate THIS_FILE {options}"
    return f"{heading}\n{yaml_file.as_yaml(data, paths)}"
