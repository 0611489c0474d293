"""Targets and their decoys, as Mesa agents."""

import math
from typing import TYPE_CHECKING

from mtd_abm.behaviours.evasion import Evasion, Way
from mtd_abm.core.units import PERIOD
from mtd_abm.engine.agent import Knowing, Placed
from mtd_abm.engine.runner import Runner
from mtd_abm.engine.sampled import SampledTruth
from mtd_abm.engine.truth import Occurrence
from mtd_abm.environment.kinematics import Kinematics
from mtd_abm.scenario.agent_specs import TargetSpec

if TYPE_CHECKING:
    from mtd_abm.engine.model import SearchModel

_RETHINK_TIME, _RETHINK_SHIFT = 4 * PERIOD, 0.1
"""An evader thinks again after this long, or once evidence has moved this much probability."""


class Decoy(Placed):
    """It follows its motion until it arrives or is stopped."""

    def __init__(self, model: "SearchModel", name: str) -> None:
        super().__init__(model, name)
        self.status = "at_large"
        """Then how it ended, such as `arrived`. It leaves the model as the next step begins."""
        Decoy.move(self)

    def move(self) -> None:
        if point := self.model.truth.move(self.name, self.model.now):
            self._go_to(point)

    @property
    def runner(self) -> Runner:
        assert isinstance(self.model.truth, SampledTruth), "only a target that is drawn has one"
        return self.model.truth.runners[self.name]

    def finish(self, event: Occurrence) -> None:
        """Stop where it happened, which for a fast vessel may be part-way through the step."""
        self.status = event.kind
        time, x, y = event.timed
        self.positions.pop()
        self._go_to((x, y))
        self.runner.turns = [turn for turn in self.runner.turns if turn[0] < time]
        if event.step - 1 < time < event.step - 1e-6:
            self.runner.turns.append((time, x, y))


class Target(Decoy, Knowing):
    """It knows where it is itself. Of the searchers it has only beliefs."""

    def __init__(self, model: "SearchModel", name: str, spec: TargetSpec) -> None:
        super().__init__(model, name)
        self._start_knowing(spec.assumptions_about)
        self.spec = spec
        self.reason = "keeping to its habit"
        self._way: Way | None = None
        self._waited = 0.0
        self._thought = -math.inf, 0.0
        """The step of its latest thought, and its beliefs' shift then."""

    def kinematics(self) -> Kinematics:
        motion, world = self.model.case.compiled.motion_of(self.runner.dynamics), self.model.world
        speed = self.runner.speed or motion.mean_speed(world)
        return Kinematics.make(
            motion.own_world(world).at(self.model.now), speed, getattr(motion, "moves", 8)
        )

    def move(self) -> None:
        evasion = self.spec.settings.evades
        if evasion and self.beliefs and self.model.now - 1 >= self.runner.departs:
            self._think(evasion)
        if (way := self._way) is None:
            super().move()
            return
        waits = min(max(self._thought[0] + way.wait - self.model.now, 0), 1)
        self.reason = "waiting for the danger to pass" if waits else "steering round the danger"
        here, self._waited = self.positions[-1], self._waited + waits
        course = way.kinematics.sail(here, [here] if waits == 1 else [here, way.goal], due=[waits])
        self.runner.steer(course, self.model.now)
        self._go_to(course.points[-1])

    def _think(self, evasion: Evasion) -> None:
        now, order, runner = self.model.now, self.standing_order(), self.runner
        diverted = bool(order and order.duty and runner.divert(order.duty.ports[0]))
        shift = sum(it.shift for belief in self.beliefs.values() for it in belief.at(now - 1))
        then, shift_then = self._thought
        if (
            not diverted
            and now - then < self.model.world.steps_in(_RETHINK_TIME) - 1e-9
            and abs(shift - shift_then) < _RETHINK_SHIFT
        ):
            return
        self._thought = now, shift
        danger = evasion.danger(self.beliefs, self.model.searchers_footprints, now)
        way = evasion.best_way(
            danger, self.kinematics(), self.positions[-1], filter(None, [runner.goal]), self._waited
        )
        if self._way or way.pressing or diverted:
            self._way = way
