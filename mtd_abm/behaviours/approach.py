"""What a searcher does when nothing near it is worth a look: go and meet the believed target."""

import hashlib
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mtd_abm.behaviours.base import Decision
from mtd_abm.behaviours.commitment import Commitment, shift_of
from mtd_abm.behaviours.view import View
from mtd_abm.core.arrays import Bools, Floats, compiled
from mtd_abm.environment.kinematics import Jumping
from mtd_abm.environment.patch import Box, Patch
from mtd_abm.environment.places import Cell, Point, cell_at
from mtd_abm.estimation import Estimate
from mtd_abm.motion import Chain, Dynamics, Ensemble, Mass
from mtd_abm.planning.tracks.particles import Weighted
from mtd_abm.planning.tracks.rendezvous import Rendezvous, first_meetings, rendezvous

ALL_BUT_GONE = 1e-9
"""With less chance than this that any target is left, a searcher stays where it is."""
_MOST_OPENINGS = 16
_STALE_SHIFT = 0.1
"""A meeting point is worked out anew once evidence has moved this much probability."""
_AS_HIGH = 0.999
"""Of peaks that are this close in height, such as mirror images, the nearest is taken."""
_WORTH_MEETING = 0.05
"""A sector has a peak in the steps when it holds this share of the belief."""


@dataclass
class Meeting:
    point: Point
    commitment: Commitment
    last_used: int = 0


def approach(view: View) -> Decision:
    """Head by water for the belief's predicted peak, at the first step when it can be reached."""
    estimates = view.prospects()
    if sum(estimate.mass.present() for estimate in estimates) < ALL_BUT_GONE:
        return Decision(reason="the target has all but surely gone")
    goal = meeting_for(view, estimates, view.position, view.step - 1)
    return Decision([goal], "heading for the predicted peak")


def meeting_for(view: View, estimates: Sequence[Estimate], position: Point, now: float) -> Point:
    """It is kept until it is due, or evidence has moved the belief."""
    shift = shift_of(estimates)
    meeting: Meeting | None = view.memory.get("meeting")
    if (
        meeting is None
        or meeting.last_used < view.step - 1
        or not meeting.commitment.holds(shift, now)
    ):
        if all(isinstance(estimate.dynamics, Ensemble) for estimate in estimates):
            beliefs = _in_sector(
                view, as_weighted(view, estimates, unassigned=False), position, now
            )
            found = find_rendezvous(view, beliefs, position, now, view.footprint.half_range())
            point, due = (found.point, found.time) if found else (position, view.step)
        elif view.step == 1 and not view.sector:
            point, due = _opening(view, estimates)
        else:
            point, due, _ = find_meeting(view, estimates, view.sector)
        meeting = view.memory["meeting"] = Meeting(point, Commitment(shift, _STALE_SHIFT, due))
    meeting.last_used = view.step
    return meeting.point


def _opening(view: View, estimates: Sequence[Estimate]) -> tuple[Cell, int]:
    """The first meeting looks furthest ahead, and is the same in most episodes, so it is kept."""
    beliefs = (
        (
            estimate.dynamics,
            estimate.mass.first,
            hashlib.sha256(estimate.mass.values.tobytes()).digest(),
        )
        for estimate in estimates
    )
    key, known = (view.position, view.last_step, *beliefs), view.kinematics.openings
    opening = known.get(key) or find_meeting(view, estimates)[:2]
    if len(known) < _MOST_OPENINGS:
        known[key] = opening
    return opening


def as_weighted(
    view: View, estimates: Sequence[Estimate], unassigned: bool = True
) -> list[Weighted]:
    """Beliefs of tracks; if `unassigned`, less what team-mates' looks would find."""
    beliefs = []
    for estimate in estimates:
        ensemble = estimate.dynamics
        assert isinstance(ensemble, Ensemble)
        mass = ensemble.advance(estimate.mass, view.step, view.assigned if unassigned else ())[0]
        beliefs.append(Weighted.of(ensemble, mass))
    return beliefs


def find_rendezvous(
    view: View, beliefs: Sequence[Weighted], position: Point, now: float, reach: float
) -> Rendezvous | None:
    """On its own water, and allowing for the way round any land."""
    speed = 1e9 if isinstance(view.kinematics, Jumping) else view.kinematics.cells_a_step
    for _ in range(2):
        if (found := rendezvous(beliefs, position, speed, now, view.last_step, reach)) is None:
            return None
        point = view.world.nearest_afloat(found.point, None if speed == 1e9 else cell_at(position))
        if view.world.clear(position, point):
            break
        round_about = view.world.calm.travel_cost(cell_at(point))[cell_at(position)]
        speed *= min(math.dist(position, point) / round_about, 1) if 0 < round_about < np.inf else 1
    return found and found._replace(point=point)


def _in_sector(view: View, beliefs: list[Weighted], position: Point, now: float) -> list[Weighted]:
    """The tracks that would be met in its sector, unless those are too few."""
    if not (sector := view.sector):
        return beliefs
    own = []
    for belief in beliefs:
        limits = *position, view.kinematics.cells_a_step, now, view.last_step, 0
        met = first_meetings(belief.tracks, belief.numbers, *map(float, limits))[:, 1:3]
        own.append(belief.where(sector.values[tuple((met + 0.5).astype(int).T)] > 0))
    left, everywhere = (sum(part.weights.sum() for part in parts) for parts in (own, beliefs))
    return own if left >= _WORTH_MEETING * everywhere else beliefs


def is_approaching(view: View) -> bool:
    """Whether the searcher is on its way to a meeting that isn't due yet."""
    meeting: Meeting | None = view.memory.get("meeting")
    return (
        meeting is not None
        and view.step - 1 < meeting.commitment.until
        and view.cell != cell_at(meeting.point)
    )


def find_meeting(
    view: View, estimates: Sequence[Estimate], sector: Patch | None = None
) -> tuple[Cell, int, bool]:
    """The first peak that can be reached in time, or else the one that is missed by least.

    Gives its cell, its step, and whether it is in time. A sector with no peak at all is ignored.
    """
    steps_to = view.kinematics.steps_to(view.position)
    to_column, closest, least_late = steps_to.min(axis=1), (view.cell, view.step), np.inf
    # Most steps are far too early for a meeting. They are looked at only if there is none.
    for in_a_hurry in (True, False):
        for step, box, futures in _forecasts(view, estimates):
            available, columns = step - view.step + 1, slice(box.west, box.east)
            if in_a_hurry and to_column[columns].min() > available:
                continue
            field = Patch(box.west, 0, np.zeros(box.shape))
            for dynamics, mass in futures:
                dynamics.add_by_cell(mass, field, in_port=False)
            if not field.values.any():
                continue
            if sector:
                everywhere = field.values.sum()
                field.multiply(sector)
                if field.values.sum() < _WORTH_MEETING * everywhere:
                    continue
            x, y = _nearest_peak(field.values, steps_to[columns])
            peak = box.west + x, y
            if np.isinf(needed := steps_to[peak]):
                return _nearest_water(np.isfinite(steps_to), peak), view.last_step, False
            if needed <= available:
                return peak, step, True
            if not in_a_hurry and needed - available < least_late:
                closest, least_late = (peak, view.step + int(needed)), needed - available
    if sector and np.isinf(least_late):
        return find_meeting(view, estimates)
    return *closest, False


@compiled
def _nearest_peak(field: Floats, steps_to: Floats) -> Cell:
    """The nearest of the highest cells that can be reached; if none has any belief, the highest."""
    highest, nearest = 0.0, (0, 0)
    for x, y in np.ndindex(field.shape):
        if field[x, y] > highest and steps_to[x, y] < np.inf:
            highest, nearest = float(field[x, y]), (x, y)
    if highest == 0:
        return int(field.argmax()) // field.shape[1], int(field.argmax()) % field.shape[1]
    for x, y in np.ndindex(field.shape):
        if field[x, y] >= highest * _AS_HIGH and steps_to[x, y] < steps_to[nearest]:
            nearest = x, y
    return nearest


def _forecasts(
    view: View, estimates: Sequence[Estimate]
) -> Iterator[tuple[int, Box, list[tuple[Dynamics, Mass]]]]:
    """The beliefs at the end of each step to come, and a box around them, while any lasts."""
    futures = [(estimate.dynamics, estimate.mass) for estimate in estimates]
    for step in range(view.step, view.last_step + 1):
        futures = [(dynamics, dynamics.forward(mass, step)) for dynamics, mass in futures]
        futures = [(dynamics, mass) for dynamics, mass in futures if mass.present() >= ALL_BUT_GONE]
        if not futures:
            return
        columns = (
            dynamics.columns(mass) if isinstance(dynamics, Chain) else (0, view.world.width)
            for dynamics, mass in futures
        )
        wests, easts = zip(*columns, strict=True)
        yield step, Box(min(wests), 0, max(easts), view.world.height), futures


def _nearest_water(reachable: Bools, cell: Cell) -> Cell:
    """For a target in other waters: the shore from which a sensor has the best chance."""
    x, y = np.nonzero(reachable)
    nearest = np.hypot(x - cell[0], y - cell[1]).argmin()
    return int(x[nearest]), int(y[nearest])
