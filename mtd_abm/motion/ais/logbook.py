"""A learned pattern of life, and its file. It keeps trips, so it fits any map and any cell."""

import itertools
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, ValidationError

from mtd_abm.core.caching import kept_by
from mtd_abm.core.display import Displayed
from mtd_abm.core.errors import InputError
from mtd_abm.core.files import DataFile, read_bytes
from mtd_abm.core.saving import save
from mtd_abm.core.settings import Moment, Name, Settings, known_version
from mtd_abm.core.units import HOUR, MILE
from mtd_abm.core.words import counted
from mtd_abm.environment.geo import Fix
from mtd_abm.motion.ais.cleaning import metres

FORMAT_VERSION = 1
DAY = 86_400
NONE_AT_THESE_TIMES = (
    "no trip left at these times of day (UTC); give a 'depart', or another 'begins'"
)


class Trip(Settings):
    origin: Annotated[Name, Field(alias="from")]
    to: Name
    departs: Moment
    fixes: Annotated[list[tuple[float, float, float]], Field(min_length=2)]
    """Seconds since it departed, latitude and longitude."""

    @property
    def seconds(self) -> float:
        return self.fixes[-1][0]

    def wait_from(self, begins: datetime | None) -> float:
        """The seconds until its time of day next comes round."""
        return (self.departs - begins).total_seconds() % DAY if begins else 0.0

    @property
    def metres(self) -> float:
        return sum(metres(*one[1:], *other[1:]) for one, other in itertools.pairwise(self.fixes))


def mean_speed(trips: Sequence[Trip]) -> float:
    """In metres a second, with stops on the way included."""
    return sum(trip.metres for trip in trips) / sum(trip.seconds for trip in trips)


class Route(Settings):
    origin: Annotated[Name, Field(alias="from")]
    to: Name
    count: Annotated[int, Field(ge=1)]
    """How many trips there were. Of very many, only some are kept."""


class Logbook(Settings, Displayed):
    """A pattern of life that `learn` found in vessel tracks: ports, routes and their trips."""

    format: Literal["mtd_abm pattern"] = "mtd_abm pattern"
    version: Annotated[Literal[1], known_version(FORMAT_VERSION)] = 1
    ports: dict[Name, Fix]
    routes: Annotated[list[Route], Field(min_length=1)]
    trips: list[Trip]
    rows: int = 0
    """How many rows the files had."""
    dropped: dict[str, int] = Field(default_factory=dict)
    """How many rows or trips were left out, by the reason."""

    def trips_of(self, route: Route) -> list[Trip]:
        return [trip for trip in self.trips if (trip.origin, trip.to) == (route.origin, route.to)]

    def summary(self) -> list[dict[str, str | float]]:
        """For each route: its trips, their median minutes, and their mean knots."""
        return [
            {
                "from": route.origin,
                "to": route.to,
                "trips": route.count,
                "minutes": float(np.median([trip.seconds for trip in trips])) / 60,
                "knots": mean_speed(trips) * HOUR / MILE,
            }
            for route in self.routes
            for trips in [self.trips_of(route)]
        ]

    def save(self, path: str | Path, overwrite: bool = False) -> None:
        save(path, f"{self.model_dump_json()}\n".encode(), overwrite)

    @classmethod
    def load(cls, path: str | Path) -> "Logbook":
        return read_logbook(DataFile(str(path), read_bytes(Path(path))))

    def __repr__(self) -> str:
        trips = sum(route.count for route in self.routes)
        return f"<Logbook of {counted(trips, 'trips')} on {counted(len(self.routes), 'routes')}>"

    __str__ = __repr__


@kept_by(lambda file: file, 1)
def read_logbook(file: DataFile) -> Logbook:
    try:
        logbook = Logbook.model_validate_json(file.text())
    except ValidationError as error:
        cause = next(
            (
                detail["ctx"]["error"]
                for detail in error.errors()
                if detail["loc"] == ("version",) and "error" in detail.get("ctx", {})
            ),
            None,
        )
        raise InputError(
            f"{file.name}: {cause or 'not a whole pattern from `mtd-abm learn`'}"
        ) from None
    for route in logbook.routes:
        trips = logbook.trips_of(route)
        rising = all(np.all(np.diff([fix[0] for fix in trip.fixes]) > 0) for trip in trips)
        if not (trips and rising and {route.origin, route.to} <= logbook.ports.keys()):
            raise InputError(
                f"{file.name}: the trips from {route.origin} to {route.to} are damaged"
            )
    return logbook
