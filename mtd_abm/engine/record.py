"""The record of one episode, and its file. It holds all that a picture needs, with no code."""

import dataclasses
import io
import json
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python

from mtd_abm.core import limits
from mtd_abm.core.arrays import Bools, Floats
from mtd_abm.core.display import Displayed
from mtd_abm.core.errors import InputError
from mtd_abm.core.files import read_bytes
from mtd_abm.core.saving import saving
from mtd_abm.engine.trace import Choice, Influence, Passage, Sighting, Telling
from mtd_abm.engine.truth import Occurrence
from mtd_abm.environment.course import Timed, with_turns
from mtd_abm.environment.geo import Geo, name_of
from mtd_abm.environment.places import Cell, Point, cell_at

FORMAT = "mtd_abm record"
FORMAT_VERSION = 2
_NOTES: dict[str, Any] = {
    "events": Occurrence,
    "messages": Passage,
    "reports": Telling,
    "contacts": Sighting,
    "choices": Choice,
    "influences": Influence,
}


class BeliefHistory(NamedTuple):
    """What one agent believed about one of the other side, as each recorded step was decided."""

    holder: str
    subject: str
    grids: NDArray[np.float32]
    """Indexed [frame, x, y], in blocks of `Record.block` by `Record.block` cells."""
    destinations: list[dict[str, float]]


@dataclass(frozen=True, repr=False)
class Record(Displayed):
    name: str
    seed: int
    run: int
    outcome: str
    steps: int
    scenario: dict[str, Any]
    """Every key of the scenario, defaults included."""
    events: list[Occurrence]
    positions: dict[str, list[tuple[float, float]]]
    """Where each agent was at steps 0, 1, ..."""
    turns: dict[str, list[Timed]]
    """Where each agent turned or stopped part-way through a step."""
    ports: dict[str, Point]
    posts: dict[str, Point]
    """The command nodes that have a place."""
    geo: Geo | None
    """The real units and the projection, if there are any."""
    ranges: dict[str, float]
    """How far each sensor sees at least half as well as it does at best."""
    frames: list[int]
    """The steps at which beliefs were recorded."""
    block: int
    beliefs: list[BeliefHistory]
    water: Bools
    cost: Floats
    chances: list[float]
    """By each step from 0, the chance that these looks would have detected a target with this one's
    origin, destination and motion. For one that evades, it is the motion that it left."""
    explained: bool
    """False if there were too many agents to note the messages and their influences."""
    messages: list[Passage]
    reports: list[Telling]
    contacts: list[Sighting]
    choices: list[Choice]
    influences: list[Influence]
    intercepts: bool
    """Whether a sighting was only a contact."""
    joined: dict[str, int]
    """For each agent that an event added, the step after which it was there."""

    @property
    def searchers(self) -> list[str]:
        return list(self.scenario["searchers"])

    @property
    def targets_side(self) -> set[str]:
        """The targets, their decoys and their nodes."""
        targets, searchers = self.scenario["targets"], self.scenario["searchers"]
        decoys = (name for target in targets.values() for name in target["decoys"])
        return {
            *targets,
            *decoys,
            *(belief.holder for belief in self.beliefs if belief.subject in searchers),
        }

    @property
    def tracks(self) -> dict[str, list[Cell]]:
        return {name: list(map(cell_at, points)) for name, points in self.positions.items()}

    @property
    def paths(self) -> dict[str, list[Timed]]:
        """Each agent's time, x and y at every step and every turn since it joined."""
        return {
            name: [
                point
                for point in with_turns(places, self.turns.get(name, ()))
                if point[0] >= self.joined.get(name, 0)
            ]
            for name, places in self.positions.items()
        }

    def steps_present(self, name: str) -> range:
        """An event may have added an agent late, and it may have left early."""
        return range(self.joined.get(name, 0), len(self.positions[name]))

    def when(self, step: float) -> str:
        return f"after {self.geo.clock(step)}" if self.geo else f"at step {step}"

    def where(self, point: tuple[float, float]) -> str:
        return name_of(point, self.ports, self.geo)

    @property
    def barred(self) -> list[dict[str, Any]]:
        """The shapes that any searcher keeps out of."""
        searchers = self.scenario["searchers"].values()
        return [area for keys in searchers for area in keys.get("keeps_out", ())]

    def story(self) -> str:
        """The outcome in a sentence."""
        if self.outcome == "carried":
            return "the searchers' tracks while nothing is found"
        clauses = {name: f"{name} was still at large" for name in self.scenario["targets"]}
        ending, seen = "intercepted" if self.intercepts else "detected", set()
        for whole_step, kind, cell, target, searchers, _, exactly in self.events:
            step = exactly[0] if exactly and self.geo else whole_step
            if target not in clauses:
                continue
            if kind == ending:
                clauses[target] = f"{' and '.join(searchers)} {ending} {target} {self.when(step)}"
            elif kind == "detected":
                seen.add(target)
                clauses[target] = f"{target} was seen, but was still at large"
            elif kind == "arrived":
                place = self.where(exactly[1:] if exactly else cell)
                clauses[target] = (
                    f"{target} was seen, but reached {place} {self.when(step)}"
                    if target in seen
                    else f"{target} reached {place} undetected {self.when(step)}"
                )
        for name, clause in clauses.items():
            if "at large" in clause and len(self.positions[name]) <= self.steps:
                clauses[name] = f"{name} was taken out {self.when(len(self.positions[name]) - 1)}"
        if self.outcome == "false_alarm":
            return f"a false alarm ended the search {self.when(self.steps)}"
        if len(clauses) > 3:
            stopped = sum(event.kind == ending for event in self.events)
            lasted = self.geo.clock(self.steps) if self.geo else f"{self.steps} steps"
            return f"{stopped} of {len(clauses)} targets were {ending} in {lasted}"
        story = "; ".join(clauses.values())
        end = self.when(self.steps).replace("at step", "after step")
        return story.replace("still at large", f"still at large {end}")

    def to_dict(self) -> dict[str, Any]:
        """What `mtd-abm run --json` prints."""
        return {
            "scenario": self.name,
            "seed": self.seed,
            "run": self.run,
            "outcome": self.outcome,
            "steps": self.steps,
            **({"hours": self.steps * self.geo.hours} if self.geo else {}),
            "events": [event._asdict() for event in self.events],
            "tracks": self.tracks,
            **({"joined": self.joined} if self.joined else {}),
        }

    def save(self, path: str | Path, overwrite: bool = False) -> None:
        header = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}
        arrays = {name: header.pop(name) for name in ("water", "cost")}
        arrays |= {f"belief_{number}": belief.grids for number, belief in enumerate(self.beliefs)}
        header |= {
            "format": FORMAT,
            "version": FORMAT_VERSION,
            "geo": to_jsonable_python(self.geo),
            **{key: [note._asdict() for note in header[key]] for key in _NOTES},
            "beliefs": [belief._asdict() | {"grids": None} for belief in self.beliefs],
        }
        with saving(path, overwrite=overwrite) as (draft,), draft.open("wb") as file:
            np.savez_compressed(file, header=np.bytes_(json.dumps(header)), **arrays)

    @classmethod
    def load(cls, path: str | Path) -> "Record":
        content = read_bytes(Path(path))
        _check_archive(content, path)
        try:
            arrays = np.load(io.BytesIO(content), allow_pickle=False)
            header = json.loads(arrays["header"].item())
            if header.pop("format") != FORMAT:
                raise ValueError("another format")
            if (version := header.pop("version")) > FORMAT_VERSION:
                raise InputError(f"{path}: a record of version {version} needs a newer mtd_abm")
            return cls._unpack(header, arrays)
        except InputError:
            raise
        except (ValueError, LookupError, TypeError, EOFError, zipfile.BadZipFile) as error:
            raise InputError(f"{path}: not a whole mtd_abm record") from error

    @classmethod
    def _unpack(cls, header: dict[str, Any], arrays: Any) -> "Record":
        header = {"intercepts": header["scenario"]["stop_on"] == "intercept", "joined": {}} | header
        for key, note in _NOTES.items():
            header[key] = [
                note(**{name: _restored(name, value) for name, value in fields.items()})
                for fields in header[key]
            ]
        header["beliefs"] = [
            BeliefHistory(**belief | {"grids": arrays[f"belief_{number}"]})
            for number, belief in enumerate(header["beliefs"])
        ]
        header["positions"] = {
            name: [(x, y) for x, y in points] for name, points in header["positions"].items()
        }
        header["turns"] = {name: list(map(tuple, turns)) for name, turns in header["turns"].items()}
        for key in ("ports", "posts"):
            header[key] = {name: tuple(cell) for name, cell in header[key].items()}
        header["geo"] = TypeAdapter(Geo | None).validate_python(header["geo"])
        return cls(**header, water=arrays["water"], cost=arrays["cost"])

    def __repr__(self) -> str:
        return f"<Record of {self.name}, seed {self.seed}: {self.story()}>"


def _check_archive(content: bytes, path: str | Path) -> None:
    """NumPy would skip the checksum of an entry that it doesn't read to the end."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        unpacked = sum(entry.file_size for entry in archive.infolist())
        damaged = unpacked <= limits.RECORD_BYTES and archive.testzip()
    except Exception as error:  # zipfile raises many kinds, by which byte is wrong
        raise InputError(f"{path}: not a whole mtd_abm record, or a damaged one") from error
    if damaged:
        raise InputError(f"{path} is damaged: its entry {damaged} fails the checksum")
    if unpacked > limits.RECORD_BYTES:
        limit = f"{limits.RECORD_BYTES // 2**20:,} MB"
        raise InputError(f"{path} is damaged, or unpacks to more than the limit of {limit}")


def _restored(name: str, value: Any) -> Any:
    """JSON has made lists of the tuples."""
    if not isinstance(value, list):
        return value
    return list(map(tuple, value)) if name in ("scores", "plan") else tuple(value)
