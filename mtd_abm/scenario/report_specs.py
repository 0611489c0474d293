"""What each report can say, checked against the scenario."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from mtd_abm.core import limits
from mtd_abm.core.errors import InputError, under, unknown
from mtd_abm.environment.grid import World
from mtd_abm.motion import Ensemble
from mtd_abm.scenario.agent_specs import TargetSpec
from mtd_abm.scenario.settings import ReportSettings, ScenarioSettings

_USUAL_TOLERANCE = 1800
"""In seconds."""
_COUNTLESS = 10**9


class ReportSpec(NamedTuple):
    settings: ReportSettings
    among: tuple[str, ...] | tuple[float, ...]
    """The ports or the steps of departure that a wrong report picks from, or its window."""
    answers: int
    """At most how many different things it can say."""
    tolerance: float | None = None


def report_spec(
    report: ReportSettings,
    settings: ScenarioSettings,
    world: World,
    targets: Mapping[str, TargetSpec],
    targets_side: Collection[str],
) -> ReportSpec:
    listeners = [*settings.searchers, *settings.commands, *settings.targets]
    if report.to not in listeners:
        raise InputError(unknown("searcher, command node or target", report.to, listeners), "to")
    if report.to in targets_side:
        if report.about not in settings.searchers:
            problem = unknown("searcher", report.about, settings.searchers)
            raise InputError(f"{problem} ('{report.to}' is on the targets' side.)", "about")
        if report.says != "position":
            raise InputError("a report about a searcher can tell only of its 'position'", "says")
    elif report.about not in targets:
        raise InputError(unknown("target", report.about, targets), "about")
    for key in ("radius", "age"):
        if getattr(report, key) and report.says != "position":
            raise InputError("only a report that 'says: position' has one", key)
    if report.tolerance and (report.says != "departure" or world.geo is None):
        raise InputError(
            "only a report that 'says: departure' has one, and only with real units", "tolerance"
        )
    if report.age >= report.step:
        raise InputError(
            f"should be under its step, {report.step}, or it tells of before the start", "age"
        )
    with under("claim"):
        searcher = settings.searchers.get(report.about)
        _check_claim(report, world.aloft if searcher and searcher.flies else world)

    if report.says == "position":
        return ReportSpec(
            report, (), 1 if report.claim is not None else _COUNTLESS if world.geo else world.area
        )
    spec = targets[report.about]
    if report.says == "destination":
        ports = tuple(sorted(filter(None, set(spec.pattern.destinations))))
        if not ports:
            raise InputError(f"the pattern of '{report.about}' has no destination", "about")
        answers = len({*ports, *filter(None, spec.actual.destinations)})
        return ReportSpec(report, ports, answers if report.claim is None else 1)
    return _of_departure(report, spec, world)


def _of_departure(report: ReportSettings, spec: TargetSpec, world: World) -> ReportSpec:
    if world.geo and isinstance(spec.pattern, Ensemble) and isinstance(spec.actual, Ensemble):
        expected, true = (
            np.round(it.tracks.departs.clip(0) + 1, 6) for it in (spec.pattern, spec.actual)
        )
    else:
        expected, true = (np.flatnonzero(it.departures()) for it in (spec.pattern, spec.actual))
    if not np.ptp([*expected, *true]) and report.claim is None:
        when = (
            f"after {world.geo.clock(expected[0] - 1)}" if world.geo else f"at step {expected[0]}"
        )
        problem = f"everyone expects '{report.about}' to depart {when}"
        raise InputError(f"{problem}; give its pattern 'depart: [earliest, latest]'", "about")
    if world.geo is None:
        return ReportSpec(
            report, tuple(expected.tolist()), len({*expected, *true}) if report.claim is None else 1
        )
    tolerance = report.tolerance or world.steps_in(_USUAL_TOLERANCE)
    # A window has to have some length, for a wrong report to be drawn from.
    margin = tolerance * (not np.ptp(expected))
    window = float(expected.min() - margin), float(expected.max() + margin)
    return ReportSpec(report, window, _COUNTLESS if report.claim is None else 1, tolerance)


def _check_claim(report: ReportSettings, world: World) -> None:
    claim = report.claim
    if claim is None:
        return
    if report.says == "departure":
        if not (isinstance(claim, str) and 1 <= float(claim) <= limits.STEPS):
            raise InputError(f"should be the step that it names, not {claim!r}")
    elif report.says == "destination" and not isinstance(claim, str):
        raise InputError("should be a port; for a cell, set 'says: position'")
    else:
        world.locate(claim)
