"""What is noted of each run, and how the means of those columns become figures."""

import math
from collections.abc import Sequence
from numbers import Real
from typing import Any, Literal, NamedTuple

import numpy as np

from mtd_abm.core.arrays import Floats
from mtd_abm.core.errors import InputError, PartError
from mtd_abm.engine import SearchModel
from mtd_abm.engine.statistics import RunStatistics
from mtd_abm.environment.geo import Geo
from mtd_abm.scenario import Scenario

ONE = "one"
"""The column that is 1 in every run. A plain mean is a ratio to it."""
_OTHER_HEADINGS = ("case", "method", "runs", "failed", "label")
_REAL_UNITS = {
    "time_to_detect": "hours",
    "time_to_intercept": "hours",
    "duration": "hours",
    "distance": "nmi",
}
"""With real units, each of these figures has a twin whose name ends with its unit."""


class Measure(NamedTuple):
    name: str
    path: tuple[str, ...]
    """Where it goes in JSON."""
    label: str
    numerator: str
    denominator: str = ONE
    bounds: tuple[float, float] = (0.0, 1.0)
    kind: Literal["chance", "mean", "spread"] = "chance"
    squares: str = ONE
    """For a spread, the column of squares."""

    @property
    def is_share(self) -> bool:
        return self.path[-1].startswith("p_") or self.kind == "chance"

    @property
    def columns(self) -> tuple[str, str, str]:
        return self.denominator, self.numerator, self.squares

    def linearised(self, means: Floats) -> tuple[float, Floats]:
        """The figure, and its gradient in the means of its columns."""
        base, total, squares = means.tolist()
        ratio = total / base
        if self.kind != "spread":
            return ratio, np.array([-ratio, 1, 0]) / base
        variance = squares / base - ratio**2
        if variance <= 1e-12 * ratio**2:
            return 0.0, np.zeros(3)
        spread = math.sqrt(variance)
        return spread, np.array([ratio**2 - variance, -2 * ratio, 1]) / (2 * spread * base)


def measures_of(scenario: Scenario) -> list[Measure]:
    settings, compiled = scenario.settings, scenario.compiled
    steps, unbounded = (1.0, float(settings.steps)), (0.0, math.inf)
    noisy = any(searcher.sensor.pfa for searcher in settings.searchers.values())
    intercepts = settings.stop_on.gives_contacts

    def overall(name: str, label: str, column: str) -> Measure:
        return Measure(name, (name,), label, column)

    def mean(measure: Measure, bounds: tuple[float, float], among: str = ONE) -> Measure:
        return measure._replace(denominator=among, bounds=bounds, kind="mean")

    def part(section: str, name: str, figure: str, label: str, column: str) -> Measure:
        return Measure(f"{figure}[{name}]", (section, name, figure), label, f"{column}[{name}]")

    time = mean(
        overall("time_to_detect", "time to detection", "detection_steps"), steps, "detected"
    )
    measures = [
        overall("p_detect", "chance of detection", "detected"),
        time,
        mean(overall("duration", "length of an episode", "duration"), steps),
        time._replace(
            name="time_spread",
            path=("time_spread",),
            label="spread of the time to detection",
            bounds=(0.0, (settings.steps - 1) / 2),
            kind="spread",
            squares="detection_steps_squared",
        ),
        overall(
            "p_arrive",
            "chance of making port" if intercepts else "chance of arriving undetected",
            "arrived",
        ),
        mean(
            overall("false_alarms", "false alarms", "false_alarms"), unbounded if noisy else (0, 0)
        ),
        mean(overall("distance", "distance travelled", "distance"), unbounded),
    ]
    if intercepts:
        measures += [
            overall("p_intercept", "chance of interception", "intercepted"),
            mean(
                overall("time_to_intercept", "time to interception", "interception_steps"),
                steps,
                "intercepted",
            ),
        ]
    if any(node.alert_at for node in settings.commands.values()):
        measures.append(overall("p_alert", "chance of an alert", "alerted"))
    for name in _counts_of(scenario):
        measures.append(mean(overall(name, name.replace("_", " "), name), unbounded))
    if campaign := settings.campaign:
        stopping = "interception" if intercepts else "detection"
        label = f"chance of {stopping}, over the campaign"
        measures.append(mean(overall("p_campaign", label, "stopped"), (0, 1)))
        for number in map(str, range(1, campaign.encounters + 1)):
            label = f"chance of {stopping} in encounter {number}"
            measures.append(part("by_encounter", number, "p_encounter", label, "stopped"))
    if geo := scenario.world.geo:
        measures += [_in_real_units(plain, geo) for plain in measures if plain.name in _REAL_UNITS]
    if len(compiled.targets) > 1:
        measures += [
            overall("p_any", "chance of detecting any", "any_detected"),
            overall("p_all", "chance of detecting all", "all_detected"),
        ]
        for name in compiled.targets:
            chance = part("by_target", name, "p_detect", f"chance of detecting {name}", "detected")
            label = f"time to detect {name}"
            time = part("by_target", name, "time_to_detect", label, "detection_steps")
            measures += [chance, mean(time, steps, among=chance.numerator)]
            if intercepts:
                label = f"chance of intercepting {name}"
                measures.append(part("by_target", name, "p_intercept", label, "intercepted"))
    for name, spec in compiled.targets.items():
        for port in filter(None, dict.fromkeys(spec.actual.destinations)):
            route, path = f"[{name} to {port}]", ("by_destination", name, port)
            bound, label = f"bound{route}", f"{name} is bound for {port}"
            measures += [
                Measure(f"share{route}", (*path, "share"), f"chance that {label}", bound),
                Measure(
                    f"p_detect{route}",
                    (*path, "p_detect"),
                    f"chance of detection if {label}",
                    f"detected{route}",
                    bound,
                ),
            ]
            if intercepts:
                figure, label = "p_intercept", f"chance of interception if {label}"
                measures.append(
                    Measure(figure + route, (*path, figure), label, f"intercepted{route}", bound)
                )
    for name in compiled.searchers:
        distance = part(
            "by_searcher", name, "distance", f"distance travelled by {name}", "distance"
        )
        label = f"chance of detection by {name}"
        measures += [
            part("by_searcher", name, "found_by", label, "found_by"),
            mean(distance, unbounded),
        ]
    for name, metric in settings.metrics.items():
        if any(name == measure.name for measure in measures) or name in _OTHER_HEADINGS:
            raise InputError("a figure has this name already; give it another", "metrics", name)
        kind: Any = "chance" if metric.bounds == (0, 1) else "mean"
        columns = f"metric[{name}]", f"measured[{name}]"
        measures.append(
            Measure(name, ("metrics", name), name.replace("_", " "), *columns, metric.bounds, kind)
        )
    return measures


def own_columns(model: SearchModel) -> dict[str, float]:
    """Those of the scenario's own metrics."""
    row: dict[str, float] = {}
    for name, metric in model.case.settings.metrics.items():
        value = metric.measure(model, model.metric_notes[name])
        low, high = metric.bounds
        if value is not None and not (
            isinstance(value, Real | np.bool_)
            and low <= float(value) <= high
            and math.isfinite(value)
        ):
            raise PartError(
                f"{metric.title()} should give a number within its bounds, or None, not "
                f"{value!r:.60}"
            )
        row |= {f"metric[{name}]": float(value or 0), f"measured[{name}]": float(value is not None)}
    return row


def _in_real_units(measure: Measure, geo: Geo) -> Measure:
    unit = _REAL_UNITS[measure.name]
    name, size = f"{measure.name}_{unit}", geo.hours if unit == "hours" else geo.miles
    low, high = measure.bounds if measure.name == "duration" else (0, measure.bounds[1])
    label, column = f"{measure.label}, in {unit}", f"{measure.numerator}_{unit}"
    return measure._replace(
        name=name, path=(name,), label=label, numerator=column, bounds=(low * size, high * size)
    )


def _counts_of(scenario: Scenario) -> list[str]:
    """The counts in a tally that can be more than zero in this scenario."""
    settings = scenario.settings
    possible = {
        "decoys_inspected": any(target.decoys for target in settings.targets.values()),
        "messages_lost": scenario.compiled.network.may_lose,
        "evidence_dropped": settings.memory is not None,
    }
    return [name for name in possible if possible[name]]


def columns_of(
    scenario: Scenario, statistics: RunStatistics, earlier: Sequence[float] = ()
) -> dict[str, float]:
    """One run as a row. Overall columns are means over the targets.

    `earlier` holds the share of the targets that was stopped in each earlier encounter.
    """
    settings = scenario.settings
    intercepts = settings.stop_on.gives_contacts
    outcomes, count = statistics.outcomes, len(statistics.outcomes)
    detected = [float(outcome.detected.sum()) for outcome in outcomes.values()]
    steps = np.arange(1, len(statistics.detections) + 1)
    row = {
        "detected": sum(detected) / count,
        "detection_steps": sum(outcome.detection_steps for outcome in outcomes.values()) / count,
        "detection_steps_squared": float((steps**2 * statistics.detections).sum()) / count,
        "duration": statistics.duration,
        "arrived": sum(float(outcome.arrived.sum()) for outcome in outcomes.values()) / count,
        "false_alarms": statistics.false_alarms,
        "distance": sum(statistics.distance.values(), 0.0),
    }
    row |= {name: getattr(statistics, name) for name in _counts_of(scenario)}
    if any(node.alert_at for node in settings.commands.values()):
        row["alerted"] = statistics.alerted
    if intercepts:
        row["intercepted"] = (
            sum(float(outcome.intercepted.sum()) for outcome in outcomes.values()) / count
        )
        row["interception_steps"] = (
            sum(outcome.interception_steps for outcome in outcomes.values()) / count
        )
    if settings.campaign:
        stopped = [*earlier, row["intercepted" if intercepts else "detected"]]
        row["stopped"] = sum(stopped) / len(stopped)
        row |= {f"stopped[{number}]": share for number, share in enumerate(stopped, 1)}
    if geo := scenario.world.geo:
        times = {
            "detection_steps": sum(outcome.detection_time for outcome in outcomes.values()) / count,
            "duration": statistics.duration,
            "interception_steps": sum(outcome.interception_time for outcome in outcomes.values())
            / count,
        }
        row |= {
            f"{column}_hours": time * geo.hours for column, time in times.items() if column in row
        }
        row["distance_nmi"] = row["distance"] * geo.miles
    if count > 1:
        row["any_detected"] = 1 - math.prod(1 - chance for chance in detected)
        row["all_detected"] = math.prod(detected)
        for (name, outcome), chance in zip(outcomes.items(), detected, strict=True):
            row[f"detected[{name}]"] = chance
            row[f"detection_steps[{name}]"] = float(outcome.detection_steps)
            if intercepts:
                row[f"intercepted[{name}]"] = float(outcome.intercepted.sum())
    for name, target in scenario.compiled.targets.items():  # an event may have given it others
        for usual in filter(None, target.actual.destinations):
            row |= {
                f"{column}[{name} to {usual}]": 0.0
                for column in ("bound", "detected", "intercepted")[: 2 + intercepts]
            }
    for name, outcome in outcomes.items():
        stopped_by_mode = outcome.intercepted if intercepts else outcome.detected
        by_mode = {
            "bound": stopped_by_mode + outcome.arrived + outcome.unresolved,
            "detected": outcome.detected,
        }
        if intercepts:
            by_mode["intercepted"] = outcome.intercepted
        for mode, port in enumerate(outcome.destinations):
            for column, values in by_mode.items() if port else ():
                value = values.item(mode)
                key = f"{column}[{name} to {port}]"
                row[key] = row.get(key, 0.0) + value
    for name in scenario.compiled.searchers:
        row[f"found_by[{name}]"] = statistics.found_by[name] / count
        row[f"distance[{name}]"] = statistics.distance[name]
    return row
