"""Motions that stand in for knowing nothing."""

import dataclasses
import functools
from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from mtd_abm.core.arrays import Floats
from mtd_abm.core.units import HOUR, MILE
from mtd_abm.environment.grid import World
from mtd_abm.environment.places import Point
from mtd_abm.motion.chains import routes
from mtd_abm.motion.chains.legs import Leg, Start
from mtd_abm.motion.tracks.ensemble import Voyage
from mtd_abm.motion.tracks.tracks import Tracks
from mtd_abm.motion.tracks.wandering import anywhere
from mtd_abm.motion.tracks.ways import timed
from mtd_abm.motion.walk import Walk

_KNOTS = 2, 30
_CELLS_A_STEP = 0.25, 3.0


def any_speed(world: World) -> tuple[float, float]:
    if world.geo is None:
        return _CELLS_A_STEP
    slowest, fastest = (knots * MILE / HOUR / world.geo.unit("speed") for knots in _KNOTS)
    return slowest, fastest


class Inbound(Walk):
    """From anywhere: to each port alike, or wandering."""

    def legs(self, world: World) -> Iterator[Leg]:
        yield from super().legs(world)
        for name, cell in world.ports.items():
            cells = np.flatnonzero(np.isfinite(world.travel_cost(cell)))
            leg = routes.homing(world, Start(cells, np.full(len(cells), 1 / len(cells))), cell, 8)
            yield dataclasses.replace(leg, destination=name, weight=1 / len(world.ports))

    def voyages(self, world: World) -> Iterator[Voyage]:
        def draw(goal: Point, uniforms: Floats, rng: Generator) -> Tracks:
            starts = world.afloat(anywhere(world, uniforms), world.locate(goal))
            departs, speeds = (
                self.departure_times(world, uniforms[:, 2]),
                self.speeds(uniforms[:, 3]),
            )
            return Tracks.through(
                timed(world.ways_to(goal).ways_from(starts), departs, speeds), True
            )

        yield from super().voyages(world)
        for name, goal in world.port_points.items():
            yield Voyage(functools.partial(draw, goal), 1 / len(world.ports), name, goal)
