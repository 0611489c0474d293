"""Commands for writing scenarios: `list`, `new`, `check` and `schema`."""

import json
import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import mtd_abm as mtd
from mtd_abm.cli import options
from mtd_abm.cli.output import output_file, output_folder
from mtd_abm.cli.terminal import say, table, working
from mtd_abm.core.errors import InputError, unknown
from mtd_abm.core.saving import save, saving

if TYPE_CHECKING:
    from mtd_abm.evaluation.refinement import Refinement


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
    with saving(*(output_file(copy, force) for copy in copies.values())) as drafts:
        for source, draft in zip(copies, drafts, strict=True):
            shutil.copyfile(source, draft)
    command = "study" if template in bundled_studies() else "evaluate"
    say(f"Wrote {file}. Edit it, then try `mtd-abm {command} {file}`.")


def check(
    name: options.ScenarioName,
    refine: Annotated[
        bool, Option("--refine", help="Evaluate it with half the cell, and half the step.")
    ] = False,
    runs: options.Runs = None,
    out: options.Out = None,
    changes: options.Changes = None,
    plugins: options.Plugins = None,
    as_json: options.AsJson = False,
    force: options.Force = False,
) -> None:
    """Validate a scenario and draw its map."""
    from mtd_abm.evaluation.method import choose_method

    with working("checking") as progress:
        scenario = options.load_scenario(name, changes, plugins)
        grids = mtd.refine(scenario, runs=runs, progress=progress) if refine else []
    picture = output_folder(out, f"{scenario.name}-map", ["map.png"], force) / "map.png"
    with saving(picture) as (draft,):
        mtd.plot(scenario).savefig(draft)
    world, settings = scenario.world, scenario.settings
    method, reason = choose_method(scenario)
    if as_json:
        facts = {"scenario": scenario.name, "size": world.size, "method": method, "reason": reason}
        refined = {
            refinement.grid: {
                "same_tracks": refinement.same_tracks,
                **refinement.evaluation.to_dict(),
            }
            for refinement in grids
        }
        more = {"cautions": scenario.cautions, "refined": refined, "saved": [str(picture)]}
        data = {"data_used": [used._asdict() for used in scenario.data_used]}
        print(json.dumps(facts | data | more))
        return
    say(f"{scenario.name} is valid.")
    span = world.geo and world.geo.clock(settings.steps)
    scale = f"cells of {settings.world.cell}; steps of {settings.step}, for {span}"
    units = [["units", scale]] if span else []
    rows = [
        ["map", f"{world.width} x {world.height} cells, {1 - world.water.mean():.0%} land"],
        ["steps", f"at most {settings.steps:,}"],
        *units,
        *(
            [section, ", ".join(names) or "none"]
            for section, names in (
                ("ports", world.ports),
                ("targets", settings.targets),
                ("searchers", settings.searchers),
                ("command nodes", settings.commands),
            )
        ),
        *([used.medium, str(used)] for used in scenario.data_used),
        ["evaluation", f"{method}: {reason}"],
    ]
    table(["part", ""], rows, words=2)
    if grids:
        _describe_refinement(grids)
    say(f"\nSaved {picture}")


def _describe_refinement(grids: list["Refinement"]) -> None:
    from mtd_abm.output.reports.page import percent

    base, stops = grids[0], grids[0].evaluation.p_intercept is not None
    rows = [
        [
            refinement.grid,
            f"{refinement.same_tracks:.1%}",
            f"{100 * (refinement.same_tracks - base.same_tracks):+z.1f}" * (refinement is not base),
            percent(refinement.evaluation.p_detect),
            *[percent(refinement.evaluation.p_intercept)] * stops,
        ]
        for refinement in grids
    ]
    table(
        [
            "grid",
            "detection, same tracks",
            "change, points",
            "deciding afresh",
            *["interception"] * stops,
        ],
        rows,
    )
    moved = max(abs(refinement.same_tracks - base.same_tracks) for refinement in grids)
    say(
        f"\nOn the same tracks, the grid moves the answer by up to {100 * moved:.1f} points."
        + " Use a finer one." * (moved > 0.03)
    )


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
    save(output_file(out, force), f"{text}\n".encode())
    say(f"Wrote {out}")
