"""Files laid out as forecast centres publish them, judged by the velocity that is read."""

import json
import tracemalloc

import netCDF4
import numpy as np
import pandas as pd
import pyproj
import pytest
import xarray as xr

import mtd_abm as mtd
from mtd_abm.environment.flows import Flow
from tests.helpers import MIDDLE, sea, still

SINCE = "hours since 2026-03-14 00:00:00"
HOURS = np.array([0.0, 3, 6])
TIME = ("time", HOURS, {"units": SINCE})
LAT, LON = np.arange(29, 31.01, 0.25), np.arange(-41, -38.99, 0.25)
TRUE = 0.3 + 0.4j
"""East + i north, in metres a second."""
EAST, NORTH = (f"{way}ward_sea_water_velocity" for way in ("east", "north"))
WIND = "eastward_wind", "northward_wind"
REFERENCE = {"units": SINCE, "standard_name": "forecast_reference_time"}
LAMBERT = pyproj.CRS("+proj=lcc +lon_0=-97.5 +lat_0=25 +lat_1=38.5 +lat_2=38.5 +R=6371229")
ROTATED = {
    "grid_mapping_name": "rotated_latitude_longitude",
    "grid_north_pole_latitude": 39.25,
    "grid_north_pole_longitude": -162.0,
}


@pytest.fixture
def read(tmp_path):
    """The velocity in the middle of the map at each time, and the account of it."""

    def read_files(*datasets, medium="current", region=None, **keys):
        files = []
        for number, data in enumerate(datasets):
            files.append(data if isinstance(data, str) else str(tmp_path / f"{number}.nc"))
            if not isinstance(data, str):
                data.to_netcdf(files[-1])
        world = {"cell": "2.1 nmi"} | ({"region": region} if region else {})  # a cell is central
        world = sea(still([0, 0]), world=world, begins="2026-03-14 00:00").world
        field, used = Flow(file=files, **keys).field(world, medium, 0, world.horizon)
        x, y = np.array(world.size) // 2
        to_true = np.exp(1j * world.geo.north(x, y)) * world.geo.unit("speed")
        return field.frames[:, x, y] * to_true, used

    return read_files


def assert_reads(result, expected=TRUE):
    np.testing.assert_allclose(result[0], np.broadcast_to(expected, result[0].shape), atol=0.004)


def pair(values, dims, names=("uo", "vo"), standard=(None, None), **attrs):
    return {
        name: (dims, part, {"units": "m s-1"} | attrs | ({"standard_name": label} if label else {}))
        for name, part, label in zip(names, (values.real, values.imag), standard, strict=True)
    }


def regular(values=TRUE, names=("uo", "vo"), standard=(None, None), **axes):
    """The same everywhere. `values` broadcast over `axes`, which are just time by default."""
    axes = axes or {"time": TIME}
    shape = [len(axis[1]) for axis in axes.values()]
    values = np.broadcast_to(values, shape)[..., None, None] * np.ones((len(LAT), len(LON)))
    variables = pair(values, (*axes, "lat", "lon"), names, standard)
    return xr.Dataset(variables, axes | {"lat": LAT, "lon": LON})


def wind(values=TRUE, **axes):
    return regular(values, ("u", "v"), WIND, **axes)


def nodes(crs=LAMBERT, step=15_000, shift=(0, 0), size=(15, 17)):
    """A grid about the map: x, y, lon, lat, and the angle from east to its x axis."""
    forward = pyproj.Transformer.from_crs("EPSG:4326", crs, always_xy=True)
    x, y = (
        middle + (np.arange(count) - 7 + by) * step
        for middle, by, count in zip(forward.transform(-40, 30), shift, size, strict=True)
    )
    across, up = np.meshgrid(x, y)
    lon, lat = forward.transform(across, up, direction="INVERSE")
    ahead = forward.transform(across + step / 100, up, direction="INVERSE")
    return x, y, lon, lat, np.radians(90 - pyproj.Geod(ellps="WGS84").inv(lon, lat, *ahead)[0])


def along(angle, values=TRUE):
    return np.broadcast_to(values * np.exp(-1j * angle), (3, *angle.shape))


def curved(is_along=True, names=("u10", "v10"), standard=(None, None), **attrs):
    *_, lon, lat, angle = nodes()
    return xr.Dataset(
        pair(along(angle * is_along), ("time", "y", "x"), names, standard, **attrs),
        {"time": TIME, "latitude": (("y", "x"), lat), "longitude": (("y", "x"), lon % 360)},
    )


# Times

RISING = TRUE * np.array([1, 2, 3])


def test_the_valid_time_is_used_beside_the_reference_time(read):
    data = regular(RISING, time1=("time1", HOURS, {"units": "Hour since 2026-03-14T00:00:00Z"}))
    result = read(data.assign_coords(reftime=("time1", [0, 0, 6], REFERENCE)))
    assert_reads(result, RISING)
    assert result[1].time_variable == "time1"


def test_a_forecast_period_is_added_to_its_reference_time(read):
    step = ("step", HOURS + 12, {"units": "hours", "standard_name": "forecast_period"})
    data = regular(RISING, step=step).assign_coords(time=((), -12, REFERENCE))
    assert_reads(read(data.assign(written=((), 99, {"units": SINCE}))), RISING)


@pytest.mark.parametrize("has_valid_time", [True, False])
def test_the_newest_forecast_with_data_is_used(read, has_valid_time):
    runs, steps = np.array([3.0, -3]), np.array([0.0, 3, 6, 9])
    values = TRUE * np.array([[2, np.nan, 9, 9], [9, 1, 9, 3]])
    data = regular(values, time=("time", runs, REFERENCE), step=("step", steps, {"units": "hours"}))
    if has_valid_time:
        valid = runs[:, None] + steps
        data = data.assign_coords(valid_time=(("time", "step"), valid, {"units": SINCE}))
    assert_reads(read(data), RISING)


def test_the_newest_of_two_files_is_used_in_any_order(read):
    new, old = (regular(TRUE * k).assign_coords(run=((), -k, REFERENCE)) for k in (1, 6))
    assert_reads(read(new, old))
    assert_reads(read(old, new))


def test_a_reference_time_alone_is_refused(read):
    data = regular(time=("time", HOURS, REFERENCE))
    with pytest.raises(mtd.InputError, match="valid_time: time"):
        read(data)
    assert_reads(read(data, valid_time="time"))


@pytest.mark.parametrize(
    ("units", "calendar", "start"),
    [
        ("hours since 2000-01-01", "noleap", (26 * 365 + 72) * 24),
        ("hours since 2000-01-01", "360_day", (26 * 360 + 73) * 24),
        ("hours since 2026-01-01", "JULIAN", 72 * 24),
        (
            "hours since 1-1-1 00:00:0.0",
            "standard",
            (pd.Timestamp("2026-03-14").toordinal() + 1) * 24,
        ),
        ("hours since 2026-03-14 00:00:00.0 0:00", "gregorian", 0),
        ("hours since 2026-03-14 00:00:00.000 UTC", "proleptic_gregorian", 0),
        ("hours since 2026-03-13 18:00:00 -6:00", "standard", 0),
        ("hours since 2026-03-13 18:00:00 -6:00", "noleap", 0),
    ],
)
def test_calendars_and_origins(read, units, calendar, start):
    time = ("time", HOURS + start, {"units": units, "calendar": calendar})
    result = read(regular(RISING, time=time))
    assert_reads(result, RISING)
    assert result[1].times == ("2026-03-14 00:00", "2026-03-14 03:00", "2026-03-14 06:00")


@pytest.mark.parametrize(
    "dated",
    [
        lambda data: data.isel(time=[0]),
        lambda data: data.isel(time=0),
        lambda data: data.isel(time=0, drop=True).assign(
            t=((), 0, {"units": SINCE, "calendar": "noleap"})
        ),
        lambda data: data.isel(time=0, drop=True).assign_attrs(time_coverage_start="2026-03-14"),
    ],
)
def test_one_dated_time_is_steady_only_if_asked(read, dated):
    with pytest.raises(mtd.InputError, match="steady: true"):
        read(dated(regular()))
    assert_reads(read(dated(regular()), steady=True))


# Levels and spare dimensions


@pytest.mark.parametrize(
    ("medium", "levels", "attrs"),
    [
        ("wind", [250, 1000, 850], {"units": "millibars"}),
        ("wind", [25_000, 100_000, 85_000], {"units": "Pa", "positive": "down"}),
        ("wind", [0.2, 0.99, 0.5], {"positive": "down"}),
        ("wind", [100, 10, 2], {"units": "m", "positive": "up"}),
        ("current", [-50, -0.5, -10], {"units": "m", "positive": "up"}),
        ("current", [1, 30, 15], {"positive": "up"}),
        ("current", [3, 1, 2], {"units": "layer", "positive": "down"}),
        ("current", [50, 1, 10], {"units": "dbar"}),
    ],
)
def test_the_surface_level(read, medium, levels, attrs):
    make = wind if medium == "wind" else regular
    data = make(TRUE * np.array([5, 1, 3]), time=TIME, k=("k", levels, attrs))
    result = read(data.transpose("lon", "k", "lat", "time"), medium=medium)
    assert_reads(result)
    assert float(result[1].level.split()[1]) == levels[1]


def test_a_level_far_from_the_surface_must_be_asked_for(read):
    data = wind(time=TIME, level=("level", [500], {"units": "hPa"}))
    for single in (data, data.isel(level=0)):
        with pytest.raises(mtd.InputError, match=r"select: {level: 500}"):
            read(single, medium="wind")
        assert_reads(read(single, medium="wind", select={"level": 500}))


def test_a_member_and_a_depth_can_be_selected(read):
    data = regular(
        TRUE * np.array([[4, 3], [2, 1]]),
        time=TIME,
        member=("member", [5, 6]),
        depth=("depth", [0.494025, 15.8101], {"units": "m"}),
    )
    with pytest.raises(mtd.InputError, match=r"select: {member: ...}' to one of 5, 6"):
        read(data)
    with pytest.raises(mtd.InputError, match="Did you mean 'depth'"):
        read(data, select={"member": 6, "dept": 1})
    assert_reads(read(data, select={"member": 6, "depth": 15.81}))


def test_era5_joins_its_versions_and_takes_the_wind_at_ten_metres(read):
    axes = {"time": TIME, "expver": ("expver", [1, 5])}
    values = RISING[:, None] * np.array([[1, np.nan], [1, np.nan], [np.nan, 1]])
    data = regular(values, ("u10", "v10"), **axes)
    data.update(regular(2 * values, ("u100", "v100"), WIND, **axes))
    assert_reads(read(data, medium="wind"), RISING)


def test_era5_with_versions_along_its_time(read):
    data = regular(names=("u10", "v10"), valid_time=("valid_time", *TIME[1:]))
    data = data.assign_coords(number=0, expver=("valid_time", ["0001", "0001", "0005"]))
    assert_reads(read(data, medium="wind"))


def test_thredds_names_and_heights(read):
    names = [f"{part}-component_of_wind_height_above_ground" for part in "uv"]
    height = ("height_above_ground1", [10, 80], {"units": "m", "positive": "up"})
    data = regular(TRUE * np.array([1, 2]), names, time=TIME, height_above_ground1=height)
    data = data.assign_coords(height_above_ground=("height_above_ground", [2], {"units": "m"}))
    result = read(data, medium="wind")
    assert_reads(result)
    assert result[1].level == "height_above_ground1 10 m"


# Which variables


def test_the_total_current_is_preferred(read):
    data = regular(0.3, standard=(EAST, NORTH))
    data.update(regular(0.4j, ("utide", "vtide")))
    with pytest.raises(mtd.InputError, match=r"the tide is apart.*'variables'"):
        read(data)
    labels = [f"surface_sea_water_{axis}_velocity" for axis in "xy"]
    data.update(regular(TRUE, ("utotal", "vtotal"), labels))
    assert_reads(read(data))
    assert_reads(read(data, variables=["uo", "vo"]), 0.3)


def test_a_current_with_tides_is_preferred_to_one_without(read):
    data = regular(0.3, standard=[f"{name}_assuming_no_tide" for name in (EAST, NORTH)])
    data.update(regular(TRUE, ("a", "b"), (EAST, NORTH)))
    assert_reads(read(data))


def test_a_speed_and_a_direction_without_standard_names(read):
    data = regular(0.5 + 216.87j, ("WIND", "WDIR"))
    data.WDIR.attrs["units"] = "degree_true"
    keys = {"medium": "wind", "variables": ["WIND", "WDIR"]}
    with pytest.raises(mtd.InputError, match="speed_from or speed_towards"):
        read(data, **keys)
    assert_reads(read(data, components="speed_from", **keys))


def test_parts_in_separate_files(read):
    data = regular(RISING)
    files = [data[[name]].isel(time=times) for name in ("vo", "uo") for times in ([2], [0, 1])]
    assert_reads(read(*files), RISING)
    with pytest.raises(mtd.InputError, match="list both in 'file'"):
        read(data[["uo"]])
    with pytest.raises(mtd.InputError, match=r"only one of the two .* 2026-03-14 03:00"):
        read(data[["uo"]], data[["vo"]].isel(time=[0, 2]))


def test_unused_variables_stop_nothing(read):
    data = regular().assign(
        tau=("time", HOURS, {"units": "hours since analysis"}),
        Date=("time", HOURS, {"units": "day as %Y%m%d.%f"}),
        salt=("time", HOURS, {"scale_factor": "none", "units": [1, 2], "coordinates": "gone"}),
        born=((), 1e30, {"units": "months since 0000-00-00"}),
    )
    assert_reads(read(data))


# Stored values


@pytest.mark.parametrize("form", ["NETCDF4", "NETCDF3_CLASSIC"])
@pytest.mark.parametrize(
    ("kind", "packing"),
    [("f4", {}), ("i2", {"scale_factor": "0.001f", "add_offset": "0.f", "valid_max": "3000s"})],
)
def test_default_fill_and_packing_as_text(read, tmp_path, form, kind, packing):
    path = str(tmp_path / "raw.nc")
    with netCDF4.Dataset(path, "w", format=form) as file:
        for name, values in (("time", HOURS), ("lat", LAT), ("lon", LON)):
            file.createDimension(name, len(values))
            file.createVariable(name, "f8", name)[:] = values
        file["time"].units = SINCE
        for name, speed in (("water_u", TRUE.real), ("water_v", TRUE.imag)):
            variable = file.createVariable(name, kind, ("time", "lat", "lon"))
            variable[:, :4] = speed * (1000 if packing else 1)
            variable.setncatts({"units": "m/s"} | packing)
    assert_reads(read(path))


def test_an_undeclared_fill_and_missing_units_are_refused(read):
    data = regular(100 * TRUE)
    data = data.where(data.lat != 30, -9999).drop_attrs().assign_coords(time=TIME)
    with pytest.raises(mtd.InputError, match="set 'units'"):
        read(data)
    with pytest.raises(mtd.InputError, match="set 'missing_value'"):
        read(data, units="cm/s")
    assert_reads(read(data, units="cm/s", missing_value=-9999))


def test_grib_is_refused_by_name(read, tmp_path):
    (tmp_path / "gfs").write_bytes(b"GRIB" + bytes(100))
    with pytest.raises(mtd.InputError, match="wgrib2"):
        read(str(tmp_path / "gfs"))


# Grids, and parts along them


@pytest.mark.parametrize("form", ["degree_{}", "degrees_{}", "degree_{:.1}", "degrees{:.1}"])
def test_spellings_of_degrees(read, form):
    data = regular().rename(lat="a", lon="b")
    for name, way in (("a", "north"), ("b", "east")):
        data[name].attrs["units"] = form.format(way.title() if ":" in form else way)
    assert_reads(read(data))


@pytest.mark.parametrize(
    ("is_along", "keys"),
    [
        (True, {"standard": WIND, "GRIB_uvRelativeToGrid": 1}),
        (False, {"GRIB_uvRelativeToGrid": 0}),
        (True, {"GRIB_resolutionAndComponentFlags": 56}),
        (True, {"standard": ("x_wind", "y_wind")}),
        (False, {"standard": WIND}),
        (True, {"long_name": "wind along the grid"}),
    ],
)
@pytest.mark.parametrize(
    "order",
    [
        lambda data: data,
        lambda data: data.transpose("x", "time", "y").isel(y=slice(None, None, -1)),
        lambda data: data.rename(x="a", y="b").transpose("time", "a", "b"),
    ],
)
def test_a_file_says_which_way_its_parts_point(read, is_along, keys, order):
    assert_reads(read(order(curved(is_along, **keys)), medium="wind"))


@pytest.mark.parametrize(
    "keys",
    [
        {"names": ("UGRD_10maboveground", "VGRD_10maboveground")},
        {"standard": WIND, "GRIB_gridType": "lambert"},
    ],
)
def test_parts_that_could_point_either_way_are_refused(read, keys):
    with pytest.raises(mtd.InputError, match="set 'components'"):
        read(curved(**keys), medium="wind")
    assert_reads(read(curved(**keys), medium="wind", components="along_grid"))
    assert_reads(read(curved(False, **keys), medium="wind", components="east_north"))


@pytest.mark.parametrize("is_along", [True, False])
def test_a_rotated_pole(read, is_along):
    x, y, *_, angle = nodes(pyproj.CRS.from_cf(ROTATED), step=0.15)
    standard = [f"{'grid_' * is_along}{name}" for name in WIND]
    data = xr.Dataset(
        pair(along(angle * is_along), ("time", "rlat", "rlon"), "uv", standard, grid_mapping="p"),
        {
            "time": TIME,
            "rlat": ("rlat", y, {"standard_name": "grid_latitude", "units": "degrees"}),
            "rlon": ("rlon", x % 360, {"standard_name": "grid_longitude", "units": "degrees"}),
        },
    )
    assert_reads(read(data.assign(p=((), 0, ROTATED)), medium="wind"))


def test_a_projection_in_kilometres_with_a_false_origin(read):
    x, y, _, lat, angle = nodes()
    mapping = {
        "grid_mapping_name": "lambert_conformal_conic",
        "standard_parallel": 38.5,
        "latitude_of_projection_origin": 25.0,
        "longitude_of_central_meridian": 262.5,
        "earth_radius": 6371229.0,
        "false_easting": 400.0,
        "false_northing": -30.0,
    }
    values = along(angle, TRUE + lat - 30)
    data = xr.Dataset(
        pair(values, ("time", "y", "x"), "uv", ("x_wind", "y_wind"), grid_mapping="crs"),
        {"time": TIME, "x": ("x", x / 1e3 + 400, {"units": "km"})},
    ).assign_coords(y=("y", y / 1e3 - 30, {"units": "km"}))
    assert_reads(read(data.assign(crs=((), 0, mapping)), medium="wind"))


@pytest.mark.parametrize("by", ["attributes", "proj4", "crs_wkt"])
def test_a_polar_stereographic_grid_in_hundreds_of_kilometres(read, by):
    proj4 = "+proj=stere +lat_0=90 +lat_ts=60 +lon_0=70 +x_0=3192800 +y_0=1784000 +R=6371000"
    x, y, lon, lat, angle = nodes(pyproj.CRS(proj4))
    mapping = {
        "attributes": {
            "grid_mapping_name": "polar_stereographic",
            "straight_vertical_longitude_from_pole": "70.0",
            "latitude_of_projection_origin": 90,
            "standard_parallel": 60,
            "false_easting": 31.928,
            "false_northing": 17.84,
            "earth_radius": 6371,
        },
        "proj4": {"grid_mapping_name": "polar_stereographic", "proj4": proj4},
        "crs_wkt": pyproj.CRS(proj4).to_cf(),
    }[by]
    standard = "x_sea_water_velocity", "y_sea_water_velocity"
    values = along(angle, sheared(lon, lat))
    data = xr.Dataset(
        pair(values, ("time", "Y", "X"), "uv", standard, grid_mapping="crs: X Y"),
        {name: (name, axis / 1e5, {"units": "100 km"}) for name, axis in (("X", x), ("Y", y))},
    )
    assert_reads(read(data.assign(time=TIME, crs=((), 0, mapping))))


def sheared(lon, lat):
    """It is TRUE only in the middle of the map, so that half a cell's error shows."""
    return TRUE + (1 + 1j) * (lon + 40) + (1 - 1j) * (lat - 30)


def roms():
    data = xr.Dataset(coords={"ocean_time": ("ocean_time", *TIME[1:])})
    points = {"rho": ((0, 0), (15, 17)), "u": ((0.5, 0), (14, 17)), "v": ((0, 0.5), (15, 16))}
    for name, (shift, size) in points.items():
        *_, lon, lat, angle = nodes(shift=shift, size=size)
        dims = f"eta_{name}", f"xi_{name}"
        data[f"lon_{name}"] = dims, lon, {"units": "degree_east"}
        data[f"lat_{name}"] = dims, lat, {"units": "degree_north"}
        if name == "rho":
            data["angle"] = dims, angle, {"units": "radians"}
        else:
            layers = along(angle, sheared(lon, lat))[:, None] * np.array([0.2, 1])[:, None, None]
            data[name] = pair(layers, ("ocean_time", "s_rho", *dims), "uv")[name]
    return data.assign(dstart=((), 0, {"units": "days since 2026-01-01"}))


@pytest.mark.parametrize(
    "change",
    [
        lambda data: data,
        lambda data: data.assign_coords(s_rho=("s_rho", [-0.75, -0.25], {"positive": "up"})),
        lambda data: data.drop_vars(["lon_u", "lat_u", "lon_v", "lat_v"]),
        lambda data: data.drop_vars("angle"),
        lambda data: data.assign(angle=np.degrees(data.angle).assign_attrs(units="degrees")),
    ],
)
def test_roms(read, change):
    assert_reads(read(change(roms())))


def test_roms_with_its_grid_apart(read, tmp_path):
    data, grid = roms(), tmp_path / "grid.nc"
    data.drop_vars(["u", "v"]).to_netcdf(grid)
    with pytest.raises(mtd.InputError, match="'grid_file'"):
        read(data[["u", "v"]])
    assert_reads(read(data[["u", "v"]], grid_file=str(grid)))


def test_nemo(read):
    files = []
    for name, depth, shift in (("vozocrtx", "depthu", (0.5, 0)), ("vomecrty", "depthv", (0, 0.5))):
        *_, lon, lat, angle = nodes(shift=shift)
        values = along(angle, sheared(lon, lat))[:, None] * np.array([1, 0.2])[:, None, None]
        lon[:3, :3] = lat[:3, :3] = -1
        variables = pair(values, ("time_counter", depth, "y", "x"), ("vozocrtx", "vomecrty"))
        coordinates = {
            "time_counter": ("time_counter", *TIME[1:]),
            "time_centered": ("time_counter", *TIME[1:]),
            depth: (depth, [0.5, 9], {"units": "m", "positive": "down"}),
            "nav_lon": (("y", "x"), lon),
            "nav_lat": (("y", "x"), lat),
        }
        files.append(xr.Dataset({name: variables[name]}, coordinates))
    assert_reads(read(*files))
    with pytest.raises(mtd.InputError, match="one level for both"):
        read(*files, select={"depthu": 9})


@pytest.mark.parametrize("is_curved", [False, True])
@pytest.mark.parametrize(("west", "south"), [(-0.5, 29.5), (179.5, -60), (10, 87.5)])
def test_a_global_grid_is_read_anywhere(read, is_curved, west, south):
    lat, lon = np.arange(90, -91, -2.0), np.arange(0, 360, 2.0)
    data = regular().isel(lat=0, lon=0, drop=True).expand_dims(lat=lat, lon=lon)
    if is_curved:
        lons, lats = ((("y", "x"), it) for it in np.meshgrid(lon, lat))
        data = data.rename(lat="y", lon="x").drop_vars(["x", "y"]).assign(lat=lats, lon=lons)
    region = {"west": west, "east": west + 1, "south": south, "north": south + 1}
    assert_reads(read(data, region=region))


def test_a_global_file_is_not_decoded_whole(read, tmp_path):
    lat, lon = np.linspace(-80, 90, 2041), np.arange(4320) / 12 - 180
    path = str(tmp_path / "global.nc")
    with netCDF4.Dataset(path, "w") as file:
        for name, values in (("time", HOURS), ("lat", lat), ("lon", lon)):
            file.createDimension(name, len(values))
            file.createVariable(name, "f8", name)[:] = values
        file["time"].units = SINCE
        for name, speed in (("uo", TRUE.real), ("vo", TRUE.imag)):
            variable = file.createVariable(name, "f4", file.dimensions, chunksizes=(1, 60, 60))
            variable.units, variable[:, 1300:1340, 1660:1700] = "m/s", speed
    read(regular())  # so that imports aren't counted
    tracemalloc.start()
    result, (_, peak) = read(path), tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert_reads(result)
    assert peak < lat.size * lon.size, "a byte for each node is far less than one field"


def test_check_and_the_report_say_what_was_used(cli, tmp_path):
    regular(time=TIME, depth=("depth", [0.5, 9], {"units": "m"})).to_netcdf(tmp_path / "sea.nc")
    drift = {"type": "drift", "last_known": MIDDLE, "current": {"file": "sea.nc"}}
    scenario = sea(drift, {"start": MIDDLE, "speed": "5 kn"}, begins="2026-03-14 00:00")
    (tmp_path / "raft.yaml").write_text(json.dumps(scenario.draft.data))
    facts = "uo, vo of sea.nc", "depth 0.5 m", "3 times from 2026-03-14 00:00 to 2026-03-14 06:00"
    printed = " ".join(cli("check", "raft.yaml").out.split())
    assert all(fact in printed for fact in facts)
    (used,) = json.loads(cli("check", "raft.yaml", "--json", "--force").out)["data_used"]
    assert (used["variables"], used["level"], len(used["times"])) == (["uo", "vo"], facts[1], 3)
    (tmp_path / "study.yaml").write_text("scenario: raft.yaml\nruns: 4\n")
    cli("study", "study.yaml", "--out", "out")
    assert all(fact in (tmp_path / "out/report.html").read_text() for fact in facts)


def test_a_stale_valid_range_hides_no_coordinate(read):
    data = regular()
    data.time.attrs.update(valid_min=0.0, valid_max=0.0)
    data.lon.attrs.update(valid_min=0.0, valid_max=360.0)
    assert_reads(read(data))


@pytest.mark.parametrize("unit", ["cm s⁻¹", "cm s^{-1}", "centimeters_per_second", "cm/secs"])
def test_other_spellings_of_a_speed(read, unit):
    data = regular(100 * TRUE)
    data.uo.attrs["units"] = data.vo.attrs["units"] = unit
    assert_reads(read(data))
