import json
import pickle
import shutil
import zipfile

import numpy as np
import pyogrio.raw
import pyproj
import pytest
import shapely

import mtd_abm as mtd
from mtd_abm.core import limits
from mtd_abm.environment.geo import Fix
from tests.helpers import sea, still

ISLAND = shapely.box(-40.3, 29.8, -40.1, 30.2) - shapely.box(-40.22, 29.98, -40.18, 30.02)
FIJI = {"west": 179, "south": -17.5, "east": -179, "north": -16}


def written(path, shape=ISLAND, crs="EPSG:4326", **options):
    moved = pyproj.Transformer.from_crs(4326, crs, always_xy=True).transform
    shape = shapely.transform(shape.segmentize(0.01), lambda xy: np.column_stack(moved(*xy.T)))
    wkb = shapely.to_wkb([shape])
    pyogrio.raw.write(str(path), wkb, [], [], geometry_type=shape.geom_type, crs=crs, **options)
    return str(path)


def zipped(folder):
    with zipfile.ZipFile(folder / "all.zip", "w") as archive:
        for path in set(folder.iterdir()) - {folder / "all.zip"}:
            archive.write(path, f"coast/{path.name}")
    return str(folder / "all.zip")


def assert_is_the_island(file, **keys):
    world = sea(world={"land": file, **keys}).world
    lat, lon = world.geo.lat_lon(*np.indices(world.size))
    assert np.array_equal(~world.water, shapely.intersects_xy(ISLAND, lon, lat))


@pytest.mark.parametrize("crs", ["EPSG:4326", "EPSG:3857", "EPSG:32624"])
@pytest.mark.parametrize("name", ["land.shp", "land.gpkg"])
def test_shapefiles_and_geopackages_plain_or_zipped(tmp_path, name, crs):
    assert_is_the_island(written(tmp_path / name, crs=crs))
    assert_is_the_island(zipped(tmp_path))


def test_a_shapefile_in_capitals_and_with_no_prj(tmp_path):
    written(tmp_path / "land.shp")
    (tmp_path / "land.prj").unlink()
    for path in list(tmp_path.iterdir()):
        path.rename(path.with_name(path.name.upper()))
    assert_is_the_island(str(tmp_path / "LAND.SHP"))


def test_several_layers_need_a_choice(tmp_path):
    for name in ("a.gpkg", "b.shp"):
        folder = tmp_path / name[0]
        folder.mkdir()
        for layer, shape in {"zones": ISLAND.buffer(0.1), "shore": ISLAND}.items():
            path = folder / (name if name == "a.gpkg" else f"{layer}.shp")
            written(path, shape, layer=layer)
        file = str(path) if name == "a.gpkg" else zipped(folder)
        with pytest.raises(mtd.InputError, match=r"'world\.land_layer' to one of: .*shore"):
            sea(world={"land": file})
        assert_is_the_island(file, land_layer="shore")


def test_a_shapefiles_parts_travel_with_the_scenario(tmp_path):
    (folder := tmp_path / "coast").mkdir()
    case = sea(still([0, 0]), world={"land": written(folder / "land.shp", crs="EPSG:3857")})
    (tmp_path / "s.yaml").write_text(json.dumps(case.draft.data))
    mtd.study({"scenario": str(tmp_path / "s.yaml"), "method": "sample", "runs": 2}, tmp_path / "o")
    shutil.rmtree(folder)
    copy = pickle.loads(pickle.dumps(case)).replace({"steps": 3})
    assert np.array_equal(copy.world.water, case.world.water)
    assert np.array_equal(mtd.replay(tmp_path / "o", 0, 0).water, case.world.water)


@pytest.mark.parametrize(
    ("suffix", "kept", "cause"),
    [
        (".shx", None, r"needs .*land\.shx beside it"),
        (".prj", None, r"in degrees, or name its 'crs' .*\.prj"),
        (".shp", 200, "not a whole part of a shapefile"),
    ],
)
def test_a_shapefile_that_lacks_a_part(tmp_path, suffix, kept, cause):
    file, part = written(tmp_path / "land.shp", crs="EPSG:3857"), tmp_path / f"land{suffix}"
    part.write_bytes(part.read_bytes()[:kept]) if kept else part.unlink()
    with pytest.raises(mtd.InputError, match=cause):
        sea(world={"land": file})


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("land.kml", "<kml/>", "KML; convert it .*ogr2ogr"),
        ("land.json", '{"type": "Topology"}', "is TopoJSON"),
        ("land.tif", "II", "a TIFF image"),
        ("land.gpkg", "{}", "not a GeoPackage"),
        ("land.gpkg", "SQLite format 3", "damaged"),
        ("ne_10m_ocean.geojson", "{}", "holds water"),
    ],
)
def test_other_files_are_refused_by_name(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    with pytest.raises(mtd.InputError, match=cause):
        sea(world={"land": str(tmp_path / name)})


def test_lines_and_large_archives_are_refused(tmp_path, monkeypatch):
    with pytest.raises(mtd.InputError, match="which side is land"):
        sea(world={"land": written(tmp_path / "land.shp", ISLAND.boundary)})
    monkeypatch.setattr(limits, "DATA_BYTES", 100)
    with pytest.raises(mtd.InputError, match="unpacks to more than the limit"):
        sea(world={"land": zipped(tmp_path)})


def box(west, east, south=-17.0, north=-16.5):
    return [[west, south], [east, south], [east, north], [west, north], [west, south]]


def land_of(tmp_path, rings, region=FIJI, **members):
    (tmp_path / "f.json").write_text(
        json.dumps({"type": "Polygon", "coordinates": rings} | members)
    )
    keys = {"region": region, "cell": "5 km", "land": str(tmp_path / "f.json")}
    world = sea(still("anywhere"), world=keys).world
    return ~world.water, *world.geo.lat_lon(*np.indices(world.size))


SEAM = [[179.7, -17], [180, -17], [-180, -17], [-179.7, -17], [-179.7, -16.5], [-180, -16.5]]
LAKE = box(-179.9, -179.8, -16.9, -16.6)
NAMED = {"crs": {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::4326"}}}


@pytest.mark.parametrize(
    ("shell", "members"),
    [
        (box(179.7, -179.7), {}),
        (box(-179.7, 179.7), NAMED),
        (box(179.7, 180.3), NAMED),
        ([*SEAM, [180, -16.5], [179.7, -16.5], [179.7, -17]], {}),
        ([[*point, *[5] * k][:4] for k, point in enumerate(box(179.7, -179.7))], {}),
    ],
    ids=["uncut", "from the east", "0 to 360", "points on the seam", "some heights"],
)
def test_an_island_with_a_lake_across_the_antimeridian(tmp_path, shell, members):
    lake = box(180.1, 180.2, -16.9, -16.6) if shell[1][0] > 180 else LAKE
    land, lat, lon = land_of(tmp_path, [shell, lake], **members)
    island = shapely.Polygon(box(179.7, 180.3), [box(180.1, 180.2, -16.9, -16.6)])
    assert np.array_equal(land, shapely.intersects_xy(island, lon % 360, lat))


@pytest.mark.parametrize(
    "ring",
    [
        box(-180, 180, -90, -17),
        [*([lon, -17] for lon in range(-180, 181, 60)), [180, -90], [-180, -90], [-180, -17]],
        [*([lon, -17] for lon in range(-170, 180, 20)), [-170, -17]],
    ],
    ids=["a band", "cut to the pole", "round the pole"],
)
def test_land_all_round_the_globe(tmp_path, ring):
    land, lat, _ = land_of(tmp_path, [ring])
    assert np.array_equal(land, lat <= -17)


@pytest.mark.parametrize(
    ("lat", "lon", "expected"),
    [
        ("4314.2N", "07012.5W", (43 + 14.2 / 60, -70 - 12.5 / 60)),
        ("S0030", "0130E", (-0.5, 1.5)),
        ("431412N", "1793118E", (43 + 14.2 / 60, 179 + 31.3 / 60)),
        ("4314,2 n", "814800W", (43 + 14.2 / 60, -81.8)),
        ("\uff14\uff13\uff0e\uff15", "−70", (43.5, -70)),
        ("43.5N", "130E", (43.5, 130)),
    ],
)
def test_degrees_and_minutes_run_together(lat, lon, expected):
    fix = Fix(lat=lat, lon=lon)
    assert (fix.lat, fix.lon) == pytest.approx(expected)


@pytest.mark.parametrize(("lat", "lon"), [("43142N", 0), (0, "081302W"), ("4374N", 0), (4314.2, 0)])
def test_unclear_digits_are_refused(lat, lon):
    with pytest.raises(ValueError, match=r"isn't clear|under 60|90"):
        Fix(lat=lat, lon=lon)
