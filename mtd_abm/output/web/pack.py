"""A record as the viewer reads it: plain data, with its rasters as compressed bytes."""

import base64
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mtd_abm.engine import Record
from mtd_abm.environment.geo import Geo
from mtd_abm.output.plots.canvas import PALETTE, series_colour

_MOST_BYTES = 14_000_000
"""While the beliefs take more than this, every other frame is dropped."""
_LEVELS = 127
_LATTICE = 21


def packed(record: Record) -> dict[str, Any]:
    frames = list(range(len(record.frames)))
    while (
        len((beliefs := _beliefs(record, frames))["shades"]) * 0.75 > _MOST_BYTES
        and len(frames) > 2
    ):
        frames = sorted({*frames[::2], frames[-1]})
    settings = record.scenario
    severity = np.abs(np.log(record.cost))
    terrain = np.where(record.water, 1 + np.ceil(254 * severity / (severity.max() or 1)), 0)
    notes = ("events", "messages", "reports", "contacts", "choices", "influences")
    return {
        **{
            key: getattr(record, key)
            for key in ("name", "run", "outcome", "steps", "block", "explained")
        },
        "seed": str(record.seed),
        "description": settings["description"],
        "encounters": settings.get("campaign", {}).get("encounters"),
        "story": record.story(),
        "size": record.water.shape,
        "terrain": _squeezed(terrain.astype(np.uint8).tobytes()),
        "ports": [{"name": name, "cell": cell} for name, cell in record.ports.items()],
        "storms": [
            it
            for it in settings["world"]["hazards"]
            if "during" in it or any(it.get("velocity", ()))
        ],
        "barred": record.barred,
        "units": record.geo and _units(record.geo),
        "agents": _agents(record),
        "links": _links(settings),
        "frames": [record.frames[frame] for frame in frames],
        "chances": _rounded(record.chances),
        **beliefs,
        **{key: [_rounded(note._asdict()) for note in getattr(record, key)] for key in notes},
    }


def _units(geo: Geo) -> dict[str, Any]:
    """With latitudes and longitudes on a lattice, between which the viewer interpolates."""
    units: dict[str, Any] = {"seconds": geo.step, "miles": geo.miles}
    units["begins"] = geo.begins and geo.begins.timestamp()
    if geo.centre:
        x, y = (np.linspace(-0.5, length - 0.5, _LATTICE) for length in geo.size)
        lat, lon = geo.lat_lon(*np.meshgrid(x, y, indexing="ij"))
        units["lattice"] = np.stack([lat, geo.unwrapped(lon)], axis=2).round(5).tolist()
    return units


def _agents(record: Record) -> list[dict[str, Any]]:
    """In a list, since a browser would reorder names that look like numbers."""
    settings = record.scenario
    decoys: dict[str, Any] = {
        name: {} for it in settings["targets"].values() for name in it["decoys"]
    }
    sections = {
        "searcher": settings["searchers"],
        "node": settings["commands"],
        "target": settings["targets"],
        "decoy": decoys,
    }
    agents: list[dict[str, Any]] = []
    for kind, section in sections.items():
        for name, keys in section.items():
            hunted = kind in ("target", "decoy")
            colour = (
                _shade_of(kind, list(section).index(name)) if hunted else series_colour(len(agents))
            )
            agents.append(
                {
                    "name": name,
                    "kind": kind,
                    "side": "targets" if name in record.targets_side else "searchers",
                    "colour": colour,
                    "track": _rounded(record.positions.get(name, []), 2),
                    "turns": _rounded(record.turns.get(name, []), 2),
                    "at": record.posts.get(name),
                    "range": record.ranges.get(name),
                    "flies": keys.get("flies", False),
                    "jumps": keys.get("speed") == "any",
                    "policy": keys.get("policy", {}).get("type"),
                    "endurance": keys.get("endurance"),
                    "evades": "evades" in keys,
                    "steers": keys.get("tasking") == "joint",
                }
            )
    return agents


def _shade_of(kind: str, number: int) -> str:
    return str(
        PALETTE["muted"]
        if kind == "decoy"
        else PALETTE["targets"][number % len(PALETTE["targets"])]
    )


def _links(settings: dict[str, Any]) -> list[dict[str, Any]]:
    pairs = [
        (name, member, node)
        for name, node in settings["commands"].items()
        for member in node["members"]
    ]
    for link in settings["links"].values():
        ends = link["between"]
        pairs += [(one, other, link) for k, one in enumerate(ends) for other in ends[:k]]
    return [
        {"ends": ends, "range": link.get("range"), "outages": link["outages"]}
        for *ends, link in pairs
    ]


def _beliefs(record: Record, frames: list[int]) -> dict[str, Any]:
    """Each frame is cut to the box that has any shade, and equal ones are stored once."""
    starts: dict[bytes, int] = {}
    size, beliefs = 0, []
    for belief in record.beliefs:
        boxes = []
        for frame in frames:
            grid = belief.grids[frame]
            west, south, shades = _shades(grid)
            if (content := shades.tobytes()) not in starts:
                starts[content], size = size, size + len(content)
            totals = [float(f"{it:.4g}") for it in (grid.max(), grid.sum())]
            boxes.append([starts[content], west, south, *shades.shape, *totals])
        odds = [belief.destinations[frame] for frame in frames]
        ports = sorted({port for it in odds for port in it})
        table = [[it.get(port, 0.0) for port in ports] for it in odds]
        beliefs.append(
            {
                "holder": belief.holder,
                "subject": belief.subject,
                "boxes": boxes,
                "ports": ports,
                "odds": _rounded(table),
            }
        )
    return {"beliefs": beliefs, "shades": _squeezed(b"".join(starts)), "levels": _LEVELS}


def _shades(grid: NDArray[np.float32]) -> tuple[int, int, NDArray[np.uint8]]:
    """The square root of each chance over the peak's, which keeps the tails visible."""
    shades = np.rint(_LEVELS * np.sqrt(grid / (grid.max() or 1))).astype(np.uint8)
    if not shades.any():
        return 0, 0, shades[:0, :0]
    x, y = (np.flatnonzero(shades.any(axis=axis)) for axis in (1, 0))
    return int(x[0]), int(y[0]), shades[x[0] : x[-1] + 1, y[0] : y[-1] + 1]


def _squeezed(content: bytes) -> str:
    return base64.b64encode(zlib.compress(content)).decode()


def _rounded(value: Any, digits: int = 4) -> Any:
    if isinstance(value, dict):
        return {key: it if key == "scores" else _rounded(it, digits) for key, it in value.items()}
    if isinstance(value, list | tuple):
        return [_rounded(it, digits) for it in value]
    return round(value, digits) if isinstance(value, float) else value
