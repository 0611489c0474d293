"""A belief: Bayes' rule over exactly the evidence that its owner holds."""

import functools
import weakref
from collections import deque
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mtd_abm.belief.evidence import EvidenceLog, Report
from mtd_abm.core.arrays import Floats
from mtd_abm.motion import Chain, Mass, Walk
from mtd_abm.sensors import Look
from mtd_abm.world.grid import World
from mtd_abm.world.patch import Patch
from mtd_abm.world.places import Cell


@dataclass(slots=True, weakref_slot=True, eq=False)
class Estimate:
    """A belief at the end of one step. Agents that assume and know the same share one."""

    chain: Chain
    mass: Mass
    shift: float = 0.0
    """How much probability the evidence has moved so far, summed over the steps."""
    found: bool = False
    sequel: tuple[frozenset[str], "weakref.ref[Estimate]"] | None = None
    """The next step's estimate, as someone last worked it out, and the sources that it used."""

    def __deepcopy__(self, memo: dict[int, Any]) -> "Estimate":
        """A forked episode may get other evidence from the same sources."""
        return replace(self, sequel=None)


class Belief:
    """What one agent believes about one target. It is worked out when asked for.

    Evidence that arrives late rewinds the filter to a checkpoint. If the evidence rules the belief
    out, it is replayed on the target's pattern of life, and failing that on a broad prior.
    """

    def __init__(
        self, subject: str, prior: Estimate, pattern: Chain, log: EvidenceLog, checkpoints: int = 3
    ) -> None:
        self.subject = subject
        self._prior, self._assumed, self._pattern = prior, prior.chain, pattern
        self._log = log
        self._checkpoints: deque[Estimate] = deque(maxlen=checkpoints)
        self._oldest = 0
        """The step of the first checkpoint. The others follow it, a step apart."""
        self._revisions_seen = 0

    @property
    def grid(self) -> Floats:
        """The chance that the target is in each cell now, indexed [x, y]. The rest is `gone`."""
        estimate = self.at(self._log.now)
        return estimate.chain.by_cell(estimate.mass)

    @property
    def gone(self) -> float:
        """The chance that the target has arrived or been detected."""
        return float(self.at(self._log.now).mass.gone.sum())

    @property
    def peak(self) -> Cell:
        """The likeliest cell."""
        return self._assumed.world.cell(int(self.grid.argmax()))

    @property
    def destinations(self) -> dict[str, float]:
        """The chance of each destination."""
        return odds_on_destinations(self.at(self._log.now))

    @property
    def basis(self) -> str:
        """What it rests on now: its own `assumption`, else the `pattern`, else a `broad` prior."""
        chain = self.at(self._log.now).chain
        return {self._pattern: "pattern", self._assumed: "assumption"}.get(chain, "broad")

    def add_forecast(self, total: Patch, look_ahead: int) -> None:
        """Add the time that the target should spend in each cell of a patch.

        This covers the present step and `look_ahead` more, on the evidence of earlier steps.
        """
        now = self._log.now
        before = self.at(now - 1)
        before.chain.add_forecast(before.mass, total, now, look_ahead + 1)

    def predicted(self) -> Estimate:
        """The belief that this step's decision rests on: everything but this step's looks."""
        now = self._log.now
        if now == 0:
            return self.at(0)
        before = self.at(now - 1)
        return Estimate(before.chain, before.chain.after_step(before.mass, now))

    def at(self, step: int) -> Estimate:
        """The belief about the end of a step, given the evidence held from up to then."""
        self._drop_outdated()
        checkpoints = self._checkpoints
        if step < self._oldest:  # further back than is kept: start over
            checkpoints.clear()
        if not checkpoints:
            self._oldest = 0
        for later in range(self._oldest + len(checkpoints), step + 1):
            checkpoints.append(self._next(checkpoints[-1] if checkpoints else self._prior, later))
            self._oldest = later + 1 - len(checkpoints)
        return checkpoints[step - self._oldest]

    def _drop_outdated(self) -> None:
        revisions, checkpoints = self._log.revisions, self._checkpoints
        for step in revisions[self._revisions_seen :]:
            while checkpoints and self._oldest + len(checkpoints) > step:
                checkpoints.pop()
        self._revisions_seen = len(revisions)

    def _next(self, before: Estimate, step: int) -> Estimate:
        sources = self._log.sources(step)
        if before.sequel and before.sequel[0] == sources and (known := before.sequel[1]()):
            return known
        after = self._update(before, step) or self._recover(before, step)
        before.sequel = sources, weakref.ref(after)
        return after

    def _update(self, before: Estimate, step: int) -> Estimate | None:
        """Predict one step and weigh its evidence. None if that leaves nothing possible."""
        chain, mass, shift = before.chain, before.mass, before.shift
        if before.found:
            return before
        pieces = self._log.of_step(step)
        looks = [piece for piece in pieces if isinstance(piece, Look)]
        seen = np.zeros(len(mass.gone))
        if step == 0:
            mass = mass.copy()
        else:
            misses = [look.misses(chain.clock) for look in looks]
            for tick in range(chain.clock.ticks):
                mass = chain.forward(mass, step, tick)
                for miss in misses:
                    shift += chain.weigh(mass, miss[tick], seen)
        for piece in pieces:
            if isinstance(piece, Report):
                if piece.subject == self.subject:
                    chain.weigh_modes(mass, piece.likelihood(chain.destinations))
                    shift += 1
            elif self.subject in piece.found:
                odds = seen if seen.any() else chain.by_mode(before.mass)
                return Estimate(chain, Mass(0, np.zeros(0), odds / odds.sum()), shift + 1, True)
            elif piece.false_alarm or (piece.optics.false_alarm_chance and not piece.found):
                shift += chain.weigh(mass, piece.alarm_odds(), np.zeros_like(seen))
        return Estimate(chain, mass, shift) if mass.normalise() else None

    def _recover(self, before: Estimate, step: int) -> Estimate:
        failed, shift = before.chain, before.shift + 1
        untried_pattern = failed is self._assumed and failed is not self._pattern
        if untried_pattern and (estimate := self._replay(self._pattern, step, shift)):
            return estimate
        broad = _broad_prior(failed.world)
        if failed in (self._assumed, self._pattern) and (
            estimate := self._replay(broad, step, shift)
        ):
            return estimate
        return Estimate(broad, broad.start(), shift)

    def _replay(self, chain: Chain, step: int, shift: float) -> Estimate | None:
        estimate: Estimate | None = Estimate(chain, chain.start(), shift)
        for replayed in range(step + 1):
            estimate = estimate and self._update(estimate, replayed)
        return estimate

    def __repr__(self) -> str:
        return f"<Belief about {self.subject}: likeliest at {self.peak}, gone {self.gone:.3f}>"


def odds_on_destinations(estimate: Estimate) -> dict[str, float]:
    odds: dict[str, float] = {}
    for name, chance in zip(
        estimate.chain.destinations, estimate.chain.by_mode(estimate.mass).tolist(), strict=True
    ):
        if name is not None:
            odds[name] = odds.get(name, 0.0) + chance
    return odds


@functools.lru_cache(maxsize=2)
def _broad_prior(world: World) -> Chain:
    return Walk().chain(world)
