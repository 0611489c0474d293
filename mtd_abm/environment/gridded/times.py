"""When a variable's data hold: the valid time, and never a forecast's reference time."""

import re
import warnings
from contextlib import suppress
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np

from mtd_abm.core.arrays import Floats
from mtd_abm.core.errors import InputError, unknown
from mtd_abm.core.units import size_of
from mtd_abm.environment.gridded.dataset import Index, Variable, library, with_role

_EPOCH = datetime(1970, 1, 1)
_DAY = 86_400
_LONGEST_GAP = 1.6
"""A gap in time this many times the usual one, and over a day, is a missing file."""


class TimeAxis(NamedTuple):
    """Its arrays have the axes `dims`, and are in seconds since 1970."""

    name: str
    dims: tuple[str, ...]
    valid: Floats
    issued: Floats
    """The reference time of the forecast that each is from, or minus infinity."""


def time_axis(variable: Variable, named: str | None, fixed: Index) -> TimeAxis | None:
    """None if it has no dates. Dimensions in `fixed` are already chosen."""
    companions = [
        companion
        for companion in variable.companions()
        if companion.is_numeric and len(companion.long_dims) <= 2
    ]
    dated = [
        companion
        for companion in companions
        if re.search(r"\ssince\s+[-+]?\d", companion.text("units").lower())
    ]
    references = [companion for companion in dated if _is_reference(companion)]
    leads = [companion for companion in companions if _is_lead(companion)]
    if named and named not in (names := [companion.name for companion in dated]):
        raise InputError(f"'valid_time' is an {unknown('time', named, names)}")
    if not dated:
        return None
    others = [companion for companion in dated if companion not in references]
    if references:  # a stray date, such as when the file was written, is no valid time
        others = [
            other
            for other in others
            if other.long_dims or variable.lists(other) or with_role("T", [other])
        ]
    time = variable.dataset.variables[named] if named else _best(variable, others or references)
    lead = (
        None
        if named
        else next((candidate for candidate in leads if _is_added(candidate, time, variable)), None)
    )
    if time in references and not named and lead is None:
        raise InputError(
            f"'{time.name}' is when the forecast was made, and nothing says when it holds. For "
            f"an analysis they are the same: set 'valid_time: {time.name}'"
        )
    spanned = {*time.dims, *(lead.dims if lead else ())}
    dims = tuple(dim for dim in variable.dims if dim in spanned and dim not in fixed)
    valid, name = _seconds(time, dims, fixed), time.name
    issued = valid if lead else np.array(-np.inf)
    if lead:
        valid = valid + lead.read(dims, fixed) * _lead_unit(lead)
        name += f" + {lead.name}"
    elif runs := [
        candidate for candidate in references if {*candidate.long_dims} <= {*dims, *fixed}
    ]:
        with suppress(InputError):  # they only break ties, so they mustn't stop the read
            issued = np.nan_to_num(
                _seconds(max(runs, key=variable.lists), dims, fixed), nan=-np.inf
            )
    if (calendar := _calendar(time)) not in ("standard", "gregorian", "proleptic_gregorian"):
        name += f", {calendar} calendar"
    return TimeAxis(name, dims, valid.round(), np.broadcast_to(issued, valid.shape))


def check_timeless(variable: Variable) -> None:
    """A variable whose date can't be read mustn't pass for a steady field."""
    companions = [companion for companion in variable.companions() if len(companion.long_dims) <= 1]
    names = [*variable.dims, *(companion.name for companion in companions)]
    signs = [name for name in names if re.search(r"time|^date", name.lower())]
    signs += [companion.name for companion in with_role("T", companions)]
    signs += [
        companion.name
        for companion in companions
        if re.search(r" since |%Y", companion.text("units"))
    ]
    signs += ["time_coverage_start"] * ("time_coverage_start" in variable.dataset.attrs)
    if signs:
        raise InputError(
            f"its time ('{signs[0]}') should be a variable with units such as 'hours since "
            "2026-01-01'. To use one time for the whole drift, set 'steady: true'"
        )


def spanning(times: Floats, first: float, last: float) -> Floats:
    """Those of these rising times that are needed from `first` to `last`."""
    if times[0] > first + 1e-3 or times[-1] < last - 1e-3:
        raise InputError(
            f"the data run from {written(times[0])} to {written(times[-1])}, and the drift from "
            f"{written(first)} to {written(last)} (UTC)"
            + ". To use this one time for the whole drift, set 'steady: true'"
            * (len(times) == 1)
        )
    low, high = np.searchsorted(times, first + 1e-3) - 1, np.searchsorted(times, last - 1e-3)
    gaps = np.diff(times[low : high + 1])
    if len(gaps) and gaps.max() > np.clip(_LONGEST_GAP * np.diff(times).min(), _DAY, 32 * _DAY):
        gap = low + int(gaps.argmax())
        raise InputError(
            f"there are no data between {written(times[gap])} and {written(times[gap + 1])}"
        )
    return times[low : high + 1]


def written(seconds: float) -> str:
    return str(np.datetime64(round(seconds), "s").astype("M8[m]")).replace("T", " ")


def _best(variable: Variable, times: list[Variable]) -> Variable:
    by_cf = with_role("T", times)

    def rank(time: Variable) -> tuple[int, ...]:
        return (
            len(time.long_dims),
            variable.lists(time) or bool({*time.dims} & {*variable.dims}),
            time.name.lower().startswith("valid"),
            time.text("standard_name") == "time",
            time in by_cf,
            time.name in variable.dims,
            variable.lists(time),
            time.name == "time",
        )

    best, *tied = (time for time in times if rank(time) == max(map(rank, times)))
    for other in tied:
        if not np.array_equal(
            _seconds(best, variable.dims, {}), _seconds(other, variable.dims, {})
        ):
            raise InputError(
                f"it isn't clear whether '{best.name}' or '{other.name}' says when the data "
                "hold; set 'valid_time' to one of them"
            )
    return best


def _is_reference(time: Variable) -> bool:
    if standard_name := time.text("standard_name"):
        return standard_name == "forecast_reference_time"
    return time.text("_coordinateaxistype") == "RunTime" or bool(
        re.search(r"ref(erence)?_?time|(^|_)(run|init|initial|issue|analysis)", time.name.lower())
    )


def _is_lead(variable: Variable) -> bool:
    return _lead_unit(variable) > 0 and (
        variable.text("standard_name") == "forecast_period"
        or bool(re.fullmatch(r"step|lead(_?time)?|forecast_(period|hour|time\d*)", variable.name))
    )


def _lead_unit(variable: Variable) -> float:
    if variable.text("units") == "nanoseconds":
        return 1e-9
    with suppress(InputError):
        return size_of(variable.text("units"), "time")
    return 0


def _is_added(lead: Variable, time: Variable, variable: Variable) -> bool:
    """Whether `time` is where this forecast period starts, and not where it ends."""
    if _is_reference(time):
        return True
    if time.name.lower().startswith("valid"):
        return False
    if not {*lead.long_dims} <= {*time.dims}:
        return True
    is_apart = variable.lists(lead) and not {*lead.dims} & {*time.dims}
    return is_apart and time.text("standard_name") != "time"


def _calendar(time: Variable) -> str:
    return (time.text("calendar") or time.text("calendar_type") or "standard").lower()


def _seconds(time: Variable, dims: tuple[str, ...], fixed: Index) -> Floats:
    """A date on a model's calendar stands for the real date of that name, if there is one."""
    xarray, numbers = library("xarray"), time.read(dims, fixed)
    known = np.isfinite(numbers)
    unit, origin = re.split(r"(?i)\s+since\s+", time.text("units"), maxsplit=1)
    calendar = _calendar(time).replace("gregorian_proleptic", "proleptic_gregorian")
    attrs = {"units": f"{unit.lower()} since {origin}", "calendar": calendar}
    try:
        with warnings.catch_warnings(action="ignore"):  # about which type of date it returns
            dates = xarray.decode_cf(xarray.Dataset({"at": ("item", numbers[known], attrs)}))
            values = dates["at"].values
    except (ValueError, OverflowError) as error:
        raise InputError(
            f"'{time.name}' can't be read as dates, with units '{time.text('units')}' on the "
            f"{calendar} calendar. If another variable has the time, name it in 'valid_time'"
        ) from error
    seconds = np.full(numbers.shape, np.nan)
    if values.dtype.kind == "M":
        seconds[known] = values.astype("M8[ms]").astype(float) / 1000
    else:
        seconds[known] = [_same_date(date) for date in values]
    return seconds


def _same_date(date: datetime) -> float:
    try:
        day = datetime(date.year, date.month, date.day)
    except ValueError:  # such as 30 February
        return np.nan
    clock = timedelta(0, date.second, date.microsecond, minutes=date.minute, hours=date.hour)
    return (day - _EPOCH + clock).total_seconds()
