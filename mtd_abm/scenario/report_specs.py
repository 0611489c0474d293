"""Checking a report against the scenario."""

from collections.abc import Collection, Mapping

from mtd_abm.core.errors import InputError, unknown
from mtd_abm.environment.grid import World
from mtd_abm.scenario.agent_specs import TargetSpec
from mtd_abm.scenario.settings import ScenarioSettings
from mtd_abm.sensing.sources import ReportSettings, ReportSpec, Subject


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
        subject = Subject(
            world.aloft if settings.searchers[report.about].flies else world, None, None
        )
    elif report.about in targets:
        subject = Subject(world, targets[report.about].pattern, targets[report.about].actual)
    else:
        raise InputError(unknown("target", report.about, targets), "about")
    report.check_keys()
    if report.age >= report.step:
        raise InputError(
            f"should be under its step, {report.step}, or it tells of before the start", "age"
        )
    return report.says.prepare(report, subject)
