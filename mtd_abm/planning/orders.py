"""The file that holds a plan, or a mix of plans."""

import json
from typing import Annotated, Literal

from pydantic import Field, ValidationError

from mtd_abm.core.errors import InputError, dotted
from mtd_abm.core.files import DataFile
from mtd_abm.core.settings import Name, Number, Settings, Weight, known_version
from mtd_abm.environment.places import Pair
from mtd_abm.planning.member import Goals, Itinerary

FORMAT_VERSION = 2


class WeightedPlan(Settings):
    chance: Weight
    goals: dict[Name, tuple[Pair, ...]] = Field(default_factory=dict)
    """For each searcher, the cell that it makes directly for in each step."""
    itineraries: dict[Name, tuple[tuple[Number, Number, Number], ...]] = Field(default_factory=dict)
    """In place of goals: the time in steps, x and y of each point that it sails straight to."""

    @classmethod
    def from_plan(cls, chance: float, plan: dict[str, Goals | Itinerary]) -> "WeightedPlan":
        timed = {name: own.points for name, own in plan.items() if isinstance(own, Itinerary)}
        goals = {name: own for name, own in plan.items() if not isinstance(own, Itinerary)}
        return cls(chance=chance, goals=goals, itineraries=timed)

    def of(self, searcher: str) -> Goals | Itinerary | None:
        if searcher in self.itineraries:
            return Itinerary(self.itineraries[searcher])
        return self.goals.get(searcher)


class Orders(Settings):
    format: Literal["mtd_abm plan"] = "mtd_abm plan"
    version: Annotated[Literal[1, 2], known_version(FORMAT_VERSION)] = 2
    starts: dict[Name, tuple[int | Number, int | Number]]
    plans: Annotated[tuple[WeightedPlan, ...], Field(min_length=1)]

    @classmethod
    def read(cls, file: DataFile) -> "Orders":
        try:
            orders = cls.model_validate(json.loads(file.text()))
        except ValidationError as error:
            cause = error.errors()[0]
            raise InputError(
                f"{file.name} is not a plan: {dotted(cause['loc'])}: {cause['msg']}"
            ) from None
        except (json.JSONDecodeError, RecursionError) as error:
            raise InputError(f"{file.name} is not a plan: {error}") from None
        if not any(plan.chance for plan in orders.plans):
            raise InputError(f"{file.name}: at least one plan needs a chance above zero")
        for itinerary in (it for plan in orders.plans for it in plan.itineraries.values()):
            if sorted(times := [time for time, _, _ in itinerary]) != times:
                raise InputError(f"{file.name}: the times of an itinerary should be in order")
        return orders
