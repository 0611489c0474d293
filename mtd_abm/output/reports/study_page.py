"""The report of one study."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from mtd_abm.core.units import in_one_unit
from mtd_abm.evaluation import Figure
from mtd_abm.experiments.axes import shown
from mtd_abm.experiments.findings import QUANTILES, CaseResult, StudyResult
from mtd_abm.output.plots.comparison import plot_curves, plot_intervals, plot_trends
from mtd_abm.output.reports.headlines import (
    HEADLINES,
    comparison_table,
    cut_short,
    notices,
    telling,
)
from mtd_abm.output.reports.page import (
    Block,
    Heading,
    Image,
    Points,
    Table,
    Text,
    amount,
    percent,
    render,
)
from mtd_abm.output.reports.sentences import findings

_MOST_ROWS, _MOST_DOTS, _MOST_LINES, _MOST_COLUMNS, _MOST_TRENDS = 200, 24, 8, 8, 6


def study_page(result: StudyResult, environments: Sequence[Mapping[str, str]]) -> bytes:
    study = result.study
    return render(study.name, study.settings.description, _blocks(result, environments))


def _blocks(result: StudyResult, environments: Sequence[Mapping[str, str]]) -> Iterator[Block]:
    yield from (Text(notice, warning=True) for notice in notices(result))
    cases = [it for it in result.cases if it.figures]
    if cases:
        yield Heading("Findings")
        yield Points(findings(result))
        yield comparison_table(result, _MOST_ROWS)
        yield from _overview_plots(cases)
        yield from _trend_plots(result, cases)
        yield from _learning_plot(cases)
        yield from _timing(result, cases)
        yield from _breakdowns(cases[:_MOST_ROWS])
    yield Heading("How this was made")
    methods = Counter((it.case.method, it.case.reason) for it in result.cases)
    yield Points(
        [
            *(
                f"{count:,} of {len(result.cases):,} cases: {method}, since {why}."
                for (method, why), count in methods.items()
            ),
            *_data_used(result.cases),
            f"Seed {result.study.settings.seed}. Runs with the same number share their luck, "
            "so differences are paired. About one 95% interval in twenty misses, so among many "
            "comparisons some look clear by chance.",
            "Times are among detections only. A case that detects less can have a shorter time.",
            *(
                ", ".join(f"{name} {version}" for name, version in it.items()) + "."
                for it in environments
            ),
            "Beside this page: summary.csv, comparisons.csv, curves.csv, manifest.json and runs/.",
        ]
    )


def _data_used(cases: list[CaseResult]) -> Iterator[str]:
    labels: dict[str, list[str]] = {}
    for case in (result.case for result in cases):
        for used in case.blueprint.data_used:
            labels.setdefault(f"The {used.medium}: {used}.", []).append(case.label)
    for sentence, users in list(labels.items())[:_MOST_ROWS]:
        more = f" and {len(users) - _MOST_LINES:,} more" * (len(users) > _MOST_LINES)
        yield sentence + f" In {'; '.join(users[:_MOST_LINES])}{more}." * (len(users) < len(cases))


def _overview_plots(cases: list[CaseResult]) -> Iterator[Block]:
    if not 1 < len(cases) <= _MOST_DOTS:
        return
    names = telling(cases)
    panels = {HEADLINES[name].title: [it.figures.get(name) for it in cases] for name in names}
    labels = [it.case.label for it in cases]
    yield Image(
        plot_intervals(labels, panels), "Each case, with its 95% interval where it has one."
    )
    if compared := [it for it in cases if it.differences]:
        changes = {
            HEADLINES[name].change_title: [it.differences.get(name) for it in compared]
            for name in names
        }
        picture = plot_intervals([it.case.label for it in compared], changes, differences=True)
        yield Image(picture, "Paired changes. A hollow point's interval includes zero.")


def _trend_plots(result: StudyResult, cases: list[CaseResult]) -> Iterator[Block]:
    for path in result.study.paths[:_MOST_TRENDS]:
        values, unit = in_one_unit([it.case.varied[path] for it in cases])
        positions = _positions(values)
        if positions is None or len(set(positions)) < 3:
            continue
        swept = path in result.study.settings.sweep
        groups = [_group(it, path) if swept else "" for it in cases]
        if len(set(groups)) > _MOST_LINES:
            swept, groups = False, [""] * len(cases)
        panels: dict[str, dict[str, list[tuple[float, Figure | None]]]] = {}
        for name in telling(cases):
            for it, group, position in zip(cases, groups, positions, strict=True):
                panels.setdefault(HEADLINES[name].title, {}).setdefault(group, []).append(
                    (position, it.figures.get(name))
                )
        across = f"{path}, in {unit}" if unit else path
        yield Image(plot_trends(across, panels, joined=swept), f"The figures against {path}.")


def _learning_plot(cases: list[CaseResult]) -> Iterator[Block]:
    lines = {
        it.case.label: [
            (int(of.path[1]), it.figures[of.name])
            for of in it.case.measures
            if of.path[0] == "by_encounter"
        ]
        for it in cases
        if "p_campaign" in it.figures
    }
    if lines:
        shown_lines = dict(list(lines.items())[:_MOST_LINES])
        picture = plot_trends(
            "encounter", {"Chance of stopping the target": shown_lines}, joined=True
        )
        yield Image(
            picture,
            "Each encounter of the campaign."
            + f" The first {_MOST_LINES} cases." * (len(lines) > _MOST_LINES),
        )


def _positions(values: list[Any]) -> list[float] | None:
    """The values as numbers, if they are; of lists such as [20, 1], the one item that varies."""
    if all(isinstance(value, list | tuple) and len(value) == len(values[0]) for value in values):
        varying = [items for items in zip(*values, strict=True) if len(set(map(shown, items))) > 1]
        values = list(varying[0]) if len(varying) == 1 else [None]
    return values if all(type(value) in (int, float) for value in values) else None


def _group(result: CaseResult, path: str) -> str:
    case = result.case
    others = [shown(value) for other, value in case.varied.items() if other != path]
    return ", ".join([case.name] * (case.name != case.label) + others)


def _timing(result: StudyResult, cases: list[CaseResult]) -> Iterator[Block]:
    yield Heading("When detection happens")
    related = sorted(cases, key=lambda it: it.baseline)[:_MOST_LINES]  # cases with their baseline
    spaced = [it for it in cases if any(it is other for other in related)]
    caption = "The chance of detection so far." + f" {len(spaced)} of the {len(cases):,} cases." * (
        spaced != cases
    )
    hours = {it.case.label: geo.hours for it in cases if (geo := it.case.blueprint.geo)}
    hours = hours if len(hours) == len(cases) else {}
    yield Image(plot_curves({it.case.label: it.curve for it in spaced if it.curve}, hours), caption)

    def time(case: CaseResult, name: str, digits: int) -> str:
        figure, size = case.figures[name], hours.get(case.case.label, 1)
        return amount(figure and Figure(*(size * it for it in figure)), 2 if hours else digits)

    columns = {"time_to_detect": "mean", "time_spread": "standard deviation"}
    rows = [
        [
            it.case.label,
            *(time(it, name, 2) for name in columns),
            *(time(it, name, 0) for name in QUANTILES),
        ]
        for it in cases[:_MOST_ROWS]
    ]
    headings = ["case", *columns.values(), *(f"{share:.0%} by" for share in QUANTILES.values())]
    yield Table(
        headings,
        rows,
        f"The {'hour' if hours else 'step'} of detection, among detections."
        + cut_short(result, _MOST_ROWS),
    )


def _breakdowns(cases: list[CaseResult]) -> Iterator[Block]:
    yield Heading("How episodes went")
    real = all(it.case.blueprint.geo for it in cases)
    lengths = ("duration_hours", "distance_nmi") if real else ("duration", "distance")
    overall = ("p_any", "p_all", "p_arrive", "false_alarms", *lengths)
    table = _table_of(cases, [(name, name) for name in overall])
    rows = [[*row, f"{it.runs:,}"] for row, it in zip(table.rows, cases, strict=True)]
    yield Table(
        [*table.headings, "runs"],
        rows,
        "Lengths are in steps, and distances in cells." * (not real),
    )
    others = (
        "time_to_intercept" + "_hours" * real,
        "decoys_inspected",
        "p_alert",
        "messages_lost",
        "evidence_dropped",
    )
    if len((table := _table_of(cases, [(name, name) for name in others])).headings) > 1:
        yield table
    for title, section, figure, least in (
        ("Each target", "by_target", "p_detect", 1),
        ("By true destination", "by_destination", "p_detect", 2),
        ("Who detected", "by_searcher", "found_by", 2),
    ):
        table = _table_of(cases, [(section, figure)])
        if len(table.headings) > least:
            yield from (Heading(title, 3), table)


def _table_of(cases: list[CaseResult], wanted: list[tuple[str, str]]) -> Table:
    """The measures whose paths start and end with one of the wanted pairs."""
    known = {it.name: it for case in cases for it in case.case.measures}
    measures = [it for it in known.values() if (it.path[0], it.path[-1]) in wanted]
    note = "The other columns are in summary.csv." * (len(measures) > _MOST_COLUMNS)
    measures = measures[:_MOST_COLUMNS]
    rows = [
        [
            case.case.label,
            *((percent if it.is_share else amount)(case.figures.get(it.name)) for it in measures),
        ]
        for case in cases
    ]
    return Table(["case", *(it.label for it in measures)], rows, note)
