"""Where undetected targets get through, worked out from the end of a carried pass."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from mtd_abm.core.arrays import Floats
from mtd_abm.environment.patch import Patch
from mtd_abm.motion import Chain, Dynamics, Ensemble, Mass

Weighing = Callable[[Mass], object]
"""Multiplies a distribution, in place."""


class Trail:
    """What a pass did to one target's distribution. This one keeps nothing."""

    @staticmethod
    def of(dynamics: Dynamics) -> "Trail":
        return _TrackTrail(dynamics) if isinstance(dynamics, Ensemble) else _ChainTrail()

    def begin_step(self, step: int) -> None:
        pass

    def add(self, weighing: Weighing) -> None:
        pass

    def end_step(self, mass: Mass) -> None:
        """Before those that have arrived are taken out."""

    def escapes(self, dynamics: Dynamics) -> Floats:
        """Time in each cell: the chance of being there unseen, times that of staying unseen."""
        raise NotImplementedError


class _TrackTrail(Trail):
    """A track's last weight is its chance of being the one, and never found."""

    def __init__(self, ensemble: Ensemble) -> None:
        self._last = Mass(0, np.zeros(len(ensemble)), np.zeros(0))

    def end_step(self, mass: Mass) -> None:
        self._last.values[mass.states], self._last.step = mass.values, mass.step

    def escapes(self, dynamics: Dynamics) -> Floats:
        time = Patch(0, 0, np.zeros(dynamics.world.size))
        dynamics.add_forecast(self._last, time, 1, self._last.step)
        return time.values


@dataclass
class _Step:
    number: int
    earlier: list[Weighing]
    """Those from between the steps, which mustn't touch what has arrived."""
    weighings: list[Weighing] = field(default_factory=list)


class _ChainTrail(Trail):
    def __init__(self) -> None:
        self._steps: list[_Step] = []
        self._open: list[Weighing] = []

    def begin_step(self, step: int) -> None:
        self._steps.append(_Step(step, self._open))
        self._open = self._steps[-1].weighings

    def add(self, weighing: Weighing) -> None:
        self._open.append(weighing)

    def end_step(self, mass: Mass) -> None:
        self._open = []

    def escapes(self, dynamics: Dynamics) -> Floats:
        chain = dynamics
        assert isinstance(chain, Chain)
        # Keeping every step's distribution could take gigabytes, so each stretch is run twice.
        length = math.isqrt(len(self._steps)) + 1
        stretches = [self._steps[k : k + length] for k in range(0, len(self._steps), length)]
        starts = [chain.start()]
        for stretch in stretches[:-1]:
            starts.append(_forward(chain, starts[-1], stretch)[-1])

        time = Patch(0, 0, np.zeros(chain.world.size))
        unseen = Mass(0, np.ones(len(chain)), np.zeros(len(chain.destinations)))
        for start, stretch in zip(starts[::-1], stretches[::-1], strict=True):
            for mass, step in zip(
                _forward(chain, start, stretch)[::-1], stretch[::-1], strict=True
            ):
                mass.values *= unseen.values[mass.states]
                chain.add_by_cell(mass, time)
                for weighing in step.weighings:
                    weighing(unseen)
                unseen.values = chain.backward(unseen.values, step.number, gone=1.0)
                for weighing in step.earlier:
                    weighing(unseen)
                    unseen.values[chain.arrivals] = 1
        return time.values


def _forward(chain: Chain, mass: Mass, steps: list[_Step]) -> list[Mass]:
    masses = []
    for step in steps:
        for weighing in step.earlier:
            weighing(mass := mass.copy())
        mass = chain.forward(mass, step.number)
        for weighing in step.weighings:
            weighing(mass)
        masses.append(mass)
    return masses
