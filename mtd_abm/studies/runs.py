"""Making runs: an episode, a conditional pass, or every branch of an exact evaluation."""

import traceback
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mtd_abm.core.arrays import Floats
from mtd_abm.scenario import Scenario
from mtd_abm.simulation import SearchModel
from mtd_abm.simulation.carried import CarriedTruth
from mtd_abm.simulation.luck import Branch, Luck
from mtd_abm.studies.measures import columns_of
from mtd_abm.studies.method import Method


class Run(NamedTuple):
    number: int
    weight: float
    """1, except for a branch of an exact evaluation, whose chance it is."""
    columns: dict[str, float]
    detections: Floats
    """The chance of detection in each step from 1, as a mean over the targets."""
    outcome: str
    """How an episode ended; `carried` for a pass; `failed` if it raised an error."""
    error: str | None = None

    @classmethod
    def of(cls, model: SearchModel, number: int) -> "Run":
        tally = model.truth.tally
        weight = model.luck.chance if isinstance(model.luck, Branch) else 1.0
        detections = np.array(tally.detections) / len(tally.fates)
        return cls(
            number,
            weight,
            columns_of(model.case, tally, model.experience.stopped),
            detections,
            model.outcome,
        )

    @classmethod
    def failed(cls, number: int, error: BaseException) -> "Run":
        where = traceback.extract_tb(error.__traceback__)[-1]
        said = f"{type(error).__name__}: {error} (in {where.name}, line {where.lineno})"
        printable = said[:2000].encode(errors="replace").decode()
        return cls(number, 1.0, {}, np.zeros(0), "failed", printable)


def numbered(
    scenario: Scenario,
    method: Method,
    seed: int,
    run: int,
    traced: bool = False,
    watched: bool = False,
) -> SearchModel:
    """The model of one run, at step 0."""
    if method == "exact":
        models = branches(scenario, traced, watched)
        for _ in range(run):
            next(models).run_model()
        return next(models)
    truth = CarriedTruth(scenario, Luck(seed, run), traced) if method == "conditional" else None
    return SearchModel(scenario, seed, run, watched=watched, truth=truth)


def branches(
    scenario: Scenario, traced: bool = False, watched: bool = False
) -> Iterator[SearchModel]:
    """A model for each way that the discrete draws can fall. Run each before taking the next."""
    scripts: list[tuple[int, ...]] = [()]
    for number, script in enumerate(scripts):
        branch = Branch(script, number)
        yield SearchModel(scenario, watched=watched, truth=CarriedTruth(scenario, branch, traced))
        scripts += branch.alternatives
