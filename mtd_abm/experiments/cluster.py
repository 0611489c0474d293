"""Choosing a study's workers: local processes, or a Dask cluster."""

import functools
import itertools
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from mtd_abm.core.errors import InputError
from mtd_abm.evaluation.parallel import Job, Local, WorkerLostError, Workers, call, count_workers
from mtd_abm.evaluation.parcels import ANOTHER_VERSION, opened

_Result = TypeVar("_Result")
_CONNECT_SECONDS, _FIRST_WORKER_SECONDS = 10, 120
_REPLACEMENT_SECONDS = 15
"""How long a cluster that has lost its last worker is given to start another."""


@contextmanager
def hired(workers: int | None, scheduler: str | None) -> Iterator[Workers]:
    """Local processes, or the cluster at an address. Results come as they are ready."""
    if scheduler is None:
        try:
            yield Local(count_workers(workers), started=workers is not None)
        finally:
            opened.cache_clear()  # or the last case's motions would outlive the study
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
            pending.add(client.submit(call, function, *job, pure=False))
        if not pending:
            return
        try:
            with suppress(TimeoutError), client.as_current():
                distributed.wait(pending, timeout=1, return_when="FIRST_COMPLETED")
            for future in [submitted for submitted in pending if submitted.done()]:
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
