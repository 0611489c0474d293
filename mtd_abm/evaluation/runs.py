"""Making runs: an episode, a conditional pass, or every branch of an exact or ensemble one."""

import traceback
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mtd_abm.core.arrays import Floats
from mtd_abm.core.streams import Streams
from mtd_abm.engine import SearchModel
from mtd_abm.engine.propagated import PropagatedTruth, true_motions
from mtd_abm.engine.scrambles import SCRAMBLES, TRACKS_A_SCRAMBLE, ScrambledTruth
from mtd_abm.engine.statistics import RunStatistics
from mtd_abm.engine.streams import Branch, RandomStreams
from mtd_abm.evaluation.measures import columns_of, own_columns
from mtd_abm.evaluation.method import Method
from mtd_abm.motion import Dynamics
from mtd_abm.scenario import Scenario

Scrambles = Sequence[dict[str, Dynamics]]
"""The true tracks of each run of one ensemble pass."""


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
    def of(cls, model: SearchModel, number: int, statistics: RunStatistics | None = None) -> "Run":
        statistics = statistics or model.truth.statistics
        weight = model.streams.chance if isinstance(model.streams, Branch) else 1.0
        detections = np.array(statistics.detections) / len(statistics.outcomes)
        return cls(
            number,
            weight,
            columns_of(model.case, statistics, model.experience.stopped) | own_columns(model),
            detections,
            model.outcome,
        )

    @classmethod
    def summed(cls, branches: Sequence["Run"]) -> "Run":
        """One run that stands for all the ways that its draws can fall."""
        detections = np.zeros(max(len(branch.detections) for branch in branches))
        for branch in branches:
            detections[: len(branch.detections)] += branch.weight * branch.detections
        columns = {
            name: sum(run.weight * run.columns[name] for run in branches)
            for name in branches[0].columns
        }
        return branches[0]._replace(weight=1.0, columns=columns, detections=detections)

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
    if method == "ensemble":  # the first way that its draws can fall
        return next(branches(scenario, traced, watched, scrambles_of(scenario, seed, run)))
    truth = (
        PropagatedTruth(scenario, RandomStreams(seed, run), traced)
        if method == "conditional"
        else None
    )
    return SearchModel.playing(
        scenario, seed, run, watched=watched, **({"truth": truth} if truth else {})
    )


def branches(
    scenario: Scenario, traced: bool = False, watched: bool = False, scrambles: Scrambles = ()
) -> Iterator[SearchModel]:
    """A model for each way that the discrete draws can fall. Run each before taking the next."""
    scripts: list[tuple[int, ...]] = [()]
    for number, script in enumerate(scripts):
        branch = Branch(script, number)
        truth = (
            ScrambledTruth(scenario, branch, scrambles, traced)
            if scrambles
            else PropagatedTruth(scenario, branch, traced)
        )
        yield SearchModel(scenario, watched=watched, truth=truth)
        scripts += branch.alternatives


def scrambles_of(scenario: Scenario, seed: int, run: int) -> Scrambles:
    """For the pass that this run is in. Passes are fixed, so batches change no result."""
    first = run - run % SCRAMBLES
    numbers = range(first, first + SCRAMBLES)
    return [true_motions(scenario, Streams(seed, number), TRACKS_A_SCRAMBLE) for number in numbers]


def ensemble_pass(
    scenario: Scenario,
    seed: int,
    run: int,
    play: Callable[[SearchModel], object] = SearchModel.run_model,
    traced: bool = False,
) -> list[Run]:
    """From this run to the last of its pass. `play` takes each branch's model to its end."""
    first, by_branch = run - run % SCRAMBLES, []
    for model in branches(scenario, traced, scrambles=scrambles_of(scenario, seed, run)):
        play(model)
        assert isinstance(model.truth, ScrambledTruth)
        by_run = (scramble.statistics for scramble in model.truth.scrambles)
        by_branch.append(
            [Run.of(model, number, statistics) for number, statistics in enumerate(by_run, first)]
        )
    return [Run.summed(own) for own in zip(*by_branch, strict=True)][run - first :]
