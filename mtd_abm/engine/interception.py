"""The truth when an alarm is only a contact, and a boat has to come alongside to end the matter."""

from collections.abc import Mapping, Sequence

from mtd_abm.behaviours.homing import Lookout
from mtd_abm.engine.runner import Runner
from mtd_abm.engine.sampled import SampledTruth
from mtd_abm.engine.sighting import Vessel, Watch, with_contacts
from mtd_abm.engine.streams import RandomStreams
from mtd_abm.engine.truth import Occurrence
from mtd_abm.motion import Dynamics
from mtd_abm.scenario import Scenario
from mtd_abm.sensing import Contact, Observation


class InterceptTruth(SampledTruth):
    def __init__(
        self, scenario: Scenario, streams: RandomStreams, motions: Mapping[str, Dynamics]
    ) -> None:
        super().__init__(scenario, streams, motions)
        self._looks_like = {name: name for name in motions}
        for name, spec in scenario.compiled.targets.items():
            self.runners |= {
                decoy: Runner.on(decoy, own, streams) for decoy, own in spec.decoys.items()
            }
            self._looks_like |= dict.fromkeys(spec.decoys, name)
        self._watches: dict[tuple[str, str], Watch] = {}
        """Of each pursuer on its vessel, in this step."""

    def launch(
        self, name: str, dynamics: Dynamics, step: int, looks_like: str | None = None
    ) -> None:
        super().launch(name, dynamics, step, looks_like)
        self._looks_like[name] = looks_like or name

    def lookout(self, look: Observation, track: int) -> Lookout | None:
        """What a pursuer sees of one vessel as this step goes by. None if it has gone."""
        for name, runner in self.runners.items():
            if (
                self.streams.track(name) == track
                and runner.status == "at_large"
                and runner.wake.track
            ):
                watch = Watch(look, name, runner.wake.track, self.streams)
                return self._watches.setdefault((look.source, name), watch)
        return None

    def _resolve(self, step: int, looks: list[Observation]) -> Sequence[Observation]:
        present = [vessel for vessel in self.runners.values() if vessel.status == "at_large"]
        vessels = [
            Vessel(name, self._looks_like[name], vessel.wake if vessel in present else None)
            for name, vessel in self.runners.items()
        ]
        sightings = []
        for number, look in enumerate(looks):
            look, seen = with_contacts(look, vessels, self.streams)
            looks[number] = look
            for name, (first, last) in seen.items():
                if watch := self._watches.get((look.source, name)):
                    seen[name] = first, max(last, watch.last_seen)
            sightings.append(seen)
            if len(look.contacts or ()) > len(seen):
                self._note_false_contact(look, seen)
        for runner in present:
            times = {
                k: seen[runner.name] for k, seen in enumerate(sightings) if runner.name in seen
            }
            outcome = self.statistics.outcomes.get(runner.name)
            if times and outcome and not outcome.detected.any():
                self._note_detection(
                    step, runner, {k: first for k, (first, _) in times.items()}, looks
                )
            self._intercept(step, runner, times, looks)
        self._watches.clear()
        self._take_arrivals(step, present)
        self.unfinished = float(
            any(self.runners[name].status == "at_large" for name in self.statistics.outcomes)
        )
        return looks

    def _note_false_contact(
        self, look: Observation, seen: Mapping[str, tuple[float, float]]
    ) -> None:
        def is_true(contact: Contact) -> bool:
            return any(
                contact.track == self.streams.track(name)
                and (
                    contact.measurements[0].time == first
                    if contact.measurements
                    else contact.cell == self.runners[name].cell
                )
                for name, (first, _) in seen.items()
            )

        for contact in (held for held in look.contacts or () if not is_true(held)):
            self.statistics.false_alarms += 1
            self.events.append(
                Occurrence(look.step, "false_alarm", contact.cell, None, (look.source,))
            )

    def _intercept(
        self,
        step: int,
        runner: Runner,
        seen: Mapping[int, tuple[float, float]],
        looks: list[Observation],
    ) -> None:
        sightings = {looks[number].source: times for number, times in seen.items()}
        if not (alongside := self._engage(step, runner, sightings, looks)):
            return
        runner.status, name = "stopped", runner.name
        if outcome := self.statistics.outcomes.get(name):
            if not outcome.detected.any():  # a rule may stop what was never in sight
                self._note_detection(step, runner, alongside, looks)
            outcome.intercepted[runner.mode], outcome.interception_steps = 1, step
            outcome.interception_time = min(alongside.values())
        else:
            self.statistics.decoys_inspected += 1
        for number in alongside:
            look = looks[number]
            if outcome:
                looks[number] = look._replace(found=(*look.found, name))
            else:
                looks[number] = look._replace(decoys=(*look.decoys, self.streams.track(name)))
        by = [looks[number] for number in alongside]
        self._note("intercepted" if outcome else "inspected", runner, min(alongside.values()), by)

    def close(self) -> None:
        super().close()
        # It may have been diverted since it was seen.
        for name, outcome in self.statistics.outcomes.items():
            outcome.detected = outcome.detected.sum() * self.modes(name)
