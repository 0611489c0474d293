"""Targets, searchers and command nodes, as Mesa agents."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import mesa
import numpy as np
from mesa.experimental.continuous_space import ContinuousSpaceAgent

from mtd_abm.belief import Belief, EvidenceLog
from mtd_abm.belief.filter import Estimate
from mtd_abm.core.errors import InputError, unknown
from mtd_abm.motion import Chain
from mtd_abm.motion.chain import Clock
from mtd_abm.policies import Decision, View
from mtd_abm.policies.base import NO_CHANCE
from mtd_abm.scenario.cast import CommandRole, SearcherRole
from mtd_abm.sensors import Look
from mtd_abm.simulation.truth import Event
from mtd_abm.world.helm import Course
from mtd_abm.world.patch import Patch
from mtd_abm.world.places import Cell, Point, cell_at

if TYPE_CHECKING:
    from mtd_abm.simulation.model import SearchModel


class Placed(ContinuousSpaceAgent):
    """An agent in the model's space, which remembers where it has been."""

    model: "SearchModel"

    def __init__(self, model: "SearchModel", name: str) -> None:
        super().__init__(model.space, model)
        self.name = name
        self.positions: list[Point] = []
        """Where it was at steps 0, 1, ..."""
        self.position[:] = np.nan

    @property
    def cell(self) -> Cell:
        return cell_at(self.positions[-1])

    @property
    def track(self) -> list[Cell]:
        """Its cell at steps 0, 1, ..."""
        return [cell_at(position) for position in self.positions]

    def _go_to(self, position: Point) -> None:
        self.positions.append(position)
        self.position[:] = position  # a live view; the setter's check of the bounds is slow

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}>"


class Target(Placed):
    def __init__(self, model: "SearchModel", name: str) -> None:
        super().__init__(model, name)
        self.status = "at_large"
        """Then `detected` or `arrived`. It leaves the model as the next step begins."""
        self.move()

    def move(self) -> None:
        if cell := self.model.truth.move(self.name, self.model.now):
            self._go_to(cell)

    def finish(self, event: Event) -> None:
        """Stop where it happened, which for a fast target may be part-way through the step."""
        self.status = event.kind
        self.positions.pop()
        self._go_to(event.cell)


class Knowing:
    """An agent that holds evidence, and has a belief about each target."""

    model: "SearchModel"

    def _start_knowing(self, assumed: Mapping[str, Chain]) -> None:
        self.log = EvidenceLog()
        self._beliefs: dict[tuple[str, Chain], Belief] = {}
        self.beliefs = self._beliefs_assuming(assumed)

    def belief(self, target: str | None = None) -> Belief:
        """Its belief about a target, who needn't be named if there is only one."""
        if target is None and len(self.beliefs) == 1:
            (target,) = self.beliefs
        if target is None or target not in self.beliefs:
            raise InputError(unknown("target", target, self.beliefs))
        return self.beliefs[target]

    def _beliefs_assuming(self, assumed: Mapping[str, Chain]) -> dict[str, Belief]:
        """Beliefs from this agent's evidence and anyone's assumptions. Equal ones are shared."""
        cast = self.model.case.cast
        for target, chain in assumed.items():
            if (target, chain) not in self._beliefs:
                pattern, checkpoints = cast.targets[target].pattern, cast.network.longest_delay + 3
                prior = self.model.priors.setdefault(
                    (target, chain), Estimate(chain, chain.start())
                )
                self._beliefs[target, chain] = Belief(target, prior, pattern, self.log, checkpoints)
        return {target: self._beliefs[target, chain] for target, chain in assumed.items()}


class Searcher(Placed, Knowing):
    def __init__(self, model: "SearchModel", name: str, role: SearcherRole) -> None:
        super().__init__(model, name)
        self._start_knowing(role.assumed)
        self.role = role
        self.policy = role.settings.policy
        self.decision = Decision()
        """The latest, with its reason and the scores that were weighed."""
        chances = np.array([option.chance for option in role.starts])
        self._go_to(role.starts[model.luck.choose(chances, name, "start")].cell)
        self._look = Look(0, name, Course((self.cell,)), role.optics)
        self._memory: dict[str, Any] = {}
        self._draw = model.luck.shared
        draws = self.policy.random is not False
        self._rng = model.luck[name, "policy"] if draws else NO_CHANCE

    def view(self, beliefs: Mapping[str, Belief], log: EvidenceLog) -> View:
        """What its policy is shown, with the searcher's own knowledge or its command node's."""
        model, role = self.model, self.role
        return View(
            self.name,
            self.policy,
            model.now,
            model.last_step,
            self.positions[-1],
            role.helm,
            role.optics,
            self._draw,
            self._look.course.passed,
            self._memory,
            None if self.policy.reacts is False else (beliefs, log),
        )

    def decide(self, view: View) -> Look:
        """Set this step's course."""
        self.decision = self.policy.decide(view, self._rng)
        self._look = Look(view.step, self.name, view.course_of(self.decision), view.optics)
        return self._look

    def move(self) -> Look:
        """Follow this step's order, or with none its own judgement, looking on the way."""
        if self._look.step < self.model.now:
            self.decide(self.view(self.beliefs, self.log))
        self._go_to(self._look.course.points[-1])
        return self._look


class CommandNode(mesa.Agent, Knowing):
    model: "SearchModel"

    def __init__(self, model: "SearchModel", name: str, role: CommandRole) -> None:
        super().__init__(model)
        self.name = name
        self._start_knowing(role.assumed)
        settings = role.settings
        members = settings.members if settings.tasking == "joint" else ()
        tasked = [model.searchers[member] for member in members if member in model.searchers]
        own = settings.picture == "own"
        self._pictures = [
            (member, self.beliefs if own else self._beliefs_assuming(member.role.assumed))
            for member in tasked
        ]
        self._unassigned = Patch(0, 0, np.ones(model.world.size if len(tasked) > 1 else (0, 0)))

    def task(self) -> None:
        """Choose each member's move in turn, knowing the looks given to those before it."""
        views = [member.view(beliefs, self.log) for member, beliefs in self._pictures]
        # A planner rehearses a fixed team-mate's route, and needs its notes as they are now.
        team = [replace(it, memory=dict(it.memory)) if it.policy.fixed() else it for it in views]
        assigned: tuple[Look, ...] = ()
        misses: list[Patch] = []
        for (member, _), view in zip(self._pictures, views, strict=True):
            if assigned:
                misses += assigned[-1].misses(Clock())
                self._unassigned.multiply(misses[-1])
                view.assigned, view.unassigned = assigned, self._unassigned
            view.team = () if view.policy.reacts is False else team
            assigned += (member.decide(view),)
        for miss in misses:
            self._unassigned.fill(miss, 1)

    def __repr__(self) -> str:
        return f"<CommandNode {self.name}>"
