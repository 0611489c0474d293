"""What is valid, but isn't quite what it seems. A study may well sweep past such cases."""

from collections.abc import Iterator

import numpy as np

from mtd_abm.behaviours.patterns import Pattern
from mtd_abm.core.settings import Settings
from mtd_abm.environment.grid import World
from mtd_abm.scenario.cast import Cast
from mtd_abm.scenario.realism import moved_places
from mtd_abm.scenario.roles import SearcherRole
from mtd_abm.scenario.settings import ScenarioSettings
from mtd_abm.sensing.sweep import RESOLVED, Sweep

_NEARLY_ONE = 0.99
_HARD_EDGED = 10
"""An all-or-nothing sensor needs to be this many cells wide, if it is flown along the axes."""


def cautions(settings: ScenarioSettings, world: World, cast: Cast) -> Iterator[str]:
    yield from _idle_keys(settings, cast)
    yield from dict.fromkeys(it for motion, chain in cast.motions for it in motion.cautions(chain))
    if world.geo and world.geo.centre:
        yield from moved_places(settings, world)
    for name, role in cast.searchers.items():
        view = role.first_view(name, role.starts[0].cell, settings.steps)
        yield from role.settings.policy.cautions(view)
        if world.geo and (cell := _cell_for(role)) < _NEARLY_ONE:
            size = f"{cell * world.geo.miles:.2g} nmi"
            yield f"the cells are too coarse for the sensor of {name}; {size} would resolve it"


def _cell_for(role: SearcherRole) -> float:
    """The largest cell that resolves its sensor, as a share of the present one."""
    sensor = role.optics.sensor
    if not sensor.pd or not sensor.reach():
        return 1.0
    width = sensor.width if isinstance(sensor, Sweep) else 2 * role.optics.half_range()
    hard_edged = sensor.falloff(np.array([sensor.reach()])).item() * sensor.pd == 1
    along_axes = isinstance(role.settings.policy, Pattern)
    return width / (_HARD_EDGED if hard_edged and along_axes else RESOLVED)


def _idle_keys(settings: ScenarioSettings, cast: Cast) -> Iterator[str]:
    idle: list[tuple[str, str, Settings, tuple[str, ...], str]] = []
    keys: tuple[str, ...]
    for name, searcher in settings.searchers.items():
        if searcher.endurance is None:
            idle.append(("searchers", name, searcher, ("refuel", "base"), "'endurance'"))
        if settings.stop_on != "intercept":
            keys = "intercepts", "intercept_range", "pursues", "expects_decoys"
            idle.append(("searchers", name, searcher, keys, "'stop_on: intercept'"))
    for name, node in settings.commands.items():
        if node.tasking != "sector":
            idle.append(("commands", name, node, ("sectors",), "'tasking: sector'"))
        if node.tasking == "joint" and node.picture == "members" and not node.alert_at:
            keys = "believes", "biases", "expects_decoys"
            idle.append(("commands", name, node, keys, "'picture: own'"))
    if not settings.campaign:
        idle += [
            ("targets", name, it, ("later",), "a 'campaign'")
            for name, it in settings.targets.items()
        ]
    for section, name, agent, unused, needed in idle:
        for key in unused:
            if getattr(agent, key) != type(agent).model_fields[key].get_default(
                call_default_factory=True
            ):
                yield f"{section}.{name}.{key} changes no decision without {needed}"

    for name, (report, among, _) in cast.reports.items():
        if report.step > settings.steps:
            yield f"reports.{name} comes after the last step"
        if among and report.claim is not None and str(report.claim) not in map(str, among):
            yield (
                f"reports.{name}.claim has no chance in the pattern of '{report.about}', so it is "
                "ignored or, if fully trusted, leaves its receivers with no idea"
            )
