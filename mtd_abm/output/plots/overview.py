"""A scenario before it runs: the map, the searchers' starts, and the targets' expected routes."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.lines import Line2D
from matplotlib.patches import Patch as Swatch

from mtd_abm.behaviours import Pattern, Waypoints
from mtd_abm.behaviours.arbitration import rehearsed
from mtd_abm.core.arrays import Floats
from mtd_abm.environment.patch import Patch
from mtd_abm.motion import Dynamics, Ensemble
from mtd_abm.output.plots.canvas import PALETTE, Picture, series_colour, styled
from mtd_abm.output.plots.chart import Chart, cloud, sensor_ring
from mtd_abm.scenario import Scenario

_MOST_WORK = 5e8
"""States times steps. A long walk on a large map is drawn from its first steps only."""


@styled()
def plot_scenario(scenario: Scenario) -> Picture:
    chart = Chart.of(scenario)
    figure = Picture(figsize=(10, chart.height_for(9.4) + 1.6))
    figure.head(scenario.name, scenario.settings.description)
    axes = figure.subplots()
    handles: list[Artist] = []

    for spec in scenario.compiled.targets.values():
        cloud(axes, traffic(spec.pattern, scenario.settings.steps), PALETTE["target"], opacity=0.5)
    handles.append(Swatch(color=PALETTE["target"], alpha=0.3, label="pattern of life"))
    for number, (name, searcher) in enumerate(scenario.compiled.searchers.items()):
        colour, policy = series_colour(number), searcher.settings.policy
        for start in searcher.starts if searcher.settings.start is not None else ():
            axes.plot(*start.point, "o", color=colour, mec="white", ms=8, zorder=6, clip_on=False)
            if not chart.is_line:
                sensor_ring(axes, start.point, searcher.footprint.half_range(), colour)
        if isinstance(policy, Pattern):
            looks = rehearsed(
                searcher.first_view(name, searcher.starts[0].point, scenario.settings.steps)
            )
            points = [point for look in looks for point in look.course.points]
            axes.plot(*np.transpose(points), ":", color=colour, lw=1.2, zorder=4)
        if isinstance(policy, Waypoints):
            cells = [searcher.kinematics.world.point_of(point) for point in policy.points]
            axes.plot(*np.transpose(cells + cells[: policy.loop]), ".:", color=colour, zorder=4)
        handles.append(
            Line2D([], [], marker="o", ls="", color=colour, label=f"{name} ({policy.name})")
        )
    figure.key([*handles, *chart.draw(axes)])
    return figure


def traffic(dynamics: Dynamics, steps: int) -> Floats:
    time = Patch(0, 0, np.zeros(dynamics.world.size))
    if isinstance(dynamics, Ensemble):
        dynamics = dynamics.unseen_by_anyone()
    else:
        steps = min(steps, int(_MOST_WORK / len(dynamics)) + 1)
    dynamics.add_forecast(dynamics.start(), time, 1, steps)
    return np.minimum(time.values, typical_peak(time.values))


def typical_peak(time: Floats) -> float:
    """A top for the colour scale that ports, where all routes meet, don't use up."""
    busy = time[time > 1e-3 * time.max()]
    return float(np.quantile(busy, 0.97)) if busy.size else 1.0
