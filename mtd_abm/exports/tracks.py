"""Tracks as CSV, GeoJSON and GPX."""

import itertools
import json
import re
import string
from collections.abc import Iterator
from datetime import timedelta
from typing import Any, NamedTuple
from xml.etree import ElementTree

import numpy as np

from mtd_abm.core.errors import InputError
from mtd_abm.core.tables import as_csv
from mtd_abm.simulation import Record
from mtd_abm.studies.plans import Recommendation
from mtd_abm.world.course import Timed
from mtd_abm.world.geo import Geo


class Tracks(NamedTuple):
    paths: dict[str, list[Timed]]
    geo: Geo | None
    sailed: bool
    """Whether they were sailed, or are only planned."""

    @classmethod
    def of(cls, subject: Record | Recommendation) -> "Tracks":
        sailed = isinstance(subject, Record)
        return cls(
            subject.paths,
            subject.geo if isinstance(subject, Record) else subject.scenario.world.geo,
            sailed,
        )

    def rows(self, name: str) -> Iterator[dict[str, Any]]:
        """With as much of the time and the place as the scenario says."""
        geo, path = self.geo, self.paths[name]
        _, xs, ys = np.transpose(path)
        places = (
            np.column_stack(geo.lat_lon(xs, ys)).round(6).tolist() if geo and geo.centre else None
        )
        for number, (step, x, y) in enumerate(path):
            row: dict[str, Any] = {
                "agent": name,
                "step": round(step, 4),
                "x": round(x, 6),
                "y": round(y, 6),
            }
            if geo:
                row["hours"] = round(step * geo.hours, 5)
            if geo and geo.begins:
                row["time"] = (
                    f"{geo.begins + timedelta(seconds=round(step * geo.step)):%Y-%m-%dT%H:%M:%SZ}"
                )
            if places:
                row["lat"], row["lon"] = places[number]
            yield row

    def csv(self) -> bytes:
        rows = [row for name in self.paths for row in self.rows(name)]
        return as_csv(list(rows[0]) if rows else ["agent", "step", "x", "y"], rows)

    def geojson(self) -> bytes:
        features = [_feature(name, rows) for name, rows in self._on_the_globe("GeoJSON")]
        return json.dumps(
            {"type": "FeatureCollection", "features": features}, ensure_ascii=False
        ).encode()

    def gpx(self) -> bytes:
        """What was sailed is a track. A plan is a route, with a point for each turn."""
        gpx = ElementTree.Element(
            "gpx", version="1.1", creator="mtd_abm", xmlns="http://www.topografix.com/GPX/1/1"
        )
        for name, rows in self._on_the_globe("GPX"):
            line = ElementTree.SubElement(gpx, "trk" if self.sailed else "rte")
            ElementTree.SubElement(line, "name").text = re.sub(r"[\x00-\x1f]", " ", name)
            letter = string.ascii_uppercase[(len(gpx) - 1) % 26]
            parent = ElementTree.SubElement(line, "trkseg") if self.sailed else line
            for number, row in enumerate(rows if self.sailed else _turning_points(rows)):
                lon = row["lon"] - 360 * (row["lon"] >= 180)
                point = ElementTree.SubElement(
                    parent, f"{line.tag}pt", lat=f"{row['lat']:.6f}", lon=f"{lon:.6f}"
                )
                if "time" in row:
                    ElementTree.SubElement(point, "time").text = row["time"]
                if not self.sailed:  # plotters list a route's points by name
                    ElementTree.SubElement(point, "name").text = f"{letter}{number:03}"
        ElementTree.indent(gpx)
        content: bytes = ElementTree.tostring(gpx, "utf-8", xml_declaration=True)
        return content

    def _on_the_globe(self, form: str) -> list[tuple[str, list[dict[str, Any]]]]:
        if self.geo is None or self.geo.centre is None:
            raise InputError(f"{form} needs a real map, with a 'world.region'; a .csv doesn't")
        return [(name, list(self.rows(name))) for name in self.paths]


def _turning_points(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Where the velocity changes, so that the times of any wait are kept too."""
    steps, x, y = np.array([[row[key] for key in ("step", "x", "y")] for row in rows]).T
    velocity = np.diff(x + 1j * y) / np.maximum(np.diff(steps), 1e-4)
    turns = np.abs(np.diff(velocity)) > 0.02 * np.abs(velocity).max(initial=1e-9)
    return list(itertools.compress(rows, [True, *turns, True]))


def _feature(name: str, rows: list[dict[str, Any]]) -> dict[str, Any]:
    """A line that crosses the antimeridian is cut there, as RFC 7946 asks."""
    lines = [[[rows[0]["lon"], rows[0]["lat"]]]]
    for row in rows[1:] or rows:
        (lon, lat), here = lines[-1][-1], [row["lon"], row["lat"]]
        if abs(here[0] - lon) > 180:
            edge = 180.0 if lon > 0 else -180.0
            crossing = round(
                lat + (here[1] - lat) * (edge - lon) / (here[0] + 2 * edge - lon or 1), 6
            )
            lines[-1].append([edge, crossing])
            lines.append([[-edge, crossing]])
        lines[-1].append(here)
    geometry = (
        {"type": "LineString", "coordinates": lines[0]}
        if len(lines) == 1
        else {"type": "MultiLineString", "coordinates": lines}
    )
    times = {"start": rows[0]["time"], "end": rows[-1]["time"]} if "time" in rows[0] else {}
    return {
        "type": "Feature",
        "geometry": geometry,
        "properties": {"name": name, "hours": rows[-1]["hours"], **times},
    }
