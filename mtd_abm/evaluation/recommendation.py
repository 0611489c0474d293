"""Recommending tracks for a scenario, and saying how good they are."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field

from mtd_abm.behaviours import Rbe
from mtd_abm.behaviours.arbitration import rehearsed
from mtd_abm.behaviours.planner import DEFAULT_CAUTION, DEFAULT_EFFORT, Effort
from mtd_abm.core.arrays import Floats
from mtd_abm.core.display import Displayed
from mtd_abm.core.errors import InputError, unknown
from mtd_abm.core.progress import Progress, unwatched
from mtd_abm.core.saving import save
from mtd_abm.core.settings import Settings
from mtd_abm.core.units import PERIOD
from mtd_abm.core.validation import validating
from mtd_abm.environment.course import Timed, with_turns
from mtd_abm.environment.grid import Option
from mtd_abm.environment.places import Point
from mtd_abm.estimation import Assumptions, Judgement
from mtd_abm.estimation.fallbacks import Fallbacks
from mtd_abm.evaluation.evaluating import evaluate
from mtd_abm.evaluation.intervals import Figure
from mtd_abm.motion import Chain, Dynamics, Ensemble, Mass
from mtd_abm.planning.adversary import Adversary, Route
from mtd_abm.planning.bounds import upper_bound
from mtd_abm.planning.game import Game, Patrol
from mtd_abm.planning.graph import Objective, TimeExpandedGraph, check_graph, unrolled
from mtd_abm.planning.member import Member, Plan, looks_of
from mtd_abm.planning.mover import Mover
from mtd_abm.planning.orders import Frame, Orders, WeightedPlan
from mtd_abm.planning.solving import Problem, detections, solve
from mtd_abm.planning.tracks.game import SeaGame, reachable_share
from mtd_abm.planning.tracks.particles import Weighted
from mtd_abm.scenario.scenario import Scenario, loaded
from mtd_abm.sensing import Observation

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
    """Tracks for the searchers, and how good they are, as `plan` returns them.

    Args:
        scenario: What was planned for.
        belief: The agent whose assumptions it rests on; None for the targets' patterns of life.
        motions: How each target is assumed to move, by name.
        members: The searchers that were planned. The others keep to their fixed policies.
        plan: Where each of `members` is to go.
        positions: Where every searcher is at steps 0, 1, ...
        turns: The time and place of each searcher's turns within steps.
        detections: The chance of detection in each step from 1, under the belief.
        p_detect_in_truth: The chance of detection, given how the targets really move.
        bound: No fixed plan has a higher chance under the belief.
        rbe: What `rbe` would get with the same belief and starts, jointly tasked.
        worst_cases: For each target that steers, its best route if it knows the tracks.
        patrol: A random mix of plans, if one was asked for.
    """

    scenario: Scenario
    belief: str | None
    motions: dict[str, Dynamics]
    members: list[Member]
    plan: Plan
    positions: dict[str, list[Point]]
    turns: dict[str, list[Timed]]
    detections: Floats
    p_detect_in_truth: float
    bound: float | None
    rbe: Figure | None
    worst_cases: dict[str, WorstCase]
    patrol: Patrol | None

    @property
    def p_detect(self) -> float:
        return float(self.detections.sum())

    @property
    def paths(self) -> dict[str, list[Timed]]:
        """Each searcher's time, x and y at every step and every turn."""
        return {
            name: with_turns(points, self.turns[name]) for name, points in self.positions.items()
        }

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
            frame=Frame.of(self.scenario.world),
            starts={member.name: member.start for member in self.members},
            plans=tuple(
                WeightedPlan.from_plan(chance, dict(zip(names, plan, strict=True)))
                for chance, plan in plans
            ),
        )

    def save(self, path: str | Path, patrol: bool = False, overwrite: bool = False) -> None:
        text = json.dumps(self.orders(patrol).model_dump()) + "\n"
        save(path, text.encode(), overwrite)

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
        if searched := self.scenario.already_searched:
            result["already_searched"] = searched
        result["worst_case"] = {
            target: {"p_detect": chance, "departure": route.departure, "track": route.track}
            for target, (chance, route, _) in self.worst_cases.items()
        }
        if patrol := self.patrol:
            result["patrol"] = {
                **{
                    key: getattr(patrol, key)
                    for key in ("guarantee", "ceiling", "gap", "rounds", "proved")
                },
                "plans": self.orders(patrol=True).model_dump()["plans"],
                "routes": [
                    {"chance": chance, "track": route.track} for chance, route in patrol.routes
                ],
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
    """Plan jointly for every searcher whose policy isn't fixed, each from its likeliest start.

    Args:
        scenario: A `Scenario`, a file, or the name of a bundled one.
        belief: The agent whose assumptions to plan on. By default, the targets' patterns of life.
        objective: `detection` for the highest chance of it, or `time` for the least expected time.
        effort: How many fresh starts the search makes.
        patrol: Whether also to find a random mix of plans, which a target can't learn.
        rounds: The most rounds to spend on the patrol.
        progress: Is told how much is done, and how much there is.
    """
    scenario = loaded(scenario)
    with validating():
        _Request(objective=objective, effort=effort, rounds=rounds)
    compiled, steps = scenario.compiled, range(1, scenario.settings.steps + 1)
    assumptions_about = _believed(scenario, belief)
    motions = {name: assumptions.assumed for name, assumptions in assumptions_about.items()}
    starts = {
        name: max(spec.starts, key=lambda start: start.chance)
        for name, spec in compiled.searchers.items()
    }
    members, background = _team(scenario, {name: start.point for name, start in starts.items()})
    steered = {
        name: motion for name, motion in motions.items() if compiled.motion_of(motion).steers
    }
    if patrol and not (len(motions) == len(steered) == 1 and members):
        raise InputError(
            "a patrol needs one target, which steers, and a searcher whose policy is not fixed"
        )

    check_graph([(motion, motion.start()) for motion in motions.values()], steps)
    choices = {
        name: compiled.motion_of(motion).choices(motion.world)
        for name, motion in steered.items()
        if isinstance(motion, Chain)
    }
    check_graph([(chain, chain.start()) for chain in choices.values()], steps, whole=True)
    beliefs = [
        (assumptions.assumed, _by_worth(assumptions)) for assumptions in assumptions_about.values()
    ]
    goals = solve(Problem.of(beliefs, members, background, steps, objective, effort))
    looks = [*background, *looks_of(members, goals, steps)]
    chances = detections(motions.values(), looks, steps)
    actual = [spec.actual for spec in compiled.targets.values()]
    in_truth = chances if actual == list(motions.values()) else detections(actual, looks, steps)
    bound = (
        _bound(list(motions.values()), members, background, steps, float(chances.sum()))
        if members
        else None
    )
    games = {
        name: _game(choices.get(name), dynamics, members, background, steps)
        for name, dynamics in steered.items()
    }
    return Recommendation(
        scenario,
        belief,
        motions,
        members,
        goals,
        {
            name: [start.point, *(look.course.points[-1] for look in looks if look.source == name)]
            for name, start in starts.items()
        },
        {
            name: [
                turn
                for look in looks
                if look.source == name
                for turn in look.course.turns(look.step)
            ]
            for name in starts
        },
        chances,
        float(in_truth.sum()),
        bound,
        _what_rbe_gets(scenario, motions, starts, members) if members else None,
        {
            name: WorstCase(*game.worst_case(goals), game.may_outlast)
            for name, game in games.items()
        },
        next(iter(games.values())).patrol(goals, bound or 0.0, rounds, progress)
        if patrol
        else None,
    )


def _bound(
    motions: list[Dynamics],
    members: list[Member],
    background: list[Observation],
    steps: range,
    achieved: float,
) -> float:
    """For tracks, it is only the share that the searchers can get near at all."""
    if not (chains := [motion for motion in motions if isinstance(motion, Chain)]) or len(
        chains
    ) < len(motions):
        fresh = [motion.unseen_by_anyone() for motion in motions if isinstance(motion, Ensemble)]
        shares = (
            reachable_share(Weighted.of(ensemble, ensemble.start()), members, background, steps)
            for ensemble in fresh
        )
        return max((sum(shares) + len(chains)) / len(motions), achieved)
    futures = [unrolled(chain, chain.start(), 1, len(steps)) for chain in chains]
    graph = TimeExpandedGraph(futures, chains[0].world, "detection", len(steps))
    return upper_bound(
        graph, [Mover(graph, member) for member in members], graph.misses(background, 1), achieved
    )


def _game(
    choices: Chain | None,
    dynamics: Dynamics,
    members: list[Member],
    background: list[Observation],
    steps: range,
) -> Game | SeaGame:
    if isinstance(dynamics, Ensemble):
        return SeaGame(dynamics, members, background, steps)
    assert isinstance(dynamics, Chain)
    assert choices is not None
    return Game(
        Adversary(choices, dynamics, len(steps)),
        members,
        background,
        steps,
    )


def _believed(scenario: Scenario, agent: str | None) -> dict[str, Assumptions]:
    compiled = scenario.compiled
    if agent is None:
        return {
            name: Assumptions(
                name,
                spec.pattern,
                spec.pattern,
                Judgement(),
                Fallbacks(spec.settings.pattern, scenario.world),
            )
            for name, spec in compiled.targets.items()
        }
    ours = [
        name
        for name in (*compiled.searchers, *compiled.commands)
        if name not in compiled.targets_side
    ]
    if agent not in ours:
        raise InputError(unknown("searcher or command node", agent, ours))
    return (compiled.searchers.get(agent) or compiled.commands[agent]).assumptions_about


def _by_worth(assumptions: Assumptions) -> Mass:
    if not assumptions.judgement.values:
        return assumptions.prior().mass
    worth = assumptions.judgement.worth(assumptions.subject, assumptions.assumed.destinations)
    return assumptions.prior().by_worth(worth).mass


def _team(scenario: Scenario, starts: dict[str, Point]) -> tuple[list[Member], list[Observation]]:
    """The searchers to plan for, and the looks of those whose policies are fixed."""
    members, background = [], list[Observation]()
    for name, spec in scenario.compiled.searchers.items():
        policy, fuel = spec.settings.policy, spec.full_tank(starts[name])
        if spec.platform.is_fixed and policy.branches() == 1:
            background += rehearsed(spec.first_view(name, starts[name], scenario.settings.steps))
        else:
            caution = getattr(policy, "caution", DEFAULT_CAUTION) / scenario.world.steps_in(PERIOD)
            members.append(
                Member(name, spec.kinematics, spec.footprint, starts[name], 0, fuel, caution)
            )
    return members, background


def _what_rbe_gets(
    scenario: Scenario,
    motions: dict[str, Dynamics],
    starts: dict[str, Option],
    members: list[Member],
) -> Figure:
    targets = {
        name: {"pattern": scenario.compiled.motion_of(motion)} for name, motion in motions.items()
    }
    searchers: dict[str, Any] = {}
    for name, settings in scenario.settings.searchers.items():
        searchers[name] = settings.given() | {
            "start": starts[name].name if isinstance(settings.start, dict) else settings.start,
            "believes": {},
            "biases": {},
            "updaters": (),
            "standby": False,
        }
        if any(member.name == name for member in members) and not isinstance(settings.policy, Rbe):
            searchers[name]["policy"] = "rbe"
    node = {"(command)": {"members": list(searchers), "tasking": "joint"}}
    changes = {"targets": targets, "searchers": searchers, "commands": node, "reports": {}}
    rival = scenario.replace(
        changes
        | {"links": {}, "events": {}, "metrics": {}, "campaign": None, "stop_on": "detection"}
    )
    return evaluate(rival, runs=200, workers=1, map_escapes=False).p_detect
