"""How a motion goes on from any point: hold the course for a while, then follow a parent track."""

import math

import numpy as np

from mtd_abm.core.arrays import Bools, Floats, Ints, compiled
from mtd_abm.environment.travel import furthest_afloat, landfall
from mtd_abm.motion.tracks.ensemble import Ensemble
from mtd_abm.motion.tracks.tracks import Tracks, point_before, position

_SHORTEST_HOLD = 600
"""In seconds."""
_BEFORE_PORT = 0.7
"""A vessel that is bound for a port turns for it by this share of the way there."""


def onward(ensemble: Ensemble, time: float, states: Floats, parents: Ints, holds: Floats) -> Tracks:
    """New tracks from rows of x, y and the velocity along each, at one time.

    One whose hold is not a number keeps its course to the end of its parent's leg, and then follows
    the parent's route. Any other keeps it for that long, and then makes for its parent's port.
    With no port, either goes on as the parent does, from where it has got to.
    """
    world, tracks = ensemble.source.charted, ensemble.tracks
    starts, velocities = world.afloat(states[:, :2]), states[:, 2:] * world.axes
    speeds, follows = np.hypot(*velocities.T).clip(1e-9), np.isnan(holds)
    legs_left, own_speeds = _legs(tracks, parents, time)
    is_waiting = follows & (own_speeds < 0.2 * tracks.speeds[parents])
    paces = np.where(follows & ~is_waiting, speeds / own_speeds.clip(1e-9), 1).clip(0.02, 5)
    holds = np.where(follows, legs_left.clip(world.steps_in(_SHORTEST_HOLD)), holds)
    holds = np.minimum(holds, max(world.horizon - time, 1))
    velocities[is_waiting], speeds[is_waiting] = 0, tracks.speeds[parents[is_waiting]]

    modes = ensemble.modes[parents]
    goals = {mode: goal for mode in np.unique(modes).tolist() if (goal := ensemble.goal_of(mode))}
    for mode, goal in goals.items():
        own = (modes == mode) & follows & ~is_waiting
        away = np.hypot(*(starts[own] - goal).T)
        holds[own] = np.minimum(holds[own], _BEFORE_PORT * away / speeds[own])
    turns = furthest_afloat(world.water, starts, starts + velocities * holds[:, None])
    holds = np.where(is_waiting, holds, np.hypot(*(turns - starts).T) / speeds)

    found = {
        mode: world.ways_to(goal).ways_from(turns[modes == mode]) for mode, goal in goals.items()
    }
    ways = np.full(
        (len(states), max((route.shape[1] for route in found.values()), default=1), 2), np.nan
    )
    for mode, way in found.items():
        ways[modes == mode, : way.shape[1]] = way
    held = np.column_stack([starts, time + holds, turns, speeds, paces])
    going_on = _going_on(
        world.water, tracks, parents, follows, time, held, ways, float(world.horizon)
    )
    return Tracks.of(*going_on).hidden_until_departure()


@compiled
def _legs(tracks: Tracks, numbers: Ints, time: float) -> tuple[Floats, Floats]:
    """For how much longer each keeps its course, and its speed on it."""
    offsets, points = tracks.offsets, tracks.points
    left, speeds = np.full(len(numbers), np.inf), np.zeros(len(numbers))
    for k in range(len(numbers)):
        stop = offsets[numbers[k] + 1]
        before = point_before(points, offsets[numbers[k]], stop, time)
        if time < points[before, 0]:
            left[k] = points[before, 0] - time
        elif before + 1 < stop:
            takes, left[k] = points[before + 1, 0] - points[before, 0], points[before + 1, 0] - time
            east, north = (
                points[before + 1, 1] - points[before, 1],
                points[before + 1, 2] - points[before, 2],
            )
            speeds[k] = math.hypot(east, north) / takes
    return left, speeds


@compiled
def _going_on(
    water: Bools,
    tracks: Tracks,
    parents: Ints,
    follows: Bools,
    begins: float,
    held: Floats,
    ways: Floats,
    horizon: float,
) -> tuple[Ints, Floats, Floats]:
    """A row of `held` is the start, the time and place of the first turn, speed and pace."""
    old, points = tracks.points, [(0.0, 0.0, 0.0)][:0]
    offsets, ends = np.zeros(len(parents) + 1, np.int64), np.full(len(parents), np.inf)
    for k in range(len(parents)):
        x0, y0, time, x, y, speed, pace = (
            held[k, 0],
            held[k, 1],
            held[k, 2],
            held[k, 3],
            held[k, 4],
            held[k, 5],
            held[k, 6],
        )
        points.append((begins, x0, y0))
        time = max(time, begins + 1e-9)
        points.append((time, x, y))
        stop = tracks.offsets[parents[k] + 1]
        turn = point_before(old, tracks.offsets[parents[k]], stop, time - 1e-6) + 1
        if np.isnan(ways[k, 0, 0]):
            from_x, from_y = position(old, turn - 1, stop, time)
            for point in range(turn, stop):
                if old[point, 0] > time and time < horizon:
                    east, north = old[point, 1] - from_x, old[point, 2] - from_y
                    share = landfall(water, x, y, x + east, y + north)[0]
                    time, x, y = old[point, 0], x + share * east, y + share * north
                    from_x, from_y = old[point, 1], old[point, 2]
                    points.append((time, x, y))
        else:
            while turn < stop and (old[turn, 1] - x) * (x - x0) + (old[turn, 2] - y) * (y - y0) < 0:
                turn += 1
            if (
                follows[k]
                and turn < stop
                and landfall(water, x, y, old[turn, 1], old[turn, 2])[0] == 1
            ):
                time += math.hypot(old[turn, 1] - x, old[turn, 2] - y) / speed + 1e-9
                for point in range(turn, stop):
                    points.append(
                        (time + (old[point, 0] - old[turn, 0]) / pace, old[point, 1], old[point, 2])
                    )
                arrives = tracks.ends[parents[k]] < np.inf
            else:
                arrives = True
                for point in range(1, ways.shape[1]):
                    length = math.hypot(ways[k, point, 0] - x, ways[k, point, 1] - y)
                    if length > 0:
                        time, x, y = time + length / speed, ways[k, point, 0], ways[k, point, 1]
                        points.append((time, x, y))
            ends[k] = points[-1][0] if arrives else np.inf
        offsets[k + 1] = len(points)
    return offsets, np.array(points), ends
