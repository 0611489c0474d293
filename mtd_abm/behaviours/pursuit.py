"""Going after a contact: a boat to stop it, an aircraft to keep it in sight."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from mtd_abm.behaviours.approach import as_weighted, find_meeting, find_rendezvous
from mtd_abm.behaviours.base import Decision, Policy
from mtd_abm.behaviours.homing import Quarry
from mtd_abm.behaviours.steering import along_legs
from mtd_abm.behaviours.view import Chase, View
from mtd_abm.core.arrays import Floats
from mtd_abm.environment.kinematics import Cruising
from mtd_abm.environment.places import Point
from mtd_abm.estimation import Estimate
from mtd_abm.motion import Ensemble
from mtd_abm.planning.tracks.particles import Weighted
from mtd_abm.planning.tracks.rendezvous import Rendezvous

_WORTH_CHASING = 0.02
"""A contact with less chance than this of being a target that is still at sea is let go."""
_HOPELESS = 0.1
"""So is one on a track, if it is this unlikely that it can be met at all."""
_ALREADY_CHASED = 0.01
"""What a contact still counts for, when a team-mate of the same kind has been sent after it."""
_SHADOWING_POINTS, _LATER_MEETINGS = 3, 200


class _Option(NamedTuple):
    rank: tuple[bool, float, float, Point]
    """Whether it can be met in time, its worth, how soon, and where."""
    chase: Chase
    estimate: Estimate
    meeting: Rendezvous | None = None


class Pursue(Policy, name="pursue", reacts=True, random=False):
    """A rule: go after the best contact, a boat to stop it and an aircraft to keep it in sight."""

    def decide(self, view: View, rng: Generator) -> Decision | None:
        return _pursuit(view)


def _pursuit(view: View) -> Decision | None:
    """Head for where the best contact can first be met. None if it holds no contact."""
    stops, options = view.platform.intercept_zone is not None, []
    for belief, track, estimate in view.contacts():
        if (present := estimate.mass.present()) < _WORTH_CHASING:
            continue
        stakes = belief.assumptions.judgement.worth(belief.subject, estimate.dynamics.destinations)
        if not (worth := estimate.by_worth(stakes).mass.present()):
            continue
        chase = belief.subject, track, stops
        worth *= _ALREADY_CHASED ** view.chased.count(chase)
        if not isinstance(estimate.dynamics, Ensemble):
            cell, step, in_time = find_meeting(view, [estimate])
            options.append(_Option((in_time, round(worth, 9), -step, cell), chase, estimate))
            continue
        meeting = _meeting(view, estimate)
        if meeting and meeting.catchable >= _HOPELESS * estimate.mass.total():
            rank = meeting.catchable >= present / 2, round(worth, 1), -meeting.time, meeting.point
            options.append(_Option(rank, chase, estimate, meeting))
    if not options:
        return None
    rank, chase, estimate, meeting = max(options, key=lambda option: option.rank)
    view.chased.append(chase)
    if meeting and meeting.sets_out >= view.step:
        return Decision(reason=f"waiting to meet a contact like {chase[0]} within its range")
    reason = f"{'closing on' if stops else 'tracking'} a contact like {chase[0]}"
    if meeting is None or not isinstance(view.kinematics, Cruising):
        return Decision([rank[-1]], reason, loiters=True)
    closing = _closing(view, estimate, meeting, reason)
    if (
        view.world.geo
        and estimate.tracking
        and chase[1] is not None
        and meeting.time < view.step + 1
    ):
        reach = (view.platform.intercept_zone or view.footprint).half_range()
        return closing._replace(quarry=Quarry(chase[1], estimate.tracking.tracker, reach))
    return closing


def _meeting(view: View, estimate: Estimate) -> Rendezvous | None:
    """The first. A boat takes the first from which it can still get home."""
    meeting, fuel = _first_meeting(view, estimate), view.fuel
    if not (meeting and fuel and view.platform.intercept_zone):
        return meeting
    now, speed = view.step - 1, view.kinematics.cells_a_step
    times = np.linspace(meeting.time, max(view.last_step, meeting.time), _LATER_MEETINGS)
    places = _middles(meeting, times)
    ranges = (np.hypot(*(places - end).T) for end in (view.position, fuel.base))
    out, home = (
        (distance - view.platform.intercept_zone.half_range()).clip(0) / speed
        for distance in ranges
    )
    if meeting.time - now + home[0] <= fuel.left:
        return meeting
    sets_out = np.maximum(np.floor(times - out), now) if view.position == fuel.base else now
    at_sea = sum(
        part.weights @ (part.tracks.ends[part.numbers, None] > times) for part in meeting.met
    )
    fits = (
        (out <= times - now) & (times - sets_out + home <= fuel.left) & (np.asarray(at_sea) > 0.5)
    )
    if not fits.any():
        return None
    (x, y), time = places[fits.argmax()].tolist(), float(times[fits.argmax()])
    sets_out = np.broadcast_to(sets_out, times.shape)[fits.argmax()]
    point = view.world.nearest_afloat((x, y), view.cell)
    return meeting._replace(point=point, time=time, sets_out=float(sets_out))


def _middles(meeting: Rendezvous, times: Floats) -> Floats:
    """Where the tracks that it would meet are at each time, on average."""
    return np.asarray(
        sum(part.weights @ part.tracks.at(times, part.numbers) for part in meeting.met)
    )


def _first_meeting(view: View, estimate: Estimate) -> Rendezvous | None:
    """A contact in hand that fits no assumption is met on a collision course, if it can be."""
    reach, now = (view.platform.intercept_zone or view.footprint).half_range(), view.step - 1
    if (
        (tracking := estimate.tracking)
        and tracking.is_unexpected
        and tracking.tracker.time > now - 1
    ):
        reckoned = tracking.tracker.reckoned(view.last_step + 1)
        belief = Weighted(reckoned, np.arange(1), np.array([estimate.mass.present()]))
        if (
            found := find_rendezvous(view, [belief], view.position, now, reach)
        ) and found.catchable:
            return found
    beliefs = as_weighted(view, [estimate], unassigned=False)
    return find_rendezvous(view, beliefs, view.position, now, reach)


def _closing(view: View, estimate: Estimate, meeting: Rendezvous, reason: str) -> Decision:
    """To the meeting, and then along with the vessel. Where it may be out of sight, a search."""
    now = view.step - 1
    if meeting.time >= view.step:
        return Decision([meeting.point], reason, direct=True, loiters=True)
    if meeting.scatter > view.footprint.half_range():
        lost = reason.replace("closing on", "searching for").replace("tracking", "searching for")
        return along_legs(view, lost, estimates=[estimate])._replace(loiters=True)
    times = np.linspace(max(meeting.time, now), view.step, _SHADOWING_POINTS + 1)
    places = view.world.afloat(_middles(meeting, times[1:]), view.cell)
    path: list[Point] = [meeting.point, *map(tuple, places.tolist())]
    return Decision(path, reason, direct=True, loiters=True, due=(times - now).tolist())
