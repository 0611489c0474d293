"""Tracks as rows, CSV and GeoJSON."""

import json
from collections.abc import Iterator
from datetime import timedelta
from typing import Any, NamedTuple

import numpy as np

from mtd_abm.core.errors import InputError
from mtd_abm.core.tables import as_csv
from mtd_abm.engine import Record
from mtd_abm.environment.course import Timed
from mtd_abm.environment.fuel import Fuel
from mtd_abm.environment.geo import Geo
from mtd_abm.evaluation.recommendation import Recommendation

Row = dict[str, Any]


class Brief(NamedTuple):
    summary: str
    fuel: Fuel | None


class Tracks(NamedTuple):
    paths: dict[str, list[Timed]]
    geo: Geo | None
    briefs: dict[str, Brief] | None = None
    """For tracks that are only planned."""

    @classmethod
    def of(cls, subject: Record | Recommendation) -> "Tracks":
        if isinstance(subject, Record):
            return cls(subject.paths, subject.geo)
        briefs = {name: _brief(subject, name) for name in subject.positions}
        return cls(subject.paths, subject.scenario.world.geo, briefs)

    def rows(self, name: str) -> Iterator[Row]:
        """With as much of the time and the place as the scenario says."""
        geo, path = self.geo, self.paths[name]
        _, xs, ys = np.transpose(path)
        places = (
            np.column_stack(geo.lat_lon(xs, ys)).round(6).tolist() if geo and geo.centre else None
        )
        for number, (step, x, y) in enumerate(path):
            row: Row = {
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
        features = [_feature(name, rows) for name, rows in self.on_the_globe("GeoJSON")]
        return json.dumps(
            {"type": "FeatureCollection", "features": features}, ensure_ascii=False
        ).encode()

    def on_the_globe(self, form: str) -> list[tuple[str, list[Row]]]:
        if self.geo is None or self.geo.centre is None:
            raise InputError(f"{form} needs a real map, with a 'world.region'; a .csv doesn't")
        return [(name, list(self.rows(name))) for name in self.paths]


def _brief(plan: Recommendation, name: str) -> Brief:
    spec, geo = plan.scenario.compiled.searchers[name], plan.scenario.world.geo
    planned = any(member.name == name for member in plan.members)
    summary = "planned tracks" if planned else spec.settings.policy.name.replace("_", " ")
    if geo and isinstance(speed := spec.settings.speed, float):
        summary += f" at {speed * geo.miles / geo.hours:.3g} kn"
    return Brief(summary, spec.full_tank(plan.positions[name][0]))


def _feature(name: str, rows: list[Row]) -> dict[str, Any]:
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
