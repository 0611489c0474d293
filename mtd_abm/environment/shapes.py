"""Areas of the map: rectangles, circles and polygons."""

import math
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from mtd_abm.core.arrays import Bools
from mtd_abm.core.errors import InputError
from mtd_abm.core.settings import NUMERIC, Length, Number, Settings, Velocity, Window
from mtd_abm.core.units import scale_in_force
from mtd_abm.environment.geo import Fix, point_in_force


def _corner(value: Any) -> Any:
    return point_in_force(value) if isinstance(value, dict | Fix | list | tuple) else value


def _with_whole_cells(corners: list[Any]) -> list[Any]:
    """On a finer grid, a rectangle of cells still includes the whole of those at its corners."""
    scale = scale_in_force()
    if not scale or scale.finer[0] == 1 or len(corners) != 4:
        return corners
    margin, (west, east), (south, north) = (
        (scale.finer[0] - 1) / 2,
        *map(sorted, (corners[::2], corners[1::2])),
    )
    return [west - margin, south - margin, east + margin, north + margin]


def _after_points(count: int, on_a_real_map: Any) -> BeforeValidator:
    """For a list that begins with so many points, each as x and y or as one `{lat, lon}`."""

    def flattened(value: Any) -> Any:
        if not isinstance(value, list | tuple):
            return value
        rest, numbers = list(value), list[Any]()
        for _ in range(count):
            taken = 1 if rest and isinstance(rest[0], dict | Fix) else 2
            numbers += point_in_force(rest[0] if taken == 1 else rest[:2])
            del rest[:taken]
        if count == 2 and not any(isinstance(item, dict | Fix) for item in value):
            numbers = _with_whole_cells(numbers)
        return numbers + rest

    return BeforeValidator(flattened, json_schema_input_type=list[float | str] | on_a_real_map)


_Corner = Annotated[
    tuple[Number, Number],
    BeforeValidator(_corner, json_schema_input_type=tuple[float, float] | Fix),
]


class Shape(Settings):
    """The cells whose centres lie inside an outline, or on it."""

    rect: (
        Annotated[tuple[Number, Number, Number, Number], _after_points(2, tuple[Fix, Fix])] | None
    ) = None
    """Two opposite corners, [x0, y0, x1, y1], both included; or [{lat, lon}, {lat, lon}]."""
    circle: (
        Annotated[tuple[Number, Number, Length], _after_points(1, tuple[Fix, Length])] | None
    ) = None
    """Centre and radius, [x, y, radius] or [{lat, lon}, radius]."""
    polygon: Annotated[tuple[_Corner, ...], Field(min_length=3)] | None = None
    """Corners in order, each [x, y] or {lat, lon}."""

    @model_validator(mode="after")
    def _one_outline(self) -> Self:
        if [self.rect, self.circle, self.polygon].count(None) != 2:
            raise InputError("needs exactly one of 'rect', 'circle' and 'polygon'")
        return self

    def described(self) -> str:
        outline = (
            self.rect
            or self.circle
            or [number for corner in self.polygon or () for number in corner]
        )
        return f"[{', '.join(f'{number:g}' for number in outline)}]"

    def covers(self, size: tuple[int, int]) -> Bools:
        if not (covered := self.shifted(size, (0, 0))).any():
            raise InputError(f"covers no cell of the {size[0]} x {size[1]} map")
        return covered

    def touches(self, size: tuple[int, int]) -> Bools:
        """The cells that have any part inside the outline."""
        x, y = np.arange(size[0])[:, None], np.arange(size[1])[None, :]
        touched: Bools
        if self.circle:
            gaps = (
                np.maximum(np.abs(axis - at) - 0.5, 0)
                for axis, at in zip((x, y), self.circle[:2], strict=True)
            )
            touched = np.hypot(*gaps) < self.circle[2]
        elif self.rect:
            (west, east), (south, north) = sorted(self.rect[::2]), sorted(self.rect[1::2])
            touched = ((west < x + 0.5) & (x - 0.5 < east)) & (
                (south < y + 0.5) & (y - 0.5 < north)
            )
        else:
            import shapely

            outline = shapely.Polygon(self.polygon)
            touched = shapely.intersects_xy(outline.buffer(0.71), x, y)
            cells = np.argwhere(touched).T
            touched[touched] = shapely.intersects(outline, shapely.box(*cells - 0.5, *cells + 0.5))
        if not touched.any():
            raise InputError(f"covers no cell of the {size[0]} x {size[1]} map")
        return touched

    def shifted(self, size: tuple[int, int], by: tuple[int, int]) -> Bools:
        x, y = np.arange(size[0])[:, None] - by[0], np.arange(size[1])[None, :] - by[1]
        covered: Bools
        if self.rect:
            (west, east), (south, north) = sorted(self.rect[::2]), sorted(self.rect[1::2])
            covered = ((west <= x) & (x <= east)) & ((south <= y) & (y <= north))
        elif self.circle:
            covered = np.hypot(x - self.circle[0], y - self.circle[1]) <= self.circle[2] + 1e-9
        else:
            import shapely

            covered = shapely.intersects_xy(shapely.Polygon(self.polygon), x, y)
        return covered


class Hazard(Shape):
    """An area that routes bend around."""

    cost: Annotated[float, Field(ge=0.01, le=10_000), NUMERIC]
    """What a cell here costs to cross. Open water costs 1, so less than 1 attracts routes."""
    velocity: tuple[Velocity, Velocity] | None = None
    """How far it moves in a step, [east, north], from where it is drawn at step 0."""
    during: Window | None = None
    """[first, last]: the steps in which it exists. By default, all."""

    @property
    def changes(self) -> bool:
        return self.during is not None or any(self.velocity or ())

    def onward(self, size: tuple[int, int], shift: tuple[int, int]) -> Bools:
        """All that it covers from then on. Its trail is doubled until it is as long as the map."""
        from scipy import ndimage

        covered, velocity = self.shifted(size, shift), np.array(self.velocity or (0, 0))
        for doubling in range(max(size).bit_length() if velocity.any() else 0):
            run = 2**doubling * velocity / np.abs(velocity).max()
            covered = covered | ndimage.shift(covered, run, order=0)
        return covered

    def shift_at(self, step: int) -> tuple[int, int] | None:
        """How far it has moved by a step, in whole cells. None if it isn't there then."""
        if self.during and not self.during[0] <= step <= self.during[1]:
            return None
        east, north = self.velocity or (0, 0)
        return math.floor(east * step + 0.5), math.floor(north * step + 0.5)
