"""Many continuous tracks in flat arrays, and the loops that read them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mtd_abm.core.arrays import Floats, Ints, compiled, inlined


class Tracks(NamedTuple):
    """Each is straight between its points, and lies still before the first and after the last.

    Times are in steps since the start, and places in cells.

    Args:
        offsets: Track k has the points from `offsets[k]` up to `offsets[k + 1]`.
        points: Indexed [point, time or x or y].
        departs: When each target sets out.
        appears: It can be seen from this time on.
        ends: It arrives, or leaves the map, at this time. Infinite if it never does.
        speeds: The highest speed that it reaches.
    """

    offsets: Ints
    points: Floats
    departs: Floats
    appears: Floats
    ends: Floats
    speeds: Floats

    @classmethod
    def through(cls, points: ArrayLike, arrives: bool = False) -> "Tracks":
        """From an array [track, point, time or x or y]. A shorter track repeats its last point.

        Each departs at its first point. If it `arrives`, it is gone after its last.
        """
        table = np.asarray(points, float)
        if table.ndim != 3 or table.shape[2] != 3 or not table.shape[1]:
            raise ValueError(f"tracks need the shape [tracks, points, 3], not {list(table.shape)}")
        if (np.diff(table[..., 0], axis=1) < -1e-6).any():
            raise ValueError("the times along a track run backwards")
        kept = np.ones(table.shape[:2], bool)
        kept[:, 1:] = np.diff(table[..., 0], axis=1) > 0
        offsets = np.append(0, kept.sum(axis=1).cumsum())
        return cls.of(offsets, table[kept], table[:, -1, 0] if arrives else np.inf)

    @classmethod
    def of(cls, offsets: Ints, points: Floats, ends: Floats | float = np.inf) -> "Tracks":
        departs = points[offsets[:-1], 0]
        # One that arrives as it departs is still there to be seen, for a moment.
        ends = np.maximum(ends, np.maximum(departs, 0) + 1e-9)
        always = np.full(len(departs), -np.inf)
        return cls(offsets, points, departs, always, ends, _top_speeds(offsets, points))

    @classmethod
    def joined(cls, parts: Sequence["Tracks"]) -> "Tracks":
        if len(parts) == 1:
            return parts[0]
        counts = np.concatenate([np.diff(part.offsets) for part in parts])
        columns = (np.concatenate(column) for column in list(zip(*parts, strict=True))[1:])
        return cls(np.append(0, counts.cumsum()), *columns)

    @property
    def number(self) -> int:
        return len(self.departs)

    def hidden_until_departure(self) -> "Tracks":
        return self._replace(appears=self.departs)

    def take(self, numbers: Ints) -> "Tracks":
        offsets, points = _taken(self.offsets, self.points, numbers)
        return Tracks(offsets, points, *(column[numbers] for column in self[2:]))

    def at(self, times: ArrayLike, numbers: Ints | None = None) -> Floats:
        """[time, track, x or y], or for a single time [track, x or y]."""
        numbers = np.arange(self.number) if numbers is None else numbers
        moments = np.array(times, float)
        places = _positions(self.offsets, self.points, numbers, moments.reshape(-1))
        return places if moments.ndim else places[0]


@inlined
def point_before(points: Floats, first: int, stop: int, time: float) -> int:
    """The last of a track's points that isn't after this time, or else its first."""
    low, high = first, stop - 1
    while low < high:
        middle = (low + high + 1) >> 1
        if points[middle, 0] <= time:
            low = middle
        else:
            high = middle - 1
    return low


@inlined
def position(points: Floats, before: int, stop: int, time: float) -> tuple[float, float]:
    """Where a track is at a time between the point `before` and the next."""
    if before + 1 == stop or time <= points[before, 0]:
        return points[before, 1], points[before, 2]
    share = (time - points[before, 0]) / (points[before + 1, 0] - points[before, 0])
    x, y = points[before, 1], points[before, 2]
    return x + share * (points[before + 1, 1] - x), y + share * (points[before + 1, 2] - y)


@inlined
def next_turn(points: Floats, before: int, stop: int, time: float) -> tuple[int, float]:
    """The point that a track has last passed at this time, and when it comes to another."""
    while before + 1 < stop and points[before + 1, 0] <= time:
        before += 1
    if time < points[before, 0]:
        return before, points[before, 0]
    return before, points[before + 1, 0] if before + 1 < stop else np.inf


@compiled
def add_time(
    tracks: Tracks,
    first: int,
    weights: Floats,
    begins: float,
    ends: float,
    west: int,
    south: int,
    total: Floats,
) -> None:
    """Add the weighted time for which the tracks from `first` on can be seen in each cell."""
    offsets, points = tracks.offsets, tracks.points
    for k in range(len(weights)):
        track = first + k
        time, last = max(begins, tracks.appears[track]), min(ends, tracks.ends[track])
        if weights[k] == 0 or time >= last:
            continue
        stop = offsets[track + 1]
        before = point_before(points, offsets[track], stop, time)
        x0, y0 = position(points, before, stop, time)
        far = tracks.speeds[track] * (last - time) + 1
        if not (
            west - far < x0 < west + total.shape[0] + far
            and south - far < y0 < south + total.shape[1] + far
        ):
            continue
        while time < last:
            before, turn = next_turn(points, before, stop, time)
            until = min(turn, last)
            x1, y1 = position(points, before, stop, until)
            x, y, covered = int(x0 + 0.5), int(y0 + 0.5), 0.0
            dx, dy = (1 if x1 > x0 else -1), (1 if y1 > y0 else -1)
            while covered < 1:
                next_x = (x + dx / 2 - x0) / (x1 - x0) if x1 != x0 else np.inf
                next_y = (y + dy / 2 - y0) / (y1 - y0) if y1 != y0 else np.inf
                leaves = min(next_x, next_y, 1.0)
                if 0 <= x - west < total.shape[0] and 0 <= y - south < total.shape[1]:
                    total[x - west, y - south] += weights[k] * (until - time) * (leaves - covered)
                x, y, covered = x + dx * (next_x <= leaves), y + dy * (next_y <= leaves), leaves
            time, x0, y0 = until, x1, y1


@compiled
def _positions(offsets: Ints, points: Floats, numbers: Ints, times: Floats) -> Floats:
    places = np.empty((len(times), len(numbers), 2))
    for k in range(len(numbers)):
        first, stop = offsets[numbers[k]], offsets[numbers[k] + 1]
        for moment in range(len(times)):
            before = point_before(points, first, stop, times[moment])
            places[moment, k, 0], places[moment, k, 1] = position(
                points, before, stop, times[moment]
            )
    return places


@compiled
def _taken(offsets: Ints, points: Floats, numbers: Ints) -> tuple[Ints, Floats]:
    starts = np.zeros(len(numbers) + 1, np.int64)
    for k in range(len(numbers)):
        starts[k + 1] = starts[k] + offsets[numbers[k] + 1] - offsets[numbers[k]]
    taken = np.empty((starts[-1], 3))
    for k in range(len(numbers)):
        for point in range(starts[k + 1] - starts[k]):
            for column in range(3):
                taken[starts[k] + point, column] = points[offsets[numbers[k]] + point, column]
    return starts, taken


@compiled
def _top_speeds(offsets: Ints, points: Floats) -> Floats:
    speeds = np.zeros(len(offsets) - 1)
    for track in range(len(speeds)):
        for k in range(offsets[track] + 1, offsets[track + 1]):
            takes = points[k, 0] - points[k - 1, 0]
            if takes > 1e-9:
                dx, dy = points[k, 1] - points[k - 1, 1], points[k, 2] - points[k - 1, 2]
                speeds[track] = max(speeds[track], (dx * dx + dy * dy) / takes**2)
        speeds[track] = math.sqrt(speeds[track])
    return speeds
