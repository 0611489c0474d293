"""The random walk of the line paper, on any map."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from mtd_abm.core.arrays import Floats
from mtd_abm.core.errors import under
from mtd_abm.core.settings import Probability
from mtd_abm.environment.grid import Moves, World
from mtd_abm.environment.places import Places
from mtd_abm.motion.base import Motion
from mtd_abm.motion.chains.legs import ANYWHERE, Leg


class Walk(Motion, name="walk", reacts=False, random=False):
    """A random walk with no destination."""

    start: Places = ANYWHERE
    """A place, weights over ports, or `anywhere` on the water."""
    moves: Moves = 8
    """Whether it moves to 8 neighbours or to 4."""
    stay: Probability | None = None
    """The chance of not moving. By default, the same as that of each direction."""
    walls: Literal["stay", "spread"] = "stay"
    """Whether a blocked move stays put, or its chance is spread over the open directions."""

    def needs_speed(self) -> bool:
        return self.stay != 1

    def legs(self, world: World) -> Iterator[Leg]:
        directions = [(dx, dy) for dx, dy in world.directions(self.moves).tolist()]
        moving = 1 - (1 / (len(directions) + 1) if self.stay is None else self.stay)
        sharing: Floats = np.full(world.size, float(len(directions)))
        if self.walls == "spread":
            sharing = np.sum([world.open_towards(*move) for move in directions], axis=0)
        headings = dict.fromkeys(directions, moving / np.maximum(sharing, 1))
        with under("start"):
            leg = Leg.from_headings(world, headings, self.start)
        yield leg
