"""Checking that parts keep the promises that evaluation, studies and workers rest on."""

import inspect
import math
import os
import pickle
import sysconfig
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import cloudpickle
from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

from mtd_abm.behaviours import Policy
from mtd_abm.core.errors import InputError, NeedsSpeedError, PartError
from mtd_abm.core.files import Folder
from mtd_abm.core.parts import Part
from mtd_abm.engine import SearchModel
from mtd_abm.engine.recorder import record_to_end
from mtd_abm.evaluation.evaluating import evaluate
from mtd_abm.evaluation.measures import own_columns
from mtd_abm.evaluation.method import choose_method
from mtd_abm.scenario import Scenario
from mtd_abm.scenario.scenario import Draft, loaded
from mtd_abm.testing.trials import check_numbers, example_of, trials_of

_ALLOWED_WIDTHS = 2.3
"""Of the half-width of a 95% interval: 4.5 standard errors, which chance all but never passes."""
_NOT_THEIRS = (
    f"{Path(__file__).parents[1]}{os.sep}",
    *map(sysconfig.get_path, ("stdlib", "purelib")),
)


def verify(subject: Scenario | str | Path | Part | type[Part], *, runs: int = 200) -> None:
    """Raise PartError at the first promise that a component breaks.

    Args:
        subject: A component or its class, which is tried on small maps of ours; or a scenario,
            which is tried as it is.
        runs: How many episodes to sample, to test an exact or conditional evaluation.
    """
    if not isinstance(subject, Part | type):
        scenario = loaded(subject)
        with _blaming(scenario.name):
            _verify_scenario(scenario, runs)
            _verify_elsewhere([scenario])
        return
    part = example_of(subject) if isinstance(subject, type) else subject
    with _blaming(who := f"the {part.kind} '{part.name}'"):
        check_numbers(part)
        sides = part.sides if isinstance(part, Policy) else ("searchers",)
        trials = [trial for side in sides for trial in trials_of(part, side == "targets")]
    passed = []
    for scenario in trials:
        with (
            _blaming(f"{who}, {scenario.name} and a target called 'boat'"),
            suppress(NeedsSpeedError),
        ):
            _verify_scenario(scenario, runs)
            passed.append(scenario)
    with _blaming(who):
        _verify_elsewhere(passed)


@contextmanager
def _blaming(who: str) -> Iterator[None]:
    """A crash in the user's own code is a broken promise too, and is told by its line."""
    try:
        yield
    except InputError:
        raise
    except PartError as error:
        raise PartError(f"{who}: {error}") from error
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        if not (
            theirs := [frame for frame in frames if not frame.filename.startswith(_NOT_THEIRS)]
        ):
            raise
        where = f"{Path(theirs[-1].filename).name}, line {theirs[-1].lineno}"
        raise PartError(f"{who}: {type(error).__name__} at {where}: {error}") from error


def _verify_scenario(scenario: Scenario, runs: int) -> None:
    usual = [_played(scenario, seed) for seed in (0, 1)]
    for replayed, advice in _REPLAYS:
        if [replayed(scenario, seed) for seed in (1, 0)] != usual[::-1]:
            raise PartError(advice)
    if choose_method(scenario).method != "sampled":
        _compare_with_sampling(scenario, runs)


def _verify_elsewhere(scenarios: list[Scenario]) -> None:
    """Starting processes takes seconds, so it is done only for users' own parts."""
    if all(part.__module__.startswith("mtd_abm.") for one in scenarios for part in one.parts):
        return
    with ExitStack() as stack:
        pools = [
            stack.enter_context(ProcessPoolExecutor(1, env={"PYTHONHASHSEED": seed}))
            for seed in "123"
        ]
        away = [[pool.submit(_played, scenario, 0) for scenario in scenarios] for pool in pools]
        here = [_played(scenario, 0) for scenario in scenarios]
        try:
            same = all([story.result() for story in stories] == here for stories in away)
        except BrokenProcessPool as error:
            raise PartError("a worker can't load it. Are its modules importable there?") from error
    if not same:
        raise PartError(
            "it came out differently in another process. Sort any `set` before using its order"
        )


def _story(model: SearchModel) -> tuple[Any, ...]:
    model.run_model()
    return model.outcome, model.tracks, model.events, own_columns(model)


def _played(scenario: Scenario, seed: int) -> tuple[Any, ...]:
    return _story(SearchModel.playing(scenario, seed, 0, watched=False))


def _forked(scenario: Scenario, seed: int) -> tuple[Any, ...]:
    model = SearchModel.playing(scenario, seed, 0)
    for _ in range(min(3, model.last_step // 2)):
        model.step()
    twin = model.fork()
    model.run_model()
    return _story(twin)


def _recorded(scenario: Scenario, seed: int) -> tuple[Any, ...]:
    record_to_end(model := SearchModel.playing(scenario, seed, 0))
    return _story(model)


def _sent(scenario: Scenario, seed: int) -> tuple[Any, ...]:
    own = [base for part in scenario.parts for base in type(part).__mro__ if issubclass(base, Part)]
    methods = [
        (base, *item) for base in own for item in vars(base).items() if inspect.isroutine(item[1])
    ]
    try:
        return _played(pickle.loads(cloudpickle.dumps(scenario)), seed)
    except (pickle.PicklingError, TypeError) as error:
        raise PartError(f"it can't be sent to a worker: {error}") from error
    finally:  # unpickling has tied a notebook's methods to copies of its constants
        for kind, name, method in methods:
            setattr(kind, name, method)


def _stored(scenario: Scenario, seed: int) -> tuple[Any, ...]:
    if not all(part.name in part.registered() for part in scenario.parts):
        return _played(scenario, seed)  # a part with no name is never stored
    draft = scenario.draft
    folder = Folder.holding(scenario.files.values())
    return _played(
        Scenario(Draft(scenario.to_dict(), draft.name, draft.source, folder, model=draft.model)),
        seed,
    )


_REPLAYS: list[tuple[Callable[[Scenario, int], tuple[Any, ...]], str]] = [
    (
        _played,
        "the same seed gave another episode. Take all chance from `rng`, and keep all notes in "
        "`view.memory`",
    ),
    (_sent, "it came out differently once it was sent to a worker"),
    (_forked, "a copy of an episode went on differently. Keep all notes in `view.memory`"),
    (_recorded, "recording an episode changed it. Change nothing that the view shows"),
    (
        _stored,
        "it came out differently once it was stored, so a study's runs can't be replayed. Make "
        "its parameters plain data",
    ),
]


def _compare_with_sampling(scenario: Scenario, runs: int) -> None:
    carried = evaluate(scenario, runs=max(runs // 5, 20), workers=1, map_escapes=False)
    sampled = evaluate(scenario, method="sample", runs=runs, seed=1, workers=1, map_escapes=False)
    for name in ("p_detect", "duration"):
        one, other = getattr(carried, name), getattr(sampled, name)
        width = math.hypot(
            *(max(figure.high - figure.value, figure.value - figure.low) for figure in (one, other))
        )
        if abs(one.value - other.value) > _ALLOWED_WIDTHS * width + 1e-9:
            raise PartError(
                f"{carried.method} evaluation gives {name} {one.value:.3g}, but sampling gives "
                f"{other.value:.3g}. Are `reacts` and `random` as they should be?"
            )
