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
    line: TimeExpandedGraph,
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
    movers = [Mover(line, member, first_step) for member in members]
    _schedule(line, movers, members, background)
    seeds = [[it.path_of(goals) for it, goals in zip(movers, plan, strict=True)] for plan in known]
    search = Search(line, movers, background, hasty)
    paths = search.best_plan(search.starts_for(effort) if effort else 1, seeds)
    plan = [tuple(mover.goals(path)) for mover, path in zip(movers, paths, strict=True)]
    misses = [mover.misses(path) for mover, path in zip(movers, paths, strict=True)]
    for number, member in [*enumerate(members)] * min(effort, 2):
        if isinstance(member.kinematics, Cruising) and not movers[number].is_bound:
            others = math.prod(misses[:number] + misses[number + 1 :], start=background)
            options = [
                (plan[number], misses[number]),
                *_improvised(line, member, others, misses[number]),
            ]
            plan[number], misses[number] = min(
                options, key=lambda it: line.loss(others * it[1], line.charges)
            )
    return plan


def _schedule(
    line: TimeExpandedGraph, movers: list[Mover], members: Sequence[Member], misses: Floats
) -> None:
    """Each times its sorties for what those before it would leave."""
    for mover, member in zip(movers, members, strict=True):
        if member.fuel:
            mover.schedule(stakes := line.stakes(misses, line.charges)[1])
            misses = misses * mover.misses(mover.max_reward_path(stakes))


def _improvised(
    line: TimeExpandedGraph, member: Member, others: Floats, planned: Floats
) -> Iterator[tuple[Goals, Floats]]:
    """Tracks chosen a step at a time, at full speed and free to turn between cells' centres.

    Where the belief is diffuse that is worth more than foresight. Each choice counts on some share
    of the planned looks still being made later.
    """
    if line.steps * len(member.kinematics.reach(member.start).x) > _MOST_IMPROVISED_LOOKS:
        return
    for trust in (0.0, 0.5):
        position: Point = member.start
        goals, own, later = list[Cell](), np.ones(line.size), 1 - trust * (1 - planned)
        for step in range(member.busy_for, line.steps):
            later[: line.first_node(step + 1)] = 1
            _, stakes = line.stakes(others * own * later, line.charges)
            reach = member.kinematics.reach(position)
            cells = [reach.cell(k) for k in range(len(reach.x))]
            looks = [
                Observation(
                    step,
                    member.name,
                    member.kinematics.sail(position, [it], True),
                    member.footprint,
                )
                for it in cells
            ]
            gains = [line.gain(look, 0, stakes) for look in looks]
            if max(gains) <= 0 and not goals:  # nothing in sight, and it has no way to find it
                return
            goals.append(cells[choice := int(np.argmax(gains))])
            line.weigh(looks[choice], 0, own)
            position = looks[choice].course.points[-1]
        yield tuple(goals), own
