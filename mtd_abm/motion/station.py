"""Keeping to an area, as a patrol or a fishing boat does."""

from collections.abc import Iterator

import numpy as np

from mtd_abm.core.arrays import Floats
from mtd_abm.core.errors import under
from mtd_abm.core.settings import Length
from mtd_abm.environment.grid import World
from mtd_abm.environment.places import Places
from mtd_abm.motion.base import Motion
from mtd_abm.motion.chains.legs import Leg, Start

_ELSEWHERE = 1e-6
"""Far from its haunts it is this much less likely, so that no sighting is impossible."""


class Station(Motion, name="station", reacts=False, random=False):
    """A random walk that keeps near a place."""

    around: Places
    """A place, or weights over ports."""
    spread: Length = 3.0
    """The standard deviation of its position along each axis, in cells."""

    def legs(self, world: World) -> Iterator[Leg]:
        with under("around"):
            places = world.options(self.around)
        x, y = np.indices(world.size)
        density = np.zeros(world.size)
        for _, (east, north), chance in places:
            bell = world.water * np.exp(-0.5 * (np.hypot(x - east, y - north) / self.spread) ** 2)
            density += chance * bell / bell.sum()
        yield haunting(world, density)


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
