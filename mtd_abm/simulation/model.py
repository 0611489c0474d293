"""The Mesa model: one episode of one scenario."""

import copy
from pathlib import Path
from typing import Any

import mesa
from mesa.experimental.continuous_space import ContinuousSpace

from mtd_abm.belief.filter import Estimate
from mtd_abm.comms import Mail
from mtd_abm.core.errors import InputError, unknown
from mtd_abm.motion import Chain
from mtd_abm.scenario.scenario import Scenario, loaded
from mtd_abm.simulation.agents import CommandNode, Searcher, Target
from mtd_abm.simulation.drawn import DrawnTruth
from mtd_abm.simulation.luck import Luck
from mtd_abm.simulation.reports import issue_report
from mtd_abm.simulation.truth import Event, Truth
from mtd_abm.world.places import Cell


class SearchModel(mesa.Model):
    """Step it, or call `run_model()`. The seed and the run's number fix everything that happens.

    Evaluation passes its own `truth`, to carry the targets' distributions through the same steps.
    """

    def __init__(
        self,
        scenario: Scenario | str | Path,
        seed: int = 0,
        run: int = 0,
        *,
        truth: Truth | None = None,
    ) -> None:
        scenario = loaded(scenario)
        self.truth = truth or DrawnTruth(scenario, Luck(seed, run))
        self.luck = self.truth.luck
        super().__init__(rng=self.luck["model", "mesa", ""])
        self.case = scenario
        """The scenario. (Mesa keeps the name `scenario` for itself.)"""
        self.world = scenario.world
        self.now = 0
        self.last_step = scenario.settings.steps

        cast = scenario.cast
        edges = [[-0.5, length - 0.5] for length in self.world.size]
        room = len(cast.targets) + len(cast.searchers) + 10
        self.space = ContinuousSpace(edges, random=self.random, n_agents=room)
        self.priors: dict[tuple[str, Chain], Estimate] = {}
        """For each target and assumption, the estimate that all such beliefs start from."""
        self.targets = {name: Target(self, name) for name in cast.targets}
        self.searchers = {name: Searcher(self, name, role) for name, role in cast.searchers.items()}
        self.commands = {
            name: CommandNode(self, name, role) for name, role in cast.commands.items()
        }
        # Mesa 3.3 would otherwise keep every model alive for good.
        getattr(mesa.Agent, "_ids", {}).pop(self, None)

        self._present = list(self.targets.values())
        self._listeners: dict[str, Searcher | CommandNode] = {**self.searchers, **self.commands}
        self._mail = Mail(cast.network)
        self._events_seen = 0

    def step(self) -> None:
        """One step. Once the episode is over, this does nothing."""
        if not self.running:
            return
        self.now += 1
        self._move_targets()
        self._deliver_messages()
        for node in self.commands.values():
            node.task()
        searchers = self.searchers.values()
        looks = self.truth.resolve(self.now, [searcher.move() for searcher in searchers])
        for look in looks:
            self.searchers[look.source].log.add([look])
            self._mail.send(look.source, look)
        self._take_stock()

    def _move_targets(self) -> None:
        for target in tuple(self._present):
            if target.status == "at_large":
                target.move()
            else:
                self._present.remove(target)
                target.remove()

    def _deliver_messages(self) -> None:
        for listener in self._listeners.values():
            listener.log.now = self.now
        for name, settings in self.case.settings.reports.items():
            if settings.step == self.now:
                report = issue_report(self.case, name, self.truth)
                self._listeners[settings.to].log.add([report])
                self._mail.send(settings.to, report)
        for receiver, pieces in self._mail.collect(self.now).items():
            self._listeners[receiver].log.add(pieces)

    def _take_stock(self) -> None:
        for event in self.events[self._events_seen :]:
            self._events_seen += 1
            if event.target:
                self.targets[event.target].finish(event)
        if not self.truth.unfinished or self.now == self.last_step:
            self.running = False
            self.truth.close()

    @property
    def events(self) -> list[Event]:
        """Detections, arrivals and false alarms so far."""
        return self.truth.events

    @property
    def outcome(self) -> str:
        """`running`, then `detected`, `arrived`, `timeout`, `false_alarm` or `mixed`.

        A pass that carries the targets' distributions has no one outcome, and says `carried`.
        """
        if self.running:
            return "running"
        if not isinstance(self.truth, DrawnTruth):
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
        agents = [*self.targets.values(), *self.searchers.values()]
        return {agent.name: agent.track for agent in agents if agent.positions}

    def __getitem__(self, name: str) -> Target | Searcher | CommandNode:
        agents = {**self.targets, **self._listeners}
        if name not in agents:
            raise InputError(unknown("agent", name, agents))
        return agents[name]

    def dispose(self) -> None:
        """Free its memory now. Agents and their model refer to each other, which delays that."""
        for holder in (*self.targets.values(), *self._listeners.values(), self.space, self):
            vars(holder).clear()

    def fork(self) -> "SearchModel":
        """A copy with the same past and the same luck to come, which goes on by itself."""
        twin = copy.deepcopy(self)
        # The copy has turned Mesa's view of the positions into an array of its own.
        space: Any = twin.space
        space.agent_positions = space._agent_positions[: len(space.agent_positions)]
        return twin
