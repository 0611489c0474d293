"""How a target keeps away from where it believes the searchers are."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated, ClassVar, NamedTuple

import numpy as np
from numpy.random import Generator
from pydantic import Field

from mtd_abm.behaviours.base import Decision, Policy
from mtd_abm.behaviours.commitment import Commitment, shift_of
from mtd_abm.behaviours.platform import Opponent
from mtd_abm.behaviours.view import View
from mtd_abm.core import limits
from mtd_abm.core.arrays import Floats
from mtd_abm.core.settings import NUMERIC, Lapse, LookAhead, Settings, by_default
from mtd_abm.core.units import PERIOD
from mtd_abm.environment.grid import World
from mtd_abm.environment.kinematics import Kinematics
from mtd_abm.environment.patch import Patch
from mtd_abm.environment.places import Point, cell_at
from mtd_abm.estimation import Belief
from mtd_abm.motion import Ensemble

_WORTH_TURNING = 0.5
"""A target keeps to its habit until danger costs it this many periods, whatever it does.

A period is a step or, with real units, ten minutes.
"""


_RETHINK_TIME, _RETHINK_SHIFT = 4 * PERIOD, 0.1
"""An evader thinks again after this long, or once evidence has moved this much probability."""


class Way(NamedTuple):
    """A way to get on."""

    goal: Point
    wait: float
    """In steps."""
    chart: World
    """The map, with the danger as a hazard."""
    cost: float
    pressing: bool
    """Whether the danger is worth leaving its habit for."""


class Evasion(Settings):
    """A target's way of avoiding the searchers, by another route or by waiting."""

    risk: Annotated[float, Field(ge=1e-4, le=1), NUMERIC] = 0.01
    """The chance of detection that it would accept to save one step; with real units, to save ten
    minutes. The less, the warier."""
    look_ahead: Annotated[LookAhead, Field(gt=0)] = by_default(20.0, "3 h")
    """How far ahead it foresees the searchers' motion."""
    patience: Lapse = by_default(20.0, "3 h")
    """The longest that it will spend waiting, in all."""

    def danger(
        self, beliefs: Mapping[str, Belief], opponents: Mapping[str, Opponent], step: int
    ) -> Floats:
        """[periods from now, x, y]: the chance of being seen, beyond what is unavoidable."""
        from scipy.signal import fftconvolve  # slow to import, and rarely needed

        world = next(iter(opponents.values())).footprint.world
        period = world.steps_in(PERIOD)
        periods: int = min(max(round(self.look_ahead / period), 1), limits.LOOK_AHEAD)
        danger: Floats = np.zeros((periods, *world.size))
        grain = 0.0
        for name, belief in beliefs.items():
            presence, glimpse = (
                np.zeros(danger.shape),
                opponents[name].footprint.glimpse(period).values,
            )
            for estimate in belief.at(step - 1):
                dynamics, mass = estimate.dynamics, estimate.mass
                if isinstance(dynamics, Ensemble):
                    grain = max(grain, glimpse.max() * float(mass.values @ mass.values))
                for number, layer in enumerate(presence):
                    if isinstance(dynamics, Ensemble):
                        dynamics.add_forecast(
                            mass * (1 / period), Patch(0, 0, layer), step + number * period, period
                        )
                    else:
                        dynamics.add_by_cell(
                            mass := dynamics.forward(mass, step + number), Patch(0, 0, layer)
                        )
            danger += fftconvolve(presence, glimpse[None], "same")
        usual = np.median(danger[:, world.water], axis=1)[:, None, None]
        usual = usual.clip(0)
        usual += 3 * np.sqrt(usual * grain) + grain  # a sample of tracks is lumpy by chance alone
        return np.maximum(danger - usual, 0).round(9)  # or the transform's noise would break ties

    def best_way(
        self,
        danger: Floats,
        kinematics: Kinematics,
        position: Point,
        goals: Iterable[Point],
        waited: float,
    ) -> Way:
        """The cheapest of the goals, and of waits of 0, 1, 2, 4, ... periods before making for it.

        With no goals, it looks for the place that is best to be in.
        """
        world, here, period = kinematics.world, cell_at(position), kinematics.world.steps_in(PERIOD)
        speed = kinematics.cells_a_step * period
        toll = danger / self.risk
        x, y = np.ogrid[: world.width, : world.height]
        steps_away = np.ceil(np.hypot(x - position[0], y - position[1]) / speed).astype(int)
        toll_here, goals, ways = toll[:, here[0], here[1]], list(goals), []
        waits = [0, *(2**k for k in range(math.ceil(math.log2(len(danger)))))]
        waits = [wait for wait in waits if not wait or waited + wait * period <= self.patience]
        for wait in waits if goals and danger.any() else waits[:1]:
            on_arrival = toll[(wait + steps_away - 1).clip(0, len(danger) - 1), x, y]
            on_arrival[here] = 0
            feared = World(world.water, {}, world.cost + on_arrival, lasting=False)
            waiting = wait * world.cost[here] + toll_here[:wait].sum()
            for goal in goals:
                cell = cell_at(goal)
                cost = waiting + feared.travel_cost(cell)[here] / speed + on_arrival[cell]
                carefree = world.travel_cost(cell)[here] / speed
                ways.append(
                    Way(
                        goal,
                        wait * period,
                        feared,
                        cost,
                        cost - carefree > _WORTH_TURNING,
                    )
                )
        if not goals:
            costs = feared.travel_cost(here) / speed + toll.sum(axis=0)
            refuge = world.cell(int(costs.argmin()))
            gain = costs[here] - costs[refuge]
            return Way(refuge, 0, feared, costs[refuge], gain > _WORTH_TURNING)
        return min(ways, key=lambda way: round(way.cost, 6))


@dataclass
class _Notes:
    goal: Point | None
    way: Way | None = None
    since: int = 0
    waited: float = 0.0
    commitment: Commitment | None = None


class Evade(Evasion, Policy, name="evade", reacts=True, random=False):
    """Steer round where the other side is believed to be, or wait for it to pass."""

    sides: ClassVar[tuple[str, ...]] = ("targets",)

    def decide(self, view: View, rng: Generator) -> Decision | None:
        if not view.beliefs:
            return None
        notes: _Notes = view.memory.setdefault("evasion", _Notes(view.goal))
        self._think(view, notes)
        if (way := notes.way) is None:
            return None
        waits = min(max(notes.since + way.wait - view.step, 0), 1)
        notes.waited += waits
        reason = "waiting for the danger to pass" if waits else "steering round the danger"
        path = [view.position] if waits == 1 else [view.position, way.goal]
        return Decision(path, reason, due=[waits], chart=way.chart)

    def _think(self, view: View, notes: _Notes) -> None:
        has_new_goal, notes.goal = view.goal != notes.goal, view.goal
        shift = shift_of(
            part for belief in view.beliefs.values() for part in belief.at(view.step - 1)
        )
        if not has_new_goal and notes.commitment and notes.commitment.holds(shift, view.step):
            return
        until = view.step + view.world.steps_in(_RETHINK_TIME)
        notes.since, notes.commitment = view.step, Commitment(shift, _RETHINK_SHIFT, until)
        danger = self.danger(view.beliefs, view.opponents, view.step)
        goals = filter(None, [view.goal])
        way = self.best_way(danger, view.kinematics, view.position, goals, notes.waited)
        if notes.way or way.pressing or view.is_diverted:
            notes.way = way
