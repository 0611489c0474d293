"""Reading fixes from files of any size, and counting the rows that can't be used."""

import itertools
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mtd_abm.core import limits
from mtd_abm.core.arrays import Bools, Floats
from mtd_abm.core.errors import InputError, unknown
from mtd_abm.core.files import DataFile
from mtd_abm.core.progress import Progress, unwatched
from mtd_abm.motion.ais import headings as known
from mtd_abm.motion.ais.cleaning import JUMPED, cleaned
from mtd_abm.motion.ais.dates import DateOrder, settled, time_zone
from mtd_abm.motion.ais.fixes import Fixes
from mtd_abm.motion.ais.layout import Layout
from mtd_abm.motion.ais.sources import Source, sources
from mtd_abm.motion.ais.vessels import carries_on, labels_of, tells_vessels_apart, vessel_name

_MOST_JUMPS, _MOST_UNREAD = 0.05, 0.25
_YEAR = 365 * 86_400
_NAME_THE_COLUMN = "set --column vessel={0} (in a scenario, `columns: {{vessel: {0}}}`)"


class _Span(NamedTuple):
    """The rows that came from one table or track."""

    name: str
    rows: slice
    labels: dict[str, NDArray[np.uint32]]
    """The values in each column that may be the vessel's id, by its heading."""
    log: tuple[str, int] | None
    """If it has no ids: the name that it gives itself, and its vessel's number."""


class Reader:
    """It numbers the vessels alike in all its files, and counts what it drops, by reason."""

    def __init__(
        self,
        dates: DateOrder | None = None,
        columns: Mapping[str, str] | None = None,
        timezone: str | None = None,
        progress: Progress = unwatched,
    ) -> None:
        self._dates, self._columns, self._progress = dates, dict(columns or {}), progress
        self._zone = time_zone(timezone) if timezone else None
        for role in self._columns.keys() - known.ROLES:
            raise InputError(unknown("kind of column", role, known.ROLES))
        self.vessels: dict[str, int] = {}
        self.rows = 0
        self.dropped: Counter[str] = Counter()
        self._parts: list[tuple[NDArray[np.int32], Floats, Floats, Floats]] = []
        self._kept = 0
        self._logs: Counter[str] = Counter()
        self._nameless = False
        self._unread, self._example = 0, ""

    def read(self, files: Sequence[Path | DataFile]) -> Fixes:
        if not files:
            raise InputError("name at least one file of fixes")
        spans = [
            self._read(source, limits.TRACK_ROWS if isinstance(file, DataFile) else np.inf)
            for file in files
            for source in sources(file, self._columns)
        ]
        if not self._kept:
            reasons = "".join(
                f"; {count:,} had {why}" for why, count in self.dropped.items() if count
            )
            raise InputError(f"{files[0].name}: none of its rows can be used{reasons}")
        vessel, readings, lat, lon = (
            np.concatenate(pieces, axis=-1) for pieces in zip(*self._parts, strict=True)
        )
        self._parts.clear()
        time = settled(readings, self._dates, files[0].name)
        if (unread := np.isnan(time)).all() or self._unread > _MOST_UNREAD * len(time):
            raise InputError(
                f"{files[0].name}: {'none' if unread.all() else 'not all'} of its times can be "
                f"read, such as {self._example!r:.60}; save them as in 2026-03-14 06:00"
            )
        if np.mean(time > _YEAR) > 0.5:
            unread |= time <= 0  # what a receiver with no time writes
        self.dropped["no time that can be read"] += int(unread.sum())
        fixes = Fixes(vessel, time, lat, lon)
        for span in spans:
            _check_ids(span, fixes, ~unread)
        self._join_logs(spans, fixes, ~unread)
        return fixes.where(~unread)

    def cleaned(self, fixes: Fixes, fastest: float) -> Fixes:
        """Refuses what looks like several vessels taken for one, or a vessel that is too fast."""
        kept = cleaned(fixes, fastest, self.dropped)
        jumps = self.dropped[JUMPED] / (len(kept.time) + self.dropped[JUMPED] or 1)
        if self._nameless:
            places = len(np.unique(np.column_stack(fixes), axis=0))
            if 1 - len(kept.time) / (places or 1) > _MOST_JUMPS:
                raise InputError(
                    "no column names the vessel, yet these aren't the fixes of one; "
                    + _NAME_THE_COLUMN.format("HEADING")
                )
        if jumps > 4 * _MOST_JUMPS:
            raise InputError(
                f"{jumps:.0%} of the fixes would be impossible jumps; check the column that names "
                "the vessel, or raise --fastest (in a scenario, `fastest`)"
            )
        return kept

    def _read(self, source: Source, most_rows: float) -> _Span:
        layout, first = Layout(source, self._columns, self._dates, self._zone), self._kept
        log = self._new_log(source) if layout.vessel is None else None
        labels: dict[int, list[NDArray[np.uint32]]] = {index: [] for index in layout.possible_ids}
        for chunk in source.chunks(layout.columns):
            chunk = chunk.fillna("")
            chunk = chunk[(chunk != "").any(axis=1)]
            self.rows += len(chunk)
            if self.rows > most_rows:
                raise InputError(
                    f"{source.name} has more than the limit of {most_rows:,} rows for a scenario; "
                    "keep only the vessel's own"
                )
            self._progress(self.rows, 0)
            chunk = self._keep_fixes(chunk, layout, source, log[1] if log else 0)
            for column, parts in labels.items():
                parts.append(labels_of(chunk[column]))
        by_heading = {
            source.headings[index]: np.concatenate(parts)
            for index, parts in labels.items()
            if parts
        }
        return _Span(source.name, slice(first, self._kept), by_heading, log)

    def _new_log(self, source: Source) -> tuple[str, int]:
        """A table or track with no ids is a vessel of its own: units give their logs one name."""
        self._nameless |= source.track is None
        name = source.track or Path(source.name).name
        self._logs[name] += 1
        if name in self.vessels:
            name += f" ({self._logs[name]})"
        number = self.vessels.setdefault(name, len(self.vessels))
        return source.track or "", number

    def _keep_fixes(
        self, chunk: pd.DataFrame, layout: Layout, source: Source, log: int
    ) -> pd.DataFrame:
        """Returns the rows that gave one."""
        if layout.kind is not None:
            afloat = chunk[layout.kind].str.lower().str.startswith("class").to_numpy(bool)
            chunk = self._only(chunk, afloat, "a base station, buoy or aircraft")
        lat, lon, placed = layout.positions.read(chunk)
        chunk, lat, lon = self._only(chunk, placed, "no position"), lat[placed], lon[placed]
        vessel = np.full(len(chunk), log, np.int32)
        if layout.vessel is not None:
            vessel = self._numbers(
                chunk[layout.vessel], source.headings[layout.vessel], source.name
            )
            named = vessel >= 0
            chunk = self._only(chunk, named, "no vessel")
            vessel, lat, lon = vessel[named], lat[named], lon[named]
        if len(chunk):
            readings = layout.readings(chunk)
            unread = chunk[layout.time][np.isnan(readings).all(axis=0)]
            if len(unread := unread[unread.str.contains("[1-9]")]):
                self._unread, self._example = self._unread + len(unread), unread.iloc[0]
            self._parts.append((vessel, readings, lat, lon))
            self._kept += len(chunk)
        return chunk

    def _numbers(self, ids: "pd.Series[str]", heading: str, file: str) -> NDArray[np.int32]:
        """Negative where the vessel isn't known."""
        codes, unique = pd.factorize(ids)
        registered = known.is_registered_number(heading)
        names = [vessel_name(text, registered, file) for text in unique.tolist()]
        numbers = [
            self.vessels.setdefault(name, len(self.vessels)) if name else -1 for name in names
        ]
        return np.asarray(np.array(numbers, np.int32)[codes])

    def _only(self, chunk: pd.DataFrame, kept: Bools, reason: str) -> pd.DataFrame:
        self.dropped[reason] += int((~kept).sum())
        return chunk[kept]

    def _join_logs(self, spans: list[_Span], fixes: Fixes, timed: Bools) -> None:
        """Logs of one name are one vessel's where each carries on from the one before."""
        logs = [
            (span.log, span.rows, _rows_of(span, fixes, timed))
            for span in spans
            if span.log and timed[span.rows].any()
        ]
        logs.sort(key=lambda log: (log[0][0], log[2].time.min()))
        joined: dict[int, int] = {}
        for (one, _, earlier), (other, rows, later) in itertools.pairwise(logs):
            told = self._columns.get("vessel") == known.ONE_VESSEL
            if told or (one[0] == other[0] and carries_on(earlier, later)):
                fixes.vessel[rows] = joined[other[1]] = joined.get(one[1], one[1])
        self.vessels = {name: joined.get(number, number) for name, number in self.vessels.items()}


def _rows_of(span: _Span, fixes: Fixes, timed: Bools) -> Fixes:
    return fixes.where(span.rows.start + np.flatnonzero(timed[span.rows]))


def _check_ids(span: _Span, fixes: Fixes, timed: Bools) -> None:
    for heading, labels in span.labels.items():
        if tells_vessels_apart(labels[timed[span.rows]], _rows_of(span, fixes, timed)):
            raise InputError(
                f"{span.name}: the column '{heading}' seems to tell vessels apart. To use it, "
                f"{_NAME_THE_COLUMN.format('HEADING')}. If the fixes are all of one vessel, give "
                f"{known.ONE_VESSEL} as the heading"
            )
