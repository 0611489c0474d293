"""What a study comes to, for its page and for the terminal: its main figures, and any warnings."""

import shlex
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from mtd_abm.core.words import counted
from mtd_abm.experiments.findings import CaseResult, StudyResult
from mtd_abm.output.reports.page import (
    Table,
    Writer,
    amount,
    change,
    own_amount,
    own_change,
    percent,
    points,
)

_MOST_OWN_IN_BRIEF = 2


class Headline(NamedTuple):
    heading: str
    unit: str = "points"
    level: Writer = percent
    difference: Writer = points

    @property
    def title(self) -> str:
        return self.change_title.removesuffix(", in points")

    @property
    def change_title(self) -> str:
        return self.heading[0].upper() + self.heading[1:] + f", in {self.unit}" * bool(self.unit)


HEADLINES = {
    "p_intercept": Headline("chance of interception"),
    "p_detect": Headline("chance of detection"),
    "p_campaign": Headline("chance over the campaign"),
    "time_to_detect_hours": Headline("time to detection", "hours", amount, change),
    "time_to_detect": Headline("time to detection", "steps", amount, change),
}


def own_headlines(cases: list[CaseResult]) -> dict[str, Headline]:
    """One for each of the user's own metrics, in any of the cases."""
    return {
        measure.name: Headline(f"chance of {measure.label}")
        if measure.is_share
        else Headline(f"mean {measure.label}", "", own_amount, own_change)
        for result in cases
        for measure in result.case.measures
        if measure.path[0] == "metrics"
    }


def notices(result: StudyResult) -> Iterator[str]:
    """What a reader must know before trusting the figures."""
    if result.earlier_model:
        yield (
            f"These are the figures stored in {result.folder} by another version of mtd_abm, "
            "whose model may differ. For today's, choose another folder."
        )
    if moved := result.set_aside:
        yield (
            f"{counted(len(moved), 'files')} in runs/ failed the checksum, or repeated other runs: "
            f"{', '.join(file.name for file in moved[:5])}{' and more' * (len(moved) > 5)}. "
            f"They are now in {moved[0].parent}, and the runs that were needed were made again."
        )
    for failing in [case for case in result.cases if case.failed][:10]:
        first, label = failing.first_failures[0], failing.case.label
        effect = (
            "The figures leave them out, and may be biased"
            if failing.figures
            else "It has no figures"
        )
        row = map(str, (result.folder, *["--"] * label.startswith("-"), label, first.number))
        yield (
            f"{failing.failed:,} of {failing.failed + failing.runs:,} runs of “{label}” failed. "
            f"{effect}. The first was run {first.number} with seed {result.study.settings.seed}: "
            f"{first.error}. To see it again: mtd-abm replay {shlex.join(row)}"
        )
    if loose := [
        case.case.label for case in result.cases if case.figures and not case.precise_enough
    ]:
        many = counted(len(loose), "cases")
        yield f"The precision asked for wasn't reached in {many}, as in “{loose[0]}”."


def comparison_table(result: StudyResult, most: int, brief: bool = False) -> Table:
    """The headline figures and their changes. A brief one leaves out what says least."""
    cases = result.cases[:most]
    headlines = {name: HEADLINES[name] for name in (telling if brief else _headlines)(cases)}
    if brief:
        headlines |= list(own_headlines(cases).items())[:_MOST_OWN_IN_BRIEF]
    return table_of(result, headlines, most, brief)


def table_of(
    result: StudyResult, headlines: Mapping[str, Headline], most: int, brief: bool = False
) -> Table:
    cases, compared = result.cases[:most], any(case.differences for case in result.cases)
    columns = [("case", [case.case.label for case in cases])]
    for name, (heading, unit, level, difference) in headlines.items():
        levels = [level(case.figures.get(name)) for case in cases]
        bare = [text.partition(" (")[0] for text in levels]
        with_unit = heading + f", {unit}" * (unit not in ("points", ""))
        columns.append((with_unit, bare if brief and compared else levels))
        if compared:
            changes = [case.differences.get(name) for case in cases]
            title = f"change, {unit}" if unit else "change"
            columns.append((title, [difference(delta) if delta else "" for delta in changes]))
    bases = {result.cases[case.baseline].case.label for case in result.cases}
    example = next((case for case in result.cases if case.differences), result.cases[0])
    against = f"“{result.cases[example.baseline].case.label}”"
    if len(bases) > 1:
        against = f"the matching case: for “{example.case.label}”, {against}"
    exact = all(case.case.method == "exact" for case in result.cases)
    note = "All figures are exact." if exact else "Brackets hold 95% intervals."
    note += f" Changes are against {against}." * compared + cut_short(result, most)
    return Table(
        [title for title, _ in columns],
        list(zip(*(cells for _, cells in columns), strict=True)),
        note,
    )


def cut_short(result: StudyResult, most: int) -> str:
    return f" These are the first {most} of {len(result.cases):,} cases." * (
        len(result.cases) > most
    )


def _headlines(cases: list[CaseResult]) -> list[str]:
    """Where there is an interception or a campaign to tell of, it takes the place of the time."""
    known = {measure.name for case in cases for measure in case.case.measures}
    known -= own_headlines(cases).keys()
    return [name for name in HEADLINES if name in known][:2]


def telling(cases: list[CaseResult]) -> list[str]:
    """The headline figures worth a panel. A certain detection, or none, isn't."""
    chance, time = _headlines(cases) if cases else ("p_detect", "time_to_detect")
    if not time.startswith("time"):
        return [chance, time]
    chances = [figure.value for case in cases if (figure := case.figures.get("p_detect"))] or [0]
    names = ["p_detect"] * (min(chances) < 0.9995) + [time] * (max(chances) > 0)
    return names or ["p_detect"]
