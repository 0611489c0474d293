"""Work that the console does in the background: one job at a time, each of which can be stopped."""

import itertools
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from mtd_abm.core.errors import OUT_OF_MEMORY, InputError, PartError
from mtd_abm.core.interrupt import CancelledError, check_for_stop, stop_signal
from mtd_abm.core.progress import Progress

_KEPT = 8


@dataclass
class Job:
    state: str = "running"
    """Then `done`, `cancelled` or `failed`."""
    task: str = "waiting"
    done: int = 0
    total: int = 0
    error: str = ""
    results: list[dict[str, Any]] = field(default_factory=list)
    """Each is handed over as soon as it is ready."""
    stop: threading.Event = field(default_factory=threading.Event)
    changed: threading.Condition = field(default_factory=threading.Condition)

    def begin(self, task: str) -> Progress:
        """Name what it is doing now, and get a function to report progress to."""
        self.task = task

        def progress(done: int, total: int) -> None:
            check_for_stop()
            self.done, self.total = done, total

        progress(0, 0)
        return progress

    def publish(self, **result: Any) -> None:
        with self.changed:
            self.results.append(result)
            self.changed.notify_all()

    def news(self, known: int, wait: float) -> dict[str, Any]:
        """The results after the first `known`. If there are none yet, it waits a little."""
        with self.changed:
            self.changed.wait_for(
                lambda: len(self.results) > known or self.state != "running", wait
            )
            status = {
                key: getattr(self, key) for key in ("state", "task", "done", "total", "error")
            }
            return status | {"results": self.results[known:]}


class Jobs:
    def __init__(self) -> None:
        # One thread, since scenarios share caches that aren't made for more.
        self._thread = ThreadPoolExecutor(1)
        self._jobs: dict[int, Job] = {}
        self._numbers = itertools.count(1)

    def start(self, work: Callable[[Job], None]) -> int:
        number, job = next(self._numbers), Job()
        self._jobs[number] = job
        ended = [earlier for earlier in self._jobs if self._jobs[earlier].state != "running"]
        for old in ended[:-_KEPT]:
            del self._jobs[old]
        self._thread.submit(_carry_out, work, job)
        return number

    def get(self, number: int) -> Job | None:
        return self._jobs.get(number)

    def close(self) -> None:
        for job in self._jobs.values():
            job.stop.set()
        self._thread.shutdown(wait=False)


def _carry_out(work: Callable[[Job], None], job: Job) -> None:
    stop_signal.set(job.stop)
    state = "failed"
    try:
        check_for_stop()
        work(job)
        state = "done"
    except CancelledError:
        state = "cancelled"
    except (InputError, PartError) as error:
        job.error = str(error)
    except MemoryError:
        job.error = OUT_OF_MEMORY
    except Exception as error:  # a plug-in may raise anything, and the console has to outlive it
        traceback.print_exc()
        job.error = f"{type(error).__name__}: {error}"
    with job.changed:
        job.state = state
        job.changed.notify_all()
