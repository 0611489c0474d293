"""How an agent's move is settled: by the first of its policies that decides, and by its fuel."""

import copy
import dataclasses
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from numpy.random import Generator

from mtd_abm.behaviours.base import NO_CHANCE, Decision
from mtd_abm.behaviours.view import Chase, Unassigned, View
from mtd_abm.core.errors import PartError
from mtd_abm.environment.course import Course
from mtd_abm.sensing import Observation


class Move(NamedTuple):
    decision: Decision
    look: Observation


def decided(view: View, rng: Generator) -> tuple[Decision | None, bool]:
    """The first decision that its rules and then its policy make, and whether a rule made it."""
    own = view.policy
    for policy in (*view.platform.rules, own):
        view.policy = policy
        decision = policy.decide(view, NO_CHANCE if policy.random is False else rng)
        view.policy = own
        if decision is not None:
            if not isinstance(decision, Decision):
                raise PartError(
                    f"{policy.title()} should give {view.name} a Decision or None, not "
                    f"{decision!r:.60}"
                )
            return decision, policy is not own
    return None, False


def next_move(view: View, rng: Generator) -> Move:
    decision, by_rule = decided(view, rng)
    course = view.course_of(decision := decision or Decision())
    if by_rule:  # those waypoints weren't the policy's
        course = course._replace(passed=0)
    return within_fuel(view, decision, course)


def within_fuel(view: View, decision: Decision, course: Course) -> Move:
    """The move along a course, unless it has to turn back."""
    zone = view.platform.intercept_zone
    if (fuel := view.fuel) is None:
        return Move(
            decision, Observation(view.step, view.name, course, view.footprint, intercept_zone=zone)
        )
    flown, blind, left = fuel.flown(course, view.kinematics, decision.is_for_a_look)
    if flown is not course:
        reason = "refuelling" if len(flown.points) == 1 else "returning to base for fuel"
        decision = Decision([fuel.base], reason, direct=True)
    footprint = view.footprint.blind if blind else view.footprint
    return Move(
        decision,
        Observation(view.step, view.name, flown, footprint, intercept_zone=zone, fuel=left),
    )


def joint_moves(
    views: Sequence[View], rngs: Sequence[Generator], unassigned: Unassigned
) -> list[Move]:
    """Each in turn, knowing the looks given to those before."""
    # A planner rehearses a fixed team-mate's route, and needs its notes as they are now.
    team = [
        dataclasses.replace(view, memory=dict(view.memory)) if view.is_fixed else view
        for view in views
    ]
    moves: list[Move] = []
    chased: list[Chase] = []
    for view, rng in zip(views, rngs, strict=True):
        if moves:
            unassigned.looks.append(moves[-1].look)
            view.assigned, view.unassigned = list(unassigned.looks), unassigned
        view.team, view.chased = team if view.platform.reacts else (), chased
        moves.append(next_move(view, rng))
    unassigned.clear()
    return moves


def rehearsed(view: View) -> Iterator[Observation]:
    """The looks that a fixed policy will make from this step on. The searcher is left as it was."""
    view = dataclasses.replace(view, memory=copy.deepcopy(view.memory), _knowledge=None)
    while view.step <= view.last_step:
        yield (look := next_move(view, NO_CHANCE).look)
        view.step, view.position, view.passed = (
            view.step + 1,
            look.course.points[-1],
            look.course.passed,
        )
        view.kinematics, view.fuel = view.kinematics.steady.at(view.step), look.fuel
