"""The outcome of an evaluation."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from mtd_abm.core.arrays import Floats
from mtd_abm.core.display import Displayed
from mtd_abm.engine.scrambles import TRACKS_A_SCRAMBLE
from mtd_abm.environment.course import Timed
from mtd_abm.environment.places import Cell
from mtd_abm.evaluation.intervals import Figure
from mtd_abm.evaluation.measures import Measure
from mtd_abm.evaluation.method import Method
from mtd_abm.evaluation.pool import Curve
from mtd_abm.scenario import Scenario

Tracks = dict[str, list[Cell]]


class Plan(NamedTuple):
    """The searchers' tracks while nothing is found, in one branch of an evaluation."""

    chance: float
    tracks: Tracks
    paths: dict[str, list[Timed]]
    """The same with every turn, as times and places."""


@dataclass(frozen=True, repr=False)
class Evaluation(Displayed):
    """The figures of a scenario, as `evaluate` returns them.

    Args:
        scenario: What was evaluated.
        method: How the figures were worked out.
        reason: Why this method was chosen.
        runs: How many runs were made.
        seed: The seed of those runs.
        measures: What each figure measures.
        figures: Every figure by name. None where no run bears on it.
        curve: The chance of detection by each step from 1, with its 95% interval.
        precise_enough: False if `within` was given, and the greatest number of runs didn't reach
            it.
        plans: The searchers' tracks while nothing is found, each with its chance.
        escapes: The mean time, in steps, that targets which were never stopped spent in each cell
            [x, y].
    """

    scenario: Scenario
    method: Method
    reason: str
    runs: int
    seed: int
    measures: list[Measure]
    figures: dict[str, Figure | None]
    curve: Curve
    precise_enough: bool = True
    plans: list[Plan] = field(default_factory=list)
    escapes: Floats | None = None

    @property
    def p_detect(self) -> Figure:
        return self._certain("p_detect")

    @property
    def time_to_detect(self) -> Figure | None:
        return self.figures["time_to_detect"]

    @property
    def p_intercept(self) -> Figure | None:
        """None unless the scenario has `stop_on: intercept`."""
        return self.figures.get("p_intercept")

    @property
    def how(self) -> str:
        """The method and its effort, in words."""
        if self.method == "ensemble":
            return f"ensemble of {self.runs * TRACKS_A_SCRAMBLE:,} tracks"
        return "exact" if self.method == "exact" else f"{self.method}, {self.runs:,} runs"

    @property
    def duration(self) -> Figure:
        return self._certain("duration")

    @property
    def tracks(self) -> Tracks | None:
        """The searchers' tracks while nothing is found, if there is just one such plan."""
        return self.plans[0].tracks if len(self.plans) == 1 else None

    def by_destination(self, target: str | None = None) -> dict[str, Figure | None]:
        """The chance of detecting a target (by default the first) by where it is really bound."""
        wanted = (
            "by_destination",
            target or next(iter(self.scenario.compiled.targets)),
            "p_detect",
        )
        return {
            measure.path[2]: self.figures[measure.name]
            for measure in self.measures
            if (*measure.path[:2], measure.path[-1]) == wanted
        }

    def to_dict(self) -> dict[str, Any]:
        """What `mtd-abm evaluate --json` prints."""
        result: dict[str, Any] = {"scenario": self.scenario.name}
        for key in ("method", "reason", "runs", "seed", "precise_enough"):
            result[key] = getattr(self, key)
        for measure in self.measures:
            section, figure = result, self.figures[measure.name]
            for key in measure.path[:-1]:
                section = section.setdefault(key, {})
            section[measure.path[-1]] = figure and figure._asdict()
        if searched := self.scenario.already_searched:
            result["already_searched"] = searched
        if self.tracks is not None:
            result["tracks"] = self.tracks
        return result

    def _certain(self, name: str) -> Figure:
        figure = self.figures[name]
        assert figure is not None, "every run bears on a plain mean"
        return figure

    def __repr__(self) -> str:
        value, low, high = self.p_detect
        interval = "" if self.method == "exact" else f" ({low:.3f} to {high:.3f})"
        return (
            f"<Evaluation of {self.scenario.name}: p_detect {value:.3f}{interval}, {self.method}>"
        )
