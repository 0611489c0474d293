"""Targets and their decoys, as Mesa agents."""

from typing import TYPE_CHECKING, Any

from mtd_abm.behaviours import Decision, Hold, View
from mtd_abm.behaviours.arbitration import decided
from mtd_abm.behaviours.view import Knowledge
from mtd_abm.engine.agent import Knowing, Placed
from mtd_abm.engine.runner import Runner
from mtd_abm.engine.sampled import SampledTruth
from mtd_abm.engine.truth import Occurrence
from mtd_abm.environment.course import Course, Timed, with_turns
from mtd_abm.environment.kinematics import Cruising, Kinematics
from mtd_abm.environment.places import Point
from mtd_abm.scenario.agent_specs import TargetSpec
from mtd_abm.sensing import Observation

if TYPE_CHECKING:
    from mtd_abm.engine.model import SearchModel

_AT_REST = 1e-9
_HABIT = Decision(reason="keeping to its habit")


class Decoy(Placed):
    """It follows its motion until it arrives or is stopped.

    Attributes:
        status: `at_large`, or how it ended: `arrived`, `detected`, `intercepted`, `inspected` or
            `removed`. It leaves the model as the next step begins.
    """

    def __init__(self, model: "SearchModel", name: str) -> None:
        super().__init__(model, name)
        self.status = "at_large"
        self._kinematics: tuple[object, Kinematics] | None = None
        if point := model.truth.move(name, 0):
            self._start_at(point)

    @property
    def runner(self) -> Runner:
        """The truth about it."""
        assert isinstance(self.model.truth, SampledTruth), "only a target that is sampled has one"
        return self.model.truth.runners[self.name]

    @property
    def destination(self) -> str | None:
        """The port that it is really bound for."""
        return self.runner.destination

    @property
    def path(self) -> list[Timed]:
        """Its time, x and y at every step and every turn since it joined."""
        return [
            point
            for point in with_turns(self.positions, self.runner.turns)
            if point[0] >= self.joined
        ]

    def step(self) -> None:
        """Keep to its motion. Off its route it makes for its port, or makes the same moves."""
        if not (
            self.positions and self.runner.is_off_route and self.model.now > self.runner.departs
        ):
            if point := self.model.truth.move(self.name, self.model.now):
                self._go_to(point)
            return
        runner, kinematics = self.runner, self.kinematics(self.model.now)
        if (goal := runner.goal) is None:
            aim = complex(*runner.position) + (move := runner.own_move(self.model.now))
            goal = kinematics.world.nearest_afloat((aim.real, aim.imag), runner.cell)
            if isinstance(kinematics, Cruising):
                kinematics = Cruising(kinematics.world, max(abs(move), _AT_REST), kinematics.moves)
        self._steer(kinematics.sail(runner.position, [goal]))

    def kinematics(self, step: int) -> Kinematics:
        """How it moves when it is steered: at its own speed, and minding its own hazards."""
        runner, world = self.runner, self.model.world
        if self._kinematics is None or self._kinematics[0] != (runner, world):
            motion = self.model.motion_of(runner.dynamics)
            speed = (
                runner.speed
                or motion.mean_speed(world)
                or (_AT_REST if runner.wake.track else None)
            )
            made = Kinematics.make(motion.own_world(world), speed, getattr(motion, "moves", 8))
            self._kinematics = (runner, world), made
        return self._kinematics[1].at(step)

    def remove(self) -> None:
        if self.status == "at_large":
            self.status = self.runner.status = "removed"
        super().remove()

    def finish(self, event: Occurrence) -> None:
        """Stop where it happened, which for a fast vessel may be part-way through the step."""
        self.status = event.kind
        time, x, y = event.timed
        self.positions.pop()
        self._go_to((x, y))
        self.runner.turns = [turn for turn in self.runner.turns if turn[0] < time]
        if event.step - 1 < time < event.step - 1e-6:
            self.runner.turns.append((time, x, y))

    def _steer(self, course: Course) -> None:
        self.runner.steer(course, self.model.now)
        self._go_to(self.runner.position)

    def _put_at(self, point: Point) -> None:
        self.runner.place(point)
        self.runner.departs = min(self.runner.departs, self.model.now)


class Target(Decoy, Knowing):
    """Something to be found. It knows where it is itself, and of the searchers it has only beliefs.

    Attributes:
        decision: Its latest.
        beliefs: Its belief about each searcher, if it has any use for them.
    """

    def __init__(self, model: "SearchModel", name: str, spec: TargetSpec) -> None:
        super().__init__(model, name)
        self._start_knowing(spec.assumptions_about)
        self.spec, self.decision = spec, _HABIT
        self._station, self._passed = self.positions[-1] if self.positions else (0, 0), 0

    @property
    def reason(self) -> str:
        return self.decision.reason

    @property
    def look(self) -> Observation:
        """Where it is, as a look that saw nothing."""
        return Observation(
            self.runner.step,
            self.name,
            Course((self.positions[-1],), passed=self._passed),
            self.model.current.compiled.opponents["searchers"][self.name].footprint,
        )

    def view(
        self, last: Observation, knowledge: Knowledge | None, memory: dict[str, Any], alerted: bool
    ) -> View:
        """What its policy is shown after a look, with its own knowledge or its command node's."""
        spec, step, runner = self.spec, last.step + 1, self.runner
        return View(
            self.name,
            spec.policies[-1] if spec.policies else Hold(),
            step,
            self.model.last_step,
            last.course.points[-1],
            self.kinematics(step),
            last.footprint,
            self.model.streams.shared,
            self._station,
            last.course.passed,
            memory,
            knowledge,
            spec.platform,
            duty=self.duty,
            goal=runner.goal,
            is_diverted=runner.is_off_route,
            alerted=alerted,
        )

    def own_view(self) -> View:
        """What it is shown in the step that has begun."""
        order = self.standing_order()
        self.duty = order and order.duty
        if self.duty and self.duty.ports:
            self.runner.divert(self.duty.ports[0])
        view = self.view(self.look, (self.beliefs, self.log), self.memory, self.alerted)
        view.order = self.ordered_move()
        return view

    def step(self) -> None:
        """Once it has left, follow the first of its policies that decides, or else any order."""
        self.decision, passed = _HABIT, 0
        if (self.spec.policies or self.order) and self.model.now - 1 >= self.runner.departs:
            view, rng = self.own_view(), self.model.streams[self.name, "policy"]
            decision, by_rule = decided(view, rng) if self.spec.policies else (None, False)
            if decision := decision or view.order:
                course, self.decision = view.course_of(decision), decision
                if len(decision.path) and isinstance(port := decision.path[-1], str):
                    self.runner.divert(port)
                self._steer(course)
                passed = course.passed * (not by_rule)
        self._passed = passed
        if self.decision is _HABIT:
            super().step()

    def become(self, spec: TargetSpec) -> None:
        """Go on with other keys. With other policies it starts afresh, from where it is."""
        if spec.policies != self.spec.policies:
            self.memory, self._station, self._passed = {}, self.positions[-1], 0
        self.spec = spec
