"""Running an episode and keeping a record of it."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtd_abm.core.interrupt import check_for_stop
from mtd_abm.core.progress import Progress, unwatched
from mtd_abm.core.streams import Streams
from mtd_abm.engine import trace
from mtd_abm.engine.model import SearchModel
from mtd_abm.engine.propagated import true_motions
from mtd_abm.engine.record import BeliefHistory, Record
from mtd_abm.engine.sampled import SampledTruth
from mtd_abm.engine.side import Agent
from mtd_abm.estimation import Assumptions, Belief, Estimate, Evidence, EvidenceLog
from mtd_abm.estimation.estimate import odds_on_destinations
from mtd_abm.estimation.influence import effect_of
from mtd_abm.motion import Dynamics, Mass
from mtd_abm.motion.tracks.ensemble import BELIEVED_TRACKS
from mtd_abm.scenario.scenario import Scenario, loaded
from mtd_abm.sensing import Observation

_LONGEST_SIDE = 250
"""Beliefs on larger maps are recorded in blocks of cells."""
_MOST_VALUES = 40_000_000
"""When a record would hold more numbers than this, every other frame is dropped."""

_Frame = dict[tuple[str, str], tuple[NDArray[np.float32], dict[str, float]]]


class _Mind(NamedTuple):
    """What one agent knew and believed, as a step ended."""

    name: str
    log: EvidenceLog
    beliefs: Mapping[str, Belief]


class Recorder:
    """Watching a model never changes what happens in it."""

    def __init__(self, model: SearchModel) -> None:
        """It catches up with any steps that the model has already taken."""
        self._model = model
        self._block = math.ceil(math.sqrt(model.world.water.size) / _LONGEST_SIDE)
        self._every = 1
        self._frames: dict[int, _Frame] = {}
        self._influences: list[trace.Influence] = []
        self._held: defaultdict[str, set[tuple[int, str]]] = defaultdict(set)
        self._unseen: list[tuple[Dynamics, Mass]] = []
        if model.first_modes:
            for name, actual in true_motions(
                model.case, Streams(0, 0, "record"), BELIEVED_TRACKS
            ).items():
                actual.weigh_modes(mass := actual.start(), model.first_modes[name])
                mass.normalise()
                self._unseen.append((actual, mass))
        self._chances = [0.0] if self._unseen else []
        pasts = [_past_of(model, holder) for holder in model.holders]
        for step in range(model.now):
            check_for_stop()
            self._watch(step, [next(past) for past in pasts])
        self._watch_now()

    def run_to(self, step: int, progress: Progress = unwatched) -> None:
        """Step the model and watch it, until that step is done or the episode is over."""
        model = self._model
        while model.running and model.now < step:
            model.step()
            self._watch_now()
            progress(model.now, model.last_step)

    def record(self) -> Record:
        model = self._model
        vessels = [*model.targets.values(), *model.decoys.values(), *model.searchers.values()]
        runners = model.truth.runners if isinstance(model.truth, SampledTruth) else {}
        watchers = {
            agent.name: agent.spec.footprint
            for agent in (*model.searchers.values(), *model.holders)
        }
        return Record(
            name=model.case.name,
            seed=model.streams.seed,
            run=model.streams.run,
            outcome=model.outcome,
            steps=model.now,
            scenario=self._scenario(),
            events=list(model.events),
            positions={
                vessel.name: list(vessel.positions) for vessel in vessels if vessel.positions
            },
            turns={name: list(runner.turns) for name, runner in runners.items()}
            | {name: list(searcher.turns) for name, searcher in model.searchers.items()},
            ports=dict(model.world.port_points),
            posts={name: node.spec.cell for name, node in model.commands.items() if node.spec.cell},
            geo=model.world.geo,
            ranges={
                name: footprint.half_range() for name, footprint in watchers.items() if footprint
            },
            frames=list(self._frames),
            block=self._block,
            beliefs=list(self._histories()),
            water=model.world.water,
            cost=model.case.world.cost,
            chances=list(self._chances),
            explained=trace.is_explained(model.case),
            messages=trace.passages(model),
            reports=trace.tellings(model),
            contacts=trace.sightings(model),
            choices=list(model.choices.noted) if model.choices else [],
            influences=list(self._influences),
            intercepts=model.truth.rule.gives_contacts,
            joined={vessel.name: vessel.joined for vessel in vessels if vessel.joined},
        )

    def _scenario(self) -> dict[str, Any]:
        """As it began, with any agents and links that were added."""
        keys, current = self._model.case.to_dict(), self._model.current.to_dict()
        for section in ("targets", "searchers", "commands", "links"):
            keys[section] = current[section] | keys[section]
        for name, target in keys["targets"].items():
            target["decoys"] = current["targets"][name]["decoys"] | target["decoys"]
        return keys

    def _histories(self) -> Iterator[BeliefHistory]:
        """A belief that an event brought in is blank before then."""
        frames = self._frames.values()
        for key, (grid, _) in {
            key: noted for frame in frames for key, noted in frame.items()
        }.items():
            noted = [frame.get(key, (np.zeros_like(grid), {})) for frame in frames]
            yield BeliefHistory(
                *key, np.array([grid for grid, _ in noted]), [odds for _, odds in noted]
            )

    def _watch_now(self) -> None:
        minds = [_Mind(holder.name, holder.log, holder.beliefs) for holder in self._model.holders]
        self._watch(self._model.now, minds)

    def _watch(self, step: int, minds: Sequence[_Mind]) -> None:
        """Note a step that was just taken, and the beliefs behind it."""
        model = self._model
        if step and self._unseen:
            searchers = [mind for mind in minds if mind.name in model.searchers]
            pieces = (
                piece
                for mind in searchers
                for piece in mind.log.of_step(step)
                if piece.source == mind.name
            )
            self._note_chance(step, [piece for piece in pieces if isinstance(piece, Observation)])
        if step % self._every == 0 or (step == model.now and not model.running):
            self._note_beliefs(step, minds)
        for mind in minds if self._unseen and trace.is_explained(model.case) else ():
            self._note_influences(step, mind)

    def _note_beliefs(self, now: int, minds: Sequence[_Mind]) -> None:
        frame = self._frames[now] = {}
        for mind in minds:
            for subject, belief in mind.beliefs.items():
                parts = belief.predicted()
                frame[mind.name, subject] = self._grid(parts), odds_on_destinations(parts)
        if len(self._frames) * sum(grid.size for grid, _ in frame.values()) > _MOST_VALUES:
            self._every *= 2
            self._frames = {
                step: kept
                for step, kept in self._frames.items()
                if step % self._every == 0 or step == now
            }

    def _grid(self, parts: list[Estimate]) -> NDArray[np.float32]:
        grid = np.asarray(sum(part.dynamics.picture(part.mass) for part in parts))
        if self._block > 1:
            for axis in (0, 1):
                grid = np.add.reduceat(grid, np.arange(0, grid.shape[axis], self._block), axis)
        # The far tails would be most of the file, and no picture can show them.
        return np.where(grid > 1e-6 * grid.max(), grid, 0).astype(np.float32)

    def _note_chance(self, step: int, looks: Sequence[Observation]) -> None:
        """Take what this step's looks would find out of the targets' true distributions."""
        found = 0.0
        for number, (dynamics, mass) in enumerate(self._unseen):
            mass, detected = dynamics.advance(mass, step, looks)
            self._unseen[number], found = (dynamics, mass), found + detected
        self._chances.append(min(self._chances[-1] + found / len(self._unseen), 1.0))

    def _note_influences(self, now: int, mind: _Mind) -> None:
        held = self._held[mind.name]
        for piece in sorted(
            _delivered_in(now, mind.log), key=lambda piece: (piece.step, piece.source)
        ):
            if (piece.step, piece.source) in held:
                continue
            held.add((piece.step, piece.source))
            for subject, belief in mind.beliefs.items():
                if effect := effect_of(piece, belief):
                    what = piece.source, piece.step, trace.kind_of(piece, subject)
                    self._influences.append(
                        trace.Influence(
                            max(now, piece.step + 1), mind.name, subject, *what, *effect
                        )
                    )


def _delivered_in(step: int, log: EvidenceLog) -> Iterator[Evidence]:
    for when, pieces in reversed(log.deliveries):
        if when < step:
            return
        yield from pieces


def _past_of(model: SearchModel, holder: Agent) -> Iterator[_Mind]:
    """Its mind at steps 0, 1, ... A belief follows from a log, so it can be worked out again."""
    log, beliefs = EvidenceLog(), dict[str, Belief]()
    deliveries, assumed = holder.log.deliveries[::-1], holder.assumption_history[::-1]
    known: dict[Assumptions, Belief] = {}
    for log.now in range(model.now + 1):
        while assumed and assumed[-1][0] <= log.now:
            about = assumed.pop()[1]
            known |= {
                each: model.new_belief(each, log) for each in about.values() if each not in known
            }
            beliefs = {subject: known[each] for subject, each in about.items()}
        while deliveries and deliveries[-1][0] <= log.now:
            log.add(deliveries.pop()[1])
        yield _Mind(holder.name, log, beliefs)


def run(
    scenario: Scenario | str | Path,
    seed: int = 0,
    run: int = 0,
    progress: Progress = unwatched,
    *,
    model: type[SearchModel] | None = None,
) -> Record:
    """Play one episode to its end, and keep a record of it.

    Args:
        scenario: A `Scenario`, a file, or the name of a bundled one.
        seed: Fixes every draw.
        run: Which of that seed's episodes to play.
        progress: Is told the steps done, and the most that there can be.
        model: Your own subclass of `SearchModel`.
    """
    return record_to_end(SearchModel.playing(loaded(scenario).using(model), seed, run), progress)


def record_to_end(model: SearchModel, progress: Progress = unwatched) -> Record:
    recorder = Recorder(model)
    recorder.run_to(model.last_step, progress)
    return recorder.record()


def record(model: SearchModel) -> Record:
    """The record of a model that you have stepped yourself, up to now.

    Args:
        model: It needn't have ended, and is left as it was.
    """
    return Recorder(model).record()
