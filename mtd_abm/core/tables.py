"""CSV files as spreadsheets save them: commas, semicolons or tabs, blank rows, decimal commas."""

import csv
import io
import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from mtd_abm.core.errors import InputError
from mtd_abm.core.files import DataFile

UNIT = r"( ?[A-Za-z][A-Za-z/]*)?"
_COMMA_NUMBER = re.compile(rf"[-+]?\d+,\d+([eE][-+]?\d+)?{UNIT}")


class Row(NamedTuple):
    line: int
    fields: list[str]


def delimiter_of(text: str) -> str:
    """What most lines are divided by. A comma within a single column is a decimal comma."""
    lines = [line for line in re.sub(r'"[^"]*"', '""', text).splitlines() if line.strip()]
    for mark in "\t;":
        if 2 * sum(mark in line for line in lines) > len(lines):
            return mark
    split = [line.strip() for line in lines if "," in line]
    one_column = lines and "," not in lines[0] and all(map(_COMMA_NUMBER.fullmatch, split))
    return ";" if split and one_column else ","


def read_rows(file: DataFile) -> list[Row]:
    """The rows that hold anything, trimmed, without the columns that hold nothing."""
    text = file.text()
    delimiter = delimiter_of(text)
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [Row(reader.line_num, [field.strip() for field in fields]) for fields in reader]
    except csv.Error as error:
        raise InputError(f"{file.name}, line {reader.line_num}: {error}") from error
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
