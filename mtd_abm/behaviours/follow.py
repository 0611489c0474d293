"""Following a saved plan, or one drawn from a saved mix."""

import functools
from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from mtd_abm.behaviours.base import Decision, Policy
from mtd_abm.behaviours.view import View
from mtd_abm.core.errors import InputError, under, unknown
from mtd_abm.core.files import DataFile, File
from mtd_abm.environment.helm import Helm
from mtd_abm.environment.places import Cell, cell_at
from mtd_abm.planning.member import Itinerary
from mtd_abm.planning.orders import Orders


class Follow(Policy, name="follow", reacts=False, random=False):
    """Follow the tracks that `mtd-abm plan` saved. Of a patrol, each episode draws one plan."""

    file: File
    """A plan.json or patrol.json. Searchers that follow the same file draw the same plan."""

    def branches(self) -> int:
        return len(_orders(self.file).plans)

    def check(self, searcher: str, helm: Helm, starts: Sequence[Cell]) -> None:
        with under("file"):
            orders = _orders(self.file)
            plans = [plan.of(searcher) for plan in orders.plans]
            if searcher not in orders.starts or None in plans:
                raise InputError(
                    f"{self.file.name}: {unknown('searcher', searcher, orders.starts)}"
                )
            if set(starts) != {start := cell_at(orders.starts[searcher])}:
                raise InputError(
                    f"the plan starts {searcher} at {list(start)}; set its `start` to that"
                )
            places = (
                [it[1:] for it in plan.points] if isinstance(plan, Itinerary) else plan
                for plan in plans
            )
            for goal in {goal for own in places for goal in own or ()}:
                helm.check_route(start, helm.world.locate(goal))

    def decide(self, view: View, rng: Generator) -> Decision:
        if "goals" not in view.memory:
            plans = _orders(self.file).plans
            drawn = view.draw(np.array([plan.chance for plan in plans]), self.file.sha256)
            view.memory["goals"] = plans[drawn].of(view.name)
        goals = view.memory["goals"]
        if isinstance(goals, Itinerary):
            path, due = goals.ahead(view.step)
            return Decision(path, "following the plan", direct=True, due=due)
        return Decision(
            goals[view.step - 1 : view.step] or goals[-1:], "following the plan", direct=True
        )


@functools.lru_cache(maxsize=16)
def _orders(file: DataFile) -> Orders:
    return Orders.read(file)
