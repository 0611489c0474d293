"""A searcher, as a Mesa agent."""

from typing import TYPE_CHECKING, Any

import numpy as np

from mtd_abm.behaviours import Decision, View
from mtd_abm.behaviours.arbitration import Move, next_move, within_fuel
from mtd_abm.behaviours.base import NO_CHANCE
from mtd_abm.behaviours.duty import Duty
from mtd_abm.behaviours.homing import Quarry, homed
from mtd_abm.behaviours.view import Knowledge
from mtd_abm.engine.agent import Knowing, Placed
from mtd_abm.engine.interception import InterceptTruth
from mtd_abm.environment.course import Course, Timed
from mtd_abm.environment.fuel import Fuel
from mtd_abm.environment.kinematics import Cruising
from mtd_abm.scenario.agent_specs import SearcherSpec
from mtd_abm.sensing import Observation

if TYPE_CHECKING:
    from mtd_abm.engine.model import SearchModel


class Searcher(Placed, Knowing):
    def __init__(self, model: "SearchModel", name: str, spec: SearcherSpec) -> None:
        super().__init__(model, name)
        self._start_knowing(spec.assumptions_about)
        self.spec = spec
        self.policy = spec.settings.policy
        self.decision = Decision()
        """The latest, with its reason and the scores that were weighed."""
        self.duty: Duty | None = None
        self.turns: list[Timed] = []
        """The time, x and y of each turn or stop that came part-way through a step."""
        chances = np.array([option.chance for option in spec.starts])
        self._go_to(spec.starts[model.streams.choose(chances, name, "start")].point)
        self.look = Observation(
            0,
            name,
            Course((self.positions[0],)),
            spec.footprint,
            fuel=spec.full_tank(self.positions[0]),
        )
        """The latest, without what it saw."""
        self._last = self.look
        self.memory: dict[str, Any] = {}
        self.chance = (
            model.streams[name, "policy"] if self.policy.random is not False else NO_CHANCE
        )
        self._draw = model.streams.shared

    @property
    def fuel(self) -> Fuel | None:
        return self.look.fuel

    def view(
        self, last: Observation, knowledge: Knowledge | None, memory: dict[str, Any], alerted: bool
    ) -> View:
        """What its policy is shown after a look, with its own knowledge or its command node's."""
        spec, step = self.spec, last.step + 1
        return View(
            self.name,
            self.policy,
            step,
            self.model.last_step,
            last.course.points[-1],
            spec.kinematics.at(step),
            spec.footprint,
            self._draw,
            self.positions[0],
            last.course.passed,
            memory,
            knowledge,
            spec.platform,
            last.fuel,
            spec.platform.standby and not alerted,
            self.duty,
        )

    def take(self, move: Move) -> None:
        """Set this step's course."""
        self._last, (self.decision, self.look) = self.look, move

    def move(self) -> Observation:
        """Go where its node has set it to, or by its orders and its own judgement, and look."""
        if self.look.step < self.model.now:
            ordered = self._heed_orders() if self.order else None
            view = self.view(self.look, (self.beliefs, self.log), self.memory, self.alerted)
            self.take(next_move(view, self.chance, ordered))
        if quarry := self.decision.quarry:
            self._home_on(quarry)
        course = self.look.course
        if course.speed:
            self.turns += course.turns(self.model.now)
        self._go_to(course.points[-1])
        return self.look

    def _home_on(self, quarry: Quarry) -> None:
        view, truth = self.view(self._last, None, {}, self.alerted), self.model.truth
        assert isinstance(truth, InterceptTruth)
        assert isinstance(view.kinematics, Cruising)
        if lookout := truth.lookout(
            self.look._replace(intercept_zone=self.spec.platform.intercept_zone), quarry.track
        ):
            course = homed(self.look.course, view.step, view.kinematics, quarry, lookout)
            self.decision, self.look = within_fuel(view, self.decision, course)

    def _heed_orders(self) -> Decision | None:
        order = self.standing_order()
        if (duty := order and order.duty) != self.duty:
            self.duty = duty
            self.memory.clear()
        if order is None or order.duty:
            return None
        if age := self.model.now - order.step:
            goal = order.then[age - 1 : age] or order.then[-1:]
            return (
                Decision(goal, f"keeping to the last order from {order.source}", direct=True)
                if goal
                else None
            )
        return Decision(
            order.path,
            f"ordered by {order.source}",
            direct=order.direct,
            loiters=order.loiters,
            due=order.due,
        )
