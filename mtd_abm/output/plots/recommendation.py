"""A recommended plan, the route that beats it, and the patrol that can't be learned."""

import itertools
import math

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patches import Patch as Swatch

from mtd_abm.environment.places import Point
from mtd_abm.evaluation.recommendation import Recommendation
from mtd_abm.output.plots.canvas import HALO, PALETTE, Picture, series_colour, styled
from mtd_abm.output.plots.chart import Chart, cloud, sensor_ring, track
from mtd_abm.output.plots.overview import traffic
from mtd_abm.planning.adversary import Route
from mtd_abm.planning.member import looks_along

_STEP_MARKS = 5
_MARKS_APART = 0.1
"""As a share of the map."""
_MOST_DRAWN = 30


@styled()
def plot_recommendation(result: Recommendation) -> Picture:
    chart, panels = Chart.of(result.scenario), 1 + bool(result.patrol)
    width = 6.2 if result.patrol else 9.4
    figure = Picture(figsize=(width * panels + 0.8, chart.height_for(width, least=3.5) + 1.9))
    limit = f" No fixed plan can exceed {result.bound:.1%}." if (result.bound or 1) < 0.999 else ""
    rbe = f" rbe would get {result.rbe.value:.1%}." if result.rbe else ""
    figure.head(
        f"These tracks have a {result.p_detect:.1%} chance of detection",
        f"{result.scenario.name}.{limit}{rbe}"
        + " Numbers are steps." * (not chart.is_line and not chart.geo),
    )
    axes = figure.subplots(1, panels, squeeze=False)[0]
    handles = _draw_plan(axes[0], chart, result)
    if result.patrol:
        axes[0].set_title("The fixed plan, and the safest route past it")
        axes[1].set_title(
            f"The patrol: at least {result.patrol.guarantee:.1%} against any route"
            + " found" * (not result.patrol.proved)
        )
        _draw_patrol(axes[1], chart, result)
    figure.key(handles)
    return figure


def _draw_plan(axes: Axes, chart: Chart, result: Recommendation) -> list[Artist]:
    scenario, handles, marked = result.scenario, list[Artist](), list[Point]()
    so_far = result.detections.cumsum()
    # What the searchers do once nothing is left to find would only clutter the picture.
    last = int(np.searchsorted(so_far, 0.999 * so_far[-1])) + 1 if so_far[-1] else len(so_far)
    for number, (name, points) in enumerate(result.positions.items()):
        colour, spec = series_colour(number), scenario.compiled.searchers[name]
        points = _shown(chart, points[: last + 1])
        path = (
            points
            if chart.is_line
            else [(x, y) for step, x, y in result.paths[name] if step <= last]
        )
        handles.append(track(axes, path, colour, name, spec.settings.speed == "any"))
        if not chart.is_line:
            sensor_ring(axes, points[-1], spec.footprint.half_range(), colour)
            _mark_times(axes, chart, points, colour, marked)
    for name, (chance, route, _) in result.worst_cases.items():
        label = f"{name}, knowing the plan: {chance:.1%}"
        handles.append(track(axes, _of_route(chart, route), PALETTE["escape"], label))
        handles[-1].set(linestyle="--")
    if not chart.is_line:
        for dynamics in result.motions.values():
            cloud(axes, traffic(dynamics, scenario.settings.steps), PALETTE["target"], opacity=0.3)
        handles.append(Swatch(color=PALETTE["target"], alpha=0.2, label="where the target may be"))
    return handles + _finish(axes, chart, last)


def _mark_times(
    axes: Axes, chart: Chart, points: list[Point], colour: str, marked: list[Point]
) -> None:
    """A few times along a track, leaving out any that would crowd those already `marked`."""
    if len(set(points)) == 1:
        return
    for step in np.linspace(len(points) - 1, 0, _STEP_MARKS, False, dtype=int)[::-1]:
        point = points[step]
        if any(math.dist(point, mark) < _MARKS_APART * max(chart.water.shape) for mark in marked):
            continue
        marked.append(point)
        axes.plot(*point, "o", ms=4, color=colour, zorder=6)
        axes.annotate(
            chart.geo.clock(step) if chart.geo else str(step),
            point,
            (4, -11),
            textcoords="offset points",
            size=8.5,
            color=colour,
            path_effects=HALO,
            zorder=7,
        )


def _draw_patrol(axes: Axes, chart: Chart, result: Recommendation) -> None:
    assert result.patrol
    steps, names = range(1, result.scenario.settings.steps + 1), list(result.positions)
    for chance, plan in result.patrol.plans[:_MOST_DRAWN]:
        for member, goals in zip(result.members, plan, strict=True):
            looks = looks_along(member, member.start, goals, steps)
            turns = (look.course.points[-1 if chart.is_line else 0 :] for look in looks)
            points = _shown(chart, [member.start, *itertools.chain(*turns)])
            colour = series_colour(names.index(member.name))
            jumps = result.scenario.settings.searchers[member.name].speed == "any"
            style = "o" if jumps else "-"
            axes.plot(
                *np.transpose(points[jumps:]),
                style,
                color=colour,
                alpha=0.7,
                lw=0.6 + 7 * chance,
                zorder=4,
            )
    for number, (name, points) in enumerate(result.positions.items()):
        if all(member.name != name for member in result.members):
            track(axes, _shown(chart, points), series_colour(number), name)
    for chance, route in result.patrol.routes[:_MOST_DRAWN]:
        points = _of_route(chart, route)
        axes.plot(
            *np.transpose(points),
            color=PALETTE["escape"],
            alpha=0.35,
            lw=0.5 + 7 * chance,
            zorder=3,
        )
    _finish(axes, chart, len(steps))


def _of_route(chart: Chart, route: Route) -> list[Point]:
    return _shown(chart, list(route.track)) if chart.is_line else [(x, y) for _, x, y in route.path]


def _shown(chart: Chart, points: list[Point]) -> list[Point]:
    """A world one cell wide is drawn as place against time."""
    return [(step, max(point)) for step, point in enumerate(points)] if chart.is_line else points


def _finish(axes: Axes, chart: Chart, last_step: int) -> list[Artist]:
    if not chart.is_line:
        return chart.draw(axes)
    axes.set(
        xlabel="step",
        ylabel="cell",
        xlim=(-0.5, last_step + 0.5),
        ylim=(-0.5, chart.water.size - 0.5),
    )
    return []
