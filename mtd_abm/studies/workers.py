"""Handing batches of runs to other processes, on this machine or on a Dask cluster."""

import functools
import itertools
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from mtd_abm.core.errors import InputError
from mtd_abm.core.process import collect_less_often
from mtd_abm.scenario import Scenario
from mtd_abm.studies.parcels import ANOTHER_VERSION, Parcel, opened

_Result = TypeVar("_Result")
Job = tuple[Any, ...]
"""A scenario or its parcel, and the further arguments of a function to be called on it."""

_WORTH_WORKERS = 3.5
"""Seconds of work that pay for other processes: about twice what they take to start."""
_CONNECT_SECONDS, _FIRST_WORKER_SECONDS = 10, 120
_REPLACEMENT_SECONDS = 15
"""How long a cluster that has lost its last worker is given to start another."""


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
        lambda it: it if isinstance(it, Parcel) else Parcel(it.blueprint, map(type, it.cast.parts))
    )
    returned = "generator" if ordered else "generator_unordered"
    parallel = joblib.Parallel(
        workers, return_as=returned, batch_size=1, initializer=collect_less_often
    )
    try:
        yield from parallel(
            joblib.delayed(_call)(function, packed(it), *rest) for it, *rest in jobs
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
            yield _call(function, *job)
            done, took = done + 1, time.perf_counter() - began
            self.spent += took
            # The first job pays for loading compiled code, and says little about the others.
            foreseen = took * (count - done) if done > 1 or took > 1 else 0
            self.started = self.processes > 1 and self.spent + foreseen > _WORTH_WORKERS
        if done < count:
            yield from _in_parallel(function, jobs, self.processes, self.ordered)


@contextmanager
def hired(workers: int | None, scheduler: str | None) -> Iterator[Workers]:
    """Local processes, or the cluster at an address. Results come as they are ready."""
    if scheduler is None:
        yield Local(count_workers(workers), started=workers is not None)
        return
    if workers is not None:
        raise InputError("give a number of workers or a scheduler, not both")
    try:
        import distributed
    except ImportError as error:
        raise InputError('a scheduler needs Dask. Run: pip install "dask[distributed]"') from error
    try:
        client = distributed.Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"can't reach a Dask scheduler at {scheduler}: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_FIRST_WORKER_SECONDS)
        except TimeoutError as error:
            raise InputError(f"the scheduler at {scheduler} has no workers") from error
        _check_versions(client)
        yield functools.partial(_on_cluster, client)


def _check_versions(client: Any) -> None:
    def model() -> str:  # nested, so that it travels whole to a worker that lacks it
        from mtd_abm.core.fingerprints import model_fingerprint

        return model_fingerprint()

    for address, theirs in client.run(model, on_error="return").items():
        if theirs != model():
            raise InputError(f"the worker at {address} has {ANOTHER_VERSION}")


def _on_cluster(
    client: Any, function: Callable[..., _Result], jobs: Iterable[Job], count: int
) -> Iterator[_Result]:
    # Not joblib's back end: that scatters large arguments, and they die with their worker.
    import distributed

    jobs, pending, staffed = iter(jobs), set[Any](), time.monotonic()
    while True:
        if threads := sum(client.nthreads().values()):
            staffed = time.monotonic()
        elif time.monotonic() - staffed > _REPLACEMENT_SECONDS:
            raise WorkerLostError("the cluster has lost its last worker")
        for job in itertools.islice(jobs, max(2 * max(threads, 1) - len(pending), 0)):
            pending.add(client.submit(_call, function, *job, pure=False))
        if not pending:
            return
        try:
            with suppress(TimeoutError), client.as_current():
                distributed.wait(pending, timeout=1, return_when="FIRST_COMPLETED")
            for future in [it for it in pending if it.done()]:
                pending.remove(future)
                yield _result_of(future, client)
        except (distributed.KilledWorker, distributed.CancelledError) as error:
            raise WorkerLostError(f"the cluster gave up on a batch: {error}") from error


def _result_of(future: Any, client: Any) -> Any:
    """It waits on its worker, which may be the last, and be lost at any moment."""
    while True:
        try:
            return future.result(timeout=_REPLACEMENT_SECONDS)
        except TimeoutError as error:
            if not client.nthreads():
                raise WorkerLostError("the cluster has lost its last worker") from error


def _call(
    function: Callable[..., _Result], scenario: Scenario | Parcel | bytes, *arguments: Any
) -> _Result:
    return function(scenario if isinstance(scenario, Scenario) else opened(scenario), *arguments)
