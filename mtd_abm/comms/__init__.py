"""Links between agents, and the messages that travel over them."""

from mtd_abm.comms.mail import Mail
from mtd_abm.comms.messages import Alert, Duty, Hop, Message, Order
from mtd_abm.comms.network import Link, Network
from mtd_abm.comms.radio import Radio

__all__ = ["Alert", "Duty", "Hop", "Link", "Mail", "Message", "Network", "Order", "Radio"]
