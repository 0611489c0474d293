"""Rebuild what the product makes for the docs: the reference of keys, and the pictures.

Run it as `make docs`.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import mtd_abm as mtd
from mtd_abm.behaviours.evasion import Evasion
from mtd_abm.core.parts import PART_MARK
from mtd_abm.core.settings import QUANTITY_MARK, REAL_MARK, Settings
from mtd_abm.environment.flows import Flow
from mtd_abm.environment.geo import Fix, Region
from mtd_abm.environment.settings import WorldSettings
from mtd_abm.environment.shapes import Hazard
from mtd_abm.experiments.settings import StudySettings
from mtd_abm.motion.leeway import OBJECTS, Leeway
from mtd_abm.motion.transit import Feint
from mtd_abm.scenario import agent_settings, settings
from mtd_abm.scenario.flown import FlownSettings
from mtd_abm.scenario.schema import KINDS

DOCS = Path(__file__).parent
PREFACE = """Made by `make docs` from the schema. A *length*, *time* or *speed* is a number of
cells and steps, or has a [unit](waters.md#units). A *place* is a port's name, a cell `[x, y]` or
`{lat, lon}`; *weights* are over ports, as in `{north: 2, south: 1}`."""
OBJECTS_PREFACE = """Each part is a slope in % of the wind's speed, an offset in cm/s, and a
standard deviation in cm/s. They are from US Coast Guard field trials, as OpenDrift tabulates them;
[Drift](drift.md#leeway-by-class-of-object) has the sources and the formula."""
SECTIONS: dict[str, type[Settings]] = {
    "Top level": settings.ScenarioSettings,
    "`world`": WorldSettings,
    "`world.region`": Region,
    "A place on a real map": Fix,
    "An obstacle or hazard (only a hazard has a `cost`, and may move)": Hazard,
    "`targets.NAME`": agent_settings.TargetSettings,
    "`targets.NAME.evades`": Evasion,
    "`targets.NAME.later`": agent_settings.Change,
    "A transit's `feint`": Feint,
    "A drift's `current` and `wind`": Flow,
    "A drift's own `object`": Leeway,
    "`searchers.NAME`": agent_settings.SearcherSettings,
    "`commands.NAME`": agent_settings.CommandSettings,
    "`links.NAME`": settings.LinkSettings,
    "`reports.NAME`": mtd.ReportSettings,
    "`flown.NAME`": FlownSettings,
    "`campaign`": settings.CampaignSettings,
    "A study file": StudySettings,
}


def takes(node: dict[str, Any]) -> str:
    """A key's JSON Schema, in a few words."""
    text = json.dumps(node)
    if options := node.get("anyOf") or node.get("oneOf"):
        if "/Fix" in text and '{"type": "array"' not in text and '"maxLength"' in text:
            return "place or weights" if "additionalProperties" in text else "place"
        units = [option for option in options if QUANTITY_MARK in option]
        words = [takes(option) for option in units or options if option.get("type") != "null"]
        return " or ".join(dict.fromkeys(filter(None, words)))
    if mark := node.get(QUANTITY_MARK) or node.get(PART_MARK):
        return str(mark).replace("overlay", "keys of a motion")
    if "$ref" in node:
        return "`{lat, lon}`" if node["$ref"].endswith("/Fix") else "keys"
    if choices := node.get("enum") or ([node["const"]] if "const" in node else None):
        if choices == [*OBJECTS]:
            return "a [class](#classes-of-drifting-object)"
        return ", ".join(f"`{choice}`" for choice in choices)
    if (kind := node.get("type")) in ("number", "integer"):
        low, high = (
            node.get(bound, node.get(f"exclusive{bound.title()}"))
            for bound in ("minimum", "maximum")
        )
        ranged = low is not None and high is not None and high <= 360
        return f"{low:g} to {high:g}" if ranged else "number"
    names = {"boolean": "true or false", "array": "list", "object": "by name", "string": "text"}
    return "date and time" if node.get("format") == "date-time" else names.get(str(kind), "")


def key_table(model: type[Settings]) -> Iterator[str]:
    schema = model.model_json_schema()
    if model.model_fields:
        yield from ("", "| key | takes | default | meaning |", "|---|---|---|---|")
    for name, field in model.model_fields.items():
        key, value = field.alias or name, field.get_default(call_default_factory=True)
        default = "" if value in (None, "", (), {}) or field.is_required() else json.dumps(value)
        default = "required" if field.is_required() else default and f"`{default}`".replace('"', "")
        if REAL_MARK in (node := schema["properties"][key]):
            default = f"`{node['default']:g}`; with real units, `{node[REAL_MARK]}`"
        meaning = " ".join(node.get("description", "").split())
        yield f"| `{key}` | {takes(node)} | {default} | {meaning} |"


def object_table() -> Iterator[str]:
    yield from ("", "| class | what | downwind | right | left |", "|---|---|---|---|---|")
    for code, (what, *parts) in OBJECTS.items():
        leeway = Leeway.model_validate(dict(zip(Leeway.model_fields, parts, strict=False)))
        figures = (
            ", ".join(f"{figure + 0:g}" for figure in part)
            for part in (leeway.downwind, *leeway.sides)
        )
        yield f"| `{code}` | {what} | {' | '.join(figures)} |"


def reference() -> str:
    lines = ["# Reference of keys", "", PREFACE]
    for heading, model in SECTIONS.items():
        lines += ["", f"## {heading}", *key_table(model)]
    for kind in KINDS:
        for name, part in kind.registered().items():
            lines += [
                "",
                f"## {kind.kind.capitalize()} `{name}`",
                "",
                part.summary(),
                *key_table(part),
            ]
    lines += ["", "## Classes of drifting object", "", OBJECTS_PREFACE, *object_table()]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    (DOCS / "reference.md").write_text(reference(), encoding="utf-8")
    scenario = mtd.load("three-ports")
    mtd.plot(mtd.evaluate(scenario)).savefig(DOCS / "images/evaluation.png", dpi=100)
    mtd.plot(mtd.plan(scenario)).savefig(DOCS / "images/plan.png", dpi=90)
    mtd.plot(mtd.run(mtd.load("starter"))).savefig(DOCS / "images/episode.png", dpi=90)
