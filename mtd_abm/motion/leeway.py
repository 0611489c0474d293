"""How the wind pushes each class of drifting object.

The figures are from the US Coast Guard's field trials: Allen and Plourde (1999), report CG-D-08-99,
and Allen (2005), CG-D-05-05, as OpenDrift tabulates them. Its codes are kept.
"""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from mtd_abm.core.errors import InputError, unknown
from mtd_abm.core.settings import NUMERIC, Settings

_Figure = Annotated[float, Field(ge=-100, le=100), NUMERIC]
Regression = tuple[_Figure, _Figure, _Figure]


class Leeway(Settings):
    """Each part is [slope in % of the wind's speed, offset in cm/s, standard deviation in cm/s]."""

    downwind: Regression
    """Along the wind."""
    right: Regression = (0.0, 0.0, 0.0)
    """Across it, for an object that goes to the right of downwind. Right is positive."""
    left: Regression | None = None
    """The same for one that goes to the left. By default, the mirror image of `right`."""

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if self.downwind[0] < 0:
            raise InputError("its slope can't be negative", "downwind")
        for key in ("downwind", "right", "left"):
            if (part := getattr(self, key)) and part[2] < 0:
                raise InputError("its standard deviation can't be negative", key)
        return self

    @property
    def sides(self) -> tuple[Regression, Regression]:
        slope, offset, deviation = self.right
        return self.right, self.left or (-slope, -offset, deviation)


OBJECTS: dict[str, tuple[str, *tuple[Regression, ...]]] = {
    "PIW-1": ("person in the water, state unknown", (0.96, 0, 12), (0.54, 0, 9.4)),
    "PIW-2": ("person, upright in a type III vest", (0.48, 0, 8.3), (0.15, 0, 6.7)),
    "PIW-4": (
        "person in a survival suit",
        (1.71, 1.12, 3.93),
        (1.36, -3.3, 1.71),
        (-0.13, -2.65, 1.62),
    ),
    "PIW-6": ("person, deceased", (1.117, 10.2, 3.04), (0.04, 3.9, 4.05)),
    "LIFE-RAFT-DB-10": (
        "raft with deep ballast",
        (3.52, -2.5, 6.1),
        (0.62, -3, 3.5),
        (-0.45, -0.2, 3.6),
    ),
    "LIFE-RAFT-SB-6": ("raft with shallow ballast and a canopy", (2.68, 0, 12), (1.1, 0, 9.4)),
    "LIFE-RAFT-NB-1": ("raft with no ballast", (3.7, 0, 12), (1.98, 0, 9.4)),
    "PERSON-POWERED-VESSEL-1": ("sea kayak with a person", (1.16, 11.12, 4.12), (0.41, 0, 4.39)),
    "SKIFF-1": ("outboard skiff", (3.15, 0, 2.2), (1.29, 0, 2.2)),
    "SPORT-BOAT": ("sport boat", (6.54, 0, 3), (2.19, 0, 2.8)),
    "FISHING-VESSEL-1": ("fishing vessel", (2.47, 0, 12), (2.76, 0, 9.4)),
    "SAILBOAT-1": ("monohull sailing boat", (4.5, 0, 19.4), (4.95, 0, 18.42), (-2.82, 0, 24.95)),
}
"""By code: what it is, and its leeway downwind, to the right, and to the left if that differs."""


def _of_a_class(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if value.upper() not in OBJECTS:
        raise InputError(unknown("class of object", value, OBJECTS))
    return dict(zip(("downwind", "right", "left"), OBJECTS[value.upper()][1:], strict=False))


DriftingObject = Annotated[
    Leeway,
    BeforeValidator(
        _of_a_class,
        json_schema_input_type=Annotated[str, Field(json_schema_extra={"enum": [*OBJECTS]})]
        | Leeway,
    ),
]
