"""The keys that give a scenario real units. They are read first, since the others rest on them."""

import dataclasses
from collections.abc import Mapping
from typing import Any

from pydantic import TypeAdapter

from mtd_abm.core.errors import InputError, under
from mtd_abm.core.settings import Moment, Settings
from mtd_abm.core.units import Kind, measured
from mtd_abm.core.validation import validating
from mtd_abm.environment.geo import Geo, Region


def read_frame(data: Any, finer: tuple[int, int] = (1, 1)) -> Geo | None:
    """None for a plain grid, or for data too broken to tell, which its own validation refuses."""
    world = data.get("world") if isinstance(data, Mapping) else None
    world = dict(world) if isinstance(world, Mapping | Settings) else None
    if world is None:
        return None
    region, cell, step = world.get("region"), world.get("cell"), data.get("step")
    if region is None and cell is None and step is None:
        return None
    with under("world", "cell"):
        metres = _positive(cell, "length") / finer[0]
    with under("step"):
        seconds = _positive(step, "time") / finer[1]
    geo = Geo(metres, seconds, finer)
    if region is not None:
        with validating("world", "region"):
            geo = Geo.over(Region.model_validate(region), metres, seconds, finer)
    with validating("begins"):
        begins: Any = TypeAdapter(Moment | None).validate_python(data.get("begins"))
    return dataclasses.replace(geo, begins=begins)


def _positive(value: Any, kind: Kind) -> float:
    if value is None:
        raise InputError(
            "missing; real units need both 'world.cell' and 'step', such as 1 nmi and 10 min"
        )
    if (size := measured(value, kind)) < 1e-3:
        raise InputError(f"should be more than zero, not {value}")
    return size
