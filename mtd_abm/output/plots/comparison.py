"""Figures that compare the cases of a study."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator

from mtd_abm.core.arrays import Floats
from mtd_abm.evaluation import Figure
from mtd_abm.evaluation.pool import Curve
from mtd_abm.output.plots.canvas import PALETTE, Picture, series_colour, styled
from mtd_abm.output.plots.evaluation import draw_curve, levels_off

Series = Sequence[tuple[Any, Figure | None]]
"""Positions along an axis, and the figure at each."""
MARKERS = "osD^vP<X"


def as_percent(axes: Axes, which: str, points: bool = False) -> None:
    unit = "" if points else "%"
    formatter = FuncFormatter(lambda value, _: f"{round(100 * value, 6):g}{unit}")
    getattr(axes, f"{which}axis").set_major_formatter(formatter)


@styled()
def plot_intervals(
    labels: Sequence[str], panels: Mapping[str, Sequence[Figure | None]], differences: bool = False
) -> Picture:
    """A row for each case and a panel for each figure. Titles that start with Chance are in %."""
    figure = Picture(figsize=(10, 1.1 + 0.3 * len(labels)))
    row_of_axes = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
    for axes, (title, figures) in zip(row_of_axes, panels.items(), strict=True):
        for row, estimate in enumerate(figures):
            if estimate:
                unclear = differences and estimate.low <= 0 <= estimate.high
                colour = PALETTE["muted"] if unclear else series_colour(0)
                axes.hlines(row, estimate.low, estimate.high, color=colour, lw=1.6)
                axes.plot(
                    estimate.value, row, "o", color=colour, mfc="white" if unclear else colour
                )
        if differences:
            axes.axvline(0, color=PALETTE["ink"], lw=0.8)
        if title.startswith("Chance"):
            as_percent(axes, "x", differences)
        axes.set_title(title)
        axes.xaxis.set_major_locator(MaxNLocator(6))
        axes.tick_params(axis="y", length=0, labelcolor=PALETTE["ink"])
        axes.grid()
    row_of_axes[0].set_yticks(range(len(labels)), [_shortened(label) for label in labels])
    row_of_axes[0].set_ylim(len(labels) - 0.5, -0.5)
    return figure


@styled()
def plot_curves(curves: Mapping[str, Curve], hours: Mapping[str, float] | None = None) -> Picture:
    """`hours` gives the length of each one's step, if they all have real units."""
    figure = Picture(figsize=(10, 4.4))
    axes, until = figure.subplots(), max(map(levels_off, curves.values()))
    lines = [
        draw_curve(
            axes,
            curve,
            series_colour(k),
            name,
            0 if hours else until,
            hours[name] if hours else None,
        )
        for k, (name, curve) in enumerate(curves.items())
    ]
    axes.set_title("Chance of detection so far")
    figure.key(lines)
    return figure


def draw_series(axes: Axes, series: Series, number: int, label: str, **style: Any) -> Artist:
    points = sorted((x, estimate) for x, estimate in series if estimate)
    xs, figures = [x for x, _ in points], [estimate for _, estimate in points]
    colour = series_colour(number)
    axes.vlines(
        xs,
        [estimate.low for estimate in figures],
        [estimate.high for estimate in figures],
        color=colour,
        lw=1,
        alpha=0.7,
    )
    marks: dict[str, Any] = {
        "marker": MARKERS[number % len(MARKERS)],
        "ms": 4.5,
        "lw": 1.5,
        "color": colour,
    }
    axes.grid(True)
    return axes.plot(xs, [estimate.value for estimate in figures], label=label, **marks | style)[0]


@styled()
def plot_trends(
    across: str, panels: Mapping[str, Mapping[str, Series]], joined: bool, same_scale: bool = False
) -> Picture:
    """A panel for each figure against one varied number, with a line for each group of cases."""
    figure = Picture(figsize=(10, 3.9))
    lines: list[Artist] = []
    row_of_axes = figure.subplots(1, len(panels), sharey=same_scale, squeeze=False)[0]
    for axes, (title, groups) in zip(row_of_axes, panels.items(), strict=True):
        lines = [
            draw_series(axes, series, number, name, ls="-" if joined else "")
            for number, (name, series) in enumerate(groups.items())
        ]
        axes.set(title=title, xlabel=across)
        if title.startswith("Chance"):
            as_percent(axes, "y")
    figure.key(lines if len(lines) > 1 else [])
    return figure


def _shortened(label: str) -> str:
    return label if len(label) <= 44 else f"{label[:22]}…{label[-21:]}"


@styled()
def plot_distributions(times: Mapping[str, Floats]) -> Picture:
    """Samples of detection times: cumulative shares, a box plot, and a histogram of each."""
    figure = Picture(figsize=(10, 6.2))
    top, bottom = figure.subfigures(2, 1, squeeze=False, height_ratios=[3, 2])[:, 0]
    (cumulative, boxes), histograms = (
        top.subplots(1, 2),
        bottom.subplots(1, len(times), sharex=True, sharey=True),
    )
    bins = np.arange(0.5, max(sample.max() for sample in times.values()) + 1).tolist()
    for number, ((name, sample), axes) in enumerate(zip(times.items(), histograms, strict=True)):
        colour = series_colour(number)
        cumulative.ecdf(sample, color=colour, label=name)
        style = {"color": colour}
        boxes.boxplot(
            sample,
            positions=[number],
            widths=0.5,
            tick_labels=[name],
            boxprops=style,
            medianprops=style,
            flierprops={"markersize": 3, "markeredgecolor": colour},
        )
        axes.hist(sample, bins, color=colour, histtype="stepfilled")
        axes.set(title=name, xlabel="step of detection")
    cumulative.set(title="Share of episodes ended", xlabel="step", xlim=(0, None))
    cumulative.legend(loc="lower right")
    boxes.set(title="Step of detection")
    histograms[0].set(ylabel="episodes", xlim=(0, None))
    return figure
