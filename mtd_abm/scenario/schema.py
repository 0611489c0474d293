"""The JSON Schema of scenario files, made from the declarations of the registered parts."""

from typing import Any

from pydantic.json_schema import models_json_schema

from mtd_abm.behaviours import Policy
from mtd_abm.behaviours.engagement import EngagementRule
from mtd_abm.command import Tasker
from mtd_abm.command.effects import LinkEffect
from mtd_abm.core.parts import PART_MARK, Part
from mtd_abm.core.settings import Settings
from mtd_abm.estimation import Bias, Updater
from mtd_abm.motion import Motion
from mtd_abm.scenario.events import Event, Scripted
from mtd_abm.scenario.metrics import Metric
from mtd_abm.scenario.settings import ScenarioSettings
from mtd_abm.sensing import Sensor, Source

KINDS: tuple[type[Part], ...] = (
    Motion,
    Sensor,
    Policy,
    Bias,
    Tasker,
    Source,
    Updater,
    LinkEffect,
    EngagementRule,
    Event,
    Metric,
)
_SHORT_FORMS = ["array", "object", "string", "null"]


def json_schema() -> dict[str, Any]:
    parts = [part for kind in KINDS for part in kind.registered().values()]
    models: list[type[Settings]] = [ScenarioSettings, *parts]
    references, top = models_json_schema([(model, "validation") for model in models])
    definitions = top["$defs"]

    def definition(model: type[Settings]) -> dict[str, Any]:
        found: dict[str, Any] = definitions[references[model, "validation"]["$ref"].split("/")[-1]]
        return found

    choices: dict[str, list[Any]] = {kind.kind: [] for kind in KINDS if kind is not Bias}
    biases: dict[str, Any] = {}
    motion_keys: dict[str, Any] = {}
    for part in parts:
        keys = definition(part)
        if issubclass(part, Bias):
            biases[part.name] = {"anyOf": [references[part, "validation"], {"type": "null"}]}
            continue
        if not keys.get("required") and part is not Scripted:
            choices[part.kind].append({"const": part.name, "description": part.summary()})
        if issubclass(part, Motion):
            motion_keys = keys["properties"] | motion_keys
        keys["properties"] = {"type": {"const": part.name}, **keys.get("properties", {})}
        keys["required"] = ["type"] * (part is not Scripted) + keys.get("required", [])
        choices[part.kind].append(references[part, "validation"])
    named = definition(ScenarioSettings)["properties"]["metrics"]
    metric = named["additionalProperties"]
    named |= {"type": _SHORT_FORMS, "items": metric, "if": {"type": "string"}, "then": metric}
    choices["policy"].append(definition(Policy.named("waypoints"))["properties"]["points"])
    motion_names = {"enum": list(Motion.registered())}
    overlay = {"properties": {"type": motion_names, **motion_keys}, "additionalProperties": False}
    choices["overlay"] = [motion_names, {"type": "object", **overlay}]
    by_name = {"type": "object", "properties": biases, "additionalProperties": False}
    choices["biases"] = [by_name, {"enum": list(biases)}, {"type": ["array", "null"]}]

    definitions |= {
        f"any_{kind}": {"anyOf": options or [{"enum": []}]} for kind, options in choices.items()
    }
    schema = {**definition(ScenarioSettings), "title": "mtd_abm scenario", "$defs": definitions}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **_linked(schema)}


def _linked(node: Any) -> Any:
    """Put a reference to the registered parts wherever one kind of them is marked."""
    if isinstance(node, list):
        return [_linked(item) for item in node]
    if not isinstance(node, dict):
        return node
    linked = {key: _linked(value) for key, value in node.items()}
    if node.get("type") == "array" and PART_MARK in node.get("items", ()):
        # One part stands for a list of one.
        alone = {"if": {"type": ["object", "string"]}, "then": linked["items"]}
        linked |= {"type": _SHORT_FORMS, **alone}
    if PART_MARK in linked:
        linked["$ref"] = f"#/$defs/any_{linked.pop(PART_MARK)}"
    return linked
