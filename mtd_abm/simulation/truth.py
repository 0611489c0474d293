"""Where the targets really are. Only the model holds this, and only looks and reports reveal it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Literal, NamedTuple

from mtd_abm.core.arrays import Floats
from mtd_abm.scenario import Scenario
from mtd_abm.sensors import Look
from mtd_abm.simulation.luck import Luck
from mtd_abm.simulation.tally import Fate, Tally
from mtd_abm.world.places import Cell


class Event(NamedTuple):
    step: int
    kind: Literal["detected", "arrived", "false_alarm"]
    cell: Cell
    target: str | None = None
    searchers: tuple[str, ...] = ()


class Truth(ABC):
    def __init__(self, scenario: Scenario, luck: Luck) -> None:
        self.luck = luck
        self.stops_on_alarm = scenario.settings.stop_on == "alarm"
        fates = {name: Fate(role.actual) for name, role in scenario.cast.targets.items()}
        searchers = len(scenario.cast.searchers)
        self.tally = Tally(fates, found_by=[0.0] * searchers, distance=[0.0] * searchers)
        self.unfinished = 1.0
        """The chance that the episode is still going on."""
        self.events: list[Event] = []
        self.stopped_by_false_alarm = False

    def resolve(self, step: int, looks: list[Look]) -> Sequence[Look]:
        """Say what each look saw, and take out the targets that were found or have arrived."""
        tally = self.tally
        tally.duration += self.unfinished
        tally.detections.append(0.0)
        for number, look in enumerate(looks):
            if len(look.course.points) > 1:
                tally.distance[number] += self.unfinished * look.course.length
        return self._resolve(step, looks)

    @abstractmethod
    def move(self, target: str, step: int) -> Cell | None:
        """Move a target, and return its cell if it has just one. Step 0 gives the start."""

    @abstractmethod
    def answer(self, report: str, target: str, likelihoods: Floats) -> int:
        """Draw what a report says, from the chance of each answer (rows) in each mode."""

    @abstractmethod
    def _resolve(self, step: int, looks: list[Look]) -> Sequence[Look]: ...

    @abstractmethod
    def close(self) -> None:
        """Tally the targets that are still at large as the run ends."""

    @abstractmethod
    def escapes(self) -> Floats:
        """The time that targets which were never detected spent in each cell."""
