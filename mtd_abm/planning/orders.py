"""The file that holds a plan, or a mix of plans."""

import json
from typing import Annotated, Literal

from pydantic import Field, ValidationError

from mtd_abm.core.errors import InputError, dotted
from mtd_abm.core.files import DataFile
from mtd_abm.core.settings import Name, Number, Settings, Weight, known_version
from mtd_abm.environment.grid import World
from mtd_abm.environment.places import Pair, Point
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


class Frame(Settings):
    """The real units that a plan's steps and cells are in."""

    step_seconds: Annotated[float, Field(gt=0)]
    cell_metres: Annotated[float, Field(gt=0)]
    centre: tuple[float, float] | None = None
    size: tuple[int, int]

    @classmethod
    def of(cls, world: World) -> "Frame | None":
        if (geo := world.geo) is None:
            return None
        return cls(step_seconds=geo.step, cell_metres=geo.cell, centre=geo.centre, size=world.size)

    def moved(self, point: Point, into: "Frame") -> Point:
        """The same place on another grid, whose middle is the same."""
        if self.model_copy(update={"step_seconds": into.step_seconds}) == into:
            return point
        x, y = (
            (coordinate - (old - 1) / 2) * self.cell_metres / into.cell_metres + (new - 1) / 2
            for coordinate, old, new in zip(point, self.size, into.size, strict=True)
        )
        return x, y


class Orders(Settings):
    format: Literal["mtd_abm plan"] = "mtd_abm plan"
    version: Annotated[Literal[1, 2], known_version(FORMAT_VERSION)] = 2
    starts: dict[Name, tuple[int | Number, int | Number]]
    plans: Annotated[tuple[WeightedPlan, ...], Field(min_length=1)]
    frame: Frame | None = None

    def within(self, frame: Frame | None) -> "Orders":
        """The same places and times, in another scenario's cells and steps."""
        if (own := self.frame) is None or frame is None or own == frame:
            return self
        is_same_cell = own.cell_metres == frame.cell_metres
        if own.centre != frame.centre or not (own.centre or is_same_cell):
            raise InputError("was planned on another map")
        if own.centre is None:  # its cells count from a corner
            own = own.model_copy(update={"size": frame.size})
        if own != frame and any(plan.goals for plan in self.plans):
            raise InputError("goes from cell to cell, so it needs the step and the cell it had")
        pace = own.step_seconds / frame.step_seconds

        def converted(plan: WeightedPlan) -> WeightedPlan:
            itineraries = {
                name: tuple((time * pace, *own.moved((x, y), frame)) for time, x, y in points)
                for name, points in plan.itineraries.items()
            }
            return plan.model_copy(update={"itineraries": itineraries})

        starts = {name: own.moved(start, frame) for name, start in self.starts.items()}
        plans = tuple(map(converted, self.plans))
        return self.model_copy(update={"starts": starts, "plans": plans, "frame": frame})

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
        for itinerary in (route for plan in orders.plans for route in plan.itineraries.values()):
            if sorted(times := [time for time, _, _ in itinerary]) != times:
                raise InputError(f"{file.name}: the times of an itinerary should be in order")
        return orders
