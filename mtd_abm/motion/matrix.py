"""A user's own transition matrix."""

import io
import itertools
import re
import zipfile
from collections.abc import Iterator
from typing import Self

import numpy as np
from pydantic import model_validator
from scipy import sparse

from mtd_abm.core import limits
from mtd_abm.core.errors import InputError, under
from mtd_abm.core.files import DataFile, File
from mtd_abm.core.formats import refuse_known_format
from mtd_abm.core.settings import Probability
from mtd_abm.core.tables import Table, with_decimal_point
from mtd_abm.environment.grid import World
from mtd_abm.environment.places import Place, Places
from mtd_abm.motion.base import Motion
from mtd_abm.motion.chains.legs import ANYWHERE, Leg, Start

_ROUNDING = 2e-3
"""How far from 1 a row may sum, so that 0.333 can stand for a third."""
_NUMBER_FIRST = re.compile(r'[\s,;"]*[-+]?\.?\d[\d.]*(e[-+]?\d+)? *([,;\t"]|$)', re.I)


class Matrix(Motion, name="matrix", reacts=False, random=False):
    """Your own transition matrix, with a row and a column for each cell.

    Row i holds the chances of going from cell i to each cell, where cell [x, y] is number
    x * height + y. The rows of cells on land are ignored.
    """

    rows: tuple[tuple[Probability, ...], ...] | None = None
    """The matrix itself."""
    file: File | None = None
    """In place of `rows`: a .csv of numbers, a NumPy .npy, or a SciPy sparse .npz."""
    start: Places = ANYWHERE
    """A place, weights over ports, or `anywhere` on the water."""
    ends: tuple[Place, ...] = ()
    """Places where the target arrives, and is then gone."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.rows is None) == (self.file is None):
            raise InputError("needs exactly one of 'rows' and 'file'")
        if self.rows is not None and {len(row) for row in self.rows} != {len(self.rows)}:
            raise InputError("each row should have as many numbers as there are rows", "rows")
        return self

    def legs(self, world: World) -> Iterator[Leg]:
        with under("start"):
            start = Start.at(world, self.start)
        with under("ends"):
            ends = np.array([world.index(world.locate(end)) for end in self.ends], dtype=np.int64)
        with under("file" if self.file else "rows"):
            matrix = _read(self.file) if self.file else sparse.coo_array(np.array(self.rows))
            leg = Leg(*_moves(world, matrix, ends), start=start, ends=ends)
            leg.check(world)
        yield leg


def _moves(
    world: World, matrix: sparse.coo_array, ends: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    cells = world.water.size
    if matrix.shape != (cells, cells):
        shape = " x ".join(map(str, matrix.shape))
        raise InputError(f"the matrix is {shape}, but the map's cells need {cells} x {cells}")
    matters = world.water.ravel().copy()
    matters[ends] = False
    totals = matrix.sum(axis=1)
    if (wrong := matters & ~(np.abs(totals - 1) <= _ROUNDING)).any():
        row = int(wrong.argmax())
        by_column = np.allclose(matrix.sum(axis=0)[matters], 1, atol=_ROUNDING)
        raise InputError(
            f"the row of cell {list(world.cell(row))} sums to {totals[row]:.6g}, not 1"
            + (". The columns do sum to 1, so transpose the matrix" if by_column else "")
        )
    used = matters[matrix.row] & (matrix.data != 0)
    sources, targets = matrix.row[used].astype(np.int64), matrix.col[used].astype(np.int64)
    return sources, targets, matrix.data[used] / totals[sources]


def _read(file: DataFile) -> sparse.coo_array:
    if file.suffix == ".csv":
        return sparse.coo_array(_read_csv(file))
    if file.suffix not in (".npy", ".npz"):
        refuse_known_format(file.name, "table")
        raise InputError(f"{file.name}: a matrix should be a .csv, .npy or .npz file")
    stream = io.BytesIO(file.content)
    try:
        if file.suffix == ".npy":
            return sparse.coo_array(np.load(stream, allow_pickle=False).astype(float))
        if sum(item.file_size for item in zipfile.ZipFile(stream).infolist()) > limits.DATA_BYTES:
            raise ValueError(f"it unpacks to more than {limits.DATA_BYTES // 2**20} MB")
        return sparse.coo_array(sparse.load_npz(io.BytesIO(file.content)), dtype=float)
    except (ValueError, TypeError, KeyError, EOFError, MemoryError, zipfile.BadZipFile) as error:
        raise InputError(f"{file.name} can't be read as a matrix: {error}") from error


def _title_lines(lines: list[str]) -> int:
    """Rows above the first that starts with a number are a title, or headings."""
    return len(list(itertools.takewhile(lambda line: not _NUMBER_FIRST.match(line), lines)))


def _read_csv(file: DataFile) -> np.ndarray:
    matrix = []
    for line, fields in Table.of(file, _title_lines).rows():
        try:
            matrix.append([float(with_decimal_point(field)) for field in fields])
        except ValueError as error:
            raise InputError(
                f"{file.name}, line {line}: every field should be a number, with no labels "
                f"and no blanks ({error})"
            ) from error
    return np.array(matrix, ndmin=2)
