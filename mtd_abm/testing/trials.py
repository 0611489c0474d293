"""Small scenarios to try one part in, and the checks that need no episode."""

import inspect
import itertools
from collections.abc import Iterator
from typing import Any, get_args

import numpy as np
from pydantic import TypeAdapter, ValidationError

from mtd_abm.core.errors import InputError, PartError
from mtd_abm.core.parts import Part
from mtd_abm.core.units import MILE, Scale, reading_with
from mtd_abm.core.validation import validating
from mtd_abm.estimation import Bias
from mtd_abm.estimation.updaters import Kind
from mtd_abm.scenario import Scenario
from mtd_abm.scenario.changes import with_change
from mtd_abm.sensing import Sensor

_PORTS = {"west": [0, 3], "north": [11, 7], "south": [11, 0]}
_GUESSES = ("west", 2, 0.5, ["west", "south"], {"west": 1})
"""For a parameter with no default, the first of these that fits its type."""


def example_of(kind: type[Part]) -> Part:
    if inspect.isabstract(kind):
        missing = ", ".join(sorted(kind.__abstractmethods__))
        raise PartError(f"the {kind.kind} '{kind.name}' doesn't define: {missing}")
    keys = {}
    for name, field in kind.model_fields.items():
        if field.is_required():
            adapter: TypeAdapter[Any] = TypeAdapter(field.rebuild_annotation())
            keys[name] = next((guess for guess in _GUESSES if _fits(adapter, guess)), None)
    try:
        with validating(), reading_with(Scale(cell=MILE / 2, step=60)):
            return kind.model_validate(keys)
    except InputError as error:
        raise InputError(
            f"no values could be made up for the {kind.kind} '{kind.name}' ({error}); verify a "
            "scenario that uses it"
        ) from error


def _fits(adapter: TypeAdapter[Any], value: Any) -> bool:
    try:
        adapter.validate_python(value)
    except ValidationError:
        return False
    return True


def trials_of(part: Part, on_targets_side: bool = False) -> Iterator[Scenario]:
    """One boat, and two searchers behind an island. The part may refuse some, but not all."""
    trials = {
        "with single moves": (None, "none"),
        "with speeds and joint tasking": (1.7, "joint"),
    }
    refusals = []
    for name, (speed, tasking) in trials.items():
        keys = _trial(part, speed, tasking, on_targets_side)
        try:
            yield _accepted(keys, name)
        except InputError as error:
            refusals.append(error)
    if len(refusals) == len(trials):
        raise InputError(
            f"the {part.kind} '{part.name}' doesn't fit our small map ({refusals[-1]}); verify a "
            "scenario that uses it"
        )


def _accepted(keys: dict[str, Any], name: str) -> Scenario:
    """Some parts need an alert or an uncertain departure. The others are tried without."""
    try:
        return Scenario(keys, name)
    except InputError:
        for path, value in {
            "commands.hq.alert_at": 0.5,
            "targets.boat.pattern.depart": [1, 4],
        }.items():
            keys = with_change(keys, path, value)[0]
        return Scenario(keys, name)


def _trial(part: Part, speed: float | None, tasking: str, on_targets_side: bool) -> dict[str, Any]:
    passage = {"type": "transit", "from": "west", "to": {"north": 1, "south": 1}, "speed": speed}
    sensor = {"type": "gaussian", "sigma": 1, "pd": 0.3}
    searcher = {"speed": speed, "sensor": sensor, "policy": {"type": "rbe", "look_ahead": 1}}
    data = {
        "steps": 14,
        "world": {"size": [12, 8], "obstacles": [{"rect": [5, 3, 6, 5]}], "ports": _PORTS},
        "targets": {"boat": {"pattern": passage}},
        "searchers": {
            "cutter": searcher | {"start": "north"},
            "launch": searcher | {"start": "south"},
        },
        "commands": {"hq": {"members": ["cutter", "launch"], "tasking": tasking}},
    }
    for path, value in _uses_of(part, on_targets_side).items():
        data = with_change(data, path, value)[0]
    return data


def _uses_of(part: Part, on_targets_side: bool) -> dict[str, Any]:
    """The changes that put a part to work."""
    if on_targets_side:
        watching = {
            "targets.boat.sensor": {"type": "disc", "range": 5},
            "searchers.launch.flies": True,
        }
        return watching | {"targets.boat.policy": part}
    for_each = {
        "sensor": ("sensor", part),
        "policy": ("policy", part),
        "bias": ("biases", [part]),
        "updater": ("updaters", [part]),
    }
    if part.kind in for_each:
        key, value = for_each[part.kind]
        return {f"searchers.{name}.{key}": value for name in ("cutter", "launch")}
    alerting = {"commands.hq.alert_at": 0.5}
    uses: dict[str, dict[str, Any]] = {
        "motion": {"targets.boat.pattern": part},
        "tasker": {"commands.hq.tasking": part},
        "source": {"reports.tip": {"step": 4, "to": "cutter", "about": "boat", "says": part}},
        "link": {"commands.hq.effects": [part]} | alerting,
        "engagement": {"stop_on": part},
        "event": {"events.trial": part} | alerting,
        "metric": {"metrics.trial": part},
    }
    return uses[part.kind]


def check_numbers(part: Part) -> None:
    """An episode asks only for some of a part's numbers, so the others are asked for here."""
    if isinstance(part, Sensor):
        sensor = part.carried_at(1.0)
        distances = np.linspace(0, min(sensor.reach(), 1e6), 1000).reshape(20, 50)
        shares = sensor.falloff(distances)
        if np.shape(shares) != distances.shape or not np.all((shares >= 0) & (shares <= 1)):
            raise PartError(
                "`falloff` should be an array like its distances, from 0 to 1 right up to its reach"
            )
    if isinstance(part, Bias):
        ports = [None, *_PORTS]
        answers = {
            "weight": itertools.starmap(
                part.weight, itertools.product(get_args(Kind), (True, False))
            ),
            "value": (part.value("boat", port) for port in ports),
            "utility": map(part.utility, (0.0, 0.5, 1.0, 100.0)),
            "dread": map(part.dread, ports),
        }
        for method, numbers in answers.items():
            if not all(
                isinstance(number, int | float) and 0 <= number < np.inf for number in numbers
            ):
                raise PartError(f"`{method}` should be a number, 0 or more")
