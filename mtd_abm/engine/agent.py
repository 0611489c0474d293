"""What targets, searchers and command nodes have in common."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
from mesa.experimental.continuous_space import ContinuousSpaceAgent

from mtd_abm.command import Alert, Message, Order
from mtd_abm.core.errors import InputError, unknown
from mtd_abm.environment.places import Cell, Point, cell_at
from mtd_abm.estimation import Assumptions, Belief, Evidence, EvidenceLog

if TYPE_CHECKING:
    from mtd_abm.engine.model import SearchModel


class Placed(ContinuousSpaceAgent):
    """An agent in the model's space, which remembers where it has been."""

    model: "SearchModel"
    name: str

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


class Knowing:
    """An agent that holds evidence, and has a belief about each agent of the other side."""

    model: "SearchModel"
    name: str

    def _start_knowing(self, assumptions_about: dict[str, Assumptions]) -> None:
        self.log = EvidenceLog(self.model.case.settings.memory)
        self.alerted = False
        """Whether an alert has reached it."""
        self.order: Order | None = None
        """The latest that has reached it."""
        self.assumptions_about = self.model.experience.assumptions_about(
            self.name, assumptions_about
        )
        self._beliefs: dict[Assumptions, Belief] = {}
        self.beliefs = self.beliefs_from(self.assumptions_about)

    def belief(self, subject: str | None = None) -> Belief:
        """Its belief about an agent of the other side, who needs no name if there is only one."""
        if subject is None and len(self.beliefs) == 1:
            (subject,) = self.beliefs
        if subject is None or subject not in self.beliefs:
            raise InputError(unknown("subject", subject, self.beliefs))
        return self.beliefs[subject]

    def beliefs_from(self, assumptions_about: Mapping[str, Assumptions]) -> dict[str, Belief]:
        """Beliefs from this agent's evidence and anyone's premises. Equal ones are shared."""
        for assumptions in assumptions_about.values():
            if assumptions not in self._beliefs:
                self._beliefs[assumptions] = self.model.new_belief(assumptions, self.log)
        return {
            subject: self._beliefs[assumptions]
            for subject, assumptions in assumptions_about.items()
        }

    def receive(self, messages: list[Message]) -> list[Evidence]:
        """Returns the evidence that it has filed."""
        pieces = []
        for message in messages:
            if isinstance(message, Alert):
                self.alerted = True
            elif not isinstance(message, Order):
                pieces.append(message)
            elif self.order is None or message.step > self.order.step:
                self.order = message
        return self.log.receive(pieces)

    def standing_order(self) -> Order | None:
        """Its latest order, unless it has heard nothing for longer than its node's patience."""
        if (order := self.order) is None:
            return None
        patience = self.model.case.settings.commands[order.source].patience
        return order if self.model.now - order.step <= patience else None
