"""One episode: tracks, beliefs and the outcome."""

import bisect
import dataclasses
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.patches import Patch as Swatch
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from mtd_abm.engine import Occurrence, Record
from mtd_abm.output.plots.canvas import PALETTE, Picture, series_colour, styled
from mtd_abm.output.plots.chart import Chart, cloud, sensor_ring, track

_SNAPSHOTS = 4
_MOST_BELIEFS = 4
_MARKS = {
    "detected": {"marker": "*", "ms": 19, "mfc": "#f0e442", "label": "detected"},
    "arrived": {"marker": "X", "ms": 12, "mfc": PALETTE["escape"], "label": "arrived"},
    "false_alarm": {"marker": "v", "ms": 7, "mfc": "white", "label": "false alarm"},
    "intercepted": {"marker": "P", "ms": 13, "mfc": "#009e73", "label": "intercepted"},
    "inspected": {"marker": "o", "ms": 9, "mfc": "white", "label": "decoy inspected"},
}


class Viewpoint(NamedTuple):
    """What a picture shows of an episode."""

    step: int | None = None
    holder: str | None = None
    """Whose belief. By default, the searchers'."""
    truth: bool = True
    """Whether the holder's opponents are drawn."""

    def until(self, record: Record) -> int:
        return record.steps if self.step is None else min(self.step, record.steps)

    def sees(self, record: Record, name: str) -> bool:
        return self.truth or (name in record.targets_side) == (self.holder in record.targets_side)

    def colours(self, record: Record) -> dict[str, str]:
        """Of each agent that is drawn."""
        return {
            name: colour
            for name, colour in _colours(record).items()
            if self.sees(record, name) and record.joined.get(name, 0) <= self.until(record)
        }

    def events(self, record: Record) -> list[Occurrence]:
        """Both sides know when a vessel is stopped. A decoy's arrival is no news."""
        stop = "intercepted" if record.intercepts else "detected"
        return [
            event
            for event in record.events
            if event.step <= self.until(record)
            and (self.truth or event.kind in (stop, "inspected"))
            if event.kind in _MARKS
            if event.kind != "arrived" or event.target in record.scenario["targets"]
        ]


_WHOLE = Viewpoint()


@styled()
def plot_episode(record: Record) -> Picture:
    chart = Chart.of(record)
    if chart.is_line:
        figure = Picture(figsize=(10, 5.6))
        handles = draw_line_episode(figure.subplots(), record)
    else:
        figure, handles = _map_with_snapshots(chart, record)
    about = f"{record.name}, seed {record.seed}" + (f", run {record.run}" if record.run else "")
    figure.head(record.story(), f"{about}. {record.scenario['description']}")
    figure.key(handles)
    return figure


def _map_with_snapshots(chart: Chart, record: Record) -> tuple[Picture, list[Artist]]:
    evenly = np.linspace(0, len(record.frames) - 1, _SNAPSHOTS + 1)[1:]
    frames = np.unique(evenly.round().astype(int))
    heights = [chart.height_for(9.4, most=6.3)]
    if len(frames) > 1 and record.beliefs:
        heights.append(chart.height_for(2.3, 0.6, 2.4))
    figure = Picture(figsize=(10, sum(heights) + 1.3 + 0.4 * len(heights)))
    rows = figure.add_gridspec(len(heights), _SNAPSHOTS, height_ratios=heights)
    handles = draw_episode(figure.add_subplot(rows[0, :]), record)
    for column, frame in enumerate(frames if len(heights) > 1 else ()):
        _draw_snapshot(figure.add_subplot(rows[1, column]), chart, record, frame)
    return figure, handles


def draw_episode(axes: Axes, record: Record, viewpoint: Viewpoint = _WHOLE) -> list[Artist]:
    """The episode on its map, to its end or to a step, with the beliefs as they were then."""
    until, handles = viewpoint.until(record), list[Artist]()
    paths = record.paths
    for name, colour in viewpoint.colours(record).items():
        points = [(x, y) for step, x, y in paths[name] if step <= until]
        handles.append(track(axes, points, colour, name, _jumps(record, name)))
        if name in record.ranges and until in record.steps_present(name):
            sensor_ring(axes, points[-1], record.ranges[name], colour)
        handles[-1].set(linestyle=_line_style(record, name))
        axes.plot(*points[-1], "o", ms=4.5, color=colour, zorder=6)
    frame = bisect.bisect_right(record.frames, until) - 1
    handles += _draw_beliefs(axes, record, frame, viewpoint.holder)
    handles += _mark_events(
        axes, [(event.kind, event.timed[1:]) for event in viewpoint.events(record)]
    )
    nodes = {name: at for name, at in record.posts.items() if viewpoint.sees(record, name)}
    return handles + dataclasses.replace(Chart.of(record), nodes=nodes).draw(axes, viewpoint.step)


@styled()
def plot_episodes(records: Mapping[str, Record], until: int | None = None) -> Picture:
    """Several episodes side by side, two to a row, each under its title."""
    rows = (len(records) + 1) // 2
    figure = Picture(figsize=(10, 3.5 * rows + 0.6))
    handles: list[Artist] = []
    for axes, (title, record) in zip(figure.subplots(rows, 2).flat, records.items(), strict=True):
        on_line = 1 in record.water.shape
        handles += (
            draw_line_episode(axes, record)
            if on_line
            else draw_episode(axes, record, Viewpoint(until))
        )
        axes.set_title(title)
    figure.key(list({handle.get_label(): handle for handle in handles}.values()))
    return figure


def _draw_snapshot(axes: Axes, chart: Chart, record: Record, frame: int) -> None:
    step = record.frames[frame]
    _draw_beliefs(axes, record, frame)
    for name, colour in _colours(record).items():
        if step in record.steps_present(name):
            points = record.positions[name]
            marker = "o" if name in record.searchers else "D"
            axes.plot(*points[step], marker, ms=5.5, color=colour, mec="white", mew=0.8, zorder=6)
    chart.draw(axes, step, small=True)
    axes.set_title(f"beliefs at {chart.at(step)}", size=9.5, color=PALETTE["muted"])


def _draw_beliefs(
    axes: Axes, record: Record, frame: int, holder: str | None = None
) -> list[Artist]:
    handles: list[Artist] = []
    groups = [[holder]] if holder else _like_minded(record, record.frames[frame])[:_MOST_BELIEFS]
    for holders in groups:
        colour, belief = (
            _colours(record).get(holders[0], series_colour(len(record.searchers))),
            _belief_of(record, holders[0], frame),
        )
        if belief.sum() > 1e-3:
            cloud(axes, belief, colour, record.block, 0.8 if len(groups) < 3 else 0.5)
        label = f"belief of {' and '.join(holders)}" if len(holders) < 3 else "shared belief"
        handles.append(Swatch(color=colour, alpha=0.35, lw=0, label=label))
    return handles


def _like_minded(record: Record, step: int) -> list[list[str]]:
    """Searchers, grouped by belief. Equal clouds in two colours would only mix to mud."""
    groups: dict[bytes, list[str]] = {}
    present = [name for name in record.searchers if step in record.steps_present(name)]
    latest = max((record.joined.get(name, -1) for name in present), default=-1)
    blank = bisect.bisect_right(record.frames, latest)  # frames from before the latest joined
    samples = slice(None, blank - 1 if blank else None, -(len(record.frames) // 8 + 1))
    for holder in present:
        groups.setdefault(_belief_of(record, holder, samples).tobytes(), []).append(holder)
    return list(groups.values())


def _belief_of(record: Record, holder: str, frames: int | slice) -> NDArray[np.float32]:
    """Summed over the targets."""
    grids = [belief.grids[frames] for belief in record.beliefs if belief.holder == holder]
    return np.asarray(np.sum(grids, axis=0))


def draw_line_episode(
    axes: Axes, record: Record, viewpoint: Viewpoint = _WHOLE, with_scale: bool = True
) -> list[Artist]:
    """A world one cell wide, as place against time, over one belief: by default, the first."""
    along, until = int(record.water.shape[0] == 1), viewpoint.until(record)
    length, handles = record.water.size, list[Artist]()
    if holder := viewpoint.holder or next(iter(record.searchers), None):
        belief = _belief_of(record, holder, slice(None)).reshape(len(record.frames), -1)
        image = axes.pcolormesh(
            [record.frames[0] - 0.5, *(np.array(record.frames) + 0.5)],
            np.arange(belief.shape[1] + 1) * record.block - 0.5,
            (belief * (np.array(record.frames) <= until)[:, None]).T,
            cmap=LinearSegmentedColormap.from_list("belief", ["white", "#7fb8de"]),
            vmin=0,
            vmax=belief.max(),
            rasterized=True,
        )
        if with_scale:
            axes.figure.colorbar(
                image, ax=axes, label=f"{holder}'s belief before it looks", pad=0.01
            )
    for x in np.flatnonzero(~record.water):
        axes.axhspan(x - 0.5, x + 0.5, color=PALETTE["land"], lw=0)
    for name, colour in viewpoint.colours(record).items():
        steps = [step for step in record.steps_present(name) if step <= until]
        places = [record.positions[name][step][along] for step in steps]
        if _jumps(record, name):
            handles += axes.plot(steps[1:], places[1:], "o", color=colour, ms=5, label=name)
        else:
            handles += axes.plot(
                steps, places, color=colour, lw=1.6, label=name, ls=_line_style(record, name)
            )
    for name, cell in record.ports.items():
        axes.axhline(cell[along], color=PALETTE["muted"], lw=0.6, ls=":")
        where = axes.get_yaxis_transform()
        axes.text(0.005, cell[along], name[:30], weight="bold", va="center", transform=where)
    handles += _mark_events(
        axes, [(event.kind, (event.step, event.cell[along])) for event in viewpoint.events(record)]
    )
    axes.set(
        xlabel="step", ylabel="cell", xlim=(-0.5, record.steps + 0.5), ylim=(-0.5, length - 0.5)
    )
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True))
    return handles


def _mark_events(axes: Axes, events: Sequence[tuple[str, tuple[float, float]]]) -> list[Artist]:
    handles: list[Artist] = []
    for kind, style in _MARKS.items():
        if spots := [spot for happened, spot in events if happened == kind]:
            x, y = np.transpose(spots)
            handles += axes.plot(x, y, ls="", mec=PALETTE["ink"], zorder=7, clip_on=False, **style)
    return handles


def _colours(record: Record) -> dict[str, str]:
    targets = dict.fromkeys(record.positions, PALETTE["target"])
    for target in record.scenario["targets"].values():
        targets |= dict.fromkeys(target["decoys"], PALETTE["muted"])
    return targets | {name: series_colour(number) for number, name in enumerate(record.searchers)}


def _line_style(record: Record, name: str) -> str:
    """Targets share a colour, so their lines tell them apart."""
    if name in record.searchers:
        return "" if _jumps(record, name) else "-"
    return ["-", "--", ":", "-."][list(record.positions).index(name) % 4]


def _jumps(record: Record, name: str) -> bool:
    return bool(record.scenario["searchers"].get(name, {}).get("speed") == "any")
