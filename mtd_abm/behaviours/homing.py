"""The last part of a chase. With the vessel in sight, a crew doesn't wait for the step to end."""

import math
from collections.abc import Callable
from typing import NamedTuple

from mtd_abm.environment.course import Course, Timed, cut_short
from mtd_abm.environment.kinematics import Cruising
from mtd_abm.environment.places import cell_at
from mtd_abm.estimation.tracker import Tracker
from mtd_abm.sensing.observation import Measurement

_BETWEEN_GLANCES = 60
"""In seconds."""
_MOST_GLANCES = 120
_OFF_COURSE = 3
"""In standard deviations of the tracked position."""


class Quarry(NamedTuple):
    """The contact that a decision goes after, as it was tracked when the step began."""

    track: int
    tracker: Tracker
    reach: float
    """How near the pursuer has to come."""


class Glance(NamedTuple):
    seen: Measurement | None
    alongside: bool = False


Lookout = Callable[[list[Timed], float], Glance]
"""What a searcher has seen since a time, given its path so far in this step."""


def homed(
    planned: Course, step: int, kinematics: Cruising, quarry: Quarry, lookout: Lookout
) -> Course:
    """The planned course until the vessel is seen to leave its own; then a collision course."""
    glances = min(math.ceil(1 / kinematics.world.steps_in(_BETWEEN_GLANCES) - 1e-9), _MOST_GLANCES)
    short = Cruising(kinematics.world, kinematics.speed / glances, kinematics.moves)
    plan, tracker, strayed = planned.timed(step), quarry.tracker, False
    path = plan[:1]
    for glance in range(1, glances):
        since, now = path[-1][0], step - 1 + glance / glances
        path = _closer(path, short, tracker, now) if strayed else cut_short(plan, now)
        seen, alongside = lookout(path, since)
        if alongside:
            return _as_course(path, planned)
        if seen:
            tracker = tracker.updated(seen)
            error = _OFF_COURSE * math.sqrt(tracker.position_variance)
            off = abs(tracker.position - quarry.tracker.at(tracker.time).position)
            strayed |= off > max(quarry.reach / 2, error)
    return _as_course(_closer(path, short, tracker, step), planned) if strayed else planned


def _closer(path: list[Timed], kinematics: Cruising, tracker: Tracker, until: float) -> list[Timed]:
    """The path, gone on towards a meeting. One pursuit step lasts until then."""
    now, x, y = path[-1]
    lapse, vessel = until - now, tracker.at(now)
    takes = max(
        _time_to_meet(vessel.position - complex(x, y), vessel.velocity, kinematics.speed / lapse),
        lapse,
    )
    aim = vessel.position + vessel.velocity * takes
    goal = kinematics.world.nearest_afloat((aim.real, aim.imag), cell_at((x, y)))
    course = kinematics.sail((x, y), [goal], direct=True, due=[1.0])
    turns = [(now + share * lapse, east, north) for share, east, north in course.turns(1)]
    return [*path, *turns, (until, *course.points[-1])]


def _time_to_meet(offset: complex, velocity: complex, speed: float) -> float:
    """On a collision course. If there is none, the time that it takes to where the vessel is."""
    opening = (offset * velocity.conjugate()).real
    square = opening**2 + (speed**2 - abs(velocity) ** 2) * abs(offset) ** 2
    if square < 0 or math.sqrt(square) <= opening:
        return abs(offset) / speed
    return abs(offset) ** 2 / (math.sqrt(square) - opening)


def _as_course(path: list[Timed], planned: Course) -> Course:
    points, times = (
        tuple((x, y) for _, x, y in path),
        tuple(point[0] - path[0][0] for point in path),
    )
    return Course(points, planned.speed, 0, times)
