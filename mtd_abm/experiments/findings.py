"""A study's figures and differences, and the tables that hold them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from mtd_abm.core.display import Displayed
from mtd_abm.core.errors import InputError, unknown
from mtd_abm.core.tables import as_csv
from mtd_abm.evaluation.intervals import Figure
from mtd_abm.evaluation.pool import Curve
from mtd_abm.evaluation.runs import Run
from mtd_abm.experiments.axes import shown
from mtd_abm.experiments.differences import paired_differences
from mtd_abm.experiments.runner import Standing
from mtd_abm.experiments.store import Store, WritableStore
from mtd_abm.experiments.study import Case, Study

QUANTILES = {
    "time_p10": 0.1,
    "time_p25": 0.25,
    "time_median": 0.5,
    "time_p75": 0.75,
    "time_p90": 0.9,
}
Row = dict[str, Any]


@dataclass(frozen=True)
class CaseResult:
    case: Case
    runs: int
    failed: int
    first_failures: list[Run]
    precise_enough: bool
    figures: Mapping[str, Figure | None]
    """Empty if failed runs left nothing to go on."""
    curve: Curve | None
    baseline: int
    differences: Mapping[str, Figure]

    def __getitem__(self, name: str) -> Figure:
        if (figure := self.figures.get(name)) is None:
            raise InputError(unknown("figure", name, filter(self.figures.get, self.figures)))
        return figure


@dataclass(frozen=True, repr=False)
class StudyResult(Displayed):
    """The figures of every case of a study.

    Args:
        study: What was run.
        folder: Where its runs are kept.
        cases: The result of each case, in the study's order.
        earlier_model: Whether the folder is another version's, read as it stands.
        set_aside: Files of runs that were damaged, or weren't this study's, and were left out.
    """

    study: Study
    folder: Path
    cases: list[CaseResult]
    earlier_model: bool
    set_aside: list[Path]

    @classmethod
    def of(cls, study: Study, store: WritableStore, standings: list[Standing]) -> "StudyResult":
        cases = [
            _case_result(study, store, standing, standings[baseline])
            for standing, baseline in zip(standings, study.baselines, strict=True)
        ]
        return cls(study, store.folder, cases, store.is_earlier, store.set_aside)

    def __getitem__(self, label: str) -> CaseResult:
        for result in self.cases:
            if result.case.label == label:
                return result
        raise InputError(unknown("case", label, [result.case.label for result in self.cases]))

    @property
    def failed(self) -> int:
        return sum(result.failed for result in self.cases)

    @property
    def summary(self) -> pd.DataFrame:
        """A row for each case, as in summary.csv."""
        return pd.DataFrame(self.summary_rows())

    @property
    def comparisons(self) -> pd.DataFrame:
        """A row for each figure of each case, less that of the case it is compared to."""
        return pd.DataFrame(self.comparison_rows())

    @property
    def runs(self) -> pd.DataFrame:
        """Every stored run. Unlike the rest, this takes memory in proportion to their number."""
        return Store(self.folder).table().to_pandas()

    def summary_rows(self) -> list[Row]:
        names = dict.fromkeys(
            measure.name for result in self.cases for measure in result.case.measures
        )
        names = dict.fromkeys([*list(names)[:4], *QUANTILES, *names])
        return [
            {
                "case": result.case.name,
                **{path: _cell(value) for path, value in result.case.varied.items()},
                "method": result.case.method,
                "runs": result.runs,
                "failed": result.failed,
                **{
                    key: value
                    for name in names
                    for key, value in _spread(name, result.figures.get(name))
                },
                "precise_enough": result.precise_enough,
                "case_number": result.case.number,
                "label": result.case.label,
            }
            for result in self.cases
        ]

    def comparison_rows(self) -> Iterator[Row]:
        for result in self.cases:
            pair = {
                "case": result.case.label,
                "compared_to": self.cases[result.baseline].case.label,
            }
            for name, difference in result.differences.items():
                yield pair | {"figure": name} | dict(_spread("difference", difference))

    def curve_rows(self) -> Iterator[Row]:
        for result in self.cases:
            for step, numbers in enumerate(zip(*result.curve or (), strict=True), 1):
                figure = Figure(*map(float, numbers))
                yield {"case": result.case.label, "step": step} | dict(_spread("p_detect", figure))

    def tables(self) -> dict[str, bytes]:
        """The CSV files of its folder, by name."""
        summary = self.summary_rows()
        pair, curve = ["case", "compared_to", "figure"], ["case", "step"]
        return {
            "curves.csv": as_csv([*curve, *dict(_spread("p_detect", None))], self.curve_rows()),
            "comparisons.csv": as_csv(
                [*pair, *dict(_spread("difference", None))], self.comparison_rows()
            ),
            "summary.csv": as_csv(list(summary[0]), summary),
        }

    def __repr__(self) -> str:
        return f"<StudyResult of {self.study.name}: {len(self.cases)} cases in {self.folder}>"


def _case_result(study: Study, store: Store, standing: Standing, base: Standing) -> CaseResult:
    case, pool, usable = standing.case, standing.pool, _usable(standing)
    figures = pool.figures() if usable else {}
    differences = {}
    if usable:
        last_step = case.blueprint.settings.steps
        figures |= {name: pool.quantile(share, last_step) for name, share in QUANTILES.items()}
    if usable and _usable(base) and base is not standing:
        runs, base_runs = (
            store.runs(side.case.number, range(side.read)) for side in (standing, base)
        )
        differences = paired_differences(pool, runs, base.pool, base_runs)
    return CaseResult(
        case,
        pool.runs,
        standing.failed,
        standing.first_failures,
        usable and study.settings.shortfall(figures) <= 1,
        figures,
        pool.curve() if usable else None,
        base.case.number,
        differences,
    )


def _usable(standing: Standing) -> bool:
    """An exact figure without one of its branches would simply be wrong."""
    return standing.pool.runs > 0 and not (standing.failed and standing.case.method == "exact")


def _spread(name: str, figure: Figure | None) -> Iterable[tuple[str, float | None]]:
    numbers = (None, None, None) if figure is None else map(float, figure)
    return zip((name, f"{name}_low", f"{name}_high"), numbers, strict=True)


def _cell(value: Any) -> Any:
    return value if isinstance(value, int | float) else shown(value)
