"""The truth of an ordinary episode: each target is in one place, and each look hits or misses."""

from collections.abc import Mapping, Sequence

import numpy as np

from mtd_abm.core.arrays import Floats
from mtd_abm.environment.places import Cell
from mtd_abm.motion import Chain
from mtd_abm.scenario import Scenario
from mtd_abm.sensing import Look
from mtd_abm.simulation.luck import Luck
from mtd_abm.simulation.runner import Runner
from mtd_abm.simulation.sighting import first_seen
from mtd_abm.simulation.truth import Event, Truth


class DrawnTruth(Truth):
    def __init__(self, scenario: Scenario, luck: Luck, chains: Mapping[str, Chain]) -> None:
        """`chains` holds what each target really does in this encounter."""
        super().__init__(scenario, luck, chains)
        self._size = scenario.world.size
        self.runners = {name: Runner(name, chain, luck) for name, chain in chains.items()}

    def move(self, target: str, step: int) -> Cell:
        runner = self.runners[target]
        if step:
            runner.sample(step)
        return runner.cell

    def modes(self, target: str) -> Floats:
        runner = self.runners[target]
        return np.eye(1, len(runner.chain.destinations), runner.mode).ravel()

    def whereabouts(self, target: str) -> Floats:
        runner, raster = self.runners[target], np.zeros(self._size)
        there_in_the_last_step = len(runner.wake) == len(self.tally.detections)
        raster[runner.cell] = there_in_the_last_step
        return raster

    def departures(self, target: str) -> Floats:
        runner = self.runners[target]
        return np.eye(1, runner.chain.timetable.shape[1], runner.departure).ravel()

    def _resolve(self, step: int, looks: list[Look]) -> Sequence[Look]:
        present = [it for it in self.runners.values() if it.status == "at_large"]
        for runner in present:
            self._detect(step, runner, looks)
        detected = any(runner.status == "stopped" for runner in present)
        alarmed = self._raise_false_alarms(step, looks, [it.cell for it in present])
        self.stopped_by_false_alarm = self.stops_on_alarm and alarmed and not detected
        if not self.stopped_by_false_alarm:
            self._take_arrivals(step, present)
        over = all(runner.status != "at_large" for runner in present)
        self.unfinished = float(not (over or (self.stops_on_alarm and (detected or alarmed))))
        return looks

    def _detect(self, step: int, runner: Runner, looks: list[Look]) -> None:
        ticks = {}
        for number, look in enumerate(looks):
            tick = first_seen(look, runner.name, runner.clock, runner.wake[-1], self.luck)
            if tick is not None:
                ticks[number] = tick
        if ticks:
            runner.status = "stopped"
            for number in self._note_detection(step, runner, ticks, looks):
                looks[number] = looks[number]._replace(found=(*looks[number].found, runner.name))

    def _note_detection(
        self, step: int, runner: Runner, ticks: Mapping[int, int], looks: list[Look]
    ) -> list[int]:
        """`ticks` holds when each look saw it. Returns the looks that were first."""
        fate, first = self.tally.fates[runner.name], min(ticks.values())
        finders = [number for number, tick in ticks.items() if tick == first]
        fate.detected[runner.mode], fate.detection_steps = 1, step
        self.tally.detections[-1] += 1
        for number in finders:
            self.tally.found_by[number] += 1 / len(finders)
        by = tuple(looks[number].source for number in finders)
        self.events.append(Event(step, "detected", runner.wake[-1][first], runner.name, by))
        return finders

    def _take_arrivals(self, step: int, runners: list[Runner]) -> None:
        for runner in runners:
            if runner.status == "at_large" and runner.has_arrived():
                runner.status = "arrived"
                if fate := self.tally.fates.get(runner.name):
                    fate.arrived[runner.mode] = 1
                self.events.append(Event(step, "arrived", runner.cell, runner.name))

    def _raise_false_alarms(self, step: int, looks: list[Look], occupied: list[Cell]) -> bool:
        alarmed = False
        for number, look in enumerate(looks):
            chance = look.optics.false_alarm_chance
            fires = chance and self.luck[look.source, "false alarm"].random() < chance
            if fires and look.cell not in occupied:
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
            for cells in runner.wake if runner.status != "stopped" and not cut_short else ():
                for cell in cells:
                    time[cell] += 1 / len(cells)
        return time
