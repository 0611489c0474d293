"""Pydantic's errors as InputErrors, in plain words."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from mtd_abm.core.errors import InputError, Key, under, unknown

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
        return type(cause)(cause.problem, *key, *cause.key)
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
    if details["type"] == "float_parsing" and re.fullmatch(r"[-+]?\d+,\d+", str(given)):
        return InputError(f"write '{given}' with a decimal point, and no commas", *key)
    template = _PLAIN_WORDS.get(details["type"])
    problem = template.format(**context) if template else details["msg"].removeprefix("Input ")
    if isinstance(given, str | int | float):
        problem += f", not {given!r:.60}"
    return InputError(problem, *key)
