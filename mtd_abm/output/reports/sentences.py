"""A study's findings in plain sentences."""

from mtd_abm.evaluation import Figure
from mtd_abm.experiments.findings import CaseResult, StudyResult
from mtd_abm.output.reports.headlines import Headline
from mtd_abm.output.reports.page import decimals_for, percent

_MOST, _MOST_OWN = 12, 4
_CHANCES = {
    "p_intercept": "the chance of interception",
    "p_detect": "the chance of detection",
    "p_campaign": "the mean chance over the campaign",
}
_NOTICEABLE = dict.fromkeys(_CHANCES, 5e-4) | {"time_to_detect": 5e-3}
"""Exact differences below these round to nothing as they are written."""


def findings(result: StudyResult) -> list[str]:
    compared = [case for case in result.cases if case.differences]
    if not compared:
        return [_alone(case) for case in result.cases[:_MOST] if case.figures]
    sentences = _highest([case for case in result.cases if case.figures])
    if len(compared) > _MOST:
        sentences.append(f"These are the {_MOST} largest of {len(compared):,} differences.")
        compared = sorted(compared, key=_size, reverse=True)[:_MOST]
    return sentences + [_against(case, result.cases[case.baseline]) for case in compared]


def own_findings(result: StudyResult, name: str, headline: Headline) -> list[str]:
    """The largest of the clear changes in one of the user's own figures."""
    compared = [case for case in result.cases if case.differences.get(name)]
    clear = [
        case
        for case in compared
        if (change := case.differences[name]).low * change.high > 0 and abs(change.value) > 1e-12
    ]
    if compared and not clear:
        return [f"No case makes a clear difference to the {headline.heading}."]
    sentences = []
    for case in sorted(clear, key=lambda case: -abs(case.differences[name].value))[:_MOST_OWN]:
        change, base = case.differences[name], result.cases[case.baseline]
        size = (
            _magnitude(change, 100, headline.unit, 1)
            if headline.unit
            else _magnitude(change, 1, "", decimals_for(change))
        )
        verb = "raises" if change.value > 0 else "lowers"
        sentences.append(
            f"Against “{base.case.label}”, “{case.case.label}” {verb} the {headline.heading} "
            f"by {size}."
        )
    return sentences


def _highest(cases: list[CaseResult]) -> list[str]:
    """Only if it stands clear. With two cases, their one difference says it all."""
    name = next((name for name in _CHANCES if all(case.figures.get(name) for case in cases)), None)
    if name is None or len(cases) < 3:
        return []
    second, first = sorted(cases, key=lambda case: case[name].value)[-2:]
    if first[name].low - second[name].high < _NOTICEABLE[name]:
        return []
    return [
        f"In “{first.case.label}” {_CHANCES[name]} is highest, at {percent(first[name])}. Next is "
        f"“{second.case.label}”, at {percent(second[name])}."
    ]


def _size(result: CaseResult) -> list[float]:
    differences = (result.differences.get(name) for name in _NOTICEABLE)
    return [round(abs(difference.value), 3) if difference else 0 for difference in differences]


def _alone(result: CaseResult) -> str:
    chance, time = result.figures["p_detect"], result.figures["time_to_detect"]
    geo = result.case.blueprint.geo
    when = f", on average at step {time.value:,.1f}" if time else ""
    if time and geo:
        when = f", on average after {geo.clock(time.value)}"
    if stop := result.figures.get("p_intercept"):
        when = f", and of interception {percent(stop)}"
    return f"In “{result.case.label}” the chance of detection is {percent(chance)}{when}."


def _against(result: CaseResult, base: CaseResult) -> str:
    clauses = [_chance(result, base, name) for name in _CHANCES if name in result.differences]
    sentence = f"Against “{base.case.label}”, “{result.case.label}” {'. It '.join(clauses)}."
    if len(clauses) > 1:
        return sentence
    in_hours = result.differences.get("time_to_detect_hours")
    if not (delay := in_hours or result.differences.get("time_to_detect")):
        return sentence
    if not _is_clear(delay, "time_to_detect"):
        return f"{sentence} Detections come no clearly sooner or later."
    direction = "later" if delay.value > 0 else "sooner"
    size = _magnitude(delay, 60, "minutes", 1) if in_hours else _magnitude(delay, 1, "steps", 2)
    return f"{sentence} Detections come {direction}, by {size}."


def _chance(result: CaseResult, base: CaseResult, name: str) -> str:
    (now, before), difference, what = (
        _both(result, base, name),
        result.differences[name],
        _CHANCES[name],
    )
    if min(now, before) > 0.9995 and name == "p_detect":
        return "also all but always ends in detection"
    if _is_clear(difference, name):
        verb = "raises" if difference.value > 0 else "lowers"
        size = _magnitude(difference, 100, "points", 1)
        return f"{verb} {what} from {before:.1%} to {now:.1%}, by {size}"
    if difference.low == difference.high:
        return f"leaves {what} at {now:.1%}"
    span = f"{100 * difference.low:+z.1f} to {100 * difference.high:+z.1f} points"
    return f"makes no clear difference to {what} ({span})"


def _both(result: CaseResult, base: CaseResult, name: str) -> list[float]:
    return [figure.value for case in (result, base) if (figure := case.figures[name])]


def _is_clear(difference: Figure, name: str) -> bool:
    return difference.low * difference.high > 0 and abs(difference.value) >= _NOTICEABLE[name]


def _magnitude(difference: Figure, scale: float, unit: str, digits: int) -> str:
    low, value, high = (
        f"{size:,.{digits}f}" for size in sorted(abs(scale * number) for number in difference)
    )
    interval = "" if difference.low == difference.high else f" ({low} to {high})"
    return f"{value} {unit}".rstrip() + interval
