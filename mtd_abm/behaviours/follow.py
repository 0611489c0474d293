"""Following a saved plan, or one drawn from a saved mix."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from mtd_abm.behaviours.base import Decision, Policy
from mtd_abm.behaviours.view import View
from mtd_abm.core.caching import kept_by
from mtd_abm.core.errors import InputError, under, unknown
from mtd_abm.core.files import DataFile, File
from mtd_abm.environment.kinematics import Kinematics
from mtd_abm.environment.places import Cell, cell_at
from mtd_abm.planning.member import Itinerary
from mtd_abm.planning.orders import Frame, Orders


class Follow(Policy, name="follow", reacts=False, random=False):
    """Follow the tracks that `mtd-abm plan` saved. Of a patrol, each episode draws one plan."""

    file: File
    """A plan.json or patrol.json. Searchers that follow the same file draw the same plan."""

    def branches(self) -> int:
        return len(_orders(self.file, None).plans)

    def check(self, searcher: str, kinematics: Kinematics, starts: Sequence[Cell]) -> None:
        with under("file"):
            orders = _orders(self.file, Frame.of(kinematics.world))
            plans = [plan.of(searcher) for plan in orders.plans]
            if searcher not in orders.starts or None in plans:
                raise InputError(
                    f"{self.file.name}: {unknown('searcher', searcher, orders.starts)}"
                )
            start, is_real = cell_at(orders.starts[searcher]), orders.frame is not None
            # On another grid, the same place may fall in the next cell.
            if any(math.dist(cell, start) > 1.5 * is_real for cell in starts):
                raise InputError(
                    f"the plan starts {searcher} at {list(start)}; set its `start` to that"
                )
            places = (
                [point[1:] for point in plan.points] if isinstance(plan, Itinerary) else plan
                for plan in plans
            )
            for goal in {goal for own in places for goal in own or ()}:
                kinematics.check_route(starts[0], kinematics.world.locate(goal))

    def decide(self, view: View, rng: Generator) -> Decision:
        if "goals" not in view.memory:
            plans = _orders(self.file, Frame.of(view.world)).plans
            drawn = view.draw(np.array([plan.chance for plan in plans]), self.file.sha256)
            view.memory["goals"] = plans[drawn].of(view.name)
        goals = view.memory["goals"]
        if isinstance(goals, Itinerary):
            path, due = goals.ahead(view.step)
            return Decision(path, "following the plan", direct=True, due=due)
        return Decision(
            goals[view.step - 1 : view.step] or goals[-1:], "following the plan", direct=True
        )


@kept_by(lambda file, _: file, 16)
def _orders(file: DataFile, frame: Frame | None) -> Orders:
    return Orders.read(file).within(frame)
