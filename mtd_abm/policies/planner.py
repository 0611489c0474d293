"""The searcher that plans its whole horizon, alone or with the others that its node tasks."""

import copy
import dataclasses
import functools
import itertools
from collections.abc import Iterator
from typing import Annotated, NamedTuple

import numpy as np
from numpy.random import Generator
from pydantic import Field

from mtd_abm.core.arrays import Floats
from mtd_abm.core.settings import NUMERIC
from mtd_abm.motion import Chain, Mass
from mtd_abm.planning.team import Goals, Member, find_goals, hazards, looks_along
from mtd_abm.planning.timeline import Objective, Timeline, unrolled
from mtd_abm.policies.approach import ALL_BUT_GONE
from mtd_abm.policies.base import NO_CHANCE, Decision, Policy
from mtd_abm.policies.view import View
from mtd_abm.sensors import Look
from mtd_abm.world.places import Cell, cell_at

Effort = Annotated[int, Field(ge=1, le=1000), NUMERIC]
DEFAULT_EFFORT = 2
_LONGEST_LEG = 6


class _Order(NamedTuple):
    first_step: int
    goals: Goals
    expected_shift: Floats
    """What the belief's shift will be as each step is decided, if nothing else is learned."""

    def from_step(self, step: int) -> Goals:
        return self.goals[step - self.first_step :] or self.goals[-1:]


class _Problem(NamedTuple):
    """All that a plan depends on, in a form that can be looked up."""

    objective: Objective
    effort: int
    steps: range
    beliefs: tuple[tuple[Chain, int, bytes], ...]
    members: tuple[Member, ...]
    background: tuple[Look, ...]
    earlier: tuple[Goals, ...]


class Planner(Policy, name="planner", reacts=True, random=False):
    """Plan every step to the end, and plan again when evidence changes the picture."""

    objective: Objective = "detection"
    """The best chance of `detection`, or the least `time`, where an escape costs every step."""
    effort: Effort = DEFAULT_EFFORT
    """How many fresh starts the search makes. Its time grows in proportion."""
    replan_after: Annotated[float, Field(gt=0), NUMERIC] = 0.2
    """Plan again once evidence that the plan didn't foresee has moved this much probability."""

    def decide(self, view: View, rng: Generator) -> Decision:
        team = [mate for mate in view.team if _plans_with(mate, view)] or [view]
        order: _Order | None = view.memory.get("order")
        if view is team[0] and (order is None or _surprise(view, order) > self.replan_after):
            self._plan(team, [mate for mate in view.team if not _plans_with(mate, view)])
        order = view.memory["order"]
        reason = f"following the plan of step {order.first_step}"
        return Decision(order.from_step(view.step)[:1], reason, direct=True)

    def _plan(self, team: list[View], others: list[View]) -> None:
        view = team[0]
        steps = range(view.step, view.last_step + 1)
        estimates = [belief.at(view.step - 1) for belief in view.beliefs.values()]
        left = [it for it in estimates if it.mass.present() >= ALL_BUT_GONE]
        background = [look for mate in others for look in _foreseen_looks(mate)]
        members, under_way, earlier = zip(*map(_next_free, team), strict=True)
        finishing = [
            look
            for mate, member, goals in zip(team, members, under_way, strict=True)
            for look in looks_along(member, mate.position, goals, steps[: len(goals)])
        ]
        beliefs = tuple((it.chain, it.mass.first, it.mass.values.tobytes()) for it in left)
        problem = _Problem(
            self.objective, self.effort, steps, beliefs, members, (*background, *finishing), earlier
        )
        plan = [first + rest for first, rest in zip(under_way, _solve(problem), strict=True)]

        for mate, member, goals in zip(team, members, plan, strict=True):
            background += looks_along(member, mate.position, goals, steps)
        shifts = sum(
            (hazards(it.chain, it.mass, background, steps) for it in left), np.zeros(len(steps))
        )
        expected = np.cumsum([sum(it.shift for it in estimates), *shifts])
        for mate, goals in zip(team, plan, strict=True):
            mate.memory["order"] = _Order(view.step, goals or (mate.cell,), expected)


@functools.lru_cache(maxsize=32)
def _solve(problem: _Problem) -> list[Goals]:
    """The same question always gets the same plan, so episodes needn't each work it out."""
    steps = problem.steps
    futures = [
        unrolled(chain, Mass(first, np.frombuffer(values), np.zeros(0)), steps.start, len(steps))
        for chain, first, values in problem.beliefs
    ]
    if not any(future.layers for future in futures):
        return [()] * len(problem.members)
    line = Timeline(futures, problem.members[0].helm.world, problem.objective, len(steps))
    background = line.misses(problem.background, steps.start)
    return find_goals(line, problem.members, background, problem.effort, [problem.earlier])


def _plans_with(mate: View, view: View) -> bool:
    """Planners that share their beliefs make one plan. Others plan in turn, in the node's order."""
    return isinstance(mate.policy, Planner) and mate.beliefs == view.beliefs


def _surprise(view: View, order: _Order) -> float:
    shift = sum(belief.at(view.step - 1).shift for belief in view.beliefs.values())
    return abs(shift - float(order.expected_shift[view.step - order.first_step]))


def _next_free(view: View) -> tuple[Member, Goals, Goals]:
    """Where it is next at a cell's centre, its goals until then, and those that it had after."""
    order: _Order | None = view.memory.get("order")
    goals = order.from_step(view.step) if order else ()
    # It finishes a leg that is nearly over, and otherwise makes for the middle of its own cell.
    for first in (goals[:_LONGEST_LEG], itertools.repeat(view.cell)):
        position, taken = view.position, list[Cell]()
        for goal in first:
            if position == cell_at(position):
                break
            position = view.helm.sail(position, [goal], direct=True).points[-1]
            taken.append(goal)
        if position == (start := cell_at(position)):
            break
    member = Member(view.name, view.helm, view.optics, start, len(taken))
    return member, tuple(taken), goals[len(taken) :]


def _foreseen_looks(view: View) -> Iterator[Look]:
    """The looks still to come from a team-mate with a plan of its own or a fixed policy."""
    if order := view.memory.get("order"):
        member = Member(view.name, view.helm, view.optics, view.cell)
        steps = range(view.step, view.last_step + 1)
        yield from looks_along(member, view.position, order.from_step(view.step), steps)
    elif view.policy.fixed():
        yield from rehearsed(view)


def rehearsed(view: View) -> Iterator[Look]:
    """The looks that a fixed policy will make from this step on. The searcher is left as it was."""
    view = dataclasses.replace(view, memory=copy.deepcopy(view.memory))
    while view.step <= view.last_step:
        course = view.course_of(view.policy.decide(view, NO_CHANCE))
        yield Look(view.step, view.name, course, view.optics)
        view.step, view.position, view.passed = view.step + 1, course.points[-1], course.passed
