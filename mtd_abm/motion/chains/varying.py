"""A chain whose transitions change with the step, as they do when a storm moves."""

from collections.abc import Callable, Hashable
from typing import Self

from scipy.sparse import csr_array

from mtd_abm.environment.patch import Patch
from mtd_abm.motion.chains.chain import Chain
from mtd_abm.motion.chains.transitions import Transitions
from mtd_abm.motion.mass import Mass

_KEPT_MOVES = 30_000_000
"""Periods are built when first needed, and kept until they hold this many moves in all."""


class VaryingChain(Chain):
    def following(
        self, moves_in: Callable[[int], csr_array], period_of: Callable[[int], Hashable]
    ) -> Self:
        """It was built with the moves of its first step. These give those of any step."""
        self._build, self._period_of = moves_in, period_of
        self._periods = {period_of(1): self._moves}
        return self

    def add_forecast(self, mass: Mass, total: Patch, first_step: float, steps: float) -> None:
        for later in self.unobserved(mass, round(first_step), round(steps)):
            self.add_by_cell(later, total, in_port=False)

    def moves_in(self, step: int) -> Transitions:
        periods, period = self._periods, self._period_of(step)
        moves = periods.pop(period, None) or Transitions.of(
            self._build(step), self.phases, self.modes
        )
        if len(periods) > max(_KEPT_MOVES // moves.matrix.nnz, 8):
            del periods[next(iter(periods))]
        periods[period] = moves
        return moves
