"""Links between agents, and the messages that travel over them."""

from mtd_abm.command.mail import Mail
from mtd_abm.command.messages import Alert, Hop, Message, Order
from mtd_abm.command.network import Link, Network
from mtd_abm.command.radio import Radio

__all__ = ["Alert", "Hop", "Link", "Mail", "Message", "Network", "Order", "Radio"]
