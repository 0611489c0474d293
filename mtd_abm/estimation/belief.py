"""What one agent believes about another."""

import math

import numpy as np

from mtd_abm.core.arrays import Floats
from mtd_abm.environment.places import Cell
from mtd_abm.estimation.estimate import Assumptions, Basis, Estimate, odds_on_destinations
from mtd_abm.estimation.evidence import EvidenceLog
from mtd_abm.estimation.filter import Filter


class Belief:
    """Usually one filter. With decoys about, a mixture: one for each vessel that it might be."""

    def __init__(
        self, assumptions: Assumptions, prior: Estimate, log: EvidenceLog, checkpoints: int = 3
    ) -> None:
        self.assumptions, self.subject = assumptions, assumptions.subject
        self._prior, self._log, self._checkpoints = prior, log, checkpoints
        self._unseen = Filter(assumptions, prior, log, checkpoints)
        self._filters: dict[tuple[int | None, bool], Filter] = {(None, True): self._unseen}

    @property
    def grid(self) -> Floats:
        """The chance that the subject is in each cell now, indexed [x, y]. The rest is `gone`."""
        return np.asarray(sum(part.dynamics.picture(part.mass) for part in self.at(self._log.now)))

    @property
    def gone(self) -> float:
        """The chance that the subject has arrived or been stopped."""
        return sum(float(part.mass.gone.sum()) for part in self.at(self._log.now))

    @property
    def peak(self) -> Cell:
        """The likeliest cell."""
        return self.assumptions.assumed.world.cell(int(self.grid.argmax()))

    @property
    def destinations(self) -> dict[str, float]:
        """The chance of each destination."""
        return odds_on_destinations(self.at(self._log.now))

    @property
    def basis(self) -> Basis:
        """What it rests on: `assumption`, `doubt`, `pattern`, `widened` or `broad`."""
        return max(self.at(self._log.now), key=lambda part: part.mass.total()).basis

    @property
    def in_contact(self) -> bool:
        """Whether it holds a contact that it believes, and hasn't lost it since."""
        return any(part.in_contact for part in self.at(self._log.now))

    def predicted(self) -> list[Estimate]:
        """The belief that this step's decision rests on: everything but this step's looks."""
        now = self._log.now
        if now == 0:
            return self.at(0)
        return [
            Estimate(part.dynamics, part.dynamics.forward(part.mass, now))
            for part in self.at(now - 1)
        ]

    def at(self, step: int) -> list[Estimate]:
        """The belief about the end of a step, as parts whose masses add up to 1."""
        if self.subject not in self._log.tracks:
            return [self._unseen.at(step)]
        return list(self.by_track(step).values())

    def by_track(self, step: int) -> dict[int | None, Estimate]:
        """The same parts, by the track that each takes for the subject. None is one not yet seen.

        A decoy looks and moves like the subject, so only a report can make one track the likelier.
        """
        seen = self._log.tracks.get(self.subject, {})
        counts: dict[int | None, int] = dict.fromkeys(sorted(seen.keys() - self._log.decoys), 1)
        if (unseen := self.assumptions.decoys + 1 - len(seen)) > 0 or not counts:
            counts[None] = max(unseen, 1)
        parts = {track: self._filter(track).at(step) for track in counts}
        if len(parts) == 1:
            return parts
        weights = {track: math.log(count) for track, count in counts.items()}
        if self.subject in self._log.reported:
            for track, part in parts.items():
                weights[track] += part.fit - self._filter(track, heeds_reports=False).at(step).fit
        shares = np.exp(np.subtract(list(weights.values()), max(weights.values())))
        return {
            track: part.scaled(share)
            for (track, part), share in zip(parts.items(), shares / shares.sum(), strict=True)
        }

    def _filter(self, track: int | None, heeds_reports: bool = True) -> Filter:
        if (key := (track, heeds_reports)) not in self._filters:
            self._filters[key] = Filter(
                self.assumptions, self._prior, self._log, self._checkpoints, *key
            )
        return self._filters[key]

    def __repr__(self) -> str:
        return f"<Belief about {self.subject}: likeliest at {self.peak}, gone {self.gone:.3f}>"
