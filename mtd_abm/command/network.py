"""Who is linked to whom, and how well."""

import math
import re
from collections.abc import Iterable, Mapping
from typing import Annotated

import networkx as nx
from pydantic import AfterValidator, BeforeValidator, Discriminator, Field, Tag

from mtd_abm.command.effects import LinkEffect
from mtd_abm.core.arrays import Shared
from mtd_abm.core.errors import InputError, NeedsUnitsError
from mtd_abm.core.parts import one_of, several
from mtd_abm.core.settings import (
    NUMERIC,
    Duration,
    Length,
    Listed,
    Probability,
    Settings,
    Steps,
    Window,
    by_default,
)
from mtd_abm.core.units import PERIOD, Scale, scale_in_force, size_of


def _messages_a_second(rate: str) -> float:
    if not (
        parts := re.fullmatch(r"\s*(\d+\.?\d*)\s*(?:/|per\b)\s*([a-z]+)\s*", rate)
    ) or not float(parts[1]):
        raise InputError(f"should be a whole number, or a rate such as 6/h, not {rate!r:.60}")
    return float(parts[1]) / size_of(parts[2], "time")


def _a_rate(rate: str) -> str:
    _messages_a_second(rate)
    if scale_in_force() is None:
        raise NeedsUnitsError(f"'{rate}' needs real units: give 'world.cell' and 'step'")
    return rate


Capacity = Annotated[
    Annotated[int, Field(ge=1, le=1_000_000), NUMERIC, Tag("<number>")]
    | Annotated[str, AfterValidator(_a_rate), Tag("<rate>")],
    Discriminator(
        lambda value: "<rate>" if isinstance(value, str) and not value.isdecimal() else "<number>"
    ),
]


class Link(Settings):
    """What a link does to the messages on it, in each direction."""

    delay: Steps = 0
    """Steps that a message spends on a link."""
    loss: Probability = 0.0
    """The chance that a message is lost on a link. It isn't sent again."""
    fade: Duration = by_default(1.0, "30 min")
    """With real units, a link that loses messages loses all of them for spells of this long."""
    range: Length | None = None
    """A link is down while its ends are further apart than this. Messages wait for it."""
    capacity: Capacity | None = None
    """Messages that a link takes each way in a step: the urgent first, then the newest. With
    real units it may be a rate, such as `6/h`; one message then holds ten minutes of looks."""
    outages: Listed[Window] = ()
    """[[first, last], ...]: steps in which the links are down. Messages wait for them."""
    effects: Annotated[
        tuple[Annotated[LinkEffect, *one_of(LinkEffect)], ...], BeforeValidator(several)
    ] = ()
    """Components of your own that delay, lose or alter its messages, in order."""

    @property
    def reliable(self) -> bool:
        """Whether every message takes just `delay` steps."""
        return not (self.loss or self.range or self.capacity or self.outages or self.effects)

    def allowance(self, scale: Scale | None) -> tuple[float, float]:
        """The messages that it takes in a step, and what share of one a step's look or order is."""
        if isinstance(self.capacity, str) and scale:
            return _messages_a_second(self.capacity) * scale.step, scale.step / PERIOD
        return float(self.capacity or math.inf), 1.0

    def is_out(self, step: int) -> bool:
        return any(first <= step <= last for first, last in self.outages)


class Network(Shared):
    """One side's two-way links. Everyone passes on all evidence that is new to them."""

    def __init__(self, links: Iterable[tuple[str, str, str, Link]]) -> None:
        """Each link is its two ends, the name of what declares it, and its properties."""
        self.graph = graph = nx.MultiGraph()
        for one, other, name, link in links:
            graph.add_edge(one, other, name, link=link, weight=link.delay)
        self.links: list[Link] = [link for *_, link in graph.edges(data="link")]
        self.directed: list[tuple[str, str, str, Link]] = [
            edge for sender in graph for edge in graph.edges(sender, "link", keys=True)
        ]
        """Each link in each direction: its sender, receiver, name and properties."""
        self.may_lose = any(link.loss or link.effects for link in self.links)
        self.reliable = all(link.reliable for link in self.links)
        self._hearers: dict[str, dict[int, list[str]]] = {}
        for sender, delays in nx.all_pairs_dijkstra_path_length(graph):
            for hearer, delay in delays.items():
                if hearer != sender:
                    self._hearers.setdefault(sender, {}).setdefault(delay, []).append(hearer)
        self.longest_delay: int = max(map(max, self._hearers.values()), default=0)
        """Between any two that are linked at all, by the quickest way."""

    def hearers(self, sender: str) -> Mapping[int, list[str]]:
        """Everyone that the sender's messages can reach, by the least delay."""
        return self._hearers.get(sender, {})

    def reaches(self, sender: str, hearer: str) -> bool:
        return any(hearer in hearers for hearers in self.hearers(sender).values())
