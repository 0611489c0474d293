import numpy as np
import pandas as pd
import pytest

from tests.tracks.harbour import DAY, PORTS, ROUTES, fixes_along


@pytest.fixture(scope="module")
def fixes():
    """Twelve trips from home, on the hour: nine north by a dog-leg, and three east."""
    rng, rows = np.random.default_rng(0), []
    for trip in range(12):
        route, start = ROUTES["east" if trip % 4 == 3 else "north"], DAY + pd.Timedelta(hours=trip)
        way = [PORTS["home"], *route, route[-1]]
        rows += [(100 + trip, *it) for it in fixes_along(way, start, rng)]
    return pd.DataFrame(rows, columns=["MMSI", "BaseDateTime", "LAT", "LON"])
