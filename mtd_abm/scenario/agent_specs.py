"""What all episodes share of each agent."""

import functools
from dataclasses import dataclass

from mtd_abm.behaviours import Policy, View
from mtd_abm.behaviours.platform import Platform
from mtd_abm.core.arrays import Shared
from mtd_abm.environment.fuel import Fuel
from mtd_abm.environment.grid import Option
from mtd_abm.environment.kinematics import Kinematics
from mtd_abm.environment.places import Point
from mtd_abm.estimation import Assumptions
from mtd_abm.motion import Dynamics
from mtd_abm.scenario.agent_settings import CommandSettings, SearcherSettings, TargetSettings
from mtd_abm.sensing import SensorFootprint


@dataclass(frozen=True)
class TargetSpec(Shared):
    settings: TargetSettings
    pattern: Dynamics
    schedule: dict[int, Dynamics]
    """What it really does, from each of these encounters on."""
    decoys: dict[str, Dynamics]
    footprint: SensorFootprint | None
    assumptions_about: dict[str, Assumptions]
    """About each searcher, if it has any use for beliefs."""
    policies: tuple[Policy, ...]
    platform: Platform

    @property
    def actual(self) -> Dynamics:
        """What it really does in the last encounter, or the only one."""
        return self.schedule[max(self.schedule)]

    def actual_in(self, encounter: int) -> Dynamics:
        return self.schedule[max(first for first in self.schedule if first <= encounter)]


@dataclass(frozen=True)
class SearcherSpec(Shared):
    settings: SearcherSettings
    kinematics: Kinematics
    footprint: SensorFootprint
    starts: list[Option]
    platform: Platform
    assumptions_about: dict[str, Assumptions]

    def first_view(self, name: str, start: Point, last_step: int) -> View:
        """For rehearsing a fixed policy, with no episode."""
        policy, position, fuel = self.settings.policy, start, self.full_tank(start)
        return View(
            name,
            policy,
            1,
            last_step,
            position,
            self.kinematics.at(1),
            self.footprint,
            lambda *_: 0,
            start,
            platform=self.platform,
            fuel=fuel,
        )

    @functools.cached_property
    def draws(self) -> bool:
        """Whether any of its policies uses chance."""
        return any(policy.random is not False for policy in self.settings.policies)

    def full_tank(self, start: Point) -> Fuel | None:
        settings = self.settings
        if settings.endurance is None:
            return None
        base = start if settings.base is None else self.kinematics.world.point_of(settings.base)
        return Fuel(base, settings.endurance, settings.refuel, settings.flies, settings.endurance)


@dataclass(frozen=True)
class CommandSpec(Shared):
    settings: CommandSettings
    cell: Point | None
    footprint: SensorFootprint | None
    assumptions_about: dict[str, Assumptions]
