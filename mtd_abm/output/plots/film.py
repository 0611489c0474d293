"""An episode at one step, and as a film of such pictures."""

from pathlib import Path

import numpy as np
from matplotlib.animation import FFMpegWriter, PillowWriter
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from mtd_abm.core.errors import InputError
from mtd_abm.core.progress import Progress
from mtd_abm.engine import Record
from mtd_abm.output.plots.canvas import Picture, styled
from mtd_abm.output.plots.chart import Chart
from mtd_abm.output.plots.episode import Viewpoint, draw_episode, draw_line_episode

_MOST_FRAMES = 120
_FRAMES_A_SECOND = 8


@styled()
def plot_moment(record: Record, step: int, belief: str | None, truth: bool) -> Picture:
    chart = Chart.of(record)
    # Whole inches give a film the even number of pixels that its codec needs.
    figure = Picture(figsize=(10, 6 if chart.is_line else round(chart.height_for(9.4, 3) + 1.7)))
    title = (
        record.story() if truth and step == record.steps else f"{record.name}, {record.when(step)}"
    )
    figure.head(title, record.scenario["description"])
    figure.key(_draw(figure.subplots(), record, Viewpoint(step, belief, truth)))
    return figure


@styled()
def save_film(
    record: Record,
    path: Path,
    last: int,
    belief: str | None,
    truth: bool,
    progress: Progress,
) -> None:
    if path.suffix.lower() == ".mp4" and not FFMpegWriter.isAvailable():
        raise InputError(
            "an MP4 needs the program ffmpeg, which wasn't found; a .gif needs nothing"
        )
    writer = (FFMpegWriter if path.suffix.lower() == ".mp4" else PillowWriter)(fps=_FRAMES_A_SECOND)
    figure = plot_moment(record, last, belief, truth)
    ending, (axes, *_) = figure.texts[0].get_text(), figure.axes
    figure.draw_without_rendering()
    figure.set_layout_engine("none")  # or the map would shift from frame to frame
    steps = np.unique(
        np.linspace(0, last, min(last + 1, _MOST_FRAMES)).round().astype(int)
    ).tolist()
    with writer.saving(figure, str(path), dpi=80 if path.suffix.lower() == ".gif" else 120):
        for number, step in enumerate(steps, 1):
            axes.clear()
            _draw(axes, record, Viewpoint(step, belief, truth), again=True)
            figure.texts[0].set_text(
                ending if step == last else f"{record.name}, {record.when(step)}"
            )
            for _ in range(2 * _FRAMES_A_SECOND if step == last else 1):
                writer.grab_frame()
            progress(number, len(steps))


def _draw(axes: Axes, record: Record, viewpoint: Viewpoint, again: bool = False) -> list[Artist]:
    if 1 in record.water.shape:
        return draw_line_episode(axes, record, viewpoint, with_scale=not again)
    return draw_episode(axes, record, viewpoint)
