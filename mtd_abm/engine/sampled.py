"""The truth of an ordinary episode: each target is in one place, and each look hits or misses."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mtd_abm.behaviours.base import NO_CHANCE
from mtd_abm.behaviours.engagement import Engagement
from mtd_abm.core.arrays import Floats
from mtd_abm.core.errors import PartError
from mtd_abm.engine.runner import Runner
from mtd_abm.engine.sighting import first_seen
from mtd_abm.engine.statistics import TargetOutcome
from mtd_abm.engine.streams import RandomStreams
from mtd_abm.engine.truth import EventKind, Occurrence, Truth
from mtd_abm.environment.places import Point, cell_at
from mtd_abm.motion import Dynamics
from mtd_abm.scenario import Scenario
from mtd_abm.sensing import Observation


class SampledTruth(Truth):
    def __init__(
        self, scenario: Scenario, streams: RandomStreams, motions: Mapping[str, Dynamics]
    ) -> None:
        """`motions` holds what each target really does in this encounter."""
        super().__init__(scenario, streams, motions)
        self._world = scenario.world
        self._notes: defaultdict[str, dict[Any, Any]] = defaultdict(dict)
        """The engagement rule's, on each vessel."""
        self.runners = {
            name: Runner.on(name, dynamics, streams) for name, dynamics in motions.items()
        }

    def launch(
        self, name: str, dynamics: Dynamics, step: int, looks_like: str | None = None
    ) -> None:
        """After this step a vessel is there with this motion, in place of any that it had.

        A decoy `looks_like` a target.
        """
        runner = Runner.on(name, dynamics, self.streams, step, self.runners.get(name))
        self.runners[name] = runner
        if looks_like is None:
            outcome, before = TargetOutcome(dynamics), self.statistics.outcomes.get(name)
            if before:
                outcome.detected[runner.mode] = before.detected.sum()
                outcome.detection_steps, outcome.detection_time = (
                    before.detection_steps,
                    before.detection_time,
                )
            self.statistics.outcomes[name] = outcome

    def _engage(
        self,
        step: int,
        runner: Runner,
        sightings: Mapping[str, tuple[float, float]],
        looks: list[Observation],
    ) -> dict[int, float]:
        """When each look that stops the vessel does so."""
        name, rule, by_name = runner.name, self.rule, {look.source: look for look in looks}
        is_decoy = name not in self.statistics.outcomes
        engagement = Engagement(
            step,
            name,
            is_decoy,
            runner.position,
            sightings,
            by_name,
            self._notes[name],
            self._world,
            runner.wake.track,
        )
        stops = rule.engage(
            engagement, NO_CHANCE if rule.random is False else self.streams[name, "engagement"]
        )
        if not stops:
            return {}
        if not (isinstance(stops, Mapping) and stops.keys() <= by_name.keys()):
            raise PartError(
                f"{rule.title()} should give times by the name of a searcher, not {stops!r:.60}"
            )
        return {
            number: min(max(stops[look.source], step - 1), step)
            for number, look in enumerate(looks)
            if look.source in stops
        }

    def move(self, target: str, step: int) -> Point:
        runner = self.runners[target]
        if step:
            runner.sample(step)
        return runner.position

    def modes(self, target: str) -> Floats:
        runner = self.runners[target]
        return np.eye(1, len(runner.dynamics.destinations), runner.mode).ravel()

    def whereabouts(self, target: str) -> tuple[Floats, Floats]:
        runner = self.runners[target]
        there_in_the_last_step = runner.step == len(self.statistics.detections)
        return np.array([runner.position], float), np.array([there_in_the_last_step], float)

    def departures(self, target: str) -> tuple[Floats, Floats]:
        return np.array([max(self.runners[target].departs, 0.0)]), np.ones(1)

    def _resolve(self, step: int, looks: list[Observation]) -> Sequence[Observation]:
        present = [runner for runner in self.runners.values() if runner.status == "at_large"]
        for runner in present:
            self._detect(step, runner, looks)
        detected = any(runner.status == "stopped" for runner in present)
        alarmed = self._raise_false_alarms(step, looks, present)
        self.stopped_by_false_alarm = self.stops_on_alarm and alarmed and not detected
        if not self.stopped_by_false_alarm:
            self._take_arrivals(step, present)
        over = all(runner.status != "at_large" for runner in present)
        self.unfinished = float(not (over or (self.stops_on_alarm and (detected or alarmed))))
        return looks

    def _detect(self, step: int, runner: Runner, looks: list[Observation]) -> None:
        seen = {}
        for look in looks:
            if (time := first_seen(look, runner.name, runner.wake, self.streams)) is not None:
                seen[look.source] = time, time
        if seen and (times := self._engage(step, runner, seen, looks)):
            runner.status = "stopped"
            self._note_detection(step, runner, times, looks)
            for number in times:
                looks[number] = looks[number]._replace(found=(*looks[number].found, runner.name))

    def _note_detection(
        self, step: int, runner: Runner, times: Mapping[int, float], looks: list[Observation]
    ) -> None:
        """`times` holds when each look saw it. All that did in one step share the credit."""
        outcome = self.statistics.outcomes[runner.name]
        outcome.detected[runner.mode], outcome.detection_steps = 1, step
        outcome.detection_time = min(times.values())
        self.statistics.detections[-1] += 1
        for number in times:
            self.statistics.found_by[looks[number].source] += 1 / len(times)
        self._note("detected", runner, min(times.values()), [looks[number] for number in times])

    def _note(
        self, kind: EventKind, runner: Runner, time: float, looks: Sequence[Observation] = ()
    ) -> None:
        point, by = runner.place_at(time), tuple(look.source for look in looks)
        self.events.append(
            Occurrence(runner.step, kind, cell_at(point), runner.name, by, "", (time, *point))
        )

    def _take_arrivals(self, step: int, runners: list[Runner]) -> None:
        for runner in runners:
            if runner.status == "at_large" and (time := runner.arrival()) is not None:
                runner.status = "arrived"
                if outcome := self.statistics.outcomes.get(runner.name):
                    outcome.arrived[runner.mode] = 1
                self._note("arrived", runner, time)

    def _raise_false_alarms(
        self, step: int, looks: list[Observation], present: list[Runner]
    ) -> bool:
        alarmed = False
        for number, look in enumerate(looks):
            chance = look.footprint.false_alarm_chance
            fires = chance and self.streams[look.source, "false alarm"].random() < chance
            if fires and not any(
                runner.cell == look.cell and not runner.is_in_port for runner in present
            ):
                looks[number], alarmed = look._replace(false_alarm=True), True
                self.statistics.false_alarms += 1
                self.events.append(Occurrence(step, "false_alarm", look.cell, None, (look.source,)))
        return alarmed

    def close(self) -> None:
        for name, outcome in self.statistics.outcomes.items():
            runner = self.runners[name]
            outcome.unresolved = self.modes(name) * (runner.status in ("at_large", "removed"))

    def escapes(self) -> Floats:
        time = np.zeros(self._world.size)
        for runner in map(self.runners.__getitem__, self.statistics.outcomes):
            cut_short = runner.status == "at_large" and self.unfinished == 0
            if runner.status != "stopped" and not cut_short:
                runner.add_time(time)
        return time
