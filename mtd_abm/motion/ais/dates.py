"""Times in track files. Whether the day or the month comes first is settled by the whole file."""

import functools
import re
from datetime import timedelta, timezone, tzinfo
from typing import Literal
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from mtd_abm.core.arrays import Floats
from mtd_abm.core.errors import InputError

DateOrder = Literal["day-first", "month-first"]

_YEAR_LAST = r"^(\d{1,2})[/.-](\d{1,2})[/.-](\d{4}|\d{2})\b"
_DAY = r"^\d{4}[-/.]\d{1,2}[-/.]\d{1,2}"
_ISO = _DAY + r"[ T]+\d{1,2}(?::\d|$)|^\d{8}T\d"
_CLOCK = r"\d{1,2}(?::\d\d){1,2}(?:\.\d+)? ?(?:[AP]M)? ?(?:Z|[-+]\d\d:?\d\d)?$"
_MONTH_NAME = (
    r"^(?:[A-Z]{3,9},? )?(?:\d{1,2}[ /-]?[A-Z]{3,9}\.?|[A-Z]{3,9}\.? \d{1,2},?)[ /-]?\d{4},? "
    + _CLOCK
)
_RESPELLINGS = {
    "[ \t\u00a0\u202f]+": " ",
    r"(\d)([-+]\d\d:?\d\d) (?:UTC|GMT)$": r"\1\2",
    r" ?(?:UTC|GMT) ?([-+]\d)": r" \1",
    r" \+(\d)(:\d\d)?$": r" +0\1\2",
    r" -(\d)(:\d\d)?$": r" -0\1\2",
    r" ([-+]\d\d)$": r" \1:00",
    r" ?\(?(?:UTC|GMT|Z)\)?$": "Z",
    r"^((?:19|20)\d\d)(\d\d)(\d\d)([ T_-]|\d{4}(?:\d\d(?:[.,]\d+)?)?Z?$)": r"\1-\2-\3 \4",
    r"^((?:19|20)\d\d)(\d\d)(\d\d)(\d{6})(\d{3})$": r"\1-\2-\3 \4.\5",
    f"({_DAY}),?[ T_:-]+": r"\1 ",
    r" (\d\d)(\d\d)(\d\d)([.,]\d+)?( ?Z| ?[-+][\d:]+)?$": r" \1:\2:\3\4\5",
    r" (\d\d)(\d\d)(Z| ?[-+][\d:]+)?$": r" \1:\2\3",
    r" (\d{1,2})[.-](\d\d)[.-](\d\d)": r" \1:\2:\3",
    r"(:\d\d:\d\d)[,:](\d)": r"\1.\2",
    r"^(\d{1,2}-[A-Z]{3}-)(\d\d) ": r"\1~\2 ",
    r"^(\d\d)(\d\d)(\d\d)Z ?([A-Z]{3}) ?(?:20)?(\d\d)$": r"\1 \4 ~\5 \2:\3Z",
    "~": "20",
}
"""Patterns and their replacements, in order. A ~ stands for the century that was left out."""
_HAS_OFFSET = r"(?i)(?:Z|UTC|GMT|[:T]\d[\d.,]* ?(?:[AP]M)? ?(?:UTC|GMT)? ?[-+][\d:]+)$"
_NUMBER = r"\d+(?:[.,]\d+)?(?:[eE]\+?\d+)?"
_EPOCH_YEARS = 1e8, 4.1e9
"""Seconds since 1970, from 1973 to 2099. The size of a count then tells its unit."""
_SERIAL_DAYS, _SERIAL_1970 = (32_874, 51_500), 25_569
"""A spreadsheet's days, from 1990 to 2040."""


def time_zone(name: str) -> tzinfo:
    """From a name such as Europe/Oslo, or an offset such as UTC+2."""
    if offset := re.fullmatch(r"(?i)(?:utc|gmt)? ?([-+])([01]?\d)(?::?([0-5]\d))?", name.strip()):
        size = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(size if offset[1] == "+" else -size)
    try:
        return ZoneInfo(name.strip())
    except (KeyError, ValueError, OSError) as error:
        raise InputError(
            f"unknown time zone '{name}'; write one such as Europe/Oslo, UTC or UTC+2"
        ) from error


def joined(dates: "pd.Series[str]", clocks: "pd.Series[str]") -> "pd.Series[str]":
    """A column of dates and one of times of day, as one."""
    dates = dates.str.strip().str.replace(r"[ T]00:00(?::00(?:\.0+)?)?Z?$", "", regex=True)
    clocks = clocks.str.strip()
    if (bare := clocks.str.fullmatch(r"\d{1,6}(?:[.,]\d+)?Z?")).any():
        parts = clocks[bare].str.extract(r"(\d+)(.*)")
        digits, rest = parts[0], parts[1]
        # A spreadsheet drops the zeros in front, so the longest shows whether there are seconds.
        width = 6 if digits.str.len().max() > 4 or digits.astype(int).max() > 2400 else 4
        if digits.str.len().max() > 2:  # or they may be hours, or parts of a day
            digits = digits.str.zfill(width)
            clocks[bare] = digits.str.replace(r"(\d\d)\B", r"\1:", regex=True) + rest
        else:
            clocks[bare] = (digits + ":00").where(rest == "", "?")
    return dates + " " + clocks


def both_readings(texts: "pd.Series[str]", zone: tzinfo | None = None) -> Floats:
    """Seconds since 1970, as [day first or month first, row]. Not a number if unreadable.

    A time with no offset is in `zone`, or else in UTC.
    """
    codes, unique = pd.factorize(texts.fillna("").str.strip())
    values = pd.Series(unique, dtype=str)
    if not values.str.match(_YEAR_LAST).any():
        return np.tile(_seconds(values, zone)[codes], (2, 1))
    orders = [functools.partial(_reordered, month=month, day=3 - month) for month in (2, 1)]
    return np.array(
        [
            _seconds(values.str.replace(_YEAR_LAST, order, regex=True), zone)[codes]
            for order in orders
        ]
    )


def have_offsets(texts: "pd.Series[str]") -> bool:
    """Whether most say their own offset, or count from 1970."""
    return bool(
        (texts.str.contains(_HAS_OFFSET) | texts.str.fullmatch(r"\d{10}|\d{13}")).mean() > 0.5
    )


def _reordered(date: re.Match[str], month: int, day: int) -> str:
    return f"{date[3] if len(date[3]) == 4 else '20' + date[3]}-{date[month]:0>2}-{date[day]:0>2}"


def _seconds(values: "pd.Series[str]", zone: tzinfo | None) -> Floats:
    """Each way of reading is slower than the last, and gets only what that one left."""
    seconds = _parsed(values.where(values.str.match(_ISO)), "ISO8601")
    for read in (_respelled, _serial_days):
        if (left := seconds.isna()).any():
            seconds[left] = read(values[left])
    if zone is not None:
        local = seconds.between(0, _EPOCH_YEARS[1]) & ~values.str.contains(_HAS_OFFSET)
        clocks = pd.to_datetime(seconds[local], unit="s")
        times = clocks.dt.tz_localize(zone, ambiguous="NaT", nonexistent="NaT")
        seconds[local] = _since_1970(times)
    if (left := seconds.isna()).any():
        seconds[left] = _epoch(values[left])
    return np.asarray(seconds, float)


def _parsed(values: "pd.Series[str]", form: str) -> "pd.Series[float]":
    return _since_1970(pd.to_datetime(values, format=form, utc=True, errors="coerce"))


def _since_1970(times: "pd.Series[pd.Timestamp]") -> "pd.Series[float]":
    return (times - pd.Timestamp("1970-01-01", tz="UTC")) / pd.Timedelta(seconds=1)


def _respelled(values: "pd.Series[str]") -> "pd.Series[float]":
    values = values.str.upper()
    if values.str.fullmatch(r"(?:19|20)\d\d(?:0\d|1[0-2])[0-3]\d(?:[01]\d|2[0-3])").all():
        values = values + "00"  # whole hours, which would pass for seconds since 1970
    for written, usual in _RESPELLINGS.items():
        values = values.str.replace(written, usual, regex=True)
    seconds = _parsed(values.where(values.str.match(_ISO)), "ISO8601")
    if (loose := seconds.isna() & values.str.match(f"{_DAY}[ T]{_CLOCK}")).any():
        parts = values[loose].str.split(r"[ T]", n=1, expand=True, regex=True)
        codes, clocks = pd.factorize(parts[1])
        in_the_day = _parsed("1970-01-01 " + pd.Series(clocks), "mixed").to_numpy()[codes]
        seconds[loose] = _parsed(parts[0], "ISO8601") + in_the_day
    if (named := seconds.isna() & values.str.match(_MONTH_NAME)).any():
        seconds[named] = _parsed(values[named], "mixed")
    return seconds


def _numbers(values: "pd.Series[str]") -> "pd.Series[float]":
    numbers = values.where(values.str.fullmatch(_NUMBER)).str.replace(",", ".")
    return pd.to_numeric(numbers, errors="coerce").astype(float)


def _serial_days(values: "pd.Series[str]") -> "pd.Series[float]":
    """Only if they lie close together. Otherwise they may as well be seconds since midnight."""
    days = _numbers(values)
    days = days.where(days.between(*_SERIAL_DAYS))
    close = days.count() > len(days) / 2 and days.sort_values().diff().min() < 0.05
    return ((days - _SERIAL_1970) * 86_400).round() if close else days * np.nan


def _epoch(values: "pd.Series[str]") -> "pd.Series[float]":
    counts = _numbers(values)
    seconds = counts * np.nan
    for per_second in (1, 1e3, 1e6, 1e9):
        seconds = seconds.mask((counts / per_second).between(*_EPOCH_YEARS), counts / per_second)
    return seconds


def settled(readings: Floats, order: DateOrder | None, name: str) -> Floats:
    """The reading that is asked for, or else the only one under which the dates make sense."""
    unread = np.isnan(readings)
    only_as = [(unread[1 - k] & ~unread[k]).sum() for k in (0, 1)]
    if order is not None:
        chosen = int(order == "month-first")
        if only_as[1 - chosen] > max(only_as[chosen], 0.01 * unread.shape[1]):
            raise InputError(
                f"{name}: {only_as[1 - chosen]:,} of its dates can't be {order}; check --dates"
            )
        return np.asarray(readings[chosen])
    if np.array_equal(readings[0], readings[1], equal_nan=True):
        return np.asarray(readings[0])
    # A few garbled rows mustn't decide it.
    if min(only_as) == 0 and max(only_as) > min(10, 0.01 * unread.shape[1]):
        return np.asarray(readings[int(np.argmax(only_as))])
    raise InputError(
        f"{name}: it isn't clear whether its dates have the day or the month first. "
        "Set --dates day-first or --dates month-first"
    )
