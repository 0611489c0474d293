"""Telling the user where in their file a problem is."""

import difflib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from mtd_abm.core.errors import InputError, Key, under, unknown

_MOST_SHOWN = 8
_PLAIN_WORDS = {
    "missing": "missing",
    "model_type": "should be keys and values",
    "dict_type": "should be keys and values",
    "tuple_type": "should be a list",
    "list_type": "should be a list",
    "string_type": "should be a name",
    "int_parsing": "should be a whole number",
    "int_type": "should be a whole number",
    "int_from_float": "should be a whole number",
    "float_parsing": "should be a number",
    "float_type": "should be a number",
    "bool_parsing": "should be true or false",
    "bool_type": "should be true or false",
    "too_short": "should have at least {min_length} item(s)",
    "too_long": "should have at most {max_length} items",
    "greater_than_equal": "should be at least {ge:,.10g}",
    "less_than_equal": "should be at most {le:,.10g}",
}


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


@contextmanager
def validating(*key: str | int) -> Iterator[None]:
    """Like `under`, but for pydantic's errors too."""
    with under(*key):
        try:
            yield
        except ValidationError as error:
            raise plain_problems(error)[0] from None


def plain_problems(error: ValidationError) -> list[InputError]:
    problems: dict[Key, InputError] = {}
    for details in error.errors():
        problem = _in_plain_words(details)
        problems.setdefault(problem.key, problem)
    # A list whose items all failed is also "too short", which would only mislead.
    return [
        problem
        for key, problem in problems.items()
        if not any(other != key and other[: len(key)] == key for other in list(problems)[:50])
    ]


def _in_plain_words(details: ErrorDetails) -> InputError:
    # Unions put the tag of their branch, such as <cell>, into the location.
    key = [part for part in details["loc"] if not str(part).startswith(("<", "[key]"))]
    context, given = details.get("ctx", {}), details["input"]
    if isinstance(cause := context.get("error"), InputError):
        return InputError(cause.problem, *key, *cause.key)
    if details["type"] == "literal_error" and isinstance(given, str):
        choices = context["expected"].replace(" or ", ", ").replace("'", "").split(", ")
        problem = unknown("value", given, choices)
        if given in choices:
            problem = f"write {given} without quotes"
        elif details["loc"][-1] == "<any>":
            problem = f"should be a number or 'any', not '{given[:60]}'"
        return InputError(problem, *key)
    if details["type"] == "missing" and key and isinstance(key[-1], int):
        return InputError(f"needs more than these {len(given)} numbers", *key[:-1])
    template = _PLAIN_WORDS.get(details["type"])
    problem = template.format(**context) if template else details["msg"].removeprefix("Input ")
    if isinstance(given, str | int | float):
        problem += f", not {given!r:.60}"
    return InputError(problem, *key)
