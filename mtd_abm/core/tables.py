"""The one reader of CSV files, as spreadsheets save them: any usual separator, below a title."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TextIO

from mtd_abm.core import limits
from mtd_abm.core.archives import Member, members
from mtd_abm.core.errors import InputError
from mtd_abm.core.files import DataFile
from mtd_abm.core.formats import refuse_known_format

if TYPE_CHECKING:
    import pandas as pd

UNIT = r"(\s?[A-Za-z][A-Za-z/]*)?"
TITLE_LINES = 20
"""Headings are looked for in so many lines."""
_COMMA_NUMBER = re.compile(rf"[-+]?\d+,\d+([eE][-+]?\d+)?{UNIT}")
_SPREADSHEET_ERROR = re.compile(r"#(N/?[AVDB]|I/T|\S+[!?]|#+)|Err:\d{3}")
_SAMPLE = 2**18
"""So many characters show how a table is laid out."""


class Row(NamedTuple):
    line: int
    fields: list[str]


class Table:
    """`find_top` is given the first lines, and says how many of them lie above the table."""

    def __init__(
        self, file: Member, find_top: Callable[[list[str]], int], errors: str = "strict"
    ) -> None:
        self.name, self._file, self._errors = file.name, file, errors
        with self._text() as text:
            start = text.read(_SAMPLE)
        if "\0" in start:
            raise InputError(f"{self.name} is not UTF-8 text; save it as CSV, in UTF-8")
        lines = io.StringIO(start).readlines()
        if len(start) == _SAMPLE and len(lines) > 1:
            lines.pop()  # it may be cut short
        self._above = find_top(lines)
        self._lines = lines[self._above :]
        self.delimiter = _delimiter_of(self._lines)

    @classmethod
    def of(cls, file: DataFile, find_top: Callable[[list[str]], int]) -> Self:
        refuse_known_format(file.name, "table")
        return cls(members(file, limits.DATA_BYTES)[0], find_top)

    def first_rows(self) -> list[Row]:
        """The top row and some below it, with all their columns."""
        return self._parsed(self._lines[:1000])

    def rows(self) -> list[Row]:
        """All of a small table, without the columns that are blank."""
        with self._text() as text:
            rows = self._parsed(text.readlines()[self._above :])
        used = sorted({column for row in rows for column, field in enumerate(row.fields) if field})
        return [
            Row(line, [fields[column] if column < len(fields) else "" for column in used])
            for line, fields in rows
        ]

    def chunks(self, columns: list[int], rows: int) -> Iterator["pd.DataFrame"]:
        """Some columns of a large table, as text, from below its top row."""
        import pandas as pd

        width = len(self.first_rows()[0].fields)
        with self._text() as text:
            for _ in range(self._above):
                text.readline()
            try:
                yield from pd.read_csv(
                    text,
                    sep=self.delimiter,
                    skipinitialspace=True,
                    header=0,
                    names=range(width),
                    usecols=columns,
                    index_col=False,
                    dtype=str,
                    keep_default_na=False,
                    chunksize=rows,
                )
            except pd.errors.ParserError as error:
                raise InputError(f"{self.name} is damaged: {error}") from error

    def _parsed(self, lines: list[str]) -> list[Row]:
        """Trimmed, and without the rows that are blank."""
        reader = csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True)
        try:
            rows = [
                Row(self._above + reader.line_num, [field.strip() for field in fields])
                for fields in reader
            ]
        except csv.Error as error:
            line = self._above + reader.line_num
            raise InputError(f"{self.name}, line {line}: {error}") from error
        return [row for row in rows if any(row.fields)]

    @contextmanager
    def _text(self) -> Iterator[TextIO]:
        try:
            with self._file.open() as stream:
                yield io.TextIOWrapper(stream, "utf-8-sig", self._errors)
        except UnicodeDecodeError as error:
            raise InputError(f"{self.name} is not UTF-8 text; save it as UTF-8") from error


def fields_of(line: str) -> list[str]:
    """A rough split, for finding the headings before the separator is known."""
    return re.split(r'[,;\t|"]', line.rstrip("\n"))


def _delimiter_of(table: list[str]) -> str:
    """What divides the top line and most others. A comma in a single column is a decimal comma."""
    unquoted = re.sub(r'"[^"]*"', '""', "".join(table))
    lines = [line for line in unquoted.splitlines() if line.strip()]
    for mark in "\t;|":
        if 2 * sum(mark in line for line in lines) > len(lines) and mark in lines[0]:
            return mark
    split = [line.strip() for line in lines if "," in line]
    if lines and "," not in lines[0]:
        one_column = split and all(map(_COMMA_NUMBER.fullmatch, split))
        return next((mark for mark in "\t;|" if mark in lines[0]), ";" if one_column else ",")
    return ","


def is_spreadsheet_error(field: str) -> bool:
    """Such as #N/A or #DIV/0!, which other languages spell otherwise."""
    return bool(_SPREADSHEET_ERROR.fullmatch(field))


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
