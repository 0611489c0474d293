"""The one interface to a target's motion, whether that is a chain or an ensemble of tracks."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Protocol

import numpy as np

from mtd_abm.core.arrays import Bools, Floats, Ints, Shared
from mtd_abm.environment.grid import World
from mtd_abm.environment.patch import Box, Patch
from mtd_abm.environment.places import Point
from mtd_abm.motion.mass import Mass

if TYPE_CHECKING:
    from collections.abc import Hashable

    from mtd_abm.motion.tracks.tracks import Tracks

Likelihood = Callable[[Floats], Floats]
"""From several truths, such as times or points, to the chance of some evidence under each."""


class Exposure(Protocol):
    """What a motion needs to know of a look."""

    @property
    def fingerprint(self) -> "Hashable | None":
        """Equal for looks that have the same chances. None if its sensor may vary."""

    def misses(self) -> Patch:
        """The chance that it misses a target at the centre of each cell."""

    def misses_along(self, tracks: "Tracks") -> tuple[Ints, Floats]:
        """The tracks that it could see, and the chance that it misses each."""


class Dynamics(Shared, ABC):
    """The states that a target can be in, and how a `Mass` over them goes on.

    A mode is one way of behaving, such as one origin and destination. Steps count from 1, and
    step k lasts from time k - 1 to time k. The methods that weigh a mass change it in place.
    """

    world: World
    destinations: tuple[str | None, ...]
    """The destination of each mode, where it has one."""
    modes: np.ndarray
    """The mode of each state."""

    def __len__(self) -> int:
        return len(self.modes)

    @property
    @abstractmethod
    def nbytes(self) -> int:
        """About how much memory it holds."""

    def advance(
        self, mass: Mass, step: int, looks: Iterable[Exposure] = (), found: Floats | None = None
    ) -> tuple[Mass, float]:
        """What these looks leave of a distribution after the step, and what they find.

        That is also added to `found`, by mode.
        """
        mass, detected = self.forward(mass, step), 0.0
        found = np.zeros(len(mass.gone)) if found is None else found
        for look in looks:
            detected += self.expose(mass, look, found)
        return mass, detected

    def unobserved(self, mass: Mass, first_step: int, steps: int) -> Iterator[Mass]:
        """The distribution after each of these steps, if nobody looks."""
        for step in range(first_step, first_step + steps):
            yield (mass := self.forward(mass, step))

    def weigh_modes(self, mass: Mass, factors: Floats) -> None:
        mass.values *= factors[self.modes[mass.states]]
        mass.gone *= factors

    def weigh_places(self, mass: Mass, likelihood: Likelihood, gone: float) -> None:
        """By where the target is, in port too, and by a factor for its being gone."""
        mass.values *= likelihood(self.positions(mass))
        mass.gone *= gone

    def by_mode(self, mass: Mass) -> Floats:
        return mass.gone + np.bincount(self.modes[mass.states], mass.values, len(mass.gone))

    def by_cell(self, mass: Mass, box: Box | None = None, in_port: bool = True) -> Floats:
        """The chance of each cell, in a box or on the whole map."""
        box = box or Box(0, 0, *self.world.size)
        total = Patch(box.west, box.south, np.zeros(box.shape))
        self.add_by_cell(mass, total, in_port)
        return total.values

    def picture(self, mass: Mass) -> Floats:
        """The chance of each cell, for people and policies to look at."""
        return self.by_cell(mass)

    @abstractmethod
    def start(self) -> Mass: ...

    @abstractmethod
    def forward(self, mass: Mass, step: int) -> Mass:
        """The distribution at the end of this step, if nobody looks."""

    @abstractmethod
    def expose(self, mass: Mass, look: Exposure, found: Floats) -> float:
        """Take out what a look would find. Adds that to `found`, by mode, and returns it."""

    @abstractmethod
    def weigh_cells(self, mass: Mass, factors: Patch) -> float:
        """By the cell that it can be seen in. Returns the total change."""

    @abstractmethod
    def weigh_departures(self, mass: Mass, likelihood: Likelihood) -> "Dynamics":
        """By the time of departure, before anything has moved. Returns the dynamics from now on."""

    @abstractmethod
    def departures(self, mass: Mass | None = None) -> Floats:
        """The chance of departing in each step from 0."""

    @abstractmethod
    def take_arrivals(self, mass: Mass, taken: Floats) -> None:
        """Remove what has arrived, and add it to `taken` by mode."""

    @abstractmethod
    def in_port(self, mass: Mass) -> Bools:
        """For the states that the mass covers: whether it can't be seen yet."""

    @abstractmethod
    def positions(self, mass: Mass) -> Floats:
        """[state, x or y], for the states that the mass covers."""

    @abstractmethod
    def add_by_cell(self, mass: Mass, total: Patch, in_port: bool = True) -> None:
        """Without `in_port`, only what can be seen is added."""

    @abstractmethod
    def add_forecast(self, mass: Mass, total: Patch, first_step: float, steps: float) -> None:
        """Add the time for which the target can be seen in each cell, if nobody looks."""

    @abstractmethod
    def goal_of(self, mode: int) -> Point | None:
        """Where a target in this mode arrives, if it ever does."""
