"""Rebuild what the product makes for the docs: the reference of keys, and the pictures.

Run it as `make docs`.
"""

import json
from collections.abc import Iterator
from pathlib import Path

import mtd_abm as mtd
from mtd_abm.core.settings import Settings
from mtd_abm.motion.transit import Feint
from mtd_abm.policies.evasion import Evasion
from mtd_abm.scenario import agent_settings, settings
from mtd_abm.scenario.schema import KINDS
from mtd_abm.studies.settings import StudySettings
from mtd_abm.world.geo import Fix, Region
from mtd_abm.world.settings import WorldSettings
from mtd_abm.world.shapes import Hazard

DOCS = Path(__file__).parent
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
    "`searchers.NAME`": agent_settings.SearcherSettings,
    "`commands.NAME`": agent_settings.CommandSettings,
    "`links.NAME`": settings.LinkSettings,
    "`reports.NAME`": settings.ReportSettings,
    "`campaign`": settings.CampaignSettings,
    "A study file": StudySettings,
}


def key_table(model: type[Settings]) -> Iterator[str]:
    if model.model_fields:
        yield from ("", "| key | default | meaning |", "|---|---|---|")
    for name, field in model.model_fields.items():
        value = field.get_default(call_default_factory=True)
        default = "" if value in (None, "", (), {}) or field.is_required() else json.dumps(value)
        default = "required" if field.is_required() else default and f"`{default}`".replace('"', "")
        meaning = " ".join((field.description or "").split())
        yield f"| `{field.alias or name}` | {default} | {meaning} |"


def reference() -> str:
    lines = ["# Reference of keys", "", "Made by `make docs` from the declarations in the code."]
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
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    (DOCS / "reference.md").write_text(reference(), encoding="utf-8")
    scenario = mtd.load("three-ports")
    mtd.plot(mtd.evaluate(scenario)).savefig(DOCS / "images/evaluation.png", dpi=100)
    mtd.plot(mtd.plan(scenario)).savefig(DOCS / "images/plan.png", dpi=90)
    mtd.plot(mtd.run(mtd.load("starter"))).savefig(DOCS / "images/episode.png", dpi=90)
