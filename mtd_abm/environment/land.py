"""Where the land is on a real map: from the world's mask, or from a user's GeoJSON."""

import contextlib
import gzip
import io
import json
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
from numpy.typing import NDArray

from mtd_abm.core import limits
from mtd_abm.core.arrays import Bools, Floats
from mtd_abm.core.errors import InputError
from mtd_abm.core.extras import from_geo_extra
from mtd_abm.core.files import DataFile, bundled
from mtd_abm.core.saving import save
from mtd_abm.environment.geo import Geo

PER_DEGREE = 120
"""The mask has a value for every 30 seconds of arc."""


def land_from_mask(geo: Geo) -> Bools:
    """The mask takes a gigabyte to open, so only squares that hold a coast are cut from it."""
    lat, lon = _centres(geo)
    rows = np.floor((lat + 90) * PER_DEGREE).astype(int).clip(0, 180 * PER_DEGREE - 1)
    columns = np.floor((lon + 180) * PER_DEGREE).astype(int) % (360 * PER_DEGREE)
    squares = rows // PER_DEGREE * 360 + columns // PER_DEGREE
    with np.load(bundled("scenarios") / "land.npz") as shipped:
        kinds = shipped["kinds"].ravel()[squares]
        land: Bools = kinds == ALL_LAND
        for square in np.unique(squares[kinds == COAST]).tolist():
            bits = shipped[str(square)] if str(square) in shipped else _cached(square)
            inside, tile = squares == square, np.unpackbits(bits).reshape(PER_DEGREE, PER_DEGREE)
            land[inside] = tile[rows[inside] % PER_DEGREE, columns[inside] % PER_DEGREE]
    return land


ALL_WATER, COAST, ALL_LAND = 0, 1, 2


def cut_out(square: int) -> Bools:
    """One square degree, [row from the south, column from the west]."""
    globe = from_geo_extra("global_land_mask", "the coast of this region").globe
    within = (np.arange(PER_DEGREE) + 0.5) / PER_DEGREE
    lat, lon = np.meshgrid(square // 360 - 90 + within, square % 360 - 180 + within, indexing="ij")
    return np.asarray(globe.is_land(lat, lon))


def _cached(square: int) -> NDArray[np.uint8]:
    path = Path(platformdirs.user_cache_dir("mtd_abm")) / "land" / f"{square}.bits"
    with contextlib.suppress(OSError):
        if len(content := path.read_bytes()) == PER_DEGREE**2 // 8:
            return np.frombuffer(content, np.uint8)
    bits = np.packbits(cut_out(square))
    with contextlib.suppress(OSError):  # without a cache it is only slower
        path.parent.mkdir(parents=True, exist_ok=True)
        save(path, bits.tobytes())
    return bits


def land_from_geojson(file: DataFile, geo: Geo) -> Bools:
    """A cell is land if its centre lies in a polygon."""
    import shapely

    document = _document(file)
    try:
        shapes = [shapely.geometry.shape(it) for it in _geometries(document)]
        polygons = [it for it in shapely.get_parts(shapes) if it.geom_type == "Polygon"]
        named = document.get("crs") and document["crs"]["properties"]["name"]
    except (
        AttributeError,
        LookupError,
        TypeError,
        ValueError,
        shapely.errors.ShapelyError,
    ) as error:
        raise InputError(f"{file.name} isn't GeoJSON: {error}") from error
    if not polygons:
        raise InputError(
            f"{file.name} has no polygons; a coast drawn as lines doesn't say which side is land"
        )
    lat, lon = _centres(geo)
    if named:
        places = [_in_system(str(named), lat, lon, file.name)]
    elif np.any(np.abs(shapely.total_bounds(polygons)) > [360, 90.001, 360, 90.001]):
        raise InputError(
            f"{file.name} should hold [longitude, latitude] in degrees, or name its 'crs'"
        )
    else:
        places = [(lon + turn, lat) for turn in (0, -360, 360)]
    land = np.zeros(geo.size, bool)
    for polygon in polygons:
        west, south, east, north = polygon.bounds
        for x, y in places:
            if west <= x.max() and east >= x.min() and south <= y.max() and north >= y.min():
                near = (x >= west) & (x <= east) & (y >= south) & (y <= north)
                land[near] |= shapely.intersects_xy(polygon, x[near], y[near])
    return land


def _document(file: DataFile) -> Any:
    try:
        content = file.content
        if file.suffix == ".gz":
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(limits.DATA_BYTES + 1)
        if len(content) > limits.DATA_BYTES:
            raise InputError(
                f"{file.name} unpacks to more than the limit of {limits.DATA_BYTES // 2**20} MB"
            )
        return json.loads(content)
    except (
        OSError,
        EOFError,
        zlib.error,
        UnicodeDecodeError,
        RecursionError,
        json.JSONDecodeError,
    ) as error:
        raise InputError(f"{file.name} isn't GeoJSON: {error}") from error


def _geometries(item: dict[str, Any] | None) -> list[dict[str, Any]]:
    if item is None:
        return []
    if item["type"] == "Feature":
        return _geometries(item["geometry"])
    members = {"FeatureCollection": "features", "GeometryCollection": "geometries"}.get(
        item["type"]
    )
    return [part for it in item[members] for part in _geometries(it)] if members else [item]


def _in_system(name: str, lat: Floats, lon: Floats, file: str) -> tuple[Floats, Floats]:
    """Files from before RFC 7946 may name a reference system. Their order is always x, y."""
    import pyproj

    try:
        x, y = pyproj.Transformer.from_crs("OGC:CRS84", name, always_xy=True).transform(lon, lat)
    except pyproj.exceptions.ProjError as error:
        raise InputError(f"{file} has the unknown 'crs' {name!r:.80}") from error
    return x, y


def _centres(geo: Geo) -> tuple[Floats, Floats]:
    return geo.lat_lon(*np.indices(geo.size))
