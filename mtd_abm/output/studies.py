"""A study together with its report."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mtd_abm.core.progress import Progress, unwatched
from mtd_abm.engine import SearchModel
from mtd_abm.experiments.findings import StudyResult
from mtd_abm.experiments.running import run_study
from mtd_abm.experiments.study import Study
from mtd_abm.output.reports.study_page import study_page


def study(
    study: Study | Mapping[str, Any] | str | Path,
    out: str | Path | None = None,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    model: type[SearchModel] | None = None,
    progress: Progress = unwatched,
) -> StudyResult:
    """Run a study, or resume it. The rows never depend on the workers or on any interruption.

    Args:
        study: A file, a bundled study's name, its keys, or a `Study`.
        out: Its folder. By default, `results/` and its name.
        workers: How many processes to use. By default, one for each core.
        scheduler: The address of a Dask cluster, in place of `workers`.
        model: Your own subclass of `SearchModel`, to play every run.
        progress: Is told the runs that are done, and how many there are.
    """
    if not isinstance(study, Study):
        study = Study(study) if isinstance(study, Mapping) else Study.load(study)
    folder = Path("results", study.name) if out is None else Path(out)
    return run_study(study.using(model), folder, workers, scheduler, progress, study_page)
