"""Saving an episode or a plan in the form that a file's name asks for."""

import os
from pathlib import Path

from mtd_abm.core.errors import InputError, unknown
from mtd_abm.core.progress import Progress, unwatched
from mtd_abm.core.saving import saving
from mtd_abm.engine import Record, SearchModel
from mtd_abm.engine.recorder import record
from mtd_abm.evaluation.recommendation import Recommendation
from mtd_abm.output.exports.beliefs import save_beliefs
from mtd_abm.output.exports.gpx import as_gpx
from mtd_abm.output.exports.tracks import Tracks
from mtd_abm.output.plots import plot
from mtd_abm.output.plots.film import plot_moment, save_film
from mtd_abm.output.web.page import replay_page

_PICTURES, _FILMS = (".png", ".svg", ".pdf"), (".gif", ".mp4")
_TRACKS = {".csv": Tracks.csv, ".geojson": Tracks.geojson, ".gpx": as_gpx}
_FORMS = (".html", *_PICTURES, *_FILMS, *_TRACKS, ".nc")


def export(
    subject: Record | SearchModel | Recommendation,
    path: str | Path,
    *,
    step: int | None = None,
    belief: str | None = None,
    truth: bool = True,
    overwrite: bool = False,
    progress: Progress = unwatched,
) -> None:
    """Save a page, a picture, a film, tracks or beliefs. The file appears whole, or not at all.

    Args:
        subject: A record, a model that you have stepped, or a plan.
        path: Its suffix chooses the form, such as .html, .png, .gif, .csv, .gpx or .nc.
        step: For an episode's picture, the step to show; for its film, the last.
        belief: Whose belief those show, in place of the searchers'.
        truth: Whether they show the other side.
        overwrite: Whether to replace a file that is there.
        progress: Is told a film's frames that are done, and how many there are.
    """
    path, subject = Path(path), record(subject) if isinstance(subject, SearchModel) else subject
    form, whole = path.suffix.lower(), step is None and belief is None and truth
    forms = _FORMS if isinstance(subject, Record) else (*_PICTURES, *_TRACKS)
    if form not in forms:
        raise InputError(f"{path}: {unknown('kind of file', form, forms)}")
    if not whole:
        _check_viewpoint(subject, form, step, belief)
    if not overwrite and os.path.lexists(path):
        raise InputError(f"{path} already exists")
    with saving(path) as (draft,):
        if form in _TRACKS:
            draft.write_bytes(_TRACKS[form](Tracks.of(subject)))
        elif not isinstance(subject, Record) or (whole and form in _PICTURES):
            plot(subject).savefig(draft)
        elif form == ".html":
            draft.write_bytes(replay_page(subject))
        elif form == ".nc":
            save_beliefs(subject, draft)
        else:
            last = subject.steps if step is None else step
            if form in _FILMS:
                save_film(subject, draft, last, belief, truth, progress)
            else:
                plot_moment(subject, last, belief, truth).savefig(draft)


def _check_viewpoint(
    subject: Record | Recommendation, form: str, step: int | None, belief: str | None
) -> None:
    if not isinstance(subject, Record) or form not in (*_PICTURES, *_FILMS):
        raise InputError(
            "a step, a belief or hiding the truth is only for an episode's picture or film"
        )
    if step is not None and not 0 <= step <= subject.steps:
        raise InputError(f"there is no step {step}; this episode runs from 0 to {subject.steps}")
    if belief is not None and belief not in (
        holders := [history.holder for history in subject.beliefs]
    ):
        raise InputError(unknown("agent with a belief", belief, holders))
