"""Exposure: a sensor's rate of detection, integrated along two tracks' relative motion.

The chance of a miss is exp(-exposure). No figure here rests on the cells, except where land hides.
"""

import math
from typing import NamedTuple

import numpy as np

from mtd_abm.core.arrays import Floats, Ints, compiled, inlined
from mtd_abm.environment.routing import Terrain, cost_between
from mtd_abm.motion.tracks.tracks import Tracks, next_turn, point_before, position

EVEN, INVERSE_CUBE, BELL, TABLE, OWN_CELL = range(5)
CERTAIN = 1e15
"""The rate of a sensor that never misses."""
_NODES_A_REACH = 24
_SIGHTS_A_CELL = 4


class RateLaw(NamedTuple):
    """The rate of detection, for each step, at a distance d up to the `reach`.

    | shape | rate |
    |---|---|
    | EVEN | strength |
    | INVERSE_CUBE | strength / (d² + scale²)^1.5 |
    | BELL | strength exp(-d² / 2 scale²) |
    | TABLE | from the table, at even distances; certain within the scale |
    | OWN_CELL | strength, in the square of one cell |
    """

    shape: int
    reach: float
    strength: float
    scale: float = 0.0
    table: Floats = np.zeros(0)


@inlined
def leg_exposure(
    law: RateLaw, x0: float, y0: float, x1: float, y1: float, duration: float
) -> float:
    """While the target goes straight from (x0, y0) to (x1, y1), as seen from the sensor."""
    shape, reach, strength, scale, table = law
    east, north = x1 - x0, y1 - y0
    if shape == OWN_CELL:
        enters, leaves = 0.0, 1.0
        half = 0.5 if east and north else 0.5 + 1e-6  # or two could swap cells at an edge, unseen
        for start, run in ((x0, east), (y0, north)):
            if run != 0:
                one, other = (-half - start) / run, (half - start) / run
                enters, leaves = max(enters, min(one, other)), min(leaves, max(one, other))
            elif not -0.5 <= start < 0.5:
                return 0.0
        return strength * duration * (leaves - enters) if leaves - enters > 1e-9 else 0.0
    if min(x0, x1) > reach or max(x0, x1) < -reach or min(y0, y1) > reach or max(y0, y1) < -reach:
        return 0.0
    length = math.sqrt(east * east + north * north)
    if length > 1e-7 * reach:
        first, across = (x0 * east + y0 * north) / length, (x0 * north - y0 * east) / length
    else:  # it keeps its distance, which is all but the same as a very short way across
        length = 1e-7 * reach
        first, across = -length / 2, math.sqrt(x0 * x0 + y0 * y0)
    across *= across
    if across >= reach * reach:
        return 0.0
    half_chord = math.sqrt(reach * reach - across)
    first, last = max(first, -half_chord), min(first + length, half_chord)
    if last <= first:
        return 0.0
    if shape == EVEN:
        integral = strength * (last - first)
    elif shape == INVERSE_CUBE:
        across = max(across + scale * scale, 1e-24)
        near, far = math.sqrt(first * first + across), math.sqrt(last * last + across)
        if first * last > 0:  # the plain form would cancel
            integral = (
                strength
                * (last - first)
                * (last + first)
                / (near * far * (last * near + first * far))
            )
        else:
            integral = strength * (last * near - first * far) / (across * near * far)
    elif shape == BELL:
        width = scale * math.sqrt(2)
        along = (math.erf(last / width) - math.erf(first / width)) * width * math.sqrt(math.pi) / 2
        integral = strength * math.exp(-across / (width * width)) * along
    else:
        if across + max(first, min(last, 0.0)) ** 2 < scale * scale:
            return CERTAIN
        nodes, integral = int((last - first) / reach * _NODES_A_REACH) + 1, 0.0
        spacing, entries = (last - first) / nodes, (len(table) - 2) / reach
        for node in range(nodes):
            at = math.sqrt(across + (first + (node + 0.5) * spacing) ** 2) * entries
            integral += spacing * (
                table[int(at)] + (at - int(at)) * (table[int(at) + 1] - table[int(at)])
            )
    return integral * duration / length


@compiled
def _past_land(
    law: RateLaw,
    land: Terrain,
    eye: tuple[float, float, float, float],
    seen: tuple[float, float, float, float],
    duration: float,
) -> float:
    """The exposure in short pieces, each counted if its middle has a clear line of sight."""
    eye_east, eye_north = eye[2] - eye[0], eye[3] - eye[1]
    east, north = seen[2] - seen[0], seen[3] - seen[1]
    pieces = int(_SIGHTS_A_CELL * max(abs(eye_east), abs(eye_north), abs(east), abs(north))) + 1
    total, run_x, run_y = 0.0, (east - eye_east) / pieces, (north - eye_north) / pieces
    for piece in range(pieces):
        x, y = seen[0] - eye[0] + piece * run_x, seen[1] - eye[1] + piece * run_y
        exposure = leg_exposure(law, x, y, x + run_x, y + run_y, duration / pieces)
        if exposure:
            share = (piece + 0.5) / pieces
            from_x, from_y = eye[0] + share * eye_east, eye[1] + share * eye_north
            if (
                cost_between(land, from_x, from_y, seen[0] + share * east, seen[1] + share * north)
                < np.inf
            ):
                total += exposure
    return total


@compiled
def exposures(
    law: RateLaw,
    land: Terrain | None,
    stretches: Floats,
    tracks: Tracks,
    begins: float,
    ends: float,
) -> tuple[Ints, Floats]:
    """The tracks that are exposed between two times, and how much.

    A row of `stretches` is the sensor's time, x and y, and those at the end of that stretch.
    """
    offsets, points, _, appears, gone, speeds = tracks
    numbers, totals, count = np.empty(len(gone), np.int64), np.empty(len(gone)), 0
    west, east = stretches[:, 1::3].min() - law.reach, stretches[:, 1::3].max() + law.reach
    south, north = stretches[:, 2::3].min() - law.reach, stretches[:, 2::3].max() + law.reach
    for track in range(len(gone)):
        time, last = max(begins, appears[track]), min(ends, gone[track])
        if time >= last:
            continue
        start, stop = offsets[track], offsets[track + 1]
        x0, y0, sailed = points[start, 1], points[start, 2], max(last - points[start, 0], 0.0)
        if max(west - x0, x0 - east, south - y0, y0 - north) > speeds[track] * sailed:
            continue
        before = point_before(points, start, stop, time)
        x0, y0 = position(points, before, stop, time)
        if max(west - x0, x0 - east, south - y0, y0 - north) > speeds[track] * (last - time):
            continue
        total, stretch = 0.0, 0
        while time < last:
            while stretch + 1 < len(stretches) and stretches[stretch, 3] <= time:
                stretch += 1
            before, turn = next_turn(points, before, stop, time)
            sets_out, arrives = stretches[stretch, 0], stretches[stretch, 3]
            until = min(turn, last, arrives if stretch + 1 < len(stretches) else last)
            x1, y1 = position(points, before, stop, until)
            pace_x = (stretches[stretch, 4] - stretches[stretch, 1]) / (arrives - sets_out)
            pace_y = (stretches[stretch, 5] - stretches[stretch, 2]) / (arrives - sets_out)
            eye_x = stretches[stretch, 1] + pace_x * (time - sets_out)
            eye_y = stretches[stretch, 2] + pace_y * (time - sets_out)
            to_x, to_y = eye_x + pace_x * (until - time), eye_y + pace_y * (until - time)
            exposure = leg_exposure(law, x0 - eye_x, y0 - eye_y, x1 - to_x, y1 - to_y, until - time)
            if land is not None and exposure > 0:
                exposure = _past_land(
                    law, land, (eye_x, eye_y, to_x, to_y), (x0, y0, x1, y1), until - time
                )
            total += exposure
            time, x0, y0 = until, x1, y1
        if total > 0:
            numbers[count], totals[count] = track, total
            count += 1
    return numbers[:count].copy(), totals[:count].copy()


@compiled
def time_of_exposure(
    law: RateLaw,
    land: Terrain | None,
    stretches: Floats,
    track: Tracks,
    start: float,
    limit: float,
    enough: float,
) -> float:
    """When one track's exposure since `start` is enough; not a number if it isn't by the `limit`.

    With a limit before the start, time runs backwards.
    """
    short, long = start, limit
    for halving in range(24):
        time = (short + long) / 2 if halving else limit
        if (
            exposures(law, land, stretches, track, min(start, time), max(start, time))[1].sum()
            > enough
        ):
            long = time
        elif halving:
            short = time
        else:
            return np.nan
    return long
