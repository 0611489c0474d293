"""Messages under way on reliable links, where only the quickest path counts."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping

from mtd_abm.command.messages import Message
from mtd_abm.command.network import Network
from mtd_abm.environment.places import Point

Locator = Callable[[str], Point]


class Mail:
    """It gives what `Radio` would, without following each message from link to link."""

    lost = 0

    def __init__(self, network: Network) -> None:
        self._network = network
        self._due: defaultdict[int, defaultdict[str, list[Message]]] = defaultdict(_no_mail)

    def post(self, sender: str, message: Message, step: int) -> None:
        """Send to everyone in this step. With no delay it is in time for the step's decisions."""
        for delay, hearers in self._network.hearers(sender).items():
            due = self._due[step + delay]
            for hearer in hearers:
                due[hearer].append(message)

    def collect(
        self, step: int, locate: Locator, ordering: Collection[str] = ()
    ) -> Mapping[str, list[Message]]:
        """Take out what arrives in this step, by receiver."""
        return self._due.pop(step, {})


def _no_mail() -> defaultdict[str, list[Message]]:
    return defaultdict(list)
