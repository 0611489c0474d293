"""Handing batches of runs to other processes."""

import functools
import pickle
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import cloudpickle
import joblib

from mtd_abm.core.errors import InputError
from mtd_abm.scenario import Scenario

_Result = TypeVar("_Result")


def count_workers(workers: int | None) -> int:
    if workers is not None and not 1 <= workers <= 1024:
        raise InputError(f"workers should be from 1 to 1024, not {workers}")
    return workers or int(joblib.cpu_count())


def pack(scenario: Scenario) -> bytes:
    """The scenario with its data files and its plug-in classes, for a worker anywhere."""
    return bytes(cloudpickle.dumps(scenario))


def in_parallel(
    function: Callable[..., _Result], jobs: Iterable[tuple[Any, ...]], workers: int
) -> Iterator[_Result]:
    """`function(scenario, ...)` for each job, in order. A job starts with a packed scenario."""
    parallel = joblib.Parallel(workers, return_as="generator", batch_size=1)
    results: Iterator[_Result] = parallel(joblib.delayed(_call)(function, *job) for job in jobs)
    return results


def _call(function: Callable[..., _Result], packed: bytes, *arguments: Any) -> _Result:
    return function(_unpack(packed), *arguments)


@functools.lru_cache(maxsize=2)
def _unpack(packed: bytes) -> Scenario:
    scenario: Scenario = pickle.loads(packed)
    return scenario
