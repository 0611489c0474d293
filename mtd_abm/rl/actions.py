"""From an action to a decision."""

import math

import numpy as np

from mtd_abm.behaviours import Decision, View
from mtd_abm.core.errors import InputError
from mtd_abm.environment.kinematics import Cruising
from mtd_abm.environment.travel import furthest_afloat

ACTIONS = (
    "stay",
    "north",
    "north-east",
    "east",
    "south-east",
    "south",
    "south-west",
    "west",
    "north-west",
)
HEADINGS = ((0, 0), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1))
"""Each action's (dx, dy)."""


def act(view: View, action: int | np.integer) -> Decision:
    """Stay, or keep a heading for one step. Land and the edge of the map stop the agent.

    A target that is within a step of its goal, and heads for it, goes exactly there.

    Args:
        view: All that the agent knows.
        action: An index into `ACTIONS`.
    """
    if not (
        isinstance(number := np.asarray(action)[()], np.integer) and 0 <= number < len(ACTIONS)
    ):
        raise InputError(f"an action is a whole number from 0 to 8, not {action!r:.60}")
    if number == 0:
        return Decision(reason="staying")
    (dx, dy), reason = HEADINGS[number], f"heading {ACTIONS[number]}"
    if not isinstance(view.kinematics, Cruising):
        (x, y), reach = view.cell, view.reach
        is_open = ((reach.x == x + dx) & (reach.y == y + dy)).any()
        return Decision([(x + dx, y + dy)] if is_open else (), reason)

    here, speed = np.array([view.position], float), view.kinematics.speed
    heading = np.array([dx, dy]) / math.hypot(dx, dy)
    # Eight headings at full speed would seldom land on a port.
    if view.goal and (
        (distance := math.dist(view.goal, view.position)) <= speed
        and (view.goal - here[0]) @ heading >= distance * math.cos(math.pi / 4)
    ):
        return Decision([view.goal], reason, direct=True)
    east, north = furthest_afloat(view.world.water, here, here + speed * heading)[0].tolist()
    return Decision([(east, north)], reason, direct=True)
