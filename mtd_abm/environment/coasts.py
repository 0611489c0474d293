"""Reading land polygons from GeoJSON, a shapefile or a GeoPackage."""

import io
import json
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np
import pyproj
import shapely
from numpy.typing import NDArray

from mtd_abm.core import limits
from mtd_abm.core.archives import Member, check_unpacked, members
from mtd_abm.core.errors import InputError, unknown
from mtd_abm.core.extras import from_geo_extra
from mtd_abm.core.files import SIDE_FILES, DataFile
from mtd_abm.core.formats import refuse_known_format

_READ = (".shp", ".gpkg", ".geojson", ".json")
_WATER = re.compile(r"(simplified_)?water[_-]polygons|ne_\d+m_(ocean|lakes).*")
"""What OpenStreetMap and Natural Earth call the files that they offer beside their land."""

_Shapes = tuple[Any, str | None]
"""Geometries, and the name of their reference system."""


class Coast(NamedTuple):
    polygons: NDArray[Any]
    crs: pyproj.CRS


def read_coast(file: DataFile, layer: str | None) -> Coast:
    files = [member for part in (file, *file.beside) for member in members(part, limits.DATA_BYTES)]
    chosen = files[0]
    if file.suffix == ".zip":
        chosen, layer = _in_archive(file.name, files, layer)
    check_unpacked(chosen.name, chosen.size, limits.DATA_BYTES)
    if _WATER.fullmatch(PurePath(chosen.name).stem):
        raise InputError(f"{chosen.name} holds water; its makers offer land polygons too")
    if chosen.suffix == ".gpkg":
        shapes, named = _geopackage(chosen, layer)
    elif layer not in (None, PurePath(chosen.name).stem):
        raise InputError(f"{chosen.name} has only one layer; leave out 'land_layer'")
    elif chosen.suffix == ".shp":
        shapes, named = _shapefile(chosen, files)
    else:
        if chosen.suffix not in _READ:
            refuse_known_format(chosen.name, "coast", chosen.suffix)
        shapes, named = _geojson(chosen)
    parts = shapely.get_parts(shapely.get_parts(shapes))  # a collection may hold multipolygons
    polygons = parts[(shapely.get_type_id(parts) == 3) & ~shapely.is_empty(parts)]
    if not len(polygons):
        raise InputError(
            f"{chosen.name} has no polygons; a coast drawn as lines doesn't say which side is land"
        )
    try:
        crs = pyproj.CRS(named or "OGC:CRS84")
    except pyproj.exceptions.CRSError as error:
        raise InputError(f"{chosen.name} has the unknown 'crs' {named!r:.80}") from error
    return Coast(polygons, pyproj.CRS("OGC:CRS84") if crs.name.startswith("Undefined") else crs)


def _in_archive(name: str, files: list[Member], layer: str | None) -> tuple[Member, str | None]:
    """The file to read, and the layer that is still to be chosen within it."""
    usable = [file for file in files if file.suffix in _READ]
    usable = [file for file in usable if file.suffix != ".json"] or usable
    if not usable:
        for file in sorted(files, key=lambda file: -file.size):
            refuse_known_format(file.name, "coast", file.suffix)
        raise InputError(f"{name} holds no shapefile, GeoPackage or GeoJSON")
    if len(usable) == 1:
        return usable[0], layer
    by_name = {PurePath(file.name).stem: file for file in usable}
    if len(by_name) < len(usable):
        by_name = {file.name.removeprefix(f"{name}/"): file for file in usable}
    return by_name[_choice(name, list(by_name), layer)], None


def _choice(name: str, layers: list[str], layer: str | None) -> str:
    if layer is None and len(layers) > 1:
        raise InputError(
            f"{name} has several layers; set 'world.land_layer' to one of: {', '.join(layers[:60])}"
        )
    if layer is not None and layer not in layers:
        raise InputError(f"{name}: {unknown('layer', layer, layers)}")
    return layer or layers[0]


def _shapefile(main: Member, files: list[Member]) -> _Shapes:
    stem = main.name[: -len(".shp")]
    sides = {
        file.suffix: file
        for file in files
        if file.suffix in SIDE_FILES[".shp"] and file.name.lower() == stem.lower() + file.suffix
    }
    if ".shx" not in sides:
        raise InputError(
            f"{main.name} needs {stem}.shx beside it; keep a shapefile's parts together"
        )
    packed = io.BytesIO()  # GDAL reads several files from memory only as a zip archive
    with zipfile.ZipFile(packed, "w") as archive:
        for file in (main, *sides.values()):
            check_unpacked(file.name, file.size, limits.DATA_BYTES)
            content = file.read()
            # GDAL would skip the shapes that are missing. The header gives the size in words.
            if file.suffix in (".shp", ".shx") and (
                content[:4] != b"\0\0\x27\x0a" or len(content) < 2 * int.from_bytes(content[24:28])
            ):
                raise InputError(f"{file.name} is not a whole part of a shapefile; fetch it again")
            archive.writestr(f"land{file.suffix}", content)
    with _gdal(main.name) as pyogrio:
        return _layer(pyogrio, packed.getvalue(), None)


def _geopackage(file: Member, layer: str | None) -> _Shapes:
    content = file.read()
    if not content.startswith(b"SQLite format 3"):  # GDAL would try all its other formats
        raise InputError(f"{file.name} is not a GeoPackage; export it again")
    with _gdal(file.name) as pyogrio:
        layers = [
            str(name)
            for name, kind in pyogrio.list_layers(content)
            if kind and not re.search("Point|Line", kind)
        ]
        return _layer(pyogrio, content, _choice(file.name, layers, layer)) if layers else ([], None)


def _layer(pyogrio: Any, content: bytes, layer: str | None) -> _Shapes:
    facts, _, shapes, _ = pyogrio.raw.read(content, layer=layer, columns=[], force_2d=True)
    return shapely.from_wkb(shapes), facts["crs"]


@contextmanager
def _gdal(name: str) -> Iterator[Any]:
    pyogrio = from_geo_extra("pyogrio", f"reading {name}")
    try:
        with warnings.catch_warnings(action="ignore"):  # of heights, and of names in memory
            yield pyogrio
    except (RuntimeError, shapely.errors.ShapelyError) as error:
        raise InputError(f"{name} is damaged: {error}") from error


def _geojson(file: Member) -> _Shapes:
    content = file.read()
    try:
        document = json.loads(content)
        if document["type"] == "Topology":
            refuse_known_format(file.name, "coast", ".topojson")
        polygons = list(_polygons(document))
        named = _crs_name(document["crs"]["properties"]) if document.get("crs") else None
    except InputError:
        raise
    except (
        AttributeError,
        LookupError,
        TypeError,
        ValueError,
        RecursionError,
        shapely.errors.ShapelyError,
    ) as error:
        raise InputError(f"{file.name} isn't GeoJSON: {error}") from error
    return np.array(polygons, object), named


def _crs_name(properties: dict[str, Any]) -> str:
    """Files from before RFC 7946 may name a reference system. Their order is always x, y."""
    return f"EPSG:{properties['code']}" if "code" in properties else str(properties["name"])


def _polygons(item: dict[str, Any] | None) -> Iterator[Any]:
    if item is None:
        return
    match item["type"]:
        case "Feature":
            yield from _polygons(item["geometry"])
        case "FeatureCollection" | "GeometryCollection" as kind:
            for member in item["features" if kind == "FeatureCollection" else "geometries"]:
                yield from _polygons(member)
        case "Polygon" | "MultiPolygon" as kind:
            parts = [item["coordinates"]] if kind == "Polygon" else item["coordinates"]
            for rings in filter(None, parts):
                # Any point may have a height.
                shell, *holes = (np.array([point[:2] for point in ring], float) for ring in rings)
                yield shapely.Polygon(shell, holes)
        case "Point" | "MultiPoint" | "LineString" | "MultiLineString":
            pass
        case kind:
            raise ValueError(f"unknown type {kind!r:.60}")
