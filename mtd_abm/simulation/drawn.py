"""The truth of an ordinary episode: each target is in one place, and each look hits or misses."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from mtd_abm.core.arrays import Floats
from mtd_abm.motion import Chain
from mtd_abm.scenario import Scenario
from mtd_abm.sensors import Look
from mtd_abm.simulation.luck import Luck
from mtd_abm.simulation.truth import Event, Truth
from mtd_abm.world.places import Cell


@dataclass
class _Runner:
    chain: Chain
    state: int
    status: Literal["at_large", "detected", "arrived"] = "at_large"
    wake: list[Cell] = field(default_factory=list)
    """Its cell in each tick so far."""

    @property
    def mode(self) -> int:
        return int(self.chain.modes[self.state])


class DrawnTruth(Truth):
    def __init__(self, scenario: Scenario, luck: Luck) -> None:
        super().__init__(scenario, luck)
        self._size = scenario.world.size
        self.runners = {
            name: _Runner(role.actual, role.actual.sample_start(luck[name, "start"].random()))
            for name, role in scenario.cast.targets.items()
        }

    def move(self, target: str, step: int) -> Cell:
        runner, rng = self.runners[target], self.luck[target, "motion"]
        for tick in range(runner.chain.clock.ticks if step else 0):
            runner.state = runner.chain.sample(runner.state, step, tick, rng.random())
            runner.wake.append(runner.chain.cell_of(runner.state))
        return runner.chain.cell_of(runner.state)

    def answer(self, report: str, target: str, likelihoods: Floats) -> int:
        return self.luck.choose(likelihoods[:, self.runners[target].mode], report, "answer")

    def _resolve(self, step: int, looks: list[Look]) -> Sequence[Look]:
        present = {name: it for name, it in self.runners.items() if it.status == "at_large"}
        for name, runner in present.items():
            if sighting := self._first_sighting(name, runner, looks):
                self._detect(step, name, *sighting, looks)
        detected = any(runner.status == "detected" for runner in present.values())
        alarmed = self._raise_false_alarms(step, looks, [it.wake[-1] for it in present.values()])
        self.stopped_by_false_alarm = self.stops_on_alarm and alarmed and not detected
        for name, runner in present.items():
            arrives = runner.status == "at_large" and runner.chain.has_arrived(runner.state)
            if arrives and not self.stopped_by_false_alarm:
                runner.status = "arrived"
                self.tally.fates[name].arrived[runner.mode] = 1
                self.events.append(Event(step, "arrived", runner.wake[-1], name))
        over = all(runner.status != "at_large" for runner in present.values())
        self.unfinished = float(not (over or (self.stops_on_alarm and (detected or alarmed))))
        return looks

    def _first_sighting(
        self, name: str, runner: _Runner, looks: list[Look]
    ) -> tuple[Cell, list[int]] | None:
        """Where the target is first seen, and by which looks. Each look takes one draw a step."""
        clock = runner.chain.clock
        cells = runner.wake[-clock.ticks :]
        by_tick: dict[int, list[int]] = {}
        for number, look in enumerate(looks):
            draw, missed = self.luck[look.source, "look", name].random(), 1.0
            for tick, (miss, (x, y)) in enumerate(zip(look.misses(clock), cells, strict=True)):
                missed *= miss.at(x, y, outside=1.0)
                if draw >= missed:
                    by_tick.setdefault(tick, []).append(number)
                    break
        return (cells[min(by_tick)], by_tick[min(by_tick)]) if by_tick else None

    def _detect(
        self, step: int, name: str, cell: Cell, finders: list[int], looks: list[Look]
    ) -> None:
        runner, fate = self.runners[name], self.tally.fates[name]
        runner.status = "detected"
        fate.detected[runner.mode], fate.detection_steps = 1, step
        self.tally.detections[-1] += 1
        for number in finders:
            self.tally.found_by[number] += 1 / len(finders)
            looks[number] = looks[number]._replace(found=(*looks[number].found, name))
        by = tuple(looks[number].source for number in finders)
        self.events.append(Event(step, "detected", cell, name, by))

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
        for name, runner in self.runners.items():
            self.tally.fates[name].unresolved[runner.mode] = runner.status == "at_large"

    def escapes(self) -> Floats:
        time = np.zeros(self._size)
        for runner in self.runners.values():
            cut_short = runner.status == "at_large" and self.unfinished == 0
            if runner.status != "detected" and not cut_short:
                np.add.at(time, tuple(np.transpose(runner.wake)), 1 / runner.chain.clock.ticks)
        return time
