"""What a command node can leave to a member's own judgement."""

from typing import NamedTuple

from mtd_abm.environment.shapes import Shape


class Duty(NamedTuple):
    """A member's share of the search. How to search it is left to the member.

    Attributes:
        sector: The area that it is to keep to.
        ports: The destinations that it is to cover. A target makes for the first.
    """

    sector: Shape | None = None
    ports: tuple[str, ...] = ()
