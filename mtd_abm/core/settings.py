"""The base of everything that a scenario file can set, and the types of its parameters."""

import functools
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetJsonSchemaHandler,
    ValidationError,
    model_validator,
)

from mtd_abm.core import limits
from mtd_abm.core.docstrings import attribute_docstrings
from mtd_abm.core.errors import InputError, NeedsUnitsError, unknown
from mtd_abm.core.units import (
    Kind,
    in_whole_steps,
    instant_from,
    on_grid,
    scale_in_force,
    step_from,
)
from mtd_abm.core.validation import plain_problems

_UNCONVERTED = "_unconverted"
_Time = TypeVar("_Time", int, float)


def _not_a_truth_value(value: Any) -> Any:
    if isinstance(value, bool):
        raise InputError(f"should be a number, not {str(value).lower()}")
    return value


def in_order(window: tuple[_Time, _Time]) -> tuple[_Time, _Time]:
    if window[0] > window[1]:
        too_short = ", and hold a whole step" * (
            isinstance(window[0], int) and window[0] == window[1] + 1 and bool(scale_in_force())
        )
        raise InputError(f"should be [earliest, latest], in that order{too_short}")
    return window


def _not_a_number(value: Any) -> Any:
    if isinstance(value, int | float) or (isinstance(value, str) and value[4:5] != "-"):
        raise InputError(f"should be a date and time such as 2026-03-14 06:00, not {value!r:.60}")
    return value


def _in_utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


QUANTITY_MARK = "x-quantity"
"""Says, in the JSON Schema, whether a key takes a length, a time or a speed."""
REAL_MARK = "x-real-default"
"""Gives, in the JSON Schema, the default with real units."""
NUMERIC = BeforeValidator(_not_a_truth_value)
"""Goes after a number's range, which would otherwise be left out of the JSON Schema."""

Whole = Annotated[int, Field(ge=-(10**9), le=10**9), NUMERIC]
Number = Annotated[float, Field(ge=-1e9, le=1e9), NUMERIC]
Probability = Annotated[float, Field(ge=0, le=1), NUMERIC]
Weight = Annotated[float, Field(ge=0, le=1e100), NUMERIC]
Heading = Annotated[float, Field(ge=-360, le=360), NUMERIC]
"""In degrees, clockwise from true north."""


def _quantity(
    kind: Kind, least: float, most: float, whole: Callable[[Any], Any] | None = None
) -> tuple[Any, ...]:
    """A bare number is in cells and steps. With real units, text such as `12 kn` will do too."""
    limited = Field(ge=least, le=most)
    number: Any = float if whole in (None, instant_from) else int
    with_unit = Field(pattern=r"^[-+]?[\d.]", json_schema_extra={QUANTITY_MARK: kind})
    written: Any = Annotated[number, limited] | Annotated[str, with_unit]
    convert = whole or functools.partial(on_grid, kind=kind)
    return limited, NUMERIC, BeforeValidator(convert, json_schema_input_type=written)


if TYPE_CHECKING:  # so that an editor accepts "3 nmi"
    _Real: TypeAlias = float | Any
    _Count: TypeAlias = int | Any
else:
    _Real, _Count = float, int

Length = Annotated[_Real, *_quantity("length", 1e-6, 1e6)]
Distance = Annotated[_Real, *_quantity("length", 0, 1e6)]
"""A length that may be zero."""
Speed = Annotated[_Real, *_quantity("speed", 1e-6, limits.SPEED)]
Velocity = Annotated[_Real, *_quantity("speed", -1e9, 1e9)]
"""A speed along one axis."""
Duration = Annotated[_Real, *_quantity("time", 1e-6, 1e9)]
Lapse = Annotated[_Real, *_quantity("time", 0, limits.STEPS)]
"""A time that may be zero, and needn't be whole steps."""
Steps = Annotated[_Count, *_quantity("time", 0, limits.STEPS, in_whole_steps)]
LookAhead = Annotated[_Real, *_quantity("time", 0, limits.LOOK_AHEAD)]
Span = Annotated[
    _Count, *_quantity("time", 1, limits.STEPS, lambda time: in_whole_steps(time, least=1))
]
"""So many steps, and at least one."""
Step = Annotated[_Count, *_quantity("time", 1, limits.STEPS, step_from)]
"""One step: by its number, or by the time since the start at which it begins."""
Instant = Annotated[_Real, *_quantity("time", 1, limits.STEPS, instant_from)]
"""Like a step, but with real units it isn't rounded: 1.5 is half-way through step 1."""
Window = Annotated[tuple[Step, Span], AfterValidator(in_order)]
"""The first and last of some steps; or the times at which they begin and end."""
Moment = Annotated[datetime, BeforeValidator(_not_a_number), AfterValidator(_in_utc)]
"""A date and time. Without an offset, it is UTC."""
Text = Annotated[str, BeforeValidator(lambda value: "" if value is None else value)]
Name = Annotated[str, Field(min_length=1, max_length=200)]

# A heading with nothing under it, as when its entries are commented out, is an empty collection.
_Entry = TypeVar("_Entry")
Named = Annotated[dict[Name, _Entry], BeforeValidator(lambda value: {} if value is None else value)]
Listed = Annotated[
    tuple[_Entry, ...], BeforeValidator(lambda value: () if value is None else value)
]


def by_default(plain: float, real: str, kind: Kind = "time") -> Any:
    """A default in cells or steps, and another for a scenario with real units."""

    def default() -> float:
        if scale_in_force() is None:
            return plain
        size: float = on_grid(real, kind)
        return size if isinstance(plain, float) else min(max(round(size), 1), limits.LOOK_AHEAD)

    return Field(default_factory=default, json_schema_extra={"default": plain, REAL_MARK: real})


def known_version(newest: int) -> BeforeValidator:
    def check(version: Any) -> Any:
        if isinstance(version, int) and version > newest:
            raise InputError(f"version {version} needs a newer mtd_abm; this one reads {newest}")
        return version

    return BeforeValidator(check)


def as_keys(value: Any) -> Any:
    """Data with each object in it as its keys, so that they are read as a file's would be."""
    if isinstance(value, Settings):
        return value.as_keys()
    if isinstance(value, dict):
        return {key: as_keys(item) for key, item in value.items()}
    return type(value)(map(as_keys, value)) if type(value) in (list, tuple) else value


class Settings(BaseModel):
    """Parameters declared once: a type, a default and a docstring for each."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        validate_by_name=True,
        serialize_by_alias=True,
        defer_build=True,
    )

    if not TYPE_CHECKING:  # editors read the arguments from the fields

        def __init__(self, /, **keys: Any) -> None:
            """Whatever has a unit stays as it was written, until a scenario converts it."""
            try:
                super().__init__(**as_keys(keys))
            except ValidationError as error:
                for problem in plain_problems(error):
                    if not isinstance(problem, NeedsUnitsError):
                        raise InputError(f"{type(self).__name__}: {problem}") from None
                self.__setstate__(self.model_construct(**keys).__getstate__())
                vars(self)[_UNCONVERTED] = True

        __init__.__pydantic_base_init__ = True  # or validating would go through it

    @property
    def is_unconverted(self) -> bool:
        return _UNCONVERTED in vars(self)

    def as_keys(self) -> Any:
        """What stands for it in a scenario's data."""
        return as_keys(self.given())

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        if data is None:  # a heading with nothing under it
            return {}
        if isinstance(data, Mapping):
            spellings = [field.alias or name for name, field in cls.model_fields.items()]
            for key, value in data.items():
                if key in spellings or key in cls.model_fields:
                    continue
                if value is None and str(key).isdigit():
                    raise InputError("write decimals with a point: a comma starts a new key", key)
                raise InputError(unknown("key", key, spellings), key)
        return data

    @classmethod
    def __get_pydantic_json_schema__(cls, core: Any, handler: GetJsonSchemaHandler) -> Any:
        schema = handler(core)
        keys = handler.resolve_ref_schema(schema).get("properties", {})
        for base in cls.__mro__[: cls.__mro__.index(Settings)]:
            for name, text in attribute_docstrings(base).items():
                if field := cls.model_fields.get(name):
                    keys.get(field.alias or name, {}).setdefault("description", text)
        return schema

    def given(self) -> dict[str, Any]:
        """The values that were set, under the keys that a file uses."""
        fields = type(self).model_fields
        return {
            fields[name].alias or name: value
            for name, value in self
            if name in self.model_fields_set
        }
