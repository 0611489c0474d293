"""`run`, `evaluate` and the demonstration."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

import mtd_abm as mtd
from mtd_abm.cli import options
from mtd_abm.cli.output import output_folder, say_what_was_searched
from mtd_abm.cli.terminal import say, table, working
from mtd_abm.core.saving import saving

if TYPE_CHECKING:
    from mtd_abm.evaluation import Figure

EPISODE_FILES = ["episode.png", "record.npz", "replay.html"]
_EVALUATION_FILES = ["evaluation.png", "evaluation.json", "escapes.csv"]


def run(
    name: options.ScenarioName,
    seed: options.Seed = 0,
    out: options.Out = None,
    changes: options.Changes = None,
    plugins: options.Plugins = None,
    as_json: options.AsJson = False,
    force: options.Force = False,
) -> None:
    """Play one episode, and save its record, a picture and a page that replays it."""
    with working("steps") as progress:
        scenario = options.load_scenario(name, changes, plugins)
        folder = output_folder(out, f"{scenario.name}-seed-{seed}", EPISODE_FILES, force)
        record = mtd.run(scenario, seed, progress=progress)
    saved = save_episode(record, folder)
    if as_json:
        print(json.dumps(record.to_dict() | {"saved": saved}))
        return
    say(f"{record.name}, seed {seed}: {record.story()}.")
    rows = [
        [agent, record.where(track[0]), record.where(track[-1])]
        for agent, track in record.tracks.items()
    ]
    table(["agent", "start", "end"], rows, words=3)
    say(f"\nSaved {', '.join(saved)}")


def evaluate(
    name: options.ScenarioName,
    method: Annotated[
        Literal["auto", "sample"],
        Option(help="auto picks the cheapest method that is right; sample plays whole episodes."),
    ] = "auto",
    runs: options.Runs = None,
    within: options.Within = None,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    out: options.Out = None,
    changes: options.Changes = None,
    plugins: options.Plugins = None,
    as_json: options.AsJson = False,
    force: options.Force = False,
) -> None:
    """Work out the chance and time of detection, and map where targets get through.

    With --json, files are saved only if --out is given.
    """
    from mtd_abm.evaluation.effort import Effort

    Effort.checked(method=method, runs=runs, within=within, seed=seed)
    with working("evaluating") as progress:
        scenario = options.load_scenario(name, changes, plugins)
        folder = None
        if out or not as_json:
            folder = output_folder(out, f"{scenario.name}-evaluation", _EVALUATION_FILES, force)
        result = mtd.evaluate(
            scenario,
            method=method,
            runs=runs,
            within=within,
            seed=seed,
            workers=workers,
            map_escapes=folder is not None,
            progress=progress,
        )
    saved = _save_evaluation(result, folder) if folder else []
    if as_json:
        print(json.dumps(result.to_dict() | {"saved": saved}))
        return
    _describe(result)
    say(f"\nSaved {', '.join(saved)}")


def demonstrate() -> None:
    scenario = mtd.load("three-ports")
    say(f"{scenario.settings.description}\n")
    folder = output_folder(None, "demo", [], force=False)
    with working("evaluating") as progress:
        result, record = mtd.evaluate(scenario, progress=progress), mtd.run(scenario)
    _describe(result)
    say(f"\nIn one episode, {record.story()}.")
    (picture, _, page), escapes = save_episode(record, folder), _save_evaluation(result, folder)[0]
    say(f"Saved {picture} and {escapes}. Open {page} to watch the episode.")
    say("Next: `mtd-abm app` lets you change it, and `mtd-abm new FILE` starts your own.")


def save_episode(record: "mtd.Record", folder: Path) -> list[str]:
    paths = [str(folder / file) for file in EPISODE_FILES]
    with saving(*paths) as (picture, data, page):
        record.save(data)
        mtd.export(record, picture)
        mtd.export(record, page)
    return paths


def _save_evaluation(result: "mtd.Evaluation", folder: Path) -> list[str]:
    import numpy as np

    assert result.escapes is not None
    paths = [str(folder / file) for file in _EVALUATION_FILES]
    with saving(*paths) as (picture, figures, escapes):
        figures.write_text(json.dumps(result.to_dict()) + "\n", encoding="utf-8")
        # Laid out like a drawn map, north at the top.
        np.savetxt(escapes, result.escapes.T[::-1], fmt="%.6g", delimiter=",")
        mtd.plot(result).savefig(picture)
    return paths


def _describe(result: "mtd.Evaluation") -> None:
    exact = result.method == "exact"
    say(f"{result.scenario.name}: {result.how} ({result.reason})")
    settings = result.scenario.settings
    shown = {
        "p_detect",
        "p_any",
        "p_all",
        "time_to_detect",
        "duration",
        "p_intercept",
        "time_to_intercept",
    }
    shown |= set(settings.metrics)
    shown |= {"p_alert", "p_campaign", "decoys_inspected", "messages_lost", "evidence_dropped"}
    shown |= {"p_encounter"} if settings.campaign and settings.campaign.encounters <= 12 else set()
    shown |= {"found_by"} if len(settings.searchers) > 1 else set()
    shown |= (
        {"false_alarms"}
        if any(searcher.sensor.pfa for searcher in settings.searchers.values())
        else set()
    )
    if result.scenario.world.geo:
        timed = {"time_to_detect", "time_to_intercept", "duration"}
        shown = shown - timed | {f"{name}_hours" for name in timed} | {"distance_nmi"}
    rows = [
        [measure.label, *_cells(result.figures[measure.name], measure.is_share, exact)]
        for measure in result.measures
        if measure.path[-1] in shown and measure.path[0] != "by_destination"
    ]
    table(["figure", "value", *["95% interval"] * (not exact)], rows)
    say_what_was_searched(result.scenario, result.p_detect.value)
    if not result.precise_enough:
        say("\nThe greatest number of runs was made before the intervals were as narrow as asked.")


def _cells(figure: "Figure | None", is_chance: bool, exact: bool) -> list[str]:
    if figure is None:
        return ["none"]
    value, low, high = (f"{number:.1%}" if is_chance else f"{number:,.2f}" for number in figure)
    return [value] if exact else [value, f"{low} to {high}"]
