"""Recommending tracks for a scenario, and saying how good they are."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field

from mtd_abm.behaviours import Rbe
from mtd_abm.behaviours.conduct import rehearsed
from mtd_abm.behaviours.planner import DEFAULT_CAUTION, DEFAULT_EFFORT, Effort
from mtd_abm.core.arrays import Floats
from mtd_abm.core.display import Displayed
from mtd_abm.core.errors import InputError, unknown
from mtd_abm.core.progress import Progress, unwatched
from mtd_abm.core.settings import Settings
from mtd_abm.core.validation import validating
from mtd_abm.environment.course import Timed, with_turns
from mtd_abm.environment.places import Cell, Point
from mtd_abm.estimation import Judgement, Premise
from mtd_abm.motion import Chain, Mass
from mtd_abm.planning.adversary import Adversary, Route
from mtd_abm.planning.bounds import upper_bound
from mtd_abm.planning.game import Game, Patrol, Plan
from mtd_abm.planning.member import Member, looks_along
from mtd_abm.planning.mover import Mover
from mtd_abm.planning.orders import Orders, WeightedPlan
from mtd_abm.planning.team import detections, find_goals
from mtd_abm.planning.timeline import Objective, Timeline, unrolled
from mtd_abm.scenario.scenario import Scenario, loaded
from mtd_abm.sensing import Look
from mtd_abm.studies.evaluation import evaluate
from mtd_abm.studies.intervals import Figure

_TIGHT = 0.9
"""A plan that reaches this share of the bound is surely near the best. Below it, we can't tell."""


class _Request(Settings):
    objective: Objective
    effort: Effort
    rounds: Annotated[int, Field(ge=1, le=10_000)] | None


class WorstCase(NamedTuple):
    p_detect: float
    route: Route
    may_outlast: bool
    """Whether the steps are so few that the target needn't arrive."""


@dataclass(frozen=True, repr=False)
class Recommendation(Displayed):
    scenario: Scenario
    belief: str | None
    """The agent whose assumptions it rests on; None for the targets' patterns of life."""
    chains: dict[str, Chain]
    members: list[Member]
    """The searchers that were planned. The others keep to their fixed policies."""
    plan: Plan
    positions: dict[str, list[Point]]
    """Where every searcher is at steps 0, 1, ..."""
    turns: dict[str, list[Timed]]
    detections: Floats
    """The chance of detection in each step from 1, under the belief."""
    p_detect_in_truth: float
    bound: float | None
    """No fixed plan has a higher chance under the belief."""
    rbe: Figure | None
    """What `rbe` would get with the same belief and starts, jointly tasked."""
    worst_cases: dict[str, WorstCase]
    patrol: Patrol | None

    @property
    def p_detect(self) -> float:
        return float(self.detections.sum())

    @property
    def paths(self) -> dict[str, list[Timed]]:
        """Each searcher's time, x and y at every step and every turn."""
        return {name: with_turns(it, self.turns[name]) for name, it in self.positions.items()}

    @property
    def expected_time(self) -> float:
        """The mean step of detection, with an escape charged the whole horizon."""
        horizon = len(self.detections)
        return horizon - float(self.detections @ np.arange(horizon)[::-1])

    @property
    def bound_is_loose(self) -> bool:
        return self.bound is not None and self.p_detect < _TIGHT * self.bound

    def orders(self, patrol: bool = False) -> Orders:
        """The plan, or the patrol's mix, as the policy `follow` reads it."""
        if patrol and self.patrol is None:
            raise InputError("no patrol was asked for")
        names = [member.name for member in self.members]
        plans = self.patrol.plans if patrol and self.patrol else [(1.0, self.plan)]
        return Orders(
            starts={member.name: member.start for member in self.members},
            plans=tuple(
                WeightedPlan(chance=it, goals=dict(zip(names, plan, strict=True)))
                for it, plan in plans
            ),
        )

    def save(self, path: str | Path, patrol: bool = False, overwrite: bool = False) -> None:
        text = json.dumps(self.orders(patrol).model_dump()) + "\n"
        with Path(path).open("w" if overwrite else "x", encoding="utf-8") as file:
            file.write(text)

    def to_dict(self) -> dict[str, Any]:
        """What `mtd-abm plan --json` prints."""
        plain = (
            "belief",
            "p_detect",
            "expected_time",
            "p_detect_in_truth",
            "bound",
            "bound_is_loose",
        )
        result = {"scenario": self.scenario.name, **{key: getattr(self, key) for key in plain}}
        result["rbe"] = self.rbe and self.rbe._asdict()
        result["tracks"] = self.positions
        result["worst_case"] = {
            target: {"p_detect": chance, "departure": route.departure, "track": route.track}
            for target, (chance, route, _) in self.worst_cases.items()
        }
        if patrol := self.patrol:
            result["patrol"] = {
                **{key: getattr(patrol, key) for key in ("guarantee", "ceiling", "gap", "rounds")},
                "plans": self.orders(patrol=True).model_dump()["plans"],
                "routes": [{"chance": it, "track": route.track} for it, route in patrol.routes],
            }
        return result

    def __repr__(self) -> str:
        return f"<Recommendation for {self.scenario.name}: p_detect {self.p_detect:.3f}>"


def plan(
    scenario: Scenario | str | Path,
    *,
    belief: str | None = None,
    objective: Objective = "detection",
    effort: int = DEFAULT_EFFORT,
    patrol: bool = False,
    rounds: int | None = None,
    progress: Progress = unwatched,
) -> Recommendation:
    """Plan jointly for every searcher whose policy isn't fixed, each from its likeliest start."""
    scenario = loaded(scenario)
    with validating():
        _Request(objective=objective, effort=effort, rounds=rounds)
    cast, steps = scenario.cast, range(1, scenario.settings.steps + 1)
    premises = _believed(scenario, belief)
    chains = {name: premise.assumed for name, premise in premises.items()}
    starts = {
        name: max(role.starts, key=lambda it: it.chance).cell
        for name, role in cast.searchers.items()
    }
    members, background = _team(scenario, starts)
    steered = {name: chain for name, chain in chains.items() if cast.motion_of(chain).steers}
    if patrol and not (len(chains) == len(steered) == 1 and members):
        raise InputError(
            "a patrol needs one target, which steers, and a searcher whose policy is not fixed"
        )

    goals: Plan = ()
    if members:
        futures = [unrolled(chain, chain.start(), 1, len(steps)) for chain in chains.values()]
        line = Timeline(futures, scenario.world, objective, len(steps))
        valued = line
        if any(it.judgement.values for it in premises.values()):
            futures = [
                unrolled(it.assumed, _by_worth(it), 1, len(steps)) for it in premises.values()
            ]
            valued = Timeline(futures, scenario.world, objective, len(steps))
        goals = tuple(
            find_goals(valued, members, valued.misses(background, 1), effort, hasty=effort == 0)
        )
    looks = list(background)
    for member, its_goals in zip(members, goals, strict=True):
        looks += looks_along(member, member.start, its_goals, steps)
    chances, bound = detections(chains.values(), looks, steps), None
    if members:
        movers = [Mover(line, member) for member in members]
        bound = upper_bound(line, movers, line.misses(background, 1), float(chances.sum()))

    games = {
        name: Game(Adversary(cast.motion_of(chain), chain, len(steps)), members, background, steps)
        for name, chain in steered.items()
    }
    return Recommendation(
        scenario,
        belief,
        chains,
        members,
        goals,
        {
            name: [
                cast.searchers[name].exactly(start)
                if all(it.name != name for it in members)
                else start,
                *(it.course.points[-1] for it in looks if it.source == name),
            ]
            for name, start in starts.items()
        },
        {
            name: [turn for it in looks if it.source == name for turn in it.course.turns(it.step)]
            for name in starts
        },
        chances,
        float(detections((role.actual for role in cast.targets.values()), looks, steps).sum()),
        bound,
        _what_rbe_gets(scenario, chains, starts, members) if members else None,
        {
            name: WorstCase(*game.worst_case(goals), game.adversary.may_outlast)
            for name, game in games.items()
        },
        next(iter(games.values())).patrol(goals, bound or 0.0, rounds, progress)
        if patrol
        else None,
    )


def _believed(scenario: Scenario, agent: str | None) -> dict[str, Premise]:
    cast = scenario.cast
    if agent is None:
        return {
            name: Premise(name, it.pattern, it.pattern, Judgement())
            for name, it in cast.targets.items()
        }
    ours = [name for name in (*cast.searchers, *cast.commands) if name not in cast.targets_side]
    if agent not in ours:
        raise InputError(unknown("searcher or command node", agent, ours))
    return (cast.searchers.get(agent) or cast.commands[agent]).premises


def _by_worth(premise: Premise) -> Mass:
    worth = premise.judgement.worth(premise.subject, premise.assumed.destinations)
    return premise.prior().by_worth(worth).mass


def _team(scenario: Scenario, starts: dict[str, Cell]) -> tuple[list[Member], list[Look]]:
    """The searchers to plan for, and the looks of those whose policies are fixed."""
    members, background = [], list[Look]()
    for name, role in scenario.cast.searchers.items():
        policy, fuel = role.settings.policy, role.full_tank(starts[name])
        if policy.fixed() and policy.branches() == 1:
            background += rehearsed(role.first_view(name, starts[name], scenario.settings.steps))
        else:
            caution = getattr(policy, "caution", DEFAULT_CAUTION)
            members.append(Member(name, role.helm, role.optics, starts[name], 0, fuel, caution))
    return members, background


def _what_rbe_gets(
    scenario: Scenario, chains: dict[str, Chain], starts: dict[str, Cell], members: list[Member]
) -> Figure:
    targets = {name: {"pattern": scenario.cast.motion_of(chain)} for name, chain in chains.items()}
    searchers = {}
    for name, settings in scenario.settings.searchers.items():
        searchers[name] = settings.given() | {
            "start": starts[name],
            "believes": {},
            "biases": {},
            "standby": False,
        }
        if any(it.name == name for it in members) and not isinstance(settings.policy, Rbe):
            searchers[name]["policy"] = "rbe"
    node = {"(command)": {"members": list(searchers), "tasking": "joint"}}
    changes = {"targets": targets, "searchers": searchers, "commands": node, "reports": {}}
    rival = scenario.replace(changes | {"links": {}, "campaign": None, "stop_on": "detection"})
    return evaluate(rival, runs=200, workers=1, map_escapes=False).p_detect
