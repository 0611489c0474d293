"""The truth of an ensemble pass: several independent sets of true tracks, under one search.

The searchers do the same whichever it is, so they are stepped once. The spread of the sets'
results is the sampling error.
"""

from collections.abc import Sequence

import numpy as np

from mtd_abm.core.arrays import Floats
from mtd_abm.engine.propagated import PropagatedTruth
from mtd_abm.engine.streams import RandomStreams
from mtd_abm.engine.truth import Occurrence, Reweighing, Truth
from mtd_abm.motion import Dynamics
from mtd_abm.scenario import Scenario
from mtd_abm.sensing import Observation

SCRAMBLES, TRACKS_A_SCRAMBLE = 16, 1024
"""In one pass."""
_TRACED = 4


class ScrambledTruth(Truth):
    def __init__(
        self,
        scenario: Scenario,
        streams: RandomStreams,
        motions: Sequence[dict[str, Dynamics]],
        traced: bool = False,
    ) -> None:
        """`motions` holds each scramble's true tracks."""
        super().__init__(scenario, streams, motions[0])
        self.scrambles = [
            PropagatedTruth(scenario, streams, traced and number < _TRACED, own)
            for number, own in enumerate(motions)
        ]

    def move(self, target: str, step: int) -> None:
        """Its tracks move with the looks, once those are known."""

    def count_mail(self, lost: int, dropped: int) -> None:
        for scramble in self.scrambles:
            scramble.count_mail(lost, dropped)

    def note_alert(self, event: Occurrence) -> None:
        self.events.append(event)
        for scramble in self.scrambles:
            scramble.note_alert(event)

    def modes(self, target: str) -> Floats:
        odds = np.sum(
            [scramble.modes(target) * scramble.present(target) for scramble in self.scrambles],
            axis=0,
        )
        return np.asarray(odds / (odds.sum() or 1))

    def whereabouts(self, target: str) -> tuple[Floats, Floats]:
        return self._pooled(target, [scramble.whereabouts(target) for scramble in self.scrambles])

    def departures(self, target: str) -> tuple[Floats, Floats]:
        return self._pooled(target, [scramble.departures(target) for scramble in self.scrambles])

    def condition(self, target: str, reweighing: Reweighing) -> None:
        before = sum(scramble.present(target) for scramble in self.scrambles)
        after = sum(scramble.reweigh(target, reweighing) for scramble in self.scrambles)
        for scramble in self.scrambles:
            scramble.rescale(target, before / (after or 1))

    def _resolve(self, step: int, looks: list[Observation]) -> Sequence[Observation]:
        for scramble in self.scrambles:
            scramble.resolve(step, looks)
        self.unfinished = max(scramble.unfinished for scramble in self.scrambles)
        return looks

    def close(self) -> None:
        for scramble in self.scrambles:
            scramble.close()

    def escapes(self) -> Floats:
        return np.asarray(
            np.mean([scramble.escapes() for scramble in self.scrambles[:_TRACED]], axis=0)
        )

    def _pooled(self, target: str, parts: list[tuple[Floats, Floats]]) -> tuple[Floats, Floats]:
        weights = np.concatenate(
            [
                chances * scramble.present(target)
                for scramble, (_, chances) in zip(self.scrambles, parts, strict=True)
            ]
        )
        return np.concatenate([values for values, _ in parts]), weights / (weights.sum() or 1)
