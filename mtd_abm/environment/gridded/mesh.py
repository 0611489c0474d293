"""A grid's nodes on the map, and the weights that take values from them to the map's cells."""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import distance_transform_edt
from threadpoolctl import threadpool_limits

from mtd_abm.core.arrays import Floats, Ints
from mtd_abm.core.errors import InputError
from mtd_abm.environment.geo import Geo
from mtd_abm.environment.gridded.grids import Window

Complexes = NDArray[np.complex128]
"""Places or directions, as x + iy on the map."""

_FILLED = 3
"""Missing values are filled from data up to this many of the file's own cells away."""
_LONGEST_SIDE = 3
"""A triangle with a side of more of the file's cells spans a hole, or a bay in the grid's edge."""


class Mesh:
    """`places`, `east` and `steps` are for the nodes in `used` alone."""

    def __init__(self, lat: Floats, lon: Floats, window: Window, geo: Geo) -> None:
        self._geo = geo
        self.is_east_north = any(
            np.ptp(lat, axis).max() < 1e-9 and np.ptp(lon, 1 - axis).max() < 1e-9 for axis in (0, 1)
        )
        x, y = (
            np.where(np.isfinite(coordinate), coordinate, np.nan)
            for coordinate in geo.point(lat, lon)
        )
        places = x + 1j * y
        steps = [_steps(places, axis, numbers) for axis, numbers in enumerate(window)]
        spacing = np.fmax(*np.abs(steps))
        width, height = geo.size
        beyond = np.maximum(np.abs(x - width / 2) - width / 2, np.abs(y - height / 2) - height / 2)
        self.used = used = beyond <= 2 * spacing + 1
        if not used.any():
            raise InputError("its area doesn't cover the region")
        self.places: Complexes = places[used]
        self.east: Complexes = np.exp(-1j * geo.north(x[used], y[used]))
        self.steps: list[Complexes] = [step[used] for step in steps]
        """From one row to the next, and from one column to the next."""
        self._spacing = spacing[used]

    def filled(self, values: NDArray[Any]) -> NDArray[Any]:
        """At the used nodes. Land is missing, and would otherwise spoil the water beside it."""
        if (missing := np.isnan(values)).any() and not missing.all():
            distance, nearest = distance_transform_edt(missing, return_indices=True)
            values = np.where(distance <= _FILLED, values[tuple(nearest)], np.nan)
        return np.asarray(values[self.used])

    def on_cells(self, values: Complexes) -> Complexes:
        corners, weights = self._triangles
        return np.asarray((values[corners] * weights).sum(axis=1).reshape(self._geo.size))

    def nearest_to(self, other: "Mesh") -> Ints:
        from scipy.spatial import KDTree

        return np.asarray(KDTree(_xy(self.places)).query(_xy(other.places))[1])

    def is_staggered_from(self, other: "Mesh") -> bool:
        if other is self:
            return False
        apart = np.abs(other.places[other.nearest_to(self)] - self.places)
        return bool(np.median(apart / self._spacing) > 0.1)

    @functools.cached_property
    def _triangles(self) -> tuple[Ints, Floats]:
        from scipy.spatial import Delaunay, QhullError  # slow to import, and rarely needed

        cells = np.indices(self._geo.size).reshape(2, -1).T.astype(float)
        try:
            mesh = Delaunay(_xy(self.places))
        except (QhullError, ValueError) as error:
            raise InputError("its area doesn't cover the region") from error
        with threadpool_limits(1):  # threads only hinder each other on so many tiny solves
            triangle = mesh.find_simplex(cells)
        vertices = self.places[mesh.simplices]
        longest = np.abs(vertices - np.roll(vertices, 1, axis=1)).max(axis=1)
        spans_a_hole = longest > _LONGEST_SIDE * self._spacing[mesh.simplices].max(axis=1)
        affine = mesh.transform[triangle]
        weights = np.einsum("nij,nj->ni", affine[:, :2], cells - affine[:, 2])
        weights = np.column_stack([weights, 1 - weights.sum(axis=1)])
        weights[(triangle < 0) | spans_a_hole[triangle]] = np.nan
        return mesh.simplices[triangle], weights


def _steps(places: Complexes, axis: int, numbers: Ints) -> Complexes:
    """Central differences, or one-sided where a node has only one neighbour."""
    sides = np.diff(np.moveaxis(places, axis, 0), axis=0, prepend=np.nan, append=np.nan)
    sides[1:-1][np.diff(numbers) > 1] = np.nan
    before, after = sides[:-1], sides[1:]
    one_sided = np.where(np.isnan(before), after, before)
    central = (before + after) / 2
    return np.moveaxis(np.where(np.isnan(central), one_sided, central), 0, axis)


def _xy(places: Complexes) -> Floats:
    return np.column_stack([places.real, places.imag])
