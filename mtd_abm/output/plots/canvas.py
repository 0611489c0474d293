"""The style that all figures share. Nothing here touches pyplot or matplotlib's global settings."""

import io
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib.style
from matplotlib import patheffects
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from mtd_abm.core.files import bundled
from mtd_abm.output.plots.fonts import add_fallback_fonts, without_font_warnings

PALETTE = json.loads((bundled("visualization") / "palette.json").read_text(encoding="utf-8"))
HALO = [patheffects.withStroke(linewidth=3, foreground="white")]
_MOST_IN_LEGEND = 15


@contextmanager
def styled() -> Iterator[None]:
    style = bundled("visualization") / "figures.mplstyle"
    with matplotlib.style.context(["default", style]), without_font_warnings():
        yield


def series_colour(number: int) -> str:
    return str(PALETTE["series"][number % len(PALETTE["series"])])


def _cut(text: str, length: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= length else f"{text[: length - 1].rstrip()}…"


class Picture(Figure):
    def draw(self, renderer: RendererBase) -> None:
        with without_font_warnings():
            add_fallback_fonts(self)
            super().draw(renderer)

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        with styled():  # ticks are made only when the figure is drawn
            super().savefig(*args, **kwargs)

    def png(self, dpi: int) -> bytes:
        content = io.BytesIO()
        self.savefig(content, format="png", dpi=dpi)
        return content.getvalue()

    def _repr_png_(self) -> bytes:
        return self.png(dpi=100)

    def head(self, title: str, subtitle: str) -> None:
        """Put the finding at the top, and what it is about below that."""
        width, height = self.get_size_inches()
        title = _cut(title, int(width * 8))
        subtitle = _cut(subtitle, int(width * 13))
        left = 0.2 / width
        self.text(left, 1 - 0.36 / height, title, size=14, weight="bold")
        self.text(left, 1 - 0.62 / height, subtitle, color=PALETTE["muted"])
        self.set_layout_engine(ConstrainedLayoutEngine(rect=(0, 0, 1, 1 - 0.75 / height)))

    def key(self, handles: Sequence[Artist]) -> None:
        """A legend along the bottom. Labels are passed on so that a leading _ doesn't hide one."""
        handles = handles[-_MOST_IN_LEGEND:]
        labels = [_cut(str(handle.get_label()), 40) for handle in handles]
        if handles:
            columns = min(len(handles), 130 // (max(map(len, labels)) + 7))
            self.legend(handles, labels, loc="outside lower center", ncols=columns)
