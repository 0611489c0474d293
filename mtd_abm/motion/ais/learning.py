"""From files of fixes to a pattern of life."""

import itertools
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np

from mtd_abm.core.arrays import Ints
from mtd_abm.core.errors import InputError, under, unknown
from mtd_abm.core.progress import Progress, unwatched
from mtd_abm.core.settings import Moment, Name, Settings
from mtd_abm.core.units import Kind, measured
from mtd_abm.core.validation import validating
from mtd_abm.core.words import counted
from mtd_abm.environment.geo import Fix
from mtd_abm.motion.ais.cleaning import FASTEST, metres
from mtd_abm.motion.ais.dates import DateOrder
from mtd_abm.motion.ais.fixes import Fixes
from mtd_abm.motion.ais.logbook import Logbook, Route, Trip
from mtd_abm.motion.ais.reading import Reader
from mtd_abm.motion.ais.trips import FLAWS, WHOLE, cut, find_ports

_KEPT_TRIPS, _KEPT_FIXES, _MOST_ROUTES = 400, 200, 100
_RAREST = 0.02
"""A route to a port that wasn't named is left out under this share of its origin's trips."""


class _Request(Settings):
    ports: dict[Name, Fix]
    since: Moment | None
    until: Moment | None
    dates: DateOrder | None


def learn(
    files: str | Path | Sequence[str | Path],
    *,
    ports: Mapping[str, Any] | None = None,
    origin: str | None = None,
    radius: str = "350 m",
    since: str | datetime | None = None,
    until: str | datetime | None = None,
    longest: str | None = None,
    gap: str = "30 min",
    fastest: str = FASTEST,
    dates: DateOrder | None = None,
    columns: Mapping[str, str] | None = None,
    timezone: str | None = None,
    progress: Progress = unwatched,
) -> Logbook:
    """Cut tracks into trips between ports. With fewer than two `ports`, it finds the others.

    Args:
        files: One file of vessel positions, or several.
        ports: The latitude and longitude of each port, by name.
        origin: Keep only trips from this port.
        radius: How near to a port counts as in it.
        since: Keep only fixes from this time on, in UTC.
        until: Keep only fixes before this time.
        longest: Drop trips that take longer, as in `90 min`.
        gap: Drop trips with a longer silence.
        fastest: Drop fixes that would need a higher speed.
        dates: `day-first` or `month-first`: how to read a date like 05/09/2026.
        columns: The heading for `vessel`, `time`, `lat` or `lon`, where it isn't recognised.
        timezone: The zone of times with no offset, as in `Europe/Oslo`. By default, UTC.
        progress: Is told how much is done, and how much there is.
    """
    with validating():
        given = {"ports": ports or {}, "since": since, "until": until, "dates": dates}
        request = _Request.model_validate(given)
    reach, pause, speed = (
        _size("radius", radius, "length"),
        _size("gap", gap, "time"),
        _size("fastest", fastest, "speed"),
    )
    most = _size("longest", longest, "time") if longest else np.inf
    reader = Reader(request.dates, columns, timezone, progress)
    paths = [Path(file) for file in ([files] if isinstance(files, str | Path) else files)]
    fixes = reader.cleaned(_within(reader.read(paths), request, reader), speed)

    places = request.ports | (
        find_ports(fixes, request.ports, reach) if len(request.ports) < 2 else {}
    )
    if origin is not None and origin not in places:
        raise InputError(unknown("port", origin, places), "origin")
    if len(places) < 2:
        raise InputError("found too few places where vessels stop; name the ports, with --port")
    names, dropped = list(places), {f"rows with {why}": n for why, n in reader.dropped.items()}
    cuts = cut(fixes, list(places.values()), len(request.ports), reach, pause, most, speed)
    wanted = (
        np.full(len(cuts.first), True) if origin is None else cuts.origin == names.index(origin)
    )
    dropped |= {
        f"trips with {why}": int((wanted & (cuts.flaw == flaw)).sum())
        for flaw, why in FLAWS.items()
    }
    wanted &= cuts.flaw == WHOLE

    pairs, counts = np.unique(
        np.stack([cuts.origin, cuts.destination])[:, wanted], axis=1, return_counts=True
    )
    routes, trips = list[Route](), list[Trip]()
    for k in np.argsort(-counts, kind="stable")[:_MOST_ROUTES].tolist():
        start, end = pairs[:, k]
        if end >= len(request.ports) and counts[k] < max(
            _RAREST * counts[pairs[0] == start].sum(), 2
        ):
            continue
        routes.append(Route(origin=names[start], to=names[end], count=int(counts[k])))
        on_route = np.flatnonzero(wanted & (cuts.origin == start) & (cuts.destination == end))
        on_route = on_route[np.argsort(fixes.time[cuts.first[on_route]], kind="stable")]
        for trip in on_route[_evenly(len(on_route), _KEPT_TRIPS)].tolist():
            rows = cuts.first[trip] + _evenly(cuts.last[trip] - cuts.first[trip] + 1, _KEPT_FIXES)
            trips.append(_trip(fixes.where(rows), routes[-1], places))
    dropped["trips on rare routes"] = int(wanted.sum()) - sum(route.count for route in routes)
    dropped = {why: count for why, count in dropped.items() if count}
    if not routes:
        reasons = "".join(f"; {counted(count, why)}" for why, count in dropped.items())
        raise InputError(
            "no vessel made a whole trip between these ports. Try a larger --radius or "
            f"--gap{reasons}"
        )
    used = {name for route in routes for name in (route.origin, route.to)}
    kept = {name: fix for name, fix in places.items() if name in used}
    return Logbook(ports=kept, routes=routes, trips=trips, rows=reader.rows, dropped=dropped)


def _size(key: str, text: str, kind: Kind) -> float:
    with under(key):
        if (size := measured(text, kind)) <= 0:
            raise InputError("should be more than zero")
    return size


def _within(fixes: Fixes, request: _Request, reader: Reader) -> Fixes:
    since, until = (
        moment.timestamp() if moment else far
        for moment, far in ((request.since, -np.inf), (request.until, np.inf))
    )
    kept = (fixes.time >= since) & (fixes.time < until)
    if not kept.any():
        first, last = (
            f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M}"
            for seconds in (fixes.time.min(), fixes.time.max())
        )
        raise InputError(f"no fix is from the time asked for; they run from {first} to {last}")
    reader.dropped["a time outside that asked for"] += int((~kept).sum())
    return fixes if kept.all() else fixes.where(kept)


def _evenly(count: int, most: int) -> Ints:
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)


def _trip(fixes: Fixes, route: Route, ports: Mapping[str, Fix]) -> Trip:
    """It is carried on to the middle of each port at its mean speed, so all share their ends."""
    start, end = ports[route.origin], ports[route.to]
    places = [
        (start.lat, start.lon),
        *zip(fixes.lat.tolist(), fixes.lon.tolist(), strict=True),
        (end.lat, end.lon),
    ]
    lengths = [metres(*one, *other) for one, other in itertools.pairwise(places)]
    speed = max(sum(lengths[1:-1]) / (fixes.time[-1] - fixes.time[0]), 0.1)
    lead, tail = (max(round(length / speed), 1) for length in (lengths[0], lengths[-1]))
    times = [fixes.time[0] - lead, *fixes.time.tolist(), fixes.time[-1] + tail]
    return Trip(
        origin=route.origin,
        to=route.to,
        departs=datetime.fromtimestamp(times[0], UTC),
        fixes=[
            (round(time - times[0], 3), *place) for time, place in zip(times, places, strict=True)
        ],
    )
