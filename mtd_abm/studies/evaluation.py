"""Evaluating one scenario: the chance and time of detection, and what lies behind them."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.sparse import coo_array

from mtd_abm.scenario.scenario import Scenario, loaded
from mtd_abm.studies.effort import Effort
from mtd_abm.studies.measures import measures_of
from mtd_abm.studies.method import Method, Request, choose_method
from mtd_abm.studies.pool import Pool
from mtd_abm.studies.result import Evaluation, Plan
from mtd_abm.studies.runs import Run, branches, numbered
from mtd_abm.studies.workers import WORTH_WORKERS, count_workers, in_parallel, pack
from mtd_abm.world.helm import with_turns

Progress = Callable[[int, int], None]
"""Told how much is done, and how much there is to do as far as is known."""

_TRACED_RUNS = {"conditional": 20, "sampled": 2_000}
"""The map of escapes is a mean over the first so many runs."""
_BATCH_SECONDS = 0.5


def evaluate(
    scenario: Scenario | str | Path,
    *,
    method: Request = "auto",
    runs: int | None = None,
    within: float | None = None,
    seed: int = 0,
    workers: int | None = None,
    map_escapes: bool = True,
    progress: Progress | None = None,
) -> Evaluation:
    """Work out the figures of a scenario. They never depend on the number of workers."""
    scenario = loaded(scenario)
    effort = Effort.checked(method=method, runs=runs, within=within, seed=seed)
    workers, progress = count_workers(workers), progress or (lambda done, total: None)
    choice = choose_method(scenario, effort.method)
    pool = Pool(measures_of(scenario), choice.method)
    escapes, plans = _Mean(scenario.world.size), []

    if choice.method == "exact":
        for model in branches(scenario, map_escapes):
            while model.running:
                model.step()
                progress(model.now, model.last_step)
            run = Run.of(model, pool.runs)
            pool.add(run)
            paths = {
                name: with_turns(it.positions, it.turns) for name, it in model.searchers.items()
            }
            plans.append(Plan(run.weight, model.tracks, paths))
            if map_escapes:
                escapes.add(coo_array(model.truth.escapes()), run.weight)
    else:
        sampler = _Sampler(scenario, choice.method, effort.seed, workers, map_escapes)
        goal = effort.first_goal(choice.method)
        while pool.runs < goal:
            for run, escaped in sampler.make(range(pool.runs, goal)):
                pool.add(run)
                progress(pool.runs, goal)
                if escaped is not None:
                    escapes.add(escaped, 1)
            goal = effort.next_goal(goal, pool.figures())

    figures = pool.figures()
    return Evaluation(
        scenario,
        *choice,
        pool.runs,
        effort.seed,
        pool.measures,
        figures,
        pool.curve(),
        effort.shortfall(figures) <= 1,
        plans,
        escapes.total / escapes.weight if map_escapes else None,
    )


class _Mean:
    def __init__(self, size: tuple[int, int]) -> None:
        self.total, self.weight = np.zeros(size), 0.0

    def add(self, raster: coo_array, weight: float) -> None:
        self.total[raster.coords] += weight * raster.data
        self.weight += weight


@dataclass
class _Sampler:
    """Makes runs in this process until it is clear that more processes would pay."""

    scenario: Scenario
    method: Method
    seed: int
    workers: int
    map_escapes: bool
    _seconds_a_run: float = 0.0

    def make(self, numbers: range) -> Iterator[tuple[Run, coo_array | None]]:
        settings = self.method, self.seed, _TRACED_RUNS[self.method] * self.map_escapes
        while numbers and (self.workers == 1 or self._seconds_a_run * len(numbers) < WORTH_WORKERS):
            started = time.perf_counter()
            yield from _make_batch(self.scenario, numbers[:1], *settings)
            # Run 0 pays for loading compiled code. A running mean keeps one long run from counting.
            took = (time.perf_counter() - started) * (numbers.start > 0)
            self._seconds_a_run += (took - self._seconds_a_run) / max(numbers.start, 3)
            numbers = numbers[1:]
        if numbers:
            size, packed = (
                int(_BATCH_SECONDS / self._seconds_a_run) + 1,
                pack(self.scenario.blueprint),
            )
            jobs = (
                (packed, numbers[k : k + size], *settings) for k in range(0, len(numbers), size)
            )
            for batch in in_parallel(_make_batch, jobs, self.workers):
                yield from batch


def _make_batch(
    scenario: Scenario, numbers: range, method: Method, seed: int, traced_runs: int
) -> list[tuple[Run, coo_array | None]]:
    batch = []
    for number in numbers:
        model = numbered(scenario, method, seed, number)
        model.run_model()
        run, escapes = Run.of(model, number), None
        if number < traced_runs:
            if method == "conditional":  # a pass of its own, so that mapping changes no figure
                model = numbered(scenario, method, seed, number, traced=True)
                model.run_model()
            escapes = coo_array(model.truth.escapes())
        batch.append((run, escapes))
        model.dispose()
    return batch
