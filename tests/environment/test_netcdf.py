"""Currents and winds from files, judged by where they take something adrift."""

import numpy as np
import pandas as pd
import pyproj
import pytest
import xarray as xr

import mtd_abm as mtd
from tests.helpers import MIDDLE, away, cloud, miles_between, sea

KNOT = 1852 / 3600
TIMES = pd.date_range("2026-03-14", periods=3, freq="6h")
LAT, LON = np.arange(29, 31.01, 0.1), np.arange(-41, -38.99, 0.1)
CURRENT = "eastward_sea_water_velocity", "northward_sea_water_velocity"


def dataset(first, second, names=CURRENT, units=("m s-1", "m s-1"), lat=LAT, lon=LON, times=TIMES):
    shape = len(times), len(lat), len(lon)
    variables = {
        key: (
            ("time", "lat", "lon"),
            np.broadcast_to(values, shape).astype(float),
            {"standard_name": name, "units": unit},
        )
        for key, values, name, unit in zip("ab", (first, second), names, units, strict=True)
    }
    return xr.Dataset(variables, {"time": times, "lat": lat, "lon": lon})


def north_east():
    """Two knots, towards 45°."""
    return dataset(2**0.5 * KNOT, 2**0.5 * KNOT)


@pytest.fixture
def drifted(tmp_path):
    def drift(*datasets, medium="current", flow=None, pattern=None, **keys):
        files = [str(tmp_path / f"{number}.nc") for number in range(len(datasets))]
        for data, file in zip(datasets, files, strict=True):
            data.to_netcdf(file)
        motion = {"type": "drift", "last_known": MIDDLE, medium: {"file": files, **(flow or {})}}
        keys = {"begins": "2026-03-14 03:00", "world": {"cell": "0.5 nmi"}} | keys
        return sea(motion | {"leeway": 0.1} | (pattern or {}), **keys)

    return drift


def assert_reaches(case, place):
    assert miles_between(cloud(case, 36)[0], place) < 0.4


def in_knots(data):
    return dataset(2**0.5, 2**0.5, units=("knots", "knots"))


def with_depth(data):
    deep = xr.concat([0 * data, data], pd.Index([50.0, 0.5], name="depth"))
    for key in "ab":
        deep[key].attrs = data[key].attrs
    return deep


def with_land(data):
    return data.where((abs(data.lat - 30.1) > 0.11) | (abs(data.lon + 39.9) > 0.11))


def packed(data):
    for key in "ab":
        data[key].encoding = {"dtype": "int16", "scale_factor": 0.001, "_FillValue": -32767}
    return with_land(data)


def valid_range(data):
    data = with_land(data).fillna(-999)
    for key in "ab":
        data[key].attrs["valid_range"] = [-5.0, 5.0]
    return data


def forecast(data):
    steps = data.rename(time="step").assign_coords(step=[0, 6, 12], valid_time=("step", TIMES))
    return steps.assign_coords(time=TIMES[0])


def undeclared(data):
    """No standard names, and `Unit` for `units`."""
    days = (TIMES - pd.Timestamp("1900-01-01")) / pd.Timedelta("1D")
    data = data.assign_coords(time=("time", days, {"Unit": "days since 1900-01-01 00:00:00"}))
    for key in "ab":
        data[key].attrs = {"Unit": "m/s"}
    return data.rename(a="eastward_eulerian_current_velocity", b="northward_current_velocity")


QUIRKS = {
    "none": lambda data: data,
    "descending": lambda data: data.isel(lat=slice(None, None, -1), time=slice(None, None, -1)),
    "0 to 360": lambda data: data.assign_coords(lon=data.lon % 360),
    "transposed": lambda data: data.transpose("lon", "time", "lat"),
    "long names": lambda data: data.rename(lat="latitude", lon="longitude", time="valid_time"),
    "time as data": lambda data: data.rename(time="t").drop_vars("t").assign(time=("t", TIMES)),
    "no time": lambda data: data.isel(time=0, drop=True),
    **{
        it.__name__: it
        for it in (in_knots, with_depth, with_land, packed, valid_range, forecast, undeclared)
    },
}


@pytest.mark.parametrize("quirk", QUIRKS)
def test_a_files_quirks_change_nothing(drifted, quirk):
    assert_reaches(drifted(QUIRKS[quirk](north_east())), away(45, 12))


@pytest.mark.parametrize(
    ("medium", "names", "knots", "bearing"),
    [
        ("wind", ("wind_speed", "wind_from_direction"), 20, 225),
        ("wind", ("wind_speed", "wind_to_direction"), 20, 45),
        ("current", ("sea_water_speed", "sea_water_velocity_to_direction"), 2, 45),
    ],
)
def test_from_and_towards(drifted, medium, names, knots, bearing):
    data = dataset(knots * KNOT, bearing, names, ("m/s", "degree"))
    assert_reaches(drifted(data, medium=medium), away(45, 12))


def test_it_varies_in_time_and_over_several_files(drifted):
    rising = dataset(np.array([0, 2, 4])[:, None, None] * KNOT, 0)
    files = [rising.isel(time=[k]) for k in (2, 0, 1)]
    assert_reaches(drifted(*files), away(90, 12))
    assert miles_between(cloud(drifted(*files), 18)[0], away(90, 4.5)) < 0.4


def test_an_eddy_carries_it_round(drifted):
    """Half a turn in six hours."""
    east, north = np.meshgrid((LON + 40) * 96486, (LAT - 30) * 110852)
    turning = np.pi / (6 * 3600)
    case = drifted(
        dataset(-turning * north, turning * east),
        pattern={"last_known": away(90, 8), "error": "1 nmi", "spread": "0.5 nmi"},
    )
    assert miles_between(cloud(case, 18)[0], away(0, 8)) < 0.5
    assert miles_between(cloud(case, 36)[0], away(270, 8)) < 0.6


def test_a_shear_stretches_a_cloud_even_on_a_coarse_grid(drifted):
    knots_a_mile = 0.1
    shear = dataset((LAT[:, None] - 30) * 60 * knots_a_mile * KNOT, 0)
    coarse = drifted(shear, pattern={"error": "2 nmi"}, world={"cell": "5 nmi"})
    slant = 6 * knots_a_mile
    expected = 2**2 * np.array([[1 + slant**2, slant], [slant, 1]])
    np.testing.assert_allclose(cloud(coarse, 36)[1], expected, rtol=0.02)


def test_a_global_grid_is_joined_at_its_seam(drifted):
    data = dataset(2 * KNOT, 0, lat=np.arange(20, 41.0), lon=np.arange(0, 360.0))
    region = {"west": -0.5, "south": 29.5, "east": 0.5, "north": 30.5}
    start = {"lat": 30, "lon": -0.2}
    case = drifted(data, pattern={"last_known": start}, world={"region": region, "cell": "0.5 nmi"})
    assert_reaches(case, away(90, 12, start))


@pytest.mark.parametrize("with_degrees", [False, True])
@pytest.mark.parametrize("order", [1, -1])
def test_vectors_along_a_projected_grid_are_turned(drifted, with_degrees, order):
    """Forty degrees west of this grid's meridian, its x runs towards 50° and not 90°."""
    system = pyproj.CRS("+proj=stere +lat_0=90 +lat_ts=60 +lon_0=0 +ellps=WGS84")
    x, y = (it + np.arange(-15, 16)[::order] * 1e4 for it in pyproj.Proj(system)(-40, 30))
    data = dataset(2 * KNOT, 0, ("x_sea_water_velocity", "y_sea_water_velocity"), lat=y, lon=x)
    data = data.rename(lat="y", lon="x").assign(crs=((), 0, system.to_cf()))
    for key in "ab":
        data[key].attrs["grid_mapping"] = "crs"
    if with_degrees:
        lon, lat = pyproj.Proj(system)(*np.meshgrid(x, y), inverse=True)
        data = data.assign_coords(lat=(("y", "x"), lat), lon=(("y", "x"), lon))
    assert_reaches(drifted(data), away(50, 12))


def test_variables_can_be_named(drifted):
    data = dataset(0, 2 * KNOT, ("one", "other"))
    with pytest.raises(mtd.InputError, match="set 'variables' from: a, b"):
        drifted(data)
    assert_reaches(drifted(data, flow={"variables": ["a", "b"]}), away(0, 12))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda it: it.isel(time=[0, 1]), "run from 2026-03-14 00:00 to 2026-03-14 06:00"),
        (lambda it: it.isel(time=[1, 2]), "the drift from 2026-03-14 03:00"),
        (lambda it: it.isel(time=0).reset_coords("time"), "run from 2026-03-14 00:00 to"),
        (lambda it: it.isel(time=0, drop=True).assign(time=("r", TIMES[:1])), "run from"),
        (lambda it: it.assign_coords(time=[0, 6, 12]), "hours since"),
        (lambda it: it.sel(lat=slice(None, 30.05)), "which the data .* don't cover"),
        (lambda it: it.assign_coords(lon=it.lon + 50), "cover"),
        (lambda it: it.where(it.lat < 29.5), "don't cover"),
        (lambda it: it.expand_dims(member=2), "which 'member'"),
        (lambda it: it.assign(a=it.a.drop_attrs().assign_attrs(standard_name=CURRENT[0])), "units"),
    ],
)
def test_missing_data_are_an_error_and_never_zero(drifted, spoil, cause):
    with pytest.raises(mtd.InputError, match=cause):
        drifted(spoil(north_east()))


def test_a_missing_day_is_an_error(drifted):
    days = pd.to_datetime(["2026-03-12", "2026-03-13", "2026-03-15"])
    with pytest.raises(mtd.InputError, match="no data between 2026-03-13 00:00 and 2026-03-15"):
        drifted(dataset(0, 0, times=days))
    with pytest.raises(mtd.InputError, match="no data between"):
        drifted(dataset(0, 0, times=pd.to_datetime(["2026-01-01", "2027-01-01"])))
