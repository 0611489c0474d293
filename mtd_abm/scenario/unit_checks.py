"""Checks that keep a scenario in real units from resting on its cell and its step."""

from collections.abc import Iterator

import numpy as np

from mtd_abm.core.errors import InputError, under
from mtd_abm.core.settings import Settings
from mtd_abm.environment.geo import Fix
from mtd_abm.environment.grid import World
from mtd_abm.motion import Motion
from mtd_abm.scenario.agent_settings import SearcherSettings
from mtd_abm.scenario.settings import ScenarioSettings
from mtd_abm.sensing import Sensor


def check_motion(motion: Motion) -> None:
    if motion.speed is None and motion.needs_speed():
        raise InputError(
            "missing; with real units whatever moves needs one, such as 12 kn", "speed"
        )


def check_agents(settings: ScenarioSettings) -> None:
    for section in ("targets", "searchers", "commands", "flown"):
        for name, agent in getattr(settings, section).items():
            with under(section, name):
                if agent.sensor is not None:
                    _check_sensor(agent.sensor)
                if isinstance(agent, SearcherSettings):
                    _check_searcher(agent, settings.stop_on.gives_contacts)


def _check_sensor(sensor: Sensor) -> None:
    if "per" not in sensor.model_fields_set and sensor.rests_on_per():
        problem = "missing; with real units, say for how long 'pd' and 'pfa' hold, such as 10 min"
        raise InputError(problem, "sensor", "per")


def _check_searcher(searcher: SearcherSettings, intercepts: bool) -> None:
    sails = not all(policy.stays for policy in searcher.policies) or (
        intercepts and (searcher.pursues or searcher.standby)
    )
    if searcher.speed is None and (sails or searcher.endurance):
        raise InputError(
            "missing; with real units whatever moves needs one, such as 20 kn", "speed"
        )
    stops = not searcher.flies if searcher.intercepts is None else searcher.intercepts
    if intercepts and stops and "intercept_range" not in searcher.model_fields_set:
        problem = "missing; with real units, say how near it has to come, such as 1 nmi"
        raise InputError(problem, "intercept_range")


def moved_places(settings: ScenarioSettings, world: World) -> Iterator[str]:
    """A sentence for each place that was given on land, and taken to be the nearest water."""
    assert world.geo is not None
    aircraft = {
        f"searchers.{name}" for name, searcher in settings.searchers.items() if searcher.flies
    }
    for path, fix in _fixes(settings, ""):
        on_water = ".keeps_out." not in path and not path.startswith(
            ("commands.", "flown.", *(f"{key}." for key in aircraft))
        )
        point = world.geo.point_of(fix)
        if on_water and np.abs(np.subtract(cell := world.nearest_sea(point), point)).max() > 0.5:
            place = (
                world.point_of(fix)
                if world.water[cell] and world.aloft.is_water(np.array(point))
                else cell
            )
            miles = float(np.hypot(*np.subtract(place, point))) * world.geo.miles
            there = world.geo.fix_of(place)
            yield f"{path} isn't on open water, and was moved {miles:.2g} nmi, to {there}"


def _fixes(value: object, path: str) -> Iterator[tuple[str, Fix]]:
    if isinstance(value, Fix):
        yield path, value
    elif isinstance(value, Settings | dict | tuple | list):
        keys = value.given() if isinstance(value, Settings) else value
        for key, item in keys.items() if isinstance(keys, dict) else enumerate(keys):
            yield from _fixes(item, f"{path}.{key}".removeprefix("."))
