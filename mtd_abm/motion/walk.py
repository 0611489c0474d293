"""The random walk of the line paper, on any map."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
from numpy.random import Generator

from mtd_abm.core.arrays import Floats
from mtd_abm.core.errors import under
from mtd_abm.core.settings import Duration, Probability, by_default
from mtd_abm.environment.grid import Moves, World
from mtd_abm.environment.places import Places
from mtd_abm.motion.base import Motion
from mtd_abm.motion.chains.legs import ANYWHERE, Leg
from mtd_abm.motion.tracks.ensemble import Voyage
from mtd_abm.motion.tracks.tracks import Tracks
from mtd_abm.motion.tracks.wandering import anywhere, drawn_from, walks


class Walk(Motion, name="walk", reacts=False, random=False):
    """A random walk with no destination."""

    start: Places = ANYWHERE
    """A place, weights over ports, or `anywhere` on the water."""
    moves: Moves = 8
    """Whether it moves to 8 neighbours or to 4."""
    stay: Probability | None = None
    """The chance of not moving. By default, the same as that of each direction. On tracks, it is
    the share of its spells that it spends at rest."""
    walls: Literal["stay", "spread"] = "stay"
    """Whether a blocked move stays put, or its chance is spread over the open directions."""

    spell: Duration = by_default(1.0, "1 h")
    """On tracks: how long it holds each heading."""

    def needs_speed(self) -> bool:
        return self.stay != 1

    def voyages(self, world: World) -> Iterator[Voyage]:
        everywhere = self.start == ANYWHERE and ANYWHERE not in world.ports
        with under("start"):
            places = [] if everywhere else world.options(self.start)

        def draw(uniforms: Floats, rng: Generator) -> Tracks:
            starts = anywhere(world, uniforms) if everywhere else drawn_from(places, uniforms[:, 1])
            headings = uniforms[:, 2 if everywhere else 0]
            departs, speeds = (
                self.departure_times(world, uniforms[:, 4]),
                self.speeds(uniforms[:, 3]),
            )
            stay = self._stay(world)
            return walks(
                world, starts, departs, speeds, headings, self.spell, stay, self.moves == 4, rng
            )

        yield Voyage(draw)

    def _stay(self, world: World) -> float:
        return 1 / (len(world.directions(self.moves)) + 1) if self.stay is None else self.stay

    def legs(self, world: World) -> Iterator[Leg]:
        directions = [(dx, dy) for dx, dy in world.directions(self.moves).tolist()]
        moving = 1 - self._stay(world)
        sharing: Floats = np.full(world.size, float(len(directions)))
        if self.walls == "spread":
            sharing = np.sum([world.open_towards(*move) for move in directions], axis=0)
        headings = dict.fromkeys(directions, moving / np.maximum(sharing, 1))
        with under("start"):
            leg = Leg.from_headings(world, headings, self.start)
        yield leg
