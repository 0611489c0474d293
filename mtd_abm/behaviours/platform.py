"""What a searcher is able, or bound, to do whatever its policy."""

from dataclasses import dataclass

from mtd_abm.core.arrays import Shared
from mtd_abm.motion import Dynamics
from mtd_abm.planning.deadline import Responder
from mtd_abm.sensing import SensorFootprint


@dataclass(frozen=True)
class Platform(Shared):
    intercept_zone: SensorFootprint | None = None
    """How near it has to come to stop a contact, if it can."""
    pursues: bool = False
    standby: bool = False
    responders: tuple[Responder, ...] = ()
    """The boats that it spots for, if they all wait to be called."""
    assumed: tuple[Dynamics, ...] = ()
    """The targets' motions as it assumes them, before any evidence."""
