import gzip
import io
import json
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyproj
import pytest
import shapely

import mtd_abm as mtd
from mtd_abm.core import limits
from mtd_abm.core.files import DataFile
from mtd_abm.motion.ais.dates import both_readings
from mtd_abm.motion.ais.reading import Reader
from tests.helpers import cloud, miles_between, sea

START = pd.Timestamp("2023-02-03 09:07")
STEPS = np.arange(30)
ONE = pd.DataFrame(
    {
        "mmsi": 257000001,
        "time": START + pd.to_timedelta(3 * STEPS, "min"),
        "lat": -33.5 - STEPS / 1000,
        "lon": -5.25 + STEPS / 100,
    }
)
OTHER = ONE.assign(mmsi=257000002, time=ONE.time + pd.Timedelta("7min"), lat=ONE.lat - 0.001)
TWO = pd.concat([ONE, OTHER], ignore_index=True)


def csv(table, **options):
    return table.to_csv(index=False, **options).encode()


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in files.items():
            archive.writestr(name, member)
    return content.getvalue()


def read(content, name="f.csv", **options):
    content = csv(content) if isinstance(content, pd.DataFrame) else content
    return Reader(**options).read([DataFile(name, content)])


def assert_is(fixes, table=TWO):
    assert fixes.vessel.tolist() == pd.factorize(table.mmsi)[0].tolist()
    seconds = (table.time - pd.Timestamp(0)).dt.total_seconds()
    np.testing.assert_allclose(fixes.time, seconds, rtol=0, atol=1e-3)
    np.testing.assert_allclose([fixes.lat, fixes.lon], [table.lat, table.lon], rtol=0, atol=2e-6)


def named(*headings, table=TWO):
    return table.set_axis(headings, axis=1)


def timed(form, hours=0):
    return TWO.assign(time=(TWO.time + pd.Timedelta(hours=hours)).dt.strftime(form))


def nmea(angles, width):
    return [f"{int(angle):0{width}}{angle % 1 * 60:07.4f}" for angle in angles.abs().round(6)]


UNSIGNED = TWO.assign(lat=-TWO.lat, lon=-TWO.lon)
LAYOUTS = {
    "amsa": named("CRAFT_ID", "TIMESTAMP", "LAT", "LON", table=timed("%d/%m/%Y %I:%M:%S %p")),
    "kystverket": csv(named("mmsi", "date_time_utc", "lat", "lon").assign(imo_nr=0), sep=";"),
    "barentswatch": named("mmsi", "msgtime", "latitude", "longitude"),
    "fishing watch": named("ssvid", "timestamp", "lat", "lon", table=timed("%F %T.000 UTC")),
    "units": named("sourcemmsi", "Time_UTC", "Latitude_degrees", "lon_dd"),
    "hemisphere columns": UNSIGNED.assign(**{"N/S": "S", "E/W": "W"}),
    "hemispheres beside": UNSIGNED.assign(a="South", b="w")[
        ["mmsi", "time", "lat", "a", "lon", "b"]
    ],
    "one hemisphere column": TWO.assign(lon=-TWO.lon, lon_dir="W"),
    "signs and hemispheres": TWO.assign(lat_hem="S", lon_hem="W"),
    "a ferry's direction": TWO.assign(direction="E", source="N"),
    "hemispheres in headings": named("mmsi", "time", "Lat (°S)", "lon_west", table=UNSIGNED),
    "both hemispheres in headings": named("mmsi", "time", "Lat (N/S)", "Lon (E/W)"),
    "nmea": TWO.assign(lat=nmea(TWO.lat, 2), ns="S", lon=nmea(TWO.lon, 3), ew="W"),
    "nmea without zeros": TWO.assign(lat=nmea(TWO.lat, 1), ns="S", lon=nmea(TWO.lon, 1), ew="W"),
    "run together": TWO.assign(
        lat=[f"{text}S" for text in nmea(TWO.lat, 2)], lon=[f"{text}W" for text in nmea(TWO.lon, 3)]
    ),
    "columns of minutes": TWO[["mmsi", "time"]].assign(
        lat_deg=-33, lat_min=-TWO.lat % 1 * 60, lon_deg=np.trunc(TWO.lon), lon_min=-TWO.lon % 1 * 60
    ),
    "radians": TWO[["mmsi", "time"]].assign(
        **{"lat [rad]": np.radians(TWO.lat), "lon [rad]": np.radians(TWO.lon)}
    ),
    "scaled": TWO[["mmsi", "time"]].assign(latitudeE7=TWO.lat * 1e7, longitudeE7=TWO.lon * 1e7),
    "wkt": TWO[["mmsi", "time"]].assign(WKT=shapely.to_wkt(shapely.points(TWO.lon, TWO.lat))),
    "a row of units": csv(UNSIGNED).replace(b"\n", b"\n,UTC,degrees_south,degrees_west\n", 1),
    "an offset in the heading": named(
        "mmsi", "Time (UTC+2)", "lat", "lon", table=timed("%F %T", 2)
    ),
    "local beside UTC": named("mmsi", "Time (local)", "lat", "lon", table=timed("%F %T", 2)).assign(
        **{"Time (UTC)": TWO.time}
    ),
    "an order in the heading": named(
        "mmsi", "Time (mm/dd/yyyy)", "lat", "lon", table=timed("%m/%d/%Y %H:%M")
    ),
    "compact date and time": timed("%-H%M%S").assign(date=20230203),
    "compact minutes": timed("%H%M").assign(date=20230203),
    "nmea dates": timed("%H%M%S.00").assign(**{"date (ddmmyy)": "030223"}),
    "a spare date": TWO.assign(date="2023-02-03"),
    "spreadsheet days": TWO.assign(
        time=((TWO.time - pd.Timestamp("1899-12-30")) / pd.Timedelta("1D")).round(6)
    ),
    "ids as floats": TWO.assign(mmsi=[f"{id}{'.0' * (k % 2)}" for k, id in enumerate(TWO.mmsi)]),
    "bars": csv(TWO, sep="|"),
    "a title of the same words": b"Latitude, longitude\n" + csv(TWO, sep=";"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(layout):
    assert_is(read(LAYOUTS[layout]))


@pytest.mark.parametrize(
    ("text", "clock"),
    [
        ("2023-02-13 11:07:05.250 UTC", "11:07:05.25"),
        ("2023-02-13 11:07:05,25", "11:07:05.25"),
        ("2023-02-13T11:07:05.250000000Z", "11:07:05.25"),
        ("13/02/2023 11:07:05.25 PM", "23:07:05.25"),
        ("13.02.2023 11.07.05", "11:07:05"),
        ("13/02/2023, 11:07", "11:07"),
        ("20230213 110705", "11:07:05"),
        ("20230213_110705", "11:07:05"),
        ("20230213 11:07", "11:07"),
        ("20230213110705.25", "11:07:05.25"),
        ("20230213110705250", "11:07:05.25"),
        ("20230213110705Z", "11:07:05"),
        ("2023021311", "11:00"),
        ("2023-02-13 1107Z", "11:07"),
        ("2023-02-13 13:07 UTC+2", "11:07"),
        ("2023-02-13 06:07:00 GMT-0500", "11:07"),
        ("2023-02-13 11:07:00+00:00 UTC", "11:07"),
        ("13-FEB-23 11.07.05.250000 AM", "11:07:05.25"),
        ("Mon, 13 Feb 2023 11:07:05 GMT", "11:07:05"),
        ("131107Z FEB 23", "11:07"),
        ("1676286425,25", "11:07:05.25"),
        ("1676286425250000", "11:07:05.25"),
        ("1.676286425e+09", "11:07:05"),
    ],
)
def test_times(text, clock):
    expected = pd.Timestamp(f"2023-02-13 {clock}").timestamp()
    assert both_readings(pd.Series([text]))[0, 0] == pytest.approx(expected, abs=1e-3, rel=0)


def test_local_time_needs_its_zone():
    local = named("mmsi", "Local time", "lat", "lon", table=timed("%F %T", 1))
    with pytest.raises(mtd.InputError, match="--timezone"):
        read(local)
    assert_is(read(local, timezone="Europe/Oslo"))
    assert_is(read(timed("%F %TZ"), timezone="Europe/Oslo"))
    with pytest.raises(mtd.InputError, match="unknown time zone"):
        read(local, timezone="Oslo")


def test_values_for_not_available_are_dropped():
    row = TWO.head(1)
    absent = [row.assign(lat=91), row.assign(lon=181), row.assign(time=pd.Timestamp(0))]
    absent += [row.assign(mmsi=id) for id in (0, "000000000", "Unknown", "#N/A")]
    assert_is(read(pd.concat([TWO, *absent])))
    past_180 = ONE.assign(lon=180.9 + STEPS / 100)
    assert_is(read(past_180), past_180)


@pytest.mark.parametrize("later", ["0min", "7min", "100min", "2D"])
@pytest.mark.parametrize("spare", [{}, {"name": "PILOT"}])
def test_an_unknown_id_heading_never_merges_vessels(later, spare):
    both = pd.concat([ONE, OTHER.assign(time=ONE.time + pd.Timedelta(later))])
    table = both.rename(columns={"mmsi": "Fartøy"}).assign(**spare)
    with pytest.raises(mtd.InputError, match=r"'Fartøy' seems to tell .*--column vessel="):
        read(table)
    assert_is(read(table, columns={"vessel": "fartøy"}), both)
    assert not read(table, columns={"vessel": "none"}).vessel.any()


def test_one_vessels_log_may_have_other_columns():
    log = ONE.drop(columns="mmsi").assign(watch=STEPS // 8, receiver=STEPS % 3, row=STEPS)
    assert_is(read(log), ONE)


def test_files_with_no_ids_are_one_vessel_only_if_one_carries_on_from_the_other():
    def packed(*tables):
        files = {f"{k}.csv": csv(table.drop(columns="mmsi")) for k, table in enumerate(tables)}
        return read(zipped(files), "f.zip")

    assert_is(packed(ONE, OTHER))
    assert_is(packed(ONE[:10], ONE[10:20], ONE[20:]), ONE)


def gpx(*tables, tags=("trk", "trkpt")):
    tracks = "".join(
        f"<{tags[0]}><name>ACTIVE LOG</name>"
        + "".join(
            f'<{tags[1]} lat="{row.lat}" lon="{row.lon}"><ele>2</ele><name>p</name>'
            f"<time>{row.time:%FT%TZ}</time></{tags[1]}>"
            for row in table.itertuples()
        )
        + f"</{tags[0]}>"
        for table in tables
    )
    tracks = tracks.replace("LOG</name><trkpt", "LOG</name><trkseg><trkpt")
    tracks = tracks.replace("</trk>", "</trkseg></trk>")
    start = '<gpx xmlns="http://www.topografix.com/GPX/1/1"><wpt lat="1" lon="2"/>'
    return f"{start}{tracks}</gpx>".encode()


def geoparquet(crs):
    x, y = pyproj.Transformer.from_crs(4326, crs, always_xy=True).transform(TWO.lon, TWO.lat)
    table = pa.table(TWO[["mmsi", "time"]].assign(geometry=shapely.to_wkb(shapely.points(x, y))))
    column = {"encoding": "WKB", "crs": pyproj.CRS(crs).to_json_dict()}
    geo = json.dumps({"primary_column": "geometry", "columns": {"geometry": column}})
    pq.write_table(table.replace_schema_metadata({"geo": geo}), content := io.BytesIO())
    return content.getvalue()


ZONED = TWO.assign(time=TWO.time.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"))
FILES = {
    "f.csv.zst": pa.compress(csv(TWO), "zstd", asbytes=True),
    "f.ZIP": zipped({"a/1.csv": csv(ONE), "a/2.csv": csv(OTHER), "__MACOSX/a/._1.csv": "\0"}),
    "notes.zip": zipped({"README.txt": "Terms", "ais.txt": csv(TWO)}),
    "f.gpx": gpx(ONE, OTHER),
    "routes.gpx.gz": gzip.compress(gpx(ONE, OTHER, tags=("rte", "rtept"))),
    "f.parquet": TWO.to_parquet(),
    "zoned.parquet": ZONED.astype({"mmsi": "category"}).set_index("time").to_parquet(),
    "parquet.zip": zipped({"f.parquet": TWO.assign(mmsi=TWO.mmsi * 1.0).to_parquet()}),
    "geo.parquet": geoparquet(4326),
    "mercator.parquet": geoparquet(3857),
}


@pytest.mark.parametrize("name", FILES)
def test_formats(name, tmp_path):
    assert_is(read(FILES[name], name))
    (tmp_path / name).write_bytes(FILES[name])
    assert_is(Reader().read([tmp_path / name]))


def test_a_recorded_motion_follows_a_gpx_track(tmp_path):
    (tmp_path / "f.gpx").write_bytes(gpx(ONE.assign(lat=30, lon=-40 + STEPS / 100)))
    case = sea({"type": "recorded", "file": tmp_path / "f.gpx"}, step="3 min", steps=20)
    assert miles_between(cloud(case, 10)[0], {"lat": 30, "lon": -39.9}) < 0.7


BAD = {
    "f.xlsx": (b"PK", "an Excel workbook; save it as CSV"),
    "f.kml": (b"<kml/>", "KML; .*ogr2ogr"),
    "shapes.zip": (zipped({"cts.dbf": "12", "cts.shp": "1"}), r"cts\.shp is a shapefile.*ogr2ogr"),
    "old.zip": (zipped({"Zone10.gdb/a1.gdbtable": "1"}), r"Zone10\.gdb is an Esri file geo"),
    "f.tar.gz": (gzip.compress(b"1"), "a tar archive; unpack"),
    "raw.txt": (b"!AIVDM,1,1,,A,13aEOK,0*26", "raw NMEA; decode"),
    "cut.zip": (FILES["f.ZIP"][:-30], "damaged"),
    "cut.csv.zst": (FILES["f.csv.zst"][:-30], "damaged"),
    "cut.gpx": (FILES["f.gpx"][:-30], "can't be read as GPX"),
    "cut.parquet": (FILES["f.parquet"][:-30], "can't be read as Parquet"),
    "route.gpx": (b'<gpx><rte><rtept lat="1" lon="2"/></rte></gpx>', "no track with times"),
    "rounded.csv": (csv(TWO.assign(mmsi="2.57E+08")), "rounded the vessels' ids"),
    "commas.csv": (csv(TWO).replace(b".", b","), "more fields than headings"),
    "metres.csv": (csv(TWO.assign(lat=TWO.lat * 1e5)), "aren't degrees"),
    "seconds.csv": (csv(TWO.assign(time=40_000 + 3 * TWO.index)), "none of its times"),
}


@pytest.mark.parametrize("name", BAD)
def test_a_refusal_names_the_cause(name):
    content, cause = BAD[name]
    with pytest.raises(mtd.InputError, match=cause):
        read(content, name)


def test_limits(monkeypatch):
    monkeypatch.setattr(limits, "DATA_BYTES", 2**20)
    large = csv(TWO) + b"\n" * 2**21
    for name, content in {"f.zip": zipped({"f.csv": large}), "f.gz": gzip.compress(large)}.items():
        with pytest.raises(mtd.InputError, match="unpacks to more than the limit of 1 MB"):
            read(content, name)
    monkeypatch.setattr(limits, "TRACK_ROWS", 59)
    with pytest.raises(mtd.InputError, match="limit of 59 rows"):
        read(TWO)


LOG = ONE.drop(columns="mmsi")


@pytest.mark.parametrize(
    "column",
    [
        {"id": STEPS + 1},
        {"name": [f"TP{step}" for step in STEPS]},
        {"name": ["Buoy", *[""] * 28, "Home"]},
        {"name": ""},
        {"imo": 0},
        {"track": 95.25 + STEPS % 3},
        {"Track (deg)": 95 + STEPS % 3},
    ],
)
def test_a_column_that_only_looks_like_an_id_leaves_one_log_whole(column):
    assert read(LOG.assign(**column)).vessel.tolist() == [0] * 30


def test_a_row_number_gives_way_to_the_vessels_name():
    table = TWO.rename(columns={"mmsi": "name"}).assign(id=range(60))
    assert np.bincount(read(table).vessel).tolist() == [30, 30]


def test_a_boat_that_mostly_lies_moored_is_one_vessel():
    minutes = np.arange(1440)
    moving = (minutes > 600) & (minutes < 650)
    log = {"time": START + pd.to_timedelta(minutes, "min"), "lat": 40 + moving.cumsum() * 0.003}
    fixes = read(pd.DataFrame(log).assign(lon=10.5, engine=np.where(moving, "on", "off")))
    assert fixes.vessel.tolist() == [0] * 1440


def test_an_id_heading_may_hold_the_name_of_a_measure():
    with pytest.raises(mtd.InputError, match="'windfarm_boat' seems to tell"):
        read(TWO.rename(columns={"mmsi": "windfarm_boat"}))


@pytest.mark.parametrize(
    ("said", "sign"), [("west negative", 1), ("-W", 1), ("W is -ve", 1), ("west positive", -1)]
)
@pytest.mark.parametrize("east", [-8, 5.1, 8])
def test_a_heading_may_give_the_sign_of_west(said, sign, east):
    table = ONE.assign(lon=sign * (ONE.lon + east)).rename(columns={"lon": f"Longitude ({said})"})
    np.testing.assert_allclose(read(table).lon, ONE.lon + east, atol=1e-9)


@pytest.mark.parametrize(
    "table",
    [
        ONE.rename(columns={"time": "Time (Asia/Beirut)"}),
        ONE.rename(columns={"time": "Time (SAST)"}),
        ONE.rename(columns={"time": "Time (Pacific)"}),
        ONE.assign(timezone="+02:00"),
    ],
)
def test_any_sign_of_local_time_asks_for_the_zone(table):
    with pytest.raises(mtd.InputError, match="--timezone"):
        read(table)
    assert read(table, timezone="UTC+2").time[0] == START.timestamp() - 7200


def test_a_bare_offset_in_the_heading_is_used_and_a_column_of_utc_changes_nothing():
    assert read(ONE.rename(columns={"time": "Time (+02:00)"})).time[0] == START.timestamp() - 7200
    assert read(ONE.assign(tz="UTC")).time[0] == START.timestamp()
