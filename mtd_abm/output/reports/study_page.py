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
    Headline,
    comparison_table,
    cut_short,
    notices,
    own_headlines,
    table_of,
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
from mtd_abm.output.reports.sentences import findings, own_findings

_MOST_ROWS, _MOST_DOTS, _MOST_LINES, _MOST_COLUMNS, _MOST_TRENDS = 200, 24, 8, 8, 6


def study_page(result: StudyResult, environments: Sequence[Mapping[str, str]]) -> bytes:
    study = result.study
    return render(study.name, study.settings.description, _blocks(result, environments))


def _blocks(result: StudyResult, environments: Sequence[Mapping[str, str]]) -> Iterator[Block]:
    yield from (Text(notice, warning=True) for notice in notices(result))
    cases = [case for case in result.cases if case.figures]
    if cases:
        yield Heading("Findings")
        yield Points(findings(result))
        yield comparison_table(result, _MOST_ROWS)
        headlines = {name: HEADLINES[name] for name in telling(cases)}
        yield from _overview_plots(cases, headlines)
        yield from _trend_plots(result, cases, headlines)
        yield from _learning_plot(cases)
        yield from _own_figures(result, cases)
        yield from _timing(result, cases)
        yield from _breakdowns(cases[:_MOST_ROWS])
    yield Heading("How this was made")
    methods = Counter((case.case.method, case.case.reason) for case in result.cases)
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
                ", ".join(f"{name} {version}" for name, version in versions.items()) + "."
                for versions in environments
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


def _own_figures(result: StudyResult, cases: list[CaseResult]) -> Iterator[Block]:
    """Two at a time, as the headline figures are."""
    own = list(own_headlines(cases).items())
    if own:
        yield Heading("Your own figures")
    for first in range(0, len(own), 2):
        pair = dict(own[first : first + 2])
        if sentences := [text for named in pair.items() for text in own_findings(result, *named)]:
            yield Points(sentences)
        yield table_of(result, pair, _MOST_ROWS)
        known = {name: pair[name] for name in pair if any(case.figures.get(name) for case in cases)}
        if known:
            yield from _overview_plots(cases, known)
            yield from _trend_plots(result, cases, known)


def _overview_plots(cases: list[CaseResult], headlines: Mapping[str, Headline]) -> Iterator[Block]:
    if not 1 < len(cases) <= _MOST_DOTS:
        return
    panels = {
        headline.title: [case.figures.get(name) for case in cases]
        for name, headline in headlines.items()
    }
    labels = [case.case.label for case in cases]
    yield Image(
        plot_intervals(labels, panels), "Each case, with its 95% interval where it has one."
    )
    if compared := [case for case in cases if case.differences]:
        changes = {
            headline.change_title: [case.differences.get(name) for case in compared]
            for name, headline in headlines.items()
        }
        picture = plot_intervals([case.case.label for case in compared], changes, differences=True)
        yield Image(picture, "Paired changes. A hollow point's interval includes zero.")


def _trend_plots(
    result: StudyResult, cases: list[CaseResult], headlines: Mapping[str, Headline]
) -> Iterator[Block]:
    for path in result.study.paths[:_MOST_TRENDS]:
        values, unit = in_one_unit([case.case.varied[path] for case in cases])
        positions = _positions(values)
        if positions is None or len(set(positions)) < 3:
            continue
        swept = path in result.study.settings.sweep
        groups = [_group(case, path) if swept else "" for case in cases]
        if len(set(groups)) > _MOST_LINES:
            swept, groups = False, [""] * len(cases)
        panels: dict[str, dict[str, list[tuple[float, Figure | None]]]] = {}
        for name, headline in headlines.items():
            for case, group, position in zip(cases, groups, positions, strict=True):
                panels.setdefault(headline.title, {}).setdefault(group, []).append(
                    (position, case.figures.get(name))
                )
        across = f"{path}, in {unit}" if unit else path
        yield Image(plot_trends(across, panels, joined=swept), f"The figures against {path}.")


def _learning_plot(cases: list[CaseResult]) -> Iterator[Block]:
    lines = {
        case.case.label: [
            (int(of.path[1]), case.figures[of.name])
            for of in case.case.measures
            if of.path[0] == "by_encounter"
        ]
        for case in cases
        if "p_campaign" in case.figures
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
    related = sorted(cases, key=lambda case: case.baseline)[
        :_MOST_LINES
    ]  # cases with their baseline
    spaced = [case for case in cases if any(case is other for other in related)]
    caption = "The chance of detection so far." + f" {len(spaced)} of the {len(cases):,} cases." * (
        spaced != cases
    )
    hours = {case.case.label: geo.hours for case in cases if (geo := case.case.blueprint.geo)}
    hours = hours if len(hours) == len(cases) else {}
    yield Image(
        plot_curves({case.case.label: case.curve for case in spaced if case.curve}, hours), caption
    )

    def time(case: CaseResult, name: str, digits: int) -> str:
        figure, size = case.figures[name], hours.get(case.case.label, 1)
        return amount(
            figure and Figure(*(size * number for number in figure)), 2 if hours else digits
        )

    columns = {"time_to_detect": "mean", "time_spread": "standard deviation"}
    rows = [
        [
            case.case.label,
            *(time(case, name, 2) for name in columns),
            *(time(case, name, 0) for name in QUANTILES),
        ]
        for case in cases[:_MOST_ROWS]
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
    real = all(case.case.blueprint.geo for case in cases)
    lengths = ("duration_hours", "distance_nmi") if real else ("duration", "distance")
    overall = ("p_any", "p_all", "p_arrive", "false_alarms", *lengths)
    table = _table_of(cases, [(name, name) for name in overall])
    rows = [[*row, f"{case.runs:,}"] for row, case in zip(table.rows, cases, strict=True)]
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
    known = {measure.name: measure for case in cases for measure in case.case.measures}
    measures = [
        measure for measure in known.values() if (measure.path[0], measure.path[-1]) in wanted
    ]
    note = "The other columns are in summary.csv." * (len(measures) > _MOST_COLUMNS)
    measures = measures[:_MOST_COLUMNS]
    rows = [
        [
            case.case.label,
            *(
                (percent if measure.is_share else amount)(case.figures.get(measure.name))
                for measure in measures
            ),
        ]
        for case in cases
    ]
    return Table(["case", *(measure.label for measure in measures)], rows, note)
