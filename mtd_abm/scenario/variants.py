"""What a scenario becomes when an event changes it."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from mtd_abm.core.errors import InputError, under, unknown
from mtd_abm.core.parts import Part
from mtd_abm.core.units import reading_with
from mtd_abm.core.validation import validating
from mtd_abm.scenario.report_specs import report_spec
from mtd_abm.sensing.sources import ReportSettings, ReportSpec

if TYPE_CHECKING:
    from mtd_abm.scenario.scenario import Scenario

_CHANGEABLE = ("searchers.", "targets.", "commands.", "links.", "world.hazards")


def check_paths(paths: Iterable[str]) -> None:
    for path in paths:
        if not str(path).startswith(_CHANGEABLE):
            raise InputError(
                f"'{path}' can't change during an episode; only agents, links and world.hazards can"
            )


def report_in(scenario: "Scenario", step: int, keys: dict[str, Any]) -> ReportSpec:
    """A report that is added to an episode whose next step is this one."""
    compiled = scenario.compiled
    with validating(), reading_with(scenario.world.geo):
        report = ReportSettings.model_validate(
            {"step": step, **keys}, context=scenario.draft.folder
        )
    if report.step - report.age < step:
        raise InputError("should tell of the present or of later steps, not of earlier ones")
    spec = report_spec(
        report, scenario.settings, scenario.world, compiled.targets, compiled.targets_side
    )
    if not compiled.spec_of(report.to).assumptions_about:
        raise InputError(f"'{report.to}' has no beliefs; give it a 'sensor' or 'evades'", "to")
    return spec


def checked_events(scenario: "Scenario") -> Iterator[Part]:
    """Try each event on what those before it leave. Gives the parts that they bring in."""
    changed, events = scenario, scenario.settings.events
    for name, event in events.items():
        with under("events", name):
            if changes := dict(event.changes(scenario.settings, event.at or 1)):
                changed = changed.varied(changes)
                yield from changed.compiled.parts
            if event.report is not None:
                with under("report"):
                    if "step" in event.report:
                        raise InputError(
                            "is set by the event; for a later report, use 'after'", "step"
                        )
                    yield report_in(changed, 1, event.report).settings.says
    agents = changed.compiled.agents
    for name, event in events.items():
        for key, agent in [("of", event.of), *(("remove", agent) for agent in event.remove)]:
            if agent is not None and agent not in agents:
                raise InputError(unknown("agent", agent, agents), "events", name, key)
