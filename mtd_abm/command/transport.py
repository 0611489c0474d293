"""Messages under way: queued, sent, perhaps lost, and passed on."""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from mtd_abm.behaviours.base import NO_CHANCE
from mtd_abm.command.effects import Delayed, LinkView
from mtd_abm.command.messages import Hop, Message, Order, is_urgent
from mtd_abm.command.network import Link, Network
from mtd_abm.core.errors import PartError
from mtd_abm.core.streams import Streams
from mtd_abm.environment.grid import World
from mtd_abm.environment.places import Point
from mtd_abm.sensing import Observation

Locator = Callable[[str], Point | None]
_Spread = dict[str, int]
"""For one message: the step by which each agent is sure to have it. It is -1 once it has."""


@dataclass(eq=False, slots=True)
class _Channel:
    """One direction of one link."""

    sender: str
    receiver: str
    name: str
    link: Link
    is_plain: bool = False
    """Whether every message takes just the delay, so that none need queue."""
    queue: list[tuple[int, int, int, Message, _Spread]] = field(default_factory=list)
    """A heap: orders first, then what is urgent, then the newest."""
    credit: tuple[int, float] = (0, 0.0)
    """The latest step in which it could send, and how many more messages it could have."""
    fading: tuple[int, bool] = (-1, False)
    """With real units: the latest spell in which it sent, and whether all was lost in it."""
    notes: defaultdict[int, dict[str, Any]] = field(default_factory=lambda: defaultdict(dict))


class Transport:
    """Everyone passes on whatever is new to them, over all their links."""

    def __init__(self, streams: Streams, world: World, watched: bool = False) -> None:
        self._streams, self._world = streams, world
        self.lost = 0
        self.hops: list[Hop] | None = [] if watched else None
        """Every passage of a message over a link, if someone is watching."""
        self._channels: dict[str, list[_Channel]] = {}
        self._silent: set[str] = set()
        self._outbox: list[tuple[str, Message, str | None]] = []
        self._busy: dict[_Channel, None] = {}
        self._under_way: defaultdict[int, list[tuple[_Channel, Message, _Spread]]] = defaultdict(
            list
        )
        self._queued = 0

    def wire(self, network: Network) -> None:
        """Use these links from now on. What waits on one that is still there goes on waiting."""
        known = {
            (channel.sender, channel.receiver, channel.name): channel
            for own in self._channels.values()
            for channel in own
        }
        self._channels, self._busy = {}, {}
        for sender, receiver, name, link in network.directed:
            if sender not in self._silent:
                channel = known.get((sender, receiver, name)) or _Channel(
                    sender, receiver, name, link
                )
                channel.link, channel.is_plain = link, link.reliable
                self._channels.setdefault(sender, []).append(channel)
                if channel.queue:
                    self._busy[channel] = None

    def post(self, sender: str, message: Message, receiver: str | None = None) -> None:
        """It leaves when the mail is next collected. Only an order has just one receiver."""
        if sender in self._channels:
            self._outbox.append((sender, message, receiver))

    def is_idle(self, step: int) -> bool:
        return not (self._outbox or self._busy or step in self._under_way)

    def collect(
        self, step: int, locate: Locator, ordering: Collection[str] = ()
    ) -> Mapping[str, list[Message]]:
        """Send what can be sent, and take out what arrives in this step, by receiver.

        Nodes that are still `ordering` in this step leave room for one message on their links.
        """
        delivered: defaultdict[str, list[Message]] = defaultdict(list)
        for sender, message, receiver in self._outbox:
            self._dispatch(sender, message, receiver, step)
        self._outbox.clear()
        while True:
            for came_by, message, spread in self._under_way.pop(step, ()):
                if spread.get(receiver := came_by.receiver) != -1 and receiver not in self._silent:
                    delivered[receiver].append(message)
                    if not isinstance(message, Order):
                        self._pass_on(receiver, message, spread, step, came_by.sender)
            for channel in list(self._busy):
                self._transmit(
                    channel,
                    step,
                    locate,
                    channel.sender == channel.name and channel.name in ordering,
                )
            if step not in self._under_way:
                return delivered

    def silence(self, agent: str) -> None:
        """It has left, and neither hears nor passes on any more."""
        self._silent.add(agent)
        for channel in self._channels.pop(agent, ()):
            self._busy.pop(channel, None)

    def _dispatch(self, sender: str, message: Message, receiver: str | None, step: int) -> None:
        if receiver is None:
            self._pass_on(sender, message, {}, step, None)
            return
        for channel in self._channels.get(sender, ()):
            if (channel.receiver, channel.name) == (receiver, sender):
                # An order takes the place of any earlier one that is still waiting.
                channel.queue = sorted(entry for entry in channel.queue if entry[0])
                self._send(channel, message, {}, step)

    def _pass_on(
        self, holder: str, message: Message, spread: _Spread, step: int, came_from: str | None
    ) -> None:
        spread[holder] = -1
        for channel in self._channels.get(holder, ()):
            if channel.is_plain:
                if spread.get(channel.receiver, math.inf) > step + channel.link.delay:
                    self._send(channel, message, spread, step)
            elif channel.receiver not in (came_from, message.source):
                self._send(channel, message, spread, step)

    def _send(self, channel: _Channel, message: Message, spread: _Spread, step: int) -> None:
        if channel.is_plain:
            due = spread[channel.receiver] = step + channel.link.delay
            self._under_way[due].append((channel, message, spread))
            if self.hops is not None:
                self.hops.append(Hop(step, due, channel.sender, channel.receiver, message, False))
            return
        self._queued += 1
        rank = 0 if isinstance(message, Order) else 1 if is_urgent(message) else 2
        heapq.heappush(channel.queue, (rank, -message.step, self._queued, message, spread))
        self._busy[channel] = None

    def _transmit(self, channel: _Channel, step: int, locate: Locator, spare: int) -> None:
        link, ends = channel.link, (channel.sender, channel.receiver)
        if link.is_out(step) or (
            link.range and math.dist(*filter(None, map(locate, ends))) > link.range + 1e-9
        ):
            return
        allowed, routine = link.allowance(self._world.geo)
        then, credit = channel.credit
        if then < step:  # a rate of under one message a step has to save up
            credit = min(
                credit + allowed * (step - then),
                max(allowed, 1) + routine * isinstance(link.capacity, str),
            )
        while channel.queue:
            size = routine if isinstance(channel.queue[0][3], Observation | Order) else 1
            if size + spare * routine > credit + 1e-9:
                break
            (*_, message, spread), credit = heapq.heappop(channel.queue), credit - size
            arrival = self._carried(channel, message, step, locate)
            due = step + link.delay + (arrival.steps if arrival else 0)
            if arrival:
                self._under_way[due].append((channel, arrival.message, spread))
            else:
                self.lost += 1
            if self.hops is not None:
                self.hops.append(Hop(step, due, *ends, message, arrival is None))
        channel.credit = step, credit
        if not channel.queue:
            del self._busy[channel]

    def _carried(
        self, channel: _Channel, message: Message, step: int, locate: Locator
    ) -> Delayed | None:
        """As it will arrive, and how much later than the link's delay. None if it is lost."""
        if channel.link.loss > 0 and self._is_lost(channel, step):
            return None
        late, sender, receiver = 0, channel.sender, channel.receiver
        for number, effect in enumerate(channel.link.effects):
            link = LinkView(
                step,
                sender,
                receiver,
                (locate(sender), locate(receiver)),
                self._world,
                channel.notes[number],
            )
            rng = (
                NO_CHANCE
                if effect.random is False
                else self._streams[sender, receiver, channel.name, f"effect {number}"]
            )
            if (carried := effect.carry(message, link, rng)) is None:
                return None
            altered, steps = carried if isinstance(carried, Delayed) else (carried, 0)
            if type(altered) is not type(message) or not steps >= 0 or altered.step > message.step:
                raise PartError(
                    f"{effect.title()} should return the message, a copy of it that is dated no "
                    f"later, "
                    "Delayed(message, steps), or None"
                )
            message, late = altered, late + round(steps)
        return Delayed(message, late)

    def _is_lost(self, channel: _Channel, step: int) -> bool:
        key = channel.sender, channel.receiver, channel.name, "loss"
        if self._world.geo is None:
            return self._streams[key].random() < channel.link.loss
        if (spell := int((step - 1) / channel.link.fade + 1e-9)) != channel.fading[0]:
            channel.fading = (
                spell,
                self._streams.afresh(*key, str(spell)).random() < channel.link.loss,
            )
        return channel.fading[1]
