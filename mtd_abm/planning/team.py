"""Plans as the rest of the program sees them: a cell to make for in each step."""

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from mtd_abm.core.arrays import Floats
from mtd_abm.environment.kinematics import Cruising
from mtd_abm.environment.places import Cell, Point
from mtd_abm.planning.graph import TimeExpandedGraph
from mtd_abm.planning.member import Goals, Member
from mtd_abm.planning.mover import Mover
from mtd_abm.planning.search import Search
from mtd_abm.sensing import Observation

_MOST_IMPROVISED_LOOKS = 3_000


def find_goals(
    graph: TimeExpandedGraph,
    members: Sequence[Member],
    background: Floats,
    effort: int,
    known: Iterable[Sequence[Goals]] = (),
    first_step: int = 1,
    hasty: bool = False,
) -> list[Goals]:
    """Each member's goals from when it is free. The search starts from `known` plans too.

    An effort of 0 makes a single start, however small the problem.
    """
    movers = [Mover(graph, member, first_step) for member in members]
    _schedule(graph, movers, members, background)
    seeds = [
        [mover.path_of(goals) for mover, goals in zip(movers, plan, strict=True)] for plan in known
    ]
    search = Search(graph, movers, background, hasty)
    paths = search.best_plan(search.starts_for(effort) if effort else 1, seeds)
    plan = [tuple(mover.goals(path)) for mover, path in zip(movers, paths, strict=True)]
    misses = [mover.misses(path) for mover, path in zip(movers, paths, strict=True)]
    for number, member in [*enumerate(members)] * min(effort, 2):
        if isinstance(member.kinematics, Cruising) and not movers[number].is_bound:
            others = math.prod(misses[:number] + misses[number + 1 :], start=background)
            options = [
                (plan[number], misses[number]),
                *_improvised(graph, member, others, misses[number]),
            ]
            plan[number], misses[number] = min(
                options, key=lambda option: graph.loss(others * option[1], graph.charges)
            )
    return plan


def _schedule(
    graph: TimeExpandedGraph, movers: list[Mover], members: Sequence[Member], misses: Floats
) -> None:
    """Each times its sorties for what those before it would leave."""
    for mover, member in zip(movers, members, strict=True):
        if member.fuel:
            mover.schedule(stakes := graph.stakes(misses, graph.charges)[1])
            misses = misses * mover.misses(mover.max_reward_path(stakes))


def _improvised(
    graph: TimeExpandedGraph, member: Member, others: Floats, planned: Floats
) -> Iterator[tuple[Goals, Floats]]:
    """Tracks chosen a step at a time, at full speed and free to turn between cells' centres.

    Where the belief is diffuse that is worth more than foresight. Each choice counts on some share
    of the planned looks still being made later.
    """
    if graph.steps * len(member.kinematics.reach(member.start).x) > _MOST_IMPROVISED_LOOKS:
        return
    for trust in (0.0, 0.5):
        position: Point = member.start
        goals, own, later = list[Cell](), np.ones(graph.size), 1 - trust * (1 - planned)
        for step in range(member.busy_for, graph.steps):
            later[: graph.first_node(step + 1)] = 1
            _, stakes = graph.stakes(others * own * later, graph.charges)
            reach = member.kinematics.reach(position)
            cells = [reach.cell(k) for k in range(len(reach.x))]
            looks = [
                Observation(
                    step,
                    member.name,
                    member.kinematics.sail(position, [cell], True),
                    member.footprint,
                )
                for cell in cells
            ]
            gains = [graph.gain(look, 0, stakes) for look in looks]
            if max(gains) <= 0 and not goals:  # nothing in sight, and it has no way to find it
                return
            goals.append(cells[choice := int(np.argmax(gains))])
            graph.weigh(looks[choice], 0, own)
            position = looks[choice].course.points[-1]
        yield tuple(goals), own
