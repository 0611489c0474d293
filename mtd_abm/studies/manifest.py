"""What a study folder's runs were made from, and whether another study may add to them."""

import importlib.metadata
import json
import platform
from collections.abc import Iterator, Mapping
from typing import Any

from mtd_abm.core.errors import InputError, Key
from mtd_abm.core.files import DataFile
from mtd_abm.studies.study import Case, Study

FORMAT = "mtd_abm study folder"
FORMAT_VERSION = 2
"""Version 1 has the same layout, but its runs moved anything with a speed from cell to cell."""
_OTHER_IN_VERSION_1 = frozenset(
    {"exposed_in_port", "keeps_out", "flown", "fade", "spell", "tolerance", "drifts"}
    | {"position_error", "heading", "patience", "spread", "later", "look_ahead"}
)
"""Keys that version 1 lacked, or had another default for."""
_LIBRARIES = ("mtd_abm", "mesa", "numpy", "scipy", "numba", "scikit-fmm", "pyarrow")

Manifest = dict[str, Any]


def describe(study: Study) -> tuple[Manifest, dict[str, DataFile]]:
    """The manifest, and the input files that it refers to, by hash."""
    inputs: dict[str, DataFile] = {}
    versions = {name: importlib.metadata.version(name) for name in _LIBRARIES}
    manifest = {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        "name": study.name,
        "description": study.settings.description,
        "seed": study.settings.seed,
        "runs": study.settings.runs,
        "within": study.settings.within,
        "design": study.files,
        "environments": [{"python": platform.python_version(), **versions}],
        "cases": [_describe_case(case, inputs) for case in study.cases],
    }
    return manifest, inputs


def _describe_case(case: Case, inputs: dict[str, DataFile]) -> dict[str, Any]:
    scenario, files = dict(case.resolved), dict(case.blueprint.draft.folder.opened)
    world = scenario["world"] = dict(scenario["world"])
    if drawing := world.pop("drawing", None):  # it may be large, and is stored once for all cases
        world["map"] = "(drawing).txt"
        files[world["map"]] = DataFile(world["map"], drawing.encode())
    hashes = {name: file.sha256 for name, file in files.items()}
    inputs |= {hashes[name]: file for name, file in files.items()}
    return {
        "label": case.label,
        "method": case.method,
        "scenario": scenario,
        "files": hashes,
        "plugins": case.plugins,
    }


def parse(content: bytes, where: str) -> Manifest:
    try:
        manifest: Manifest = json.loads(content)
        ours, version = manifest["format"] == FORMAT, int(manifest["version"])
    except (ValueError, KeyError, TypeError):
        ours, version = False, 0
    if not ours:
        raise InputError(f"{where} is not the manifest of an mtd_abm study")
    if version > FORMAT_VERSION:
        raise InputError(f"{where}: a study folder of version {version} needs a newer mtd_abm")
    return manifest


def is_earlier(manifest: Manifest) -> bool:
    """Whether the runs are of a model that has been replaced, so that none may be added."""
    return int(manifest["version"]) < FORMAT_VERSION


def first_difference(stored: Manifest, new: Manifest, study: Study) -> str | None:
    """What has changed that could change a run. Effort and descriptions can't."""
    if stored["seed"] != new["seed"]:
        return f"its seed is {stored['seed']}, not {new['seed']}"
    if [case["label"] for case in stored["cases"]] != [case["label"] for case in new["cases"]]:
        return "its cases are others"
    for before, after, case in zip(stored["cases"], new["cases"], study.cases, strict=True):
        for path in _differing_paths(before, after, ()):
            if not (is_earlier(stored) and _comes_of_the_release(path, case)):
                key = ".".join(map(str, path)).removeprefix("scenario.")
                return f"{key} differs in case '{case.label}'"
    return None


def _comes_of_the_release(path: Key, case: Case) -> bool:
    """Whether a difference from version 1 lies in something that the study leaves unsaid."""
    written: Any = {"scenario": case.blueprint.draft.data}
    for key in path:
        written = _entries(written).get(key)
    return path == ("method",) or (path[-1] in _OTHER_IN_VERSION_1 and written is None)


def _entries(value: Any) -> Mapping[Any, Any]:
    if isinstance(value, list | tuple):
        return dict(enumerate(value))
    return value if isinstance(value, Mapping) else {}


def _differing_paths(before: Any, after: Any, path: Key) -> Iterator[Key]:
    if before == after or path == ("scenario", "description"):
        return
    old, new = _entries(before), _entries(after)
    if not any(isinstance(it, Mapping) for it in (after, *new.values())) or not old:
        yield path
        return
    for key in {**old, **new}:
        yield from _differing_paths(old.get(key), new.get(key), (*path, key))
