import gzip
import json
import subprocess
import sys

import numpy as np
import pyproj
import pytest

import mtd_abm as mtd
from mtd_abm.environment import land
from mtd_abm.environment.geo import Fix
from tests.helpers import MIDDLE, away, evaluate, miles_between, sea, still, transit

ISLAND = [[-40.3, 29.8], [-40.1, 29.8], [-40.1, 30.2], [-40.3, 30.2], [-40.3, 29.8]]
LAKE = [[-40.22, 29.98], [-40.18, 29.98], [-40.18, 30.02], [-40.22, 30.02], [-40.22, 29.98]]
FIJI = {"west": 178, "south": -18, "east": -179, "north": -16}


def saved(tmp_path, document, name="land.geojson", encode=str.encode):
    (tmp_path / name).write_bytes(encode(json.dumps(document)))
    return str(tmp_path / name)


def polygon(*rings):
    return {"type": "Polygon", "coordinates": list(rings)}


def is_land(world, lat, lon):
    x, y = world.geo.point(lat, lon)
    return not world.water[round(float(x)), round(float(y))]


@pytest.mark.parametrize(
    ("lat", "lon"),
    [
        (24.555, -81.8),
        ("24 33.3 N", "81 48 W"),
        ("24°33.3'N", "081°48.0'W"),
        ("N 24 33,3", "W81 48"),
        ("24°33'18\"", "-81 48"),
        ("24-33.3n", "81.8w"),
    ],
)
def test_degrees_as_people_write_them(lat, lon):
    fix = Fix(lat=lat, lon=lon)
    assert (fix.lat, fix.lon) == pytest.approx((24.555, -81.8))
    assert str(fix) == "24°33.3'N 81°48.0'W"


@pytest.mark.parametrize("lat", ["24 61 N", "24 33 W", "-24 33 S", "24.5 30", 91, "north"])
def test_a_bad_latitude_is_refused(lat):
    with pytest.raises(mtd.InputError, match="lat"):
        sea(still({"lat": lat, "lon": -40}))


@pytest.mark.parametrize("bearing", [0, 50, 135, 270])
def test_cells_are_true_to_length(bearing):
    geo = sea().world.geo
    there, here = (geo.point_of(Fix(**it)) for it in (away(bearing, 25), MIDDLE))
    assert np.hypot(*np.subtract(there, here)) == pytest.approx(25, rel=1e-4)
    assert miles_between(dict(geo.fix_of(there)), away(bearing, 25)) < 1e-6


def test_a_passage_across_the_antimeridian_goes_the_short_way():
    ends = {"lat": -17.8, "lon": 179.6}, {"lat": -17.8, "lon": "179 30 W"}
    case = sea(transit(*ends, speed="12 kn"), world={"region": FIJI, "cell": "2 nmi"})
    hours = miles_between(ends[0], {"lat": -17.8, "lon": -179.5}) / 12
    assert evaluate(case).figures["duration_hours"].value == pytest.approx(hours, rel=0.05)


@pytest.mark.parametrize(
    ("region", "cause"),
    [
        ({"west": -39, "east": -41}, "right way round"),
        ({"south": 31}, "less than 'north'"),
        ({"west": -100, "south": 0}, "limit of 3,000 km"),
    ],
)
def test_a_bad_region_names_the_cause(region, cause):
    with pytest.raises(mtd.InputError, match=cause):
        sea(world={"region": {"west": -41, "south": 29, "east": -39, "north": 30.5} | region})


def test_the_mask_knows_cuba_from_the_straits():
    world = mtd.load("florida-straits").world
    assert is_land(world, 22.97, -81.9)
    assert not is_land(world, 23.8, -81.5)


def test_the_bundled_maps_need_no_extra():
    code = """import sys, mtd_abm as mtd
for name in ("florida-straits", "life-raft"):
    mtd.load(name)
assert not {"xarray", "netCDF4", "global_land_mask"} & sys.modules.keys()"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_missing_extra_gives_the_install_command_and_a_cut_out_is_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(land.platformdirs, "user_cache_dir", lambda name: tmp_path)
    monkeypatch.setitem(sys.modules, "global_land_mask", None)
    world = {"region": FIJI, "land": "mask"}
    with pytest.raises(mtd.InputError, match=r"pip install .*\[geo\]"):
        sea(still([0, 0]), world=world)
    with monkeypatch.context() as patch:
        patch.setattr(land, "cut_out", lambda square: np.tri(120, dtype=bool) & (square % 2 > 0))
        first = sea(still("anywhere"), world=world).world
    again = sea(still("anywhere"), world=world, steps=3).world
    assert first is not again
    assert np.array_equal(first.water, again.water)
    assert not first.water.all()


@pytest.mark.parametrize(
    ("name", "encode"),
    [
        ("land.geojson", str.encode),
        ("land.json", lambda text: text.encode("utf-8-sig")),
        ("land.geojson", lambda text: text.encode("utf-16")),
        ("land.geojson.gz", lambda text: gzip.compress(text.encode())),
    ],
)
def test_land_from_geojson(tmp_path, name, encode):
    shapes = [None, {"type": "Point", "coordinates": [-40, 30]}, polygon(ISLAND, LAKE)]
    features = [{"type": "Feature", "geometry": it, "properties": {}} for it in shapes]
    file = saved(tmp_path, {"type": "FeatureCollection", "features": features}, name, encode)
    world = sea(world={"land": file}).world
    assert is_land(world, 30.1, -40.2)
    assert not is_land(world, 30, -40.2)
    assert (~world.water).sum() == pytest.approx(10.42 * 23.94 - 2.08 * 2.39, rel=0.06)


def test_geojson_may_name_a_projected_system(tmp_path):
    ring = np.column_stack(pyproj.Proj("EPSG:32624")(*np.transpose(ISLAND))).tolist()
    crs = {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::32624"}}
    projected = sea(world={"land": saved(tmp_path, polygon(ring) | {"crs": crs})}).world
    plain = sea(world={"land": saved(tmp_path, polygon(ISLAND), "plain.json")}).world
    assert np.array_equal(projected.water, plain.water)
    with pytest.raises(mtd.InputError, match="in degrees, or name its 'crs'"):
        sea(world={"land": saved(tmp_path, polygon(ring), "bare.json")})


def test_land_may_lie_across_the_antimeridian(tmp_path):
    ring = [[179.5, -17.2], [180.5, -17.2], [180.5, -16.8], [179.5, -16.8], [179.5, -17.2]]
    world = sea(still([0, 0]), world={"region": FIJI, "land": saved(tmp_path, polygon(ring))}).world
    assert [is_land(world, -17, lon) for lon in (179.2, 179.8, -179.8, -179.2)] == [0, 1, 1, 0]


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ({"type": "LineString", "coordinates": ISLAND}, "which side is land"),
        ({"features": []}, "isn't GeoJSON"),
        ([1, 2], "isn't GeoJSON"),
    ],
)
def test_bad_geojson_names_the_cause(tmp_path, document, cause):
    with pytest.raises(mtd.InputError, match=cause):
        sea(world={"land": saved(tmp_path, document)})


def test_a_port_just_on_land_moves_to_the_sea_and_one_far_inland_is_refused(tmp_path):
    pond = [[-40.14, 30.09], [-40.12, 30.09], [-40.12, 30.11], [-40.14, 30.11], [-40.14, 30.09]]
    file = saved(tmp_path, polygon(ISLAND, pond))
    case = sea(world={"land": file, "cell": "0.5 nmi", "ports": {"quay": away(315, 8.5)}})
    assert case.world.connected(case.world.ports["quay"], (0, 0))
    (caution,) = case.cautions
    assert "world.ports.quay isn't on open water, and was moved" in caution
    with pytest.raises(mtd.InputError, match=r"ports\.town: .* on land, with no water within"):
        sea(world={"land": file, "ports": {"town": {"lat": 29.9, "lon": -40.2}}})
    with pytest.raises(mtd.InputError, match="outside the region"):
        sea(world={"ports": {"swapped": {"lat": -40, "lon": 30}}})
