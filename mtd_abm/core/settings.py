"""The base of everything that a scenario file can set, and the types of its parameters."""

from collections.abc import Mapping
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from mtd_abm.core import limits
from mtd_abm.core.errors import InputError, unknown


def _not_a_truth_value(value: Any) -> Any:
    if isinstance(value, bool):
        raise InputError(f"should be a number, not {str(value).lower()}")
    return value


def _in_order(window: tuple[int, int]) -> tuple[int, int]:
    if window[0] > window[1]:
        raise InputError("should be [earliest, latest], in that order")
    return window


NUMERIC = BeforeValidator(_not_a_truth_value)
"""Goes after a number's range, which would otherwise be left out of the JSON Schema."""

Whole = Annotated[int, Field(ge=-(10**9), le=10**9), NUMERIC]
Number = Annotated[float, Field(ge=-1e9, le=1e9), NUMERIC]
Probability = Annotated[float, Field(ge=0, le=1), NUMERIC]
Weight = Annotated[float, Field(ge=0, le=1e100), NUMERIC]
Length = Annotated[float, Field(ge=1e-6, le=1e6), NUMERIC]
"""In cells."""
Speed = Annotated[float, Field(ge=1e-6, le=limits.SPEED), NUMERIC]
"""In cells a step."""
Duration = Annotated[float, Field(ge=1e-6, le=1e9), NUMERIC]
"""In steps."""
Step = Annotated[int, Field(ge=1, le=limits.STEPS), NUMERIC]
Steps = Annotated[int, Field(ge=0, le=limits.STEPS), NUMERIC]
Window = Annotated[tuple[Step, Step], AfterValidator(_in_order)]
"""The first and last of some steps."""
Text = Annotated[str, BeforeValidator(lambda value: "" if value is None else value)]
Name = Annotated[str, Field(min_length=1, max_length=200)]

# A heading with nothing under it, as when its entries are commented out, is an empty collection.
_Entry = TypeVar("_Entry")
Named = Annotated[dict[Name, _Entry], BeforeValidator(lambda value: {} if value is None else value)]
Listed = Annotated[
    tuple[_Entry, ...], BeforeValidator(lambda value: () if value is None else value)
]


def known_version(newest: int) -> BeforeValidator:
    def check(version: Any) -> Any:
        if isinstance(version, int) and version > newest:
            raise InputError(f"version {version} needs a newer mtd_abm; this one reads {newest}")
        return version

    return BeforeValidator(check)


class Settings(BaseModel):
    """Parameters declared once: a type, a default and a docstring for each."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        use_attribute_docstrings=True,
        validate_by_name=True,
        serialize_by_alias=True,
        defer_build=True,
    )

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

    def given(self) -> dict[str, Any]:
        """The values that were set, under the keys that a file uses."""
        fields = type(self).model_fields
        return {
            fields[name].alias or name: value
            for name, value in self
            if name in self.model_fields_set
        }
