"""The types of the keys that hold parts."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import (
    BeforeValidator,
    Discriminator,
    Field,
    PlainSerializer,
    PlainValidator,
    Tag,
    ValidationInfo,
    WithJsonSchema,
)

from mtd_abm.behaviours import Policy, Waypoints
from mtd_abm.behaviours.engagement import EngagementRule
from mtd_abm.behaviours.evasion import Evasion
from mtd_abm.command import Tasker
from mtd_abm.core.errors import InputError
from mtd_abm.core.parts import PART_MARK, one_of, several, spelled_out
from mtd_abm.core.settings import Name, Speed
from mtd_abm.core.units import has_unit
from mtd_abm.core.validation import validating
from mtd_abm.estimation import Bias, Updater
from mtd_abm.motion import Motion
from mtd_abm.scenario.events import Event, Scripted
from mtd_abm.scenario.metrics import Metric
from mtd_abm.sensing import Sensor


def _policy(value: Any, info: ValidationInfo) -> Policy:
    if isinstance(value, list | tuple):
        value = {"type": Waypoints, "points": value}
    return Policy.build(value, info.context)


def _biases(value: Any, info: ValidationInfo) -> dict[str, Bias]:
    """Each goes under its own name, so that a dotted path can reach its parameters."""
    if not isinstance(value, Mapping):
        listed = value if isinstance(value, list | tuple) else [value] * (value is not None)
        built = [Bias.build(entry, info.context) for entry in listed]
        if len({bias.name for bias in built}) < len(built):
            raise InputError("a bias is listed twice")
        return {bias.name: bias for bias in built}
    biases = {}
    for name, keys in value.items():
        with validating(name):
            if not isinstance(keys, Mapping | Bias | None):
                raise InputError(
                    f"should be its keys and values, or {{}} for the defaults, not {keys!r:.60}"
                )
            whole = keys if isinstance(keys, Bias) else {**(keys or {}), "type": name}
            biases[name] = Bias.build(whole, info.context)
    return biases


def _event(value: Any, info: ValidationInfo) -> Event:
    return Event.build(
        {"type": Scripted, **value} if isinstance(value, Mapping) else value, info.context
    )


def _by_name(value: Any) -> Any:
    """Parts that are only listed go under their own names."""
    if isinstance(value, Mapping):
        return value
    listed = [spelled_out(part) for part in several(value)]
    named = {getattr(kind := keys.get("type", ""), "name", kind): keys for keys in listed}
    if len(named) < len(listed):
        raise InputError("one is listed twice; give each a name, as in {first: ..., second: ...}")
    return named


def _evasion(value: Any) -> Any:
    return {} if value is True else None if value is False else value


def _overlay(value: Any) -> dict[str, Any]:
    return {} if value is None else spelled_out(value)


AnyMotion = Annotated[Motion, *one_of(Motion)]
AnySensor = Annotated[Sensor, *one_of(Sensor)]
AnyPolicy = Annotated[Policy, PlainValidator(_policy), *one_of(Policy)[1:]]
AnyTasker = Annotated[Tasker, *one_of(Tasker, briefly=True), Field(validate_default=True)]
AnyEngagement = Annotated[
    EngagementRule, *one_of(EngagementRule, briefly=True), Field(validate_default=True)
]
Rules = Annotated[tuple[Annotated[Policy, *one_of(Policy)], ...], BeforeValidator(several)]
Updaters = Annotated[tuple[Annotated[Updater, *one_of(Updater)], ...], BeforeValidator(several)]
AnyEvent = Annotated[Event, PlainValidator(_event), *one_of(Event)[1:]]
Metrics = Annotated[dict[Name, Annotated[Metric, *one_of(Metric)]], BeforeValidator(_by_name)]
Overlay = Annotated[
    dict[str, Any], BeforeValidator(_overlay), WithJsonSchema({PART_MARK: "overlay"})
]
Biases = Annotated[
    dict[str, Bias],
    PlainValidator(_biases),
    PlainSerializer(lambda biases: {name: bias.model_dump() for name, bias in biases.items()}),
    WithJsonSchema({PART_MARK: "biases"}),
]
Evades = Annotated[
    Evasion | None, BeforeValidator(_evasion, json_schema_input_type=Evasion | bool | None)
]
SearcherSpeed = Annotated[
    Annotated[Speed, Tag("<number>")] | Annotated[Literal["any"], Tag("<any>")],
    Discriminator(
        lambda value: "<any>" if isinstance(value, str) and not has_unit(value) else "<number>"
    ),
]


def laid_over(pattern: Motion, overlay: Mapping[str, Any], context: Any) -> Motion:
    """Each key is replaced whole, and another `type` replaces the whole motion."""
    if not overlay:
        return pattern
    same_type = Motion.named(overlay.get("type", type(pattern))) is type(pattern)
    return Motion.build({**pattern.written, **overlay} if same_type else overlay, context)
