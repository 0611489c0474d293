"""A record as the viewer reads it: plain data, with its rasters as compressed bytes."""

import base64
import bisect
import json
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mtd_abm.command import Tasker
from mtd_abm.command.joint import JointTasking
from mtd_abm.core.parts import Part, spelled_out
from mtd_abm.engine import Record
from mtd_abm.engine.trace import Telling
from mtd_abm.environment.geo import Geo
from mtd_abm.output.plots.canvas import PALETTE, series_colour
from mtd_abm.sensing import Source
from mtd_abm.sensing.informants import DepartureSource, DestinationSource, PositionSource

_MOST_BYTES = 14_000_000
"""While the beliefs take more than this, every other frame is dropped."""
_LEVELS = 127
_LATTICE = 21
_LONGEST_CLAIM = 120
_STEERING = ("evades", "policy", "rules")
"""The keys that can take a target off its motion."""
_TOPICS = {
    "destination": DestinationSource,
    "position": PositionSource,
    "departure": DepartureSource,
}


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
    notes = ("events", "messages", "contacts", "choices", "influences")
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
            hazard
            for hazard in settings["world"]["hazards"]
            if "during" in hazard or any(hazard.get("velocity", ()))
        ],
        "barred": record.barred,
        "units": record.geo and _units(record.geo),
        "agents": _agents(record),
        "links": _links(record),
        "reports": [_report(telling) for telling in record.reports],
        "frames": [record.frames[frame] for frame in frames],
        "chances": _rounded(record.chances),
        **beliefs,
        **{key: [_rounded(note._asdict()) for note in getattr(record, key)] for key in notes},
    }


def _is_a(kind: type[Part], part: Any, base: type[Part]) -> bool:
    """A record has only a part's name. One whose plug-in isn't loaded is of no known family."""
    return issubclass(kind.registered().get(spelled_out(part)["type"], kind), base)


def _report(telling: Telling) -> dict[str, Any]:
    """The viewer can read a claim on one of the usual topics. Any other goes as text."""
    topics = (topic for topic, base in _TOPICS.items() if _is_a(Source, telling.says, base))
    topic, claim = next(topics, None), telling.claim
    if topic is None:
        brief = json.loads(json.dumps(claim), parse_float=lambda text: float(f"{float(text):.6g}"))
        claim = claim if isinstance(claim, str) else json.dumps(brief, ensure_ascii=False)
        claim = claim[:_LONGEST_CLAIM] + "…" * (len(claim) > _LONGEST_CLAIM)
    return dict(_rounded(telling._asdict() | {"topic": topic, "claim": claim}))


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
        name: {} for target in settings["targets"].values() for name in target["decoys"]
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
                    "joined": record.joined.get(name, 0),
                    "at": record.posts.get(name),
                    "range": record.ranges.get(name),
                    "flies": keys.get("flies", False),
                    "jumps": keys.get("speed") == "any",
                    "policy": keys.get("policy", {}).get("type"),
                    "endurance": keys.get("endurance"),
                    "evades": hunted and any(key in keys and keys[key] != [] for key in _STEERING),
                    "steers": kind == "node" and _is_a(Tasker, keys["tasking"], JointTasking),
                }
            )
    return agents


def _shade_of(kind: str, number: int) -> str:
    return str(
        PALETTE["muted"]
        if kind == "decoy"
        else PALETTE["targets"][number % len(PALETTE["targets"])]
    )


def _links(record: Record) -> list[dict[str, Any]]:
    settings = record.scenario
    pairs = [
        (name, member, name, node)
        for name, node in settings["commands"].items()
        for member in node["members"]
    ]
    for name, link in settings["links"].items():
        ends = link["between"]
        pairs += [(one, other, name, link) for k, one in enumerate(ends) for other in ends[:k]]
    return [
        {"ends": ends, "range": link.get("range"), "outages": link["outages"] + _cuts(record, name)}
        for *ends, name, link in pairs
    ]


def _cuts(record: Record, link: str) -> list[list[int]]:
    """The first and last step of each spell for which events cut a node or a link."""
    spells: list[list[int]] = []
    for event in record.events:
        keys = record.scenario["events"].get(event.note, {}) if event.kind == "event" else {}
        if link in keys.get("cut", ()):
            spells.append([event.step, record.steps])
        for spell in spells if link in keys.get("restore", ()) else ():
            spell[1] = min(spell[1], event.step - 1)
    return spells


def _beliefs(record: Record, frames: list[int]) -> dict[str, Any]:
    """Each frame is cut to the box that has any shade, and equal ones are stored once."""
    starts: dict[bytes, int] = {}
    size, beliefs = 0, []
    for belief in record.beliefs:
        boxes, held = [], _frames_held(record, belief.holder)
        for frame in frames:
            grid = belief.grids[frame] * (frame in held)
            west, south, shades = _shades(grid)
            if (content := shades.tobytes()) not in starts:
                starts[content], size = size, size + len(content)
            totals = [float(f"{total:.4g}") for total in (grid.max(), grid.sum())]
            boxes.append([starts[content], west, south, *shades.shape, *totals])
        odds = [belief.destinations[frame] if frame in held else {} for frame in frames]
        ports = sorted({port for chances in odds for port in chances})
        table = [[chances.get(port, 0.0) for port in ports] for chances in odds]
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


def _frames_held(record: Record, holder: str) -> range:
    """A searcher that has been taken out believes nothing."""
    end = record.steps_present(holder).stop if holder in record.searchers else record.steps + 1
    return range(bisect.bisect_left(record.frames, end))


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
        return {
            key: item if key == "scores" else _rounded(item, digits) for key, item in value.items()
        }
    if isinstance(value, list | tuple):
        return [_rounded(item, digits) for item in value]
    return round(value, digits) if isinstance(value, float) else value
