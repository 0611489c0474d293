"""Making runs: an episode, a conditional pass, or every branch of an exact evaluation."""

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

    @classmethod
    def of(cls, model: SearchModel, number: int) -> "Run":
        tally = model.truth.tally
        weight = model.luck.chance if isinstance(model.luck, Branch) else 1.0
        detections = np.array(tally.detections) / len(tally.fates)
        return cls(number, weight, columns_of(model.case, tally), detections)


def play(
    scenario: Scenario, method: Method, seed: int, run: int, traced: bool = False
) -> SearchModel:
    """One numbered run of a sampled or conditional evaluation."""
    truth = CarriedTruth(scenario, Luck(seed, run), traced) if method == "conditional" else None
    model = SearchModel(scenario, seed, run, truth=truth)
    model.run_model()
    return model


def branches(scenario: Scenario, traced: bool = False) -> Iterator[SearchModel]:
    """A model for each way that the discrete draws can fall. Run each before taking the next."""
    scripts: list[tuple[int, ...]] = [()]
    while scripts:
        branch = Branch(scripts.pop(0))
        yield SearchModel(scenario, truth=CarriedTruth(scenario, branch, traced))
        scripts += branch.alternatives
