"""Array types, and the decorator that compiles a hot loop."""

from collections.abc import Callable
from typing import Any, Self, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Array = TypeVar("_Array", bound=NDArray[Any])


def compiled(function: _Function) -> _Function:
    """Compile on first use and keep the result on disk. The function's type stays visible."""
    return cast(_Function, numba.njit(cache=True, error_model="numpy")(function))


def inlined(function: _Function) -> _Function:
    """The same, for a small function in the innermost loop of another. It can't make arrays.

    Counting references to the arrays that it is given would take most of its time.
    """
    options: dict[str, Any] = {"error_model": "numpy", "forceinline": True, "_nrt": False}
    return cast(_Function, numba.njit(cache=True, **options)(function))


def read_only(array: _Array) -> _Array:
    array.flags.writeable = False
    return array


class Shared:
    """Never changes once built, so a copy of an episode shares it with the original."""

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> Self:
        return self
