"""The truth about one vessel that is searched for."""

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
    """It follows its motion, until it first steers for itself."""

    mode: int
    position: Point
    wake: Wake
    departs: float
    """The time at which it means to leave."""

    def __init__(self, name: str, dynamics: Dynamics) -> None:
        self.name, self.dynamics = name, dynamics
        self.status: Literal["at_large", "stopped", "arrived"] = "at_large"
        self.step = 0
        """The last in which it was there."""
        self.turns: list[Timed] = []
        """Where it turned, or stopped, part-way through a step."""
        self._steers = False

    @staticmethod
    def on(name: str, dynamics: Dynamics, streams: RandomStreams) -> "Runner":
        if isinstance(dynamics, Ensemble):
            return TrackRunner(name, dynamics, streams)
        assert isinstance(dynamics, Chain)
        return ChainRunner(name, dynamics, streams)

    @property
    def cell(self) -> Cell:
        return cell_at(self.position)

    @property
    def goal(self) -> Point | None:
        return self.dynamics.goal_of(self.mode)

    @property
    def speed(self) -> float | None:
        return None

    @property
    def is_in_port(self) -> bool:
        """As its latest step ended."""
        return self.wake.hidden or bool(self.wake.track and self.wake.track.appears[0] > self.step)

    def divert(self, port: str) -> bool:
        """Make for another of its destinations. False if it already does."""
        if self.dynamics.destinations[self.mode] == port:
            return False
        self.mode = self.dynamics.destinations.index(port)
        return True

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

    @abstractmethod
    def steer(self, course: Course, step: int) -> None: ...

    @abstractmethod
    def arrival(self) -> float | None:
        """The time at which it arrived, if it has."""

    @abstractmethod
    def add_time(self, total: Floats) -> None:
        """Add the time that it has spent in each cell."""


class ChainRunner(Runner):
    def __init__(self, name: str, chain: Chain, streams: RandomStreams) -> None:
        super().__init__(name, chain)
        self._chain, self._luck = chain, streams
        self._state = self._first_state = chain.sample_start(streams[name, "start"].random())
        self.mode, self.position = int(chain.modes[self._state]), chain.cell_of(self._state)
        self._cells: list[Cell] = []

    def sample(self, step: int) -> None:
        chain = self._chain
        self._state = chain.sample(self._state, step, self._luck[self.name, "motion"].random())
        self._go_to(chain.cell_of(self._state), step, chain.hidden.item(self._state))

    def steer(self, course: Course, step: int) -> None:
        self._steers = True
        self._go_to(cell_at(course.points[-1]), step, hidden=False)

    def arrival(self) -> float | None:
        is_there = (
            self.position == self.goal
            if self._steers
            else self._chain.phases.item(self._state) == ARRIVED
        )
        return self.step if is_there else None

    def add_time(self, total: Floats) -> None:
        for cell in self._cells:
            total[cell] += 1

    @functools.cached_property
    def departs(self) -> float:  # type: ignore[override]
        """Found by running its luck ahead, on a copy."""
        state, step, rng = self._first_state, 0, self._luck.afresh(self.name, "motion")
        while step == 0 or self._chain.phases.item(state) == WAITING:
            step += 1
            state = self._chain.sample(state, step, rng.random())
        return step - 1

    def _go_to(self, cell: Cell, step: int, hidden: bool) -> None:
        self.position, self.step, self.wake = cell, step, Wake(cell, None, hidden)
        self._cells.append(cell)


class TrackRunner(Runner):
    def __init__(self, name: str, ensemble: Ensemble, streams: RandomStreams) -> None:
        super().__init__(name, ensemble)
        self.mode, self._track = ensemble.source.sample(streams[name, "track drawn"])
        self._points = [(time, x, y) for time, x, y in self._track.points.tolist()]
        self.departs, self._appears = self._track.departs.item(), self._track.appears.item()
        self.position, self._next = self.place_at(0), 0
        self._path: list[Timed] = [(0.0, *self.position)]

    @functools.cached_property
    def speed(self) -> float | None:
        """Its mean while under way."""
        legs = np.diff(self._points, axis=0)
        lengths = np.hypot(legs[:, 1], legs[:, 2])
        return float(lengths.sum() / legs[lengths > 0, 0].sum()) if lengths.any() else None

    def sample(self, step: int) -> None:
        turns, points = [], self._points
        while self._next < len(points) and points[self._next][0] < step - 1e-9:
            if points[self._next][0] > step - 1 + 1e-9:
                turns.append(points[self._next])
            self._next += 1
        self._go_to(self.place_at(step), step, turns)

    def steer(self, course: Course, step: int) -> None:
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
            Tracks.through([self._path]),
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
        self._path += [*turns, (step, *position)]
