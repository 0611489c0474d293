"""The `world` section of a scenario."""

from typing import Self

import numpy as np
from pydantic import Field, model_validator

from mtd_abm.core.arrays import Bools
from mtd_abm.core.errors import InputError, under
from mtd_abm.core.files import File
from mtd_abm.core.settings import Listed, Named, Settings
from mtd_abm.world.grid import World
from mtd_abm.world.maps import check_size, read_drawing, read_map
from mtd_abm.world.places import Pair
from mtd_abm.world.shapes import Hazard, Shape


class WorldSettings(Settings):
    """The map. A cell is [x, y], counted from 0; x runs east and y north."""

    size: Pair | None = None
    """[width, height] of a map that starts as open water."""
    map: File | None = None
    """In place of `size`: a PNG (dark is land), a Moving AI .map, or a drawing in a .txt file."""
    drawing: str | None = None
    """In place of `size`: rows of `.` for water and `#` for land. The top row is north."""
    obstacles: Listed[Shape] = ()
    """Land to add."""
    hazards: Listed[Hazard] = ()
    """Areas that everyone's routes bend around."""
    ports: Named[Pair] = Field(default_factory=dict)
    """Named cells."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if [self.size, self.map, self.drawing].count(None) != 2:
            raise InputError("needs exactly one of 'size', 'map' and 'drawing'")
        return self

    def __hash__(self) -> int:
        return hash((self.size, self.map, self.drawing, self.obstacles, self.hazards, *self.ports))

    def build(self) -> World:
        water = self._base()
        for number, obstacle in enumerate(self.obstacles):
            with under("obstacles", number):
                water &= ~obstacle.covers((water.shape[0], water.shape[1]))
        if not water.any():
            raise InputError("the map is all land")
        world = World(water, self.ports)
        for name, cell in self.ports.items():
            with under("ports", name):
                world.locate(cell)
        with under("hazards"):
            return world.with_hazards(self.hazards)

    def _base(self) -> Bools:
        if self.size is not None:
            with under("size"):
                check_size(*self.size)
            return np.ones(self.size, dtype=bool)
        if self.map is not None:
            with under("map"):
                return read_map(self.map)
        with under("drawing"):
            return read_drawing(self.drawing or "")
