"""What all episodes share of each agent."""

from dataclasses import dataclass

from mtd_abm.belief import Premise
from mtd_abm.core.arrays import Shared
from mtd_abm.motion import Chain
from mtd_abm.policies.craft import Craft
from mtd_abm.scenario.agent_settings import CommandSettings, SearcherSettings, TargetSettings
from mtd_abm.sensors import Optics
from mtd_abm.world.fuel import Fuel
from mtd_abm.world.grid import Option
from mtd_abm.world.helm import Helm
from mtd_abm.world.places import Cell


@dataclass(frozen=True)
class TargetRole(Shared):
    settings: TargetSettings
    pattern: Chain
    schedule: dict[int, Chain]
    """What it really does, from each of these encounters on."""
    decoys: dict[str, Chain]
    optics: Optics | None
    premises: dict[str, Premise]
    """About each searcher, if it has any use for beliefs."""

    @property
    def actual(self) -> Chain:
        """What it really does in the last encounter, or the only one."""
        return self.schedule[max(self.schedule)]

    def actual_in(self, encounter: int) -> Chain:
        return self.schedule[max(first for first in self.schedule if first <= encounter)]


@dataclass(frozen=True)
class SearcherRole(Shared):
    settings: SearcherSettings
    helm: Helm
    optics: Optics
    starts: list[Option]
    craft: Craft
    premises: dict[str, Premise]

    def full_tank(self, start: Cell) -> Fuel | None:
        settings = self.settings
        if settings.endurance is None:
            return None
        base = start if settings.base is None else self.helm.world.locate(settings.base)
        return Fuel(base, settings.endurance, settings.refuel, settings.flies, settings.endurance)


@dataclass(frozen=True)
class CommandRole(Shared):
    settings: CommandSettings
    cell: Cell | None
    optics: Optics | None
    premises: dict[str, Premise]
