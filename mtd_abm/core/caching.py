"""Caches that belong to an object, and go when it does."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple, ParamSpec, TypeVar

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


class _Kept(NamedTuple):
    call: Callable[..., Any]

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy of the owner starts with nothing."""
        return type(None), ()


def kept_by(
    owner: Callable[..., object], most: int
) -> Callable[[Callable[_Arguments, _Result]], Callable[_Arguments, _Result]]:
    """Keep a function's latest results in the object that `owner` picks from its arguments."""

    def decorate(function: Callable[..., _Result]) -> Callable[..., _Result]:
        name = f"_kept {function.__module__}.{function.__qualname__}"

        @functools.wraps(function)
        def remembering(*arguments: Any, **keywords: Any) -> _Result:
            if (cache := (held := vars(owner(*arguments))).get(name)) is None:
                cache = held[name] = _Kept(functools.lru_cache(most)(function))
            result: _Result = cache.call(*arguments, **keywords)
            return result

        return remembering

    return decorate
