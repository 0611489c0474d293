"""Where the land is on a real map: from the world's mask, or from a user's polygons."""

import contextlib
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
from numpy.typing import NDArray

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


def land_from_file(file: DataFile, layer: str | None, geo: Geo) -> Bools:
    """A cell is land if its centre lies in a polygon."""
    import pyproj  # these are slow to import
    import shapely

    from mtd_abm.environment.antimeridian import unwrapped
    from mtd_abm.environment.coasts import read_coast

    polygons, crs = read_coast(file, layer)
    lat, lon = _centres(geo)
    try:
        x, y = pyproj.Transformer.from_crs("OGC:CRS84", crs, always_xy=True).transform(lon, lat)
    except pyproj.exceptions.ProjError as error:
        raise InputError(f"{file.name}: '{crs.name}' can't be placed on the globe") from error
    if not crs.is_geographic:
        return _covered(polygons, x, y)
    if np.any(np.abs(shapely.total_bounds(polygons)) > [540, 90.001, 540, 90.001]):
        raise InputError(
            f"{file.name} should hold [longitude, latitude] in degrees, or name its 'crs' "
            "(a shapefile does that in its .prj file)"
        )
    polygons = unwrapped(polygons)
    return (
        _covered(polygons, x, y) | _covered(polygons, x - 360, y) | _covered(polygons, x + 360, y)
    )


def _covered(polygons: NDArray[Any], x: Floats, y: Floats) -> Bools:
    """Which points lie in any polygon. Each is tried only on the points within its bounds."""
    import shapely

    covered = np.zeros(x.shape, bool)
    order = np.argsort(x, axis=None)
    x, y = x.ravel()[order], y.ravel()[order]
    west, south, east, north = shapely.bounds(polygons).T
    first, last = np.searchsorted(x, west), np.searchsorted(x, east, "right")
    for k in np.flatnonzero((first < last) & (south <= y.max()) & (north >= y.min())):
        strip = y[first[k] : last[k]]
        near = first[k] + np.flatnonzero((strip >= south[k]) & (strip <= north[k]))
        shapely.prepare(polygons[k])
        covered.flat[order[near[shapely.intersects_xy(polygons[k], x[near], y[near])]]] = True
        shapely.destroy_prepared(polygons[k])
    return covered


def _centres(geo: Geo) -> tuple[Floats, Floats]:
    return geo.lat_lon(*np.indices(geo.size))
