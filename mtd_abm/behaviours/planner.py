"""The searcher that plans its whole horizon, alone or with the others that its node tasks."""

import itertools
from collections.abc import Iterator
from typing import Annotated, NamedTuple

import numpy as np
from numpy.random import Generator
from pydantic import Field

from mtd_abm.behaviours.approach import ALL_BUT_GONE
from mtd_abm.behaviours.arbitration import rehearsed
from mtd_abm.behaviours.base import Decision, Policy
from mtd_abm.behaviours.commitment import Commitment, shift_of
from mtd_abm.behaviours.view import View
from mtd_abm.core.arrays import Floats
from mtd_abm.core.caching import kept_by
from mtd_abm.core.settings import NUMERIC, Probability
from mtd_abm.core.units import PERIOD
from mtd_abm.environment.places import Cell, Point, cell_at
from mtd_abm.estimation import Estimate
from mtd_abm.motion import Dynamics
from mtd_abm.planning.graph import Objective
from mtd_abm.planning.member import Goals, Itinerary, Member, looks_along
from mtd_abm.planning.solving import Problem, hazards, plans_freely, solve
from mtd_abm.sensing import Observation

Effort = Annotated[int, Field(ge=0, le=1000), NUMERIC]
DEFAULT_EFFORT = 2
DEFAULT_CAUTION = 0.01
_LONGEST_LEG = 6


class _Order(NamedTuple):
    first_step: int
    goals: tuple[Point, ...]
    """Where it is to be after each step."""
    itinerary: Itinerary | None
    expected_shift: Floats
    """What the belief's shift will be as each step is decided, if nothing else is learned."""

    def commitment(self, step: int, tolerance: float) -> Commitment:
        return Commitment(float(self.expected_shift[step - self.first_step]), tolerance)

    def from_step(self, step: int) -> tuple[Point, ...]:
        return self.goals[step - self.first_step :] or self.goals[-1:]


class Planner(Policy, name="planner", reacts=True, random=False):
    """Plan every step to the end, and plan again when evidence changes the picture."""

    objective: Objective = "detection"
    """The best chance of `detection`, or the least `time`, where an escape costs every step."""
    effort: Effort = DEFAULT_EFFORT
    """How many fresh starts the search makes. Time grows in proportion; 0 makes a hasty one."""
    replan_after: Annotated[float, Field(gt=0), NUMERIC] = 0.2
    """Plan again once evidence that the plan didn't foresee has moved this much probability."""
    caution: Probability = DEFAULT_CAUTION
    """The chance of detection that it gives up to avoid a step in a hazard of cost 2; with real
    units, to avoid ten minutes there."""

    def decide(self, view: View, rng: Generator) -> Decision:
        order = _standing_order(view)
        team = [mate for mate in view.team if _plans_with(mate, view)] or [view]
        if order is None or not order.commitment(view.step, self.replan_after).holds(
            shift_of(_estimates(view))
        ):
            self._plan(team, [mate for mate in view.team if _counts_on(mate, view)])
        order, view.memory["followed"] = view.memory["order"], view.step
        reason, goals = f"following the plan of step {order.first_step}", order.from_step(view.step)
        path, due = order.itinerary.ahead(view.step) if order.itinerary else (goals[:1], ())
        return Decision(path, reason, direct=True, then=goals[1:] or goals, due=due)

    def _plan(self, team: list[View], others: list[View]) -> None:
        view = team[0]
        steps = range(view.step, view.last_step + 1)
        background = [look for mate in others for look in _foreseen_looks(mate)]
        beliefs = [
            (prospect.dynamics, prospect.mass)
            for prospect in view.prospects()
            if prospect.mass.present() >= ALL_BUT_GONE
        ]
        members, under_way, earlier = zip(
            *(_next_free(mate, [dynamics for dynamics, _ in beliefs]) for mate in team), strict=True
        )
        finishing = [
            look
            for mate, goals in zip(team, under_way, strict=True)
            for look in _looks_of(mate, goals, steps[: len(goals)])
        ]
        problem = Problem.of(
            beliefs, members, [*background, *finishing], steps, self.objective, self.effort
        )
        solved = _solve(problem._replace(earlier=earlier, responders=view.platform.responders))
        plan = [
            rest if isinstance(rest, Itinerary) else first + rest
            for first, rest in zip(under_way, solved, strict=True)
        ]
        background += [
            look for mate in view.team if _spots_for(mate, view) for look in _foreseen_looks(mate)
        ]
        for mate, goals in zip(team, plan, strict=True):
            background += _looks_of(mate, goals, steps)
        estimates = _estimates(view)
        shifts = sum(
            (
                hazards(estimate.dynamics, estimate.mass, background, steps)
                for estimate in estimates
                if estimate.mass.present() >= ALL_BUT_GONE
            ),
            np.zeros(len(steps)),
        )
        expected = np.cumsum([shift_of(estimates), *shifts])
        for mate, goals in zip(team, plan, strict=True):
            if isinstance(goals, Itinerary):
                places = mate.world.afloat(np.array(goals.at(steps)), mate.cell).tolist()
                mate.memory["order"] = _Order(view.step, tuple(map(tuple, places)), goals, expected)
            else:
                stays = mate.position if _member(mate).sails else mate.cell
                mate.memory["order"] = _Order(view.step, goals or (stays,), None, expected)


_solve = kept_by(lambda problem: problem.members[0].footprint, 128)(solve)
"""The same question always gets the same plan, so episodes needn't each work it out."""


def _standing_order(view: View) -> _Order | None:
    """Its plan, unless something else, such as a chase, has been steering it since."""
    order: _Order | None = view.memory.get("order")
    followed = order and max(order.first_step - 1, view.memory.get("followed", 0)) >= view.step - 1
    return order if followed else None


def _plans_with(mate: View, view: View) -> bool:
    """Planners that share their beliefs and their part make one plan. Others plan in turn."""
    alike = (
        bool(mate.platform.intercept_zone) == bool(view.platform.intercept_zone)
        and not mate.standing_by
    )
    return isinstance(mate.policy, Planner) and alike and mate.beliefs == view.beliefs


def _spots_for(mate: View, view: View) -> bool:
    return bool(view.platform.intercept_zone) and not mate.platform.intercept_zone


def _counts_on(mate: View, view: View) -> bool:
    """A boat can't leave an area to an aircraft, since the aircraft would stop nothing there."""
    return not (_plans_with(mate, view) or _spots_for(mate, view))


def _estimates(view: View) -> list[Estimate]:
    return [part for belief in view.beliefs.values() for part in belief.at(view.step - 1)]


def _member(view: View) -> Member:
    caution = view.policy.caution if isinstance(view.policy, Planner) else 0.0
    caution /= view.world.steps_in(PERIOD)
    sector = view.duty and view.duty.sector
    return Member(
        view.name,
        view.kinematics.steady,
        view.footprint,
        view.position,
        0,
        view.fuel,
        caution,
        sector,
    )


def _looks_of(view: View, goals: Goals | Itinerary, steps: range) -> Iterator[Observation]:
    return looks_along(_member(view), view.position, goals, steps)


def _next_free(view: View, beliefs: list[Dynamics]) -> tuple[Member, Goals, Goals]:
    """Where it is next at a cell's centre, its goals until then, and those that it had after."""
    if plans_freely(_member(view), beliefs):
        return _member(view), (), ()
    order = _standing_order(view)
    goals = tuple(map(cell_at, order.from_step(view.step))) if order else ()
    # It finishes a leg that is nearly over, and otherwise makes for the middle of its own cell.
    for first in (goals[:_LONGEST_LEG], itertools.repeat(view.cell)):
        position, taken = view.cell if _member(view).jumps else view.position, list[Cell]()
        for goal in first:
            if position == cell_at(position):
                break
            position = view.kinematics.sail(position, [goal], direct=True).points[-1]
            taken.append(goal)
        if position == (start := cell_at(position)):
            break
    fuel = view.fuel and view.fuel._replace(left=view.fuel.left - len(taken))
    member = _member(view)._replace(start=start, busy_for=len(taken), fuel=fuel)
    return member, tuple(taken), goals[len(taken) :]


def _foreseen_looks(view: View) -> Iterator[Observation]:
    """The looks still to come from a team-mate with a plan of its own or a fixed policy."""
    if order := view.memory.get("order"):
        yield from _looks_of(
            view,
            order.itinerary or order.from_step(view.step),
            range(view.step, view.last_step + 1),
        )
    elif view.is_fixed:
        yield from rehearsed(view)
