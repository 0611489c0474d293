"""How one table of fixes is to be read, settled from its headings and its first rows."""

import re
from collections.abc import Mapping
from datetime import tzinfo

import pandas as pd

from mtd_abm.core.arrays import Floats
from mtd_abm.core.errors import InputError
from mtd_abm.motion.ais import headings as known
from mtd_abm.motion.ais.dates import DateOrder, both_readings, have_offsets, joined, time_zone
from mtd_abm.motion.ais.positions import Positions
from mtd_abm.motion.ais.sources import Source
from mtd_abm.motion.ais.vessels import may_name_vessels


class Layout:
    def __init__(
        self,
        source: Source,
        chosen: Mapping[str, str],
        dates: DateOrder | None,
        zone: tzinfo | None,
    ) -> None:
        name, headings, sample = source.name, source.headings, source.sample
        if source.track is not None:
            chosen = {}
        self.positions = Positions(name, headings, sample, chosen)
        self.time = known.required("time", headings, chosen, name)
        self.kind = known.matching(headings, "typeofmobile")
        ids = [
            heading
            if "vessel" in chosen or may_name_vessels(heading, sample[k], sample[self.time])
            else ""
            for k, heading in enumerate(headings)
        ]
        self.vessel = known.find("vessel", ids, chosen)
        if self.vessel is None and chosen.get("vessel", known.ONE_VESSEL) != known.ONE_VESSEL:
            known.required("vessel", headings, chosen, name)

        clocks = sample[self.time].str.fullmatch(
            r"\d{0,6}([.,]\d+)?Z?|\d\d?[:.]\d\d([:.]\d\d)?(\D.*)?"
        )
        date = known.date_column(headings)
        self._date = date if date != self.time and not clocks.mean() < 0.5 else None
        timed = [self.time] if self._date is None else [self._date, self.time]
        said = " ".join(headings[column] for column in timed)
        self._order = dates or _order_of(said, headings)
        self._dates_given = dates is not None
        self._year_first = bool(re.search(r"\byy\W?mm\W?dd", said.lower()))
        self._zone = zone or _zone_of(said, self.time, source)

        used = [*self.positions.columns, *timed, self.kind, self.vessel]
        sure = "vessel" in chosen or (
            self.vessel is not None and known.is_sure_id(headings[self.vessel])
        )
        self.possible_ids = [
            column
            for column, heading in enumerate(headings)
            if not sure
            and column not in used
            and not known.is_measure(heading)
            and not sample[column].str.fullmatch(r"-?\d+[.,]\d*[1-9]\d*").mean() > 0.5
        ]
        """Columns that may be what really tells the vessels apart."""
        self.columns = sorted(
            {column for column in used if column is not None} | set(self.possible_ids)
        )

    def readings(self, chunk: pd.DataFrame) -> Floats:
        """Its times, as [day first or month first, row]."""
        texts = chunk[self.time]
        if self._date is not None:
            texts = joined(chunk[self._date], texts)
        if self._year_first:
            texts = texts.str.replace(r"^(\d\d)\D?(\d\d)\D?(\d\d) ", r"20\1-\2-\3 ", regex=True)
        elif self._order and self._date is not None:  # as NMEA writes its dates
            texts = texts.str.replace(r"^(\d?\d)(\d\d)(\d\d) ", r"\1/\2/\3 ", regex=True)
        readings = both_readings(texts, self._zone)
        if self._order and not self._dates_given:
            readings[:] = readings[int(self._order == "month-first")]
        return readings


def _order_of(said: str, headings: list[str]) -> DateOrder | None:
    """The Danish and Australian authorities put the day first."""
    if re.search(r"(?<!y)(?<!y\W)mm\W?dd", said.lower()):
        return "month-first"
    australian = {"CRAFT_ID", "TIMESTAMP"} <= set(headings)
    day_first = australian or said.lower() == "# timestamp" or re.search(r"dd\W?mm", said.lower())
    return "day-first" if day_first else None


def _zone_of(said: str, time: int, source: Source) -> tzinfo | None:
    if offset := known.offset_in(said):
        return time_zone(offset)
    if have_offsets(source.sample[time]):
        return None
    doubt = f"'{said}' isn't in UTC" if known.is_local(said) else ""
    column = known.zone_column(source.headings)
    if column is not None and not re.search("utc|gmt", said.lower()):
        zones = source.sample[column].str.strip()
        if not zones.str.fullmatch(r"(?i)(etc/)?(utc|gmt|z)?[-+0:.]*").all():
            doubt = doubt or f"'{source.headings[column]}' suggests that '{said}' isn't in UTC"
    if doubt:
        raise InputError(
            f"{source.name}: {doubt}; set --timezone (in a scenario, `timezone`) to a zone such "
            "as Europe/Oslo, UTC or UTC+2"
        )
    return None
