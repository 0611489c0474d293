"""Showing a source the truth, for it to make a report from."""

import dataclasses
from typing import TYPE_CHECKING

import numpy as np

from mtd_abm.core.arrays import Floats
from mtd_abm.engine.sampled import SampledTruth
from mtd_abm.engine.truth import Reweighing
from mtd_abm.sensing.reports import Report
from mtd_abm.sensing.sources import ReportSettings, ReportSpec, VesselState

if TYPE_CHECKING:
    from mtd_abm.engine.model import SearchModel


def draw_report(model: "SearchModel", name: str, spec: ReportSpec) -> Report | None:
    settings = spec.settings
    if (report := settings.says.report(name, spec, _Witness(model, name, settings))) is None:
        return None
    trust = report.trust if settings.trust is None else settings.trust
    return dataclasses.replace(report, trust=trust, says=settings.says.name)


class _Witness:
    def __init__(self, model: "SearchModel", name: str, settings: ReportSettings) -> None:
        self._model, self._name, self._about, self._to = model, name, settings.about, settings.to
        self._searcher = model.searchers.get(settings.about)
        flies = self._searcher and self._searcher.spec.settings.flies
        self.world = model.world.aloft if flies else model.world
        self.rng = model.streams[name, "answer"]

    def state(self) -> VesselState | None:
        model, (places, odds) = self._model, self.whereabouts()
        if not odds.any():
            return None
        port, in_port = None, False
        if not self._searcher:
            if (runner := model.targets[self._about].runner).status != "at_large":
                return None
            port, in_port = runner.destination, runner.is_in_port
        receiver = model[self._to].positions[-1:]
        x, y = places[0].tolist()
        return VesselState(
            x, y, port, in_port, model.now - 1, receiver[0] if receiver else None, self.world
        )

    def choose(self, chances: Floats) -> int:
        return self._model.streams.choose(chances, self._name, "answer")

    def modes(self) -> tuple[tuple[str | None, ...], Floats]:
        truth = self._model.truth
        if isinstance(truth, SampledTruth):  # it may be bound for a port that its motion never uses
            runner = truth.runners[self._about]
            if runner.destination not in runner.dynamics.destinations:
                return (runner.destination,), np.ones(1)
        return truth.statistics.outcomes[self._about].destinations, truth.modes(self._about)

    def whereabouts(self) -> tuple[Floats, Floats]:
        if searcher := self._searcher:
            return np.array(searcher.positions[-1:], float), np.array([searcher.is_present], float)
        return self._model.truth.whereabouts(self._about)

    def departures(self) -> tuple[Floats, Floats]:
        return self._model.truth.departures(self._about)

    def condition(self, reweighing: Reweighing) -> None:
        if not self._searcher:
            self._model.truth.condition(self._about, reweighing)
