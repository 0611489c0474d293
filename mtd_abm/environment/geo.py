"""Real geography: a region, and the local projection that lays a grid of equal cells over it."""

import functools
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BeforeValidator, Field, model_validator

from mtd_abm.core.arrays import Floats
from mtd_abm.core.errors import InputError, NeedsUnitsError
from mtd_abm.core.settings import NUMERIC, Settings
from mtd_abm.core.units import Scale, scale_in_force
from mtd_abm.core.validation import validating

if TYPE_CHECKING:
    import pyproj

_LONGEST_DIAGONAL = 3_000_000
"""In metres. At the corners of such a region, lengths are 1.4% too long."""
_AS_ASCII = {ord("−"): ord("-")} | {code + 0xFEE0: code for code in range(0x21, 0x7F)}
"""The minus sign, and the full-width characters that Chinese and Japanese keyboards type."""
_NUMBER = r"(\d+(?:[.,]\d+)?)"
_ANGLE = re.compile(
    rf"([NSEW+-]?)\s*{_NUMBER}(?:[°º:\s-]+{_NUMBER}(?:['’′:\s-]+{_NUMBER})?)?[°º'’′\"”″\s]*([NSEW]?)"  # noqa: RUF001
)


def degrees(value: Any, hemispheres: str) -> Any:
    """Decimal degrees, from text such as `24 33.3 N`, `81°48'W` or `2433.3N`."""
    if not isinstance(value, str):
        return value
    match = _ANGLE.fullmatch(value.translate(_AS_ASCII).strip().upper())
    example = "24.555 or 24 33.3 N" if hemispheres == "NS" else "-81.8 or 81 48 W"
    if (
        not match
        or (match[1] and match[5])
        or (side := match[1] or match[5]) not in f"+-{hemispheres}"
    ):
        raise InputError(f"should be degrees such as {example}, not {value!r:.60}")
    numbers = [number.replace(",", ".") for number in match.group(2, 3, 4) if number]
    if len(numbers) == 1 and side.isalpha():
        numbers = _run_together(numbers[0], hemispheres)
    parts = list(map(float, numbers))
    if any(part >= 60 for part in parts[1:]) or any(part % 1 for part in parts[:-1]):
        raise InputError(
            f"'{value}': minutes and seconds are under 60, and only the last may have decimals"
        )
    return sum(part / 60**k for k, part in enumerate(parts)) * (-1 if side and side in "SW-" else 1)


def _run_together(number: str, hemispheres: str) -> list[str]:
    """Degrees, minutes and perhaps seconds, as NMEA and navigational warnings write them."""
    digits = len(number.partition(".")[0])
    if digits <= 3:
        return [number]
    width = 2 + digits % 2
    # With one digit more than minutes need, 081302W may be 81°30.2' or 8°13'02".
    unclear = width == 3 if hemispheres == "NS" else digits == 6 and number[0] in "01"
    if unclear or digits > 7:
        raise InputError(f"it isn't clear where the degrees of {number} end; put a space there")
    if digits < 6:
        return [number[:width], number[width:]]
    return [number[:width], number[width : width + 2], number[width + 2 :]]


def _angle(hemispheres: str, least: float, most: float) -> tuple[Any, ...]:
    reader = BeforeValidator(
        lambda value: degrees(value, hemispheres), json_schema_input_type=float | str
    )
    return Field(ge=least, le=most), NUMERIC, reader


Latitude = Annotated[float, *_angle("NS", -90, 90)]
Longitude = Annotated[float, *_angle("EW", -180, 360)]


def wrapped(longitude: Any) -> Any:
    """From -180 up to 180."""
    return (longitude + 180) % 360 - 180


class Fix(Settings):
    """A place on a real map, in decimal degrees or as text such as `24 33.3 N`."""

    lat: Latitude
    """Degrees north."""
    lon: Longitude
    """Degrees east."""

    def __str__(self) -> str:
        def written(angle: float, hemispheres: str) -> str:
            whole, tenths = divmod(round(abs(angle) * 600), 600)
            return f"{whole}°{tenths / 10:04.1f}'{hemispheres[angle < 0]}"

        return f"{written(self.lat, 'NS')} {written(wrapped(self.lon), 'EW')}"


class Region(Settings):
    """A box on the globe. If `west` is greater than `east`, it crosses the antimeridian."""

    west: Longitude
    """Degrees east, of the western edge."""
    south: Latitude
    """Degrees north, of the southern edge."""
    east: Longitude
    """Degrees east, of the eastern edge."""
    north: Latitude
    """Degrees north, of the northern edge."""

    @model_validator(mode="after")
    def _has_an_area(self) -> Self:
        if self.south >= self.north:
            raise InputError("should be less than 'north'", "south")
        if not 0 < self.width <= 180:
            raise InputError(
                f"from 'west' to 'east' is {self.width:g} degrees; it should be above 0, and at "
                "most 180. Are they the right way round?"
            )
        return self

    @property
    def width(self) -> float:
        return (self.east - self.west) % 360


@dataclass(frozen=True)
class Geo(Scale):
    """A scenario's real units and, if it has a region, where its cells lie on the globe."""

    centre: tuple[float, float] | None = None
    """The latitude and longitude of the middle of the map."""
    size: tuple[int, int] = (0, 0)
    begins: datetime | None = None

    @classmethod
    def over(
        cls, region: Region, cell: float, step: float, finer: tuple[int, int] = (1, 1)
    ) -> Self:
        """The least grid that holds the region. A finer one divides the very same cells."""
        centre = (region.south + region.north) / 2, wrapped(region.west + region.width / 2)
        lon = region.west + region.width * np.linspace(0, 1, 21)
        x, y = _projection(centre)(*np.meshgrid(lon, np.linspace(region.south, region.north, 21)))
        extent = 2 * np.abs(x).max(), 2 * np.abs(y).max()
        if math.hypot(*extent) > _LONGEST_DIAGONAL:
            limit = f"{_LONGEST_DIAGONAL / 1000:,.0f} km"
            raise InputError(
                f"is more than the limit of {limit} across, beyond which a flat map is too wrong"
            )
        width, height = (math.ceil(span / (cell * finer[0]) - 1e-9) * finer[0] for span in extent)
        return cls(cell, step, finer, centre, (width, height))

    def point(self, lat: ArrayLike, lon: ArrayLike) -> tuple[Floats, Floats]:
        """Where these lie, in cells."""
        x, y = self.projection(lon, lat)
        return (
            np.asarray(x) / self.cell + (self.size[0] - 1) / 2,
            np.asarray(y) / self.cell + (self.size[1] - 1) / 2,
        )

    def lat_lon(self, x: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
        east, north = (
            (np.asarray(coordinate) - (length - 1) / 2) * self.cell
            for coordinate, length in zip((x, y), self.size, strict=True)
        )
        lon, lat = self.projection(east, north, inverse=True)
        return np.asarray(lat), np.asarray(lon)

    def point_of(self, fix: Fix) -> tuple[float, float]:
        x, y = self.point(fix.lat, fix.lon)
        return float(x), float(y)

    def fix_of(self, point: tuple[float, float]) -> Fix:
        lat, lon = self.lat_lon(*point)
        return Fix(lat=float(lat), lon=float(lon))

    def north(self, x: ArrayLike, y: ArrayLike) -> Floats:
        """How far true north is turned clockwise from the grid's, in radians."""
        if self.centre is None:
            return np.zeros(np.shape(x))
        lat, lon = self.lat_lon(x, y)
        south_x, south_y = self.point(lat - 1e-3, lon)
        return np.asarray(np.arctan2(np.asarray(x) - south_x, np.asarray(y) - south_y))

    def unwrapped(self, lon: ArrayLike) -> Floats:
        """Longitudes that run on across the antimeridian."""
        middle = self._centre[1]
        return np.asarray(middle + wrapped(np.subtract(lon, middle)))

    @property
    def _centre(self) -> tuple[float, float]:
        if self.centre is None:
            raise InputError(NEEDS_REGION)
        return self.centre

    @property
    def projection(self) -> "pyproj.Proj":
        return _projection(self._centre)


def name_of(point: tuple[float, float], ports: Mapping[str, Any], geo: Geo | None) -> str:
    """A point as people would say it: by its port, its latitude and longitude, or its cell."""
    if port := next((name for name, cell in ports.items() if math.dist(cell, point) < 1e-6), None):
        return port
    if geo and geo.centre:
        return str(geo.fix_of(point))
    return f"[{round(point[0], 2):g}, {round(point[1], 2):g}]"


NEEDS_REGION = "latitudes and longitudes need a real map: give 'world.region'"


def point_in_force(value: Any) -> Any:
    """While a scenario is read: `{lat, lon}`, or an [x, y] of a coarser grid, as an [x, y]."""
    geo = scale_in_force()
    if isinstance(value, dict | Fix):
        if not isinstance(geo, Geo):
            raise NeedsUnitsError(NEEDS_REGION)
        with validating():
            return geo.point_of(Fix.model_validate(value))
    if geo and geo.finer[0] > 1 and all(type(coordinate) in (int, float) for coordinate in value):
        return tuple((coordinate + 0.5) * geo.finer[0] - 0.5 for coordinate in value)
    return value


@functools.lru_cache(maxsize=16)
def _projection(centre: tuple[float, float]) -> "pyproj.Proj":
    """Stereographic, so that angles are true and a cell is as wide as it is high."""
    import pyproj

    return pyproj.Proj(proj="stere", lat_0=centre[0], lon_0=centre[1], ellps="WGS84")
