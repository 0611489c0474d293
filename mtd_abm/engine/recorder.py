"""Running an episode and keeping a record of it."""

import math
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mtd_abm.core.progress import Progress, unwatched
from mtd_abm.core.streams import Streams
from mtd_abm.engine import trace
from mtd_abm.engine.model import SearchModel
from mtd_abm.engine.propagated import true_motions
from mtd_abm.engine.record import BeliefHistory, Record
from mtd_abm.engine.sampled import SampledTruth
from mtd_abm.engine.searcher import Searcher
from mtd_abm.engine.side import Agent
from mtd_abm.engine.target import Target
from mtd_abm.environment.places import Point
from mtd_abm.estimation import Estimate
from mtd_abm.estimation.estimate import odds_on_destinations
from mtd_abm.estimation.influence import effect_of
from mtd_abm.motion import Dynamics, Mass
from mtd_abm.motion.tracks.ensemble import BELIEVED_TRACKS
from mtd_abm.scenario.scenario import Scenario, loaded

_LONGEST_SIDE = 250
"""Beliefs on larger maps are recorded in blocks of cells."""
_MOST_VALUES = 40_000_000
"""When a record would hold more numbers than this, every other frame is dropped."""
_MOST_CHOICES = 20_000
"""With more decisions than this, only those of evenly spaced steps are noted."""
_MOST_EXPLAINED = 30
"""With more agents than this, messages and what they did to beliefs aren't noted."""


def is_explained(scenario: Scenario) -> bool:
    compiled = scenario.compiled
    return (
        len(compiled.targets) + len(compiled.searchers) + len(compiled.commands) <= _MOST_EXPLAINED
    )


class Recorder:
    """Watching a model never changes what happens in it."""

    def __init__(self, model: SearchModel) -> None:
        self._model = model
        self._beliefs = [
            (it.name, belief) for it in model.holders for belief in it.beliefs.values()
        ]
        self._block = math.ceil(math.sqrt(model.world.water.size) / _LONGEST_SIDE)
        self._every = 1
        self._frames: dict[int, list[tuple[NDArray[np.float32], dict[str, float]]]] = {}

        evaders = [it for it in model.targets.values() if it.spec.settings.evades]
        self._deciders: list[Searcher | Target] = [*model.searchers.values(), *evaders]
        self._choices_every = math.ceil(model.last_step * len(self._deciders) / _MOST_CHOICES) or 1
        self._choices: list[trace.Choice] = []
        self._plans: dict[str, tuple[Point, ...]] = {}
        self._influences: list[trace.Influence] = []
        self._held: dict[str, set[tuple[int, str]]] = {it.name: set() for it in model.holders}
        self._revisions = dict.fromkeys(self._held, 0)
        self._unseen: list[tuple[Dynamics, Mass]] = []
        motions = (
            true_motions(model.case, Streams(0, 0, "record"), BELIEVED_TRACKS)
            if model.now == 0
            else {}
        )
        for name, actual in motions.items():
            actual.weigh_modes(mass := actual.start(), np.sign(model.truth.modes(name)))
            mass.normalise()
            self._unseen.append((actual, mass))
        self._chances = [0.0] if self._unseen else []

    def watch(self) -> None:
        """Note the step just taken, and the beliefs behind it."""
        model, now = self._model, self._model.now
        if now and self._unseen:
            self._note_chance()
        if now and now % self._choices_every == 0:
            self._note_choices()
        if now % self._every == 0 or not model.running:
            self._note_beliefs()
        for holder in model.holders if self._unseen and is_explained(model.case) else ():
            self._note_influences(holder)

    def run_to(self, step: int, progress: Progress = unwatched) -> None:
        """Step the model and watch it, until that step is done or the episode is over."""
        model = self._model
        if not self._frames:
            self.watch()
        while model.running and model.now < step:
            model.step()
            self.watch()
            progress(model.now, model.last_step)

    def record(self) -> Record:
        model = self._model
        histories = [
            BeliefHistory(
                holder,
                belief.subject,
                np.array([frame[number][0] for frame in self._frames.values()]),
                [frame[number][1] for frame in self._frames.values()],
            )
            for number, (holder, belief) in enumerate(self._beliefs)
        ]
        agents = [*model.targets.values(), *model.decoys.values(), *model.searchers.values()]
        runners = model.truth.runners if isinstance(model.truth, SampledTruth) else {}
        watchers = [
            (it.name, it.spec.footprint) for it in (*model.searchers.values(), *model.holders)
        ]
        return Record(
            name=model.case.name,
            seed=model.streams.seed,
            run=model.streams.run,
            outcome=model.outcome,
            steps=model.now,
            scenario=model.case.to_dict(),
            events=list(model.events),
            positions={agent.name: list(agent.positions) for agent in agents if agent.positions},
            turns={name: list(it.turns) for name, it in runners.items()}
            | {name: list(it.turns) for name, it in model.searchers.items()},
            ports=dict(model.world.port_points),
            posts={name: it.spec.cell for name, it in model.commands.items() if it.spec.cell},
            geo=model.world.geo,
            ranges={name: footprint.half_range() for name, footprint in watchers if footprint},
            frames=list(self._frames),
            block=self._block,
            beliefs=histories,
            water=model.world.water,
            cost=model.world.cost,
            chances=list(self._chances),
            explained=is_explained(model.case),
            messages=trace.passages(model),
            reports=trace.tellings(model),
            contacts=trace.sightings(model),
            choices=list(self._choices),
            influences=list(self._influences),
        )

    def _note_beliefs(self) -> None:
        now = self._model.now
        estimates = [belief.predicted() for _, belief in self._beliefs]
        self._frames[now] = frame = [(self._grid(it), odds_on_destinations(it)) for it in estimates]
        if len(self._frames) * sum(grid.size for grid, _ in frame) > _MOST_VALUES:
            self._every *= 2
            self._frames = {
                step: kept
                for step, kept in self._frames.items()
                if step % self._every == 0 or step == now
            }

    def _grid(self, parts: list[Estimate]) -> NDArray[np.float32]:
        grid = np.asarray(sum(it.dynamics.picture(it.mass) for it in parts))
        if self._block > 1:
            for axis in (0, 1):
                grid = np.add.reduceat(grid, np.arange(0, grid.shape[axis], self._block), axis)
        # The far tails would be most of the file, and no picture can show them.
        return np.where(grid > 1e-6 * grid.max(), grid, 0).astype(np.float32)

    def _note_chance(self) -> None:
        """Take what this step's looks would find out of the targets' true distributions."""
        model, found = self._model, 0.0
        looks = [searcher.look for searcher in model.searchers.values()]
        for number, (dynamics, mass) in enumerate(self._unseen):
            mass, detected = dynamics.advance(mass, model.now, looks)
            self._unseen[number], found = (dynamics, mass), found + detected
        self._chances.append(min(self._chances[-1] + found / len(self._unseen), 1.0))

    def _note_choices(self) -> None:
        for agent in self._deciders:
            if len(agent.positions) > self._model.now:
                plan = self._plans.get(agent.name, ())
                self._choices.append(trace.choice_of(agent, self._model.now, plan))
                self._plans[agent.name] = agent.decision.then if isinstance(agent, Searcher) else ()

    def _note_influences(self, holder: Agent) -> None:
        now, log, held = self._model.now, holder.log, self._held[holder.name]
        earliest = min(log.revisions[self._revisions[holder.name] :], default=now)
        self._revisions[holder.name] = len(log.revisions)
        for piece in (it for step in range(earliest, now + 1) for it in log.of_step(step)):
            if (piece.step, piece.source) in held:
                continue
            held.add((piece.step, piece.source))
            for subject, belief in holder.beliefs.items():
                if effect := effect_of(piece, belief):
                    what = piece.source, piece.step, trace.kind_of(piece, subject)
                    informs = max(now, piece.step + 1)
                    self._influences.append(
                        trace.Influence(informs, holder.name, subject, *what, *effect)
                    )


def run(
    scenario: Scenario | str | Path,
    seed: int = 0,
    run: int = 0,
    progress: Progress = unwatched,
) -> Record:
    """Play one episode to its end. `progress` is told the steps done, and the most there can be."""
    scenario = loaded(scenario)
    return record_to_end(SearchModel(scenario, seed, run, watched=is_explained(scenario)), progress)


def record_to_end(model: SearchModel, progress: Progress = unwatched) -> Record:
    recorder = Recorder(model)
    recorder.run_to(model.last_step, progress)
    return recorder.record()
