"""Files of fixes as tables of text, in pieces: CSV, Parquet and GPX, which may be packed."""

import functools
import io
import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

import pandas as pd

from mtd_abm.core import limits
from mtd_abm.core.archives import Member, check_unpacked, members, size_of
from mtd_abm.core.errors import InputError
from mtd_abm.core.files import DataFile
from mtd_abm.core.formats import refuse_known_format
from mtd_abm.core.tables import TITLE_LINES, Table, fields_of
from mtd_abm.motion.ais import headings as known

_PARQUET = (".parquet", ".geoparquet", ".parq", ".pq")
_ROWS_AT_ONCE, _SAMPLE_ROWS = 250_000, 1000


class Source(NamedTuple):
    name: str
    headings: list[str]
    sample: pd.DataFrame
    """Its first rows. Here and in chunks, columns go by their numbers."""
    chunks: Callable[[list[int]], Iterator[pd.DataFrame]]
    track: str | None = None
    """The name of a GPX track."""


def sources(file: Path | DataFile, chosen: Mapping[str, str]) -> Iterator[Source]:
    limit = max(limits.DATA_BYTES, limits.TRACK_PACKING * size_of(file))
    files = members(file, limit)
    if file.suffix.lower() == ".zip":
        files = _of_fixes(file.name, files)
        check_unpacked(file.name, sum(member.size for member in files), limit)
    for member in files:
        if member.suffix == ".gpx":
            yield from _gpx(member)
        elif member.suffix in _PARQUET:
            yield _parquet(member, chosen)
        else:
            refuse_known_format(member.name, "tracks", member.suffix)
            yield _csv(member, chosen)


def _of_fixes(name: str, files: list[Member]) -> list[Member]:
    """Providers pack their notes with the data."""
    data = [
        entry
        for entry in files
        if not re.search(r"(?i)(read.?me|licen[cs]e|metadata)[^/]*$", entry.name)
    ]
    if found := [entry for entry in data if entry.suffix in (".csv", ".tsv", ".gpx", *_PARQUET)]:
        return found
    for file in sorted(
        data, key=lambda entry: (entry.suffix not in (".shp", ".gdbtable"), -entry.size)
    ):
        if file.suffix in (".txt", ".dat", ".log"):
            return [entry for entry in data if entry.suffix == file.suffix]
        refuse_known_format(re.sub(r"(?<=\.gdb)/.*", "", file.name), "tracks", file.suffix)
    raise InputError(f"{name} holds no CSV, GPX or Parquet file")


def _csv(file: Member, chosen: Mapping[str, str]) -> Source:
    # Bytes that aren't UTF-8 can only be in names, which merely have to be told apart.
    table = Table(file, functools.partial(_line_of_headings, file.name, chosen), "backslashreplace")
    top, *rows = table.first_rows()
    width = len(top.fields)
    if len(long := [row for row in rows if any(row.fields[width:])]) > len(rows) / 2:
        raise InputError(
            f"{file.name}, line {long[0].line}: there are more fields than headings. Give each "
            "column a heading, and put quotes round numbers with decimal commas"
        )
    headings = top.fields
    if rows and not re.search(r"\d\d", "".join(rows[0].fields)):  # a row of units
        units = [*rows.pop(0).fields, *[""] * width]
        headings = [
            f"{heading} ({unit})" if unit else heading
            for heading, unit in zip(headings, units, strict=False)
        ]
    padded = [[*row.fields, *[""] * width][:width] for row in rows]
    sample = pd.DataFrame(padded, columns=range(width), dtype=str)
    return Source(file.name, headings, sample, functools.partial(table.chunks, rows=_ROWS_AT_ONCE))


def _line_of_headings(name: str, chosen: Mapping[str, str], lines: list[str]) -> int:
    """A title may speak of latitude and longitude too, but seldom of the time as well."""
    placed = []
    for number, line in enumerate(lines[:TITLE_LINES]):
        fields = [*fields_of(line)[:2000], *re.split("[;\t]", line)[:2000]]
        if known.has_places(fields, chosen) or known.geometry_column(fields) is not None:
            if known.find("time", fields, chosen) is not None:
                return number
            placed.append(number)
    if placed:
        return placed[-1]
    if re.search(r"[!$][A-Z]{2}(VD[MO]|RMC|GGA),", "".join(lines[:TITLE_LINES])):
        refuse_known_format(name, "tracks", ".nmea")
    raise InputError(
        f"{name}: no row names a latitude and a longitude. It should be CSV, saved as UTF-8; "
        "for other headings, set --column lat=HEADING --column lon=HEADING"
    )


@contextmanager
def _parquet_file(file: Member) -> Iterator[Any]:
    import pyarrow
    import pyarrow.parquet

    try:
        with file.open() as stream:
            yield pyarrow.parquet.ParquetFile(
                stream if stream.seekable() else io.BytesIO(stream.read())
            )
    except pyarrow.ArrowException as error:
        raise InputError(f"{file.name} can't be read as Parquet: {error}") from error


def _parquet(file: Member, chosen: Mapping[str, str]) -> Source:
    """GeoParquet's points stand in for columns of latitude and longitude, if it has none."""
    import pyarrow

    with _parquet_file(file) as parquet:
        schema = parquet.schema_arrow
    kinds = pyarrow.types
    bytewise = {field.name for field in schema if "binary" in str(field.type)}
    names = [field.name for field in schema if not kinds.is_nested(field.type)]
    geo = json.loads((schema.metadata or {}).get(b"geo", "{}"))
    points = geo.get("primary_column") or next(
        (name for name in bytewise if known.geometry_column([name]) is not None), None
    )
    names = [name for name in names if name != points]
    if known.has_places(names, chosen):
        points = None
    crs = geo.get("columns", {}).get(points, {}).get("crs")

    def chunks(columns: list[int], rows: int = _ROWS_AT_ONCE) -> Iterator[pd.DataFrame]:
        wanted = {column: names[column] for column in columns if column < len(names)}
        with _parquet_file(file) as parquet:
            for batch in parquet.iter_batches(
                rows, columns=[*wanted.values(), *filter(None, [points])]
            ):
                arrays = {column: batch[name] for column, name in wanted.items()}
                if points:
                    arrays |= dict(enumerate(_lat_lon(batch[points], crs, file.name), len(names)))
                yield pd.DataFrame({column: _as_text(array) for column, array in arrays.items()})

    headings = [*names, *(["lat", "lon"] if points else [])]
    everything = [k for k, name in enumerate(headings) if name not in bytewise]
    sample = next(chunks(everything, _SAMPLE_ROWS), pd.DataFrame())
    sample = sample.reindex(columns=range(len(headings)), fill_value="").astype(str)
    return Source(file.name, headings, sample, chunks)


def _as_text(array: Any) -> "pd.Series[str]":
    import pyarrow

    if pyarrow.types.is_timestamp(array.type) and array.type.tz:  # its values are in UTC
        return _as_text(array.cast(pyarrow.timestamp(array.type.unit))) + "Z"
    return array.cast(pyarrow.string()).fill_null("").to_pandas()


def _lat_lon(points: Any, crs: Any, name: str) -> list[Any]:
    import pyarrow
    import pyproj
    import shapely

    if pyarrow.types.is_struct(points.type):
        x, y = (points.field(axis).to_numpy(zero_copy_only=False) for axis in "xy")
    else:
        try:
            shapes = shapely.from_wkb(points.to_numpy(zero_copy_only=False))
        except (TypeError, shapely.errors.ShapelyError) as error:
            raise InputError(f"{name}: its geometry should be points: {error}") from error
        if (shapely.get_type_id(shapes) > 0).any():
            raise InputError(f"{name}: its geometry should be points, each with a time")
        x, y = shapely.get_x(shapes), shapely.get_y(shapes)
    if crs:
        x, y = pyproj.Transformer.from_crs(crs, "OGC:CRS84", always_xy=True).transform(x, y)
    return [pyarrow.array(y), pyarrow.array(x)]


def _gpx(file: Member) -> Iterator[Source]:
    """Each track; or if there is none, each route that has times, as an exported plan's do."""
    found: dict[str, list[Source]] = {"trk": [], "rte": []}
    points: list[tuple[str, str, str]] = []
    try:
        with file.open() as stream:
            for _, element in ElementTree.iterparse(stream):
                tag = element.tag.rpartition("}")[2]
                if tag in ("trkpt", "rtept"):
                    time = element.findtext("{*}time", "")
                    points.append((time, element.get("lat", ""), element.get("lon", "")))
                    element.clear()
                elif tag in found:
                    if any(time for time, _, _ in points):
                        track = element.findtext("{*}name", "").strip()
                        found[tag].append(_track(file.name, track, points))
                    points = []
                    element.clear()
    except (ElementTree.ParseError, LookupError) as error:
        raise InputError(f"{file.name} can't be read as GPX: {error}") from error
    if not any(found.values()):
        raise InputError(f"{file.name} has no track with times; export the track log itself")
    yield from found["trk"] or found["rte"]


def _track(name: str, track: str, points: list[tuple[str, str, str]]) -> Source:
    table = pd.DataFrame(points, dtype=str)
    return Source(name, ["time", "lat", "lon"], table.head(), lambda _: iter([table]), track)
