"""An evaluation: where undetected targets get through, and when and where detection happens."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import MaxNLocator, PercentFormatter

from mtd_abm.evaluation import Evaluation
from mtd_abm.evaluation.pool import Curve
from mtd_abm.output.plots.canvas import PALETTE, Picture, series_colour, styled
from mtd_abm.output.plots.chart import Chart, sensor_ring, track
from mtd_abm.output.plots.overview import typical_peak

_MOST_BARS = 12
_MOST_PLANS = 6


@styled()
def plot_evaluation(result: Evaluation) -> Picture:
    chart = Chart.of(result.scenario)
    height = chart.height_for(7.0, least=3.4, most=6)
    figure = Picture(figsize=(11.5, height + 1.9))
    value, low, high = result.p_detect
    interval = "" if result.method == "exact" else f" ({low:.1%} to {high:.1%})"
    timing = f", on average at step {time.value:.1f}" if (time := result.time_to_detect) else ""
    geo = chart.geo
    if time and geo:
        timing = f", on average after {geo.clock(time.value)}"
    if stop := result.figures.get("p_intercept"):
        timing = f", and {stop.value:.1%} of interception ({stop.low:.1%} to {stop.high:.1%})"
    figure.head(
        f"{value:.1%} chance of detection{interval}{timing}",
        f"{result.scenario.name} ({result.how}). {result.scenario.settings.description}",
    )
    bars = [
        measure
        for measure in result.measures
        if measure.path[::3] == ("by_destination", "p_detect")
    ]
    panels = figure.subplot_mosaic(
        [["map", "curve"], ["map", "bars" if bars else "curve"]], width_ratios=[7.6, 3.2]
    )
    figure.key(_draw_escapes(panels["map"], chart, result))
    draw_curve(panels["curve"], result.curve, series_colour(0), hours=geo.hours if geo else None)
    panels["curve"].set_title("Detected so far")
    if bars:
        _draw_destinations(panels["bars"], result, [measure.path for measure in bars[:_MOST_BARS]])
    return figure


def _draw_escapes(axes: Axes, chart: Chart, result: Evaluation) -> list[Artist]:
    handles: list[Artist] = []
    outcome = "intercepted" if "p_intercept" in result.figures else "detected"
    escapes, title = result.escapes, f"Where targets get through that are never {outcome}"
    if escapes is None:
        title = "The map"
    elif escapes.sum() < 1e-6:
        title = f"Every target is {outcome}"
    else:
        shades = LinearSegmentedColormap.from_list(
            "escapes", [PALETTE["water"], "#d9a3c3", PALETTE["escape"]]
        )
        escapes, unit = (
            (escapes * chart.geo.step / 60, "minutes") if chart.geo else (escapes, "steps")
        )
        image = axes.imshow(escapes.T, shades, vmin=0, vmax=typical_peak(escapes), origin="lower")
        label = f"mean {unit} spent in the cell, never {outcome}"
        axes.figure.colorbar(image, ax=axes, label=label, shrink=0.8, pad=0.015, extend="max")
    axes.set_title(title)
    plans = sorted(result.plans, key=lambda plan: -plan.chance)[:_MOST_PLANS]
    for number, (name, spec) in enumerate(result.scenario.compiled.searchers.items()):
        colour, jumps = series_colour(number), spec.settings.speed == "any"
        paths = [[(x, y) for _, x, y in plan.paths[name]] for plan in plans]
        label = f"{name}, while nothing is found" if paths else f"{name}'s start"
        if not paths and not jumps:
            paths = [[start.point] for start in spec.starts]
        lines = [track(axes, path, colour, label, jumps) for path in paths]
        handles += lines[:1]
        if paths and len(set(paths[0])) == 1 and not chart.is_line:
            sensor_ring(axes, paths[0][0], spec.footprint.half_range(), colour)
    return handles + chart.draw(axes)


def levels_off(curve: Curve) -> int:
    nearly = int(np.searchsorted(curve.value, 0.995 * curve.value[-1]) * 1.1) + 2
    return min(nearly, len(curve.value)) if curve.value[-1] else len(curve.value)


def draw_curve(
    axes: Axes,
    curve: Curve,
    colour: str,
    label: str = "",
    until: int = 0,
    hours: float | None = None,
) -> Artist:
    """The chance of detection so far, by default until it has all but stopped rising."""
    until = until or levels_off(curve)
    value, low, high = (
        np.pad(np.append(0, series), (0, until), "edge")[: until + 1] for series in curve
    )
    steps = np.arange(len(value)) * (hours or 1)
    axes.fill_between(steps, low, high, step="post", color=colour, alpha=0.18, lw=0)
    (line,) = axes.step(steps, value, where="post", color=colour, lw=1.8, label=label)
    axes.set(xlabel="hours" if hours else "step", ylim=(0, 1.02))
    axes.margins(x=0)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=not hours))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y")
    return line


def _draw_destinations(axes: Axes, result: Evaluation, paths: list[tuple[str, ...]]) -> None:
    several = len(result.scenario.compiled.targets) > 1
    for row, (_, target, port, _) in enumerate(paths):
        if figure := result.by_destination(target)[port]:
            axes.barh(row, figure.value, 0.6, color=series_colour(0))
            axes.hlines(row, figure.low, figure.high, color=PALETTE["ink"])
            axes.text(figure.high + 0.02, row, f"{figure.value:.0%}", va="center", size=9)
    names = [(f"{target} to {port}" if several else port)[:24] for _, target, port, _ in paths]
    axes.set_yticks(range(len(paths)), names)
    axes.set(title="Detected, by true destination", xlim=(0, 1.15), xticks=[0, 0.5, 1])
    axes.set_ylim(max(len(paths), 2) - 0.4, -0.6)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
