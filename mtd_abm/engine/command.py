"""A command node, as a Mesa agent."""

from typing import TYPE_CHECKING

import mesa

from mtd_abm.command import Alert, Mail, Message, Radio
from mtd_abm.engine.agent import Knowing
from mtd_abm.engine.tasking import Steering, remote_tasking
from mtd_abm.engine.truth import Occurrence
from mtd_abm.environment.places import Point
from mtd_abm.estimation import Belief, Evidence
from mtd_abm.estimation.estimate import odds_on_destinations
from mtd_abm.scenario.agent_specs import CommandSpec

if TYPE_CHECKING:
    from mtd_abm.engine.model import SearchModel

_AT_SEA = 0.01
"""No alert is raised for a target that is less likely than this to be there still."""


class CommandNode(mesa.Agent, Knowing):
    model: "SearchModel"

    def __init__(self, model: "SearchModel", name: str, spec: CommandSpec) -> None:
        super().__init__(model)
        self.name, self.spec = name, spec
        self._start_knowing(spec.assumptions_about)
        self.positions: list[Point] = [spec.cell] if spec.cell else []
        settings = spec.settings
        steers = settings.tasking == "joint" and settings.reliable and not settings.delay
        self.steering = Steering(self) if steers else None
        self._tasking = None if steers else remote_tasking(self)
        self.sends_orders = self._tasking is not None
        self._raised: set[tuple[str, str]] = set()

    def receive(self, messages: list[Message]) -> list[Evidence]:
        pieces = super().receive(messages)
        if self._tasking:
            self._tasking.hear(pieces)
        return pieces

    def speak(self, mail: Mail | Radio) -> None:
        """Raise this step's alerts, and send this step's orders."""
        for belief in self.beliefs.values() if self.spec.settings.alert_at else ():
            if reason := self._cause_for_alarm(belief):
                self._raise(Alert(self.model.now, self.name, belief.subject, reason), belief, mail)
        if self._tasking and isinstance(mail, Radio):
            for member, order in self._tasking.orders().items():
                mail.order(member, order)

    def _cause_for_alarm(self, belief: Belief) -> str | None:
        parts = [it for it in belief.at(self.model.now - 1) if it.mass.present() > _AT_SEA]
        if any(part.in_contact for part in parts):
            return "contact"
        odds, enough = odds_on_destinations(parts), (self.spec.settings.alert_at or 1) - 1e-9
        port = max(odds, key=odds.__getitem__, default=None)
        return f"bound for {port}" if port and odds[port] >= enough else None

    def _raise(self, alert: Alert, belief: Belief, mail: Mail | Radio) -> None:
        """Where messages can be lost, it is repeated for as long as its cause holds."""
        model, self.alerted = self.model, True
        if is_new := (alert.subject, alert.reason) not in self._raised:
            self._raised.add((alert.subject, alert.reason))
            model.truth.note_alert(
                Occurrence(
                    alert.step, "alert", belief.peak, alert.subject, (self.name,), alert.reason
                )
            )
        if is_new or any(link.loss for link in model.case.compiled.network.links):
            mail.post(self.name, alert, alert.step)

    def __repr__(self) -> str:
        return f"<CommandNode {self.name}>"
