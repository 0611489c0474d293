"""Both papers' experiments in plain NumPy and SciPy: the yardstick for speed.py.

One episode at a time on one core, with products over the whole grid. The map and the route chains
are taken from mtd_abm, and aren't timed.
"""

import numpy as np
from numpy.random import Generator
from scipy import ndimage, sparse

import mtd_abm as mtd
from mtd_abm.core.arrays import Floats
from mtd_abm.environment.places import Cell
from mtd_abm.motion import Chain, Dynamics
from mtd_abm.motion.chains.kernels import ARRIVED


def line_time(slots: int, policy: str, rng: Generator) -> int:
    walk = (
        sum(np.eye(slots, k=k) for k in (-1, 0, 1)) / 3
        + np.diag(np.isin(range(slots), (0, slots - 1))) / 3
    )
    chances, walker, step = np.ones(slots) / slots, int(rng.integers(slots)), 0
    while (step := step + 1) < 1000:
        walker = min(max(walker + int(rng.integers(3)) - 1, 0), slots - 1)
        chances = chances @ walk
        if policy == "bps":
            slot = int(np.searchsorted(np.cumsum(chances)[:-1], rng.random()))
        elif policy == "greedy" or (policy == "epsilon_greedy" and rng.random() >= 0.1):
            slot = int(np.argmax(chances))
        else:
            slot = int(rng.integers(slots))
        if slot == walker:
            break
        chances[slot] = 0
        chances /= chances.sum()
    return step


def as_chain(motion: Dynamics) -> Chain:
    assert isinstance(motion, Chain), "the papers' targets move from cell to cell"
    return motion


class Ports:
    """Three-ports, with rbe's rule and, far from the belief, a plain dash for its peak."""

    def __init__(self, scenario: mtd.Scenario) -> None:
        self.scenario, self.world = scenario, scenario.world
        self.truth = as_chain(scenario.compiled.targets["boat"].actual)
        self.specs = list(scenario.compiled.searchers.values())
        self.motions = [
            self._over_whole_grid(spec.assumptions_about["boat"].assumed) for spec in self.specs
        ]
        self.x, self.y = np.indices(self.world.size)

    def _over_whole_grid(self, motion: Dynamics) -> tuple[sparse.csr_array, Floats]:
        """The chain with a state for every cell in every mode, and where it starts."""
        chain = as_chain(motion)
        moves, start = chain.transitions(np.arange(len(chain)), 1).tocoo(), chain.start()
        place = chain.modes * self.world.water.size + chain.cells
        size = len(chain.destinations) * self.world.water.size
        matrix = sparse.csr_array((moves.data, (place[moves.col], place[moves.row])), (size, size))
        return matrix, np.bincount(place[start.states], start.values, size).astype(float)

    def episode(self, rng: Generator) -> bool:
        boat = self.truth.sample_start(rng.random())
        cells = [
            spec.starts[
                rng.choice(len(spec.starts), p=[start.chance for start in spec.starts])
            ].cell
            for spec in self.specs
        ]
        beliefs = [start for _, start in self.motions]
        for step in range(1, self.scenario.settings.steps + 1):
            boat, unseen = self.truth.sample(boat, step, rng.random()), np.ones(self.world.size)
            for k, (matrix, _) in enumerate(self.motions):
                beliefs[k] = matrix @ beliefs[k]
                x, y = cells[k] = self._choose(k, cells[k], beliefs[k], unseen)
                unseen *= 1 - 0.3 * np.outer(
                    *(np.exp(-(offset**2) / 4.5) for offset in (self.x[:, 0] - x, self.y[0] - y))
                )
            if rng.random() >= unseen[self.truth.cell_of(boat)]:
                return True
            if self.truth.phases[boat] == ARRIVED:
                break
            beliefs = [
                (belief.reshape(-1, *self.world.size) * unseen).ravel() for belief in beliefs
            ]
        return False

    def _choose(self, searcher: int, cell: Cell, belief: Floats, unseen: Floats) -> Cell:
        futures = [belief]
        for _ in range(5):
            futures.append(self.motions[searcher][0] @ futures[-1])
        field = np.reshape(sum(futures), (-1, *self.world.size)).sum(axis=0) * unseen
        gains = ndimage.gaussian_filter(field, 1.5, mode="constant", truncate=5) * self.world.water
        reach = self.specs[searcher].kinematics.reach(cell)
        near = gains[reach.x, reach.y]
        if near.max() < gains.max() / 100:
            near = -self.world.travel_cost(self.world.cell(int(gains.argmax())))[reach.x, reach.y]
        return reach.cell(int(near.argmax()))
