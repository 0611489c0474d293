"""What a belief turns to when the evidence rules out the pattern of life."""

from collections.abc import Iterator

from mtd_abm.core.arrays import Shared
from mtd_abm.core.errors import InputError
from mtd_abm.core.units import HOUR
from mtd_abm.environment.grid import World
from mtd_abm.motion import Dynamics, Motion, Walk
from mtd_abm.motion.ignorance import Inbound, any_speed
from mtd_abm.motion.tracks.ensemble import Unfound

WIDENINGS = ("ports", "departures", "speeds", "origins", "all")
_PACES = (0.33, 0.45, 0.6, 0.8, 1.0, 1.25, 1.6, 2.0)


class Fallbacks(Shared):
    """Each is built when it is first needed."""

    def __init__(self, pattern: Motion, world: World, unfound: Unfound | None = None) -> None:
        self._pattern, self._world, self._unfound = pattern, world, unfound
        self._built: dict[tuple[object, ...], Dynamics | None] = {}

    def widened(
        self, names: tuple[str, ...], seen_on_tracks: bool
    ) -> Iterator[tuple[str, Dynamics]]:
        """Those that differ from the pattern. A chain has no speed, until contacts show one."""
        on_tracks = seen_on_tracks or self._pattern.is_on_tracks(self._world)
        for name in names:
            if (key := (name, on_tracks)) not in self._built:
                self._built[key] = self._widen(name, on_tracks)
            if (dynamics := self._built[key]) is not None:
                yield name, dynamics

    def broad(self, seen_on_tracks: bool, to_ports: bool, any_time: bool) -> Dynamics:
        """A walk from anywhere; with what it takes to use a report of a port, or of a departure."""
        world = self._world
        on_tracks = seen_on_tracks or self._pattern.is_on_tracks(world)
        if (known := self._built.get(key := (on_tracks, to_ports, any_time))) is None:
            motion = knowing_nothing(world, on_tracks, Inbound if to_ports else Walk)
            motion = motion.leaving_any_time(world) if any_time else motion
            known = self._built[key] = motion.dynamics(world, unfound=self._unfound)
        return known

    def _widen(self, name: str, on_tracks: bool) -> Dynamics | None:
        motion, world = self._pattern, self._world
        if name in ("ports", "all"):
            motion = motion.to_any_port(world)
        if name == "origins":
            motion = motion.between_any_ports(world)
        if name in ("departures", "all"):
            motion = motion.leaving_any_time(world)
        paces = _PACES if on_tracks and name in ("speeds", "all") else (1.0,)
        try:
            return (
                motion.dynamics(world, paces, self._unfound)
                if motion != self._pattern or len(paces) > 1
                else None
            )
        except InputError:  # such as a spread that is too wide for the way to a nearer port
            return None


def knowing_nothing(world: World, on_tracks: bool, kind: type[Walk] = Walk) -> Walk:
    spell = world.steps_in(HOUR) if world.geo else 1.0
    return kind.model_construct(speed=any_speed(world) if on_tracks else None, spell=spell)
