"""Drawing on a map: land, hazards, ports, clouds of probability and tracks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, Patch
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from mtd_abm.core.arrays import Bools, Floats
from mtd_abm.engine import Record
from mtd_abm.environment.geo import Geo
from mtd_abm.environment.places import Point
from mtd_abm.environment.shapes import Hazard, Shape
from mtd_abm.output.plots.canvas import HALO, PALETTE
from mtd_abm.output.plots.graticule import draw_graticule, draw_scale
from mtd_abm.scenario import Scenario


@dataclass(frozen=True)
class Chart:
    water: Bools
    cost: Floats
    ports: Mapping[str, Point]
    nodes: Mapping[str, Point]
    storms: Sequence[Hazard]
    """The hazards that move, or come and go."""
    steps: int
    geo: Geo | None
    barred: Sequence[Shape] = ()
    """The areas that any searcher keeps out of."""

    @classmethod
    def of(cls, shown: Scenario | Record) -> "Chart":
        if isinstance(shown, Record):
            storms = map(Hazard.model_validate, shown.scenario["world"]["hazards"])
            changing = [storm for storm in storms if storm.changes]
            barred = list(map(Shape.model_validate, shown.barred))
            return cls(
                shown.water,
                shown.cost,
                shown.ports,
                shown.posts,
                changing,
                shown.steps,
                shown.geo,
                barred,
            )
        world, posts = (
            shown.world,
            {name: node.cell for name, node in shown.compiled.commands.items() if node.cell},
        )
        return cls(
            world.water,
            world.cost,
            world.port_points,
            posts,
            world.changing,
            world.horizon,
            world.geo,
            [area for searcher in shown.settings.searchers.values() for area in searcher.keeps_out],
        )

    @property
    def is_line(self) -> bool:
        return 1 in self.water.shape

    def at(self, step: int) -> str:
        return self.geo.clock(step) if self.geo else f"step {step}"

    def height_for(self, width: float, least: float = 1.6, most: float = 7.0) -> float:
        """The height, in inches, of this map at a given width."""
        return min(max(width * self.water.shape[1] / self.water.shape[0], least), most)

    def draw(self, axes: Axes, step: int | None = None, small: bool = False) -> list[Artist]:
        """Draw the map, at one step or over them all, and return what it adds to a legend."""
        width, height = self.water.shape
        axes.set(facecolor=PALETTE["water"], aspect="auto" if self.is_line else "equal")
        axes.spines[:].set(visible=True, color=PALETTE["rule"])
        for axis, length in ((axes.xaxis, width), (axes.yaxis, height)):
            axis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
            if small or length == 1:
                axis.set_ticks([])
        if self.geo and not small and not self.is_line:
            draw_scale(axes, self.geo.miles, width)
            if self.geo.centre:
                draw_graticule(axes, self.geo)
        handles: list[Artist] = []
        hazardous = (self.cost != 1) & self.water
        if hazardous.any():
            severity = np.abs(np.log(self.cost)) * hazardous
            wash(axes, hazardous * (0.1 + 0.14 * severity / severity.max()), PALETTE["hazard"])
            _outline(axes, hazardous, PALETTE["hazard"], faint=True)
            handles.append(Patch(color=PALETTE["hazard"], alpha=0.25, label="hazard"))
        handles += self._draw_storms(axes, step)
        if self.barred:
            closed = np.any([area.covers((width, height)) for area in self.barred], axis=0)
            wash(axes, 0.07 * closed, PALETTE["escape"])
            _outline(axes, closed, PALETTE["escape"], faint=True)
            handles.append(Patch(color=PALETTE["escape"], alpha=0.15, label="closed to searchers"))
        if not self.water.all():
            wash(axes, 1.0 * ~self.water, PALETTE["land"], zorder=1.6)
            _outline(axes, ~self.water, PALETTE["coast"])
            handles.append(Patch(color=PALETTE["land"], label="land"))
        for name, (x, y) in self.ports.items():
            size = 3.5 if small else 7
            axes.plot(x, y, "s", ms=size, mfc="white", mec=PALETTE["ink"], zorder=5, clip_on=False)
            if not small:
                self._name(axes, name, x, y)
        for name, (x, y) in {} if small else self.nodes.items():
            axes.plot(x, y, "^", ms=8, color=PALETTE["ink"], mec="white", zorder=5, clip_on=False)
            self._name(axes, name, x, y, below=True)
        axes.set(xlim=(-0.5, width - 0.5), ylim=(-0.5, height - 0.5), autoscale_on=False)
        return handles

    def _draw_storms(self, axes: Axes, step: int | None) -> list[Artist]:
        """Each where it is at the step, or else at a few steps, which are written on it."""
        size = self.water.shape[0], self.water.shape[1]
        for storm in self.storms:
            first, last = storm.during or (0, self.steps)
            moments = np.linspace(first, min(last, self.steps), 4 if storm.velocity else 1).round()
            for moment in np.unique(moments.astype(int)).tolist() if step is None else [step]:
                shift = storm.shift_at(moment)
                if shift is None or not (covered := storm.shifted(size, shift)).any():
                    continue
                wash(axes, covered * (0.1 if step is None else 0.24), PALETTE["hazard"])
                _outline(axes, covered, PALETTE["hazard"], faint=True)
                if step is None:
                    text = (
                        self.at(moment)
                        if storm.velocity
                        else f"{self.at(first)} to {self.at(last)}"
                    )
                    x, y = np.argwhere(covered).mean(axis=0)
                    axes.text(
                        x,
                        y,
                        text,
                        size=8,
                        color=PALETTE["hazard"],
                        ha="center",
                        va="center",
                        zorder=2,
                        clip_on=True,
                    )
        return [Patch(color=PALETTE["hazard"], alpha=0.15, label="passing hazard")] * bool(
            self.storms
        )

    def _name(self, axes: Axes, name: str, x: float, y: float, below: bool = False) -> None:
        across, up = np.divide((x + 0.5, y + 0.5), self.water.shape)
        below = up > (0.07 if below else 0.93)
        side, nudge = (
            ("left", -4) if across < 0.1 else ("right", 4) if across > 0.9 else ("center", 0)
        )
        axes.annotate(
            name[:30],
            (x, y),
            (nudge, -9 if below else 8),
            textcoords="offset points",
            ha=side,
            va="top" if below else "bottom",
            weight="bold",
            path_effects=HALO,
            zorder=8,
        ).set_in_layout(False)


def wash(
    axes: Axes, opacity: NDArray[np.floating], colour: str, block: int = 1, zorder: float = 1
) -> None:
    """Lay one colour over the map, with an opacity for each block of cells [x, y]."""
    image = np.empty((*opacity.T.shape, 4), np.float32)
    image[..., :3], image[..., 3] = to_rgb(colour), opacity.T
    extent = (-0.5, opacity.shape[0] * block - 0.5, -0.5, opacity.shape[1] * block - 0.5)
    aspect = axes.get_aspect()
    axes.imshow(image, origin="lower", extent=extent, zorder=zorder, aspect=aspect)


def cloud(
    axes: Axes, chances: NDArray[np.floating], colour: str, block: int = 1, opacity: float = 0.8
) -> None:
    """Probability as depth of colour. The more of the map it covers, the paler it is drawn."""
    if (highest := float(chances.max())) > 0:
        depth = (chances.astype(float) / highest) ** 0.6
        wash(axes, depth * opacity * (1 - 0.6 * depth.mean()), colour, block, zorder=1.5)


def track(
    axes: Axes, points: Sequence[Point], colour: str, name: str, jumps: bool = False
) -> Line2D:
    """A path from a hollow start. A searcher that jumps leaves only dots where it looked."""
    x, y = np.transpose(points)
    if jumps:
        return axes.plot(x[1:], y[1:], "o", ms=4, color=colour, alpha=0.7, label=name, zorder=4)[0]
    axes.plot(x[0], y[0], "o", ms=7, mfc="white", mec=colour, mew=1.8, zorder=6, clip_on=False)
    return axes.plot(x, y, color=colour, lw=1.8, label=name, path_effects=HALO, zorder=4)[0]


def sensor_ring(axes: Axes, centre: Point, radius: float, colour: str) -> None:
    axes.add_patch(Circle(centre, radius, fill=False, edgecolor=colour, lw=1.1, zorder=4.5))


def _outline(axes: Axes, inside: Bools, colour: str, faint: bool = False) -> None:
    """Trace the edges of cells, not a smoothed line: those edges are what agents meet."""
    if min(inside.shape) == 1:
        return
    pieces = []
    for cells, order in ((inside, 1), (inside.T, -1)):
        across, along = np.nonzero(cells[1:] != cells[:-1])
        gap = np.full(len(along), np.nan)
        ends = np.array([[across + 0.5, across + 0.5, gap], [along - 0.5, along + 0.5, gap]])
        pieces.append(ends.transpose(0, 2, 1).reshape(2, -1)[::order])
    if (points := np.hstack(pieces)).shape[1] < 150_000:  # more would hide the map in ink
        axes.plot(*points, color=colour, lw=0.8, alpha=0.5 if faint else 1, zorder=1.7)
