"""The world that agents move in."""

import functools
import math
from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import Literal, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mtd_abm.core.arrays import Bools, Floats, Ints, Shared, read_only
from mtd_abm.core.errors import InputError, under, unknown
from mtd_abm.core.units import MILE, PERIOD
from mtd_abm.environment.geo import NEEDS_REGION, Fix, Geo, name_of
from mtd_abm.environment.patch import Box
from mtd_abm.environment.places import Cell, Place, Places, Point, cell_at
from mtd_abm.environment.routing import RouteField, Terrain
from mtd_abm.environment.shapes import Hazard, Shape
from mtd_abm.environment.travel import in_sight, least_cost, line_cost

Moves = Literal[4, 8]
Weather = tuple[tuple[int, int] | None, ...]

_CACHED_CELLS = 8_000_000
"""How many cells' worth of travel-cost fields one world keeps."""
_FURTHEST_MOVE = 5_000
"""A place on land is moved to water that is within this many metres, or two cells."""


class Frame(NamedTuple):
    """The space and time that a world stands for."""

    geo: Geo | None = None
    """Its real units, if it has any."""
    horizon: int = 1
    """The last step. A motion that is worked out in advance goes this far."""


_PLAIN = Frame()


class Option(NamedTuple):
    """One of the places that something may start from or go to."""

    name: str
    point: Point
    chance: float

    @property
    def cell(self) -> Cell:
        return cell_at(self.point)


class World(Shared):
    """Water, cost and ports. Rasters are read-only and indexed [x, y]; x runs east, y north.

    Where one number has to stand for a cell, it is the cell's index, x * height + y.

    Args:
        water: Whether each cell is water.
        ports: Where each port is, by name, in cells.
        hazard_cost: The cost of each cell in a fixed hazard, and 0 elsewhere.
        changing: The hazards that move, or come and go.
        lasting: False for a world that stands for a few steps, and keeps little in memory.
        frame: Its real units, if it has any, and the last step.
        charted: The real map, if this one treats areas that may not be entered as land.
    """

    def __init__(
        self,
        water: Bools,
        ports: Mapping[str, Point],
        hazard_cost: Floats | None = None,
        changing: tuple[Hazard, ...] = (),
        lasting: bool = True,
        frame: Frame = _PLAIN,
        charted: "World | None" = None,
    ) -> None:
        self._charted = charted
        self.water = read_only(np.array(water, dtype=bool, order="C"))
        self.width: int = water.shape[0]
        self.height: int = water.shape[1]
        self.size = self.width, self.height
        self.axes = read_only(np.array(self.size) > 1)
        """Whether anything can move along x, and along y."""
        self._frame = frame
        self.geo, self.horizon = frame
        self._hazard_cost = np.zeros(self.size) if hazard_cost is None else hazard_cost
        self.cost: Floats = read_only(np.where(self._hazard_cost > 0, self._hazard_cost, 1.0))
        self.port_points: Mapping[str, Point] = MappingProxyType(dict(ports))
        self.ports: Mapping[str, Cell] = MappingProxyType(
            {name: cell_at(point) for name, point in ports.items()}
        )
        self._variants: dict[tuple[Hazard, ...], World] = {(): self}
        self._nearest: dict[int, Ints] = {}
        self.changing = changing
        """The hazards that move, or come and go. They are not in `cost`: see `at`."""
        self.in_weather = functools.lru_cache(max(4, _CACHED_CELLS // 4 // water.size))(
            self._moment
        )
        keep = max(4, lasting * _CACHED_CELLS // water.size)
        self._travel_cost = functools.lru_cache(keep)(
            lambda cell: read_only(least_cost(self.water, self.cost, cell))
        )
        self.ways_to = functools.lru_cache(keep // 2)(
            lambda goal: RouteField.to(self.terrain, goal)
        )
        """The cheapest ways to a point, at any angle."""

    def steps_in(self, seconds: float) -> float:
        """For rules of thumb. On a plain grid, a step stands for ten minutes."""
        return seconds / (self.geo.step if self.geo else PERIOD)

    def keeping_out_of(
        self, areas: Iterable[Shape], starts: Iterable[Cell], jumps: bool = False
    ) -> "World":
        """The water that can be reached from these cells without entering any of the areas."""
        water = self.water.copy()
        for number, area in enumerate(areas):
            with under(number):
                water &= ~(area.touches if self.geo else area.covers)(self.size)
        basins = World(water, {})._basins
        for start in (starts := list(starts)):
            if not (water[start] or jumps):
                raise InputError(f"its start, {self.named(start)}, is in one of these areas")
        if not jumps:
            water = np.isin(basins, [basins[start] for start in starts])
        return World(
            water, self.port_points, self._hazard_cost, self.changing, True, self._frame, self
        )

    def _with_costs(
        self, cost: Floats | None, changing: tuple[Hazard, ...] = (), lasting: bool = True
    ) -> "World":
        return World(
            self.water, self.port_points, cost, changing, lasting, self._frame, self._charted
        )

    def with_hazards(self, hazards: Iterable[Hazard]) -> "World":
        """The same world to someone who also minds these areas. The largest cost counts."""
        hazards = tuple(hazards)
        if hazards not in self._variants:
            cost = self._hazard_cost
            for number, hazard in enumerate(hazards):
                with under(number):
                    covered = False if any(hazard.velocity or ()) else hazard.covers(self.size)
                if not hazard.changes:
                    cost = np.maximum(cost, hazard.cost * covered)
            changing = self.changing + tuple(hazard for hazard in hazards if hazard.changes)
            self._variants[hazards] = self._with_costs(cost, changing)
        return self._variants[hazards]

    def weather(self, step: int) -> Weather:
        """Steps with equal weather have the same costs."""
        return tuple(hazard.shift_at(step) for hazard in self.changing)

    def at(self, step: int) -> "World":
        """The world in one step, with every hazard where it is then."""
        return self.in_weather(self.weather(step)) if self.changing else self

    def _moment(self, weather: Weather, onward: bool = False) -> "World":
        """With each hazard where it is and, if `onward`, wherever it is going too."""
        cost = self._hazard_cost
        for hazard, shift in zip(self.changing, weather, strict=True):
            if shift is not None:
                covered = (hazard.onward if onward else hazard.shifted)(self.size, shift)
                cost = np.maximum(cost, hazard.cost * covered)
        return self._with_costs(cost, lasting=False)

    @functools.cached_property
    def aloft(self) -> "World":
        """As an aircraft finds it: the same hazards, and no land."""
        return World(
            np.ones(self.size, bool),
            self.port_points,
            self._hazard_cost,
            self.changing,
            frame=self._frame,
        )

    @functools.cached_property
    def calm(self) -> "World":
        """The same land, with no hazards."""
        return self._with_costs(None) if self._hazard_cost.any() or self.changing else self

    def index(self, cell: Cell) -> int:
        return cell[0] * self.height + cell[1]

    def cell(self, index: int) -> Cell:
        return divmod(int(index), self.height)

    def locate(self, place: Place | Point) -> Cell:
        """The cell of a place, which has to be on the water."""
        return cell_at(self.point_of(place))

    def point_of(self, place: Place | Point) -> Point:
        """Just where a place is. One in an area that may not be entered is taken to its border."""
        if self._charted:
            return self.nearest_afloat(self._charted.point_of(place))
        if isinstance(place, str):
            if place not in self.ports:
                hint = " A cell is [x, y], and a list of cells [[x, y], ...]." * place.isdigit()
                raise InputError(unknown("port", place, self.ports) + hint)
            return self.port_points[place]
        if isinstance(place, Fix):
            return self._point_of_fix(place)
        x, y = place
        column, row = math.floor(x + 0.5), math.floor(y + 0.5)
        if not (0 <= column < self.width and 0 <= row < self.height):
            corner = [self.width - 1, self.height - 1]
            raise InputError(
                f"[{column}, {row}] is off the map, which runs from [0, 0] to {corner}"
            )
        if not self.water.item(column, row):
            raise InputError(f"[{column}, {row}] is on land")
        return (column, row) if (x, y) == (column, row) else (float(x), float(y))

    def is_water(self, points: Floats) -> Bools:
        """False off the map too."""
        cells = np.floor(points + 0.5).astype(np.int64)
        inside = cells.clip(0, np.subtract(self.size, 1))
        return np.asarray(
            self.water[inside[..., 0], inside[..., 1]] & (inside == cells).all(axis=-1)
        )

    def afloat(self, points: Floats, near: Cell | None = None) -> Floats:
        """Each point, or the nearest on the water; with `near`, on that cell's own water."""
        cells = np.floor(points + 0.5).astype(np.int64).clip(0, np.subtract(self.size, 1))
        basin = self._basins.item(near) if near else 0
        basins = self._basins[cells[..., 0], cells[..., 1]]
        if (basins != basin if basin else basins == 0).any():
            cells = np.moveaxis(self._nearest_in(basin)[:, cells[..., 0], cells[..., 1]], 0, -1)
        return _into(points, cells)

    def nearest_afloat(self, point: Point, near: Cell | None = None) -> Point:
        x, y = self.afloat(np.array(point, float), near).tolist()
        return point if (x, y) == point else (x, y)

    def _nearest_in(self, basin: int) -> Ints:
        from scipy.ndimage import distance_transform_edt

        if basin not in self._nearest:
            outside = self._basins != basin if basin else ~self.water
            self._nearest[basin] = distance_transform_edt(
                outside, return_distances=False, return_indices=True
            )
        return self._nearest[basin]

    def nearest_sea(self, point: Point) -> Cell:
        """The nearest cell of the largest body of water or, if that is far off, of any other."""
        x, y = (
            min(max(coordinate, 0), length - 1)
            for coordinate, length in zip(cell_at(point), self.size, strict=True)
        )
        if self._basins[x, y] == self._sea:
            return x, y
        reach = max(_FURTHEST_MOVE / self._geo.cell, 2)
        box = Box(x, y, x + 1, y + 1).grown(math.ceil(reach), self.size)
        basins = self._basins[box.west : box.east, box.south : box.north]
        for wanted in (basins == self._sea, basins > 0):
            cells = np.argwhere(wanted) + box[:2]
            distances = np.hypot(*(cells - point).T)
            if len(cells) and distances.min() <= reach:
                x, y = cells[distances.argmin()].tolist()
                break
        return x, y

    def _point_of_fix(self, fix: Fix) -> Point:
        point = self._geo.point_of(fix)
        if not all(
            -0.5 <= coordinate <= length - 0.5
            for coordinate, length in zip(point, self.size, strict=True)
        ):
            raise InputError(
                f"{fix} is outside the region. Are lat and lon, and their signs, right?"
            )
        if not self.water[cell := self.nearest_sea(point)]:
            miles = max(_FURTHEST_MOVE, 2 * self._geo.cell) / MILE
            raise InputError(f"{fix} is on land, with no water within {miles:.2g} nmi")
        x, y = _into(np.array(point), np.array(cell)).tolist()
        return x, y

    @property
    def _geo(self) -> Geo:
        if self.geo is None:
            raise InputError(NEEDS_REGION)
        return self.geo

    def named(self, point: Point) -> str:
        return name_of(point, self.port_points, self.geo)

    def options(self, places: Places) -> list[Option]:
        """The places that have some weight, with chances that sum to 1, in order of name."""
        if not isinstance(places, Mapping):
            point = self.point_of(places)
            return [Option(places if isinstance(places, str) else self.named(point), point, 1.0)]
        weights = sorted(places.items())
        total = sum(weight for _, weight in weights)
        options = []
        for name, weight in weights:
            with under(name):
                options.append(Option(name, self.point_of(name), weight / total))
        return [option for option in options if option.chance > 0]

    def directions(self, moves: Moves = 8) -> Ints:
        """Each move as a row (dx, dy). An axis of length 1 has no directions."""
        along_x, along_y = ((-1, 0, 1) if length > 1 else (0,) for length in self.size)
        longest = 2 if moves == 8 else 1
        steps = [(dx, dy) for dx in along_x for dy in along_y if 0 < abs(dx) + abs(dy) <= longest]
        return np.array(steps, dtype=np.int64).reshape(-1, 2)

    def open_towards(self, dx: int, dy: int) -> Bools:
        """The cells from which the move (dx, dy) meets neither land, a corner nor the edge."""
        padded = np.pad(self.water, 1)
        legal = self.water.copy()
        for x, y in ((dx, dy), (dx, 0), (0, dy)):
            legal &= padded[1 + x : 1 + x + self.width, 1 + y : 1 + y + self.height]
        return legal

    def travel_cost(self, cell: Cell) -> Floats:
        """The least cost between this cell and each other; infinite where there is no route."""
        return self._travel_cost(cell)

    def clear(self, start: Point, end: Point) -> bool:
        """Whether the straight line between two points keeps off land."""
        return self.line_cost(start, end) < np.inf

    def line_cost(self, start: Point, end: Point) -> float:
        (x0, y0), (x1, y1) = start, end
        return line_cost(self.water, self.cost, float(x0), float(y0), float(x1), float(y1))

    def in_sight(self, point: Point, box: Box) -> Bools:
        """The cells of a box whose centres no land hides from a point."""
        return in_sight(self.water, self.cost, float(point[0]), float(point[1]), *box)

    def connected(self, one: Cell, other: Cell) -> bool:
        return bool(self._basins.item(one) == self._basins.item(other))

    @functools.cached_property
    def terrain(self) -> Terrain:
        return Terrain.of(self.water, self.cost)

    @functools.cached_property
    def area(self) -> int:
        """Of the water, in cells."""
        return int(self.water.sum())

    @functools.cached_property
    def least_cost(self) -> float:
        return float(self.cost.min())

    @functools.cached_property
    def shore(self) -> Bools:
        """The cells that have land among their neighbours."""
        land = np.pad(~self.water, 1)
        return read_only(np.asarray(sliding_window_view(land, (3, 3)).any(axis=(2, 3))))

    @functools.cached_property
    def _sea(self) -> int:
        return int(np.bincount(self._basins[self.water]).argmax())

    @functools.cached_property
    def _basins(self) -> Ints:
        from scipy.ndimage import label

        # No move cuts a corner, so water that meets only at a corner is two basins.
        return np.asarray(label(self.water)[0])


def _into(points: Floats, cells: Ints) -> Floats:
    """Points that aren't in these cells are moved just inside them."""
    inside = (np.abs(points - cells) <= 0.5 + 1e-6).all(axis=-1, keepdims=True)
    half = np.where(inside, 0.5 - 2e-6, 0.45)  # one on an edge must round to its own cell
    return points.clip(cells - half, cells + half)
