"""Finding the places where vessels stop, and the trips between them."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtd_abm.core.arrays import Bools, Floats, Ints, compiled
from mtd_abm.core.units import HOUR, MILE
from mtd_abm.environment.geo import Fix
from mtd_abm.motion.ais.cleaning import EARTH, can_follow, metres
from mtd_abm.motion.ais.fixes import Fixes

_SLOW = 3 * MILE / HOUR
_FEWEST_STOPS, _MOST_PORTS = 5, 60
_AT_ONCE = 1_000_000

WHOLE, GAP, JUMP, TOO_LONG = range(4)
FLAWS = {GAP: "a gap in their fixes", JUMP: "a jump", TOO_LONG: "more than the longest time"}


class Cuts(NamedTuple):
    """For each trip: its last fix in one port, its first in another, those ports, and any flaw."""

    first: Ints
    last: Ints
    origin: Ints
    destination: Ints
    flaw: Ints


def find_ports(fixes: Fixes, known: Mapping[str, Fix], radius: float) -> dict[str, Fix]:
    """The places where vessels most often come to a stop, apart from the known ones."""
    from scipy.spatial import KDTree  # slow to import, and rarely needed

    slow = _slow(*fixes)
    stops = fixes.where(slow & np.append(True, ~slow[:-1] | (np.diff(fixes.vessel) != 0)))
    stops = stops.where(np.arange(0, len(stops.time), len(stops.time) // 50_000 + 1))
    points, ports = _on_the_sphere(stops.lat, stops.lon), dict[str, Fix]()
    if not len(points):
        return ports
    tree, free = KDTree(points), np.ones(len(points), bool)
    for fix in known.values():
        free[
            tree.query_ball_point(_on_the_sphere(np.array(fix.lat), np.array(fix.lon)), 2 * radius)
        ] = False
    counts = tree.query_ball_point(points, radius, return_length=True)
    while len(ports) < _MOST_PORTS and (counts * free).max() >= _FEWEST_STOPS:
        x, y, z = centre = points[
            tree.query_ball_point(points[(counts * free).argmax()], radius)
        ].mean(axis=0)
        lat, lon = np.degrees([np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)]).round(5)
        name = next(
            label for k in range(1, 1000) if (label := f"stop {k}") not in {**known, **ports}
        )
        ports[name] = Fix(lat=lat, lon=lon)
        free[(counts * free).argmax()] = False
        free[tree.query_ball_point(centre, 2 * radius)] = False
    return ports


def cut(
    fixes: Fixes,
    ports: list[Fix],
    named: int,
    radius: float,
    gap: float,
    longest: float,
    fastest: float,
) -> Cuts:
    """Passing within the radius is a visit to the first `named` ports. The others take a stop."""
    from scipy.spatial import KDTree

    tree = KDTree(_on_the_sphere(*np.array([(place.lat, place.lon) for place in ports]).T))
    port = np.empty(len(fixes.time), np.int64)
    for first in range(0, len(port), _AT_ONCE):
        rows = slice(first, first + _AT_ONCE)
        port[rows] = tree.query(
            _on_the_sphere(fixes.lat[rows], fixes.lon[rows]), distance_upper_bound=radius
        )[1]
    port[port == len(ports)] = -1
    stays = np.append(0, (np.diff(port) != 0) | (np.diff(fixes.vessel) != 0)).cumsum()
    stopped = np.bincount(stays, _slow(*fixes))[stays] > 0
    port[(port >= named) & ~stopped] = -1
    return Cuts(*_between_visits(*fixes, port, gap, longest, fastest).T)


@compiled
def _slow(vessel: NDArray[np.int32], time: Floats, lat: Floats, lon: Floats) -> Bools:
    """The fixes from which a vessel goes on at under three knots, or not at all."""
    slow = np.ones(len(time), np.bool_)
    for fix in range(len(time) - 1):
        if vessel[fix] == vessel[fix + 1]:
            slow[fix] = metres(lat[fix], lon[fix], lat[fix + 1], lon[fix + 1]) < _SLOW * (
                time[fix + 1] - time[fix]
            )
    return slow


@compiled
def _between_visits(
    vessel: NDArray[np.int32],
    time: Floats,
    lat: Floats,
    lon: Floats,
    port: Ints,
    gap: float,
    longest: float,
    fastest: float,
) -> Ints:
    trips, left, flaw = [(0, 0, 0, 0, 0)][:0], -1, WHOLE
    for fix in range(len(time)):
        if fix and vessel[fix] != vessel[fix - 1]:
            left = -1
        elif fix and time[fix] - time[fix - 1] > gap:
            flaw = GAP
        elif fix and not can_follow(time, lat, lon, fix - 1, fix, fastest):
            flaw = JUMP
        if port[fix] < 0:
            continue
        if left >= 0 and port[left] != port[fix]:
            too_long = time[fix] - time[left] > longest
            trips.append(
                (
                    left,
                    fix,
                    int(port[left]),
                    int(port[fix]),
                    TOO_LONG if too_long else flaw,
                )
            )
        left, flaw = fix, WHOLE
    cuts = np.empty((len(trips), 5), np.int64)
    for number, trip in enumerate(trips):
        cuts[number] = trip
    return cuts


def _on_the_sphere(lat: Floats, lon: Floats) -> Floats:
    north, east = np.radians(lat), np.radians(lon)
    return np.asarray(
        EARTH
        * np.stack([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)], -1)
    )
