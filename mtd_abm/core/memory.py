"""Refusing, before the work, what wouldn't fit in memory."""

import math
import os

from mtd_abm.core import limits
from mtd_abm.core.errors import InputError

_SETTING = "MTD_ABM_MEMORY_GB"
_BESIDES = 1.2
"""Gigabytes for the libraries, the map, and copies that are made on the way."""


def fits(size: float) -> bool:
    """Whether there is room for so many bytes of the things that grow with the input."""
    return size / 1e9 + _BESIDES <= _limit()


def check_fits(size: float, problem: str, advice: str) -> None:
    if not fits(size):
        raise InputError(
            f"{problem}: it needs more than the limit of {_limit():g} GB of memory. {advice}. "
            f"On a machine with more, set the environment variable {_SETTING}"
        )


def _limit() -> float:
    text = os.environ.get(_SETTING) or limits.MEMORY_GB
    try:
        if _BESIDES < (limit := float(text)) < math.inf:
            return limit
    except ValueError:
        pass
    raise InputError(f"{_SETTING} should be a number of gigabytes over {_BESIDES}, not '{text}'")
