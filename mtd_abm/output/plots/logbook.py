"""What `learn` learned: the trips on a map, how long they took, and when they left."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from mtd_abm.core.words import counted
from mtd_abm.environment.geo import Geo, Region, wrapped
from mtd_abm.motion.ais.logbook import Logbook
from mtd_abm.output.plots.canvas import PALETTE, Picture, series_colour, styled
from mtd_abm.output.plots.chart import Chart

_COLOURED, _CELLS = 7, 400


def region_round(logbook: Logbook) -> Region:
    """A box that holds every trip, with a margin."""
    _, lat, lon = np.concatenate([trip.fixes for trip in logbook.trips]).T
    lon = lon[0] + wrapped(lon - lon[0])
    margin = 0.08 * max(np.ptp(lat), np.ptp(lon), 0.01)
    west, east = (
        round(float(wrapped(edge)), 3) for edge in (lon.min() - margin, lon.max() + margin)
    )
    south, north = max(lat.min() - margin, -90), min(lat.max() + margin, 90)
    return Region(west=west, south=round(south, 3), east=east, north=round(north, 3))


@styled()
def plot_logbook(logbook: Logbook) -> Picture:
    geo = Geo.over(region := region_round(logbook), 1.0, 1.0)
    geo = Geo.over(region, max(geo.size) / _CELLS, 1.0)
    ports = {name: geo.point_of(fix) for name, fix in logbook.ports.items()}
    chart = Chart(np.ones(geo.size, bool), np.ones(geo.size), ports, {}, [], 0, geo)
    figure = Picture(figsize=(11.5, chart.height_for(6.6, least=4.5) + 1.9))
    trips = sum(route.count for route in logbook.routes)
    figure.head(
        f"{counted(trips, 'trips')} on {counted(len(logbook.routes), 'routes')}",
        f"Learned from {logbook.rows:,} rows. Land isn't drawn.",
    )
    panels = figure.subplot_mosaic([["map", "minutes"], ["map", "hours"]], width_ratios=[7, 4])
    handles: list[Artist] = []
    for number, route in reversed(list(enumerate(logbook.routes))):
        colour = series_colour(number) if number < _COLOURED else PALETTE["muted"]
        its = logbook.trips_of(route)
        lines = [np.column_stack(geo.point(*np.transpose(trip.fixes)[1:])) for trip in its]
        panels["map"].add_collection(
            LineCollection(
                lines, colors=colour, lw=0.8, alpha=min(0.7, 2 / len(its) ** 0.5), zorder=3
            )
        )
        if number < _COLOURED:
            handles.insert(
                0,
                Line2D(
                    [], [], color=colour, label=f"{route.origin} to {route.to} ({route.count:,})"
                ),
            )
            panels["minutes"].ecdf([trip.seconds / 60 for trip in its], color=colour)
            hours = [trip.departs.hour for trip in its]
            panels["hours"].stairs(
                np.bincount(hours, minlength=24) * route.count / len(its), color=colour, lw=1.4
            )
    chart.draw(panels["map"])
    _label(panels["minutes"], "Share of trips that took at most", "minutes")
    _label(panels["hours"], "Departures in each hour of the day", "hour, UTC")
    panels["hours"].set(xlim=(0, 24), xticks=range(0, 25, 6))
    figure.key(handles)
    return figure


def _label(axes: Axes, title: str, across: str) -> None:
    axes.set(title=title, xlabel=across, xlim=(0, None))
    axes.grid(axis="y")
