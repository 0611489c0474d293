"""Telling vessels apart: by their ids, and by their fixes where a table has no sure id."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mtd_abm.core.arrays import Floats
from mtd_abm.core.errors import InputError
from mtd_abm.core.tables import is_spreadsheet_error
from mtd_abm.motion.ais import headings as known
from mtd_abm.motion.ais.cleaning import EARTH
from mtd_abm.motion.ais.fixes import Fixes

_NOT_AVAILABLE = re.compile(
    r"(?i)|unknown|undefined|not available|n/a|na|nan|null|none|<na>|\\n|[-?@]+"
)
_SLACK = 30.0
"""Metres by which a receiver's fixes wander."""
_FEWEST_ROWS = 5
"""Fewer don't show what a column holds."""


def vessel_name(text: str, registered: bool, file: str) -> str:
    """Empty for "not available", which many vessels may share."""
    text = text.strip()
    if _NOT_AVAILABLE.fullmatch(text) or is_spreadsheet_error(text):
        return ""
    if re.fullmatch(r"\d([.,]\d{1,5})?E\+\d\d", text):
        raise InputError(
            f"{file}: a spreadsheet has rounded the vessels' ids, as in {text}, so they can't be "
            "told apart; save that column as text"
        )
    if registered and re.fullmatch(r"(IMO)?0+(\.0)?|-1", text):
        return ""
    return text[:-2] if re.fullmatch(r"\d+\.0", text) else text  # gaps make pandas write floats


def may_name_vessels(heading: str, texts: "pd.Series[str]", times: "pd.Series[str]") -> bool:
    """In a vessel's log, `id` may count rows, `name` label points, and `track` be a course."""
    if known.is_sure_id(heading) or len(texts) < _FEWEST_ROWS:
        return True
    if known.plain(heading) == "track" and (
        re.search("deg|°", heading.lower()) or texts.str.fullmatch(r"\d+[.,]\d*[1-9]").mean() > 0.5
    ):
        return False
    given = texts[~texts.str.fullmatch(_NOT_AVAILABLE.pattern + r"|(IMO)?0+")]
    if not given.is_unique:
        return True
    counts_rows = (pd.to_numeric(given, errors="coerce").diff() == 1).mean() > 0.9
    # A feed may start with one fix from each of many vessels, but those share their times.
    return not (given.empty or counts_rows or times.nunique() > 0.9 * len(times))


def labels_of(texts: "pd.Series[str]") -> NDArray[np.uint32]:
    """A number for each text that is the same in every chunk, and zero for a blank."""
    codes, unique = pd.factorize(texts.str.strip())
    values = np.asarray(unique, object)
    labels = np.where(values == "", 0, pd.util.hash_array(values) | 1).astype(np.uint32)
    return np.asarray(labels[codes])


def tells_vessels_apart(labels: NDArray[np.uint32], fixes: Fixes) -> bool:
    """Whether what seems one track tends to break where a column's value changes.

    It breaks with two places at one time, a silence, or a move much faster than usual. A column
    such as the weather changes while the vessel sails on.
    """
    fixes, labels = fixes.where(labels > 0), labels[labels > 0]
    if not 1 < len(np.unique(labels)) <= len(labels) / 2:
        return False
    order = np.lexsort((fixes.time, labels, fixes.vessel))
    seconds, metres, same = _steps(fixes.where(order))
    within = same & (np.diff(labels[order]) == 0) & (seconds > 0)
    if not within.any():
        return False
    interval = np.median(seconds[within])
    # A boat that mostly lies moored has a usual speed under way too.
    speeds = pd.Series(metres[within] / seconds[within])
    by_label = speeds.groupby(labels[order][1:][within])
    speed = max([speeds.quantile(0.95), *by_label.median()[by_label.size() >= _FEWEST_ROWS]])

    order = np.lexsort((fixes.time, fixes.vessel))
    seconds, metres, same = _steps(fixes.where(order))
    changes = same & (np.diff(labels[order]) != 0)
    breaks = (
        (metres > 1.5 * speed * seconds + _SLACK)
        | ((seconds == 0) & (metres > 0))
        | ((seconds > 3 * interval) & (metres > 10 * _SLACK))
    )
    return bool((breaks & changes).sum() > changes.sum() / 5)


def carries_on(earlier: Fixes, later: Fixes) -> bool:
    """Whether one log takes up just where and when another ends, as a day's does the last."""
    earlier, later = (log.where(np.argsort(log.time)) for log in (earlier, later))
    both = Fixes._make(np.append(earlier[k], later[k]) for k in range(len(earlier)))
    seconds, metres, _ = _steps(both)
    join = len(earlier.time) - 1
    if len(seconds) < 2:
        return False
    others = np.arange(len(seconds)) != join
    return bool(
        0 <= seconds[join] <= 3 * np.median(seconds[others])
        and metres[join] <= 3 * np.quantile(metres[others], 0.9) + _SLACK
    )


def _steps(fixes: Fixes) -> tuple[Floats, Floats, NDArray[np.bool_]]:
    """From each fix to the next: the seconds, the metres, and whether the vessel is the same."""
    east = ((np.diff(fixes.lon) + 180) % 360 - 180) * np.cos(np.radians(fixes.lat[1:]))
    metres = EARTH * np.radians(np.hypot(np.diff(fixes.lat), east))
    return np.diff(fixes.time), metres, np.diff(fixes.vessel) == 0
