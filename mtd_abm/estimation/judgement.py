"""One agent's biases and updaters, taken together."""

import functools
import math
from collections.abc import Collection, Iterable

import numpy as np

from mtd_abm.core.arrays import Floats, Shared
from mtd_abm.estimation.biases import Bias
from mtd_abm.estimation.updaters import Kind, Updater
from mtd_abm.motion import Dynamics, Mass


class Judgement(Shared):
    def __init__(
        self,
        updaters: Iterable[Updater] = (),
        targets: Collection[str] = (),
        ports: Iterable[str] = (),
    ) -> None:
        self.updaters = tuple(updaters)
        self.biases = tuple(updater for updater in self.updaters if isinstance(updater, Bias))
        self.weighs = any(updater.overrides("weight") for updater in self.updaters)
        self.gatekeepers = [updater for updater in self.updaters if updater.overrides("admits")]
        self.revisers = [updater for updater in self.updaters if updater.overrides("revise")]
        stakes = {self._stake(target, port) for port in (*ports, None) for target in targets}
        self.values = len(stakes) > 1
        """Whether some detections are worth more to it than others."""
        self._highest = max(stakes, default=1.0)
        self.worth = functools.lru_cache(64)(self._find_worth)

    def tempered(self, dynamics: Dynamics, before: Mass, after: Mass, evidence: Kind) -> Mass:
        """Evidence took a belief from `before` to `after`. Where it takes this agent's."""
        weight = self.weight(evidence, _confirms(dynamics, before, after))
        if weight == 1:
            return after
        values = _weighed(before.values, after.over(before.states), weight)
        return Mass(before.first, values, _weighed(before.gone, after.gone, weight), before.step)

    def weight(self, evidence: Kind, confirms: bool = True) -> float:
        return math.prod(updater.weight(evidence, confirms) for updater in self.updaters)

    def _find_worth(self, target: str, destinations: tuple[str | None, ...]) -> Floats:
        return np.array([self._stake(target, port) / self._highest for port in destinations])

    def _stake(self, target: str, port: str | None) -> float:
        value = math.prod((bias.value(target, port) for bias in self.biases), start=1.0)
        for bias in self.biases:
            value = bias.utility(value)
        return value * math.prod(bias.dread(port) for bias in self.biases)


def _weighed(before: Floats, after: Floats, weight: float) -> Floats:
    likelihood = np.divide(after, before, out=np.zeros(len(before)), where=before > 0)
    return before * likelihood**weight


def _confirms(dynamics: Dynamics, before: Mass, after: Mass) -> bool:
    """Whether the favourite is no less likely than it was. With a tie there is no favourite."""
    was, now = (_hypotheses(dynamics, mass) for mass in (before, after))
    favourite = int(was.argmax())
    if np.count_nonzero(was >= was[favourite] * (1 - 1e-9)) > 1:
        return True
    return bool(now[favourite] * before.total() >= was[favourite] * after.total() * (1 - 1e-9))


def _hypotheses(dynamics: Dynamics, mass: Mass) -> Floats:
    """The chance of each destination or, where there is no choice of them, of each cell."""
    ports = list(dict.fromkeys(dynamics.destinations))
    if len(ports) == 1:
        return dynamics.by_cell(mass).ravel()
    port_of_mode = [ports.index(port) for port in dynamics.destinations]
    return np.bincount(port_of_mode, dynamics.by_mode(mass)).astype(float)
