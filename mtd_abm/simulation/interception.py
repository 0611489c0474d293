"""The truth when an alarm is only a contact, and a boat has to come alongside to end the matter."""

from collections.abc import Mapping, Sequence

from mtd_abm.motion import Chain
from mtd_abm.scenario import Scenario
from mtd_abm.sensing import Look
from mtd_abm.simulation.drawn import DrawnTruth
from mtd_abm.simulation.luck import Luck
from mtd_abm.simulation.runner import Runner
from mtd_abm.simulation.sighting import Vessel, with_contacts
from mtd_abm.simulation.truth import Event


class InterceptTruth(DrawnTruth):
    def __init__(self, scenario: Scenario, luck: Luck, chains: Mapping[str, Chain]) -> None:
        super().__init__(scenario, luck, chains)
        self._looks_like = {name: name for name in chains}
        for name, role in scenario.cast.targets.items():
            self.runners |= {it: Runner(it, chain, luck) for it, chain in role.decoys.items()}
            self._looks_like |= dict.fromkeys(role.decoys, name)
        self._grasps = [role.craft.grasp for role in scenario.cast.searchers.values()]

    def _resolve(self, step: int, looks: list[Look]) -> Sequence[Look]:
        present = [it for it in self.runners.values() if it.status == "at_large"]
        vessels = [
            Vessel(name, self._looks_like[name], it.clock, it.wake[-1] if it in present else ())
            for name, it in self.runners.items()
        ]
        sightings = []
        for number, look in enumerate(looks):
            look, seen = with_contacts(
                look._replace(grasp=self._grasps[number]), vessels, self.luck
            )
            looks[number] = look
            sightings.append(seen)
            true = {(self.luck.track(name), self.runners[name].cell) for name in seen}
            for contact in (it for it in look.contacts or () if it[1:] not in true):
                self.tally.false_alarms += 1
                self.events.append(Event(step, "false_alarm", contact.cell, None, (look.source,)))
        for runner in present:
            ticks = {
                k: seen[runner.name] for k, seen in enumerate(sightings) if runner.name in seen
            }
            fate = self.tally.fates.get(runner.name)
            if ticks and fate and not fate.detected.any():
                self._note_detection(step, runner, ticks, looks)
            self._intercept(step, runner, ticks, looks)
        self._take_arrivals(step, present)
        self.unfinished = float(
            any(self.runners[it].status == "at_large" for it in self.tally.fates)
        )
        return looks

    def _intercept(
        self, step: int, runner: Runner, seen: Mapping[int, int], looks: list[Look]
    ) -> None:
        """A boat stops what it has seen in this step, once that is within its range."""
        cells, alongside = runner.wake[-1], {}
        for number, first in seen.items():
            if grasp := looks[number].grasp:
                out_of_range = grasp.misses(looks[number].course, runner.clock)
                for tick in reversed(range(first, len(cells))):
                    if out_of_range[tick].at(*cells[tick], outside=1.0) == 0:
                        alongside[number] = tick
        if not alongside:
            return
        runner.status, name = "stopped", runner.name
        cell, by = (
            cells[min(alongside.values())],
            tuple(looks[number].source for number in alongside),
        )
        if fate := self.tally.fates.get(name):
            fate.intercepted[runner.mode], fate.interception_steps = 1, step
        else:
            self.tally.decoys_inspected += 1
        for number in alongside:
            look = looks[number]
            if fate:
                looks[number] = look._replace(found=(*look.found, name))
            else:
                looks[number] = look._replace(decoys=(*look.decoys, self.luck.track(name)))
        self.events.append(Event(step, "intercepted" if fate else "inspected", cell, name, by))

    def close(self) -> None:
        super().close()
        for name, fate in self.tally.fates.items():  # it may have been diverted since it was seen
            fate.detected = fate.detected.sum() * self.modes(name)
