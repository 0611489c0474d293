"""Small scenarios to try one part in, and the checks that need no episode."""

import inspect
import itertools
from collections.abc import Iterator
from typing import Any, get_args

import numpy as np
from pydantic import TypeAdapter, ValidationError

from mtd_abm.behaviours import Policy
from mtd_abm.core.errors import InputError, PartError
from mtd_abm.core.parts import Part
from mtd_abm.core.units import MILE, Scale, reading_with
from mtd_abm.core.validation import validating
from mtd_abm.estimation import Bias
from mtd_abm.estimation.biases import Kind
from mtd_abm.motion import Motion
from mtd_abm.scenario import Scenario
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
            keys[name] = next((it for it in _GUESSES if _fits(adapter, it)), None)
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


def trials_of(part: Part) -> Iterator[Scenario]:
    """One boat, and two searchers behind an island. The part may refuse some, but not all."""
    trials = {
        "with single moves": (None, "none"),
        "with speeds and joint tasking": (1.7, "joint"),
    }
    refusals = []
    for name, (speed, tasking) in trials.items():
        try:
            yield Scenario(_trial(part, speed, tasking), name)
        except InputError as error:
            refusals.append(error)
    if len(refusals) == len(trials):
        raise InputError(
            f"the {part.kind} '{part.name}' doesn't fit our small map ({refusals[-1]}); verify a "
            "scenario that uses it"
        )


def _trial(part: Part, speed: float | None, tasking: str) -> dict[str, Any]:
    passage = {"type": "transit", "from": "west", "to": {"north": 1, "south": 1}}
    searcher = {
        "speed": speed,
        "sensor": part if isinstance(part, Sensor) else {"type": "gaussian", "sigma": 1, "pd": 0.3},
        "policy": part if isinstance(part, Policy) else {"type": "rbe", "look_ahead": 1},
        "biases": [part] if isinstance(part, Bias) else [],
    }
    return {
        "steps": 14,
        "world": {"size": [12, 8], "obstacles": [{"rect": [5, 3, 6, 5]}], "ports": _PORTS},
        "targets": {
            "boat": {"pattern": part if isinstance(part, Motion) else passage | {"speed": speed}}
        },
        "searchers": {
            "cutter": searcher | {"start": "north"},
            "launch": searcher | {"start": "south"},
        },
        "commands": {"hq": {"members": ["cutter", "launch"], "tasking": tasking}},
    }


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
            if not all(isinstance(it, int | float) and 0 <= it < np.inf for it in numbers):
                raise PartError(f"`{method}` should be a number, 0 or more")
