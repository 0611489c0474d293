"""What a link can do to a message, beyond its own keys."""

from abc import abstractmethod
from typing import Any, ClassVar, NamedTuple

from numpy.random import Generator

from mtd_abm.command.messages import Message
from mtd_abm.core.parts import Part
from mtd_abm.environment.grid import World
from mtd_abm.environment.places import Point


class LinkView(NamedTuple):
    """One direction of one link, as a message sets out on it.

    Attributes:
        ends: Where the sender and the receiver are. None for a node that has no place.
        memory: The effect's own notes on this direction of this link, for one episode.
    """

    step: int
    sender: str
    receiver: str
    ends: tuple[Point | None, Point | None]
    world: World
    memory: dict[str, Any]


class Delayed(NamedTuple):
    """A message that takes so many `steps` more than the link's own delay."""

    message: Message
    steps: int


class LinkEffect(Part):
    """Delays, loses or alters messages. A link or a node lists them as its `effects`."""

    kind: ClassVar[str] = "link"
    steers_searchers: ClassVar[bool] = True

    @abstractmethod
    def carry(self, message: Message, link: LinkView, rng: Generator) -> Message | Delayed | None:
        """The message as it will arrive, perhaps `Delayed`; or None to lose it.

        Args:
            message: An `Observation`, a `Report`, an `Alert` or an `Order`. To alter one, return
                a copy from its `_replace`.
            link: Which link, and when.
            rng: Take all chance from this.
        """
