"""Latitudes and longitudes in a table of fixes, however its columns write them."""

import contextlib
import math
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from mtd_abm.core.arrays import Bools, Floats
from mtd_abm.core.errors import InputError
from mtd_abm.environment.geo import degrees
from mtd_abm.motion.ais import headings as known

_UNITS = {
    r"\b(rad|radians?)\b": 180 / math.pi,
    r"\bsemicircles?\b": 180 / 2**31,
    r"\b1 10 ?000 min": 1 / 600_000,
    r"\b(1?e ?5)\b": 1e-5,
    r"\b(1?e ?6|micro ?deg\w*)\b": 1e-6,
    r"\b(1?e ?7)\b": 1e-7,
}
"""Words in a heading, and the degrees in that unit."""
_NAMES = {"N": "north", "S": "south", "E": "east", "W": "west"}
_POSITIVE = r"positive|\+"
_NEGATIVE = r"\bneg|_neg|minus|(?<![\w°])[-−](ve|[sw]|south|west)\b|[-−] ?[=)\]]"
"""With these, a heading says which sign its hemisphere has, and not that every row lies in it."""
_NO_LATITUDE, _NO_LONGITUDE = 91, 181
"""What AIS sends for "not available"."""


class _Angle(NamedTuple):
    """The columns of a latitude or a longitude."""

    column: int
    heading: str
    letters: str
    hemisphere: int | None
    sixtieths: list[int]
    """Of its minutes and its seconds."""

    @property
    def _not_available(self) -> int:
        return _NO_LATITUDE if self.letters == "NS" else _NO_LONGITUDE

    def read(self, chunk: pd.DataFrame, run_together: bool, name: str) -> Floats:
        said = " ".join(known.words(self.heading))
        values = _degrees(chunk[self.column], self.letters)
        size, negative = np.abs(values), np.signbit(values) & ~np.isnan(values)
        if run_together:
            whole, minutes = np.divmod(size, 100)
            size = np.where(size > 0, np.where(minutes < 60, whole + minutes / 60, np.nan), size)
        size = size * next((unit for word, unit in _UNITS.items() if re.search(word, said)), 1)
        for power, column in enumerate(self.sixtieths, 1):
            size = size + _degrees(chunk[column], self.letters) / 60**power
        north, south = (
            bool({letter.lower(), _NAMES[letter]} & set(said.split())) for letter in self.letters
        )
        if self.hemisphere is not None:
            sides = chunk[self.hemisphere].str.strip().str[:1].str.upper()
            negative |= sides.isin([self.letters[1], "-"]).to_numpy()
            size[~negative & ~sides.isin([self.letters[0], "+"]).to_numpy()] = np.nan
        elif not south or north or re.search(_NEGATIVE, self.heading.lower()):
            pass
        elif re.search(_POSITIVE, self.heading.lower()):
            negative = ~negative & (size != self._not_available)
        else:
            real = (size > 0) & (size != self._not_available)
            if len(set(negative[real].tolist())) > 1:
                raise InputError(
                    f"{name}: '{self.heading}' has both signs; make north and east positive, "
                    "and take the hemisphere out of the heading"
                )
            negative = real
        return np.where(negative, -size, size)


class Positions:
    """`sample` is the top of the table."""

    def __init__(
        self, name: str, headings: Sequence[str], sample: pd.DataFrame, chosen: Mapping[str, str]
    ) -> None:
        self._name, self._angles = name, list[_Angle]()
        geometry = known.geometry_column(headings)
        if geometry is not None and not known.has_places(headings, chosen):
            self.columns = [geometry]
            return
        lat, lon = (known.required(role, headings, chosen, name) for role in ("lat", "lon"))
        ends = [
            _sixtieths(headings, lat, "lat(itude)?"),
            _sixtieths(headings, lon, "(lon|long|longitude)"),
        ]
        sides = _hemispheres(headings, sample, [lat, *ends[0]], [lon, *ends[1]])
        self._angles = [
            _Angle(column, headings[column], letters, side, sixtieths)
            for column, letters, side, sixtieths in zip(
                (lat, lon), ("NS", "EW"), sides, ends, strict=True
            )
        ]
        self.columns = [lat, lon, *ends[0], *ends[1], *(side for side in sides if side is not None)]
        self._run_together = self._is_nmea(sample)

    def read(self, chunk: pd.DataFrame) -> tuple[Floats, Floats, Bools]:
        """Latitudes, longitudes, and which rows have a position."""
        if self._angles:
            lat, lon = (angle.read(chunk, self._run_together, self._name) for angle in self._angles)
        else:
            point = chunk[self.columns[0]].str.extract(r"(?i)POINT ?Z?M? ?\( ?(\S+) ([^\s)]+)")
            lat, lon = _degrees(point[1].fillna(""), "NS"), _degrees(point[0].fillna(""), "EW")
        given = np.isfinite(lat + lon) & (np.abs(lat) != _NO_LATITUDE) & ((lat != 0) | (lon != 0))
        placed = given & (np.abs(lat) <= 90) & (lon >= -180) & (lon <= 360)
        if not np.any(placed & (lon > 180) & (lon != _NO_LONGITUDE)):  # unless they run to 360
            placed &= lon != _NO_LONGITUDE
            given &= np.abs(lon) != _NO_LONGITUDE
        if (wild := given & ~placed).sum() > placed.sum() and np.ptp(lat[wild]) > 0:
            raise InputError(
                f"{self._name}: most of its positions aren't degrees, such as latitude "
                f"{lat[wild][0]:g}, longitude {lon[wild][0]:g}. Check that the two aren't swapped. "
                "For degrees and minutes run together, add (ddmm) to both headings"
            )
        return lat, lon, placed

    def _is_nmea(self, sample: pd.DataFrame) -> bool:
        """Whether 4314.2 is 43°14.2'. The heading says so, or columns give the hemispheres."""
        lat, lon = self._angles
        texts = [sample[angle.column].str.strip() for angle in self._angles]
        if lat.sixtieths or any(text.str.contains("[NSEW°' ]").mean() > 0.5 for text in texts):
            return False
        if re.search(r"ddmm(?!\W?ss)", lat.heading.lower()):
            return True
        if lat.hemisphere is None or lon.hemisphere is None:
            return False
        north, east = (text[text != ""] for text in texts)
        return bool(
            north.str.fullmatch(r"\d{3,4}([.,]\d*)?").mean() > 0.5
            or east.str.fullmatch(r"\d{4,5}([.,]\d*)?").mean() > 0.5
        )


def _sixtieths(headings: Sequence[str], column: int, stem: str) -> list[int]:
    """Columns of minutes and seconds, as in lat_deg, lat_min or Lat (deg), Lat (min)."""
    whole = ["".join(known.words(heading)) for heading in headings]
    if known.matching(whole, f"{stem}max") is not None:
        return []
    found = [
        known.matching(whole, f"{stem}(dec|decimal)?{unit}")
        for unit in ("(min|mins|minutes)", "(sec|secs|seconds)")
    ]
    if found[0] is None and whole[column + 1 : column + 2] in (["min"], ["minutes"]):
        found[0] = column + 1
    return [part for part in found if part is not None and part != column]


def _hemispheres(
    headings: Sequence[str], sample: pd.DataFrame, lat: list[int], lon: list[int]
) -> list[int | None]:
    """A lone column of E and W may be a ferry's direction, so its heading has to tell."""

    def holds(column: int, letters: str) -> bool:
        if column not in sample:
            return False
        values = sample[column].str.strip().str.lower()
        spellings = [*letters.lower(), *(_NAMES[letter] for letter in letters)]
        return bool(values[values != ""].isin(spellings).mean() > 0.9)

    by_heading, by_place = list[int | None](), list[int | None]()
    for columns, letters, stem in ((lat, "NS", "lat|northsouth"), (lon, "EW", "lon|lng|eastwest")):
        lettered = [k for k in range(len(headings)) if holds(k, letters)]
        telling = f"({stem}|{letters[0]}(or)?{letters[1]}(ind.*)?$|.*hem).*".lower()
        named = [k for k in lettered if re.fullmatch(telling, "".join(known.words(headings[k])))]
        beside = [k for k in (columns[-1] + 1, columns[0] - 1) if k in lettered]
        by_heading.append(next((k for k in named if k not in columns), None))
        by_place.append(next(iter(beside or lettered), None))
    if None in by_place:
        return by_heading
    return [
        beside if named is None else named
        for named, beside in zip(by_heading, by_place, strict=True)
    ]


def _degrees(texts: "pd.Series[str]", hemispheres: str) -> Floats:
    values = pd.to_numeric(texts.str.replace(",", "."), errors="coerce").to_numpy(float, copy=True)
    rows = np.flatnonzero(np.isnan(values) & (texts != "").to_numpy())
    codes, written = pd.factorize(texts.iloc[rows])
    angles = np.full(len(written), np.nan)
    for number, text in enumerate(written):
        with contextlib.suppress(InputError):
            angles[number] = degrees(text.lstrip("'"), hemispheres)
    values[rows] = angles[codes]
    return np.asarray(values)
