"""Where undetected targets get through, worked out backwards from the end of a carried pass."""

import math
from dataclasses import dataclass

import numpy as np

from mtd_abm.core.arrays import Floats
from mtd_abm.environment.patch import Patch
from mtd_abm.motion import Chain, Mass


@dataclass
class _Tick:
    step: int
    tick: int
    patches: list[Patch]
    mode_factors: Floats
    earlier: list[Patch]
    """Factors for where it was before the tick."""


class Trail:
    """Everything that a pass multiplied one target's distribution by, tick by tick."""

    def __init__(self, chain: Chain, kept: bool) -> None:
        self.chain, self._kept = chain, kept
        self._ticks: list[_Tick] = []
        self._next_factors = np.ones(len(chain.destinations))
        self._next_patches: list[Patch] = []
        self._step_is_open = False

    def add_tick(self, step: int, tick: int, patches: list[Patch]) -> None:
        if self._kept:
            self._ticks.append(
                _Tick(step, tick, list(patches), self._next_factors, self._next_patches)
            )
            self._next_patches = []
            self._next_factors = np.ones_like(self._next_factors)
            self._step_is_open = True

    def add_factors(self, mode_factors: Floats, patch: Patch | None) -> None:
        """Between steps they belong to the next tick: they mustn't touch who has arrived."""
        if self._step_is_open:
            self._ticks[-1].mode_factors *= mode_factors
            self._ticks[-1].patches += [patch] if patch else []
        elif self._kept:
            self._next_factors *= mode_factors
            self._next_patches += [patch] if patch else []

    def end_step(self) -> None:
        self._step_is_open = False

    def escapes(self) -> Floats:
        """Time in each cell: the chance of being there unseen, times that of staying unseen."""
        chain = self.chain
        # Keeping every tick's distribution could take gigabytes, so each stretch is run twice.
        length = math.isqrt(len(self._ticks)) + 1
        stretches = [self._ticks[k : k + length] for k in range(0, len(self._ticks), length)]
        starts = [chain.start()]
        for stretch in stretches[:-1]:
            starts.append(self._forward(starts[-1], stretch)[-1])

        time = Patch(0, 0, np.zeros(chain.world.size))
        unseen = Mass(0, np.ones(len(chain)), np.zeros(len(chain.destinations)))
        for start, stretch in zip(starts[::-1], stretches[::-1], strict=True):
            for mass, tick in zip(self._forward(start, stretch)[::-1], stretch[::-1], strict=True):
                mass.values *= unseen.values[mass.states]
                chain.add_by_cell(mass, time, 1 / chain.clock.ticks)
                self._weigh(unseen, tick)
                unseen.values = chain.backward(unseen.values, tick.step, tick.tick, gone=1.0)
                for patch in tick.earlier:
                    chain.weigh(unseen, patch, np.zeros_like(unseen.gone))
                    unseen.values[chain.arrivals] = 1
        return time.values

    def _forward(self, mass: Mass, ticks: list[_Tick]) -> list[Mass]:
        masses = []
        for tick in ticks:
            for patch in tick.earlier:
                self.chain.weigh(mass := mass.copy(), patch, np.zeros_like(mass.gone))
            mass = self.chain.forward(mass, tick.step, tick.tick)
            self._weigh(mass, tick)
            masses.append(mass)
        return masses

    def _weigh(self, mass: Mass, tick: _Tick) -> None:
        self.chain.weigh_modes(mass, tick.mode_factors)
        for patch in tick.patches:
            self.chain.weigh(mass, patch, np.zeros_like(mass.gone))
