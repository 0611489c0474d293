"""What all episodes share of each agent."""

from dataclasses import dataclass

from mtd_abm.behaviours import View
from mtd_abm.behaviours.craft import Craft
from mtd_abm.core.arrays import Shared
from mtd_abm.environment.fuel import Fuel
from mtd_abm.environment.grid import Option
from mtd_abm.environment.helm import Helm
from mtd_abm.environment.places import Point
from mtd_abm.estimation import Premise
from mtd_abm.motion import Dynamics
from mtd_abm.scenario.agent_settings import CommandSettings, SearcherSettings, TargetSettings
from mtd_abm.sensing import Optics


@dataclass(frozen=True)
class TargetRole(Shared):
    settings: TargetSettings
    pattern: Dynamics
    schedule: dict[int, Dynamics]
    """What it really does, from each of these encounters on."""
    decoys: dict[str, Dynamics]
    optics: Optics | None
    premises: dict[str, Premise]
    """About each searcher, if it has any use for beliefs."""

    @property
    def actual(self) -> Dynamics:
        """What it really does in the last encounter, or the only one."""
        return self.schedule[max(self.schedule)]

    def actual_in(self, encounter: int) -> Dynamics:
        return self.schedule[max(first for first in self.schedule if first <= encounter)]


@dataclass(frozen=True)
class SearcherRole(Shared):
    settings: SearcherSettings
    helm: Helm
    optics: Optics
    starts: list[Option]
    craft: Craft
    premises: dict[str, Premise]

    def first_view(self, name: str, start: Point, last_step: int) -> View:
        """For rehearsing a fixed policy, with no episode."""
        policy, position, fuel = self.settings.policy, start, self.full_tank(start)
        return View(
            name,
            policy,
            1,
            last_step,
            position,
            self.helm.at(1),
            self.optics,
            lambda *_: 0,
            start,
            craft=self.craft,
            fuel=fuel,
        )

    def full_tank(self, start: Point) -> Fuel | None:
        settings = self.settings
        if settings.endurance is None:
            return None
        base = start if settings.base is None else self.helm.world.point_of(settings.base)
        return Fuel(base, settings.endurance, settings.refuel, settings.flies, settings.endurance)


@dataclass(frozen=True)
class CommandRole(Shared):
    settings: CommandSettings
    cell: Point | None
    optics: Optics | None
    premises: dict[str, Premise]
