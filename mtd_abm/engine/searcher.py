"""A searcher, as a Mesa agent."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.random import Generator

from mtd_abm.behaviours import Decision, View
from mtd_abm.behaviours.arbitration import next_move, within_fuel
from mtd_abm.behaviours.base import NO_CHANCE
from mtd_abm.behaviours.homing import Quarry, homed
from mtd_abm.behaviours.view import Knowledge
from mtd_abm.engine.agent import Knowing, Placed
from mtd_abm.engine.interception import InterceptTruth
from mtd_abm.environment.course import Course, Timed, with_turns
from mtd_abm.environment.fuel import Fuel
from mtd_abm.environment.grid import World
from mtd_abm.environment.kinematics import Cruising
from mtd_abm.environment.places import Point
from mtd_abm.scenario.agent_specs import SearcherSpec
from mtd_abm.scenario.assumptions import are_same
from mtd_abm.sensing import Observation

if TYPE_CHECKING:
    from mtd_abm.engine.model import SearchModel


class Searcher(Placed, Knowing):
    """Something that looks for targets.

    Attributes:
        decision: Its latest, with the reason and the scores that were weighed.
        look: Its latest, with the `course` that it took, but without what it saw.
        beliefs: Its belief about each target.
    """

    def __init__(self, model: "SearchModel", name: str, spec: SearcherSpec) -> None:
        super().__init__(model, name)
        self._start_knowing(spec.assumptions_about)
        self.spec, self.policy = spec, spec.settings.policy
        self.decision = Decision()
        self.turns: list[Timed] = []
        """The time, x and y of each turn or stop that came part-way through a step."""
        chances = np.array([option.chance for option in spec.starts])
        self.station = spec.starts[model.streams.choose(chances, name, "start")].point
        self._start_at(self.station)
        self.look = Observation(
            model.now,
            name,
            Course((self.station,)),
            spec.footprint,
            fuel=spec.full_tank(self.station),
        )
        self._draw = model.streams.shared

    @property
    def fuel(self) -> Fuel | None:
        """Its tank, if its endurance is limited: the steps `left`, and its `base`."""
        return self.look.fuel

    @property
    def flies(self) -> bool:
        return self.spec.settings.flies

    @property
    def path(self) -> list[Timed]:
        """Its time, x and y at every step and every turn since it joined."""
        return [
            point for point in with_turns(self.positions, self.turns) if point[0] >= self.joined
        ]

    def chance(self, *whose: str) -> Generator:
        """The stream for its policies. A node that rehearses them has its own."""
        return self.model.streams[self.name, "policy", *whose] if self.spec.draws else NO_CHANCE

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
            self.station,
            last.course.passed,
            memory,
            knowledge,
            spec.platform,
            last.fuel,
            self.duty,
            alerted=alerted,
        )

    def own_view(self) -> View:
        """What it is shown in the step that has begun."""
        if self.order and (duty := (order := self.standing_order()) and order.duty) != self.duty:
            self.duty = duty
            self.memory.clear()
        view = self.view(self.look, (self.beliefs, self.log), self.memory, self.alerted)
        view.order = self.order and self.ordered_move()
        return view

    def step(self) -> None:
        """Decide and move. The model then finds out what it saw on the way."""
        last, order = self.look, self.order
        if order and order.look and order.decision and order.step == self.model.now:
            self.decision, self.look = order.decision, order.look
        else:
            self.decision, self.look = next_move(self.own_view(), self.chance())
        if quarry := self.decision.quarry:
            self._home_on(quarry, last)
        course = self.look.course
        if course.speed:
            self.turns += course.turns(self.model.now)
        self._go_to(course.points[-1])

    def become(self, spec: SearcherSpec) -> None:
        """Go on with other keys. With other policies it starts afresh, from where it is."""
        old, new = self.spec.settings.policies, spec.settings.policies
        self.spec, self.policy, here = spec, spec.settings.policy, self.positions[-1]
        course = self.look.course
        if len(old) != len(new) or not all(map(are_same, old, new)):
            self.memory, course = {}, course._replace(passed=0)
        if (tank := spec.full_tank(self.station)) and (fuel := self.fuel):
            used = fuel.endurance - fuel.left
            tank = tank._replace(
                left=max(tank.left - used, 0), rested=fuel.rested, homing=fuel.homing
            )
        self.look = self.look._replace(course=course, fuel=tank)
        if (afloat := self._waters().nearest_afloat(here)) != here:
            self.position = afloat

    def _waters(self) -> World:
        return self.spec.kinematics.world

    def _put_at(self, point: Point) -> None:
        self.look = self.look._replace(course=Course((point,), passed=self.look.course.passed))

    def _home_on(self, quarry: Quarry, last: Observation) -> None:
        view, truth = self.view(last, None, {}, self.alerted), self.model.truth
        assert isinstance(truth, InterceptTruth)
        assert isinstance(view.kinematics, Cruising)
        if lookout := truth.lookout(self.look, quarry.track):
            course = homed(self.look.course, view.step, view.kinematics, quarry, lookout)
            self.decision, self.look = within_fuel(view, self.decision, course)
