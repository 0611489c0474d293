"""Formats that users may have and that aren't read, so that a refusal can name them."""

from pathlib import PurePath
from typing import Literal

from mtd_abm.core.errors import InputError

Use = Literal["table", "tracks", "coast", "map"]

_OGR: dict[Use, str] = {
    "tracks": "convert its points with GDAL: "
    'ogr2ogr -t_srs EPSG:4326 -lco GEOMETRY=AS_WKT tracks.csv "{}"',
    "coast": 'convert it with QGIS, or with GDAL: ogr2ogr land.gpkg "{}"',
    "map": "for a real coast, give 'world.region' and 'world.land'",
}
_SAVE: dict[Use, str] = dict.fromkeys(("table", "tracks"), "save it as CSV, in UTF-8")
_UNPACK: dict[Use, str] = dict.fromkeys(
    ("table", "tracks", "coast", "map"), "unpack it, and name the file inside"
)
_RASTER: dict[Use, str] = {
    "coast": 'trace its land as polygons, as with GDAL: gdal_polygonize "{}" land.gpkg',
}
_OTHERWISE: dict[Use, str] = {
    "table": "save the table as CSV, in UTF-8",
    "tracks": "convert it to CSV, GPX or Parquet, with a time, a latitude and a longitude",
    "coast": "give land polygons as GeoJSON, a shapefile or a GeoPackage",
    "map": "save it as a .png, .map or .txt file",
}


def _gpsbabel(form: str) -> dict[Use, str]:
    return {"tracks": f'convert it with: gpsbabel -i {form} -f "{{}}" -o gpx -F tracks.gpx'}


_FORMATS: dict[str, tuple[str, dict[Use, str]]] = {
    ".xlsx .xlsm .xlsb .xls": ("an Excel workbook", _SAVE),
    ".ods .numbers": ("a spreadsheet", _SAVE),
    ".dbf": ("a dBase table, or a part of a shapefile", _SAVE | {"coast": "name the .shp file"}),
    ".shx .prj .cpg": ("a part of a shapefile", {"coast": "name the .shp file"}),
    ".shp": ("a shapefile", _OGR),
    ".gpkg": ("a GeoPackage", _OGR),
    ".geojson": ("GeoJSON", _OGR),
    ".geojsonl .geojsons": ("a GeoJSON sequence", _OGR),
    ".topojson": ("TopoJSON", _OGR),
    ".json .jsonl .ndjson": ("JSON", {}),
    ".kml .kmz": ("Google Earth's KML", _OGR),
    ".gml": ("GML", _OGR),
    ".gdb .gdbtable": ("an Esri file geodatabase", _OGR),
    ".fgb": ("FlatGeobuf", _OGR),
    ".mif": ("a MapInfo file", _OGR),
    ".dxf": ("an AutoCAD drawing", _OGR),
    ".000": ("an S-57 chart", {"coast": _OGR["coast"] + " LNDARE"}),
    ".osm .pbf": ("raw OpenStreetMap data", {"coast": "make land polygons with osmcoastline"}),
    ".sqlite .db .mdb .accdb": ("a database", _OGR | _SAVE),
    ".parquet .geoparquet": ("Parquet", {"coast": _OGR["coast"]}),
    ".feather .arrow": ("an Arrow file", {}),
    ".gpx": ("GPX", {}),
    ".nmea .nm4": (
        "raw NMEA",
        {"tracks": "decode it to CSV or GPX: AIS with pyais, and a GPS log with gpsbabel -i nmea"},
    ),
    ".fit": ("a Garmin FIT file", _gpsbabel("garmin_fit")),
    ".tcx": ("a Garmin TCX file", _gpsbabel("gtrnctr")),
    ".usr": ("a Lowrance USR file", _gpsbabel("lowranceusr")),
    ".nc .nc4": ("NetCDF", _RASTER),
    ".h5 .hdf5": ("HDF5", {}),
    ".grib .grb .grib2 .grb2": ("GRIB", {}),
    ".mat": ("a MATLAB file", {}),
    ".tif .tiff": ("a TIFF image", _RASTER),
    ".png .jpg .jpeg .gif .bmp .webp .svg": ("a picture", {}),
    ".pdf": ("a PDF", {}),
    ".zip": ("a zip archive", _UNPACK),
    ".7z": ("a 7-Zip archive", _UNPACK),
    ".rar": ("a RAR archive", _UNPACK),
    ".tar .tgz": ("a tar archive", _UNPACK),
    ".gz .zst .bz2 .xz .lz4": ("compressed", _UNPACK),
}
_BY_SUFFIX = {suffix: entry for suffixes, entry in _FORMATS.items() for suffix in suffixes.split()}


def refuse_known_format(name: str, use: Use, suffix: str | None = None) -> None:
    """For a file that isn't one of those read for this use. An unknown suffix passes."""
    if known := _BY_SUFFIX.get(PurePath(name).suffix.lower() if suffix is None else suffix):
        what, advice = known
        raise InputError(f"{name} is {what}; {advice.get(use, _OTHERWISE[use]).format(name)}")
