import itertools
import json
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pyproj
import pytest
import xarray as xr

import mtd_abm as mtd
from tests.helpers import MIDDLE, away, miles_between, scenario, sea, still

GPX = {"": "http://www.topografix.com/GPX/1/1"}
NAME = '=Léa <&"> '.strip()
BLIND = {"type": "cell", "pd": 0, "per": "1 h"}


def voyage(start, end, **keys):
    policy = {"type": "waypoints", "points": [end]}
    searcher = {"start": start, "speed": "10 kn", "sensor": BLIND, "policy": policy}
    keys = {"begins": "2026-03-14 12:00+01:00", "steps": "2 h"} | keys
    return sea(still(start), searchers={NAME: searcher}, **keys)


@pytest.fixture(scope="module")
def record():
    return mtd.run(voyage(MIDDLE, away(60, 25)))


def exported(subject, path):
    mtd.export(subject, path)
    return path


def test_csv(record, tmp_path):
    table = pd.read_csv(exported(record, tmp_path / "tracks.csv"))
    first, *_, last = table[table.agent == f"'{NAME}"].to_dict("records")
    assert (first["time"], last["time"]) == ("2026-03-14T11:00:00Z", "2026-03-14T13:00:00Z")
    assert (miles_between(first, last), last["hours"]) == pytest.approx((20, 2), rel=1e-3)


def test_geojson_has_longitude_first(record, tmp_path):
    features = json.loads(exported(record, tmp_path / "tracks.geojson").read_bytes())["features"]
    lines = {it["properties"]["name"]: it["geometry"]["coordinates"] for it in features}
    lon, lat = lines[NAME][-1]
    assert miles_between({"lat": lat, "lon": lon}, away(60, 20)) < 0.3
    assert len(lines["boat"]) >= 2


def test_geojson_is_cut_at_the_antimeridian(tmp_path):
    region = {"west": 179.5, "south": 9.5, "east": -179.5, "north": 10.5}
    case = voyage({"lat": 10, "lon": 179.9}, {"lat": 10.2, "lon": -179.6}, world={"region": region})
    document = json.loads(exported(mtd.run(case), tmp_path / "tracks.geojson").read_bytes())
    (line,) = (it["geometry"] for it in document["features"] if it["properties"]["name"] == NAME)
    west, east = line["coordinates"]
    assert (west[-1][0], east[0][0], west[-1][1]) == (180, -180, east[0][1])


def test_an_episode_is_a_gpx_track(record, tmp_path):
    root = ElementTree.parse(exported(record, tmp_path / "tracks.gpx")).getroot()
    tracks = {it.findtext("name", namespaces=GPX): it for it in root.findall("trk", GPX)}
    last = tracks[NAME].findall("trkseg/trkpt", GPX)[-1]
    assert miles_between({key: float(it) for key, it in last.items()}, away(60, 20)) < 0.3
    assert last.findtext("time", namespaces=GPX) == "2026-03-14T13:00:00Z"


def test_a_plan_is_a_gpx_route_of_its_turns(cli):
    square = ["--set", "steps=50 min", "--set", "searchers.helicopter.policy.drifts=false"]
    plan = cli("plan", "life-raft", *square, "--out", "plan", "--json").json
    assert plan["worst_case"] == {}  # a raft can't choose its way
    points = ElementTree.parse("plan/tracks.gpx").findall("rte/rtept", GPX)
    places = [{key: float(it) for key, it in point.items()} for point in points]
    legs = [miles_between(*pair) for pair in itertools.pairwise(places[1:])]
    assert legs[:6] == pytest.approx([1.5, 1.5, 3, 3, 4.5, 4.5], abs=0.01)


def test_each_sortie_is_a_route_with_no_point_twice(tmp_path):
    policy = {"type": "waypoints", "points": [away(0, 10), away(0, 10), MIDDLE], "loop": True}
    searcher = {"start": MIDDLE, "speed": "30 kn", "sensor": BLIND, "policy": policy}
    case = sea(searcher=searcher | {"endurance": "1 h", "refuel": "30 min"}, steps="3 h")
    path = exported(mtd.plan(case), tmp_path / "plan.gpx")
    first, second, *_ = ElementTree.parse(path).findall("rte", GPX)
    assert second.findtext("name", namespaces=GPX) == "probe, sortie 2"
    assert first.findtext("desc", namespaces=GPX) == "waypoints at 30 kn"
    assert second.findtext("rtept/desc", namespaces=GPX) == "leave 90 min after the start"
    points = first.findall("rtept", GPX)
    places = [{key: float(it) for key, it in point.items()} for point in points]
    assert all(miles_between(*pair) > 0.1 for pair in itertools.pairwise(places))
    assert places[0] == places[-1]
    assert points[1].findtext("desc", namespaces=GPX).startswith("wait")


def test_beliefs_as_cf_netcdf(tmp_path):
    raft = {"type": "drift", "last_known": away(0, 9), "current": {"speed": "3 kn", "towards": 90}}
    case = sea(raft, {"start": MIDDLE}, begins="2026-03-14 12:00", steps="2 h")
    with xr.open_dataset(exported(mtd.run(case), tmp_path / "beliefs.nc")) as data:
        belief = data.belief_0.sel(time="2026-03-14 14:00")
        peak = belief[belief.argmax(...)]
        assert (belief.holder, belief.subject, belief.sum()) == ("probe", "boat", pytest.approx(1))
        place = {"lat": float(peak.lat), "lon": float(peak.lon)}
        assert miles_between(place, away(90, 6, away(0, 9))) < 0.8
        lon, lat = pyproj.Proj(pyproj.CRS.from_cf(data.crs.attrs))(peak.x, peak.y, inverse=True)
        assert np.array([lat, lon]) == pytest.approx(list(place.values()))


def test_a_saved_record_keeps_its_place_on_the_globe(record, tmp_path):
    record.save(tmp_path / "record.npz")
    again = mtd.Record.load(tmp_path / "record.npz")
    files = [exported(it, tmp_path / f"{k}.gpx") for k, it in enumerate((record, again))]
    assert files[0].read_bytes() == files[1].read_bytes()


def test_a_plain_grid_has_csv_but_no_gpx(tmp_path):
    record = mtd.run(scenario(searcher={"start": [1, 2]}, steps=2))
    columns = pd.read_csv(exported(record, tmp_path / "tracks.csv")).columns
    assert list(columns) == ["agent", "step", "x", "y"]
    with pytest.raises(mtd.InputError, match="GPX needs a real map"):
        mtd.export(record, tmp_path / "tracks.gpx")
    assert [it.name for it in tmp_path.iterdir()] == ["tracks.csv"]
