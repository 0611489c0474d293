"""Making the runs that a study still lacks, and storing them as they come."""

import logging
import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from mtd_abm.core.errors import InputError
from mtd_abm.core.progress import Progress
from mtd_abm.engine.scrambles import SCRAMBLES
from mtd_abm.evaluation.effort import Effort
from mtd_abm.evaluation.method import Method
from mtd_abm.evaluation.parallel import Job, Workers
from mtd_abm.evaluation.parcels import Parcel
from mtd_abm.evaluation.pool import Pool
from mtd_abm.evaluation.runs import Run, branches, ensemble_pass, numbered
from mtd_abm.experiments.store import WritableStore
from mtd_abm.experiments.study import Case, Study
from mtd_abm.scenario import Scenario

_BATCH_SECONDS = 1.0
"""About the most work that an interruption can lose on each worker, unless one run is longer."""
_MOST_IN_BATCH = 2_000
_FAILURES_KEPT = 5
_log = logging.getLogger(__name__)


@dataclass
class Standing:
    """How far one case has got. Its pool is fed from the store, so resuming changes nothing."""

    case: Case
    pool: Pool
    goal: int
    read: int = 0
    failed: int = 0
    first_failures: list[Run] = field(default_factory=list)
    seconds_a_run: float | None = None

    def catch_up(self, store: WritableStore, effort: Effort) -> list[range]:
        """Pool what is stored, raise the goal if precision asks for it, and say what is missing."""
        number = self.case.number
        if self.case.method == "exact" and (batches := store.batches(number)):
            self.goal = batches[0].stop
        while self.read < self.goal:
            if missing := store.missing(number, self.goal):
                return missing
            for run in store.runs(number, range(self.read, self.goal)):
                self._add(run)
            self.read = self.goal
            if self.case.method != "exact" and self.pool.runs > self.failed:
                self.goal = effort.next_goal(self.case.method, self.goal, self.pool.figures())
        return []

    def _add(self, run: Run) -> None:
        if run.error is None:
            self.pool.add(run)
            return
        self.failed += 1
        self.first_failures = [*self.first_failures, run][:_FAILURES_KEPT]

    def batches(self, missing: list[range]) -> Iterator[range]:
        if self.case.method == "ensemble":  # a pass at a time
            yield from (
                gap[k : k + SCRAMBLES] for gap in missing for k in range(0, len(gap), SCRAMBLES)
            )
            return
        if self.seconds_a_run is None:  # the first batch stops on time, and shows the pace
            yield missing[0][:_MOST_IN_BATCH]
            return
        size = min(int(_BATCH_SECONDS / 1.5 / self.seconds_a_run) + 1, _MOST_IN_BATCH)
        for gap in missing:
            yield from (gap[start : start + size] for start in range(0, len(gap), size))


def complete(
    study: Study, store: WritableStore, workers: Workers, progress: Progress
) -> list[Standing]:
    """Work in waves. Each makes what is missing; then every case sees whether it needs more."""
    effort = study.settings
    cases = [  # an earlier release may have chosen another method
        replace(case, method=stored["method"])
        for case, stored in zip(study.cases, store.manifest["cases"], strict=True)
    ]
    standings = [
        Standing(case, Pool(case.measures, case.method), effort.first_goal(case.method))
        for case in cases
    ]
    while work := [
        (candidate, gaps) for candidate in standings if (gaps := candidate.catch_up(store, effort))
    ]:
        if store.is_earlier:
            standing, gaps = work[0]
            raise InputError(
                f"{store.folder} was made by another version of mtd_abm, so no run can be added "
                f"to it. It has the first {gaps[0].start:,} runs of '{standing.case.label}'. "
                "Ask for no more than it holds, or choose another folder."
            )
        total = sum(standing.goal for standing in standings)
        done = total - sum(len(gap) for _, gaps in work for gap in gaps)
        batches = [(standing.case, list(standing.batches(gaps))) for standing, gaps in work]
        count = sum(len(ranges) for _, ranges in batches)
        for number, runs, seconds in workers(_make_batch, _jobs(batches, effort.seed), count):
            standing = standings[number]
            store.add(standing.case, runs)
            _log.info(
                "stored runs %d to %d of '%s'", runs[0].number, runs[-1].number, standing.case.label
            )
            standing.seconds_a_run = max(seconds / len(runs), 1e-6)
            done += 1 if standing.case.method == "exact" else len(runs)
            progress(done, total)
    return standings


def _jobs(batches: list[tuple[Case, list[range]]], seed: int) -> Iterator[Job]:
    for case, ranges in batches:
        parcel = Parcel(case.blueprint, case.parts.values())
        yield from ((parcel, case.number, case.method, seed, numbers) for numbers in ranges)


def _make_batch(
    scenario: Scenario, case: int, method: Method, seed: int, numbers: range
) -> tuple[int, list[Run], float]:
    """Runs from the start of `numbers` until time is up, or all the branches of an exact case."""
    started, runs = time.perf_counter(), list[Run]()
    if method == "ensemble":
        try:
            runs = ensemble_pass(scenario, seed, numbers.start)
        except MemoryError:
            raise
        except (Exception, SystemExit) as error:
            runs = [Run.failed(number, error) for number in numbers]
        return case, runs, time.perf_counter() - started
    if method == "exact":
        models = branches(scenario)
    else:
        models = (numbered(scenario, method, seed, number) for number in numbers)
    for number, model in enumerate(models, numbers.start):
        try:
            model.run_model()
            runs.append(Run.of(model, number))
        except MemoryError:  # the machine's fault, not the run's, so it is tried again on resuming
            raise
        except (Exception, SystemExit) as error:
            runs.append(Run.failed(number, error))
        model.dispose()
        if method != "exact" and time.perf_counter() - started > _BATCH_SECONDS:
            break
    return case, runs, time.perf_counter() - started
