"""Putting fixes in order, and dropping those that repeat or that no vessel could have made."""

import math
from collections import Counter

import numpy as np
from numpy.typing import NDArray

from mtd_abm.core.arrays import Bools, Floats, compiled
from mtd_abm.motion.ais.fixes import Fixes

EARTH = 6_371_000.0
FASTEST, JUMPED = "60 kn", "an impossible jump"
_SLACK = 100.0
"""Metres that a fix may be off, so that two close in time don't seem to make a jump."""
_WITNESSES = 3


def cleaned(fixes: Fixes, fastest: float, dropped: Counter[str]) -> Fixes:
    """`fastest` is in metres a second."""
    fixes = fixes.where(np.lexsort((fixes.lon, fixes.lat, fixes.time, fixes.vessel)))
    repeats = np.append(False, (np.diff(fixes.vessel) == 0) & (np.diff(fixes.time) == 0))
    dropped["the same vessel and time as another"] += int(repeats.sum())
    fixes = fixes.where(~repeats)
    possible = _possible(*fixes, fastest)
    dropped[JUMPED] += int((~possible).sum())
    return fixes.where(possible)


@compiled
def metres(lat: float, lon: float, other_lat: float, other_lon: float) -> float:
    north, east = math.radians(other_lat - lat), math.radians(other_lon - lon)
    across = math.cos(math.radians(lat)) * math.cos(math.radians(other_lat))
    return (
        2
        * EARTH
        * math.asin(
            min(math.sqrt(math.sin(north / 2) ** 2 + across * math.sin(east / 2) ** 2), 1.0)
        )
    )


@compiled
def can_follow(
    time: Floats, lat: Floats, lon: Floats, one: int, other: int, fastest: float
) -> bool:
    return bool(
        metres(lat[one], lon[one], lat[other], lon[other])
        <= fastest * (time[other] - time[one]) + _SLACK
    )


@compiled
def _possible(
    vessel: NDArray[np.int32], time: Floats, lat: Floats, lon: Floats, fastest: float
) -> Bools:
    """A fix that can't follow the last good one is dropped, unless the next few bear it out."""
    kept, last, run = np.ones(len(time), np.bool_), -1, 0
    for fix in range(len(time)):
        if (
            last >= 0
            and vessel[last] == vessel[fix]
            and not can_follow(time, lat, lon, last, fix, fastest)
        ):
            later = range(fix + 1, min(fix + 1 + _WITNESSES, len(time)))
            agreeing = 0
            for witness in later:
                same = vessel[witness] == vessel[fix]
                agreeing += (
                    same
                    and can_follow(time, lat, lon, fix, witness, fastest)
                    and not can_follow(time, lat, lon, last, witness, fastest)
                )
            if agreeing < (1 if run == 1 else _WITNESSES):
                kept[fix] = False
                continue
            kept[last], run = run > 1, 0  # a lone fix before the jump was the wrong one
        run = run + 1 if last >= 0 and vessel[last] == vessel[fix] else 1
        last = fix
    return kept
