"""Saving an episode in the form that a file's name asks for."""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path

from mtd_abm.core.errors import InputError, unknown
from mtd_abm.plots.episode import plot_episode
from mtd_abm.plots.film import plot_moment, save_film
from mtd_abm.simulation import Record
from mtd_abm.web.page import replay_page

FORMS = (".html", ".png", ".svg", ".pdf", ".gif", ".mp4")


def export(
    record: Record,
    path: str | Path,
    *,
    step: int | None = None,
    belief: str | None = None,
    truth: bool = True,
    overwrite: bool = False,
    progress: Callable[[int, int], None] | None = None,
) -> None:
    """Save the replay page, a picture or a film. The file appears whole, or not at all.

    A picture shows one `step`, and a film ends there. Both show the `belief` of one agent, or by
    default the searchers'. Without the `truth`, they leave out the other side.
    """
    path = Path(path)
    form, whole = path.suffix.lower(), step is None and belief is None and truth
    if form not in FORMS:
        raise InputError(f"{path}: {unknown('kind of file', form, FORMS)}")
    if form == ".html" and not whole:
        raise InputError("a page holds every step and belief, and the truth; choose them in it")
    if step is not None and not 0 <= step <= record.steps:
        raise InputError(f"there is no step {step}; this episode runs from 0 to {record.steps}")
    if belief is not None and belief not in (holders := [it.holder for it in record.beliefs]):
        raise InputError(unknown("agent with a belief", belief, holders))
    if not overwrite and os.path.lexists(path):
        raise InputError(f"{path} already exists")
    step = record.steps if step is None else step
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".saving-") as folder:
        draft = Path(folder) / f"episode{form}"
        if form == ".html":
            draft.write_bytes(replay_page(record))
        elif form in (".gif", ".mp4"):
            save_film(record, draft, step, belief, truth, progress)
        else:
            (plot_episode(record) if whole else plot_moment(record, step, belief, truth)).savefig(
                draft
            )
        draft.replace(path)
