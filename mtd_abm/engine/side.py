"""One side of a search: its agents, and all that passes between them."""

from collections import defaultdict
from typing import TYPE_CHECKING

from mtd_abm.command import Network, Transport
from mtd_abm.engine.command import CommandNode
from mtd_abm.engine.reports import draw_report
from mtd_abm.engine.searcher import Searcher
from mtd_abm.engine.target import Target
from mtd_abm.environment.places import Point
from mtd_abm.estimation import Report
from mtd_abm.sensing import Observation
from mtd_abm.sensing.sources import ReportSpec

if TYPE_CHECKING:
    from mtd_abm.engine.model import SearchModel

Agent = Searcher | Target | CommandNode


class Side:
    def __init__(self, model: "SearchModel", watched: bool) -> None:
        """A `watched` side notes each message's passage over each link, which changes nothing."""
        self._model = model
        self.agents: dict[str, Agent] = {}
        self.transport = Transport(model.streams, model.world, watched)
        self._to_draw: defaultdict[int, list[tuple[str, ReportSpec]]] = defaultdict(list)
        self._due: defaultdict[int, list[tuple[str, Report]]] = defaultdict(list)
        self.told: list[tuple[int, str, Report]] = []
        """Each report so far: its step of arrival, and its receiver."""

    def enlist(self, agents: dict[str, Agent], network: Network) -> None:
        """These are its agents and its links from now on."""
        self.agents = agents
        self._nodes = [agent for agent in agents.values() if isinstance(agent, CommandNode)]
        self._ordering = [
            node.name for node in self._nodes if node.spec.settings.tasking.gives_orders
        ]
        self.transport.wire(network)

    def expect(self, name: str, spec: ReportSpec) -> None:
        """Have a report drawn and delivered in its time, if it is for this side."""
        if (settings := spec.settings).to in self.agents:
            step = max(settings.says.consulted_in(settings), self._model.now + 1)
            self._to_draw[step].append((name, spec))

    def lose(self, name: str) -> None:
        """An agent has been taken out. Its nodes stop tasking it."""
        self.transport.silence(name)
        for node in self._nodes:
            if name in node.spec.settings.members:
                node.regroup()

    @property
    def dropped(self) -> int:
        return sum(agent.log.dropped for agent in self.agents.values())

    def communicate(self) -> None:
        """What is due arrives. Then nodes raise alerts, and then send orders."""
        now = self._model.now
        for agent in self.agents.values():
            agent.log.now = now
        for name, spec in self._to_draw.pop(now, ()):
            if report := draw_report(self._model, name, spec):
                self._due[spec.settings.step].append((spec.settings.to, report))
        for receiver, report in self._due.pop(now, ()):
            self.told.append((now, receiver, report))
            if self.agents[receiver].receive([report]):
                self.transport.post(receiver, report)
        self._deliver(now, self._ordering)
        if self._nodes and (nodes := [node for node in self._nodes if node.is_present]):
            for node in nodes:
                if node.spec.settings.alert_at:
                    node.raise_alerts()
            self._deliver(now, self._ordering)
            for node in nodes:
                node.step()
            self._deliver(now, [])

    def share(self, look: Observation) -> None:
        self.agents[look.source].log.add([look])
        self.transport.post(look.source, look)

    def wind_down(self, steps: int) -> None:
        """After an encounter, let what is under way arrive."""
        for step in range(self._model.now + 1, self._model.now + steps + 2):
            self._deliver(step, [])

    def _deliver(self, step: int, ordering: list[str]) -> None:
        if not self.transport.is_idle(step):
            for receiver, messages in self.transport.collect(step, self._locate, ordering).items():
                self.agents[receiver].receive(messages)

    def _locate(self, name: str) -> Point | None:
        positions = self.agents[name].positions
        return positions[-1] if positions else None
