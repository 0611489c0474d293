"""What travels over links: evidence, alerts and orders."""

from typing import NamedTuple

from mtd_abm.behaviours.duty import Duty
from mtd_abm.environment.places import Place, Point
from mtd_abm.estimation import Evidence
from mtd_abm.sensing import Observation


class Alert(NamedTuple):
    """A node's warning. Everyone passes it on, as they do evidence."""

    step: int
    source: str
    subject: str
    reason: str


class Order(NamedTuple):
    """It goes over the direct link to one member, and no further."""

    step: int
    """The step that it is for, which is the one in which it should arrive."""
    source: str
    duty: Duty | None = None
    path: tuple[Place | Point, ...] = ()
    """Without a duty: where to go in that step."""
    direct: bool = False
    then: tuple[Point, ...] = ()
    """Where to make for in each later step, if no other order comes."""
    loiters: bool = False
    due: tuple[float, ...] = ()


Message = Evidence | Alert | Order


class Hop(NamedTuple):
    """One message's passage over one link."""

    sent: int
    due: int
    sender: str
    receiver: str
    message: Message
    lost: bool


def is_urgent(message: Message) -> bool:
    """Everything but a look that saw nothing."""
    return not isinstance(message, Observation) or bool(message.contacts or message.found)
