"""The truth about one vessel that is searched for."""

import functools
import math
from typing import Literal

from mtd_abm.environment.course import Course
from mtd_abm.environment.places import Cell, cell_at
from mtd_abm.motion import Chain
from mtd_abm.motion.chains.chain import Clock
from mtd_abm.simulation.luck import Luck


class Runner:
    """It follows its chain, until it first steers for itself."""

    def __init__(self, name: str, chain: Chain, luck: Luck) -> None:
        self.name, self.chain, self.clock = name, chain, chain.clock
        self._luck = luck
        self.state = self._first_state = chain.sample_start(luck[name, "start"].random())
        self.mode = int(chain.modes[self.state])
        self.status: Literal["at_large", "stopped", "arrived"] = "at_large"
        self.cell = chain.cell_of(self.state)
        self.wake: list[list[Cell]] = []
        """Its cell in each tick of each step so far."""
        self._course: Course | None = None

    def sample(self, step: int) -> None:
        chain, rng, cells = self.chain, self._luck[self.name, "motion"], []
        for tick in range(chain.clock.ticks):
            self.state = chain.sample(self.state, step, tick, rng.random())
            cells.append(chain.cell_of(self.state))
        self.wake.append(cells)
        self.cell = cells[-1]

    def steer(self, course: Course) -> None:
        if self.chain.clock.continuous:
            self.clock = Clock(max(math.ceil(course.length - 1e-9), 1), continuous=True)
        self.wake.append(cells_along(course, self.clock.ticks))
        self._course, self.cell = course, self.wake[-1][-1]

    def divert(self, port: str) -> bool:
        """Make for another of its destinations. False if it already does."""
        if self.chain.destinations[self.mode] == port:
            return False
        self.mode = self.chain.destinations.index(port)
        return True

    @property
    def goal(self) -> Cell | None:
        return self.chain.goal_of(self.mode)

    def has_arrived(self) -> bool:
        return self.cell == self.goal if self._course else self.chain.has_arrived(self.state)

    @functools.cached_property
    def departure(self) -> int:
        """The step in which it means to leave: found by running its luck ahead, on a copy."""
        chain, state, step = self.chain, self._first_state, 0
        rng = self._luck.afresh(self.name, "motion")
        while step == 0 or chain.is_waiting(state):
            step += 1
            for tick in range(chain.clock.ticks):
                state = chain.sample(state, step, tick, rng.random())
        return step


def cells_along(course: Course, ticks: int) -> list[Cell]:
    """Where a course has got to as each tick ends."""
    shares = ((tick + 1) / ticks for tick in range(ticks - 1))
    return [*(cell_at(course.between(0, it)[-1].end) for it in shares), cell_at(course.points[-1])]
