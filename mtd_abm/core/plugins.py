"""Loading users' own parts. Only a command-line option or an installed package does this."""

import functools
import hashlib
import importlib.metadata
import inspect
import itertools
import sys
import traceback
import types
from pathlib import Path

import cloudpickle

from mtd_abm.core.errors import InputError
from mtd_abm.core.files import read_bytes

ENTRY_POINT_GROUP = "mtd_abm.plugins"


def load_plugin(file: str | Path) -> None:
    """Run a Python file, which registers the parts that it defines."""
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


def source_digest(part: type) -> str | None:
    """A hash of the code behind a user's own part, or None for one of ours."""
    digest, foreign = hashlib.sha256(), False
    for ancestor in itertools.takewhile(lambda it: not _is_ours(it), part.__mro__):
        foreign, module = True, sys.modules.get(ancestor.__module__)
        if ancestor.__module__ != "__main__" and (file := getattr(module, "__file__", None)):
            digest.update(Path(file).read_bytes().replace(b"\r\n", b"\n"))
            continue
        # The rest of a script or notebook changes too often to count, so only the methods do.
        for method in filter(inspect.isfunction, vars(ancestor).values()):
            constants = [
                it for it in method.__code__.co_consts if isinstance(it, int | float | str)
            ]
            digest.update(
                method.__code__.co_code + repr([constants, method.__code__.co_names]).encode()
            )
    return digest.hexdigest() if foreign else None


def _is_ours(ancestor: type) -> bool:
    return ancestor.__module__.startswith("mtd_abm.")


@functools.cache
def load_entry_points() -> None:
    for entry in importlib.metadata.entry_points(group=ENTRY_POINT_GROUP):
        try:
            entry.load()
        except Exception as error:
            raise InputError(f"the installed plug-in '{entry.name}' failed: {error!r}") from error
