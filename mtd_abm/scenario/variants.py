"""What a scenario becomes when an event changes it."""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from mtd_abm.core.errors import InputError, under, unknown
from mtd_abm.core.parts import Part, spelled_out
from mtd_abm.core.settings import Settings
from mtd_abm.core.units import reading_with
from mtd_abm.core.validation import validating
from mtd_abm.motion import Motion
from mtd_abm.scenario.events import Event
from mtd_abm.scenario.report_specs import report_spec
from mtd_abm.scenario.settings import ScenarioSettings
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


def as_meant(
    changes: Mapping[str, Any], settings: ScenarioSettings, step: int, encounter: int = 1
) -> dict[str, Any]:
    """A new target leaves in this step, and `actual` is whichever one holds in this encounter."""
    meant = {}
    for path, value in changes.items():
        section, _, name = str(path).partition(".")
        is_new = section == "targets" and name not in settings.targets
        meant[_in_force(str(path), settings, encounter)] = (
            _leaving_in(step, value) if is_new else value
        )
    return meant


def _in_force(path: str, settings: ScenarioSettings, encounter: int) -> str:
    for name, target in settings.targets.items():
        begun = {
            change.encounter: number
            for number, change in enumerate(target.later)
            if change.encounter <= encounter
        }
        if begun and f"{path}.".startswith(f"targets.{name}.actual."):
            within = path.removeprefix(f"targets.{name}.")
            return f"targets.{name}.later.{begun[max(begun)]}.{within}"
    return path


def _leaving_in(step: int, target: Any) -> Any:
    """Unless its pattern says when."""
    keys = target.given() if isinstance(target, Settings) else target
    if not isinstance(keys, Mapping) or "pattern" not in keys:
        return target
    pattern = spelled_out(keys["pattern"])
    if Motion.named(pattern.get("type")).steers:
        pattern.setdefault("depart", step)
    return {**keys, "pattern": pattern}


def _turn_of(event: Event) -> float:
    """One whose time isn't known is tried first if it adds anything, and otherwise last."""
    return event.fixed_step or (0 if event.add else math.inf)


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
    """Try each event on what earlier ones leave. Gives the parts that they bring in."""
    changed, events = scenario, scenario.settings.events
    for name, event in sorted(events.items(), key=lambda named: _turn_of(named[1])):
        with under("events", name):
            if changes := dict(event.changes(changed.settings)):
                for path in changes:
                    if awaited := event.awaited(path, changed.settings):
                        raise InputError(f"changes '{awaited}' before it is added")
                changed = changed.varied(as_meant(changes, changed.settings, event.fixed_step or 1))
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
