"""Reading water and land from a text drawing, a PNG or a Moving AI map. The top row is north."""

import io
import re
import warnings

import numpy as np

from mtd_abm.core import limits
from mtd_abm.core.arrays import Bools
from mtd_abm.core.errors import InputError
from mtd_abm.core.files import DataFile
from mtd_abm.core.formats import refuse_known_format

_MOVING_AI_HEADER = re.compile(r"\s*type\s+\w+\s+((?:(?:height|width)\s+\d{1,9}\s+){2})map\b", re.I)


def check_size(width: int, height: int) -> None:
    if width < 1 or height < 1:
        raise InputError("the width and the height should each be at least 1")
    if width * height > limits.CELLS:
        raise InputError(f"{width} x {height} is more than the limit of {limits.CELLS:,} cells")


def read_map(file: DataFile) -> Bools:
    """Which cells are water, indexed [x, y]."""
    if file.suffix == ".png":
        return _read_image(file)
    if file.suffix == ".map":
        return _read_moving_ai(file)
    if file.suffix == ".txt":
        return read_drawing(file.text(), file.name)
    refuse_known_format(file.name, "map")
    raise InputError(f"{file.name}: a map should be a .png, .map or .txt file")


def as_drawing(water: Bools) -> str:
    return "".join("".join(row) + "\n" for row in np.where(water.T[::-1], ".", "#"))


def read_drawing(text: str, name: str = "the drawing") -> Bools:
    return _read_symbols(text, name, water=".~", land="#")


def _read_moving_ai(file: DataFile) -> Bools:
    text = file.text()
    header = _MOVING_AI_HEADER.match(text)
    if not header:
        raise InputError(f"{file.name} should start with the lines type, height, width and map")
    words = header[1].lower().split()
    stated = dict(zip(words[::2], map(int, words[1::2]), strict=True))
    size = stated.get("width", 0), stated.get("height", 0)
    check_size(*size)
    rows = "\n" * header[0].count("\n") + text[header.end() :]  # keeps the line numbers
    water = _read_symbols(rows, file.name, water=".GS", land="@OTW")
    if water.shape != size:
        raise InputError(
            f"{file.name} says that it is {size[0]} x {size[1]}, "
            f"but its rows make {water.shape[0]} x {water.shape[1]}"
        )
    return water


def _read_symbols(text: str, name: str, water: str, land: str) -> Bools:
    if len(text) > 4 * limits.CELLS:
        raise InputError(f"{name} holds more than the limit of {limits.CELLS:,} cells")
    rows = {line: row.strip() for line, row in enumerate(text.splitlines(), 1) if row.strip()}
    if not rows:
        raise InputError(f"{name} has no rows")
    width = len(next(iter(rows.values())))
    check_size(width, len(rows))
    for line, row in rows.items():
        if stray := row.lstrip(water + land):
            raise InputError(
                f"{name}, line {line}: {stray[0]!r} is neither water ({' '.join(water)}) "
                f"nor land ({' '.join(land)})"
            )
        if len(row) != width:
            raise InputError(f"{name}, line {line}: {len(row)} cells, but the top row has {width}")
    symbols = np.frombuffer("".join(rows.values()).encode(), np.uint8).reshape(len(rows), width)
    return _north_up(np.isin(symbols, list(water.encode())))


def _read_image(file: DataFile) -> Bools:
    """One pixel is one cell. Dark is land; light or transparent is water."""
    from PIL import Image

    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = Image.open(io.BytesIO(file.content), formats=["PNG"])
        check_size(*image.size)
        if image.mode.startswith("I"):  # 16-bit grey, which converting would clip
            return _north_up(np.asarray(image) >= 2**15)
        paper = Image.new("RGBA", image.size, "white")
        grey = Image.alpha_composite(paper, image.convert("RGBA")).convert("L")
    except Image.DecompressionBombError as error:
        raise InputError(f"{file.name} has more than {limits.CELLS:,} pixels, the limit") from error
    except (OSError, SyntaxError) as error:
        raise InputError(f"{file.name} is not a whole PNG image") from error
    return _north_up(np.asarray(grey) >= 128)


def _north_up(rows: Bools) -> Bools:
    return np.ascontiguousarray(rows[::-1].T)
