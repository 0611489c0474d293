"""Options that several commands share."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

if TYPE_CHECKING:
    from mtd_abm.scenario import Scenario

ScenarioName = Annotated[
    str, Argument(metavar="SCENARIO", help="A YAML file, or the name of a bundled scenario.")
]
Changes = Annotated[
    list[str] | None,
    Option("--set", metavar="PATH=VALUE", help="Replace one value, as in steps=200. Repeatable."),
]
Plugins = Annotated[
    list[Path] | None,
    Option("--plugin", metavar="FILE", help="Run a Python file that defines parts. Repeatable."),
]
Seed = Annotated[int, Option(min=0, max=2**63 - 1, metavar="N", help="Fixes every draw.")]
Runs = Annotated[int | None, Option(metavar="N", help="Runs to make, unless the answer is exact.")]
Within = Annotated[
    float | None,
    Option(metavar="SHARE", help="Run until each 95% half-width is this share of its value."),
]
Workers = Annotated[
    int | None, Option(min=1, metavar="N", help="Processes to use. By default, one for each core.")
]
Out = Annotated[
    Path | None, Option(metavar="DIR", help="Where to save. By default, a new folder in results/.")
]
Force = Annotated[bool, Option("--force", help="Overwrite earlier output.")]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object and nothing else.")]


def load_plugins(plugins: Sequence[Path] | None) -> None:
    from mtd_abm.core.plugins import load_plugin

    for plugin in plugins or ():
        load_plugin(plugin)


def load_scenario(
    name: str, changes: Sequence[str] | None, plugins: Sequence[Path] | None
) -> "Scenario":
    from mtd_abm.scenario import load
    from mtd_abm.scenario.changes import parse_change

    load_plugins(plugins)
    scenario = load(name, [parse_change(change) for change in changes or ()])
    for caution in scenario.cautions:
        print(f"note: {caution}", file=sys.stderr)
    return scenario
