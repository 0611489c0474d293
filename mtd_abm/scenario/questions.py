"""What each report can say, checked against the scenario."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from mtd_abm.core import limits
from mtd_abm.core.errors import InputError, under, unknown
from mtd_abm.environment.grid import World
from mtd_abm.scenario.roles import TargetRole
from mtd_abm.scenario.settings import ReportSettings, ScenarioSettings


class Question(NamedTuple):
    settings: ReportSettings
    among: tuple[str, ...] | tuple[int, ...]
    """The ports, or steps of departure, that a wrong report picks from."""
    answers: int
    """At most how many different things it can say."""


def question_of(
    report: ReportSettings,
    settings: ScenarioSettings,
    world: World,
    targets: Mapping[str, TargetRole],
    targets_side: Collection[str],
) -> Question:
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
    if report.age >= report.step:
        raise InputError(
            f"should be under its step, {report.step}, or it tells of before the start", "age"
        )
    with under("claim"):
        searcher = settings.searchers.get(report.about)
        _check_claim(report, world.aloft if searcher and searcher.flies else world)

    if report.says == "position":
        return Question(report, (), int(world.water.sum()) if report.claim is None else 1)
    role = targets[report.about]
    if report.says == "destination":
        ports = tuple(sorted(filter(None, set(role.pattern.destinations))))
        if not ports:
            raise InputError(f"the pattern of '{report.about}' has no destination", "about")
        answers = len({*ports, *filter(None, role.actual.destinations)})
        return Question(report, ports, answers if report.claim is None else 1)
    steps = tuple(np.flatnonzero(role.pattern.departures()).tolist())
    if len(steps) < 2:
        problem = f"everyone expects '{report.about}' to depart at step {steps[0]}"
        raise InputError(f"{problem}; give its pattern 'depart: [earliest, latest]'", "about")
    answers = len({*steps, *np.flatnonzero(role.actual.departures()).tolist()})
    return Question(report, steps, answers if report.claim is None else 1)


def _check_claim(report: ReportSettings, world: World) -> None:
    claim = report.claim
    if claim is None:
        return
    if report.says == "departure":
        if not (isinstance(claim, str) and claim.isdecimal() and 1 <= int(claim) <= limits.STEPS):
            raise InputError(f"should be the step that it names, not {claim!r}")
    elif report.says == "destination" and not isinstance(claim, str):
        raise InputError("should be a port; for a cell, set 'says: position'")
    else:
        world.locate(claim)
