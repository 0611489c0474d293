"""What travels over links: evidence, alerts and orders."""

from typing import NamedTuple

from mtd_abm.behaviours import Decision
from mtd_abm.behaviours.duty import Duty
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
    decision: Decision | None = None
    """In place of a duty: where to go in that step. With neither, the member is left to itself."""
    look: Observation | None = None
    """Over a perfect link the node knows all that the member does, and has settled its move."""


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
