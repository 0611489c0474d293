"""How a target keeps away from where it believes the searchers are."""

import math
from collections.abc import Iterable, Mapping
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from mtd_abm.core.arrays import Floats
from mtd_abm.core.settings import NUMERIC, LookAhead, Settings, Steps
from mtd_abm.environment.grid import World
from mtd_abm.environment.helm import Helm
from mtd_abm.environment.patch import Patch
from mtd_abm.environment.places import Cell, Point, cell_at
from mtd_abm.estimation import Belief
from mtd_abm.sensing import Optics

_WORTH_TURNING = 0.5
"""A target keeps to its habit until danger costs it this many steps, whatever it does."""


class Way(NamedTuple):
    """A way to get on."""

    goal: Cell
    wait: int
    helm: Helm
    """It steers round the danger as it would round a hazard."""
    cost: float
    """In steps."""
    pressing: bool
    """Whether the danger is worth leaving its habit for."""


class Evasion(Settings):
    """A target's way of avoiding the searchers, by another route or by waiting."""

    risk: Annotated[float, Field(ge=1e-4, le=1), NUMERIC] = 0.01
    """The chance of detection that it would accept to save one step. The less, the warier."""
    look_ahead: Annotated[LookAhead, Field(ge=1)] = 20
    """How many steps of the searchers' motion it foresees."""
    patience: Steps = 20
    """The most steps that it will spend waiting, in all."""

    def danger(
        self, beliefs: Mapping[str, Belief], sensors: Mapping[str, Optics], step: int
    ) -> Floats:
        """[steps from now, x, y]: the chance of being seen, beyond what is unavoidable."""
        from scipy.signal import fftconvolve  # slow to import, and rarely needed

        world = next(iter(sensors.values())).world
        danger = np.zeros((self.look_ahead, *world.size))
        for name, belief in beliefs.items():
            presence = np.zeros(danger.shape)
            for estimate in belief.at(step - 1):
                chain, ticks = estimate.chain, estimate.chain.clock.ticks
                for tick, mass in enumerate(chain.unobserved(estimate.mass, step, self.look_ahead)):
                    chain.add_by_cell(mass, Patch(0, 0, presence[tick // ticks]), 1 / ticks)
            danger += fftconvolve(presence, sensors[name].glimpse().values[None], "same")
        usual = np.median(danger[:, world.water], axis=1)[:, None, None]
        return np.maximum(danger - usual, 0).round(9)  # or the transform's noise would break ties

    def best_way(
        self, danger: Floats, helm: Helm, position: Point, goals: Iterable[Cell], waited: int
    ) -> Way:
        """The cheapest of the goals, and of waits of 0, 1, 2, 4, ... steps before making for it.

        With no goals, it looks for the place that is best to be in.
        """
        world, here, speed = helm.world, cell_at(position), helm.cells_a_step
        toll = danger / self.risk
        x, y = np.ogrid[: world.width, : world.height]
        steps_away = np.ceil(np.hypot(x - position[0], y - position[1]) / speed).astype(int)
        toll_here, goals, ways = toll[:, here[0], here[1]], list(goals), []
        waits = [0, *(2**k for k in range(math.ceil(math.log2(self.look_ahead))))]
        waits = [wait for wait in waits if not wait or waited + wait <= self.patience]
        for wait in waits if goals and danger.any() else waits[:1]:
            on_arrival = toll[(wait + steps_away - 1).clip(0, self.look_ahead - 1), x, y]
            on_arrival[here] = 0
            feared = World(world.water, {}, world.cost + on_arrival, lasting=False)
            waiting = wait * world.cost[here] + toll_here[:wait].sum()
            for goal in goals:
                cost = waiting + feared.travel_cost(goal)[here] / speed + on_arrival[goal]
                carefree = world.travel_cost(goal)[here] / speed
                ways.append(
                    Way(goal, wait, helm.on(feared), cost, cost - carefree > _WORTH_TURNING)
                )
        if not goals:
            costs = feared.travel_cost(here) / speed + toll.sum(axis=0)
            refuge = world.cell(int(costs.argmin()))
            gain = costs[here] - costs[refuge]
            return Way(refuge, 0, helm.on(feared), costs[refuge], gain > _WORTH_TURNING)
        return min(ways, key=lambda it: round(it.cost, 6))
