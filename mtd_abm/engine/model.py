"""The Mesa model: one episode of one scenario."""

import copy
import itertools
from pathlib import Path
from typing import Any

import mesa
from mesa.experimental.continuous_space import ContinuousSpace

from mtd_abm.core.display import Displayed
from mtd_abm.core.errors import InputError, unknown
from mtd_abm.core.interrupt import check_for_stop
from mtd_abm.core.units import reading_with
from mtd_abm.core.validation import validating
from mtd_abm.engine.command import CommandNode
from mtd_abm.engine.experience import Experience
from mtd_abm.engine.interception import InterceptTruth
from mtd_abm.engine.opposition import Opposition
from mtd_abm.engine.sampled import SampledTruth
from mtd_abm.engine.searcher import Searcher
from mtd_abm.engine.side import Agent, Side
from mtd_abm.engine.streams import RandomStreams
from mtd_abm.engine.target import Decoy, Target
from mtd_abm.engine.truth import Occurrence, Truth
from mtd_abm.environment.places import Cell
from mtd_abm.estimation import Assumptions, Belief, Estimate, EvidenceLog
from mtd_abm.scenario.report_specs import report_spec
from mtd_abm.scenario.scenario import Scenario, loaded
from mtd_abm.scenario.settings import ReportSettings

_UNRELIABLE_DELAY = 10
"""Beliefs keep checkpoints for evidence that is held up this long. Beyond it, they start over."""


class SearchModel(mesa.Model, Displayed):
    """Step it, or call `run_model()`. The seed and the run's number fix everything that happens.

    In a campaign it is the last encounter: the earlier ones are played as it is built. A `watched`
    model keeps every message's passage. Evaluation passes its own `truth`, to carry the targets'
    distributions through the same steps.
    """

    def __init__(
        self,
        scenario: Scenario | str | Path,
        seed: int = 0,
        run: int = 0,
        *,
        watched: bool = False,
        truth: Truth | None = None,
        experience: Experience | None = None,
    ) -> None:
        scenario = loaded(scenario)
        self.experience = experience or _earlier_encounters(scenario, seed, run)
        self.truth = truth or _sampled_truth(scenario, seed, run, self.experience)
        self.streams = self.truth.streams
        super().__init__(rng=self.streams["model", "mesa", ""])
        self.case = scenario
        """The scenario. (Mesa keeps the name `scenario` for itself.)"""
        self.world = scenario.world
        self.now = 0
        self.last_step = scenario.settings.steps

        compiled = scenario.compiled
        decoys = [name for spec in compiled.targets.values() for name in spec.decoys]
        edges = [[-0.5, length - 0.5] for length in self.world.size]
        room = len(compiled.targets) + len(decoys) + len(compiled.searchers) + 10
        self.space = ContinuousSpace(edges, random=self.random, n_agents=room)
        self._priors: dict[Assumptions, Estimate] = {}
        self.searchers_footprints = {
            name: spec.footprint for name, spec in compiled.searchers.items()
        }
        self.targets = {name: Target(self, name, spec) for name, spec in compiled.targets.items()}
        self.decoys = {name: Decoy(self, name) for name in decoys}
        self.searchers = {
            name: Searcher(self, name, spec) for name, spec in compiled.searchers.items()
        }
        self.commands = {
            name: CommandNode(self, name, spec) for name, spec in compiled.commands.items()
        }
        # Mesa 3.3 would otherwise keep every model alive for good.
        getattr(mesa.Agent, "_ids", {}).pop(self, None)

        ours: dict[str, Agent] = {**self.searchers, **self.commands}
        theirs = {name: ours.pop(name) for name in self.commands if name in compiled.targets_side}
        self.side = Side(self, ours, compiled.network, watched)
        self.opposition: Opposition | None = None
        """The targets' side, if it knows anything."""
        if isinstance(self.truth, SampledTruth) and any(
            it.assumptions_about for it in compiled.targets.values()
        ):
            self.opposition = Opposition(
                self, {**self.targets, **theirs}, compiled.targets_network, watched
            )
        self._vessels = {**self.targets, **self.decoys}
        self._present = list(self._vessels.values())
        self._steering = [it.steering for it in self.commands.values() if it.steering]
        self._counts_mail = scenario.settings.memory is not None or not compiled.network.reliable
        self._events_seen = 0
        self._injected: list[str] = []

    def step(self) -> None:
        """One step. Once the episode is over, this does nothing."""
        if not self.running:
            return
        check_for_stop()
        self.now += 1
        self.side.communicate()
        if self._counts_mail:
            self.truth.count_mail(self.side.mail.lost, self.side.dropped)
        if self.opposition:
            self.opposition.communicate()
        self._move_targets()
        for steering in self._steering:
            steering.steer()
        looks = self.truth.resolve(self.now, [it.move() for it in self.searchers.values()])
        for look in looks:
            self.side.share(look)
        self._take_stock()
        if self.opposition:
            self.opposition.look()

    def _move_targets(self) -> None:
        for vessel in tuple(self._present):
            if vessel.status == "at_large":
                vessel.move()
            else:
                self._present.remove(vessel)
                vessel.remove()

    def _take_stock(self) -> None:
        for event in self.events[self._events_seen :]:
            self._events_seen += 1
            if event.target and event.kind in self.truth.endings:
                self._vessels[event.target].finish(event)
        if not self.truth.unfinished or self.now == self.last_step:
            self.running = False
            self.truth.close()

    def inject_report(self, name: str = "injected report", **keys: Any) -> None:
        """Add a report, by its keys, to this episode alone. It is in time for the next step."""
        case, compiled = self.case, self.case.compiled
        if not self.running:
            raise InputError(
                f"the episode ended at step {self.now}; a report has to come before that"
            )
        with validating(), reading_with(self.world.geo):
            report = ReportSettings.model_validate({"step": self.now + 1, **keys})
        if report.step - report.age <= self.now:
            raise InputError("should tell of the present or of later steps, not of earlier ones")
        question = report_spec(
            report, case.settings, self.world, compiled.targets, compiled.targets_side
        )
        if not any(it.name == report.to for it in self.holders):
            raise InputError(f"'{report.to}' has no beliefs; give it a 'sensor' or 'evades'", "to")
        taken = {*compiled.reports, *self._injected, *(it.name for it in self.holders)}
        self._injected.append(
            next(it for k in itertools.count(1) if (it := name + f" {k}" * (k > 1)) not in taken)
        )
        for side in self.sides:
            side.expect(self._injected[-1], question)

    def wind_down(self) -> None:
        """Once it is over, let the messages that are still under way arrive."""
        self.side.wind_down(self.case.compiled.network.longest_delay)
        if self.opposition:
            self.opposition.wind_down(self.case.compiled.targets_network.longest_delay)

    def new_belief(self, assumptions: Assumptions, log: EvidenceLog) -> Belief:
        """Beliefs with one premise start from one estimate, and share work while they agree."""
        compiled = self.case.compiled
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
        return Belief(
            assumptions,
            assumptions.prior() if log.provisional else self._priors[assumptions],
            log,
            late + 3,
        )

    @property
    def holders(self) -> list[Agent]:
        """Every agent that has beliefs."""
        return [agent for side in self.sides for agent in side.agents.values() if agent.beliefs]

    @property
    def sides(self) -> list[Side]:
        return [self.side, self.opposition] if self.opposition else [self.side]

    @property
    def events(self) -> list[Occurrence]:
        """Detections, interceptions, arrivals, alarms and alerts so far."""
        return self.truth.events

    @property
    def outcome(self) -> str:
        """`running`; `detected`, `intercepted`, `arrived`, `timeout`, `false_alarm` or `mixed`.

        A pass that carries the targets' distributions has no one outcome, and says `carried`.
        """
        if self.running:
            return "running"
        if not isinstance(self.truth, SampledTruth):
            return "carried"
        if self.truth.stopped_by_false_alarm:
            return "false_alarm"
        statuses = {target.status for target in self.targets.values()}
        if self.truth.stops_on_alarm and "detected" in statuses:
            return "detected"
        return statuses.pop().replace("at_large", "timeout") if len(statuses) == 1 else "mixed"

    @property
    def tracks(self) -> dict[str, list[Cell]]:
        """Each agent's cell at steps 0, 1, ... A target's track ends when it leaves."""
        agents = [*self._vessels.values(), *self.searchers.values()]
        return {agent.name: agent.track for agent in agents if agent.positions}

    def __getitem__(self, name: str) -> Agent | Decoy:
        agents: dict[str, Agent | Decoy] = {**self._vessels, **self.searchers, **self.commands}
        if name not in agents:
            raise InputError(unknown("agent", name, agents))
        return agents[name]

    def dispose(self) -> None:
        """Free its memory now. Agents and their model refer to each other, which delays that."""
        agents = *self._vessels.values(), *self.searchers.values(), *self.commands.values()
        for holder in (*agents, self.side, self.space, self):
            vars(holder).clear()

    def fork(self) -> "SearchModel":
        """A copy with the same past and the same luck to come, which goes on by itself."""
        twin = copy.deepcopy(self)
        # The copy has turned Mesa's view of the positions into an array of its own.
        space: Any = twin.space
        space.agent_positions = space._agent_positions[: len(space.agent_positions)]
        return twin


def _earlier_encounters(scenario: Scenario, seed: int, run: int) -> Experience:
    experience = Experience(scenario)
    while experience.encounters_left:
        model = SearchModel(scenario, seed, run, experience=experience)
        model.run_model()
        experience.learn_from(model)
        model.dispose()
    return experience


def _sampled_truth(scenario: Scenario, seed: int, run: int, experience: Experience) -> SampledTruth:
    # Luck is counted back from the last encounter, so campaigns of any length share theirs.
    left = experience.encounters_left
    streams = RandomStreams(seed, run, *[f"{left} before the last"] * (left > 0))
    motions = {
        name: it.actual_in(experience.encounter) for name, it in scenario.compiled.targets.items()
    }
    kind = InterceptTruth if scenario.settings.stop_on == "intercept" else SampledTruth
    return kind(scenario, streams, motions)
