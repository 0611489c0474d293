"""Keeping to an area, as a patrol or a fishing boat does."""

import functools
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.random import Generator

from mtd_abm.core.arrays import Floats
from mtd_abm.core.errors import under
from mtd_abm.core.settings import Length, by_default
from mtd_abm.environment.grid import Option, World
from mtd_abm.environment.places import Places
from mtd_abm.motion.base import Motion
from mtd_abm.motion.chains.legs import Leg, Start
from mtd_abm.motion.tracks.ensemble import Voyage
from mtd_abm.motion.tracks.tracks import Tracks
from mtd_abm.motion.tracks.wandering import drawn_from, rounds

_ELSEWHERE = 1e-6
"""Far from its haunts it is this much less likely, so that no sighting is impossible."""


class Station(Motion, name="station", reacts=False, random=False):
    """It wanders, and keeps near a place."""

    around: Places
    """A place, or weights over ports."""
    spread: Length = by_default(3.0, "5 nmi", "length")
    """The standard deviation of its position along each axis."""

    def needs_speed(self) -> bool:
        return True

    def voyages(self, world: World) -> Iterator[Voyage]:
        with under("around"):
            places = world.options(self.around)
        yield Voyage(functools.partial(keeping_near, self, world, places, self.spread))

    def legs(self, world: World) -> Iterator[Leg]:
        with under("around"):
            places = world.options(self.around)
        x, y = np.indices(world.size)
        density = np.zeros(world.size)
        for _, (east, north), chance in places:
            bell = world.water * np.exp(-0.5 * (np.hypot(x - east, y - north) / self.spread) ** 2)
            density += chance * bell / bell.sum()
        yield haunting(world, density)


def keeping_near(
    motion: Motion,
    world: World,
    places: Sequence[Option],
    spread: float,
    uniforms: Floats,
    rng: Generator,
) -> Tracks:
    """Each track keeps near one of the places, at this motion's speeds."""
    departs, speeds = motion.departure_times(world, uniforms[:, 4]), motion.speeds(uniforms[:, 3])
    return rounds(world, drawn_from(places, uniforms[:, 2]), spread, departs, speeds, uniforms, rng)


def haunting(world: World, density: Floats) -> Leg:
    """A Metropolis walk: if nobody looks, it is spread like the density at every step."""
    density = np.maximum(density * world.water, _ELSEWHERE * density[world.water].max())
    directions = world.directions().tolist()
    headings: dict[tuple[int, int], float | Floats] = {}
    for dx, dy in directions:
        accepted = np.minimum(np.roll(density, (-dx, -dy), (0, 1)) / density, 1)
        headings[dx, dy] = accepted / (len(directions) + 1)
    chances = density[world.water]
    start = Start(np.flatnonzero(world.water), chances / chances.sum())
    return Leg.from_headings(world, headings, start)
