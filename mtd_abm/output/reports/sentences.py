"""A study's findings in plain sentences."""

from mtd_abm.evaluation import Figure
from mtd_abm.experiments.findings import CaseResult, StudyResult
from mtd_abm.output.reports.page import percent

_MOST = 12
_CHANCES = {
    "p_intercept": "the chance of interception",
    "p_detect": "the chance of detection",
    "p_campaign": "the mean chance over the campaign",
}
_NOTICEABLE = dict.fromkeys(_CHANCES, 5e-4) | {"time_to_detect": 5e-3}
"""Exact differences below these round to nothing as they are written."""


def findings(result: StudyResult) -> list[str]:
    compared = [it for it in result.cases if it.differences]
    if not compared:
        return [_alone(it) for it in result.cases[:_MOST] if it.figures]
    sentences = _highest([it for it in result.cases if it.figures])
    if len(compared) > _MOST:
        sentences.append(f"These are the {_MOST} largest of {len(compared):,} differences.")
        compared = sorted(compared, key=_size, reverse=True)[:_MOST]
    return sentences + [_against(it, result.cases[it.baseline]) for it in compared]


def _highest(cases: list[CaseResult]) -> list[str]:
    """Only if it stands clear. With two cases, their one difference says it all."""
    name = next((name for name in _CHANCES if all(it.figures.get(name) for it in cases)), None)
    if name is None or len(cases) < 3:
        return []
    second, first = sorted(cases, key=lambda it: it[name].value)[-2:]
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
    return [figure.value for it in (result, base) if (figure := it.figures[name])]


def _is_clear(difference: Figure, name: str) -> bool:
    return difference.low * difference.high > 0 and abs(difference.value) >= _NOTICEABLE[name]


def _magnitude(difference: Figure, scale: float, unit: str, digits: int) -> str:
    low, value, high = (
        f"{size:,.{digits}f}" for size in sorted(abs(scale * it) for it in difference)
    )
    interval = "" if difference.low == difference.high else f" ({low} to {high})"
    return f"{value} {unit}{interval}"
