"""The two errors that users see: bad input, and a part that breaks its contract."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

Key = tuple[str | int, ...]
"""The path to a value in a scenario, such as ("searchers", "cutter", "start")."""


OUT_OF_MEMORY = "out of memory. Use larger cells, fewer steps or agents, or fewer workers"


class InputError(ValueError):
    """Something that the user gave is wrong.

    Args:
        problem: What is wrong, in words for the user.
        *key: The path to the setting at fault, as far as the raiser knows it.
    """

    def __init__(self, problem: str, *key: str | int) -> None:
        super().__init__(problem)
        self.problem = problem
        self.key: Key = key

    def __str__(self) -> str:
        return f"{dotted(self.key)}: {self.problem}" if self.key else self.problem


class NeedsUnitsError(InputError):
    """A quantity or a latitude, where there is no scale or map to convert it by."""


class PartError(RuntimeError):
    """A policy, sensor or motion did something that its contract forbids."""


class NeedsSpeedError(PartError):
    """A policy set a speed for an agent that makes single moves."""


@contextmanager
def under(*key: str | int) -> Iterator[None]:
    """Put `key` in front of the key of any InputError raised inside."""
    try:
        yield
    except InputError as error:
        error.key = key + error.key
        raise


def dotted(key: Key) -> str:
    return ".".join(map(str, key))


def unknown(what: str, word: object, choices: Iterable[str]) -> str:
    """Say that `word` is no known `what`, with the nearest valid spelling or else the choices."""
    by_spelling = {choice.casefold(): choice for choice in choices}
    problem = f"unknown {what} '{str(word)[:60]}'."
    if close := difflib.get_close_matches(str(word)[:60].casefold(), by_spelling, n=1):
        return f"{problem} Did you mean '{by_spelling[close[0]]}'?"
    if not by_spelling:
        return f"{problem} There is none to choose from."
    return f"{problem} Choose from: {', '.join(list(by_spelling.values())[:30])}."
