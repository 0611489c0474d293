"""CSV files as spreadsheets save them: commas, semicolons or tabs, blank rows, decimal commas."""

import csv
import io
import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from mtd_abm.core.errors import InputError
from mtd_abm.core.files import DataFile

UNIT = r"(\s?[A-Za-z][A-Za-z/]*)?"
_COMMA_NUMBER = re.compile(rf"[-+]?\d+,\d+([eE][-+]?\d+)?{UNIT}")


class Row(NamedTuple):
    line: int
    fields: list[str]


def lines_of(file: DataFile) -> list[str]:
    return io.StringIO(file.text(), newline=None).readlines()


def delimiter_of(table: list[str]) -> str:
    """What most lines are divided by. A comma within a single column is a decimal comma."""
    lines = [it for it in re.sub(r'"[^"]*"', '""', "".join(table)).splitlines() if it.strip()]
    for mark in "\t;":
        if 2 * sum(mark in line for line in lines) > len(lines):
            return mark
    split = [line.strip() for line in lines if "," in line]
    one_column = lines and "," not in lines[0] and all(map(_COMMA_NUMBER.fullmatch, split))
    return ";" if split and one_column else ","


def read_rows(file: DataFile, above: int) -> list[Row]:
    """What lies below a title of so many lines, trimmed, without rows or columns that are blank."""
    table = lines_of(file)[above:]
    reader = csv.reader(table, delimiter=delimiter_of(table), skipinitialspace=True)
    try:
        rows = [Row(above + reader.line_num, [it.strip() for it in fields]) for fields in reader]
    except csv.Error as error:
        raise InputError(f"{file.name}, line {above + reader.line_num}: {error}") from error
    used = sorted({column for row in rows for column, field in enumerate(row.fields) if field})
    return [
        Row(line, [fields[column] if column < len(fields) else "" for column in used])
        for line, fields in rows
        if any(fields)
    ]


def with_decimal_point(field: str) -> str:
    return field.replace(",", ".") if _COMMA_NUMBER.fullmatch(field) else field


def as_csv(headings: list[str], rows: Iterable[Mapping[str, Any]]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_inert, headings))
    writer.writerows([_inert(row[heading]) for heading in headings] for row in rows)
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel garbles accents


def _inert(value: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if formula else value
