"""What a notebook shows for a scenario, an episode or a result."""

import html
from typing import Any

from mtd_abm.engine import Record
from mtd_abm.experiments.findings import StudyResult
from mtd_abm.output.plots import plot
from mtd_abm.output.reports.study_page import study_page
from mtd_abm.output.web.page import replay_page


def shown(subject: Any) -> dict[str, Any]:
    """An episode has a picture too, for notebooks that aren't trusted to run scripts."""
    bundle: dict[str, Any] = {"text/plain": repr(subject)}
    if isinstance(subject, StudyResult):
        return bundle | {"text/html": _framed(study_page(subject, []))}
    bundle["image/png"] = plot(subject).png(dpi=90)
    if isinstance(subject, Record):
        bundle["text/html"] = _framed(replay_page(subject))
    return bundle


def _framed(page: bytes) -> str:
    return (
        '<iframe sandbox="allow-scripts allow-downloads" title="mtd_abm" '
        'style="width: 100%; height: 720px; border: 1px solid #d5dbe1; background: white" '
        f'srcdoc="{html.escape(page.decode())}"></iframe>'
    )
