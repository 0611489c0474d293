"""Design tables: a CSV whose headings are dotted paths and whose rows are cases."""

import functools
import re
from typing import Any, NamedTuple

from mtd_abm.core import limits
from mtd_abm.core.errors import InputError
from mtd_abm.core.files import DataFile
from mtd_abm.core.tables import (
    TITLE_LINES,
    UNIT,
    Row,
    Table,
    fields_of,
    is_spreadsheet_error,
    with_decimal_point,
)
from mtd_abm.scenario.settings import ScenarioSettings
from mtd_abm.scenario.yaml_file import read_yaml

_THOUSANDS_OR_DECIMAL = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}" + UNIT)
_POINT_FOR_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+" + UNIT)
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


class DesignRow(NamedTuple):
    name: str
    where: str
    values: dict[str, Any]


def read_design(file: DataFile) -> list[DesignRow]:
    """A column called `case` names the rows. A title above the headings is skipped."""
    table = Table.of(file, functools.partial(_line_of_headings, file.name))
    top, *body = table.rows()
    headings = _headings(file, top)
    if not 0 < len(body) <= limits.CASES:
        raise InputError(f"{file.name} should have from 1 to {limits.CASES:,} rows of values")
    decimal_commas = any(_shows_decimal_comma(field) for row in body for field in row.fields)
    grouped = decimal_commas or table.delimiter == ";"
    design = []
    for number, (line, fields) in enumerate(body, 1):
        where = f"{file.name}, line {line}"
        cells = dict(zip(headings, fields, strict=True))
        for heading, text in cells.items():
            if is_spreadsheet_error(text):
                raise InputError(
                    f"{where}: {heading}: {text} is a spreadsheet's error; put a value in its place"
                )
        name = cells.pop("case", "") or cells.get("") or f"row {number}"
        cells.pop("", None)
        for path, text in cells.items():
            if grouped and _POINT_FOR_THOUSANDS.fullmatch(text):
                plain, decimal = text.replace(".", ""), text.replace(".", ",")
                raise InputError(
                    f"{where}: {path}: {text} could be {plain} or {decimal}; write one of those"
                )
        values = {
            path: _value(text, f"{where}: {path}", decimal_commas) for path, text in cells.items()
        }
        design.append(DesignRow(name, where, values))
    return design


def _line_of_headings(name: str, lines: list[str]) -> int:
    """A title may look like a path too, but the headings hold more of them, and come later."""
    counts = [sum(map(_is_path, fields_of(line))) for line in lines[:TITLE_LINES]]
    if not any(counts):
        raise InputError(f"{name} needs a row of headings that are paths, such as world.size")
    return max((count, number) for number, count in enumerate(counts))[1]


def _is_path(field: str) -> bool:
    return field.removeprefix("#").strip().split(".")[0].lower() in ScenarioSettings.model_fields


def _headings(file: DataFile, row: Row) -> list[str]:
    """NumPy puts a # before the headings, and pandas leaves that of its index blank."""
    headings = [field.removeprefix("#").strip() for field in row.fields]
    headings = ["case" if heading.lower() == "case" else heading for heading in headings]
    for column, heading in enumerate(headings):
        if not heading and column:
            raise InputError(f"{file.name}, line {row.line}: column {column + 1} has no heading")
        if heading.lower() in map(str.lower, headings[:column]):
            raise InputError(f"{file.name}, line {row.line}: the heading '{heading}' is repeated")
    return headings


def _shows_decimal_comma(field: str) -> bool:
    return with_decimal_point(field) != field and not _THOUSANDS_OR_DECIMAL.fullmatch(field)


def _value(text: str, where: str, decimal_commas: bool) -> Any:
    if not text:
        raise InputError(f"{where}: the cell is blank; write null to leave a key unset")
    if not decimal_commas and _THOUSANDS_OR_DECIMAL.fullmatch(text):
        plain, decimal = text.replace(",", ""), text.replace(",", ".")
        raise InputError(f"{where}: {text} could be {plain} or {decimal}; write one of those")
    text = with_decimal_point(text)
    if _NUMBER.fullmatch(text):  # as YAML would read it, but a hundred times as fast
        return int(text) if text.lstrip("+-").isdigit() and len(text) < 30 else float(text)
    # To YAML, a # outside quotes starts a comment.
    if re.search(r"\s#", re.sub(r"\"[^\"]*\"|'[^']*'", "", text)):
        raise InputError(f"{where}: {text} would end at its #; put the text in single quotes")
    value = read_yaml(text, where)[0]
    if value is None and text.lower() not in ("null", "~"):
        raise InputError(f"{where}: {text} is not a value; write null to leave a key unset")
    return value
