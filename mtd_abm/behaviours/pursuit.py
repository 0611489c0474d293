"""Going after a contact: a boat to stop it, an aircraft to keep it in sight."""

from mtd_abm.behaviours.approach import find_meeting
from mtd_abm.behaviours.base import Decision
from mtd_abm.behaviours.view import View

_WORTH_CHASING = 0.02
"""A contact with less chance than this of being a target that is still at sea is let go."""
_ALREADY_CHASED = 0.01
"""What a contact still counts for, when a team-mate of the same kind has been sent after it."""


def pursue(view: View) -> Decision | None:
    """Head for where the best contact can first be met. None if it holds no contact."""
    kind, options = view.craft.grasp is not None, []
    for belief, track, estimate in view.contacts():
        if estimate.mass.present() < _WORTH_CHASING:
            continue
        prize = estimate.by_worth(
            belief.premise.judgement.worth(belief.subject, estimate.chain.destinations)
        )
        if worth := prize.mass.present():
            cell, step, in_time = find_meeting(view, [estimate])
            worth *= _ALREADY_CHASED ** view.chased.count((belief.subject, track, kind))
            options.append((in_time, round(worth, 9), -step, cell, belief.subject, track))
    if not options:
        return None
    *_, cell, subject, track = max(options, key=lambda it: it[:4])
    view.chased.append((subject, track, kind))
    return Decision(
        [cell], f"{'closing on' if kind else 'tracking'} a contact like {subject}", loiters=True
    )
