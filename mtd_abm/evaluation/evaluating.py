"""Evaluating one scenario: the chance and time of detection, and what lies behind them."""

import logging
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.sparse import coo_array

from mtd_abm.core.progress import Progress, unwatched
from mtd_abm.engine import SearchModel
from mtd_abm.engine.streams import Branch
from mtd_abm.environment.course import with_turns
from mtd_abm.evaluation.effort import Effort
from mtd_abm.evaluation.measures import measures_of
from mtd_abm.evaluation.method import Method, Request, choose_method
from mtd_abm.evaluation.parallel import Local, check_workers, count_workers
from mtd_abm.evaluation.pool import Pool
from mtd_abm.evaluation.result import Evaluation, Plan
from mtd_abm.evaluation.runs import Run, branches, ensemble_pass, numbered
from mtd_abm.scenario.scenario import Scenario, loaded

_TRACED_RUNS = {"conditional": 20, "sampled": 2_000}
"""The map of escapes is a mean over the first so many runs."""
_BATCH_SECONDS, _TIMED_RUNS = 0.25, 3


_log = logging.getLogger(__name__)


def evaluate(
    scenario: Scenario | str | Path,
    *,
    method: Request = "auto",
    runs: int | None = None,
    within: float | None = None,
    seed: int = 0,
    workers: int | None = None,
    map_escapes: bool = True,
    model: type[SearchModel] | None = None,
    progress: Progress = unwatched,
) -> Evaluation:
    """Work out the figures of a scenario. They never depend on the number of workers.

    Args:
        scenario: A `Scenario`, a file, or the name of a bundled one.
        method: `auto` picks the cheapest that is right; `sample` plays whole episodes.
        runs: How many to make, unless the answer is exact.
        within: In place of `runs`: go on until each interval is this share of its figure.
        seed: Fixes every draw.
        workers: How many processes to use. By default, one for each core.
        map_escapes: Whether to map where undetected targets went.
        model: Your own subclass of `SearchModel`, to play every run.
        progress: Is told how much is done, and how much there is.
    """
    scenario = loaded(scenario).using(model)
    effort = Effort.checked(method=method, runs=runs, within=within, seed=seed)
    check_workers(workers)
    choice = choose_method(scenario, effort.method)
    _log.info("evaluating %s: %s, since %s", scenario.name, *choice)
    pool = Pool(measures_of(scenario), choice.method)
    escapes, plans = _Mean(scenario.world.size), list[Plan]()

    def play(model: SearchModel) -> None:
        while model.running:
            model.step()
            progress(model.now, model.last_step)
        if pool.runs == 0 or choice.method == "exact":
            assert isinstance(model.streams, Branch)
            paths = {
                name: with_turns(searcher.positions, searcher.turns)
                for name, searcher in model.searchers.items()
            }
            plans.append(Plan(model.streams.chance, model.tracks, paths))
            if map_escapes:
                escapes.add(coo_array(model.truth.escapes()), model.streams.chance)

    if choice.method == "exact":
        for branch in branches(scenario, map_escapes):
            play(branch)
            pool.add(Run.of(branch, pool.runs))
    elif choice.method == "ensemble":
        goal = effort.first_goal(choice.method)
        while pool.runs < goal:
            for run in ensemble_pass(
                scenario, effort.seed, pool.runs, play, map_escapes and not pool.runs
            ):
                pool.add(run)
            if pool.runs == goal:
                goal = effort.next_goal(choice.method, goal, pool.figures())
    else:
        settings = choice.method, effort.seed, _TRACED_RUNS[choice.method] * map_escapes
        goal, local = effort.first_goal(choice.method), Local(count_workers(workers), ordered=True)
        while pool.runs < goal:
            for run, escaped in _make(scenario, range(pool.runs, goal), settings, local):
                pool.add(run)
                progress(pool.runs, goal)
                if escaped is not None:
                    escapes.add(escaped, 1)
            goal = effort.next_goal(choice.method, goal, pool.figures())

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


def _make(
    scenario: Scenario, numbers: range, settings: tuple[Method, int, int], workers: Local
) -> Iterator[tuple[Run, coo_array | None]]:
    """The first few are made here, one at a time, and show how many go in a batch."""
    fastest = _BATCH_SECONDS
    for number in numbers[:_TIMED_RUNS]:
        started = time.perf_counter()
        yield from _make_batch(scenario, range(number, number + 1), *settings)
        fastest = min(fastest, time.perf_counter() - started)
    size, rest = int(_BATCH_SECONDS / max(fastest, 1e-4)), numbers[_TIMED_RUNS:]
    jobs = [(scenario, rest[k : k + size], *settings) for k in range(0, len(rest), size)]
    for batch in workers(_make_batch, jobs, len(jobs)):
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
