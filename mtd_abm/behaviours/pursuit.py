"""Going after a contact: a boat to stop it, an aircraft to keep it in sight."""

from typing import NamedTuple

import numpy as np

from mtd_abm.behaviours.approach import as_weighted, find_meeting, find_rendezvous
from mtd_abm.behaviours.base import Decision
from mtd_abm.behaviours.steering import along_legs
from mtd_abm.behaviours.view import Chase, View
from mtd_abm.environment.helm import Cruising
from mtd_abm.environment.places import Point
from mtd_abm.estimation import Estimate
from mtd_abm.motion import Ensemble
from mtd_abm.planning.tracks.particles import Weighted
from mtd_abm.planning.tracks.rendezvous import Rendezvous

_WORTH_CHASING = 0.02
"""A contact with less chance than this of being a target that is still at sea is let go."""
_HOPELESS = 0.05
"""So is one on a track, if it is this unlikely that it can be met at all."""
_ALREADY_CHASED = 0.01
"""What a contact still counts for, when a team-mate of the same kind has been sent after it."""
_SHADOWING_POINTS = 3


class _Option(NamedTuple):
    rank: tuple[bool, float, float, Point]
    """Whether it can be met in time, its worth, how soon, and where."""
    chase: Chase
    estimate: Estimate
    meeting: Rendezvous | None = None


def pursue(view: View) -> Decision | None:
    """Head for where the best contact can first be met. None if it holds no contact."""
    stops, options = view.craft.grasp is not None, []
    for belief, track, estimate in view.contacts():
        if (present := estimate.mass.present()) < _WORTH_CHASING:
            continue
        stakes = belief.premise.judgement.worth(belief.subject, estimate.dynamics.destinations)
        if not (worth := estimate.by_worth(stakes).mass.present()):
            continue
        chase = belief.subject, track, stops
        worth *= _ALREADY_CHASED ** view.chased.count(chase)
        if not isinstance(estimate.dynamics, Ensemble):
            cell, step, in_time = find_meeting(view, [estimate])
            options.append(_Option((in_time, round(worth, 9), -step, cell), chase, estimate))
        elif (meeting := _meeting(view, estimate)) and meeting.catchable >= _HOPELESS * present:
            rank = meeting.catchable >= present / 2, round(worth, 1), -meeting.time, meeting.point
            options.append(_Option(rank, chase, estimate, meeting))
    if not options:
        return None
    rank, chase, estimate, meeting = max(options, key=lambda option: option.rank)
    view.chased.append(chase)
    reason = f"{'closing on' if stops else 'tracking'} a contact like {chase[0]}"
    if meeting is None or not isinstance(view.helm, Cruising):
        return Decision([rank[-1]], reason, loiters=True)
    return _closing(view, estimate, meeting, reason)


def _meeting(view: View, estimate: Estimate) -> Rendezvous | None:
    """A contact in hand that fits no assumption is met on a collision course, if it can be."""
    reach, now = (view.craft.grasp or view.optics).half_range(), view.step - 1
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
    if meeting.scatter > view.optics.half_range():
        lost = reason.replace("closing on", "searching for").replace("tracking", "searching for")
        return along_legs(view, lost, estimates=[estimate])._replace(loiters=True)
    times = np.linspace(max(meeting.time, now), view.step, _SHADOWING_POINTS + 1)
    places = sum(
        belief.weights @ belief.tracks.at(times[1:], belief.numbers) for belief in meeting.met
    )
    path: list[Point] = [
        meeting.point,
        *map(tuple, view.world.afloat(np.asarray(places), view.cell).tolist()),
    ]
    return Decision(path, reason, direct=True, loiters=True, due=(times - now).tolist())
