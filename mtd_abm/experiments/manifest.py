"""What a study folder's runs were made from, and whether another study may add to them."""

import hashlib
import importlib.metadata
import json
import platform
from collections.abc import Iterator, Mapping
from typing import Any

from mtd_abm.core.errors import InputError, Key
from mtd_abm.core.files import DataFile
from mtd_abm.core.fingerprints import model_fingerprint
from mtd_abm.core.plugins import part_fingerprint
from mtd_abm.experiments.study import Case, Study

FORMAT = "mtd_abm study folder"
FORMAT_VERSION = 2
"""Version 1 has the same layout, without the checksums or the model."""
_OTHER_IN_VERSION_1 = frozenset(
    {"exposed_in_port", "keeps_out", "flown", "fade", "spell", "tolerance", "drifts"}
    | {"position_error", "heading", "patience", "spread", "later", "look_ahead"}
)
"""Keys that version 1 lacked, or had another default for."""
_LIBRARIES = ("mtd_abm", "mesa", "numpy", "scipy", "numba", "scikit-fmm", "pyarrow")
_DAMAGED = "is damaged. If so, delete it: the same study writes it again, and keeps its runs"

Manifest = dict[str, Any]


def describe(study: Study) -> tuple[Manifest, dict[str, DataFile]]:
    """The manifest, and the input files that it refers to, by hash."""
    inputs: dict[str, DataFile] = {}
    versions = {name: importlib.metadata.version(name) for name in _LIBRARIES}
    plugins: dict[type, str | None] = {part: part_fingerprint(part) for part in study.parts}
    manifest = {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        "model": model_fingerprint(),
        "name": study.name,
        "description": study.settings.description,
        "seed": study.settings.seed,
        "runs": study.settings.runs,
        "within": study.settings.within,
        "design": study.files,
        "environments": [{"python": platform.python_version(), **versions}],
        "cases": [_describe_case(case, inputs, plugins) for case in study.cases],
    }
    return manifest, inputs


def _describe_case(
    case: Case, inputs: dict[str, DataFile], plugins: Mapping[type, str | None]
) -> dict[str, Any]:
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
        "plugins": {name: plugins[part] for name, part in case.parts.items() if plugins[part]},
    }


def sealed(manifest: Manifest) -> bytes:
    """The file, with its checksum."""
    return json.dumps(manifest | {"checksum": _digest(manifest)}, indent=1).encode()


def identity_of(manifest: Manifest, case: int) -> str:
    """A hash of all that makes the runs of one case."""
    described = manifest["cases"][case]
    scenario = described["scenario"] | {"description": None}
    return _digest([manifest["model"], manifest["seed"], described | {"scenario": scenario}])


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def parse(content: bytes, where: str) -> Manifest:
    try:
        manifest: Manifest = json.loads(content)
        ours, version = manifest["format"] == FORMAT, int(manifest["version"])
    except (ValueError, KeyError, TypeError):
        ours, version = False, 0
    if not ours:
        raise InputError(f"{where} is not the manifest of an mtd_abm study, or {_DAMAGED}")
    if version > FORMAT_VERSION:
        raise InputError(f"{where}: a study folder of version {version} needs a newer mtd_abm")
    has_checksum = version > 1 or "checksum" in manifest
    if has_checksum and manifest.pop("checksum", None) != _digest(manifest):
        raise InputError(f"{where} has been changed, or {_DAMAGED}")
    return manifest


def is_earlier(manifest: Manifest) -> bool:
    """Whether the runs are of another version's model, so that none may be added."""
    return manifest.get("model") != model_fingerprint()


def first_difference(stored: Manifest, new: Manifest, study: Study) -> str | None:
    """What has changed that could change a run. Effort and descriptions can't."""
    if stored["seed"] != new["seed"]:
        return f"its seed is {stored['seed']}, not {new['seed']}"
    if [case["label"] for case in stored["cases"]] != [case["label"] for case in new["cases"]]:
        return "its cases are others"
    for before, after, case in zip(stored["cases"], new["cases"], study.cases, strict=True):
        for path in _differing_paths(before, after, ()):
            if not (
                is_earlier(stored) and _comes_of_the_release(path, stored["version"], before, case)
            ):
                key = ".".join(map(str, path)).removeprefix("scenario.")
                return f"{key} differs in case '{case.label}'"
    return None


def _comes_of_the_release(path: Key, version: int, stored: Any, case: Case) -> bool:
    """Whether a difference from another version lies in something that the study leaves unsaid."""
    written: Any = {"scenario": case.blueprint.draft.data}
    for key in path:
        is_new = key not in _entries(stored)
        written, stored = _entries(written).get(key), _entries(stored).get(key)
    if version == 1 and path[0] == "plugins":  # they were hashed in another way
        return True
    is_other = is_new or (version == 1 and path[-1] in _OTHER_IN_VERSION_1)
    return path == ("method",) or (path[0] == "scenario" and is_other and written is None)


def _entries(value: Any) -> Mapping[Any, Any]:
    if isinstance(value, list | tuple):
        return dict(enumerate(value))
    return value if isinstance(value, Mapping) else {}


def _differing_paths(before: Any, after: Any, path: Key) -> Iterator[Key]:
    if before == after or path == ("scenario", "description"):
        return
    old, new = _entries(before), _entries(after)
    if not any(isinstance(value, Mapping) for value in (after, *new.values())) or not old:
        yield path
        return
    for key in {**old, **new}:
        yield from _differing_paths(old.get(key), new.get(key), (*path, key))
