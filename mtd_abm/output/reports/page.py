"""The blocks that a report is made of, and how figures are written in it."""

import base64
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import jinja2

from mtd_abm.core.files import bundled
from mtd_abm.evaluation import Figure
from mtd_abm.output.plots import Picture
from mtd_abm.output.plots.canvas import PALETTE


@dataclass
class Heading:
    kind: ClassVar = "heading"
    text: str
    level: int = 2


@dataclass
class Text:
    kind: ClassVar = "text"
    text: str
    warning: bool = False


@dataclass
class Points:
    kind: ClassVar = "points"
    points: Sequence[str]


@dataclass
class Table:
    kind: ClassVar = "table"
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    words: int = 1
    """How many of the columns, from the left, hold text and not numbers."""


@dataclass
class Image:
    kind: ClassVar = "image"
    picture: Picture
    caption: str

    @property
    def base64(self) -> str:
        return base64.b64encode(self.picture.png(dpi=140)).decode()


Verdict = Literal["agrees", "partly", "disagrees"]


@dataclass
class Claim:
    kind: ClassVar = "claim"
    paper: str
    ours: str
    verdict: Verdict


Writer = Callable[[Figure | None], str]
Block = Heading | Text | Points | Table | Image | Claim


def render(title: str, lead: str, blocks: Iterable[Block]) -> bytes:
    return from_template("report.html", title=title, lead=lead, blocks=blocks)


def from_template(name: str, **values: Any) -> bytes:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(bundled("visualization")),
        autoescape=True,
        trim_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return templates.get_template(name).render(palette=PALETTE, **values).encode()


def verdict(*holds: bool) -> Verdict:
    """From whether each part of a claim holds."""
    return "agrees" if all(holds) else "partly" if any(holds) else "disagrees"


def percent(figure: Figure | None) -> str:
    return _written(figure, "{:.1f}", 100, "%")


def points(figure: Figure | None) -> str:
    """A difference of chances, in percentage points."""
    return _written(figure, "{:+z.1f}", 100)


def amount(figure: Figure | None, digits: int = 2) -> str:
    return _written(figure, f"{{:,.{digits}f}}")


def change(figure: Figure | None) -> str:
    return _written(figure, "{:+z,.2f}")


def own_amount(figure: Figure | None) -> str:
    """For a figure of the user's own, whose scale isn't known."""
    return _written(figure, f"{{:z,.{decimals_for(figure)}f}}")


def own_change(figure: Figure | None) -> str:
    return _written(figure, f"{{:+z,.{decimals_for(figure)}f}}")


def decimals_for(figure: Figure | None) -> int:
    """Two, or enough for two digits of a small figure."""
    size = max((abs(number) for number in figure or () if math.isfinite(number)), default=0)
    return max(2, 1 - math.floor(math.log10(size))) if size > 1e-12 else 2


def _written(figure: Figure | None, form: str, scale: float = 1, unit: str = "") -> str:
    """The value, and its interval unless it is exact."""
    if figure is None:
        return "none"
    value, low, high = (form.format(scale * number) for number in figure)
    return value + unit + ("" if figure.low == figure.high else f" ({low} to {high})")
