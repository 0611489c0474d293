"""The truth of an ordinary episode: each target is in one place, and each look hits or misses."""

from collections.abc import Mapping, Sequence

import numpy as np

from mtd_abm.core.arrays import Floats
from mtd_abm.environment.places import Point, cell_at
from mtd_abm.motion import Dynamics
from mtd_abm.scenario import Scenario
from mtd_abm.sensing import Look
from mtd_abm.simulation.luck import Luck
from mtd_abm.simulation.runner import Runner
from mtd_abm.simulation.sighting import first_seen
from mtd_abm.simulation.truth import Event, EventKind, Truth


class DrawnTruth(Truth):
    def __init__(self, scenario: Scenario, luck: Luck, motions: Mapping[str, Dynamics]) -> None:
        """`motions` holds what each target really does in this encounter."""
        super().__init__(scenario, luck, motions)
        self._size = scenario.world.size
        self.runners = {name: Runner.on(name, dynamics, luck) for name, dynamics in motions.items()}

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
        there_in_the_last_step = runner.step == len(self.tally.detections)
        return np.array([runner.position], float), np.array([there_in_the_last_step], float)

    def departures(self, target: str) -> tuple[Floats, Floats]:
        return np.array([max(self.runners[target].departs, 0.0)]), np.ones(1)

    def _resolve(self, step: int, looks: list[Look]) -> Sequence[Look]:
        present = [it for it in self.runners.values() if it.status == "at_large"]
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

    def _detect(self, step: int, runner: Runner, looks: list[Look]) -> None:
        times = {}
        for number, look in enumerate(looks):
            if (time := first_seen(look, runner.name, runner.wake, self.luck)) is not None:
                times[number] = time
        if times:
            runner.status = "stopped"
            self._note_detection(step, runner, times, looks)
            for number in times:
                looks[number] = looks[number]._replace(found=(*looks[number].found, runner.name))

    def _note_detection(
        self, step: int, runner: Runner, times: Mapping[int, float], looks: list[Look]
    ) -> None:
        """`times` holds when each look saw it. All that did in one step share the credit."""
        fate = self.tally.fates[runner.name]
        fate.detected[runner.mode], fate.detection_steps = 1, step
        fate.detection_time = min(times.values())
        self.tally.detections[-1] += 1
        for number in times:
            self.tally.found_by[number] += 1 / len(times)
        self._note("detected", runner, min(times.values()), [looks[number] for number in times])

    def _note(
        self, kind: EventKind, runner: Runner, time: float, looks: Sequence[Look] = ()
    ) -> None:
        point, by = runner.place_at(time), tuple(look.source for look in looks)
        self.events.append(
            Event(runner.step, kind, cell_at(point), runner.name, by, "", (time, *point))
        )

    def _take_arrivals(self, step: int, runners: list[Runner]) -> None:
        for runner in runners:
            if runner.status == "at_large" and (time := runner.arrival()) is not None:
                runner.status = "arrived"
                if fate := self.tally.fates.get(runner.name):
                    fate.arrived[runner.mode] = 1
                self._note("arrived", runner, time)

    def _raise_false_alarms(self, step: int, looks: list[Look], present: list[Runner]) -> bool:
        alarmed = False
        for number, look in enumerate(looks):
            chance = look.optics.false_alarm_chance
            fires = chance and self.luck[look.source, "false alarm"].random() < chance
            if fires and not any(it.cell == look.cell and not it.is_in_port for it in present):
                looks[number], alarmed = look._replace(false_alarm=True), True
                self.tally.false_alarms += 1
                self.events.append(Event(step, "false_alarm", look.cell, None, (look.source,)))
        return alarmed

    def close(self) -> None:
        for name, fate in self.tally.fates.items():
            runner = self.runners[name]
            fate.unresolved[runner.mode] = runner.status == "at_large"

    def escapes(self) -> Floats:
        time = np.zeros(self._size)
        for runner in map(self.runners.__getitem__, self.tally.fates):
            cut_short = runner.status == "at_large" and self.unfinished == 0
            if runner.status != "stopped" and not cut_short:
                runner.add_time(time)
        return time
