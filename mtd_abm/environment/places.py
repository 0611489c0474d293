"""How a scenario names a place, or weighs several."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Discriminator, PlainSerializer, Tag

from mtd_abm.core.errors import InputError
from mtd_abm.core.settings import Name, Weight, Whole
from mtd_abm.core.units import scale_in_force
from mtd_abm.environment.geo import Fix, point_in_force

Cell = tuple[int, int]
Point = tuple[float, float]
"""A position in cells. Cell (x, y) is the square around the point (x, y)."""


def _pair(value: Any) -> Any:
    if isinstance(value, list) and any(
        isinstance(part, str) and part[:1].isalpha() for part in value
    ):
        weights = ", ".join(f"{name}: 1" for name in value[:3])
        raise InputError(f"a list here is a cell, [x, y]; weigh several ports as {{{weights}}}")
    if isinstance(value, str | Mapping) or not hasattr(value, "__len__") or len(value) != 2:
        raise InputError("should be two whole numbers, such as [12, 5]")
    return value


def _some_weight(weights: dict[str, float]) -> dict[str, float]:
    if not any(weights.values()):
        raise InputError("at least one weight should be above zero")
    return weights


def _is_fix(value: Any) -> bool:
    if not isinstance(value, Mapping):
        return isinstance(value, Fix)
    return len(value.keys() & {"lat", "lon"}) >= (1 if scale_in_force() else 2)


def _spot_form(value: Any) -> str:
    return "<fix>" if isinstance(value, Mapping | Fix) else "<cell>"


def _place_form(value: Any) -> str:
    return "<port>" if isinstance(value, str | int) else "<fix>" if _is_fix(value) else "<cell>"


def _places_form(value: Any) -> str:
    return "<weights>" if isinstance(value, Mapping) and not _is_fix(value) else _place_form(value)


Pair = Annotated[tuple[Whole, Whole], BeforeValidator(_pair)]
_Port = Annotated[Name, Tag("<port>")]
_Cell = Annotated[
    Pair,
    AfterValidator(lambda cell: point_in_force(cell) if min(cell) >= 0 else cell),
    PlainSerializer(list),  # on a finer grid, the middle of a cell lies between whole numbers
    Tag("<cell>"),
]
_Fix = Annotated[Fix, Tag("<fix>")]
_Weights = Annotated[dict[Name, Weight], AfterValidator(_some_weight), Tag("<weights>")]

Spot = Annotated[_Cell | _Fix, Discriminator(_spot_form)]
"""A cell, or `{lat, lon}` on a real map."""
Place = Annotated[_Port | _Cell | _Fix, Discriminator(_place_form)]
"""A port's name, or a spot."""
Places = Annotated[_Port | _Cell | _Fix | _Weights, Discriminator(_places_form)]
"""A place, or relative weights over ports."""


def cell_at(point: Point) -> Cell:
    return int(point[0] + 0.5), int(point[1] + 0.5)
