"""Both papers' experiments, and a report of each claim beside our result."""

import itertools
from pathlib import Path

from mtd_abm.core.errors import InputError, PartError
from mtd_abm.core.progress import Progress, unwatched
from mtd_abm.core.saving import save
from mtd_abm.experiments.study import Study
from mtd_abm.output.reports.page import Text, render
from mtd_abm.output.reports.papers import line, rbe
from mtd_abm.output.studies import study
from mtd_abm.scenario.scenario import bundled_studies

STUDIES = (*line.STUDIES, *rbe.STUDIES)
_INTRODUCTION = (
    "Each verdict is worked out from the figures beside it, and nothing was tuned to agree. "
    "Brackets hold 95% intervals; a figure without is exact. Every study has its own folder beside "
    "this page, with its tables and runs, and “mtd-abm new FILE --from NAME” copies its file."
)


def reproduce(
    out: str | Path | None = None,
    *,
    runs: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = unwatched,
) -> Path:
    """Run the bundled studies of both papers, or resume them, and return the report's path.

    Args:
        out: Their folder. By default, `results/papers`.
        runs: Replaces each study's own number, for a quick look.
        workers: How many processes to use. By default, one for each core.
        scheduler: The address of a Dask cluster, in place of `workers`.
        progress: Is told the studies that are done, and how many there are.
    """
    folder = Path("results", "papers") if out is None else Path(out)
    page = folder / "report.html"
    if page.exists() and not (folder / STUDIES[0]).is_dir():
        raise InputError(f"{page} is another report. Choose another folder.")
    results = {}
    for name in STUDIES:
        checked = Study.load(bundled_studies()[name], runs=runs)
        results[name] = study(checked, folder / name, workers=workers, scheduler=scheduler)
        if results[name].failed:
            raise PartError(f"some runs of {name} failed; see {folder / name / 'report.html'}")
        progress(len(results), len(STUDIES))
    blocks = itertools.chain([Text(_INTRODUCTION)], line.blocks(results), rbe.blocks(results))
    lead = "What each paper claims, and what mtd_abm finds."
    save(page, render("The two papers, reproduced", lead, blocks))
    return page
