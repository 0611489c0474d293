"""What a searcher does when nothing near it is worth a look: go and meet the believed target."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mtd_abm.belief.filter import Estimate
from mtd_abm.policies.base import Decision
from mtd_abm.policies.view import View
from mtd_abm.world.patch import Box, Patch
from mtd_abm.world.places import Cell

ALL_BUT_GONE = 1e-9
"""With less chance than this that any target is left, a searcher stays where it is."""
_STALE_SHIFT = 0.1
"""A meeting point is worked out anew once evidence has moved this much probability."""
_AS_HIGH = 0.999
"""Of peaks that are this close in height, such as mirror images, the nearest is taken."""


class Meeting(NamedTuple):
    cell: Cell
    step: int
    shift: float
    last_used: int


def approach(view: View) -> Decision:
    """Head by water for the belief's predicted peak, at the first step when it can be reached."""
    estimates = [belief.at(view.step - 1) for belief in view.beliefs.values()]
    if sum(estimate.mass.present() for estimate in estimates) < ALL_BUT_GONE:
        return Decision(reason="the target has all but surely gone")
    shift = sum(estimate.shift for estimate in estimates)
    meeting: Meeting | None = view.memory.get("meeting")
    if (
        meeting is None
        or meeting.step < view.step
        or meeting.last_used < view.step - 1
        or abs(shift - meeting.shift) > _STALE_SHIFT
    ):
        meeting = Meeting(*_find_meeting(view, estimates), shift, view.step)
    view.memory["meeting"] = meeting._replace(last_used=view.step)
    return Decision([meeting.cell], "heading for the predicted peak")


def is_approaching(view: View) -> bool:
    """Whether the searcher is on its way to a meeting that isn't due yet."""
    meeting: Meeting | None = view.memory.get("meeting")
    return meeting is not None and view.step <= meeting.step and view.cell != meeting.cell


def _find_meeting(view: View, estimates: list[Estimate]) -> tuple[Cell, int]:
    """The first peak that can be reached in time, or else the one that is missed by least."""
    steps_to = view.helm.steps_to(view.position)
    reachable = np.isfinite(steps_to)
    closest, least_late = (view.cell, view.step), np.inf
    for step, (west, _, field) in _forecasts(view, estimates):
        columns = slice(west, west + len(field))
        ours = field * reachable[columns]
        if (highest := ours.max()) == 0:
            x, y = divmod(int(field.argmax()), field.shape[1])
            return _nearest_water(reachable, (west + x, y)), view.last_step
        peaks = np.flatnonzero(ours >= highest * _AS_HIGH)
        needed = steps_to[columns].take(peaks)
        x, y = divmod(int(peaks[needed.argmin()]), field.shape[1])
        late = needed.min() - (step - view.step + 1)
        if late <= 0:
            return (west + x, y), step
        if late < least_late:
            closest, least_late = ((west + x, y), view.step + int(needed.min())), late
    return closest


def _forecasts(view: View, estimates: list[Estimate]) -> Iterator[tuple[int, Patch]]:
    """The summed beliefs at the end of each step from this one on, while any target is left."""
    futures = [(estimate.chain, estimate.mass) for estimate in estimates]
    for step in range(view.step, view.last_step + 1):
        futures = [(chain, [*chain.unobserved(mass, step, 1)][-1]) for chain, mass in futures]
        futures = [(chain, mass) for chain, mass in futures if mass.present() >= ALL_BUT_GONE]
        if not futures:
            return
        extents = [chain.extent(mass) for chain, mass in futures]
        west, east = min(box.west for box in extents), max(box.east for box in extents)
        field = Patch(west, 0, np.zeros(Box(west, 0, east, view.world.height).shape))
        for chain, mass in futures:
            chain.add_by_cell(mass, field)
        yield step, field


def _nearest_water(reachable: np.ndarray, cell: Cell) -> Cell:
    """For a target in other waters: the shore from which a sensor has the best chance."""
    x, y = np.nonzero(reachable)
    nearest = np.hypot(x - cell[0], y - cell[1]).argmin()
    return int(x[nearest]), int(y[nearest])
