"""Times in track files. Whether the day or the month comes first is settled by the whole file."""

import functools
import re
from typing import Literal

import numpy as np
import pandas as pd

from mtd_abm.core.arrays import Floats
from mtd_abm.core.errors import InputError

DateOrder = Literal["day-first", "month-first"]

_YEAR_LAST = re.compile(r"^(\d{1,2})[/.-](\d{1,2})[/.-](\d{4}|\d{2})(?!\d)")
_YEAR_FIRST = r"^\d{4}[-/.]\d{1,2}[-/.]\d{1,2}[ T]+\d|^\d{8}T\d"
_LOOSE_CLOCK = r"(?i)[ T]\d{1,2}(?::\d\d){1,2} ?(?:[ap]m)? ?(?:utc|gmt|z|[-+]\d\d:?\d\d)?$"
_MONTH_NAME = (
    r"^(?:\d{1,2}[ -][A-Za-z]{3,9}|[A-Za-z]{3,9} \d{1,2},?)[ -]\d{4},? [\d:]+(?: ?[AaPp][Mm])?$"
)
_EPOCH = r"\d{9,10}(?:\.\d+)?|\d{13}"
_ALL_DIGITS = r"^((?:19|20)\d{6})(\d{4}|\d{6})$"


def both_readings(texts: "pd.Series[str]") -> Floats:
    """Seconds since 1970, as [day first or month first, row]. Not a number if unreadable."""
    codes, unique = pd.factorize(texts.fillna("").str.strip())
    values = pd.Series(unique, dtype=str).str.replace(_ALL_DIGITS, r"\1T\2", regex=True)
    if not values.str.match(_YEAR_LAST).any():
        return np.tile(_seconds(values)[codes], (2, 1))
    orders = [functools.partial(_reordered, month=month, day=3 - month) for month in (2, 1)]
    return np.array(
        [_seconds(values.str.replace(_YEAR_LAST, it, regex=True))[codes] for it in orders]
    )


def _reordered(date: re.Match[str], month: int, day: int) -> str:
    return f"{date[3] if len(date[3]) == 4 else '20' + date[3]}-{date[month]:0>2}-{date[day]:0>2}"


def _seconds(values: "pd.Series[str]") -> Floats:
    """A time with no offset is UTC."""
    dated = values.where(values.str.match(_YEAR_FIRST))
    times = pd.to_datetime(dated, format="ISO8601", utc=True, errors="coerce")
    seconds = (times - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
    if (loose := seconds.isna() & dated.str.contains(_LOOSE_CLOCK, na=False)).any():
        parts = dated[loose].str.split(r"[ T]+", n=1, expand=True, regex=True)
        day, clock = parts[0], parts[1]
        days = pd.to_datetime(day, format="ISO8601", utc=True, errors="coerce")
        clocks = pd.to_datetime("1970-01-01 " + clock, format="mixed", utc=True, errors="coerce")
        seconds[loose] = (
            (days - pd.Timestamp(0, tz="UTC")) + (clocks - pd.Timestamp(0, tz="UTC"))
        ).dt.total_seconds()
    if (named := seconds.isna() & values.str.contains(_MONTH_NAME)).any():
        times = pd.to_datetime(values[named], format="mixed", utc=True, errors="coerce")
        seconds[named] = (times - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
    numbers = pd.to_numeric(values.where(values.str.fullmatch(_EPOCH)), errors="coerce")
    return np.asarray(seconds.fillna(numbers.where(numbers < 1e11, numbers / 1000)), float)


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
