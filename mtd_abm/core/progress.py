"""Telling a caller how long work is getting on."""

from collections.abc import Callable

Progress = Callable[[int, int], None]
"""Told how much is done, and how much there is to do as far as is known."""


def unwatched(done: int, total: int) -> None:
    """The progress of work that nobody is watching."""
