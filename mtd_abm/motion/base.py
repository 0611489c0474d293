"""What every motion has in common."""

import dataclasses
import functools
from collections.abc import Hashable, Iterable, Sequence
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from numpy.random import Generator
from pydantic import AfterValidator, Discriminator, Tag

from mtd_abm.core.arrays import Floats
from mtd_abm.core.errors import InputError
from mtd_abm.core.parts import Part
from mtd_abm.core.settings import Instant, Speed, in_order
from mtd_abm.environment.grid import World
from mtd_abm.motion.chains.assembly import assemble, assemble_varying
from mtd_abm.motion.chains.chain import Chain
from mtd_abm.motion.chains.legs import Leg
from mtd_abm.motion.dynamics import Dynamics
from mtd_abm.motion.tracks.ensemble import Source, Unfound, Voyage
from mtd_abm.motion.tracks.from_chains import along_chain
from mtd_abm.motion.tracks.tracks import Tracks


def _one_or_two(value: Any) -> str:
    return "<range>" if isinstance(value, list | tuple) else "<single>"


def _slowest_first(speeds: tuple[float, float]) -> tuple[float, float]:
    if speeds[0] > speeds[1]:
        raise InputError("should be [slowest, fastest], in that order")
    return speeds


Departure = Annotated[
    Annotated[Instant, Tag("<single>")]
    | Annotated[tuple[Instant, Instant], AfterValidator(in_order), Tag("<range>")],
    Discriminator(_one_or_two),
]
Speeds = Annotated[
    Annotated[Speed, Tag("<single>")]
    | Annotated[tuple[Speed, Speed], AfterValidator(_slowest_first), Tag("<range>")],
    Discriminator(_one_or_two),
]


class Motion(Part):
    """How a target moves. A subclass gives its legs from cell to cell, or its voyages on tracks."""

    kind: ClassVar[str] = "motion"
    steers: ClassVar[bool] = True
    """Whether the target could choose another way, if it knew the searchers' plan."""
    drifts: ClassVar[bool] = False

    speed: Speeds | None = None
    """Its steady speed, or [slowest, fastest] to draw one for each voyage. With none, and no real
    units, the target makes one move a step. A drift and a recorded track take none."""
    depart: Departure = 1
    """When it first moves, or [earliest, latest] with any time between them equally likely. A
    drift takes none."""

    def legs(self, world: World) -> Iterable[Leg]:
        """The ways that the target may go from cell to cell. One is drawn for each episode."""
        raise InputError(f"the motion '{self.name}' doesn't define: legs")

    def period(self, world: World, step: int) -> Hashable:
        """For a motion that varies in time: equal for steps with the same legs. Otherwise None."""
        return None

    def legs_in(self, world: World, step: int) -> Iterable[Leg]:
        """The legs in one step. Only their chances may vary, not the cells that they cover."""
        return self.legs(world)

    def voyages(self, world: World) -> Iterable[Voyage]:
        """The ways that it may go on tracks. By default, it sails the routes of its legs."""
        legs, at_once = list(self.legs_in(world, 1)), np.array([0.0, 1.0])

        def legs_in(step: int) -> list[Leg]:
            return [
                dataclasses.replace(leg, departures=None)
                for leg in (legs if step == 1 else self.legs_in(world, step))
            ]

        if self.period(world, 1) is None:
            chain = assemble(world, legs_in(1), at_once)
        else:
            chain = assemble_varying(world, legs_in, functools.partial(self.period, world), at_once)

        def draw(mode: int, uniforms: Floats, rng: Generator) -> Tracks:
            leg = legs[mode]
            departs = self.departure_times(world, uniforms[:, 1])
            if leg.departures is not None:
                chances = leg.departures.cumsum()
                departs = (np.searchsorted(chances, uniforms[:, 1] * chances[-1]) - 1.0).clip(0)
            speeds = leg.pace * self.speeds(uniforms[:, 2])
            return along_chain(chain, mode, departs, speeds, uniforms[:, 0], rng)

        return [
            Voyage(
                functools.partial(draw, mode), weight, chain.destinations[mode], chain.goal_of(mode)
            )
            for mode, weight in enumerate(chain.by_mode(chain.start()).tolist())
        ]

    def dynamics(
        self, world: World, paces: Sequence[float] = (1.0,), unfound: Unfound | None = None
    ) -> Dynamics:
        """With several `paces`, each multiple of the speed is as likely as the others."""
        if len(paces) == 1 and not self.is_on_tracks(world):
            return self.chain(world)
        return self.source(world, paces)._replace(unfound=unfound).believed()

    def source(self, world: World, paces: Sequence[float] = (1.0,)) -> Source:
        motions = [self.paced(world, pace) for pace in paces] if len(paces) > 1 else [self]
        voyages = [voyage for motion in motions for voyage in motion.voyages(world)]
        if not any(voyage.weight > 0 for voyage in voyages):
            raise InputError("the motion has nowhere to start")
        if self.is_in_port():
            voyages = [
                voyage._replace(draw=functools.partial(_from_port, voyage)) for voyage in voyages
            ]
        return Source(world, voyages, self.own_world(world), self.drifts)

    def chain(self, world: World) -> Chain:
        """At one move a step, whatever its speed."""
        if self.period(world, 1) is None:
            return assemble(world, self.legs_in(world, 1), self.departures(), self.is_in_port())
        legs_in = functools.partial(self.legs_in, world)
        period_of = functools.partial(self.period, world)
        return assemble_varying(world, legs_in, period_of, self.departures(), self.is_in_port())

    def choices(self, world: World) -> Chain:
        """A chain in which every move open to a target that knows the plan has some chance."""
        return self.chain(world)

    def is_on_tracks(self, world: World) -> bool:
        has_legs = type(self).legs is not Motion.legs or type(self).voyages is Motion.voyages
        return world.geo is not None or self.speed is not None or not has_legs

    def is_in_port(self) -> bool:
        """Whether it can be neither seen nor stopped before it departs."""
        return False

    def mean_speed(self, world: World) -> float | None:
        """Its `speed`, or one that it has without being told."""
        return None if self.speed is None else float(np.mean(self.speed))

    def needs_speed(self) -> bool:
        """Whether, with no `speed`, how fast it goes would rest on the cell and the step."""
        return type(self).voyages is Motion.voyages

    def check(self, dynamics: Dynamics) -> None:
        """Raise InputError, before anything runs, if what it came to can't be right."""

    def cautions(self, dynamics: Dynamics) -> Iterable[str]:
        """Sentences on where it isn't quite what was asked for."""
        return ()

    def own_world(self, world: World) -> World:
        """The map, with any hazards that it alone minds."""
        return world

    def to_any_port(self, world: World) -> Self:
        """The same motion, if it could be bound for any port."""
        return self

    def between_any_ports(self, world: World) -> Self:
        """The same motion, if it could have left from any port too."""
        return self

    def leaving_later(self, steps: float) -> Self:
        """The same motion, if it could depart up to so many steps after its latest."""
        earliest, latest = self.window
        return self.model_copy(update={"depart": (earliest, latest + steps)})

    def leaving_any_time(self, world: World) -> Self:
        return self.model_copy(update={"depart": (1, max(self.window[1], world.horizon + 1))})

    def paced(self, world: World, pace: float) -> Self:
        """The same motion, so many times as fast. One move a step counts as a speed of 1."""
        slowest, fastest = np.broadcast_to(self.speed or self.mean_speed(world) or 1.0, 2).tolist()
        return self.model_copy(update={"speed": (slowest * pace, fastest * pace)})

    @property
    def window(self) -> tuple[float, float]:
        """The earliest and latest `depart`, where 1 is the start."""
        depart = self.depart or 1  # a motion with times of its own has None
        return depart if isinstance(depart, tuple) else (depart, depart)

    def departures(self) -> Floats:
        """On a plain grid: the relative chance of departing in each step, from 0."""
        earliest, latest = self.window
        return (np.arange(int(latest) + 1) >= int(earliest)).astype(float)

    def departure_times(self, world: World, uniforms: Floats) -> Floats:
        """In steps since the start, for numbers between 0 and 1."""
        earliest, latest = self.window
        if world.geo is None:
            return np.floor(earliest - 1 + uniforms * (latest + 1 - earliest))
        return np.asarray(earliest - 1 + uniforms * (latest - earliest))

    def speeds(self, uniforms: Floats) -> Floats:
        """In cells a step, for numbers between 0 and 1."""
        slowest, fastest = self.speed if isinstance(self.speed, tuple) else [self.speed or 1.0] * 2
        return np.asarray(slowest + uniforms * (fastest - slowest))


class FromPort(Motion):
    """A motion that makes a passage."""

    exposed_in_port: bool = False
    """Whether it can be seen, and stopped, before it departs."""

    def is_in_port(self) -> bool:
        return not self.exposed_in_port


def _from_port(voyage: Voyage, uniforms: Floats, rng: Generator) -> Tracks:
    return voyage.draw(uniforms, rng).hidden_until_departure()
