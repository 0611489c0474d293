"""Running an episode and keeping a record of it."""

import math
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mtd_abm.belief.estimate import odds_on_destinations
from mtd_abm.core.arrays import Floats
from mtd_abm.scenario import Scenario
from mtd_abm.simulation.model import SearchModel
from mtd_abm.simulation.record import BeliefHistory, Record

_LONGEST_SIDE = 250
"""Beliefs on larger maps are recorded in blocks of cells."""
_MOST_VALUES = 40_000_000
"""When a record would hold more numbers than this, every other frame is dropped."""


class Recorder:
    """Watching a model never changes what happens in it."""

    def __init__(self, model: SearchModel) -> None:
        self._model = model
        self._beliefs = [
            (it.name, belief) for it in model.holders for belief in it.beliefs.values()
        ]
        self._block = math.ceil(math.sqrt(model.world.water.size) / _LONGEST_SIDE)
        self._every = 1
        self._frames: dict[int, list[tuple[NDArray[np.float32], dict[str, float]]]] = {}

    def watch(self) -> None:
        """Note the beliefs behind the step just taken."""
        now = self._model.now
        if now % self._every and self._model.running:
            return
        estimates = [belief.predicted() for _, belief in self._beliefs]
        self._frames[now] = frame = [
            (
                self._shrunk(np.sum([it.chain.by_cell(it.mass) for it in parts], axis=0)),
                odds_on_destinations(parts),
            )
            for parts in estimates
        ]
        if len(self._frames) * sum(grid.size for grid, _ in frame) > _MOST_VALUES:
            self._every *= 2
            self._frames = {
                step: kept
                for step, kept in self._frames.items()
                if step % self._every == 0 or step == now
            }

    def record(self) -> Record:
        model = self._model
        histories = [
            BeliefHistory(
                holder,
                belief.subject,
                np.array([frame[number][0] for frame in self._frames.values()]),
                [frame[number][1] for frame in self._frames.values()],
            )
            for number, (holder, belief) in enumerate(self._beliefs)
        ]
        agents = [*model.targets.values(), *model.decoys.values(), *model.searchers.values()]
        return Record(
            name=model.case.name,
            seed=model.luck.seed,
            run=model.luck.run,
            outcome=model.outcome,
            steps=model.now,
            scenario=model.case.to_dict(),
            events=list(model.events),
            positions={agent.name: list(agent.positions) for agent in agents if agent.positions},
            ranges={name: it.role.optics.half_range() for name, it in model.searchers.items()},
            frames=list(self._frames),
            block=self._block,
            beliefs=histories,
            water=model.world.water,
            cost=model.world.cost,
        )

    def _shrunk(self, grid: Floats) -> NDArray[np.float32]:
        if self._block > 1:
            for axis in (0, 1):
                grid = np.add.reduceat(grid, np.arange(0, grid.shape[axis], self._block), axis)
        # The far tails would be most of the file, and no picture can show them.
        return np.where(grid > 1e-6 * grid.max(), grid, 0).astype(np.float32)


def run(
    scenario: Scenario | str | Path,
    seed: int = 0,
    run: int = 0,
    progress: Callable[[int, int], None] | None = None,
) -> Record:
    """Play one episode to its end. `progress` is told the steps done, and the most there can be."""
    return record_to_end(SearchModel(scenario, seed, run), progress)


def record_to_end(model: SearchModel, progress: Callable[[int, int], None] | None = None) -> Record:
    recorder = Recorder(model)
    recorder.watch()
    while model.running:
        model.step()
        recorder.watch()
        if progress:
            progress(model.now, model.last_step)
    return recorder.record()
