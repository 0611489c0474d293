"""Playing a stored run again, from its study folder alone."""

import math
from pathlib import Path

from mtd_abm.core.errors import InputError, unknown
from mtd_abm.core.files import Folder
from mtd_abm.engine import Record, SearchModel
from mtd_abm.engine.recorder import record_to_end
from mtd_abm.evaluation.runs import Run, ensemble_pass, numbered
from mtd_abm.experiments.store import Store
from mtd_abm.scenario import Scenario
from mtd_abm.scenario.scenario import Draft
from mtd_abm.scenario.source import Source


def replay(
    folder: str | Path, case: str | int, run: int, *, model: type[SearchModel] | None = None
) -> Record:
    """The record of one row of `runs/`. A run that failed raises its error again.

    Args:
        folder: The study's. Load its plug-ins first.
        case: The row's `case`, or its number.
        run: The row's `run`.
        model: The subclass of `SearchModel` that the study was given, if any.
    """
    store = Store(Path(folder))
    labels = [described["label"] for described in store.manifest["cases"]]
    number = _case_number(case, labels)
    stored = next(store.runs(number, range(run, run + 1)), None)
    if stored is None:
        raise InputError(f"{folder} has no run {run} of case '{labels[number]}'")
    described = store.manifest["cases"][number]
    files = {name: store.input_file(name, digest) for name, digest in described["files"].items()}
    source = Source(f"{store.folder / 'manifest.json'}, case '{labels[number]}'")
    scenario = Scenario(
        Draft(described["scenario"], labels[number], source, Folder.holding(files.values()))
    )

    scenario = scenario.using(model)
    played = numbered(scenario, described["method"], store.manifest["seed"], run, watched=True)
    record = record_to_end(played)
    is_ensemble = described["method"] == "ensemble"
    columns = (
        ensemble_pass(scenario, store.manifest["seed"], run)[0]
        if is_ensemble
        else Run.of(played, run)
    ).columns
    if stored.error or not all(
        math.isclose(columns[name], value, rel_tol=1e-6, abs_tol=1e-9)
        for name, value in stored.columns.items()
    ):
        if store.is_earlier:
            raise InputError(
                f"run {run} was made by another version of mtd_abm, and goes differently now. "
                "Its row stands in runs/. To watch runs of this study, run it in another folder."
            )
        raise InputError(
            f"run {run} came out differently from its row. A plug-in or a library has changed, "
            "or a plug-in draws from somewhere other than `rng`; manifest.json lists the versions."
        )
    return record


def _case_number(case: str | int, labels: list[str]) -> int:
    """Text is read as a number only if no label could be mistaken for one."""
    if case in labels:
        return labels.index(str(case))
    counts = not isinstance(case, str) or not any(map(str.isdecimal, labels))
    if counts and str(case).isdecimal() and int(case) < len(labels):
        return int(case)
    raise InputError(unknown("case", case, labels))
