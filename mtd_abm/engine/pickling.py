"""Pickling an episode under way, with all that it shares with its scenario."""

import copyreg
import functools
import importlib
import io
import pickle
from collections.abc import Callable
from typing import Any

import cloudpickle
import mesa
from numba.core.dispatcher import Dispatcher

from mtd_abm.scenario import Scenario

_Cached = type(functools.cache(len))


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, mesa.Model):
            return object.__reduce_ex__(value, pickle.HIGHEST_PROTOCOL)
        if isinstance(value, Scenario):  # built anew, it would share nothing with the agents
            return vars(copyreg)["__newobj__"], (Scenario,), vars(value)
        if isinstance(value, Dispatcher) and value.py_func.__module__.startswith("mtd_abm."):
            return _named, (value.py_func.__module__, value.py_func.__name__)
        if isinstance(value, _Cached) and not _is_importable(value):
            return _cached, (value.__wrapped__, value.cache_parameters()["maxsize"])
        return super().reducer_override(value)


def dumps(model: mesa.Model) -> bytes:
    content = io.BytesIO()
    _Pickler(content, pickle.HIGHEST_PROTOCOL).dump(model)
    return content.getvalue()


def loads(content: bytes) -> Any:
    return mended(pickle.loads(content))


def mended(model: Any) -> Any:
    """Copying has turned Mesa's view of the positions into an array of its own."""
    space = model.space
    space.agent_positions = space._agent_positions[: len(space.agent_positions)]
    return model


def _is_importable(function: Any) -> bool:
    return (
        getattr(importlib.import_module(function.__module__), function.__qualname__, None)
        is function
    )


def _named(module: str, name: str) -> Any:
    return getattr(importlib.import_module(module), name)


def _cached(function: Callable[..., Any], most: int | None) -> Any:
    return functools.lru_cache(most)(function)
