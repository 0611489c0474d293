"""Where and when a searcher can first meet a vessel whose track it only believes."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtd_abm.core.arrays import Floats, Ints, compiled
from mtd_abm.core.resampling import evenly_by_weight
from mtd_abm.environment.places import Point
from mtd_abm.motion.tracks.tracks import Tracks, next_turn, point_before, position
from mtd_abm.planning.tracks.particles import Weighted

_SAMPLES, _CANDIDATES = 256, 32
_WORTH_MEETING = 0.02
"""With less of a belief within reach than this, a searcher makes for what it misses by least."""


class Rendezvous(NamedTuple):
    point: Point
    time: float
    catchable: float
    """How much of the belief can be met at all."""
    scatter: float
    """The standard deviation, along each axis, of where its tracks would be met."""
    met: list[Weighted]
    """The tracks that would be met near the point."""
    sets_out: float = 0.0
    """When to start for it, if not at once."""


def rendezvous(
    beliefs: Sequence[Weighted], start: Point, speed: float, now: float, last: float, reach: float
) -> Rendezvous | None:
    """The densest of the places where the tracks can first be met. None if nothing is left.

    It goes straight, and only has to come within `reach`.
    """
    thinned = [belief.thinned(_SAMPLES) for belief in beliefs if len(belief.weights)]
    if not thinned:
        return None
    rows = np.concatenate(
        [
            first_meetings(tracks, numbers, *map(float, (*start, speed, now, last, reach)))
            for tracks, numbers, _ in thinned
        ]
    )
    weights = np.concatenate([belief.weights for belief in thinned]) * np.isfinite(rows[:, 0])
    if not weights.any():
        return None
    catchable = float(weights @ (rows[:, 3] <= 0))
    if catchable > _WORTH_MEETING * weights.sum():
        weights = weights * (rows[:, 3] <= 0)
    points = rows[:, 1:3]
    centre, shares, scatter = densest(points, weights, reach)
    splits = np.cumsum([len(belief.weights) for belief in thinned])[:-1]
    met = [
        belief._replace(weights=own)
        for belief, own in zip(thinned, np.split(shares, splits), strict=True)
    ]
    return Rendezvous(
        centre, float(shares @ np.nan_to_num(rows[:, 0], posinf=0)), catchable, scatter, met
    )


def densest(points: Floats, weights: Floats, least_width: float) -> tuple[Point, Floats, float]:
    """The mode of weighted points, each point's share in it, and their scatter along each axis."""
    shares, places = weights / weights.sum(), points @ np.array([1, 1j])
    scatter = math.sqrt(shares @ np.abs(places - shares @ places) ** 2 / 2)
    width = max(least_width, scatter / 3, 1e-9)

    def kernel(centres: np.ndarray) -> Floats:
        return np.asarray(shares * np.exp(-0.5 * (np.abs(places - centres) / width) ** 2))

    candidates = places[evenly_by_weight(shares, _CANDIDATES), None]
    centre = candidates[kernel(candidates).sum(axis=1).argmax()]
    for _ in range(3):
        near = kernel(centre)
        centre = (near := near / near.sum()) @ places
    return (float(centre.real), float(centre.imag)), near, scatter


@compiled
def first_meetings(
    tracks: Tracks,
    numbers: Ints,
    x: float,
    y: float,
    speed: float,
    now: float,
    last: float,
    reach: float,
) -> Floats:
    """For each track: the time, x and y of the first meeting, and by how far it is missed.

    One that can't come within `reach` gives its nearest miss. One never seen has no finite time.
    """
    offsets, points, meetings = tracks.offsets, tracks.points, np.zeros((len(numbers), 4))
    for k in range(len(numbers)):
        time, until = max(now, tracks.appears[numbers[k]]), min(last, tracks.ends[numbers[k]])
        stop, least = offsets[numbers[k] + 1], np.inf
        before, meetings[k, 0] = point_before(points, offsets[numbers[k]], stop, time), np.inf
        while time < until and least > 0:
            x0, y0 = position(points, before, stop, time)
            before, turn = next_turn(points, before, stop, time)
            lasts = min(turn, until) - time
            x1, y1 = position(points, before, stop, time + lasts)
            east, north, dx, dy, sailed = (
                (x1 - x0) / lasts,
                (y1 - y0) / lasts,
                x0 - x,
                y0 - y,
                speed * (time - now),
            )
            # The gap, distance less what has been sailed, is convex in time on one leg.
            pace, wait = math.sqrt(east * east + north * north), lasts
            if pace > speed:
                abeam = abs(dx * north - dy * east) / pace
                wait = (
                    abeam * speed / math.sqrt(pace**2 - speed**2) - (dx * east + dy * north) / pace
                ) / pace
                wait = min(max(wait, 0.0), lasts)
            gap = math.hypot(dx + east * wait, dy + north * wait) - sailed - speed * wait
            if gap <= 0:
                early = 0.0
                for _ in range(20):
                    middle = (early + wait) / 2
                    if (
                        math.hypot(dx + east * middle, dy + north * middle)
                        <= sailed + speed * middle
                    ):
                        wait = middle
                    else:
                        early = middle
            if gap < least:
                least, meetings[k, 0], meetings[k, 3] = gap, time + wait, gap - reach
                meetings[k, 1], meetings[k, 2] = x0 + east * wait, y0 + north * wait
            time = min(turn, until)
    return meetings
