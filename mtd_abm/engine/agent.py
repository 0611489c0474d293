"""What targets, searchers and command nodes have in common."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import mesa
import numpy as np
from mesa.experimental.continuous_space import ContinuousSpaceAgent

from mtd_abm.behaviours import Decision
from mtd_abm.behaviours.duty import Duty
from mtd_abm.command import Alert, Message, Order
from mtd_abm.core.arrays import Floats, read_only
from mtd_abm.core.errors import InputError, unknown
from mtd_abm.environment.grid import World
from mtd_abm.environment.places import Cell, Place, Point, cell_at
from mtd_abm.estimation import Assumptions, Belief, Evidence, EvidenceLog

if TYPE_CHECKING:
    from mtd_abm.engine.model import SearchModel


class Participant(mesa.Agent):
    """An agent that the scenario names."""

    model: "SearchModel"
    name: str
    is_present = True
    """False once it has left the model."""

    def remove(self) -> None:
        """Take it out of the episode. Its track so far, and what it has sent, stay."""
        if self.is_present:
            self.is_present = False
            self.model.note_departure_of(self)
            super().remove()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}>"


class Placed(Participant, ContinuousSpaceAgent):
    """An agent in the model's space, which remembers where it has been."""

    def __init__(self, model: "SearchModel", name: str) -> None:
        ContinuousSpaceAgent.__init__(self, model.space, model)
        self.name, self.joined = name, model.now
        self.positions: list[Point] = []
        """Where it was at steps 0, 1, ... Before it joined, that is where it then started."""
        self._in_space()[:] = np.nan

    @property
    def position(self) -> Floats:
        """Where it is, in cells. Set it to a place, to put it there before its next step."""
        return read_only(
            np.array(self.positions[-1] if self.positions else (np.nan, np.nan), float)
        )

    @position.setter
    def position(self, place: Place | Point | Floats) -> None:
        if not (self.is_present and self.positions):
            raise InputError(f"{self.name} is not in the episode, so it can't be put anywhere")
        where: Any = tuple(place.tolist()) if isinstance(place, np.ndarray) else place
        try:
            point = self._waters().point_of(where)
        except InputError:
            raise
        except (TypeError, ValueError, OverflowError):
            raise InputError(
                f"a position should be a port or two finite numbers, not {place!r:.60}"
            ) from None
        self._put_at(point)
        self.positions.pop()
        self._go_to(point)

    @property
    def cell(self) -> Cell:
        return cell_at(self.positions[-1])

    @property
    def track(self) -> list[Cell]:
        """Its cell at steps 0, 1, ..."""
        return [cell_at(position) for position in self.positions]

    def _waters(self) -> World:
        return self.model.world

    def _put_at(self, point: Point) -> None:
        raise NotImplementedError

    def _start_at(self, position: Point) -> None:
        self.positions += [position] * self.model.now
        self._go_to(position)

    def _go_to(self, position: Point) -> None:
        self.positions.append(position)
        self._in_space()[:] = position

    def _in_space(self) -> Floats:
        """A live view. Mesa's setter checks the bounds, which is slow."""
        view: Floats = super().position
        return view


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
        self.duty: Duty | None = None
        self.memory: dict[str, Any] = {}
        """Its policies' notes."""
        self.assumption_history: list[tuple[int, dict[str, Assumptions]]] = []
        """What it assumed, from each of these steps on."""
        self._beliefs: dict[Assumptions, Belief] = {}
        self.log.now = self.model.now
        self.assume(assumptions_about)

    def assume(self, assumptions_about: dict[str, Assumptions]) -> None:
        """From the next step on, weigh all of its evidence under these."""
        self.assumptions_about = self.model.experience.assumptions_about(
            self.name, assumptions_about, self.model.current.compiled
        )
        self.beliefs = self.beliefs_from(self.assumptions_about)
        self.assumption_history.append(
            (self.model.now and self.model.now + 1, self.assumptions_about)
        )

    def belief(self, subject: str | None = None) -> Belief:
        """Its belief about an agent of the other side, who needs no name if there is only one."""
        if subject is None and len(self.beliefs) == 1:
            (subject,) = self.beliefs
        if subject is None or subject not in self.beliefs:
            raise InputError(unknown("subject", subject, self.beliefs))
        return self.beliefs[subject]

    def beliefs_from(self, assumptions_about: Mapping[str, Assumptions]) -> dict[str, Belief]:
        """Beliefs from this agent's evidence and anyone's assumptions. Equal ones are shared."""
        for assumptions in assumptions_about.values():
            if assumptions not in self._beliefs:
                self._beliefs[assumptions] = self.model.new_belief(assumptions, self.log)
        return {subject: self._beliefs[assumed] for subject, assumed in assumptions_about.items()}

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
        return self.log.receive(pieces) if pieces else []

    def standing_order(self) -> Order | None:
        """Its latest order, unless it has heard nothing for longer than its node's patience."""
        if (order := self.order) is None:
            return None
        patience = self.model.current.settings.commands[order.source].patience
        return order if self.model.now - order.step <= patience else None

    def ordered_move(self) -> Decision | None:
        """Where its standing order sends it in this step."""
        if (order := self.standing_order()) is None or order.decision is None:
            return None
        decision, age = order.decision, self.model.now - order.step
        tasker = self.model.current.settings.commands[order.source].tasking
        if age <= 0 or (tasker.orders_stand and not decision.then):
            return decision._replace(
                reason=": ".join(filter(None, [f"ordered by {order.source}", decision.reason])),
                then=(),
            )
        goal = decision.then[age - 1 : age] or decision.then[-1:]
        return (
            Decision(goal, f"keeping to the last order from {order.source}", direct=True)
            if goal
            else None
        )
