"""Telling the user where in their file a problem is."""

import difflib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from pydantic import ValidationError

from mtd_abm.core.errors import InputError, Key
from mtd_abm.core.validation import plain_problems

_MOST_SHOWN = 8


@dataclass(frozen=True)
class Source:
    name: str
    lines: Mapping[Key, int] = field(default_factory=dict)
    changed: tuple[Key, ...] = ()
    """Keys whose values were set afterwards, so that the file's lines say nothing about them."""

    @contextmanager
    def locating(self) -> Iterator[None]:
        """Turn the errors raised inside into one that gives the file, the line and the key."""
        try:
            yield
        except InputError as error:
            raise InputError(self._describe(error)) from error.__cause__
        except ValidationError as error:
            problems = [self._describe(problem) for problem in plain_problems(error)]
            raise InputError("\n".join(problems[:_MOST_SHOWN])) from None

    def _describe(self, error: InputError) -> str:
        prefixes = [error.key[:length] for length in range(len(error.key), 0, -1)]
        if changed := next((prefix for prefix in prefixes if prefix in self.changed), None):
            return f"{self.name}, as changed: {error}{self._misspelling(changed, error)}"
        line = next((self.lines[prefix] for prefix in prefixes if prefix in self.lines), None)
        return f"{self.name}, line {line}: {error}" if line else f"{self.name}: {error}"

    def _misspelling(self, changed: Key, error: InputError) -> str:
        """A change to a misspelt name makes a new agent, which then lacks its other keys."""
        if error.problem != "missing" or changed in self.lines:
            return ""
        known = [str(key[-1]) for key in self.lines if key and key[:-1] == changed[:-1]]
        close = difflib.get_close_matches(str(changed[-1]), known, n=1)
        return f". '{changed[-1]}' is new; did you mean '{close[0]}'?" if close else ""
