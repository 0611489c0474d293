"""Polygons in degrees that weren't cut where their longitudes start again, at 180° or at 360°."""

from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from mtd_abm.core.arrays import Floats

_LONGEST_EDGE = 270
"""In degrees of longitude. A longer edge is a short one that goes the other way round."""


def unwrapped(polygons: NDArray[Any]) -> NDArray[Any]:
    """With longitudes that run on, as from 179 to 181."""
    west, _, east, _ = shapely.bounds(polygons).T
    polygons = polygons.copy()
    for k in np.flatnonzero(east - west > _LONGEST_EDGE):
        shell, *holes = (
            _ring(shapely.get_coordinates(ring)) for ring in shapely.get_rings(polygons[k])
        )
        middle = (shell[:, 0].min() + shell[:, 0].max()) / 2
        for hole in holes:
            hole[:, 0] += 360 * np.round((middle - hole[:, 0].mean()) / 360)
        polygons[k] = shapely.Polygon(shell, holes)
    return polygons


def _ring(points: Floats) -> Floats:
    lon, lat = points.T
    edges = np.diff(lon)
    turns = np.where(np.abs(edges) > _LONGEST_EDGE, -np.sign(edges), 0)
    run_on = lon + 360 * np.append(0, turns.cumsum())
    if turns.sum() or np.ptp(run_on) < 1e-3:
        # Here an edge from -180 to 180 does go all the way round, as along the foot of Antarctica.
        turns[np.abs(edges) > 359.999] = 0
        run_on = lon + 360 * np.append(0, turns.cumsum())
    ring = np.column_stack([run_on, lat])
    if not turns.sum():
        return ring
    pole = np.copysign(90, lat.mean())  # the ring goes round it
    return np.vstack([ring, [[run_on[-1], pole], [run_on[0], pole]]])
