"""The drift of a cloud in real currents, beside particles that use none of mtd_abm's code.

    python benchmarks/drift.py 2002010[123]*GLOBCURRENT*.nc

The files are three days of GlobCurrent over the Agulhas current, from OceanParcels' example data.
"""

import sys
from typing import Any

import numpy as np
import pyproj
import xarray
from scipy.interpolate import RegularGridInterpolator

import mtd_abm as mtd

HOURS, ERROR, SPREAD = 48, 5_000.0, 1_000.0
"""The error of the first position, and the spread in the first hour, are in metres."""
STARTS = {"in the core": (-33.0, 28.8), "at its edge": (-35.5, 26.0), "in an eddy": (-38.0, 24.0)}
GLOBE = pyproj.Geod(ellps="WGS84")


def particles(files: list[str], start: tuple[float, float], count: int = 20_000) -> Any:
    """Fourth-order Runge-Kutta in steps of half an hour, with a random walk. [lat or lon, n]"""
    days = [xarray.load_dataset(file, decode_times=False) for file in sorted(files)]
    names = [f"{direction}ward_eulerian_current_velocity" for direction in ("north", "east")]
    values = np.array([[day[name].values[0] for name in names] for day in days])
    axes = 86_400.0 * np.arange(len(days)), days[0].lat.values, days[0].lon.values
    field = RegularGridInterpolator(axes, np.nan_to_num(values).transpose(0, 2, 3, 1))

    def in_degrees(metres: Any, places: Any) -> Any:
        return metres / [[110_950], [111_440]] / np.cos(np.radians(places[0]) * [[0], [1]])

    def rate(time: float, places: Any) -> Any:
        return in_degrees(field((np.full(count, time), *places)).T, places)

    rng, step = np.random.default_rng(0), 1800
    places = np.tile(np.array(start)[:, None], count)
    places += in_degrees(rng.normal(0, ERROR, places.shape), places)
    for time in range(0, HOURS * 3600, step):
        one = rate(time, places)
        two = rate(time + step / 2, places + step / 2 * one)
        three = rate(time + step / 2, places + step / 2 * two)
        four = rate(time + step, places + step * three)
        places += step / 6 * (one + 2 * two + 2 * three + four)
        places += in_degrees(rng.normal(0, SPREAD * (step / 3600) ** 0.5, places.shape), places)
    return places


def cloud(files: list[str], start: tuple[float, float], cell: int) -> tuple[Any, Any, list[str]]:
    """Where a belief's tracks end, as [lat or lon, n], with their weights and any notes."""
    lat, lon = start
    drift = {"last_known": {"lat": lat, "lon": lon}, "current": {"file": files}}
    drift |= {"error": f"{ERROR} m", "spread": f"{SPREAD} m"}
    region = {"west": lon - 3.5, "south": lat - 2.5, "east": lon + 2.5, "north": lat + 2}
    scenario = mtd.Scenario(
        {
            "begins": "2002-01-01 00:00",
            "step": "30 min",
            "steps": f"{HOURS} h",
            "world": {"region": region, "cell": f"{cell} km"},
            "targets": {"raft": {"pattern": {"type": "drift", **drift}}},
        }
    )
    raft, geo = scenario.compiled.targets["raft"].actual, scenario.world.geo
    assert geo is not None
    *_, mass = raft.unobserved(raft.start(), 1, scenario.settings.steps)
    return np.array(geo.lat_lon(*raft.positions(mass).T)), mass.values, scenario.cautions


def moments(places: Any, weights: Any, start: tuple[float, float]) -> tuple[Any, Any]:
    """The centre, and the standard deviations along the cloud's two axes, in kilometres."""
    lat, lon = (np.full(places.shape[1], angle) for angle in start)
    bearing, _, metres = GLOBE.inv(lon, lat, places[1], places[0])
    points = metres / 1000 * np.array([np.sin(np.radians(bearing)), np.cos(np.radians(bearing))])
    variances = np.linalg.eigvalsh(np.cov(points, aweights=weights, bias=True))
    return np.average(points, axis=1, weights=weights), np.sqrt(variances[::-1])


if __name__ == "__main__":
    print("| start | cell, km | drifted, km | centres apart, km | spread, km | particles' | note |")
    for name, place in STARTS.items():
        true_centre, true_spread = moments(particles(sys.argv[1:], place), None, place)
        for size in (2, 10):
            ends, chances, cautions = cloud(sys.argv[1:], place, size)
            centre, spread = moments(ends, chances, place)
            row = [f"{np.hypot(*true_centre):.0f}", f"{np.hypot(*centre - true_centre):.1f}"]
            row += ["{:.1f} × {:.1f}".format(*sigmas) for sigmas in (spread, true_spread)]
            print(f"| {name} | {size} | {' | '.join(row)} | {'; '.join(cautions)} |", flush=True)
