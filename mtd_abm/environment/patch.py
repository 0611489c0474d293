"""Values over a rectangle of cells, so that local work never touches the whole map."""

from typing import NamedTuple

import numpy as np

from mtd_abm.core.arrays import Floats, compiled


class Box(NamedTuple):
    """The cells with west <= x < east and south <= y < north."""

    west: int
    south: int
    east: int
    north: int

    def grown(self, margin: int, size: tuple[int, int]) -> "Box":
        """Wider by `margin` on each side, but still on a map of this size."""
        west, south, east, north = self
        return Box(
            max(west - margin, 0),
            max(south - margin, 0),
            min(east + margin, size[0]),
            min(north + margin, size[1]),
        )

    @property
    def shape(self) -> tuple[int, int]:
        return self.east - self.west, self.north - self.south


class Patch(NamedTuple):
    """`values[0, 0]` belongs to cell (west, south). A patch may hang over the map's edge."""

    west: int
    south: int
    values: Floats

    @property
    def box(self) -> Box:
        width, height = self.values.shape
        return Box(self.west, self.south, self.west + width, self.south + height)

    def at(self, x: int, y: int, outside: float) -> float:
        column, row = x - self.west, y - self.south
        width, height = self.values.shape
        return (
            self.values.item(column, row) if 0 <= column < width and 0 <= row < height else outside
        )

    def meets(self, other: "Patch") -> bool:
        (width, height), (other_width, other_height) = self.values.shape, other.values.shape
        dx, dy = other.west - self.west, other.south - self.south
        return bool(-other_width < dx < width and -other_height < dy < height)

    def multiply(self, other: "Patch") -> None:
        """Multiply this patch, in place, by the other where the two overlap."""
        _multiply(self.values, other.values, other.west - self.west, other.south - self.south)

    def fill(self, frame: "Patch", value: float) -> None:
        """Set the cells that the frame covers."""
        (width, height), dx, dy = (
            frame.values.shape,
            frame.west - self.west,
            frame.south - self.south,
        )
        self.values[max(dx, 0) : max(dx + width, 0), max(dy, 0) : max(dy + height, 0)] = value

    def cut_to(self, frame: "Patch") -> "Patch":
        """These values over the frame's cells, with zero where there are none."""
        cut = Patch(frame.west, frame.south, np.zeros(frame.values.shape))
        cut.fill(self, 1)
        cut.multiply(self)
        return cut


@compiled
def _multiply(values: Floats, factors: Floats, dx: int, dy: int) -> None:
    for x in range(max(dx, 0), min(dx + factors.shape[0], values.shape[0])):
        for y in range(max(dy, 0), min(dy + factors.shape[1], values.shape[1])):
            values[x, y] *= factors[x - dx, y - dy]
