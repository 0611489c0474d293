"""Searches that were made before the start, and found nothing."""

import itertools
import math
from collections.abc import Mapping
from typing import Self

import numpy as np
from pydantic import model_validator

from mtd_abm.behaviours import Pattern, Waypoints
from mtd_abm.behaviours.datum import datum_of
from mtd_abm.behaviours.patterns import over_the_ground
from mtd_abm.core import limits
from mtd_abm.core.arrays import Floats
from mtd_abm.core.errors import InputError, under
from mtd_abm.core.settings import Duration, Lapse, Moment, Settings, Speed
from mtd_abm.environment.course import Timed
from mtd_abm.environment.grid import World
from mtd_abm.environment.kinematics import Cruising
from mtd_abm.motion import Dynamics, Tracks
from mtd_abm.motion.drift import steps_ago
from mtd_abm.scenario.kinds import AnyPolicy, AnySensor
from mtd_abm.sensing import SensorFootprint


class FlownSettings(Settings):
    """A search that was made before the start, and found nothing."""

    track: AnyPolicy
    """A list of the places that it went straight between, or a standard pattern."""
    speed: Speed
    """Along that track."""
    sensor: AnySensor
    """What it saw with."""
    ago: Lapse = 0.0
    """How long before the start it was at its first point."""
    time: Moment | None = None
    """In place of `ago`: the date and time. It needs the scenario's `begins`."""
    lasted: Duration | None = None
    """For how long it searched. By default a list is gone through once, and a pattern is flown
    until the start."""

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if (self.time is None) == (not self.ago):
            raise InputError("needs one of 'ago' and 'time', for when it began")
        if not isinstance(self.track, Pattern | Waypoints):
            raise InputError("should be a list of places, or a standard pattern", "track")
        return self


class Flown:
    """Gives the chance that they all missed each of some tracks."""

    def __init__(
        self, searches: Mapping[str, FlownSettings], motions: tuple[Dynamics, ...], world: World
    ) -> None:
        """The targets' `motions` give the datum of a pattern."""
        if world.geo is None:
            raise InputError("needs real units: give 'world.cell' and 'step'")
        self._motions = motions
        self.paths: dict[str, list[Timed]] = {}
        self._footprint: dict[str, SensorFootprint] = {}
        for name, search in searches.items():
            with under(name):
                self.paths[name] = self._path(name, search, world)
                with under("sensor"):
                    self._footprint[name] = SensorFootprint(
                        search.sensor.carried_at(search.speed), world
                    )

    def __call__(self, tracks: Tracks) -> Floats:
        misses = [
            self._footprint[name].misses_from(path, tracks) for name, path in self.paths.items()
        ]
        return np.asarray(np.prod(misses, axis=0))

    def _path(self, name: str, search: FlownSettings, world: World) -> list[Timed]:
        begins, track, aloft = -steps_ago(world, search.ago, search.time), search.track, world.aloft
        ends = begins + search.lasted if search.lasted else 0.0
        if ends > 1e-6 or ends <= begins:
            raise InputError(
                "should end by the start; a search that goes on is a searcher's", "lasted"
            )
        with under("track"):
            track.check(name, Cruising(aloft, search.speed, 8), [])
            datum, repeats = None, search.lasted is not None
            if isinstance(track, Pattern):
                datum, repeats = datum_of(self._motions, begins, 0.0), True
                points = list(
                    track.points(aloft, datum.at(begins), datum.heading(begins) * datum.drifts)
                )
                datum = datum if track.drifts_with(datum) else None
            else:
                assert isinstance(track, Waypoints)
                points, repeats = (
                    [complex(*aloft.point_of(place)) for place in track.points],
                    track.loop,
                )
        if len(set(points)) == 1:
            return [(time, points[0].real, points[0].imag) for time in (begins, ends)]
        ahead = (
            itertools.islice(itertools.cycle(points), 100 * limits.PATTERN_POINTS)
            if repeats
            else points
        )
        start = begins, points[0].real, points[0].imag
        path = over_the_ground(
            ((begins, point) for point in ahead), datum, start, search.speed, ends
        )
        (before, x0, y0), (after, x1, y1) = path[-2:]
        if after > ends + 1e-9 and not (repeats or search.lasted):
            over = world.geo.clock(math.ceil(after)) if world.geo else ""
            raise InputError(
                f"at this speed it isn't over by the start; it takes at least {over} more", "track"
            )
        share = min((ends - before) / (after - before or 1), 1)
        return [
            *path[:-1],
            (before + share * (after - before), x0 + share * (x1 - x0), y0 + share * (y1 - y0)),
        ]
