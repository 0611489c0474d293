"""Reading fixes from CSV files of any size: MarineCadastre's, the Danish authority's, or plain."""

import contextlib
import csv
import gzip
import io
import re
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mtd_abm.core.arrays import Floats
from mtd_abm.core.errors import InputError, unknown
from mtd_abm.core.files import DataFile
from mtd_abm.core.progress import Progress, unwatched
from mtd_abm.environment.geo import degrees
from mtd_abm.motion.ais.cleaning import JUMPED, cleaned
from mtd_abm.motion.ais.dates import DateOrder, both_readings, settled
from mtd_abm.motion.ais.fixes import Fixes

_HEADINGS = {
    "vessel": (
        "mmsi",
        "vessel",
        "vesselid",
        "shipid",
        "ssvid",
        "userid",
        "trackid",
        "track",
        "id",
        "vesselname",
        "ship",
        "name",
        "imo",
        "callsign",
        "agent",
    ),
    "time": (
        "basedatetime",
        "timestamp",
        "datetime",
        "datetimeutc",
        "timeutc",
        "time",
        "utc",
        "date",
    ),
    "lat": ("lat", "latitude"),
    "lon": ("lon", "longitude", "long", "lng"),
}
_MOST_JUMPS = 0.05
_ROWS_AT_ONCE, _TITLE_ROWS = 250_000, 20


class Reader:
    """It numbers the vessels alike in all its files, and counts what it drops, by reason."""

    def __init__(
        self,
        dates: DateOrder | None = None,
        columns: Mapping[str, str] | None = None,
        progress: Progress = unwatched,
    ) -> None:
        self._dates, self._columns, self._progress = dates, dict(columns or {}), progress
        for role in self._columns.keys() - _HEADINGS.keys():
            raise InputError(unknown("kind of column", role, _HEADINGS))
        self.vessels: dict[str, int] = {}
        self.rows = 0
        self.dropped: Counter[str] = Counter()

    def read(self, files: Sequence[Path | DataFile]) -> Fixes:
        parts = [part for file in files for part in self._read(file)]
        if not any(len(part[0]) for part in parts):
            reasons = "".join(
                f"; {count:,} had {why}" for why, count in self.dropped.items() if count
            )
            raise InputError(f"{files[0].name}: none of its rows can be used{reasons}")
        vessel, readings, lat, lon = (
            np.concatenate(it, axis=-1) for it in zip(*parts, strict=True)
        )
        parts.clear()
        time = settled(readings, self._dates, files[0].name)
        if np.isnan(time).all():
            raise InputError(
                f"{files[0].name}: none of its times can be read; save them as in 2026-03-14 06:00"
            )
        self.dropped["no time that can be read"] += int(np.isnan(time).sum())
        return Fixes(vessel, time, lat, lon).where(~np.isnan(time))

    def cleaned(self, fixes: Fixes, fastest: float) -> Fixes:
        """Refuses what looks like several vessels taken for one, or a vessel that is too fast."""
        kept = cleaned(fixes, fastest, self.dropped)
        jumps = self.dropped[JUMPED] / (len(kept.time) + self.dropped[JUMPED] or 1)
        if "" in self.vessels:
            places = len(np.unique(np.column_stack(fixes[1:]), axis=0))
            if 1 - len(kept.time) / (places or 1) > _MOST_JUMPS:
                raise InputError(
                    "no column names the vessel, yet these aren't the fixes of one; set --column "
                    "vessel=HEADING (in a scenario, `columns: {vessel: HEADING}`)"
                )
        if jumps > 4 * _MOST_JUMPS:
            raise InputError(
                f"{jumps:.0%} of the fixes would be impossible jumps; check the column that names "
                "the vessel, or raise --fastest (in a scenario, `fastest`)"
            )
        return kept

    def _read(self, file: Path | DataFile) -> list[tuple[NDArray[np.generic], ...]]:
        try:
            with _text_of(file) as text:
                above, delimiter, headings = _header(text, file.name, self._columns)
                columns = _columns(headings, self._columns, file.name)
                text.seek(0)
                chunks = pd.read_csv(
                    text,
                    sep=delimiter,
                    skiprows=above + 1,
                    names=range(len(headings)),
                    usecols=sorted(set(columns.values())),
                    index_col=False,
                    dtype=str,
                    keep_default_na=False,
                    chunksize=_ROWS_AT_ONCE,
                )
                return [self._fixes(chunk, columns, headings) for chunk in chunks]
        except OSError as error:
            raise InputError(f"{file.name}: {error.strerror or error}") from error
        except (EOFError, zlib.error, csv.Error, pd.errors.ParserError) as error:
            raise InputError(f"{file.name} is damaged: {error}") from error

    def _fixes(
        self, chunk: pd.DataFrame, columns: dict[str, int], headings: list[str]
    ) -> tuple[NDArray[np.generic], ...]:
        chunk = chunk.fillna("")
        chunk = chunk[(chunk != "").any(axis=1)]
        self.rows += len(chunk)
        self._progress(self.rows, 0)
        if "kind" in columns:
            chunk = self._only(
                chunk,
                chunk[columns["kind"]].str.lower().str.startswith("class"),
                "a base station, buoy or aircraft",
            )
        if "vessel" in columns:
            chunk = self._only(chunk, chunk[columns["vessel"]].str.strip() != "", "no vessel")
        lat, lon = _degrees(chunk[columns["lat"]], "NS"), _degrees(chunk[columns["lon"]], "EW")
        placed = (np.abs(lat) <= 90) & (lon >= -180) & (lon <= 360) & ((lat != 0) | (lon != 0))
        chunk = self._only(chunk, placed, "no position")
        times = chunk[columns["time"]]
        readings = both_readings(
            chunk[columns["date"]] + " " + times if "date" in columns else times
        )
        if headings[columns["time"]].strip().lower() == "# timestamp" and not self._dates:
            readings[1] = readings[0]  # the Danish files, whose days come first
        names = (
            chunk[columns["vessel"]].str.strip()
            if "vessel" in columns
            else pd.Series("", times.index)
        )
        codes, unique = pd.factorize(names)
        numbers = np.array(
            [self.vessels.setdefault(it, len(self.vessels)) for it in unique], np.int32
        )
        return numbers[codes], readings, lat[placed], lon[placed]

    def _only(self, chunk: pd.DataFrame, kept: NDArray[np.bool_], reason: str) -> pd.DataFrame:
        self.dropped[reason] += int((~kept).sum())
        return chunk[kept]


@contextlib.contextmanager
def _text_of(file: Path | DataFile) -> Iterator[TextIO]:
    """Bytes that aren't UTF-8 can only be in names, which merely have to be told apart."""
    with file.open("rb") if isinstance(file, Path) else io.BytesIO(file.content) as stream:
        plain: Any = gzip.GzipFile(fileobj=stream) if file.suffix.lower() == ".gz" else stream
        yield io.TextIOWrapper(plain, "utf-8-sig", errors="backslashreplace")


def _plain(heading: str) -> str:
    """Without its letter case, its punctuation, and any unit in brackets."""
    return re.sub(r"[\W_]+", "", re.sub(r"[(\[].*", "", heading.lower()))


def _header(text: TextIO, name: str, chosen: Mapping[str, str]) -> tuple[int, str, list[str]]:
    """How many lines lie above the headings, what divides those, and the headings."""
    wanted = [
        {_plain(chosen[role])} if role in chosen else set(_HEADINGS[role])
        for role in ("lat", "lon")
    ]
    for number in range(_TITLE_ROWS):
        line = text.readline(100_000)
        if "\0" in line:
            raise InputError(f"{name} is not UTF-8 text; save it as CSV, in UTF-8")
        for delimiter in ",;\t":
            headings = next(csv.reader([line], delimiter=delimiter), [])
            if all(names & set(map(_plain, headings)) for names in wanted):
                return number, delimiter, headings
    raise InputError(
        f"{name}: no row names a latitude and a longitude. It should be CSV, saved as UTF-8; "
        "for other headings, set --column lat=HEADING --column lon=HEADING"
    )


def _columns(headings: list[str], chosen: Mapping[str, str], name: str) -> dict[str, int]:
    plain, columns = list(map(_plain, headings)), {}
    for role, usual in _HEADINGS.items():
        found = [it for it in ([_plain(chosen[role])] if role in chosen else usual) if it in plain]
        if found:
            columns[role] = plain.index(found[0])
        elif role != "vessel" or role in chosen:
            raise InputError(
                f"{name}: no column holds the {role}; set --column {role}=HEADING, from: "
                f"{', '.join(headings)}"
            )
    if plain[columns["time"]] in ("time", "timeutc") and "date" in plain:
        columns["date"] = plain.index("date")
    return columns | ({"kind": plain.index("typeofmobile")} if "typeofmobile" in plain else {})


def _degrees(texts: "pd.Series[str]", hemispheres: str) -> Floats:
    values = pd.to_numeric(texts.str.replace(",", "."), errors="coerce").to_numpy(float, copy=True)
    for row in np.flatnonzero(np.isnan(values) & (texts != "").to_numpy()).tolist():
        with contextlib.suppress(InputError):
            values[row] = degrees(texts.iat[row], hemispheres)
    return np.asarray(values)
