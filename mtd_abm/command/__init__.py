"""Links between agents, the messages that travel over them, and a node's tasking."""

from mtd_abm.command.joint import JointTasking
from mtd_abm.command.messages import Alert, Hop, Message, Order
from mtd_abm.command.network import Link, Network
from mtd_abm.command.sharing import DestinationTasking, SectorTasking
from mtd_abm.command.tasking import NodeView, Tasker
from mtd_abm.command.transport import Transport

__all__ = [
    "Alert",
    "DestinationTasking",
    "Hop",
    "JointTasking",
    "Link",
    "Message",
    "Network",
    "NodeView",
    "Order",
    "SectorTasking",
    "Tasker",
    "Transport",
]
