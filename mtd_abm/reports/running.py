"""Running a study into its folder."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mtd_abm.core.progress import Progress, unwatched
from mtd_abm.core.saving import saving
from mtd_abm.reports.study_page import study_page
from mtd_abm.studies.findings import StudyResult
from mtd_abm.studies.runner import complete
from mtd_abm.studies.store import claimed
from mtd_abm.studies.study import Study
from mtd_abm.studies.workers import hired


def study(
    study: Study | Mapping[str, Any] | str | Path,
    out: str | Path | None = None,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = unwatched,
) -> StudyResult:
    """Run a study, given as a file, a bundled name or its keys, or resume it.

    The rows never depend on the workers, the scheduler or any interruption. A folder of an
    earlier model is read as it stands.
    """
    if not isinstance(study, Study):
        study = Study(study) if isinstance(study, Mapping) else Study.load(study)
    folder = Path("results", study.name) if out is None else Path(out)
    with hired(workers, scheduler) as crew, claimed(folder, study) as store:
        standings = complete(study, store, crew, progress)
        result = StudyResult.of(study, store, standings)
        if not result.earlier_model or not (folder / "report.html").exists():
            files = result.tables()
            files["report.html"] = study_page(result, store.manifest["environments"])
            with saving(*(folder / name for name in files)) as drafts:
                for draft in drafts:
                    draft.write_bytes(files[draft.name])
    return result
