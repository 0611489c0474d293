"""Going after a contact: a boat to stop it, an aircraft to keep it in sight."""

import numpy as np

from mtd_abm.behaviours.approach import as_weighted, find_meeting, find_rendezvous
from mtd_abm.behaviours.base import Decision
from mtd_abm.behaviours.steering import along_legs
from mtd_abm.behaviours.view import View
from mtd_abm.environment.helm import Cruising
from mtd_abm.environment.places import Point
from mtd_abm.estimation import Estimate
from mtd_abm.motion import Ensemble
from mtd_abm.planning.tracks.rendezvous import Rendezvous

_WORTH_CHASING = 0.02
"""A contact with less chance than this of being a target that is still at sea is let go."""
_HOPELESS = 0.05
"""So is one on a track, if it is this unlikely that it can be met at all."""
_ALREADY_CHASED = 0.01
"""What a contact still counts for, when a team-mate of the same kind has been sent after it."""
_SHADOWING_POINTS = 3


def pursue(view: View) -> Decision | None:
    """Head for where the best contact can first be met. None if it holds no contact."""
    stops, options = view.craft.grasp is not None, []
    for belief, track, estimate in view.contacts():
        if (present := estimate.mass.present()) < _WORTH_CHASING:
            continue
        stakes = belief.premise.judgement.worth(belief.subject, estimate.dynamics.destinations)
        if not (worth := estimate.by_worth(stakes).mass.present()):
            continue
        worth *= _ALREADY_CHASED ** view.chased.count((belief.subject, track, stops))
        reason = f"{'closing on' if stops else 'tracking'} a contact like {belief.subject}"
        if isinstance(estimate.dynamics, Ensemble):
            reach = (view.craft.grasp or view.optics).half_range()
            beliefs = as_weighted(view, [estimate], unassigned=False)
            meeting = find_rendezvous(view, beliefs, view.position, view.step - 1, reach)
            if meeting and meeting.catchable >= _HOPELESS * present:
                rank = (
                    meeting.catchable >= present / 2,
                    round(worth, 1),
                    -meeting.time,
                    meeting.point,
                )
                options.append((rank, belief.subject, track, reason, estimate, meeting))
        else:
            cell, step, in_time = find_meeting(view, [estimate])
            options.append(
                (
                    (in_time, round(worth, 9), -step, cell),
                    belief.subject,
                    track,
                    reason,
                    estimate,
                    None,
                )
            )
    if not options:
        return None
    rank, subject, track, reason, estimate, meeting = max(options, key=lambda option: option[0])
    view.chased.append((subject, track, stops))
    if meeting is None or not isinstance(view.helm, Cruising):
        return Decision([rank[-1]], reason, loiters=True)
    return _closing(view, estimate, meeting, reason)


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
