"""The searcher of the RBE paper (Eq. 8-10)."""

import math

import numpy as np
from numpy.random import Generator

from mtd_abm.behaviours.approach import approach, is_approaching
from mtd_abm.behaviours.base import Decision, Policy, best
from mtd_abm.behaviours.steering import along_legs, steers_by_legs
from mtd_abm.behaviours.view import View
from mtd_abm.core.arrays import Floats, Ints, compiled
from mtd_abm.core.settings import LookAhead, Probability, by_default
from mtd_abm.environment.course import Course
from mtd_abm.environment.kinematics import Reach
from mtd_abm.environment.patch import Patch
from mtd_abm.environment.places import Cell

_NO_GRADIENT = 1e-6
_WORTH_STOPPING = 10
"""On its way round a coast, a searcher stops for this many times the gain that it left behind."""


class Rbe(Policy, name="rbe", reacts=True, random=False):
    """Move to where the sensor covers the most belief, now and a little ahead."""

    look_ahead: LookAhead = by_default(5.0, "30 min")
    """For how long predictions of the belief are added to it."""
    alpha: Probability = 0.0
    """The weight of the cell's cost, against 1 - alpha for detection."""

    def decide(self, view: View, rng: Generator) -> Decision:
        if steers_by_legs(view):
            return along_legs(view, "the best gain for the cost", best, self.look_ahead, self.alpha)
        reach, glimpse = view.reach, view.footprint.glimpse()
        field = view.expected(
            reach.box.grown(view.footprint.radius, view.world.size), self.look_ahead
        )
        gains = _sensed(*field, *glimpse, reach.x, reach.y)
        if view.footprint.blocked:
            gains = _sensed_past_land(view, reach, field)
        choice = best(gains)
        highest = gains.item(choice)
        if highest < _NO_GRADIENT:
            return approach(view)
        if highest < _WORTH_STOPPING * view.memory.get("left behind", 0) and is_approaching(view):
            return approach(view)
        view.memory["left behind"] = 0

        scores = gains
        if self.alpha:
            costs = view.world.cost[reach.x, reach.y]
            scores = (1 - self.alpha) * gains - self.alpha * (costs - costs.min())
            choice = best(scores)
        cell = reach.cell(choice)
        if view.world.shore.item(cell) and _nosing_into_coast(view, cell, field, glimpse):
            view.memory["left behind"] = highest
            return approach(view)
        return Decision([cell], "the best gain for the cost", (reach, scores))


def _sensed_past_land(view: View, reach: Reach, field: Patch) -> Floats:
    misses = (view.footprint.misses(Course((reach.cell(k),))) for k in range(len(reach.x)))
    return np.array([(field.cut_to(miss).values * (1 - miss.values)).sum() for miss in misses])


def _nosing_into_coast(view: View, choice: Cell, field: Patch, glimpse: Patch) -> bool:
    """Whether what draws the searcher lies behind the shore in front of it, and is hard to see."""
    world, (x, y) = view.world, choice
    sight = Patch(glimpse.west + x, glimpse.south + y, glimpse.values)
    pull = field.cut_to(sight).values * sight.values
    column, row = divmod(int(pull.argmax()), pull.shape[1])
    if not pull.any() or sight.values[column, row] >= sight.values.max() / 2:
        return False
    lure = sight.west + column, sight.south + row
    share = min(1.5 / max(math.dist(choice, lure), 1), 1)
    ahead = x + share * (lure[0] - x), y + share * (lure[1] - y)
    reach = view.reach
    return not world.clear(choice, ahead) and not np.any(
        (reach.x == lure[0]) & (reach.y == lure[1])
    )


@compiled
def _sensed(
    west: int,
    south: int,
    field: Floats,
    left: int,
    bottom: int,
    glimpse: Floats,
    xs: Ints,
    ys: Ints,
) -> Floats:
    """J of Eq. 8 for each cell (x, y): the field, weighted by the sensor placed there."""
    gains = np.zeros(len(xs))
    for k in range(len(xs)):
        dx, dy = xs[k] + left - west, ys[k] + bottom - south
        gain = 0.0
        for x in range(max(dx, 0), min(dx + glimpse.shape[0], field.shape[0])):
            for y in range(max(dy, 0), min(dy + glimpse.shape[1], field.shape[1])):
                gain += field[x, y] * glimpse[x - dx, y - dy]
        gains[k] = gain
    return gains
