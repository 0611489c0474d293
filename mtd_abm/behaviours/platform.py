"""What an agent is able, or bound, to do whatever its policy."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from mtd_abm.core.arrays import Shared
from mtd_abm.motion import Dynamics
from mtd_abm.planning.deadline import Responder
from mtd_abm.sensing import SensorFootprint

if TYPE_CHECKING:
    from mtd_abm.behaviours.base import Policy


class Opponent(NamedTuple):
    """What everyone knows of an agent of the other side."""

    flies: bool
    footprint: SensorFootprint


@dataclass(frozen=True)
class Platform(Shared):
    intercept_zone: SensorFootprint | None = None
    """How near it has to come to stop a contact, if it can."""
    rules: tuple["Policy", ...] = ()
    """The policies that are asked, in order, before its own."""
    reacts: bool = True
    """Whether its policy, or a rule that it was given, reads what it knows."""
    is_fixed: bool = False
    """Whether those neither react nor draw, so that its track can be worked out in advance."""
    pursues: bool = False
    standby: bool = False
    may_speed: bool = False
    """Whether a decision may ask for more than its usual speed."""
    opponents: Mapping[str, Opponent] = field(default_factory=dict)
    responders: tuple[Responder, ...] = ()
    """The boats that it spots for, if they all wait to be called."""
    assumed: tuple[Dynamics, ...] = ()
    """The targets' motions as it assumes them, before any evidence."""
