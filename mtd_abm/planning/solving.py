"""From beliefs of either kind to a plan for a team."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from mtd_abm.core.arrays import Floats
from mtd_abm.environment.places import cell_at
from mtd_abm.motion import Dynamics, Ensemble, Mass
from mtd_abm.planning.deadline import Responder, in_time_for
from mtd_abm.planning.graph import Objective, TimeExpandedGraph, check_graph, unrolled
from mtd_abm.planning.member import Goals, Itinerary, Member, Plan, looks_of
from mtd_abm.planning.team import find_goals
from mtd_abm.planning.tracks.itineraries import find_itineraries
from mtd_abm.planning.tracks.particles import Weighted
from mtd_abm.sensing import Observation


class Problem(NamedTuple):
    """All that a plan depends on, in a form that can be looked up."""

    beliefs: tuple[tuple[Dynamics, int, bytes], ...]
    members: tuple[Member, ...]
    background: tuple[Observation, ...]
    """The looks that aren't the team's to choose."""
    steps: range
    objective: Objective
    effort: int
    earlier: tuple[Goals, ...] = ()
    """For each member, what is left of its last plan."""
    responders: tuple[Responder, ...] = ()

    @classmethod
    def of(
        cls,
        beliefs: Iterable[tuple[Dynamics, Mass]],
        members: Iterable[Member],
        background: Iterable[Observation],
        steps: range,
        objective: Objective,
        effort: int,
    ) -> "Problem":
        frozen = tuple((dynamics, mass.first, mass.values.tobytes()) for dynamics, mass in beliefs)
        return cls(frozen, tuple(members), tuple(background), steps, objective, effort)

    @property
    def masses(self) -> list[tuple[Dynamics, Mass]]:
        return [
            (dynamics, Mass(first, np.frombuffer(values), np.zeros(0), self.steps.start - 1))
            for dynamics, first, values in self.beliefs
        ]


def plans_freely(member: Member, beliefs: Iterable[Dynamics]) -> bool:
    """Whether it gets an itinerary. Otherwise it is planned from cell to cell."""
    return member.sails and all(isinstance(dynamics, Ensemble) for dynamics in beliefs)


def solve(problem: Problem) -> Plan:
    """Those that go from cell to cell are planned first, and the others round them."""
    members, masses = problem.members, problem.masses
    free = [
        k
        for k, member in enumerate(members)
        if plans_freely(member, (dynamics for dynamics, _ in masses))
    ]
    bound = [k for k in range(len(members)) if k not in free]
    plan: dict[int, Goals | Itinerary] = dict.fromkeys(range(len(members)), ())
    if bound and masses:
        plan |= zip(bound, _on_the_grid(problem, bound), strict=True)
    if free and masses:
        others = looks_of([members[k] for k in bound], tuple(plan[k] for k in bound), problem.steps)
        itineraries = find_itineraries(
            [
                Weighted.of(ensemble, mass)
                for ensemble, mass in masses
                if isinstance(ensemble, Ensemble)
            ],
            [members[k] for k in free],
            [*problem.background, *others],
            problem.steps,
            problem.objective,
            problem.effort,
            problem.responders,
        )
        plan |= {
            k: itinerary for k, itinerary in zip(free, itineraries, strict=True) if itinerary.points
        }
    return tuple(plan.values())


def _on_the_grid(problem: Problem, numbers: list[int]) -> list[Goals]:
    steps, effort = problem.steps, problem.effort
    members = [
        problem.members[k]._replace(start=cell_at(problem.members[k].start)) for k in numbers
    ]
    check_graph(problem.masses, steps)
    futures = [unrolled(*belief, steps.start, len(steps)) for belief in problem.masses]
    if not any(futures):
        return [()] * len(members)
    if problem.responders:
        futures = [in_time_for(future, problem.responders) for future in futures]
    graph = TimeExpandedGraph(futures, members[0].kinematics.world, problem.objective, len(steps))
    known = [[problem.earlier[k] for k in numbers]] if problem.earlier else []
    return find_goals(
        graph,
        members,
        graph.misses(problem.background, steps.start),
        effort,
        known,
        steps.start,
        effort == 0,
    )


def hazards(dynamics: Dynamics, mass: Mass, looks: Iterable[Observation], steps: range) -> Floats:
    """The chance that these looks detect in each step, given that none has before."""
    by_step: dict[int, list[Observation]] = {}
    for look in looks:
        by_step.setdefault(look.step, []).append(look)
    chances = np.zeros(len(steps))
    for number, step in enumerate(steps):
        mass, chances[number] = dynamics.advance(mass, step, by_step.get(step, ()))
        if not mass.normalise() or not len(mass.values):
            break
    return chances.clip(0, 1)


def detections(motions: Iterable[Dynamics], looks: Sequence[Observation], steps: range) -> Floats:
    """The chance of detection in each step, as a mean over the targets.

    Tracks are drawn afresh, since a plan does best on the very ones that it was made for.
    """
    fresh = [
        motion.unseen_by_anyone() if isinstance(motion, Ensemble) else motion for motion in motions
    ]
    chances = np.array([hazards(dynamics, dynamics.start(), looks, steps) for dynamics in fresh])
    unseen = np.cumprod(np.insert(1 - chances[:, :-1], 0, 1, axis=1), axis=1)
    return np.asarray((chances * unseen).mean(axis=0))
