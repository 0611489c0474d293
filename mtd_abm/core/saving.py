"""The one way that files are written: whole, or not at all."""

import errno
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from mtd_abm.core.errors import InputError

DRAFTS = ".saving-"
"""How the folders of drafts begin. Parquet readers skip names with a dot first."""


@contextmanager
def saving(*paths: str | Path, overwrite: bool = True) -> Iterator[list[Path]]:
    """A draft to write for each path. Only once all are written do they take their places."""
    places = [_place_of(Path(path), overwrite) for path in paths]
    try:
        with ExitStack() as stack:
            drafts = [
                Path(stack.enter_context(_beside(place)), Path(path).name)
                for path, place in zip(paths, places, strict=True)
            ]
            yield drafts
            for draft, place in zip(drafts, places, strict=True):
                with draft.open("rb+") as file:
                    os.fsync(file.fileno())
                if place.exists():
                    shutil.copymode(place, draft)
            for draft, place in zip(drafts, places, strict=True):
                draft.replace(place)
    except OSError as error:
        if error.errno is None:
            raise
        # A draft's name would mean nothing to the user.
        raise OSError(error.errno, error.strerror, ", ".join(map(str, paths))) from error


def save(path: str | Path, content: bytes, overwrite: bool = True) -> None:
    with saving(path, overwrite=overwrite) as (draft,):
        draft.write_bytes(content)


def _place_of(path: Path, overwrite: bool) -> Path:
    """A link is written through, and not replaced."""
    if not overwrite and os.path.lexists(path):
        raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), str(path))
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is {'a folder' if path.is_dir() else 'not an ordinary file'}")
    return path.resolve()


def _beside(place: Path) -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(dir=place.parent, prefix=DRAFTS)
