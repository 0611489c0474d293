"""Rules of engagement: what it takes to stop a vessel, and what a sighting amounts to."""

import math
from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from numpy.random import Generator

from mtd_abm.core.parts import Part
from mtd_abm.core.units import PERIOD
from mtd_abm.environment.grid import World
from mtd_abm.environment.places import Point, cell_at
from mtd_abm.motion import Tracks
from mtd_abm.sensing import Observation

_NEXT_TO_NOTHING = 1e-9


@dataclass(slots=True)
class Engagement:
    """One vessel and the searchers, in one step. This is the truth, and no agent sees it.

    Attributes:
        step: It runs from the time `step - 1` to the time `step`.
        vessel: The name of the target or decoy.
        position: Where it ended the step.
        sightings: For each searcher that saw it in this step, the first and the last time.
        looks: Each searcher's look, by name.
        memory: The rule's own notes on this vessel, for one episode.
    """

    step: int
    vessel: str
    is_decoy: bool
    position: Point
    sightings: Mapping[str, tuple[float, float]]
    looks: Mapping[str, Observation]
    memory: dict[Any, Any]
    world: World
    track: Tracks | None

    def distance(self, searcher: str) -> float:
        """Between the two as the step ended, in cells."""
        return math.dist(self.position, self.looks[searcher].course.points[-1])

    def alongside(
        self, searcher: str, since: float | None = None, until: float | None = None
    ) -> float | None:
        """When in this step, or between two times in it, it was first within `intercept_range`."""
        look, step = self.looks[searcher], self.step
        if (zone := look.intercept_zone) is None:
            return None
        if self.track is None:
            return (
                step
                if zone.misses(look.course).at(*cell_at(self.position), outside=1.0) == 0
                else None
            )
        since, until = (
            step - 1 if since is None else since,
            step if until is None else min(until, step),
        )
        return zone.time_of(_NEXT_TO_NOTHING, look.course, step, self.track, since - 1e-6, until)


class EngagementRule(Part):
    """What stops a vessel. A scenario names one as `stop_on`."""

    kind: ClassVar[str] = "engagement"
    gives_contacts: ClassVar[bool] = True
    """Whether a sighting is only a contact, and a stop an interception. Otherwise a sighting that
    stops nothing goes unnoticed, and `engage` is asked only about a vessel that was seen."""
    ends_on_alarm: ClassVar[bool] = False
    """Without contacts: whether the first alarm, true or false, ends the episode."""

    @abstractmethod
    def engage(self, engagement: Engagement, rng: Generator) -> Mapping[str, float] | None:
        """The searchers that stop the vessel in this step, each with the time at which it does.

        Args:
            engagement: What happened in the step.
            rng: Take all chance from this.
        """

    def why_sampled(self) -> str | None:
        if self.gives_contacts:
            return "a contact changes the search"
        if type(self).engage is not Detection.engage:
            return f"{self.title()} decides what a sighting stops"
        return None


class Detection(EngagementRule, name="detection", reacts=False, random=False):
    """An alarm is verified at once, and a target that is seen is stopped."""

    gives_contacts: ClassVar[bool] = False

    def engage(self, engagement: Engagement, rng: Generator) -> Mapping[str, float] | None:
        return {searcher: first for searcher, (first, _) in engagement.sightings.items()}


class FirstAlarm(Detection, name="alarm", reacts=False, random=False):
    """The first alarm ends the episode, true or false."""

    ends_on_alarm: ClassVar[bool] = True


class Interception(EngagementRule, name="intercept", reacts=True, random=False):
    """An alarm is only a contact. A boat has to come alongside while it has the vessel in sight."""

    def engage(self, engagement: Engagement, rng: Generator) -> Mapping[str, float] | None:
        times = {name: self._stop_by(name, engagement) for name in engagement.looks}
        return {name: time for name, time in times.items() if time is not None}

    def _stop_by(self, searcher: str, engagement: Engagement) -> float | None:
        """With real units, it can still stop a vessel for ten minutes after it last saw it."""
        seen, world, spans = engagement.sightings.get(searcher), engagement.world, []
        holds_for, last_seen = (
            world.steps_in(PERIOD),
            engagement.memory.get(("last seen", searcher)),
        )
        if world.geo and engagement.track and last_seen is not None:
            spans.append((engagement.step - 1.0, last_seen + holds_for))
        if seen:
            spans.append((seen[0], seen[1] + holds_for))
            engagement.memory["last seen", searcher] = seen[1]
        times = (
            engagement.alongside(searcher, first, last) for first, last in spans if last > first
        )
        return next((time for time in times if time is not None), None)
