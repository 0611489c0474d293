"""The Mesa model: one episode of one scenario."""

import copy
import inspect
import itertools
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar, Self

import mesa
import numpy as np
from mesa.experimental.continuous_space import ContinuousSpace

from mtd_abm.core.display import Displayed
from mtd_abm.core.errors import InputError, unknown
from mtd_abm.core.interrupt import check_for_stop
from mtd_abm.engine import pickling
from mtd_abm.engine.agent import Participant
from mtd_abm.engine.command import CommandNode
from mtd_abm.engine.experience import Experience
from mtd_abm.engine.interception import InterceptTruth
from mtd_abm.engine.opposition import Opposition
from mtd_abm.engine.sampled import SampledTruth
from mtd_abm.engine.script import Script
from mtd_abm.engine.searcher import Searcher
from mtd_abm.engine.side import Agent, Side
from mtd_abm.engine.streams import RandomStreams
from mtd_abm.engine.target import Decoy, Target
from mtd_abm.engine.trace import Choices, is_explained
from mtd_abm.engine.truth import Occurrence, Truth
from mtd_abm.environment.places import Cell
from mtd_abm.estimation import Assumptions, Belief, Estimate, EvidenceLog
from mtd_abm.motion import Dynamics, Motion
from mtd_abm.scenario.assumptions import are_same
from mtd_abm.scenario.events import Happening
from mtd_abm.scenario.scenario import Scenario, loaded
from mtd_abm.scenario.variants import as_meant, report_in

_UNRELIABLE_DELAY = 10
"""Beliefs keep checkpoints for evidence that is held up this long. Beyond it, they start over."""


class SearchModel(mesa.Model, Displayed):
    """One episode. Step it, or call `run_model()`. The seed and the run fix all that happens.

    In a campaign it is the last encounter: the earlier ones are played as it is built. A subclass
    passes its keywords on, and may name its own classes of agent.

    Args:
        scenario: A `Scenario`, a file, or the name of a bundled one.
        seed: Fixes every draw.
        run: Which of that seed's episodes it is.
        rng: In place of `seed`, as Mesa has it: a number or a NumPy generator.
        watched: Whether to note decisions and messages for a replay. It changes nothing else.
        truth: Evaluation passes its own, to carry distributions through the same steps.
        experience: What earlier encounters have taught.

    Attributes:
        now: The step, as Mesa's `steps` is.
        case: The scenario. (Mesa keeps the name `scenario` for itself.)
        current: The scenario as events have changed it.
        searchers: By name, with any that have left. So are `targets`, `decoys` and `commands`.
    """

    searcher_class: ClassVar[type[Searcher]] = Searcher
    target_class: ClassVar[type[Target]] = Target
    node_class: ClassVar[type[CommandNode]] = CommandNode

    def __init__(
        self,
        scenario: Scenario | str | Path,
        seed: int | None = None,
        run: int = 0,
        *,
        rng: Any = None,
        watched: bool = True,
        truth: Truth | None = None,
        experience: Experience | None = None,
    ) -> None:
        scenario, seed = loaded(scenario), _seed_from(seed, rng)
        self.experience = experience or self._earlier_encounters(scenario, seed, run)
        self.truth = truth or _sampled_truth(scenario, seed, run, self.experience)
        self.streams = self.truth.streams
        self._others: dict[mesa.Agent, None] = {}
        self._agents_so_far = 0
        super().__init__(rng=self.streams["model", "mesa", ""])
        self.case = self.current = scenario
        self.world, self.now, self.last_step = scenario.world, 0, scenario.settings.steps

        edges = [[-0.5, length - 0.5] for length in self.world.size]
        self.space = ContinuousSpace(
            edges, random=self.random, n_agents=len(scenario.compiled.agents) + 10
        )
        self.targets: dict[str, Target] = {}
        self.decoys: dict[str, Decoy] = {}
        self.searchers: dict[str, Searcher] = {}
        self.commands: dict[str, CommandNode] = {}
        self._priors: dict[Assumptions, Estimate] = {}
        self._motions: dict[Dynamics, Motion] = {}
        self._follows_messages = watched and is_explained(scenario)
        self.side = Side(self, self._follows_messages)
        self.opposition: Opposition | None = None
        """The targets' side, if it knows anything."""
        self._muster()
        for side, (name, report) in itertools.product(
            self.sides, scenario.compiled.reports.items()
        ):
            side.expect(name, report)

        self.choices = Choices() if watched else None
        self.first_modes = {
            name: np.sign(self.truth.modes(name)) for name in self.targets if watched
        }
        self.metric_notes: dict[str, dict[str, Any]] = {
            name: {} for name in scenario.settings.metrics
        }
        self._script, self._has_begun, self._events_seen = Script(), False, 0
        self._injected: list[str] = []

    @classmethod
    def playing(cls, scenario: Scenario, seed: int, run: int, **keywords: Any) -> "SearchModel":
        """An episode, of the subclass that the scenario was given if there is one."""
        kind = scenario.draft.model or cls
        if kind is SearchModel:
            return SearchModel(scenario, seed, run, **keywords)
        if not (isinstance(kind, type) and issubclass(kind, SearchModel)):
            raise InputError(f"a model should be a subclass of SearchModel, not {kind!r:.60}")
        advice = (
            f"{kind.__name__} should take the scenario and any keywords, and pass them on: "
            "super().__init__(scenario, **keywords)"
        )
        try:
            inspect.signature(kind).bind(scenario, seed=seed, run=run, **keywords)
        except TypeError:
            raise InputError(advice) from None
        model = kind(scenario, seed=seed, run=run, **keywords)
        if (model.streams.seed, model.streams.run) != (seed, run):
            raise InputError(advice)
        return model

    @property
    def running(self) -> bool:
        """Set it to False to end the episode, as if its steps had run out."""
        return self._running

    @running.setter
    def running(self, value: bool) -> None:
        self._running = value
        if not value:
            self.truth.close()

    def step(self) -> None:
        """One step. Once the episode is over, this does nothing."""
        if self._running:
            self.begin_step()
            self._finish_step()
        self.steps = self.now

    def begin_step(self) -> None:
        """The next step, up to when targets and searchers decide. `step` does the rest.

        Events happen, messages arrive, and nodes raise alerts and send orders.
        """
        if self._has_begun or not self._running:
            return
        check_for_stop()
        if self.case.settings.events:
            self._script.fire(self)
        self.now, self._has_begun = self.now + 1, True
        self.side.communicate()
        if self._counts_mail:
            self.truth.count_mail(self.side.transport.lost, self.side.dropped)
        if self.opposition:
            self.opposition.communicate()

    def _finish_step(self) -> None:
        for vessel in (*self.targets.values(), *self.decoys.values()):
            if vessel.status == "at_large":
                vessel.step()
            else:
                vessel.remove()
        searchers = [searcher for searcher in self.searchers.values() if searcher.is_present]
        for searcher in searchers:
            searcher.step()
        looks = self.truth.resolve(self.now, [searcher.look for searcher in searchers])
        for look in looks:
            self.side.share(look)
        events = self.truth.events
        news, self._events_seen = events[self._events_seen :], len(events)
        for event in news:
            if event.target and event.kind in self.truth.endings:
                (self.targets.get(event.target) or self.decoys[event.target]).finish(event)
        self._script.note(news, looks)
        if self.opposition:
            self.opposition.look()
        if self.choices is not None:
            self.choices.note(self)
        self._has_begun = False
        if not (self._running and self.truth.unfinished) or self.now == self.last_step:
            self.running = False
        for agent in [*self._others]:
            if agent in self._others:
                agent.step()
        for name, metric in self.case.settings.metrics.items():
            metric.watch(self, self.metric_notes[name])

    def _wrapped_step(self, *arguments: Any, **keywords: Any) -> None:
        """Mesa's, which moves its clock on."""
        if self._running:
            super()._wrapped_step(*arguments, **keywords)

    def register_agent(self, agent: mesa.Agent) -> None:
        super().register_agent(agent)  # type: ignore[no-untyped-call,unused-ignore]
        # Mesa 3.3 numbers agents through a table that would keep every model alive for good.
        getattr(mesa.Agent, "_ids", {}).pop(self, None)
        agent.unique_id = self._agents_so_far = self._agents_so_far + 1
        if not isinstance(agent, Participant):
            self._others[agent] = None

    def deregister_agent(self, agent: mesa.Agent) -> None:
        super().deregister_agent(agent)  # type: ignore[no-untyped-call,unused-ignore]
        self._others.pop(agent, None)

    def note_departure_of(self, agent: Participant) -> None:
        if getattr(agent, "status", "removed") == "removed":
            for side in self.sides:
                side.lose(agent.name)

    def change(self, changes: Mapping[str, Any]) -> None:
        """Change keys of this episode alone, from the next step on. A new name adds an agent.

        Args:
            changes: New values by dotted path, within agents, links and `world.hazards`.
        """
        self._check_between_steps("a change")
        for path in changes:
            if (name := str(path).partition(".")[2]) in self._named() and name not in self:
                raise InputError(f"'{name}' has left the episode; a new agent needs a new name")
        before, encounter = self.current, self.experience.encounter
        after = before.varied(as_meant(changes, before.settings, self.now + 1, encounter))
        if after is before:
            return
        self.current, self.world = after, after.world
        truth = self.truth
        assert isinstance(truth, SampledTruth)
        for name, spec in after.compiled.targets.items():
            for vessel, dynamics in {name: spec.actual_in(encounter), **spec.decoys}.items():
                runner = truth.runners.get(vessel)
                if runner is None or (
                    runner.status == "at_large"
                    and not are_same(
                        self.motion_of(runner.dynamics), after.compiled.motion_of(dynamics)
                    )
                ):
                    truth.launch(vessel, dynamics, self.now, None if vessel == name else name)
        self._muster()

    def _muster(self) -> None:
        """Bring the agents and their links into line with the current scenario."""
        compiled = self.current.compiled
        self._motions |= {dynamics: motion for motion, dynamics in compiled.motions}
        sections: list[tuple[dict[str, Any], Mapping[str, Any], Any]] = [
            (self.targets, compiled.targets, self.target_class),
            (self.searchers, compiled.searchers, self.searcher_class),
            (self.commands, compiled.commands, self.node_class),
        ]
        # An agent that thought again at any change on the other side would be acting on a secret.
        changed: set[str] = set()
        for agents, specs, kind in sections:
            for name, spec in specs.items():
                if (agent := agents.get(name)) is None:
                    agents[name] = kind(self, name, spec)
                    changed.add(name)
                elif agent.is_present:
                    if not self._is_unchanged(agent.spec, spec):
                        changed.add(name)
                        agent.assume(spec.assumptions_about)
                    agent.become(spec)
        for name, node in self.commands.items():
            if changed & {name, *node.spec.settings.members}:
                node.regroup()
        for name in (decoy for spec in compiled.targets.values() for decoy in spec.decoys):
            if name not in self.decoys:
                self.decoys[name] = Decoy(self, name)
        ours: dict[str, Agent] = {**self.searchers, **self.commands}
        theirs = {name: ours.pop(name) for name in self.commands if name in compiled.targets_side}
        self.side.enlist(ours, compiled.network)
        if isinstance(self.truth, SampledTruth) and any(
            target.beliefs for target in self.targets.values()
        ):
            self.opposition = self.opposition or Opposition(self, self._follows_messages)
        if self.opposition:
            self.opposition.enlist({**self.targets, **theirs}, compiled.targets_network)
        self._counts_mail = self.case.settings.memory is not None or not compiled.network.reliable

    def _is_unchanged(self, before: Any, after: Any) -> bool:
        """Whether an agent's own keys, and the other side's patterns, are as they were."""
        old, new = (
            {name: self.motion_of(held.pattern) for name, held in spec.assumptions_about.items()}
            for spec in (before, after)
        )
        return (
            are_same(before.settings, after.settings)
            and old.keys() == new.keys()
            and all(are_same(old[name], new[name]) for name in old)
        )

    def inject_report(self, name: str | None = None, **keys: Any) -> None:
        """Add a report to this episode alone. It is in time for the next step.

        Args:
            name: What the record calls it. By default, that is the name of the event that sends it.
            **keys: Those of any report, such as `to`, `about` and `says`.
        """
        self._check_between_steps("a report")
        spec = report_in(self.current, self.now + 1, keys)
        name = name or self._script.acting or "injected report"
        taken = {*self.case.compiled.reports, *self._injected, *self.current.compiled.agents}
        names = (name + f" {number}" * (number > 1) for number in itertools.count(1))
        self._injected.append(next(name for name in names if name not in taken))
        for side in self.sides:
            side.expect(self._injected[-1], spec)

    def _check_between_steps(self, what: str) -> None:
        if not self.running:
            raise InputError(
                f"the episode ended at step {self.now}; {what} has to come before that"
            )
        if self._has_begun:
            raise InputError(
                f"{what} has to come between two steps, and step {self.now} is under way"
            )

    def has_happened(self, happening: Happening, who: str | None = None) -> bool:
        """Whether there has been such a thing by the end of the last step.

        Args:
            happening: `contact`, `alert`, `departure`, `detection`, `interception` or `arrival`.
            who: Count only one that this agent had a part in.
        """
        if happening != "departure":
            return self._script.has_noted(happening, who)
        vessels = (
            self.targets.values()
            if who is None
            else [self.targets.get(who) or self.decoys.get(who)]
        )
        return any(vessel and vessel.runner.departs < self.now for vessel in vessels)

    def wind_down(self) -> None:
        """Once it is over, let the messages that are still under way arrive."""
        self.side.wind_down(self.current.compiled.network.longest_delay)
        if self.opposition:
            self.opposition.wind_down(self.current.compiled.targets_network.longest_delay)

    def new_belief(self, assumptions: Assumptions, log: EvidenceLog) -> Belief:
        """Beliefs with equal assumptions share their work for as long as their evidence agrees."""
        compiled = self.current.compiled
        network = (
            compiled.network
            if assumptions.subject in compiled.targets
            else compiled.targets_network
        )
        late = network.longest_delay * (1 + log.provisional) + _UNRELIABLE_DELAY * (
            not network.reliable
        )
        if assumptions not in self._priors:
            self._priors[assumptions] = assumptions.prior()
        prior = assumptions.prior() if log.provisional else self._priors[assumptions]
        return Belief(assumptions, prior, log, late + 3)

    def motion_of(self, dynamics: Dynamics) -> Motion:
        return self._motions[dynamics]

    @property
    def holders(self) -> list[Agent]:
        """Every agent that has beliefs."""
        return [agent for side in self.sides for agent in side.agents.values() if agent.beliefs]

    @property
    def sides(self) -> list[Side]:
        return [self.side, self.opposition] if self.opposition else [self.side]

    @property
    def events(self) -> list[Occurrence]:
        """Detections, interceptions, arrivals, alarms, alerts and the scenario's events so far."""
        return self.truth.events

    @property
    def outcome(self) -> str:
        """`running`; `detected`, `intercepted`, `arrived`, `timeout`, `false_alarm` or `mixed`.

        It is `removed` if every target was. A pass that carries the targets' distributions has no
        one outcome, and says `carried`.
        """
        if self.running:
            return "running"
        if not isinstance(self.truth, SampledTruth):
            return "carried"
        if self.truth.stopped_by_false_alarm:
            return "false_alarm"
        statuses = {target.status for target in self.targets.values()} - {"removed"} or {"removed"}
        if self.truth.stops_on_alarm and "detected" in statuses:
            return "detected"
        return statuses.pop().replace("at_large", "timeout") if len(statuses) == 1 else "mixed"

    @property
    def tracks(self) -> dict[str, list[Cell]]:
        """Each agent's cell at steps 0, 1, ... A track ends when its agent leaves."""
        agents = [*self.targets.values(), *self.decoys.values(), *self.searchers.values()]
        return {agent.name: agent.track for agent in agents if agent.positions}

    def _named(self) -> dict[str, Agent | Decoy]:
        return {**self.targets, **self.decoys, **self.searchers, **self.commands}

    def __contains__(self, name: str) -> bool:
        """Whether an agent of this name is in the episode now."""
        return name in (agents := self._named()) and agents[name].is_present

    def __getitem__(self, name: str) -> Any:
        """A target, a decoy, a searcher or a command node, by name."""
        if name not in (agents := self._named()):
            raise InputError(unknown("agent", name, agents))
        return agents[name]

    def dispose(self) -> None:
        """Free its memory now. Agents and their model refer to each other, which delays that."""
        for holder in (*self._named().values(), self.side, self.space, self):
            vars(holder).clear()

    def fork(self) -> Self:
        """A copy with the same past and the same luck to come, which goes on by itself."""
        return copy.deepcopy(self)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = memo[id(self)] = object.__new__(type(self))
        vars(twin).update(copy.deepcopy(vars(self), memo))
        pickling.mended(twin)
        return twin

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return pickling.loads, (pickling.dumps(self),)

    @classmethod
    def _earlier_encounters(cls, scenario: Scenario, seed: int, run: int) -> Experience:
        experience = Experience(scenario)
        while experience.encounters_left:
            model = cls.playing(scenario, seed, run, watched=False, experience=experience)
            model.run_model()
            experience.learn_from(model)
            model.dispose()
        return experience


def _seed_from(seed: int | None, rng: Any) -> int:
    if rng is None:
        return 0 if seed is None else seed
    if seed is not None:
        raise InputError("give a seed or an rng, not both")
    return int(
        rng if isinstance(rng, int | np.integer) else np.random.default_rng(rng).integers(2**63)
    )


def _sampled_truth(scenario: Scenario, seed: int, run: int, experience: Experience) -> SampledTruth:
    # Streams are counted back from the last encounter, so campaigns of any length share theirs.
    left = experience.encounters_left
    streams = RandomStreams(seed, run, *[f"{left} before the last"] * (left > 0))
    motions = {
        name: spec.actual_in(experience.encounter)
        for name, spec in scenario.compiled.targets.items()
    }
    kind = InterceptTruth if scenario.settings.stop_on.gives_contacts else SampledTruth
    return kind(scenario, streams, motions)
