"""Messages under way on any links: queued, sent, perhaps lost, and passed on."""

import heapq
import math
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from mtd_abm.command.mail import Locator
from mtd_abm.command.messages import Alert, Hop, Message, Order, is_urgent
from mtd_abm.command.network import Link, Network
from mtd_abm.core.streams import Streams
from mtd_abm.core.units import Scale
from mtd_abm.sensing import Observation


@dataclass(eq=False)
class _Channel:
    """One direction of one link."""

    sender: str
    receiver: str
    name: str
    link: Link
    queue: list[tuple[int, int, int, Message]] = field(default_factory=list)
    """A heap: orders first, then what is urgent, then the newest."""
    credit: tuple[int, float] = (0, 0.0)
    """The latest step in which it could send, and how many more messages it could have."""
    fading: tuple[int, bool] = (-1, False)
    """With real units: the latest spell in which it sent, and whether all was lost in it."""


class Radio:
    def __init__(
        self, network: Network, streams: Streams, watched: bool = False, scale: Scale | None = None
    ) -> None:
        self._scale = scale
        self.lost = 0
        self.hops: list[Hop] | None = [] if watched else None
        """Every passage of a message over a link, if someone is watching."""
        self._streams = streams
        self._channels = {
            sender: [
                _Channel(sender, receiver, name, link)
                for _, receiver, name, link in network.graph.edges(sender, "link", keys=True)
            ]
            for sender in network.graph
        }
        self._busy: dict[_Channel, None] = {}
        self._under_way: defaultdict[int, list[tuple[_Channel, Message]]] = defaultdict(list)
        self._heard: set[tuple[str, str, int, str]] = set()
        self._queued = 0

    def post(self, sender: str, message: Message, step: int) -> None:
        """Queue a message for everyone. It leaves when the mail is next collected."""
        self._heard.add(_mark(sender, message))
        for channel in self._channels.get(sender, ()):
            self._enqueue(channel, message)

    def order(self, receiver: str, order: Order) -> None:
        """Queue an order, in place of any earlier one that is still waiting."""
        for channel in self._channels[order.source]:
            if (channel.receiver, channel.name) == (receiver, order.source):
                channel.queue = sorted(it for it in channel.queue if not isinstance(it[-1], Order))
                self._enqueue(channel, order)

    def collect(
        self, step: int, locate: Locator, ordering: Collection[str] = ()
    ) -> Mapping[str, list[Message]]:
        """Send what can be sent, and take out what arrives in this step, by receiver.

        Nodes that are still `ordering` in this step leave room for one message on their links.
        """
        delivered: defaultdict[str, list[Message]] = defaultdict(list)
        while True:
            for came_by, message in self._under_way.pop(step, ()):
                if self._receive(came_by, message):
                    delivered[came_by.receiver].append(message)
            for channel in list(self._busy):
                spare = channel.sender == channel.name and channel.name in ordering
                self._transmit(channel, step, locate, spare)
            if step not in self._under_way:
                return delivered

    def silence(self, agent: str) -> None:
        """It has left, and passes nothing more on."""
        for channel in self._channels.get(agent, ()):
            self._busy.pop(channel, None)
        self._channels[agent] = []

    def _receive(self, came_by: _Channel, message: Message) -> bool:
        """Pass on what is new, and say whether it was."""
        if isinstance(message, Order):
            return True
        if (mark := _mark(came_by.receiver, message)) in self._heard:
            return False
        self._heard.add(mark)
        for channel in self._channels[came_by.receiver]:
            if channel.receiver not in (came_by.sender, message.source):
                self._enqueue(channel, message)
        return True

    def _enqueue(self, channel: _Channel, message: Message) -> None:
        self._queued += 1
        rank = 0 if isinstance(message, Order) else 1 if is_urgent(message) else 2
        heapq.heappush(channel.queue, (rank, -message.step, self._queued, message))
        self._busy[channel] = None

    def _transmit(self, channel: _Channel, step: int, locate: Locator, spare: int) -> None:
        link, ends = channel.link, (channel.sender, channel.receiver)
        if link.is_out(step) or (link.range and math.dist(*map(locate, ends)) > link.range + 1e-9):
            return
        allowed, routine = link.allowance(self._scale)
        then, credit = channel.credit
        if then < step:  # a rate of under one message a step has to save up
            credit = min(
                credit + allowed * (step - then),
                max(allowed, 1) + routine * isinstance(link.capacity, str),
            )
        while channel.queue:
            size = routine if isinstance(channel.queue[0][-1], Observation | Order) else 1
            if size + spare * routine > credit + 1e-9:
                break
            message, credit = heapq.heappop(channel.queue)[-1], credit - size
            lost = link.loss > 0 and self._is_lost(channel, step)
            self.lost += lost
            if not lost:
                self._under_way[step + link.delay].append((channel, message))
            if self.hops is not None:
                self.hops.append(Hop(step, step + link.delay, *ends, message, lost))
        channel.credit = step, credit
        if not channel.queue:
            del self._busy[channel]

    def _is_lost(self, channel: _Channel, step: int) -> bool:
        key = channel.sender, channel.receiver, channel.name, "loss"
        if self._scale is None:
            return self._streams[key].random() < channel.link.loss
        if (spell := int((step - 1) / channel.link.fade + 1e-9)) != channel.fading[0]:
            channel.fading = (
                spell,
                self._streams.afresh(*key, str(spell)).random() < channel.link.loss,
            )
        return channel.fading[1]


def _mark(holder: str, message: Message) -> tuple[str, str, int, str]:
    return (
        holder,
        message.source,
        message.step,
        message.subject if isinstance(message, Alert) else "",
    )
