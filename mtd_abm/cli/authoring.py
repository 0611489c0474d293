"""Commands for writing scenarios: `list`, `new`, `check` and `schema`."""

import json
import shutil
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import mtd_abm as mtd
from mtd_abm.cli import options
from mtd_abm.cli.output import output_file, output_folder
from mtd_abm.cli.terminal import say, table, working
from mtd_abm.core.errors import InputError, unknown


def list_all(plugins: options.Plugins = None, as_json: options.AsJson = False) -> None:
    """Show the bundled scenarios and studies, and the registered parts."""
    from mtd_abm.scenario.scenario import Draft, bundled_scenarios, bundled_studies
    from mtd_abm.scenario.schema import KINDS

    with working("loading"):
        options.load_plugins(plugins)
    listing = {
        kind: {name: Draft.read(path).data["description"] for name, path in bundle.items()}
        for kind, bundle in (("scenario", bundled_scenarios()), ("study", bundled_studies()))
    }
    for kind in KINDS:
        listing[kind.kind] = {name: part.summary() for name, part in kind.registered().items()}
    if as_json:
        print(json.dumps(listing))
        return
    for heading, entries in listing.items():
        table([heading, ""], entries.items(), words=2)


def new(
    file: Annotated[Path, Argument(help="The file to write.")] = Path("scenario.yaml"),
    template: Annotated[
        str, Option("--from", metavar="NAME", help="The bundled scenario or study to copy.")
    ] = "starter",
    force: options.Force = False,
) -> None:
    """Copy a commented scenario to start from."""
    from mtd_abm.scenario.scenario import Draft, bundled_scenarios, bundled_studies

    scenarios = bundled_scenarios() | bundled_studies()
    if template not in scenarios:
        raise InputError(unknown("bundled scenario or study", template, scenarios))
    file = file if file.suffix or file.is_dir() else file.with_suffix(".yaml")
    copies = {scenarios[template]: file}
    if design := Draft.read(scenarios[template]).data.get("design"):
        copies[scenarios[template].with_name(design)] = file.with_name(design)
    for source, copy in [(source, output_file(copy, force)) for source, copy in copies.items()]:
        shutil.copyfile(source, copy)
    command = "study" if template in bundled_studies() else "evaluate"
    say(f"Wrote {file}. Edit it, then try `mtd-abm {command} {file}`.")


def check(
    name: options.ScenarioName,
    out: options.Out = None,
    changes: options.Changes = None,
    plugins: options.Plugins = None,
    as_json: options.AsJson = False,
    force: options.Force = False,
) -> None:
    """Validate a scenario and draw its map."""
    from mtd_abm.studies.method import choose_method

    with working("checking"):
        scenario = options.load_scenario(name, changes, plugins)
    picture = output_folder(out, f"{scenario.name}-map", ["map.png"], force) / "map.png"
    mtd.plot(scenario).savefig(picture)
    world, settings = scenario.world, scenario.settings
    method, reason = choose_method(scenario)
    if as_json:
        facts = {"scenario": scenario.name, "size": world.size, "method": method, "reason": reason}
        print(json.dumps(facts | {"saved": [str(picture)]}))
        return
    say(f"{scenario.name} is valid.")
    rows = [
        ["map", f"{world.width} x {world.height} cells, {1 - world.water.mean():.0%} land"],
        ["steps", f"at most {settings.steps:,}"],
        *(
            [section, ", ".join(names) or "none"]
            for section, names in (
                ("ports", world.ports),
                ("targets", settings.targets),
                ("searchers", settings.searchers),
                ("command nodes", settings.commands),
            )
        ),
        ["evaluation", f"{method}: {reason}"],
    ]
    table(["part", ""], rows, words=2)
    say(f"\nSaved {picture}")


def schema(
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Write to this file instead of printing.")
    ] = None,
    plugins: options.Plugins = None,
    force: options.Force = False,
) -> None:
    """Print the JSON Schema of scenario files, for completion and checking in an editor."""
    from mtd_abm.scenario.schema import json_schema

    with working("loading"):
        options.load_plugins(plugins)
    text = json.dumps(json_schema(), indent=2)
    if out is None:
        print(text)
        return
    output_file(out, force).write_text(text + "\n", encoding="utf-8")
    say(f"Wrote {out}")
