"""The report of one study."""

import shlex
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from mtd_abm.plots.comparison import plot_curves, plot_intervals, plot_trends
from mtd_abm.reports.page import (
    Block,
    Heading,
    Image,
    Points,
    Table,
    Text,
    Writer,
    amount,
    change,
    percent,
    points,
    render,
)
from mtd_abm.reports.sentences import findings
from mtd_abm.studies import Figure
from mtd_abm.studies.axes import shown
from mtd_abm.studies.findings import QUANTILES, CaseResult, StudyResult

_MOST_ROWS, _MOST_DOTS, _MOST_LINES, _MOST_COLUMNS, _MOST_TRENDS = 200, 24, 8, 8, 6


class _Headline(NamedTuple):
    heading: str
    unit: str = "points"
    level: Writer = percent
    difference: Writer = points

    @property
    def title(self) -> str:
        return self.heading.capitalize() + f", in {self.unit}" * (self.unit != "points")

    @property
    def change_title(self) -> str:
        return f"{self.heading.capitalize()}, in {self.unit}"


_HEADLINES = {
    "p_intercept": _Headline("chance of interception"),
    "p_detect": _Headline("chance of detection"),
    "p_campaign": _Headline("chance over the campaign"),
    "time_to_detect_hours": _Headline("time to detection", "hours", amount, change),
    "time_to_detect": _Headline("time to detection", "steps", amount, change),
}


def study_page(result: StudyResult, environments: Sequence[Mapping[str, str]]) -> bytes:
    study = result.study
    return render(study.name, study.settings.description, _blocks(result, environments))


def notices(result: StudyResult) -> Iterator[str]:
    """What a reader must know before trusting the figures."""
    for it in [it for it in result.cases if it.failed][:10]:
        first = it.first_failures[0]
        effect = (
            "The figures leave them out, and may be biased" if it.figures else "It has no figures"
        )
        row = map(
            str,
            (result.folder, *["--"] * it.case.label.startswith("-"), it.case.label, first.number),
        )
        yield (
            f"{it.failed:,} of {it.failed + it.runs:,} runs of “{it.case.label}” failed. {effect}. "
            f"The first was run {first.number} with seed {result.study.settings.seed}: "
            f"{first.error}. To see it again: mtd-abm replay {shlex.join(row)}"
        )
    if loose := [it.case.label for it in result.cases if it.figures and not it.precise_enough]:
        yield f"The precision asked for wasn't reached in {len(loose):,} cases, as in “{loose[0]}”."


def comparison_table(result: StudyResult, most: int, brief: bool = False) -> Table:
    """The headline figures and their changes. A brief one leaves out what says least."""
    cases, compared = result.cases[:most], any(it.differences for it in result.cases)
    columns = [("case", [it.case.label for it in cases])]
    for name in _telling(cases) if brief else _headlines(cases):
        heading, unit, level, difference = _HEADLINES[name]
        levels = [level(it.figures.get(name)) for it in cases]
        bare = [text.partition(" (")[0] for text in levels]
        columns.append((heading, bare if brief and compared else levels))
        if compared:
            changes = [it.differences.get(name) for it in cases]
            columns.append((f"change, {unit}", [difference(it) if it else "" for it in changes]))
    bases = {result.cases[it.baseline].case.label for it in result.cases}
    example = next((it for it in result.cases if it.differences), result.cases[0])
    against = f"“{result.cases[example.baseline].case.label}”"
    if len(bases) > 1:
        against = f"the matching case: for “{example.case.label}”, {against}"
    exact = all(it.case.method == "exact" for it in result.cases)
    note = "All figures are exact." if exact else "Brackets hold 95% intervals."
    note += f" Changes are against {against}." * compared + _cut_short(result, most)
    return Table(
        [it for it, _ in columns], list(zip(*(it for _, it in columns), strict=True)), note
    )


def _cut_short(result: StudyResult, most: int) -> str:
    return f" These are the first {most} of {len(result.cases):,} cases." * (
        len(result.cases) > most
    )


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


def _headlines(cases: list[CaseResult]) -> list[str]:
    """Where there is an interception or a campaign to tell of, it takes the place of the time."""
    known = {it.name for case in cases for it in case.case.measures}
    return [name for name in _HEADLINES if name in known][:2]


def _telling(cases: list[CaseResult]) -> list[str]:
    """The headline figures worth a panel. A certain detection, or none, isn't."""
    chance, time = _headlines(cases) if cases else ("p_detect", "time_to_detect")
    if not time.startswith("time"):
        return [chance, time]
    chances = [it.value for case in cases if (it := case.figures.get("p_detect"))] or [0]
    names = ["p_detect"] * (min(chances) < 0.9995) + [time] * (max(chances) > 0)
    return names or ["p_detect"]


def _overview_plots(cases: list[CaseResult]) -> Iterator[Block]:
    if not 1 < len(cases) <= _MOST_DOTS:
        return
    names = _telling(cases)
    panels = {_HEADLINES[name].title: [it.figures.get(name) for it in cases] for name in names}
    labels = [it.case.label for it in cases]
    yield Image(
        plot_intervals(labels, panels), "Each case, with its 95% interval where it has one."
    )
    if compared := [it for it in cases if it.differences]:
        changes = {
            _HEADLINES[name].change_title: [it.differences.get(name) for it in compared]
            for name in names
        }
        picture = plot_intervals([it.case.label for it in compared], changes, differences=True)
        yield Image(picture, "Paired changes. A hollow point's interval includes zero.")


def _trend_plots(result: StudyResult, cases: list[CaseResult]) -> Iterator[Block]:
    for path in result.study.paths[:_MOST_TRENDS]:
        positions = _positions([it.case.varied[path] for it in cases])
        if positions is None or len(set(positions)) < 3:
            continue
        swept = path in result.study.settings.sweep
        groups = [_group(it, path) if swept else "" for it in cases]
        if len(set(groups)) > _MOST_LINES:
            swept, groups = False, [""] * len(cases)
        panels: dict[str, dict[str, list[tuple[float, Figure | None]]]] = {}
        for name in _telling(cases):
            for it, group, position in zip(cases, groups, positions, strict=True):
                panels.setdefault(_HEADLINES[name].title, {}).setdefault(group, []).append(
                    (position, it.figures.get(name))
                )
        yield Image(plot_trends(path, panels, joined=swept), f"The figures against {path}.")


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
        + _cut_short(result, _MOST_ROWS),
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
