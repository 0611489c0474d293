"""Quantities such as `12 kn`, and the scale that turns them into cells and steps."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Literal

from mtd_abm.core.errors import InputError, NeedsUnitsError, unknown

Kind = Literal["length", "time", "speed"]

MILE, HOUR = 1852.0, 3600.0
"""The nautical mile in metres, and the hour in seconds."""


PERIOD = 600.0
"""Ten minutes. With real units, it is to a rule of thumb what one step is on a plain grid."""


def _spellings(table: dict[str, float]) -> dict[str, float]:
    return {name: size for names, size in table.items() for name in names.split(",")}


_LENGTHS = _spellings(
    {
        "nmi,nm,nautical mile,nautical miles": MILE,
        "km,kilometre,kilometres,kilometer,kilometers": 1000,
        "m,metre,metres,meter,meters": 1,
        "cm,centimetre,centimetres,centimeter,centimeters": 0.01,
        "mm": 0.001,
        "mi": 1609.344,
        "yd": 0.9144,
        "ft": 0.3048,
    }
)
_TIMES = _spellings(
    {
        "s,sec,secs,second,seconds": 1,
        "min,mins,minute,minutes": 60,
        "h,hr,hrs,hour,hours": HOUR,
        "d,day,days": 24 * HOUR,
    }
)
_SPEEDS = _spellings({"kn,kt,kts,knot,knots": MILE / HOUR, "mph": 1609.344 / HOUR, "kph": 1 / 3.6})
_UNITS: dict[Kind, dict[str, float]] = {
    "length": _LENGTHS,
    "time": _TIMES,
    "speed": _SPEEDS
    | {f"{length}/{per}": _LENGTHS[length] / _TIMES[per] for length in _LENGTHS for per in _TIMES},
}
EXAMPLES: dict[Kind, str] = {"length": "3 nmi", "time": "10 min", "speed": "12 kn"}
_USUAL = {"length": "nmi km m mi yd ft", "time": "s min h d", "speed": "kn m/s km/h mph"}
_QUANTITY = re.compile(r"([-+]?[\d.,]+(?:[eE][-+]?\d+)?)\s*([^\W\d].*)")
_TERM = r"(\d+(?:\.\d+)?)\s*([a-df-z][a-z]*)"  # an e after a number is its exponent
_COMPOUND = re.compile(rf"[-+]?{_TERM}(?:(?:,? and |, |\s*){_TERM}){{1,3}}")


def size_of(unit: str, kind: Kind) -> float:
    """In metres and seconds. `m s-1` and `metres per second` are spellings of `m/s`."""
    if unit.strip() == "M":
        raise InputError("write 'nmi' for nautical miles, or 'm' for metres")
    name = unit.strip().lower().replace("_", " ").replace(" per ", "/")
    name = re.sub(r"(?:[ .*]+(\w+?)|(s))(?:(?:\*\*|\^)?\{?-1\}?|⁻¹)$", r"/\1\2", name)
    if (name := re.sub(r"\s*/\s*", "/", name)) in _UNITS[kind]:
        return _UNITS[kind][name]
    if name in ("mile", "miles"):
        raise InputError("write 'nmi' for nautical miles, or 'mi' for statute ones")
    if other := next((quantity for quantity, units in _UNITS.items() if name in units), None):
        raise InputError(
            f"'{unit}' is a unit of {other}; this should be a {kind}, such as {EXAMPLES[kind]}"
        )
    raise InputError(unknown(f"unit of {kind}", unit, _USUAL[kind].split()))


def has_unit(value: Any) -> bool:
    return (
        isinstance(value, str)
        and bool(_QUANTITY.fullmatch(value.strip()))
        and not _is_number(value)
    )


def measured(value: Any, kind: Kind) -> float:
    """Text with a unit, in metres and seconds."""
    match = _QUANTITY.fullmatch(value.strip()) if has_unit(value) else None
    if match is None:
        raise InputError(
            f"should be a {kind} with its unit, such as {EXAMPLES[kind]}, not {value!r:.60}"
        )
    if not _is_number(match[1]) or not math.isfinite(float(match[1])):
        raise InputError(f"write '{match[1]}' with a decimal point, and no commas")
    if kind == "time" and (terms := _terms(value)):
        return math.copysign(_total_time(terms, value), float(match[1]))
    return float(match[1]) * size_of(match[2], kind)


def _terms(text: str) -> list[tuple[str, str]]:
    """The numbers and units of a time such as `2 h 30 min`."""
    text = " ".join(text.lower().split())
    return re.findall(_TERM, text) if _COMPOUND.fullmatch(text) else []


def _total_time(terms: list[tuple[str, str]], text: str) -> float:
    # Beside hours or seconds, `m` can only be minutes.
    sizes = [size_of("min" if unit == "m" else unit, "time") for _, unit in terms]
    if sizes != sorted(set(sizes), reverse=True):
        raise InputError(f"'{text}' should go from larger units to smaller, as in 2 h 30 min")
    return sum(float(number) * size for (number, _), size in zip(terms, sizes, strict=True))


def in_one_unit(values: list[Any]) -> tuple[list[Any], str]:
    """Quantities of one kind as numbers in the last one's unit. Other values stay as they are."""
    if last := has_unit(values[-1]) and _QUANTITY.fullmatch(values[-1].strip()):
        unit = terms[0][1] if (terms := _terms(last[0])) else last[2]
        for kind in _UNITS:
            with suppress(InputError):
                size = size_of(unit, kind)
                return [0 if value == 0 else measured(value, kind) / size for value in values], unit
    return values, ""


def _is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True


@dataclass(frozen=True)
class Scale:
    cell: float
    """In metres."""
    step: float
    """In seconds."""
    finer: tuple[int, int] = (1, 1)
    """How many of these cells, and steps, make one of those that bare numbers were written for."""

    def unit(self, kind: Kind) -> float:
        return {"length": self.cell, "time": self.step, "speed": self.cell / self.step}[kind]

    @property
    def hours(self) -> float:
        """In a step."""
        return self.step / HOUR

    @property
    def miles(self) -> float:
        """In a cell."""
        return self.cell / MILE

    def clock(self, steps: float) -> str:
        """The time since the start, such as `2 h 05 min`."""
        hours, minutes = divmod(round(steps * self.step / 60), 60)
        return (
            f"{hours} h {minutes:02} min" if hours else f"{round(steps * self.step / 60, 1):g} min"
        )


_in_force: ContextVar[Scale | None] = ContextVar("scale", default=None)


@contextmanager
def reading_with(scale: Scale | None) -> Iterator[None]:
    """Quantities that are validated inside are converted by this scale."""
    token = _in_force.set(scale)
    try:
        yield
    finally:
        _in_force.reset(token)


def scale_in_force() -> Scale | None:
    return _in_force.get()


def on_grid(value: Any, kind: Kind) -> Any:
    """A quantity in cells and steps. Anything else is left for the key's own type to refuse."""
    scale = _in_force.get()
    if has_unit(value):
        real = measured(value, kind)
        if scale is None:
            raise NeedsUnitsError(f"'{value}' needs real units: give 'world.cell' and 'step'")
        return real / scale.unit(kind)
    if scale and scale.finer != (1, 1) and type(value) in (int, float):
        cells, steps = scale.finer
        return value * {"length": cells, "time": steps, "speed": cells / steps}[kind]
    return value


def _nearest(steps: float) -> int:
    if steps < 0:
        raise InputError("a time can't be negative")
    return math.floor(min(steps, 1e12) + 0.5)  # even an infinity is left for its limit to refuse


def in_whole_steps(value: Any, least: int = 0) -> Any:
    """A time with a unit goes to the nearest step, but never to nothing."""
    steps = on_grid(value, "time")
    if not has_unit(value):
        return steps
    whole = max(_nearest(steps), least * (steps > 0))
    if steps > 0 and whole == 0:
        raise InputError(
            f"{value} is under half a step, and would count as none; write 0, or shorten 'step'"
        )
    return whole


def step_from(value: Any) -> Any:
    """The step that begins at a time: `0 h` is step 1."""
    if has_unit(value):
        return _nearest(on_grid(value, "time")) + 1
    return on_grid(value - 1, "time") + 1 if type(value) is int else value


def instant_from(value: Any) -> Any:
    """One more than the steps since the start, so that `0 h` is step 1 here too."""
    if has_unit(value):
        if (steps := on_grid(value, "time")) < 0:
            raise InputError("a time can't be negative")
        return steps + 1
    if isinstance(value, float) and value % 1 and _in_force.get() is None:
        raise NeedsUnitsError(f"should be a whole number, not {value}")
    return on_grid(value - 1, "time") + 1 if type(value) in (int, float) else value
