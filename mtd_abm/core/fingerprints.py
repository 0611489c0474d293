"""Hashes of code, and of all that it rests on, to tell whether stored results still hold."""

import copyreg
import dis
import functools
import hashlib
import importlib
import importlib.metadata
import inspect
import itertools
import site
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from mtd_abm.core.files import bundled

_OUTSIDE_THE_MODEL = {"bundled", "cli", "output", "rl", "testing"}
_NUMPYS_OWN_STREAM = vars(np.random.mtrand)["_rand"]
"""SciPy's distributions refer to it, and it starts differently in every process."""
_PLAIN = (type(None), bool, int, float, complex, str, bytes)
_BOOKKEEPING = (
    "__pydantic",
    "__annotat",
    "__signature",
    "__firstlineno",
    "__module",
    "__slotnames",
    "_abc_",
)
"""How the names begin that a class holds for Python's or pydantic's own use."""


@functools.cache
def model_fingerprint() -> str:
    """Of this mtd_abm, as far as it bears on a run: its version, its code and its coasts."""
    package = Path(__file__).parent.parent
    files = {path.relative_to(package).parts: path for path in package.rglob("*.py")}
    digest = hashlib.sha256(importlib.metadata.version("mtd_abm").encode())
    for parts in sorted(file for file in files if file[0] not in _OUTSIDE_THE_MODEL):
        digest.update(_source(files[parts]))
    digest.update((bundled("scenarios") / "land.npz").read_bytes())
    return digest.hexdigest()


def fingerprint(value: object, packages: Collection[str] = ()) -> str:
    """Of a class or function, and every constant, function and module that it refers to.

    Installed libraries count by their versions, except for these `packages`.
    """
    digest = hashlib.sha256()
    for _, text in _walk(value, packages):
        digest.update(b"%d:%b" % (len(text), text))
    return digest.hexdigest()


def own_modules(value: object) -> set[ModuleType]:
    """Those that a class or function refers to and that aren't installed libraries."""
    return {
        reached
        for reached, _ in _walk(value, ())
        if isinstance(reached, ModuleType) and _is_own(reached, ())
    }


def _walk(
    value: object, packages: Collection[str], into_sets: bool = True
) -> Iterator[tuple[object, bytes]]:
    """Each thing that is reached, and what stands for it in a hash."""
    pending = [value]
    seen: dict[int, tuple[int, object]] = {}  # holds each object, so that no id is used again
    while pending:
        if type(value := pending.pop()) in _PLAIN:
            yield value, value if isinstance(value, bytes) else ascii(value).encode()
        elif id(value) in seen:
            yield value, b"#%d" % seen[id(value)][0]
        else:
            if not isinstance(value, tuple | frozenset | CodeType):  # these are shared by chance
                seen[id(value)] = len(seen), value
            if isinstance(value, set | frozenset):
                contents = (
                    sorted(value, key=lambda member: _rank(member, packages)) if into_sets else []
                )
            else:
                contents = list(_contents(value, packages))
            pending += contents
            yield value, b"(%d" % len(contents)


def _rank(member: object, packages: Collection[str]) -> list[bytes]:
    """For putting a set in an order that is the same in every process."""
    return [text for _, text in itertools.islice(_walk(member, packages, into_sets=False), 1000)]


class _Used(NamedTuple):
    """A module, and the names that some code may look up in it."""

    module: ModuleType
    names: frozenset[str]


def _contents(value: Any, packages: Collection[str]) -> Iterator[object]:
    if isinstance(value, _Used):
        yield value.module
        if _is_own(value.module, packages):
            yield from _looked_up(vars(value.module), value.names, within=value.module.__name__)
    elif isinstance(value, ModuleType):
        yield from _identity(value, packages)
    elif isinstance(value, type | FunctionType):
        yield value.__qualname__
        yield (home := sys.modules.get(value.__module__))
        is_named = home is not None and getattr(home, value.__qualname__, None) is value
        if not (home and is_named and not _is_own(home, packages)):
            yield from _of_class(value) if isinstance(value, type) else _of_function(value)
    elif isinstance(value, CodeType):
        yield from (value.co_code, value.co_names, value.co_consts)
    elif type(value) in (list, tuple):
        yield from value
    elif type(value) in (dict, MappingProxyType):
        yield from value.items()
    elif isinstance(value, property):
        yield value.fget
    elif (callable(value) and hasattr(value, "__wrapped__")) or isinstance(value, classmethod):
        yield value.__wrapped__
    elif value is not _NUMPYS_OWN_STREAM:
        yield from (type(value), _state(value))


def _of_class(kind: type) -> Iterator[object]:
    yield from kind.__bases__
    yield from (
        attribute for attribute in vars(kind).items() if not attribute[0].startswith(_BOOKKEEPING)
    )
    for name, field in vars(kind).get("__pydantic_fields__", {}).items():
        yield name, field.default, field.default_factory


def _of_function(function: FunctionType) -> Iterator[object]:
    yield from (function.__code__, function.__defaults__, function.__kwdefaults__, vars(function))
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # it was never filled
            yield cell.cell_contents
    codes = [function.__code__]
    for code in codes:
        codes += filter(inspect.iscode, code.co_consts)
    names = frozenset(name for code in codes for name in code.co_names)
    yield from _looked_up(function.__globals__, names)
    for code in codes:
        for name in _imported_in(code):
            with suppress(ImportError, TypeError):  # the run will say so, if it comes to that
                yield _Used(
                    importlib.import_module(name, function.__globals__.get("__package__")), names
                )


def _looked_up(space: dict[str, Any], names: frozenset[str], within: str = "") -> Iterator[object]:
    for name in sorted(key for key in names if key in space and not key.startswith("__")):
        if isinstance(value := space[name], ModuleType):
            # Modules may import each other, so a name is followed only once along any path.
            value = _Used(value, names - {name} if within else names)
        yield name, value


def _imported_in(code: CodeType) -> Iterator[str]:
    if dis.opmap["IMPORT_NAME"] in code.co_code[::2]:
        steps = [
            instruction
            for instruction in dis.get_instructions(code)
            if instruction.opname != "EXTENDED_ARG"
        ]
        for number, step in enumerate(steps):
            if step.opname == "IMPORT_NAME":
                yield "." * steps[number - 2].argval + step.argval


def _state(value: object) -> object:
    """What pickling would save of it."""
    try:
        reduce = copyreg.dispatch_table.get(type(value))
        reduced = reduce(value) if reduce else value.__reduce_ex__(4)
    except Exception:
        return getattr(value, "__dict__", None)
    return [list(piece) if isinstance(piece, Iterator) else piece for piece in reduced]


def _identity(module: ModuleType, packages: Collection[str]) -> Iterator[object]:
    """The rest of a script or a notebook changes too often to count."""
    package, file = module.__name__.partition(".")[0], vars(module).get("__file__")
    if package in sys.stdlib_module_names or package == "__main__":
        return
    if package == "mtd_abm" and package not in packages:
        return
    yield str(vars(sys.modules.get(package, module)).get("__version__"))
    if file and file.endswith(".py"):
        with suppress(OSError):
            yield _source(Path(file))


def _is_own(module: ModuleType, packages: Collection[str]) -> bool:
    package, file = module.__name__.partition(".")[0], vars(module).get("__file__")
    if package in packages or package == "__main__":
        return True
    if package in sys.stdlib_module_names or package == "mtd_abm":
        return False
    return not (file and _is_installed(file, module.__name__.count(".")))


@functools.cache
def _is_installed(file: str, depth: int) -> bool:
    folder = Path(file).parents[depth + (Path(file).stem == "__init__")]
    return file.startswith(tuple(site.getsitepackages())) or any(folder.glob("*.dist-info"))


def _source(path: Path) -> bytes:
    return path.read_bytes().replace(b"\r\n", b"\n")
