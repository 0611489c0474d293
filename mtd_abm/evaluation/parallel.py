"""Handing batches of runs to other processes on this machine."""

import functools
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from mtd_abm.core.errors import InputError
from mtd_abm.core.process import collect_less_often
from mtd_abm.evaluation.parcels import Parcel, opened
from mtd_abm.scenario import Scenario

_Result = TypeVar("_Result")
Job = tuple[Any, ...]
"""A scenario or its parcel, and the further arguments of a function to be called on it."""

_WORTH_WORKERS = 3.5
"""Seconds of work that pay for other processes: about twice what they take to start."""


class WorkerLostError(OSError):
    """A worker died in a way that Python couldn't catch."""


class Workers(Protocol):
    def __call__(
        self, function: Callable[..., _Result], jobs: Iterable[Job], count: int
    ) -> Iterator[_Result]: ...


def check_workers(workers: int | None) -> None:
    if workers is not None and not 1 <= workers <= 1024:
        raise InputError(f"workers should be from 1 to 1024, not {workers}")


def count_workers(workers: int | None) -> int:
    import joblib  # an evaluation in one pass does without it

    check_workers(workers)
    return workers or int(joblib.cpu_count())


def _in_parallel(
    function: Callable[..., _Result], jobs: Iterable[Job], workers: int, ordered: bool
) -> Iterator[_Result]:
    """`function(scenario, ...)` for each job. Jobs are drawn only as workers come free."""
    import joblib

    packed = functools.lru_cache(1)(
        lambda scenario: (
            scenario
            if isinstance(scenario, Parcel)
            else Parcel(scenario.blueprint, scenario.blueprint.classes)
        )
    )
    returned = "generator" if ordered else "generator_unordered"
    parallel = joblib.Parallel(
        workers, return_as=returned, batch_size=1, initializer=collect_less_often
    )
    try:
        yield from parallel(
            joblib.delayed(call)(function, packed(scenario), *rest) for scenario, *rest in jobs
        )
    except BrokenExecutor as error:
        raise WorkerLostError("a worker process was killed, perhaps for want of memory") from error


@dataclass
class Local:
    """Until it has `started` other processes, works in this one, and starts them once they pay."""

    processes: int
    started: bool = False
    ordered: bool = False
    spent: float = 0.0

    def __call__(
        self, function: Callable[..., _Result], jobs: Iterable[Job], count: int
    ) -> Iterator[_Result]:
        jobs, done = iter(jobs), 0
        while not self.started and (job := next(jobs, None)):
            began = time.perf_counter()
            yield call(function, *job)
            done, took = done + 1, time.perf_counter() - began
            self.spent += took
            # The first job pays for loading compiled code, and says little about the others.
            foreseen = took * (count - done) if done > 1 or took > 1 else 0
            self.started = self.processes > 1 and self.spent + foreseen > _WORTH_WORKERS
        if done < count:
            yield from _in_parallel(function, jobs, self.processes, self.ordered)


def call(
    function: Callable[..., _Result], scenario: Scenario | Parcel | bytes, *arguments: Any
) -> _Result:
    return function(scenario if isinstance(scenario, Scenario) else opened(scenario), *arguments)
