"""Latitude, longitude and a scale, for a real map."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from mtd_abm.core.arrays import Floats
from mtd_abm.environment.geo import Geo, wrapped
from mtd_abm.output.plots.canvas import HALO, PALETTE

_MINUTES = (0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 20, 30, 60, 120, 300, 600, 1200, 1800, 3600)
_MOST_LINES = 6


def draw_graticule(axes: Axes, geo: Geo) -> None:
    x, y = (np.linspace(-0.5, length - 0.5, 41) for length in geo.size)
    lat, lon = geo.lat_lon(*np.meshgrid(x, y))
    lon = geo.unwrapped(lon)
    for axis, along, values, edge, sides in (
        (axes.xaxis, x, lon, lon[0], "EW"),
        (axes.yaxis, y, lat, lat[:, 0], "NS"),
    ):
        levels = _round_angles(values)
        axes.contour(
            x,
            y,
            values,
            levels,
            colors=PALETTE["muted"],
            linewidths=0.4,
            linestyles="-",
            alpha=0.35,
            zorder=1.8,
        )
        shown = levels[(levels >= edge.min()) & (levels <= edge.max())]
        axis.set_ticks(np.interp(shown, edge, along), [_angle(tick, sides) for tick in shown])


def draw_scale(axes: Axes, cell_miles: float, width: int) -> None:
    miles = max(MaxNLocator(1, steps=[1, 2, 5, 10]).tick_values(0, cell_miles * width / 12))
    right, share = 0.97, miles / cell_miles / width
    style = {
        "transform": axes.transAxes,
        "color": PALETTE["ink"],
        "path_effects": HALO,
        "zorder": 9,
    }
    axes.plot([right - share, right], [0.03, 0.03], "|-", lw=1.4, ms=6, **style)
    axes.text(
        right - share / 2, 0.04, f"{miles:g} nmi", size=8.5, ha="center", va="bottom", **style
    )


def _round_angles(values: Floats) -> Floats:
    low, high = 60 * values.min(), 60 * values.max()
    every = next(
        (minutes for minutes in _MINUTES if (high - low) / minutes <= _MOST_LINES), _MINUTES[-1]
    )
    return np.arange(np.ceil(low / every), np.floor(high / every) + 1) * every / 60


def _angle(angle: float, sides: str) -> str:
    angle = float(wrapped(angle))
    whole, minutes = divmod(round(abs(angle) * 60, 3), 60)
    return (
        f"{whole:.0f}°"
        + f"{minutes:02g}'" * bool(minutes)
        + sides[angle < 0] * (abs(angle) % 180 > 1e-9)
    )
