"""What a belief starts from, and what it has come to at the end of a step."""

import weakref
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Literal, NamedTuple

from mtd_abm.core.arrays import Floats
from mtd_abm.estimation.fallbacks import Fallbacks
from mtd_abm.estimation.judgement import Judgement
from mtd_abm.estimation.tracker import Tracker
from mtd_abm.estimation.updaters import Updater
from mtd_abm.motion import Dynamics, Ensemble, Mass
from mtd_abm.sensing import Observation

Basis = Literal["assumption", "doubt", "pattern", "widened", "broad"]

_LOST = 0.05
"""A contact is lost once the looks since then would miss it with no more than this chance."""


class Tracking(NamedTuple):
    """A vessel in contact, and the belief from before the first contact with it."""

    tracker: Tracker
    ensemble: Ensemble
    mass: Mass
    held: float = 1.0
    """The chance that it is real."""
    is_unexpected: bool = False
    """Whether it is doing none of what was assumed."""

    def weighed(self, factors: Floats) -> "Tracking":
        """By a factor for each mode, unless that leaves nothing."""
        self.ensemble.weigh_modes(mass := self.mass.copy(), factors)
        return self._replace(mass=mass) if mass.normalise() else self


@dataclass(slots=True, weakref_slot=True, eq=False)
class Estimate:
    """Agents that assume and know the same share one."""

    dynamics: Dynamics
    mass: Mass
    basis: Basis = "assumption"
    shift: float = 0.0
    """How much probability the evidence has moved so far, summed over the steps."""
    unseen: float = 1.0
    """The chance, as it saw it, that all looks since the last credible contact would miss."""
    fit: float = 0.0
    """The logarithm of the chance of all the evidence, but for a constant."""
    contacted: bool = False
    """Whether there has been a contact that was more likely true than false."""
    heeds_from: int = 0
    """Reports that were issued before this step have been given up in doubt."""
    found: bool = False
    widening: str = ""
    """For a pattern that evidence has widened: in what."""
    tracking: Tracking | None = None
    undrawn: Sequence[Observation] | None = None
    """The looks of a step with a contact, until the tracks that follow from it are drawn."""
    unweighed: tuple[Dynamics, Mass] | None = None
    """The belief without any evidence, as an updater last asked for it."""
    sequel: tuple[Hashable, "weakref.ref[Estimate]"] | None = None
    """The next step's estimate, as someone last worked it out, and the sources that it used."""

    @property
    def in_contact(self) -> bool:
        return self.contacted and self.unseen > _LOST and not self.found

    def carried_on(self) -> "Estimate":
        """A copy to work the next step out in. It shares its mass until it is given another."""
        return Estimate(
            self.dynamics,
            self.mass,
            self.basis,
            self.shift,
            self.unseen,
            self.fit,
            self.contacted,
            self.heeds_from,
            self.found,
            self.widening,
            self.tracking,
            self.undrawn,
            self.unweighed,
        )

    def scaled(self, factor: float) -> "Estimate":
        return replace(self, mass=self.mass * factor, shift=self.shift * factor, sequel=None)

    def by_worth(self, worth: Floats) -> "Estimate":
        """With each mode weighed by what it is worth."""
        twin = self.scaled(1.0)
        self.dynamics.weigh_modes(twin.mass, worth)
        return twin

    def __reduce__(self) -> tuple[Any, ...]:
        return Estimate, tuple(getattr(self, field.name) for field in fields(self)[:-1])

    def __deepcopy__(self, memo: dict[int, Any]) -> "Estimate":
        """A forked episode may get other evidence from the same sources."""
        return replace(self, sequel=None)


class Assumptions(NamedTuple):
    """All that a belief depends on, apart from evidence."""

    subject: str
    assumed: Dynamics
    pattern: Dynamics
    judgement: Judgement
    fallbacks: Fallbacks
    alternatives: tuple[tuple[Updater, Dynamics], ...] = ()
    """What each of its updaters would start again from."""
    decoys: int = 0
    """How many decoys of the subject it expects."""
    false_share: float = 1.0
    """The share of false contacts that look like this subject."""
    habits: tuple[float, ...] | None = None
    """What earlier encounters taught: the chance of each mode, in place of the assumed one."""

    def prior(self) -> Estimate:
        mass = self.assumed.start()
        if self.habits is not None:
            self.assumed.weigh_modes(mass, self.habits / self.assumed.by_mode(mass).clip(1e-300))
        return Estimate(self.assumed, mass)


def odds_on_destinations(estimates: Iterable[Estimate]) -> dict[str, float]:
    odds: dict[str, float] = {}
    for estimate in estimates:
        chances = estimate.dynamics.by_mode(estimate.mass).tolist()
        for name, chance in zip(estimate.dynamics.destinations, chances, strict=True):
            if name is not None:
                odds[name] = odds.get(name, 0.0) + chance
    return odds
