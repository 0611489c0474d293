"""What is valid, but isn't quite what it seems. A study may well sweep past such cases."""

from collections.abc import Iterator

from mtd_abm.core.settings import Settings
from mtd_abm.environment.grid import World
from mtd_abm.scenario.compiled import CompiledScenario
from mtd_abm.scenario.settings import ScenarioSettings
from mtd_abm.scenario.unit_checks import moved_places


def cautions(settings: ScenarioSettings, world: World, compiled: CompiledScenario) -> Iterator[str]:
    yield from _idle_keys(settings, compiled)
    yield from dict.fromkeys(
        caution for motion, dynamics in compiled.motions for caution in motion.cautions(dynamics)
    )
    if world.geo and world.geo.centre:
        yield from moved_places(settings, world)
    for name, spec in compiled.searchers.items():
        view = spec.first_view(name, spec.starts[0].point, settings.steps)
        yield from spec.settings.policy.cautions(view)


def _idle_keys(settings: ScenarioSettings, compiled: CompiledScenario) -> Iterator[str]:
    idle: list[tuple[str, str, Settings, tuple[str, ...], str]] = []
    keys: tuple[str, ...]
    for name, searcher in settings.searchers.items():
        if searcher.endurance is None:
            idle.append(("searchers", name, searcher, ("refuel", "base"), "'endurance'"))
        if not settings.stop_on.gives_contacts:
            keys = "intercepts", "intercept_range", "pursues", "expects_decoys"
            idle.append(("searchers", name, searcher, keys, "'stop_on: intercept'"))
    for name, node in settings.commands.items():
        if "sectors" not in node.tasking.uses:
            idle.append(("commands", name, node, ("sectors",), "'tasking: sector'"))
        if "beliefs" not in node.tasking.uses and node.picture == "members" and not node.alert_at:
            keys = "believes", "biases", "expects_decoys"
            idle.append(("commands", name, node, keys, "'picture: own'"))
    if not settings.campaign:
        idle += [
            ("targets", name, target, ("later",), "a 'campaign'")
            for name, target in settings.targets.items()
        ]
    for section, name, agent, unused, needed in idle:
        for key in unused:
            if getattr(agent, key) != type(agent).model_fields[key].get_default(
                call_default_factory=True
            ):
                yield f"{section}.{name}.{key} changes no decision without {needed}"

    for name, (report, *_) in compiled.reports.items():
        if report.step > settings.steps:
            yield f"reports.{name} comes after the last step"
