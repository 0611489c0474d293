"""Where the targets really are. Only the model holds this, and only looks and reports reveal it."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NamedTuple

from mtd_abm.core.arrays import Floats
from mtd_abm.engine.statistics import RunStatistics, TargetOutcome
from mtd_abm.engine.streams import RandomStreams
from mtd_abm.environment.course import Timed
from mtd_abm.environment.places import Cell, Point
from mtd_abm.motion import Dynamics, Mass
from mtd_abm.scenario import Scenario
from mtd_abm.sensing import Observation

EventKind = Literal[
    "detected", "intercepted", "inspected", "arrived", "false_alarm", "alert", "event"
]
Reweighing = Callable[[Dynamics, Mass], Dynamics | None]
"""Multiplies a distribution in place. It returns any other dynamics that hold from then on."""


class Occurrence(NamedTuple):
    step: int
    kind: EventKind
    cell: Cell
    target: str | None = None
    searchers: tuple[str, ...] = ()
    """Those who did it; for an alert, the node. One of the scenario's events has its name as
    `note`."""
    note: str = ""
    exactly: Timed | None = None
    """For what befell a vessel: the time within the step, x and y."""

    @property
    def timed(self) -> Timed:
        return self.exactly or (self.step, *self.cell)


class Truth(ABC):
    def __init__(
        self, scenario: Scenario, streams: RandomStreams, motions: Mapping[str, Dynamics]
    ) -> None:
        self.streams = streams
        self.rule = scenario.settings.stop_on
        self.stops_on_alarm = self.rule.ends_on_alarm and not self.rule.gives_contacts
        self.endings = {"arrived", "intercepted", "inspected"}
        """The events after which a vessel has gone."""
        if not self.rule.gives_contacts:
            self.endings.add("detected")
        outcomes = {name: TargetOutcome(dynamics) for name, dynamics in motions.items()}
        self.statistics = RunStatistics(outcomes, defaultdict(float), defaultdict(float))
        self.unfinished = 1.0
        """The chance that the episode is still going on."""
        self.events: list[Occurrence] = []
        self.stopped_by_false_alarm = False
        self._mail_counted = 0, 0

    def count_mail(self, lost: int, dropped: int) -> None:
        """Given how many messages have been lost so far, and how many came too late."""
        self.statistics.messages_lost += self.unfinished * (lost - self._mail_counted[0])
        self.statistics.evidence_dropped += self.unfinished * (dropped - self._mail_counted[1])
        self._mail_counted = lost, dropped

    def note_alert(self, event: Occurrence) -> None:
        if not any(earlier.kind == "alert" for earlier in self.events):
            self.statistics.alerted = self.unfinished
        self.events.append(event)

    def resolve(self, step: int, looks: list[Observation]) -> Sequence[Observation]:
        """Say what each look saw, and take out the targets that were found or have arrived."""
        statistics = self.statistics
        statistics.duration += self.unfinished
        statistics.detections.append(0.0)
        for look in looks:
            if len(look.course.points) > 1:
                statistics.distance[look.source] += self.unfinished * look.course.length
        return self._resolve(step, looks)

    @abstractmethod
    def move(self, target: str, step: int) -> Point | None:
        """Move a target, and return its place if it has just one. Step 0 gives the start."""

    @abstractmethod
    def modes(self, target: str) -> Floats:
        """For drawing a report: the chance of each mode, given that the episode is going on."""

    @abstractmethod
    def whereabouts(self, target: str) -> tuple[Floats, Floats]:
        """The same for its position: some points, and their chances. All zero if it has gone."""

    @abstractmethod
    def departures(self, target: str) -> tuple[Floats, Floats]:
        """The same for its time of departure. It is asked before anything has moved."""

    def condition(self, target: str, reweighing: Reweighing) -> None:  # noqa: B027
        """A distribution has to follow what a report was drawn to say. One target needn't."""

    @abstractmethod
    def _resolve(self, step: int, looks: list[Observation]) -> Sequence[Observation]: ...

    @abstractmethod
    def close(self) -> None:
        """Tally the targets that are still at large as the run ends."""

    @abstractmethod
    def escapes(self) -> Floats:
        """The time that targets which were never detected spent in each cell."""
