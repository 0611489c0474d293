"""How an agent updates its beliefs, where that isn't just Bayes' rule."""

from collections.abc import Callable, Sequence
from typing import ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike

from mtd_abm.core.arrays import Floats
from mtd_abm.core.errors import PartError
from mtd_abm.core.parts import Part
from mtd_abm.environment.grid import World
from mtd_abm.estimation.evidence import Evidence
from mtd_abm.motion import Dynamics, Mass, Motion

Kind = Literal["misses", "contacts", "reports"]


class Revision:
    """A belief at the end of one step, once that step's evidence has been weighed.

    A belief is a chance for each of many states: cells on the papers' grid, and tracks at sea.

    Attributes:
        step: The step that has ended. It is 0 for the start.
        subject: Whom the belief is about.
        evidence: The looks and reports of this step.
        unseen: The chance that all the looks since the last contact would have missed.
        basis: `assumption`, until the belief has had to start again from another motion.
    """

    def __init__(
        self,
        step: int,
        subject: str,
        evidence: Sequence[Evidence],
        unseen: float,
        basis: str,
        own: Callable[[], tuple[Dynamics, Mass]],
        unweighed: Callable[[], Mass],
    ) -> None:
        self.step, self.subject, self.evidence = step, subject, evidence
        self.unseen, self.basis = unseen, basis
        self._own, self._unweighed = own, unweighed
        self.restarts: bool = False
        self.drops_reports = False

    @property
    def world(self) -> World:
        return self._own()[0].world

    @property
    def chances(self) -> Floats:
        """Of each state. What is missing from 1 is the chance that the subject has gone."""
        return self._own()[1].values.copy()

    @property
    def positions(self) -> Floats:
        """Where the subject is now in each state, as [state, x or y]."""
        dynamics, mass = self._own()
        return dynamics.positions(mass)

    @property
    def destinations(self) -> np.ndarray:
        """The port that it is bound for in each state, or None."""
        dynamics, mass = self._own()
        return np.asarray(np.array(dynamics.destinations, object)[dynamics.modes[mass.states]])

    def weigh(self, factors: ArrayLike, gone: float = 1.0) -> None:
        """Multiply each state's chance, and that of having gone. Only ratios matter."""
        mass, numbers = self._own()[1], np.asarray(factors, float)
        if numbers.shape not in ((), mass.values.shape) or not np.all(
            np.isfinite(numbers) & (numbers >= 0)
        ):
            raise PartError(
                "an updater should weigh a belief by a number, 0 or more, for each state"
            )
        mass.values *= numbers
        mass.gone *= gone

    def relax(self, share: float) -> None:
        """Move this share of the way to what it would believe had no evidence come.

        After a contact on a track, that is no evidence since the contact.
        """
        if not 0 <= share <= 1:
            raise PartError(f"an updater should relax a belief by a share from 0 to 1, not {share}")
        mass = self._own()[1]
        mixed = mass * (1 - share) + self._unweighed() * (share * mass.total())
        mass.first, mass.values, mass.gone = mixed.first, mixed.values, mixed.gone

    def restart(self, drops_reports: bool = False) -> None:
        """Start again from the updater's `alternative`, and weigh all the evidence anew."""
        self.restarts, self.drops_reports = True, drops_reports


class Updater(Part):
    """One way in which beliefs depart from Bayes' rule. Override any of its methods.

    A belief is worked out again whenever evidence arrives late, so keep no notes between calls.
    """

    kind: ClassVar[str] = "updater"

    def admits(self, piece: Evidence) -> bool:
        """Whether a look or a report is used at all. Each has a `source` and a `step`."""
        return True

    def weight(self, evidence: Kind, confirms: bool) -> float:
        """The power that a likelihood is raised to. It `confirms` unless it hurts the favourite."""
        return 1.0

    def revise(self, belief: Revision) -> None:
        """Change the belief at the end of a step, through its `relax`, `weigh` or `restart`."""

    def alternative(self, pattern: Motion, world: World) -> Motion | None:
        """The motion that it turns to when it restarts, or when evidence rules its own out."""
        return None

    def paces(self) -> Sequence[float]:
        """Multiples of that motion's speed, each as likely as the others."""
        return (1.0,)

    @classmethod
    def overrides(cls, method: str) -> bool:
        return sum(method in vars(base) for base in cls.__mro__) > 1
