"""Reading what zip archives and compressed files hold, as streams, within a limit."""

import bz2
import functools
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath, PurePosixPath
from typing import IO, Any, NamedTuple

from mtd_abm.core.errors import InputError
from mtd_abm.core.files import DataFile


def _zstd(stream: IO[bytes]) -> Any:
    import pyarrow

    return pyarrow.input_stream(stream, compression="zstd")


_CODECS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": _zstd,
    ".zstd": _zstd,
}


class Member(NamedTuple):
    """A file, or one of those in an archive."""

    name: str
    suffix: str
    """Of the content: `.csv` for `fixes.csv.gz`."""
    size: int
    """In bytes, as far as is known without unpacking it."""
    open: Callable[[], Any]
    """Gives a context manager of its bytes, as a stream."""

    def read(self) -> bytes:
        with self.open() as stream:
            return bytes(stream.read())


def size_of(file: Path | DataFile) -> int:
    with _reading(file.name):
        return file.stat().st_size if isinstance(file, Path) else len(file.content)


def members(file: Path | DataFile, limit: int) -> list[Member]:
    """The files in a zip archive, or else the file itself. None unpacks to over `limit` bytes."""
    whole = Member(file.name, file.suffix.lower(), size_of(file), functools.partial(_plain, file))
    if whole.suffix != ".zip":
        return [_decompressed(whole, limit)]
    with whole.open() as stream, zipfile.ZipFile(stream) as archive:
        entries = sorted(archive.infolist(), key=lambda entry: entry.filename)
    found = []
    for entry in entries:
        path = PurePosixPath(entry.filename)
        if not entry.is_dir() and not path.name.startswith("."):  # macOS adds hidden twins
            opener = functools.partial(_zipped, whole, entry)
            member = Member(f"{file.name}/{path}", path.suffix.lower(), entry.file_size, opener)
            found.append(_decompressed(member, limit))
    return found


def check_unpacked(name: str, size: int, limit: int) -> None:
    if size > limit:
        raise InputError(f"{name} unpacks to more than the limit of {limit // 2**20:,} MB")


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        reason = getattr(error, "strerror", None)
        raise InputError(
            f"{name}: {reason}" if reason else f"{name} is damaged: {error}"
        ) from error


@contextmanager
def _plain(file: Path | DataFile) -> Iterator[IO[bytes]]:
    with (
        _reading(file.name),
        file.open("rb") if isinstance(file, Path) else io.BytesIO(file.content) as stream,
    ):
        yield stream


@contextmanager
def _zipped(whole: Member, entry: zipfile.ZipInfo) -> Iterator[IO[bytes]]:
    with whole.open() as stream, zipfile.ZipFile(stream) as archive:
        try:
            content = archive.open(entry.filename)
        except RuntimeError as error:  # a password, or a method such as Deflate64
            raise InputError(f"{whole.name}: {error}; unpack it first") from error
        with content:
            yield content


def _decompressed(packed: Member, limit: int) -> Member:
    if packed.suffix not in _CODECS:
        return packed

    @contextmanager
    def opener() -> Iterator[IO[bytes]]:
        with packed.open() as stream, _CODECS[packed.suffix](stream) as content:
            yield io.BufferedReader(_Limited(content, packed.name, limit), 2**18)

    return packed._replace(suffix=PurePath(PurePath(packed.name).stem).suffix.lower(), open=opener)


class _Limited(io.RawIOBase):
    """A compressed stream doesn't state its size, so its bytes are counted as they come."""

    def __init__(self, stream: Any, name: str, limit: int) -> None:
        self._stream, self._name, self._limit, self._count = stream, name, limit, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count: int = self._stream.readinto(buffer)
        self._count += count
        check_unpacked(self._name, self._count, self._limit)
        return count
