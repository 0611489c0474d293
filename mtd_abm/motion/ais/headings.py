"""Which column of a table of fixes holds what, and what its heading says about it."""

import re
from collections.abc import Mapping, Sequence

from mtd_abm.core.errors import InputError

ROLES = ("vessel", "time", "lat", "lon")
ONE_VESSEL = "none"
"""In place of the vessel's heading, it says that the fixes are all of one."""

_CRAFT = "(vessel|ship|craft|boat)"
_IDS = (
    "mmsi",
    "(ais|source|user|vessel|ship)?mmsi(n[or]|number|id|code)?",
    f"vessel|{_CRAFT}id(entifier)?|ssvid|userid",
    "(track|traj|trajectory)id",
)
_NAMES = ("track|id", f"{_CRAFT}(name)?", "name", "imo(n[or]|number)?", "callsign", "agent")
"""These tell vessels apart less surely."""
_TIME_UNIT = "(utc|gmt|z|iso|iso8601|unix|epoch|s|sec|seconds|ms|millis|us|ns)*"
_LOCAL = "local|lt|lst|[ecmp][sd]t|ak[sd]t|hst|[cew]es?t|a[ecw][sd]t|nz[sd]t|[bijk]st|sgt|hkt|msk"
_TIMES = (
    "basedatetime",
    "timestamp",
    "datetime|datetimestamp",
    "(msg|position|pos|fix|gps|report)(time|timestamp|datetime)",
    "time",
    "utc|epoch|unixtime|dtg",
    "date",
)
_ANGLE_UNIT = (
    "(in|decimal|dec|degrees?|degs?|dd|wgs84|north|south|east|west|[nsew]|"
    "rad|radians?|e[5-7]|microdegrees?|semicircles?|d+mm+(ss+)?)*"
)
_PLACES = {"lat": "(latitude|lat)", "lon": "(longitude|long|lon|lng)"}
_GEOMETRY = "geometry|geom|wkt"
_MEASURES = re.compile(
    "speed|course|heading|status|depth|draught|draft|wind|temp|destination|^(sog|cog|hdg|rot|eta|"
    "segid|ele|elevation|alt|altitude|sats?|satellites|[hvp]dop|date|year|month|day|hour|minute)$|"
    "battery|voltage|rpm|fuel|rssi|accuracy|pressure|distance|weather"
)
_ZONE_IN_BRACKETS = re.compile(
    r"[(\[](?:[A-Z]{1,3}[SD]T|[A-Z][a-z]{3,}/[A-Z][\w/-]+|"
    r"(?i:(?:us.)?(?:pacific|mountain|central|eastern|atlantic|ship|zone)\b.*))[)\]]"
)


def plain(heading: str) -> str:
    """Without its letter case, its punctuation, and any unit in brackets."""
    return re.sub(r"[\W_]+", "", re.sub(r"[(\[].*", "", heading.lower()))


def words(heading: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading)
    return re.findall(r"[^\W_]+", spaced.lower())


def matching(headings: Sequence[str], *patterns: str) -> int | None:
    """The first column that fits the first pattern that any fits."""
    names = list(map(plain, headings))
    fitting = (
        k for pattern in patterns for k, name in enumerate(names) if re.fullmatch(pattern, name)
    )
    return next(fitting, None)


def find(role: str, headings: Sequence[str], chosen: Mapping[str, str]) -> int | None:
    if role in chosen:
        exact = [heading.strip().lower() for heading in headings]
        if (wanted := chosen[role].strip().lower()) in exact:
            return exact.index(wanted)
        return matching(headings, re.escape(plain(wanted))) if plain(wanted) else None
    if role == "vessel":
        return matching(headings, *_IDS, *_NAMES)
    if role == "time":
        return _time(headings)
    place = _PLACES[role]
    return matching(headings, place, f"(decimal|gps|position|dd)?{place}{_ANGLE_UNIT}")


def _time(headings: Sequence[str]) -> int | None:
    """A column in UTC is better than one in local time, and either is better than a bare date."""
    local = f"({_LOCAL}|(utc|gmt)\\d+)?"
    usual = [f"(utc|unix)?({name}){_TIME_UNIT}" for name in _TIMES]
    universal = ["" if is_local(heading) or offset_in(heading) else heading for heading in headings]
    found = matching(universal, *usual[:-1])
    if found is None:
        found = matching(
            headings, *(f"(utc|unix|local)?({name}){_TIME_UNIT}{local}" for name in _TIMES)
        )
    return found


def date_column(headings: Sequence[str]) -> int | None:
    return matching(headings, "(utc)?date(utc|gmt)?", r"(local|gps)?date(local|[dmy]{6,8})?")


def zone_column(headings: Sequence[str]) -> int | None:
    return matching(headings, "timezone|tz|(utc|gmt|tz|timezone)offset")


def geometry_column(headings: Sequence[str]) -> int | None:
    return matching(headings, _GEOMETRY)


def has_places(headings: Sequence[str], chosen: Mapping[str, str]) -> bool:
    return all(find(role, headings, chosen) is not None for role in _PLACES)


def required(role: str, headings: Sequence[str], chosen: Mapping[str, str], name: str) -> int:
    if (column := find(role, headings, chosen)) is None:
        raise InputError(
            f"{name}: no column holds the {role}; set --column {role}=HEADING, from: "
            f"{', '.join(headings)}"
        )
    return column


def is_local(heading: str) -> bool:
    return (
        any(re.fullmatch(_LOCAL, word) for word in words(heading))
        or "local" in heading.lower()
        or bool(_ZONE_IN_BRACKETS.search(heading))
    )


def offset_in(heading: str) -> str | None:
    """Such as UTC+2."""
    offset = re.search(r"(?:utc ?|gmt ?|(?<=[(\[]))[-+]\d[\d:]*", heading.lower().replace("−", "-"))
    return offset[0] if offset else None


def is_sure_id(heading: str) -> bool:
    return matching([heading], *_IDS) is not None


def is_registered_number(heading: str) -> bool:
    """In these, AIS sends zero for "not available"."""
    return bool(re.search("mmsi|^imo|ssvid|userid", plain(heading)))


def is_measure(heading: str) -> bool:
    """Something that changes in the log of one vessel."""
    name = plain(heading)
    return bool(_MEASURES.search(name)) and not re.search(f"{_CRAFT}(id|name|n[or])?$", name)
