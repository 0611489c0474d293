"""What a searcher does when nothing near it is worth a look: go and meet the believed target."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mtd_abm.behaviours.base import Decision
from mtd_abm.behaviours.view import View
from mtd_abm.core.arrays import Bools, Floats, compiled
from mtd_abm.environment.patch import Box, Patch
from mtd_abm.environment.places import Cell
from mtd_abm.estimation import Estimate
from mtd_abm.motion import Chain, Mass

ALL_BUT_GONE = 1e-9
"""With less chance than this that any target is left, a searcher stays where it is."""
_STALE_SHIFT = 0.1
"""A meeting point is worked out anew once evidence has moved this much probability."""
_AS_HIGH = 0.999
"""Of peaks that are this close in height, such as mirror images, the nearest is taken."""
_WORTH_MEETING = 0.05
"""A sector has a peak in the steps when it holds this share of the belief."""


@dataclass
class Meeting:
    cell: Cell
    step: int
    shift: float
    last_used: int = 0


def approach(view: View) -> Decision:
    """Head by water for the belief's predicted peak, at the first step when it can be reached."""
    estimates = view.prospects()
    present = shift = 0.0
    for estimate in estimates:
        present, shift = present + estimate.mass.present(), shift + estimate.shift
    if present < ALL_BUT_GONE:
        return Decision(reason="the target has all but surely gone")
    meeting: Meeting | None = view.memory.get("meeting")
    if (
        meeting is None
        or meeting.step < view.step
        or meeting.last_used < view.step - 1
        or abs(shift - meeting.shift) > _STALE_SHIFT
    ):
        cell, step, _ = find_meeting(view, estimates, view.sector)
        meeting = view.memory["meeting"] = Meeting(cell, step, shift)
    meeting.last_used = view.step
    return Decision([meeting.cell], "heading for the predicted peak")


def is_approaching(view: View) -> bool:
    """Whether the searcher is on its way to a meeting that isn't due yet."""
    meeting: Meeting | None = view.memory.get("meeting")
    return meeting is not None and view.step <= meeting.step and view.cell != meeting.cell


def find_meeting(
    view: View, estimates: list[Estimate], sector: Patch | None = None
) -> tuple[Cell, int, bool]:
    """The first peak that can be reached in time, or else the one that is missed by least.

    Gives its cell, its step, and whether it is in time. A sector with no peak at all is ignored.
    """
    steps_to = view.helm.steps_to(view.position)
    to_column, closest, least_late = steps_to.min(axis=1), (view.cell, view.step), np.inf
    # Most steps are far too early for a meeting. They are looked at only if there is none.
    for in_a_hurry in (True, False):
        for step, box, futures in _forecasts(view, estimates):
            available, columns = step - view.step + 1, slice(box.west, box.east)
            if in_a_hurry and to_column[columns].min() > available:
                continue
            field = Patch(box.west, 0, np.zeros(box.shape))
            for chain, mass in futures:
                chain.add_by_cell(mass, field)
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
    view: View, estimates: list[Estimate]
) -> Iterator[tuple[int, Box, list[tuple[Chain, Mass]]]]:
    """The beliefs at the end of each step to come, and a box around them, while any lasts."""
    futures = [(estimate.chain, estimate.mass) for estimate in estimates]
    for step in range(view.step, view.last_step + 1):
        futures = [(chain, chain.after_step(mass, step)) for chain, mass in futures]
        futures = [(chain, mass) for chain, mass in futures if mass.present() >= ALL_BUT_GONE]
        if not futures:
            return
        wests, easts = zip(*(chain.columns(mass) for chain, mass in futures), strict=True)
        yield step, Box(min(wests), 0, max(easts), view.world.height), futures


def _nearest_water(reachable: Bools, cell: Cell) -> Cell:
    """For a target in other waters: the shore from which a sensor has the best chance."""
    x, y = np.nonzero(reachable)
    nearest = np.hypot(x - cell[0], y - cell[1]).argmin()
    return int(x[nearest]), int(y[nearest])
