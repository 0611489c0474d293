"""Running a study into its folder."""

from collections.abc import Callable
from pathlib import Path

from mtd_abm.core.progress import Progress
from mtd_abm.core.saving import saving
from mtd_abm.experiments.cluster import hired
from mtd_abm.experiments.findings import StudyResult
from mtd_abm.experiments.runner import complete
from mtd_abm.experiments.store import claimed
from mtd_abm.experiments.study import Study

Reporter = Callable[[StudyResult, list[dict[str, str]]], bytes]
"""Makes the page from the result, and the versions of the libraries that its runs used."""


def run_study(
    study: Study,
    folder: Path,
    workers: int | None,
    scheduler: str | None,
    progress: Progress,
    reporter: Reporter,
) -> StudyResult:
    with hired(workers, scheduler) as crew, claimed(folder, study) as store:
        standings = complete(study, store, crew, progress)
        result = StudyResult.of(study, store, standings)
        if not result.earlier_model or not (folder / "report.html").exists():
            files = result.tables()
            files["report.html"] = reporter(result, store.manifest["environments"])
            with saving(*(folder / name for name in files)) as drafts:
                for draft in drafts:
                    draft.write_bytes(files[draft.name])
    return result
