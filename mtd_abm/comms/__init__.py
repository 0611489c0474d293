"""Links between agents, and the messages that travel over them."""

from mtd_abm.comms.network import Mail, Network

__all__ = ["Mail", "Network"]
