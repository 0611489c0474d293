"""What a study comes to, for its page and for the terminal: its main figures, and any warnings."""

import shlex
from collections.abc import Iterator
from typing import NamedTuple

from mtd_abm.core.words import counted
from mtd_abm.experiments.findings import CaseResult, StudyResult
from mtd_abm.output.reports.page import Table, Writer, amount, change, percent, points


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


HEADLINES = {
    "p_intercept": _Headline("chance of interception"),
    "p_detect": _Headline("chance of detection"),
    "p_campaign": _Headline("chance over the campaign"),
    "time_to_detect_hours": _Headline("time to detection", "hours", amount, change),
    "time_to_detect": _Headline("time to detection", "steps", amount, change),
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
            f"{', '.join(it.name for it in moved[:5])}{' and more' * (len(moved) > 5)}. "
            f"They are now in {moved[0].parent}, and the runs that were needed were made again."
        )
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
        many = counted(len(loose), "cases")
        yield f"The precision asked for wasn't reached in {many}, as in “{loose[0]}”."


def comparison_table(result: StudyResult, most: int, brief: bool = False) -> Table:
    """The headline figures and their changes. A brief one leaves out what says least."""
    cases, compared = result.cases[:most], any(it.differences for it in result.cases)
    columns = [("case", [it.case.label for it in cases])]
    for name in telling(cases) if brief else _headlines(cases):
        heading, unit, level, difference = HEADLINES[name]
        levels = [level(it.figures.get(name)) for it in cases]
        bare = [text.partition(" (")[0] for text in levels]
        heading += f", {unit}" * (unit != "points")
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
    note += f" Changes are against {against}." * compared + cut_short(result, most)
    return Table(
        [it for it, _ in columns], list(zip(*(it for _, it in columns), strict=True)), note
    )


def cut_short(result: StudyResult, most: int) -> str:
    return f" These are the first {most} of {len(result.cases):,} cases." * (
        len(result.cases) > most
    )


def _headlines(cases: list[CaseResult]) -> list[str]:
    """Where there is an interception or a campaign to tell of, it takes the place of the time."""
    known = {it.name for case in cases for it in case.case.measures}
    return [name for name in HEADLINES if name in known][:2]


def telling(cases: list[CaseResult]) -> list[str]:
    """The headline figures worth a panel. A certain detection, or none, isn't."""
    chance, time = _headlines(cases) if cases else ("p_detect", "time_to_detect")
    if not time.startswith("time"):
        return [chance, time]
    chances = [it.value for case in cases if (it := case.figures.get("p_detect"))] or [0]
    names = ["p_detect"] * (min(chances) < 0.9995) + [time] * (max(chances) > 0)
    return names or ["p_detect"]
