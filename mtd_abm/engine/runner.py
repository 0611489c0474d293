"""The truth about one vessel that is searched for."""

import copy
import functools
from abc import ABC, abstractmethod
from typing import Literal, NamedTuple

import numpy as np

from mtd_abm.core.arrays import Floats
from mtd_abm.engine.streams import RandomStreams
from mtd_abm.environment.course import Course, Timed
from mtd_abm.environment.places import Cell, Point, cell_at
from mtd_abm.motion import Chain, Dynamics, Ensemble, Tracks
from mtd_abm.motion.chains.kernels import ARRIVED, WAITING
from mtd_abm.motion.tracks.tracks import add_time


class Wake(NamedTuple):
    """What there was to be seen of a vessel in one step."""

    cell: Cell
    """Where it ended the step."""
    track: Tracks | None = None
    """For a vessel with a speed. Any other is seen only at the centre of its cell."""
    hidden: bool = False

    @classmethod
    def of(cls, course: Course, step: int) -> "Wake":
        return cls(
            cell_at(course.points[-1]),
            Tracks.through([course.timed(step)]) if course.speed else None,
        )


class Runner(ABC):
    """It follows its motion, except in steps when it is steered. A mere stop only delays it."""

    mode: int
    position: Point
    wake: Wake
    departs: float
    """The time at which it means to leave."""

    def __init__(self, name: str, dynamics: Dynamics, step: int) -> None:
        self.name, self.dynamics = name, dynamics
        self.status: Literal["at_large", "stopped", "arrived", "removed"] = "at_large"
        self.step = step
        """The last in which it was there."""
        self._passed: list[Timed] = []
        self.turns: list[Timed] = []
        """Where it turned, or stopped, part-way through a step."""
        self.is_off_route = False
        """Whether it has been steered away from its motion's own route, or to another port."""
        self._port: str | None = None

    @staticmethod
    def on(
        name: str,
        dynamics: Dynamics,
        streams: RandomStreams,
        step: int = 0,
        before: "Runner | None" = None,
    ) -> "Runner":
        """One that is there after this step. It goes on from where any runner `before` it is."""
        is_under_way = before is not None and before.departs < step
        runner: Runner
        # With the same luck as before, what the change leaves alone stays as it was.
        if isinstance(dynamics, Ensemble):
            runner = TrackRunner(
                name, dynamics, streams, step, leaves_from=step * (not is_under_way)
            )
        else:
            assert isinstance(dynamics, Chain)
            runner = ChainRunner(name, dynamics, streams, step)
        if before and before.destination and before.destination in dynamics.destinations:
            runner.divert(before.destination)
        if before and is_under_way:
            runner.departs, runner.turns, runner._passed = (
                before.departs,
                before.turns,
                before._passed,
            )
            runner.place(before.position)
        return runner

    @property
    def cell(self) -> Cell:
        return cell_at(self.position)

    @property
    def goal(self) -> Point | None:
        world = self.dynamics.world
        return world.point_of(self._port) if self._port else self.dynamics.goal_of(self.mode)

    @property
    def destination(self) -> str | None:
        return self._port or self.dynamics.destinations[self.mode]

    @property
    def speed(self) -> float | None:
        return None

    @property
    def is_in_port(self) -> bool:
        """As its latest step ended."""
        return self.wake.hidden or bool(self.wake.track and self.wake.track.appears[0] > self.step)

    def divert(self, port: str) -> None:
        """Make for a port. One that its motion never uses is counted as the one that it gave up."""
        if port != self.destination:
            is_usual = port in self.dynamics.destinations
            self.mode = self.dynamics.destinations.index(port) if is_usual else self.mode
            self._port, self.is_off_route = None if is_usual else port, True

    def place(self, position: Point) -> None:
        """Put it somewhere, between two steps."""
        self.position, self.is_off_route = position, True

    def place_at(self, time: float) -> Point:
        """Within its latest step."""
        return self.position

    def course(self) -> Course:
        """That step's motion."""
        turns = [turn for turn in self.turns[-100:] if turn[0] > self.step - 1]
        path = [(self.step - 1, *self.place_at(self.step - 1)), *turns, (self.step, *self.position)]
        times = tuple(time - (self.step - 1) for time, _, _ in path)
        return Course(tuple((x, y) for _, x, y in path), self.speed or 1.0, 0, times)

    @abstractmethod
    def sample(self, step: int) -> None: ...

    def steer(self, course: Course, step: int) -> None:
        if any(point != self.position for point in course.points):
            self.is_off_route = True
        elif not self.is_off_route:
            self._delay(1.0)
        self._follow(course, step)

    @abstractmethod
    def own_move(self, step: int) -> complex:
        """How far its motion would have taken it in this step, had it kept to its route."""

    @abstractmethod
    def _follow(self, course: Course, step: int) -> None: ...

    def _delay(self, steps: float) -> None:  # noqa: B027
        """Put off the rest of its route."""

    @abstractmethod
    def arrival(self) -> float | None:
        """The time at which it arrived, if it has."""

    @abstractmethod
    def add_time(self, total: Floats) -> None:
        """Add the time that it has spent in each cell."""


class ChainRunner(Runner):
    def __init__(self, name: str, chain: Chain, streams: RandomStreams, step: int) -> None:
        super().__init__(name, chain, step)
        self._first_draws = (step, copy.deepcopy(streams[name, "motion"])) if step else None
        self._chain, self._streams = chain, streams
        self._state = self._first_state = chain.sample_start(streams.afresh(name, "start").random())
        self.mode, self.position = int(chain.modes[self._state]), chain.cell_of(self._state)
        self.wake = Wake(self.cell, None, chain.hidden.item(self._state))

    def sample(self, step: int) -> None:
        self._go_to(self._next_cell(step), step, self._chain.hidden.item(self._state))

    def own_move(self, step: int) -> complex:
        before = self._chain.cell_of(self._state)
        return complex(*self._next_cell(step)) - complex(*before)

    def place(self, position: Point) -> None:
        super().place(cell_at(position))

    def _next_cell(self, step: int) -> Cell:
        self._state = self._chain.sample(
            self._state, step, self._streams[self.name, "motion"].random()
        )
        return self._chain.cell_of(self._state)

    def _follow(self, course: Course, step: int) -> None:
        self._go_to(cell_at(course.points[-1]), step, hidden=False)

    def arrival(self) -> float | None:
        is_there = (
            self.position == self.goal
            if self.is_off_route
            else self._chain.phases.item(self._state) == ARRIVED
        )
        return self.step if is_there else None

    def add_time(self, total: Floats) -> None:
        for _, x, y in self._passed:
            total[cell_at((x, y))] += 1

    @functools.cached_property
    def departs(self) -> float:  # type: ignore[override]
        """Found by running its luck ahead, on a copy."""
        first, rng = self._first_draws or (0, self._streams.afresh(self.name, "motion"))
        state, step = self._first_state, first
        while step == first or self._chain.phases.item(state) == WAITING:
            step += 1
            state = self._chain.sample(state, step, rng.random())
        return step - 1

    def _go_to(self, cell: Cell, step: int, hidden: bool) -> None:
        self.position, self.step, self.wake = cell, step, Wake(cell, None, hidden)
        self._passed.append((step, *cell))


class TrackRunner(Runner):
    def __init__(
        self, name: str, ensemble: Ensemble, streams: RandomStreams, step: int, leaves_from: int
    ) -> None:
        """One that should have left before the step that it `leaves_from` leaves then."""
        super().__init__(name, ensemble, step)
        self.mode, self._route = ensemble.source.sample(streams.afresh(name, "track drawn"))
        self._delay(max(leaves_from - self._route.departs.item(), 0) if leaves_from else 0.0)
        self._track = self._route
        self.departs, self._appears = self._track.departs.item(), self._track.appears.item()
        self.position, self._next = self.place_at(step), 0
        self.wake = Wake(self.cell, self._track)
        self._passed.append((float(step), *self.position))

    def _delay(self, steps: float) -> None:
        route = self._route
        self._route = route._replace(
            points=route.points + np.array([steps, 0, 0]),
            departs=route.departs + steps,
            appears=route.appears + steps,
            ends=route.ends + steps,
        )
        self._points = [(time, x, y) for time, x, y in self._route.points.tolist()]

    def own_move(self, step: int) -> complex:
        before, after = self._route.at([step - 1, step])[:, 0]
        return complex(*(after - before))

    def place(self, position: Point) -> None:
        super().place(position)
        self._track = Tracks.through([[(self.step, *position)]])
        self.wake = Wake(self.cell, self._track)

    @functools.cached_property
    def speed(self) -> float | None:
        """Its mean while under way."""
        legs = np.diff(self._points, axis=0)
        lengths = np.hypot(legs[:, 1], legs[:, 2])
        return float(lengths.sum() / legs[lengths > 0, 0].sum()) if lengths.any() else None

    def sample(self, step: int) -> None:
        turns, points, self._track = [], self._points, self._route
        while self._next < len(points) and points[self._next][0] < step - 1e-9:
            if points[self._next][0] > step - 1 + 1e-9:
                turns.append(points[self._next])
            self._next += 1
        self._go_to(self.place_at(step), step, turns)

    def _follow(self, course: Course, step: int) -> None:
        path, arrives = course.timed(step), course.points[-1] == self.goal
        self._track = Tracks.through(
            [path[: len(course.points)] if arrives and course.speed else path], arrives
        )
        self._go_to(course.points[-1], step, course.turns(step))

    def place_at(self, time: float) -> Point:
        x, y = self._track.at(time)[0].tolist()
        return x, y

    def arrival(self) -> float | None:
        ends = self._track.ends.item()
        return min(ends, self.step) if ends <= self.step + 1e-10 else None

    def add_time(self, total: Floats) -> None:
        ends = self.arrival() or self.step
        add_time(
            Tracks.through([self._passed]),
            0,
            np.ones(1),
            max(self._appears, 0.0),
            float(ends),
            0,
            0,
            total,
        )

    def _go_to(self, position: Point, step: int, turns: list[Timed]) -> None:
        self.position, self.step, self.wake = position, step, Wake(cell_at(position), self._track)
        self.turns += turns
        self._passed += [*turns, (step, *position)]
