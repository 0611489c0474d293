import gzip
import json
from pathlib import Path

import pandas as pd
import pytest

import mtd_abm as mtd
from tests.ais.harbour import PORTS, fixes_of
from tests.helpers import away, evaluate, miles_between


@pytest.fixture
def learned(tmp_path):
    def learn(content, name="fixes.csv", **options):
        if isinstance(content, pd.DataFrame):
            content = content.to_csv(index=False)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return mtd.learn(tmp_path / name, **{"ports": PORTS} | options)

    return learn


def dated(fixes, form):
    return fixes.assign(BaseDateTime=fixes.BaseDateTime.dt.strftime(form))


def test_it_learns_odds_speeds_and_times(fixes, learned):
    logbook = learned(fixes)
    north, east = logbook.summary()
    assert (north["to"], north["trips"], east["to"], east["trips"]) == ("north", 9, "east", 3)
    assert (north["minutes"], east["minutes"]) == pytest.approx((42.4, 20), abs=1)
    assert (north["knots"], east["knots"]) == pytest.approx((12, 12), abs=0.4)
    departures = pd.DatetimeIndex([it.departs for it in logbook.trips]).round("5min")
    assert sorted(departures.strftime("%H:%M")) == [f"{hour:02}:00" for hour in range(6, 18)]


def test_it_finds_the_ports_itself(fixes, learned):
    logbook = learned(fixes, ports={"home": PORTS["home"]})
    (route,) = logbook.routes  # three stops are too few to make a port
    assert miles_between(dict(logbook.ports[route.to]), PORTS["north"]) < 0.02


def danish(fixes):
    table = dated(fixes, "%d/%m/%Y %H:%M:%S").assign(kind="Class A")
    buoy = table.assign(MMSI=992, kind="AtoN")
    table = pd.concat([table, table, buoy, table.head(3).assign(LAT=91, LON=0)])
    names = ["# Timestamp", "Type of mobile", "MMSI", "Latitude", "Longitude"]
    return table[["BaseDateTime", "kind", "MMSI", "LAT", "LON"]].set_axis(names, axis=1)


def in_minutes(angles, hemisphere):
    return [f"{int(it)}°{it % 1 * 60:.4f}'{hemisphere}" for it in angles.abs()]


FORMS = {
    "danish": danish,
    "marine cadastre": lambda it: dated(it, "%Y-%m-%dT%H:%M:%S").assign(VesselName="SAME")[
        ["MMSI", "BaseDateTime", "LON", "LAT", "VesselName"]
    ],
    "newer US": lambda it: it.set_axis(["mmsi", "base_date_time", "latitude", "longitude"], axis=1),
    "shuffled": lambda it: it.sample(frac=1, random_state=0),
    "windows": lambda it: it.to_csv(index=False, lineterminator="\r\n").encode("utf-8-sig"),
    "semicolons": lambda it: it.to_csv(index=False, sep=";", decimal=","),
    "quoted commas": lambda it: it.to_csv(index=False, decimal=","),
    "tabs": lambda it: it.to_csv(index=False, sep="\t"),
    "title": lambda it: (
        "Havnetrafikk, høst\n\n" + it.to_csv(index=False).replace("\n", "\n,,,\n\n")
    ),
    "latin-1": lambda it: it.assign(port="Tromsø").to_csv(index=False).encode("cp1252"),
    "units": lambda it: it.set_axis(["Vessel ID", "Time (UTC)", "Lat (°)", "LONG [deg]"], axis=1),
    "offset": lambda it: dated(
        it.assign(BaseDateTime=it.BaseDateTime + pd.Timedelta("2h")), "%Y-%m-%d %H:%M+02:00"
    ),
    "am and pm": lambda it: dated(it, "%Y-%m-%d %I:%M:%S %p"),
    "month names": lambda it: dated(it, "%d %b %Y %H:%M"),
    "compact": lambda it: dated(it, "%Y%m%dT%H%M%SZ"),
    "all digits": lambda it: dated(it, "%Y%m%d%H%M"),
    "gmt": lambda it: dated(it, "%Y-%m-%d %H:%M GMT"),
    "pm with an offset": lambda it: dated(
        it.assign(BaseDateTime=it.BaseDateTime - pd.Timedelta("5h")), "%Y-%m-%d %I:%M:%S %p -05:00"
    ),
    "epoch": lambda it: it.assign(BaseDateTime=it.BaseDateTime.dt.as_unit("s").astype(int)),
    "date and time": lambda it: it.drop(columns="BaseDateTime").assign(
        Date=it.BaseDateTime.dt.date, Time=it.BaseDateTime.dt.time
    ),
    "0 to 360": lambda it: it.assign(LON=(it.LON % 360).round(5)),
    "minutes": lambda it: it.assign(LAT=in_minutes(it.LAT, "N"), LON=in_minutes(it.LON, "W")),
}


def essence(logbook):
    return [(it.to, it.departs, it.seconds, round(it.metres)) for it in logbook.trips]


@pytest.mark.parametrize("form", FORMS)
def test_files_as_people_save_them(fixes, learned, form):
    assert essence(learned(FORMS[form](fixes))) == essence(learned(fixes))


def test_utf_16_is_named_as_the_cause(fixes, learned):
    with pytest.raises(mtd.InputError, match="not UTF-8"):
        learned(fixes.to_csv(index=False).encode("utf-16"))


def test_gzip_and_several_files(fixes, learned, tmp_path):
    halves = [tmp_path / "one.csv.gz", tmp_path / "two.csv"]
    fixes[::2].to_csv(halves[0], index=False)
    fixes[1::2].to_csv(halves[1], index=False)
    assert essence(mtd.learn(halves, ports=PORTS)) == essence(learned(fixes))


def test_an_ambiguous_date_order_names_the_option(fixes, learned):
    table = dated(fixes, "%m/%d/%Y %H:%M")
    with pytest.raises(mtd.InputError, match="--dates day-first or --dates month-first"):
        learned(table)
    assert learned(table, dates="month-first").trips[0].departs.month == 9
    assert learned(table, dates="day-first").trips[0].departs.month == 5
    later = fixes.assign(BaseDateTime=fixes.BaseDateTime + pd.Timedelta(days=20))
    assert learned(dated(later, "%d.%m.%Y %H:%M")).trips[0].departs.day == 25
    with pytest.raises(mtd.InputError, match="can't be month-first"):
        learned(dated(later, "%d.%m.%Y %H:%M"), dates="month-first")


def test_it_says_what_it_dropped_and_why(fixes, learned):
    spoiled = pd.concat([fixes, fixes.head(2)], ignore_index=True).astype({"BaseDateTime": str})
    spoiled.loc[20, "LAT"] += 0.5
    spoiled.loc[22, ["LAT", "LON"]] = 0
    spoiled.loc[24, "BaseDateTime"] = "noon"
    silent = spoiled.index[spoiled.MMSI == 101][8:42]
    logbook = learned(spoiled.drop(silent))
    assert logbook.dropped == {
        "rows with no position": 1,
        "rows with no time that can be read": 1,
        "rows with the same vessel and time as another": 2,
        "rows with an impossible jump": 1,
        "trips with a gap in their fixes": 1,
    }
    assert max(it.metres for it in logbook.trips) < 1852 * 8.6


def test_a_period_an_origin_and_other_headings(fixes, learned):
    table = fixes.set_axis(["boat", "when", "y", "x"], axis=1)
    columns = {"vessel": "boat", "time": "when", "lat": "y", "lon": "x"}
    with pytest.raises(mtd.InputError, match="--column lat=HEADING"):
        learned(table)
    period = {"since": "2026-09-05 07:50", "until": "2026-09-05 10:50", "origin": "home"}
    assert [it.count for it in learned(table, columns=columns, **period).routes] == [2, 1]


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        ("", "fixes.csv", "no row names a latitude"),
        ("mmsi,time,lat,lon\n", "fixes.csv", "none of its rows"),
        ("mmsi,lat,lon\n1,2,3\n", "fixes.csv", "no column holds the time"),
        ("mmsi,time,lat,lon\n1,2026-01-01 00:00,2,3\n", "fixes.csv", "no vessel made a whole trip"),
        (
            "mmsi,time,lat,lon\n1,2026-01-01 9:00 EST,2,3\n",
            "fixes.csv",
            "none of its times can be read",
        ),
        (gzip.compress(b"mmsi,time,lat,lon\n" * 999)[:-20], "fixes.csv.gz", "is damaged"),
    ],
    ids=["empty", "no rows", "no time", "no trip", "a zone by name", "cut short"],
)
def test_a_bad_file_names_the_cause(learned, content, name, cause):
    with pytest.raises(mtd.InputError, match=cause):
        learned(content, name)


def test_vessels_are_never_merged_for_want_of_a_column(fixes, learned):
    since_start = fixes.BaseDateTime - fixes.groupby("MMSI").BaseDateTime.transform("min")
    together = fixes.assign(BaseDateTime=fixes.BaseDateTime.min() + since_start)
    with pytest.raises(mtd.InputError, match="--column vessel=HEADING"):
        learned(together.rename(columns={"MMSI": "hull"}))
    assert len(learned(fixes[fixes.MMSI == 100].drop(columns="MMSI")).trips) == 1


def test_a_pattern_is_saved_whole_and_has_a_version(fixes, learned, tmp_path):
    logbook, path = learned(fixes), tmp_path / "pattern.json"
    logbook.save(path)
    assert mtd.Logbook.load(path) == logbook
    path.write_text(json.dumps(json.loads(path.read_text()) | {"version": 2}))
    with pytest.raises(mtd.InputError, match="version 2 needs a newer"):
        mtd.Logbook.load(path)


@pytest.mark.parametrize("miles", [40, 420])
def test_short_trips_on_a_wide_map_get_a_scenario_of_a_usable_size(cli, miles):
    ports = {"home": PORTS["home"], "near": away(90, 1), "far": away(45, miles)}
    fixes_of([ports[it]] for it in ("near", "near", "far")).to_csv("fixes.csv", index=False)
    named = [f"--port={name}={it['lat']},{it['lon']}" for name, it in ports.items()]
    cli("learn", "fixes.csv", *named, "--out", "wide")
    case = mtd.load("wide/scenario.yaml")
    assert 200 < max(case.world.size) < 600
    minutes = evaluate(case.replace({"targets.vessel.pattern.to": "near"})).duration.value
    assert minutes * case.world.geo.step / 60 == pytest.approx(
        5, abs=case.world.geo.step / 60 + 0.5
    )


def test_trips_too_long_for_one_map_are_saved_and_that_is_said(cli):
    rows = [f"2026-01-{day:02} 00:00,10,{lon}" for day, lon in ((1, -60), (6, -30), (11, 0))]
    Path("far.csv").write_text("\n".join(["time,lat,lon", *rows]))
    done = cli("learn", "far.csv", "--port=A=10,-60", "--port=B=10,0", "--gap=200 h", "--out=far")
    assert "a map of its trips is more than the limit" in " ".join(done.err.split())
    assert len(mtd.Logbook.load("far/pattern.json").trips) == 1


def test_the_command_writes_a_scenario_that_runs(fixes, cli):
    fixes.to_csv("fixes.csv", index=False)
    ports = [f"--port={name}={it['lat']},{it['lon']}" for name, it in PORTS.items()]
    done = cli("learn", "fixes.csv", *ports, "--out", "harbour")
    assert f"Read {len(fixes)} rows, and left out nothing" in done.out
    shares = cli("evaluate", "harbour/scenario.yaml", "--json").json["by_destination"]["vessel"]
    assert shares["north"]["share"]["value"] == pytest.approx(0.75)
    assert "already" in cli("learn", "fixes.csv", *ports, "--out", "harbour").err
