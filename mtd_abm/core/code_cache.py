"""Compiled code on disk, in place of numba's own cache.

That one fails with no writable folder or with a damaged file, and it keeps using a function after
another that it calls has changed. Here any of those only means compiling again.
"""

import functools
import hashlib
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from numba.core import caching, serialize

from mtd_abm.core.fingerprints import fingerprint
from mtd_abm.core.saving import save

_CHECKSUM_BYTES = hashlib.sha256().digest_size


class CodeCache(caching.NullCache):
    """One file for each signature: a checksum, which covers the source too, and then the code."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        if self._numba is None:
            return None
        try:
            content = self._path(sig, target_context.codegen()).read_bytes()
        except OSError:
            return None
        checksum, code = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
        if checksum != self._checksum(code):
            return None
        target_context.refresh()
        return self._numba.rebuild(target_context, pickle.loads(code))

    def save_overload(self, sig: Any, cres: Any) -> None:
        if self._numba is not None and self._numba.check_cachable(cres):
            code = serialize.dumps(self._numba.reduce(cres))
            with suppress(OSError):
                save(self._path(sig, cres.codegen), self._checksum(code) + code)

    @functools.cached_property
    def _numba(self) -> Any:
        """It finds the first folder that can be written to. None if there is none."""
        try:
            return caching.CompileResultCacheImpl(self._function)
        except RuntimeError:
            return None

    @functools.cached_property
    def _sources(self) -> bytes:
        compilers = [sys.modules[package].__version__ for package in ("numba", "llvmlite", "numpy")]
        options = Path(__file__).with_name("arrays.py").read_bytes()
        return fingerprint([self._function, compilers, options], ["mtd_abm"]).encode()

    def _checksum(self, code: bytes) -> bytes:
        return hashlib.sha256(self._sources + code).digest()

    def _path(self, signature: Any, codegen: Any) -> Path:
        function, kinds = self._function, [_described(argument) for argument in signature]
        variant = hashlib.sha256(repr([kinds, codegen.magic_tuple()]).encode()).hexdigest()[:16]
        name = f"{function.__module__.rpartition('.')[2]}.{function.__name__}-{variant}"
        return Path(
            self._numba.locator.get_cache_path(), f"{name}.{sys.implementation.cache_tag}.nbc"
        )


def _described(kind: Any) -> object:
    """The name of a named tuple's type leaves out the order of its fields."""
    return str(kind), getattr(kind, "fields", ()), [*map(_described, getattr(kind, "types", ()))]
