"""A made-up harbour, whose boats make 12 knots."""

import itertools

import numpy as np
import pandas as pd

from tests.helpers import MIDDLE, away, miles_between

DAY = pd.Timestamp("2026-09-05 06:00")
PORTS = {"home": MIDDLE, "north": away(0, 6), "east": away(90, 4)}
BEND = away(315, 3 * 2**0.5)
ROUTES = {"north": [BEND, PORTS["north"]], "east": [PORTS["east"]]}


def fixes_along(places, start, rng):
    """One a minute, with five minutes at rest wherever a place repeats."""
    places = [places[0], *places]
    legs = [5 * miles_between(*it) or 5 for it in itertools.pairwise(places)]
    times = np.cumsum([0, *legs])
    for minute in range(int(times[-1]) + 1):
        lat, lon = (np.interp(minute, times, [it[key] for it in places]) for key in ("lat", "lon"))
        noise = rng.normal(0, 5e-5, 2)
        yield start + pd.Timedelta(minutes=minute - 5), *np.round(np.add([lat, lon], noise), 5)


def fixes_of(ways, hours_apart=0):
    """A vessel from 100 up for each list of places. It starts at home, and rests at the end."""
    rng, rows = np.random.default_rng(0), []
    for trip, way in enumerate(ways):
        start = DAY + pd.Timedelta(hours=hours_apart * trip)
        rows += [(100 + trip, *it) for it in fixes_along([MIDDLE, *way, way[-1]], start, rng)]
    return pd.DataFrame(rows, columns=["MMSI", "BaseDateTime", "LAT", "LON"])
