"""What a study folder's runs were made from, and whether another study may add to them."""

import importlib.metadata
import json
import platform
from collections.abc import Mapping
from typing import Any

from mtd_abm.core.errors import InputError
from mtd_abm.core.files import DataFile
from mtd_abm.studies.study import Case, Study

FORMAT = "mtd_abm study folder"
FORMAT_VERSION = 1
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


def first_difference(stored: Manifest, new: Manifest) -> str | None:
    """What has changed that could change a run. Effort and descriptions can't."""
    if stored["seed"] != new["seed"]:
        return f"its seed is {stored['seed']}, not {new['seed']}"
    if [case["label"] for case in stored["cases"]] != [case["label"] for case in new["cases"]]:
        return "its cases are others"
    for before, after in zip(stored["cases"], new["cases"], strict=True):
        if (path := _differing_path(before, after, ())) is not None:
            return f"{'.'.join(path).removeprefix('scenario.')} differs in case '{after['label']}'"
    return None


def _differing_path(before: Any, after: Any, path: tuple[str, ...]) -> tuple[str, ...] | None:
    if path == ("scenario", "description"):
        return None
    if not (isinstance(before, Mapping) and isinstance(after, Mapping)):
        return None if before == after else path
    for key in {**before, **after}:
        if found := _differing_path(before.get(key), after.get(key), (*path, key)):
            return found
    return None
