"""Reading the files that users name, and finding the ones that ship with the package."""

import functools
import hashlib
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import PlainSerializer, PlainValidator, ValidationInfo, WithJsonSchema

from mtd_abm.core import limits
from mtd_abm.core.errors import InputError

SIDE_FILES = {".shp": (".shx", ".dbf", ".prj")}


def bundled(folder: Literal["scenarios", "visualization"]) -> Path:
    """A wheel carries these folders inside the package; a checkout has them beside it."""
    package = Path(__file__).resolve().parent.parent
    inside = package / "bundled" / folder
    return inside if inside.is_dir() else package.parent / folder


def read_bytes(path: Path, limit: int = limits.DATA_BYTES) -> bytes:
    try:
        if not path.is_file():
            raise InputError(f"{path}: {'not a file' if path.exists() else 'no such file'}")
        if path.stat().st_size > limit:
            raise InputError(f"{path}: the file is larger than the limit of {limit // 2**20} MB")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


@dataclass(frozen=True)
class DataFile:
    """A file named in a scenario. It is read once, and its bytes travel with the scenario."""

    name: str
    content: bytes = field(repr=False)
    beside: tuple["DataFile", ...] = ()
    """The side files that belong to it, as a shapefile's do."""

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix.lower()

    @functools.cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    def text(self) -> str:
        try:
            return self.content.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            raise InputError(f"{self.name} is not UTF-8 text; save it as UTF-8") from error


class Relative(str):
    """Text from outside a scenario's own file. If it names a file, it is looked for there first."""

    folder: Path

    @classmethod
    def throughout(cls, value: Any, folder: Path) -> Any:
        if isinstance(value, dict):
            return {key: cls.throughout(item, folder) for key, item in value.items()}
        if isinstance(value, str | Path):
            value = cls(value)
            value.folder = folder
        return value


@dataclass
class Folder:
    """Where a scenario's relative paths lead, and the files that it has opened there."""

    path: Path = field(default_factory=Path.cwd)
    read: dict[Path, DataFile] = field(default_factory=dict)
    """Shared with the scenarios derived from this one, so that a file is read only once."""
    opened: dict[str, DataFile] = field(default_factory=dict)
    roots: tuple[Path, ...] = ()
    """If there are any, no file is read from outside them."""

    @classmethod
    def holding(cls, files: Iterable[DataFile]) -> "Folder":
        return cls(Path(), {_within(Path(), file.name): file for file in files})

    def open(self, name: str, limit: int = limits.DATA_BYTES) -> DataFile:
        folders = [name.folder, self.path] if isinstance(name, Relative) else [self.path]
        paths = [_within(folder, name) for folder in folders]
        path = next(
            (place for place in paths if place in self.read or os.path.exists(place)),  # noqa: PTH110
            paths[0],
        )
        file = self._open(path, name, limit)
        if file.suffix not in SIDE_FILES:
            return file
        return replace(file, beside=tuple(self._beside(path, file, limit)))

    def _beside(self, path: Path, file: DataFile, limit: int) -> Iterator[DataFile]:
        """Each is opened as a file of its own, so that it travels and is stored like any other."""
        for suffix in SIDE_FILES[file.suffix]:
            for side in map(path.with_suffix, (suffix, suffix.upper())):
                if side in self.read or side.exists():
                    yield self._open(side, file.name[: -len(file.suffix)] + side.suffix, limit)
                    break

    def _open(self, path: Path, name: str, limit: int) -> DataFile:
        if self.roots and not any(map(Path(os.path.realpath(path)).is_relative_to, self.roots)):
            raise InputError(
                f"{name} is outside the scenario's folder, and the console reads nothing there"
            )
        if path not in self.read:
            self.read[path] = DataFile(str(name), read_bytes(path, limit))
        return self.keep(self.read[path])

    def keep(self, file: DataFile) -> DataFile:
        """Count it among those that the scenario uses."""
        for each in (replace(file, beside=()) if file.beside else file, *file.beside):
            if self.opened.setdefault(each.name, each) != each:
                raise InputError(f"two different files are called {each.name}; rename one")
        return file

    def __reduce__(self) -> tuple[Any, ...]:
        used = {path: file for path, file in self.read.items() if file in self.opened.values()}
        return Folder, (self.path, used, dict(self.opened), self.roots)


def _within(folder: Path, name: str) -> Path:
    return folder / name.replace("\\", "/")  # a path typed on Windows should work everywhere


def opened(value: Any, info: ValidationInfo) -> DataFile:
    folder: Folder = info.context or Folder()
    if isinstance(value, DataFile):  # an object read it, and it has to travel like any other
        return folder.keep(value)
    if not isinstance(value, str | Path) or {"\n", "\0"} & set(str(value)):
        raise InputError("should be the name of a file")
    return folder.open(value if isinstance(value, str) else str(value))


File = Annotated[
    DataFile,
    PlainValidator(opened),
    PlainSerializer(lambda file: file.name),
    WithJsonSchema({"type": "string"}),
]
