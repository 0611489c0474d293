"""One side of a search: its agents, and all that passes between them."""

from collections import defaultdict
from typing import TYPE_CHECKING

from mtd_abm.command import Mail, Network, Radio
from mtd_abm.engine.command import CommandNode
from mtd_abm.engine.reports import draw_report, drawn_in
from mtd_abm.engine.searcher import Searcher
from mtd_abm.engine.target import Target
from mtd_abm.environment.places import Point
from mtd_abm.estimation import Report
from mtd_abm.scenario.report_specs import ReportSpec
from mtd_abm.sensing import Observation

if TYPE_CHECKING:
    from mtd_abm.engine.model import SearchModel

Agent = Searcher | Target | CommandNode


class Side:
    loses_members = False

    def __init__(
        self, model: "SearchModel", agents: dict[str, Agent], network: Network, watched: bool
    ) -> None:
        """A `watched` side follows each message from link to link, which changes nothing."""
        self._model, self.agents = model, agents
        self.nodes = [it for it in agents.values() if isinstance(it, CommandNode)]
        self._ordering = [it.name for it in self.nodes if it.sends_orders]
        self._speaking = [it for it in self.nodes if it.sends_orders or it.spec.settings.alert_at]
        simple = network.reliable and not (watched or self._ordering or self.loses_members)
        self.mail = (
            Mail(network) if simple else Radio(network, model.streams, watched, model.world.geo)
        )
        self._to_draw: defaultdict[int, list[tuple[str, ReportSpec]]] = defaultdict(list)
        self._due: defaultdict[int, list[tuple[str, Report]]] = defaultdict(list)
        self.told: list[tuple[int, str, Report]] = []
        """Each report so far: its step of arrival, and its receiver."""
        for name, question in model.case.compiled.reports.items():
            self.expect(name, question)

    def expect(self, name: str, question: ReportSpec) -> None:
        """Have a report drawn and delivered in its time, if it is for this side."""
        if question.settings.to in self.agents:
            self._to_draw[max(drawn_in(question), self._model.now + 1)].append((name, question))

    @property
    def dropped(self) -> int:
        return sum(agent.log.dropped for agent in self.agents.values())

    def communicate(self) -> None:
        """Reports and messages that are due arrive. Then nodes raise alerts and send orders."""
        now = self._model.now
        for agent in self.agents.values():
            agent.log.now = now
        for name, question in self._to_draw.pop(now, ()):
            report = draw_report(self._model, name, question)
            self._due[question.settings.step].append((question.settings.to, report))
        for receiver, report in self._due.pop(now, ()):
            self.told.append((now, receiver, report))
            if self.agents[receiver].receive([report]):
                self.mail.post(receiver, report, now)
        self._deliver(now, self._ordering)
        if self._speaking:
            for node in self._speaking:
                node.speak(self.mail)
            self._deliver(now, [])

    def share(self, look: Observation) -> None:
        self.agents[look.source].log.add([look])
        self.mail.post(look.source, look, look.step + 1)

    def wind_down(self, steps: int) -> None:
        """After an encounter, let what is under way arrive."""
        for step in range(self._model.now + 1, self._model.now + steps + 2):
            self._deliver(step, [])

    def _deliver(self, step: int, ordering: list[str]) -> None:
        for receiver, messages in self.mail.collect(step, self._locate, ordering).items():
            self.agents[receiver].receive(messages)

    def _locate(self, name: str) -> Point:
        return self.agents[name].positions[-1]
