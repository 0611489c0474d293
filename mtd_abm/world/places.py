"""How a scenario names a place, or weighs several."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Discriminator, Tag

from mtd_abm.core.errors import InputError
from mtd_abm.core.settings import Name, Weight, Whole

Cell = tuple[int, int]
Point = tuple[float, float]
"""A position in cells. Cell (x, y) is the square around the point (x, y)."""


def _pair(value: Any) -> Any:
    if isinstance(value, list) and any(isinstance(it, str) and it[:1].isalpha() for it in value):
        weights = ", ".join(f"{name}: 1" for name in value[:3])
        raise InputError(f"a list here is a cell, [x, y]; weigh several ports as {{{weights}}}")
    if isinstance(value, str | Mapping) or not hasattr(value, "__len__") or len(value) != 2:
        raise InputError("should be two whole numbers, such as [12, 5]")
    return value


def _some_weight(weights: dict[str, float]) -> dict[str, float]:
    if not any(weights.values()):
        raise InputError("at least one weight should be above zero")
    return weights


def _place_form(value: Any) -> str:
    return "<port>" if isinstance(value, str | int) else "<cell>"


def _places_form(value: Any) -> str:
    return "<weights>" if isinstance(value, Mapping) else _place_form(value)


Pair = Annotated[tuple[Whole, Whole], BeforeValidator(_pair)]
_Port = Annotated[Name, Tag("<port>")]
_Cell = Annotated[Pair, Tag("<cell>")]
_Weights = Annotated[dict[Name, Weight], AfterValidator(_some_weight), Tag("<weights>")]

Place = Annotated[_Port | _Cell, Discriminator(_place_form)]
"""A port's name or a cell."""
Places = Annotated[_Port | _Cell | _Weights, Discriminator(_places_form)]
"""A place, or relative weights over ports."""


def cell_at(point: Point) -> Cell:
    return int(point[0] + 0.5), int(point[1] + 0.5)
