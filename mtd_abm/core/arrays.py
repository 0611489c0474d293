"""Array types, and the decorator that compiles a hot loop."""

from collections.abc import Callable
from typing import Any, Self, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

from mtd_abm.core.code_cache import CodeCache

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Array = TypeVar("_Array", bound=NDArray[Any])


def compiled(function: _Function) -> _Function:
    """Compile on first use and keep the result on disk. The function's type stays visible."""
    return _jitted(function)


def inlined(function: _Function) -> _Function:
    """The same, for a small function in the innermost loop of another. It can't make arrays.

    Counting references to the arrays that it is given would take most of its time.
    """
    return _jitted(function, forceinline=True, _nrt=False)


def _jitted(function: _Function, **options: Any) -> _Function:
    dispatcher: Any = numba.njit(error_model="numpy", **options)(function)
    dispatcher._cache = CodeCache(function)
    return cast(_Function, dispatcher)


def read_only(array: _Array) -> _Array:
    array.flags.writeable = False
    return array


class Shared:
    """Never changes once built, so a copy of an episode shares it with the original."""

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> Self:
        return self
