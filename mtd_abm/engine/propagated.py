"""The truth of an exact or conditional pass: every look misses, and a distribution is carried.

What each look would have found is taken out of the distribution and tallied, so one pass stands
for all the episodes in which the searchers would have done the same.
"""

import functools
import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from mtd_abm.core.arrays import Floats
from mtd_abm.core.resampling import evenly_by_weight
from mtd_abm.core.streams import Streams
from mtd_abm.engine.attribution import attribute_detection
from mtd_abm.engine.escapes import Trail
from mtd_abm.engine.statistics import TargetOutcome
from mtd_abm.engine.streams import Branch, RandomStreams
from mtd_abm.engine.truth import Reweighing, Truth
from mtd_abm.environment.patch import Box, Patch
from mtd_abm.motion import Dynamics, Ensemble, Mass
from mtd_abm.scenario import Scenario
from mtd_abm.sensing import Observation
from mtd_abm.sensing.observation import misses_of

SPENT = 1e-12
"""A pass ends once the chance that the episode is still going on is less than this."""
TAIL = 0.03
"""Below this, a conditional pass stops following every way the rest could end, and draws one."""


_TRACKS_A_PASS = 512
"""In a conditional pass, of which there are many."""
_TIMED_TRACKS = 24
"""How many of the tracks that are found in a step say when in it that happens."""
_TIMED_TO, _MOST_PARTS = 300, 12
"""Detections are timed within parts of a step: so many seconds long, or else so many in all."""


def true_motions(scenario: Scenario, streams: Streams, count: int) -> dict[str, Dynamics]:
    """What each target really does. On tracks, it is so many that no agent has seen."""
    return {
        name: spec.actual.redrawn(count, streams[name, "tracks"])
        if isinstance(spec.actual, Ensemble)
        else spec.actual
        for name, spec in scenario.compiled.targets.items()
    }


class _Cloud:
    """One target: the chance that it is in each state and hasn't been detected."""

    def __init__(self, dynamics: Dynamics, outcome: TargetOutcome, traced: bool) -> None:
        self.dynamics, self.outcome = dynamics, outcome
        self.mass = dynamics.start()
        self.present = 1.0
        self.trail = Trail.of(dynamics) if traced else Trail()

    def expose(self, step: int, looks: list[Observation], found_by: dict[str, float]) -> float:
        """Move through the step under these looks, and return the chance of detection in it."""
        dynamics, before = self.dynamics, self.mass
        self.mass, detected = dynamics.advance(before, step, looks, self.outcome.detected)
        self.trail.begin_step(step)
        self.trail.add(
            lambda mass: [dynamics.expose(mass, look, mass.gone.copy()) for look in looks]
        )
        near = [*range(len(looks))]
        if detected and isinstance(dynamics, Ensemble):
            near = [number for number in near if len(dynamics.misses(looks[number])[0])]
        if len(near) == 1:
            found_by[looks[near[0]].source] += detected
        elif detected:
            for number, credit in enumerate(
                attribute_detection(dynamics, dynamics.forward(before, step), looks).tolist()
            ):
                found_by[looks[number].source] += credit
        self.outcome.detection_steps += step * detected
        self.outcome.detection_time += step * detected - self._lead(before, step, looks, detected)
        return detected

    def _lead(self, before: Mass, step: int, looks: list[Observation], detected: float) -> float:
        """The step's detections, times how long before its end they come. Only hours need it."""
        ensemble, world = self.dynamics, self.dynamics.world
        if not (detected and world.geo and isinstance(ensemble, Ensemble)):
            return 0.0
        if world.steps_in(_TIMED_TO) >= 2:  # the middle of so short a step will do
            return detected / 2
        parts = min(math.ceil(1 / world.steps_in(_TIMED_TO) - 1e-9), _MOST_PARTS)
        found = before.values[self.mass.first - before.first :] - self.mass.values
        chosen = evenly_by_weight(found.clip(0), _TIMED_TRACKS)
        tracks = ensemble.tracks.take(self.mass.first + chosen)
        whole, shares = 1 - misses_of(looks, tracks), 0.0
        for time in step - (np.arange(parts) + ensemble.phase) / parts:
            so_far = 1 - misses_of(looks, tracks._replace(ends=np.minimum(tracks.ends, time)))
            shares += float((so_far / whole.clip(1e-300)).mean())
        return detected * shares / parts

    def chance_in(self, look: Observation, step: int | None = None) -> float:
        """The mass in the look's cell: as it is, or after the given step if nobody looked."""
        (x, y), mass = (
            look.cell,
            self.mass if step is None else self.dynamics.forward(self.mass, step),
        )
        return self.dynamics.by_cell(mass, Box(x, y, x + 1, y + 1), in_port=False).item()

    def given_present(self) -> Mass:
        return self.mass * (1 / (self.present or 1))

    def reweigh(self, reweighing: Reweighing) -> None:
        self.trail.add(functools.partial(reweighing, self.dynamics))
        self.dynamics = reweighing(self.dynamics, self.mass) or self.dynamics

    def weigh(self, factor: float, patch: Patch | None = None) -> None:
        def weighed(dynamics: Dynamics, mass: Mass) -> None:
            mass.values *= factor
            if patch:
                dynamics.weigh_cells(mass, patch)

        self.reweigh(weighed)

    def settle(self) -> None:
        self.trail.end_step(self.mass)
        self.dynamics.take_arrivals(self.mass, self.outcome.arrived)
        self.present = self.mass.present()


class PropagatedTruth(Truth):
    def __init__(
        self,
        scenario: Scenario,
        streams: RandomStreams,
        traced: bool = False,
        motions: dict[str, Dynamics] | None = None,
    ) -> None:
        """A `traced` pass keeps what it needs to map the escapes afterwards, and runs in full."""
        motions = motions or true_motions(scenario, streams, _TRACKS_A_PASS)
        super().__init__(scenario, streams, motions)
        self._clouds = {
            name: _Cloud(dynamics, self.statistics.outcomes[name], traced)
            for name, dynamics in motions.items()
        }
        searchers = scenario.settings.searchers.values()
        self._alarms_steer = scenario.compiled.reacts
        may_draw_tail = not (traced or isinstance(streams, Branch)) and len(self._clouds) == 1
        # Late in the horizon there is little left to save.
        self._tail_starts_by = scenario.settings.steps // 2 if may_draw_tail else 0
        self._in_tail = False
        self._noisy = any(searcher.sensor.pfa for searcher in searchers)

    def move(self, target: str, step: int) -> None:
        """A distribution moves with the looks, once those are known."""

    def present(self, target: str) -> float:
        return self._clouds[target].present

    def modes(self, target: str) -> Floats:
        cloud = self._clouds[target]
        return cloud.dynamics.by_mode(cloud.given_present())

    def whereabouts(self, target: str) -> tuple[Floats, Floats]:
        cloud = self._clouds[target]
        return cloud.dynamics.positions(cloud.mass), cloud.given_present().values

    def departures(self, target: str) -> tuple[Floats, Floats]:
        dynamics, mass = self._clouds[target].dynamics, self._clouds[target].given_present()
        if isinstance(dynamics, Ensemble):
            return dynamics.tracks.departs[mass.states].clip(0), mass.values
        chances = dynamics.departures(mass)[1:]
        return np.arange(len(chances), dtype=float), chances

    def condition(self, target: str, reweighing: Reweighing) -> None:
        self.rescale(target, self.present(target) / (self.reweigh(target, reweighing) or 1))

    def reweigh(self, target: str, reweighing: Reweighing) -> float:
        """Returns what is left."""
        self._clouds[target].reweigh(reweighing)
        return self._clouds[target].mass.present()

    def rescale(self, target: str, factor: float) -> None:
        (cloud := self._clouds[target]).weigh(factor)
        cloud.present = cloud.mass.present()
        self._count_unfinished()

    def _resolve(self, step: int, looks: list[Observation]) -> Sequence[Observation]:
        if self.unfinished < TAIL and (self._in_tail or step <= self._tail_starts_by):
            return self._resolve_tail(step, looks)
        return self._resolve_all(step, looks)

    def _resolve_tail(self, step: int, looks: list[Observation]) -> Sequence[Observation]:
        """Either all that is left ends in this step or none of it does, with the right chances.

        That is unbiased, where cutting the tail off wouldn't be, and it is several times as quick.
        """
        (cloud,), statistics, left = self._clouds.values(), self.statistics, self.unfinished
        outcome, found_by = cloud.outcome, statistics.found_by
        # Endings go to scratch tallies, which count only if the draw says so.
        cloud.outcome, statistics.found_by, self._in_tail = (
            TargetOutcome(cloud.dynamics),
            defaultdict(float),
            True,
        )
        looks = list(self._resolve_all(step, looks))
        ending = 1 - self.unfinished / left
        if self.streams["model", "tail", ""].random() < ending:
            outcome.add(cloud.outcome, 1 / ending)
            for searcher, found in statistics.found_by.items():
                found_by[searcher] += found / ending
            statistics.detections[-1] /= ending
            cloud.mass.values[:] = self.unfinished = 0.0
        else:
            statistics.detections[-1] = 0.0
            cloud.mass.values /= 1 - ending
            self.unfinished = left
        cloud.outcome, cloud.present, statistics.found_by = outcome, self.unfinished, found_by
        return looks

    def _resolve_all(self, step: int, looks: list[Observation]) -> Sequence[Observation]:
        clouds = self._clouds.values()
        if self._noisy:
            self._count_false_alarms(step, looks)
        for cloud in clouds:
            self.statistics.detections[-1] += cloud.expose(step, looks, self.statistics.found_by)
        if self._noisy and (self.stops_on_alarm or self._alarms_steer):
            (cloud,) = clouds  # with more, alarms tie the targets together, and runs are sampled
            looks = [self._weigh_false_alarm(cloud, look) for look in looks]
        for cloud in clouds:
            cloud.settle()
        self._count_unfinished()
        return looks

    def _count_unfinished(self) -> None:
        unfinished = 0.0
        for cloud in self._clouds.values():
            unfinished += (1 - unfinished) * cloud.present
        self.unfinished = unfinished if unfinished >= SPENT else 0.0

    def _count_false_alarms(self, step: int, looks: list[Observation]) -> None:
        clouds = self._clouds.values()
        for look in looks:
            if chance := look.footprint.false_alarm_chance:
                occupied = 1 - math.prod(1 - cloud.chance_in(look, step) for cloud in clouds)
                self.statistics.false_alarms += chance * max(self.unfinished - occupied, 0)

    def _weigh_false_alarm(self, cloud: _Cloud, look: Observation) -> Observation:
        """Follow the episodes that go on: the silent ones, or those on one side of a draw."""
        chance, present = look.footprint.false_alarm_chance, cloud.mass.present()
        if not chance or not present:
            return look
        if self.stops_on_alarm:
            before = cloud.dynamics.by_mode(cloud.mass)
            cloud.weigh((1 - chance), look.alarm_odds())
            cloud.outcome.unresolved += before - cloud.dynamics.by_mode(cloud.mass)
            return look
        drawn_chance = chance * max(1 - cloud.chance_in(look) / present, 0)
        if self.streams[look.source, "false alarm"].random() < drawn_chance:
            look = look._replace(false_alarm=True)
            cloud.weigh(chance / drawn_chance, look.alarm_odds())
        else:
            cloud.weigh((1 - chance) / (1 - drawn_chance), look.alarm_odds())
        return look

    def close(self) -> None:
        for cloud in self._clouds.values():
            cloud.outcome.unresolved += cloud.dynamics.by_mode(cloud.mass)

    def escapes(self) -> Floats:
        return np.asarray(
            sum(cloud.trail.escapes(cloud.dynamics) for cloud in self._clouds.values())
        )
