"""The `world` section of a scenario."""

from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import (
    Field,
    PlainSerializer,
    PlainValidator,
    ValidationInfo,
    WithJsonSchema,
    model_validator,
)

from mtd_abm.core.arrays import Bools
from mtd_abm.core.errors import InputError, under
from mtd_abm.core.files import DataFile, File, opened
from mtd_abm.core.settings import Listed, Name, Named, Settings
from mtd_abm.environment.geo import Geo, Region
from mtd_abm.environment.grid import Frame, World
from mtd_abm.environment.land import land_from_file, land_from_mask
from mtd_abm.environment.maps import as_drawing, check_size, read_drawing, read_map
from mtd_abm.environment.places import Pair, Spot
from mtd_abm.environment.shapes import Hazard, Shape


def _land(value: Any, info: ValidationInfo) -> str | DataFile:
    return str(value) if value in ("mask", "none") else opened(value, info)


_Land = Annotated[
    str | DataFile,
    PlainValidator(_land),
    PlainSerializer(lambda land: getattr(land, "name", land)),
    WithJsonSchema({"type": "string"}),
]


class WorldSettings(Settings):
    """The map. A cell is [x, y], counted from 0; x runs east and y north."""

    size: Pair | None = None
    """[width, height] of a map that starts as open water."""
    map: File | None = None
    """In place of `size`: a PNG (dark is land), a Moving AI .map, or a drawing in a .txt file."""
    drawing: str | None = None
    """In place of `size`: rows of `.` for water and `#` for land. The top row is north."""
    region: Region | None = None
    """In place of `size`: `{west, south, east, north}` in degrees, for a real map."""
    cell: str | None = None
    """How wide a cell is, such as `1 nmi`. With `step`, it gives real units."""
    land: _Land = "mask"
    """For a region: the world's `mask`, of 1 km; `none`; or a file of land polygons.

    That is GeoJSON, a shapefile or a GeoPackage, and may be zipped.
    """
    land_layer: Name | None = None
    """Of a GeoPackage or a zip archive with several layers of polygons: which is the land."""
    obstacles: Listed[Shape] = ()
    """Land to add."""
    hazards: Listed[Hazard] = ()
    """Areas that everyone's routes bend around."""
    ports: Named[Spot] = Field(default_factory=dict)
    """Named cells or, on a real map, `{lat, lon}`."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if [self.size, self.map, self.drawing, self.region].count(None) != 3:
            raise InputError("needs exactly one of 'size', 'map', 'drawing' and 'region'")
        if self.land != "mask" and self.region is None:
            raise InputError("only a 'region' has one", "land")
        if self.land_layer is not None and not isinstance(self.land, DataFile):
            raise InputError("needs a file as 'land'", "land_layer")
        return self

    @classmethod
    def from_array(cls, water: ArrayLike, **keys: Any) -> Self:
        """A map from an array.

        Args:
            water: True for water, indexed [x, y] like `world.water`. For a picture, whose top row
                is north, pass `picture[::-1].T`.
            **keys: Its other keys, such as `ports`.
        """
        cells = np.asarray(water)
        if cells.ndim != 2 or not np.isin(cells, (0, 1)).all():
            raise InputError("a map should be an array [x, y] of True for water and False for land")
        check_size(*cells.shape)
        return cls(drawing=as_drawing(cells.astype(bool)), **keys)

    def __hash__(self) -> int:
        return hash((self.size, self.map, self.drawing, self.obstacles, self.hazards, *self.ports))

    def build(self, frame: Frame) -> World:
        geo = frame.geo
        water = self._base(geo)
        if geo and (finer := geo.finer[0]) > 1 and self.region is None:
            with under("cell"):
                check_size(water.shape[0] * finer, water.shape[1] * finer)
            water = water.repeat(finer, axis=0).repeat(finer, axis=1)
        for number, obstacle in enumerate(self.obstacles):
            with under("obstacles", number):
                water &= ~obstacle.covers((water.shape[0], water.shape[1]))
        if not water.any():
            raise InputError("the map is all land")
        bare, ports = World(water, {}, frame=frame), {}
        for name, spot in self.ports.items():
            with under("ports", name):
                ports[name] = bare.point_of(spot)
        with under("hazards"):
            return World(water, ports, frame=frame).with_hazards(self.hazards)

    def _base(self, geo: Geo | None) -> Bools:
        if self.region is not None and geo is not None:
            with under("cell"):
                check_size(*geo.size)
            with under("land"):
                if isinstance(self.land, DataFile):
                    return ~land_from_file(self.land, self.land_layer, geo)
                return ~land_from_mask(geo) if self.land == "mask" else np.ones(geo.size, bool)
        if self.size is not None:
            with under("size"):
                check_size(*self.size)
            return np.ones(self.size, dtype=bool)
        if self.map is not None:
            with under("map"):
                return read_map(self.map)
        with under("drawing"):
            return read_drawing(self.drawing or "")
