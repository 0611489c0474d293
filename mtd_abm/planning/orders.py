"""The file that holds a plan, or a mix of plans."""

import json
from typing import Annotated, Literal

from pydantic import Field, ValidationError

from mtd_abm.core.errors import InputError, dotted
from mtd_abm.core.files import DataFile
from mtd_abm.core.settings import Name, Settings, Weight, known_version
from mtd_abm.environment.places import Pair

FORMAT_VERSION = 1


class WeightedPlan(Settings):
    chance: Weight
    goals: dict[Name, tuple[Pair, ...]]
    """For each searcher, the cell that it makes directly for in each step."""


class Orders(Settings):
    format: Literal["mtd_abm plan"] = "mtd_abm plan"
    version: Annotated[Literal[1], known_version(FORMAT_VERSION)] = 1
    starts: dict[Name, Pair]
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
        return orders
