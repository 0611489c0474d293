"""How far an answer moves with half the cell, and with half the step."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mtd_abm.core.progress import Progress, unwatched
from mtd_abm.engine import SearchModel
from mtd_abm.engine.propagated import PropagatedTruth
from mtd_abm.engine.streams import RandomStreams
from mtd_abm.environment.course import Course
from mtd_abm.evaluation.evaluating import evaluate
from mtd_abm.evaluation.result import Evaluation
from mtd_abm.planning.solving import detections
from mtd_abm.scenario.scenario import Scenario, loaded
from mtd_abm.sensing import Observation

GRIDS = {"as it is": (1, 1), "half the cell": (2, 1), "half the step": (1, 2)}


class Refinement(NamedTuple):
    grid: str
    same_tracks: float
    """The chance of detection along the tracks that the searchers take, as it is, while they find
    nothing. Only the grid, and a sampling error of about 0.005, can move it."""
    evaluation: Evaluation
    """With the searchers deciding afresh on this grid."""


def refine(
    scenario: Scenario | str | Path,
    *,
    runs: int | None = None,
    progress: Progress = unwatched,
) -> list[Refinement]:
    """Evaluate a scenario as it is, with half the cell, and with half the step.

    Args:
        scenario: A `Scenario`, a file, or the name of a bundled one.
        runs: How many to make on each grid, unless the answer is exact.
        progress: Is told how much is done, and how much there is.
    """
    scenario = loaded(scenario)
    grids = {name: scenario.refined(*finer) for name, finer in GRIDS.items()}
    looks, rows = _looks_while_nothing_is_found(scenario), []
    for name, fine in grids.items():
        finer = [piece for look in looks for piece in _on_a_finer_grid(look, fine)]
        motions = [spec.actual for spec in fine.compiled.targets.values()]
        chance = (
            float(detections(motions, finer, range(1, finer[-1].step + 1)).sum()) if finer else 0.0
        )
        rows.append(
            Refinement(
                name, chance, evaluate(fine, runs=runs, map_escapes=False, progress=progress)
            )
        )
    return rows


def _looks_while_nothing_is_found(scenario: Scenario) -> list[Observation]:
    quiet = scenario.replace(
        {
            "campaign": None,
            "events": {},
            "metrics": {},
            **{
                f"targets.{name}.{key}": None
                for name in scenario.compiled.targets
                for key in ("evades", "policy", "rules")
            },
        }
    )
    model, looks = (
        SearchModel(quiet, truth=PropagatedTruth(quiet, RandomStreams(0), traced=True)),
        [],
    )
    while model.running:
        model.step()
        looks += [searcher.look for searcher in model.searchers.values()]
    return looks


def _on_a_finer_grid(look: Observation, fine: Scenario) -> Iterator[Observation]:
    (cells, steps), course, footprint = (
        fine.draft.finer,
        look.course,
        fine.compiled.searchers[look.source].footprint,
    )
    times, xs, ys = np.transpose(course.timed(1))
    for part in range(steps):
        first, last = part / steps, (part + 1) / steps
        turns = np.union1d(times[(times > first) & (times < last)], [first, last])
        points = ((np.interp(turns, times, axis) + 0.5) * cells - 0.5 for axis in (xs, ys))
        moved = tuple(zip(*(axis.tolist() for axis in points), strict=True))
        finer = Course(
            moved, (course.speed or 1) * cells / steps, 0, tuple(((turns - first) * steps).tolist())
        )
        yield Observation(
            (look.step - 1) * steps + part + 1,
            look.source,
            finer,
            footprint if look.footprint.sensor.pd else footprint.blind,
        )
