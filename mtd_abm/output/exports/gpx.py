"""Tracks as GPX: what was sailed is a track, and a plan is a route for each sortie."""

import cmath
import itertools
import math
import re
import string
from collections.abc import Iterator
from xml.etree import ElementTree

from mtd_abm.environment.fuel import Fuel
from mtd_abm.output.exports.tracks import Row, Tracks

Stop = list[Row]
"""Consecutive rows at one place."""

_LEAST_TURN = 0.01
"""In radians."""


def as_gpx(tracks: Tracks) -> bytes:
    gpx = ElementTree.Element(
        "gpx", version="1.1", creator="mtd_abm", xmlns="http://www.topografix.com/GPX/1/1"
    )
    for name, rows in tracks.on_the_globe("GPX"):
        if tracks.briefs is None:
            segment = _child(_child(gpx, "trk", name=name), "trkseg")
            for row in rows:
                _point(segment, "trkpt", row)
            continue
        brief = tracks.briefs[name]
        for number, stops in enumerate(sorties := _sorties(rows, brief.fuel), 1):
            title = name + f", sortie {number}" * (len(sorties) > 1)
            route = _child(gpx, "rte", name=title, desc=brief.summary)
            letter = string.ascii_uppercase[(len(gpx) - 1) % 26]
            for count, (row, note) in enumerate(_turning_points(stops)):
                words = {"desc": note} if note else {}
                # Plotters list a route's points by name.
                _point(route, "rtept", row, name=f"{letter}{count:03}", **words)
    ElementTree.indent(gpx)
    content: bytes = ElementTree.tostring(gpx, "utf-8", xml_declaration=True)
    return content


def _child(parent: ElementTree.Element, tag: str, **texts: str) -> ElementTree.Element:
    child = ElementTree.SubElement(parent, tag)
    for key, text in texts.items():
        ElementTree.SubElement(child, key).text = re.sub(r"[\x00-\x1f]", " ", text)
    return child


def _point(parent: ElementTree.Element, tag: str, row: Row, **texts: str) -> None:
    time = {"time": row["time"]} if "time" in row else {}
    lon = row["lon"] - 360 * (row["lon"] >= 180)
    _child(parent, tag, **time, **texts).attrib.update(lat=f"{row['lat']:.6f}", lon=f"{lon:.6f}")


def _place(row: Row) -> complex:
    return complex(row["x"], row["y"])


def _sorties(rows: list[Row], fuel: Fuel | None) -> list[list[Stop]]:
    """Refuelling ends one sortie, and begins the next."""
    stops = [list(stop) for _, stop in itertools.groupby(rows, _place)]
    rests = [
        number
        for number, stop in enumerate(stops[1:-1], 1)
        if fuel
        and _place(stop[0]) == complex(*fuel.base)
        and math.floor(stop[-1]["step"]) - math.ceil(stop[0]["step"]) >= fuel.refuel
    ]
    return [stops[first : last + 1] for first, last in itertools.pairwise([0, *rests, len(stops)])]


def _turning_points(stops: list[Stop]) -> Iterator[tuple[Row, str]]:
    """Where it sets out, turns, waits and ends, with what it should know there."""
    first = stops[0][-1 if len(stops) > 1 else 0]
    yield first, f"leave {round(60 * first['hours'])} min after the start" * (first["hours"] > 0)
    last = _place(first)
    for stop, onward in itertools.pairwise(stops[1:]):
        here, wait = _place(stop[0]), round(60 * (stop[-1]["hours"] - stop[0]["hours"]))
        if wait or abs(cmath.phase((_place(onward[0]) - here) / (here - last))) > _LEAST_TURN:
            yield stop[0], f"wait {wait} min" * (wait > 0)
            last = here
    if len(stops) > 1:
        yield stops[-1][0], ""
