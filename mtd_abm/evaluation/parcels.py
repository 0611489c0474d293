"""A scenario with its data files and its plug-ins' code, for a worker anywhere."""

import functools
import pickle
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from typing import Any

import cloudpickle

from mtd_abm.core.errors import InputError
from mtd_abm.core.fingerprints import model_fingerprint, own_modules
from mtd_abm.scenario import Scenario
from mtd_abm.scenario.scenario import Blueprint

ANOTHER_VERSION = "another version of mtd_abm, or none. Install the same on every machine."


class Parcel:
    """It turns into bytes on its way to another process.

    Here it is never unpickled, for that would tie a notebook's class to copies of its constants.
    """

    def __init__(self, blueprint: Blueprint, parts: Iterable[type]) -> None:
        self.blueprint, self._parts = blueprint, list(parts)

    def __reduce__(self) -> tuple[Any, ...]:
        return bytes, (self._packed,)

    @functools.cached_property
    def _packed(self) -> bytes:
        """A module of one file travels too: a worker may lack it, or have an older copy loaded."""
        model, known = model_fingerprint().encode(), cloudpickle.list_registry_pickle_by_value()
        # One that holds something which can't be pickled is left for the worker to import.
        with ExitStack() as stack, suppress(TypeError, pickle.PicklingError):
            for module in own_modules(self._parts):
                if not module.__package__ and module.__name__ not in known:
                    cloudpickle.register_pickle_by_value(module)
                    stack.callback(cloudpickle.unregister_pickle_by_value, module)
            return model + bytes(cloudpickle.dumps(self.blueprint))
        return model + bytes(cloudpickle.dumps(self.blueprint))


@functools.lru_cache(maxsize=1)
def opened(parcel: Parcel | bytes) -> Scenario:
    if isinstance(parcel, Parcel):
        return parcel.blueprint.build()
    if not parcel.startswith(model := model_fingerprint().encode()):
        raise InputError(f"a worker has {ANOTHER_VERSION}")
    blueprint: Blueprint = pickle.loads(parcel.removeprefix(model))
    return blueprint.build()
