"""Loading users' own parts. Only a command-line option or an installed package does this."""

import functools
import hashlib
import importlib.metadata
import sys
import traceback
import types
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from weakref import WeakKeyDictionary

import cloudpickle

from mtd_abm.core.errors import InputError
from mtd_abm.core.files import read_bytes
from mtd_abm.core.fingerprints import fingerprint

ENTRY_POINT_GROUP = "mtd_abm.plugins"
_before_use: WeakKeyDictionary[type, dict[str, str]] = WeakKeyDictionary()


def load_plugin(file: str | Path) -> None:
    """Run a Python file, which registers the parts that it defines.

    Args:
        file: The path of the file.
    """
    path = Path(file).resolve()
    source = read_bytes(Path(file))
    module = types.ModuleType(f"mtd_plugin_{hashlib.sha256(bytes(path)).hexdigest()[:12]}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    # Workers may be on other machines, so the classes travel with the work.
    cloudpickle.register_pickle_by_value(module)
    try:
        exec(compile(source, path, "exec", dont_inherit=True), module.__dict__)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(path)]
        where = f"{file}{lines[-1] if lines else ''}"
        raise InputError(f"{where}: {type(error).__name__}: {error}") from error


def part_fingerprint(part: type) -> str | None:
    """Of a user's own part, even if it was installed. None for one of ours."""
    packages = {ancestor.__module__.partition(".")[0] for ancestor in part.__mro__}
    if part.__module__.startswith("mtd_abm."):
        return None
    now = fingerprint(part, packages - {"mtd_abm", "mesa", "pydantic", "abc", "builtins", "typing"})
    return _before_use.get(part, {}).get(now, now)


@contextmanager
def unchanged_by_use(parts: Iterable[type]) -> Iterator[None]:
    """What running does to a part, such as filling a cache, doesn't make it another."""
    before = {part: known for part in set(parts) if (known := part_fingerprint(part))}
    try:
        yield
    finally:
        for part, known in before.items():
            _before_use.pop(part, None)
            _before_use[part] = {part_fingerprint(part) or known: known}


@functools.cache
def load_entry_points() -> None:
    for entry in importlib.metadata.entry_points(group=ENTRY_POINT_GROUP):
        try:
            entry.load()
        except Exception as error:
            raise InputError(f"the installed plug-in '{entry.name}' failed: {error!r}") from error
