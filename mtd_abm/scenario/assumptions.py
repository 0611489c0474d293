"""From motions to their dynamics, and from what an agent believes to its assumptions."""

import copy
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from mtd_abm.core.errors import InputError, under, unknown
from mtd_abm.core.files import Folder
from mtd_abm.core.memory import check_fits
from mtd_abm.core.settings import Settings
from mtd_abm.core.validation import validating
from mtd_abm.environment.grid import World
from mtd_abm.estimation import Assumptions, Bias, Judgement, Updater
from mtd_abm.estimation.fallbacks import Fallbacks
from mtd_abm.motion import Dynamics, Ensemble, Motion
from mtd_abm.motion.tracks.ensemble import Unfound
from mtd_abm.scenario.agent_settings import CommandSettings, SearcherSettings, TargetSettings
from mtd_abm.scenario.kinds import laid_over
from mtd_abm.scenario.unit_checks import check_motion

_BYTES_A_CELL = 48
"""Of a map with its own hazards or closed areas, and a few fields of travel cost."""


class AssumptionBuilder:
    """Equal motions get one dynamics, and equal biases one judgement, so beliefs can be shared."""

    def __init__(self, world: World, folder: Folder) -> None:
        self._world, self._folder = world, folder
        self.motions: list[tuple[Motion, Dynamics]] = []
        self._nbytes, self._maps = 0, {world}
        self.judgements: list[Judgement] = []
        self.flown: Unfound | None = None
        """For targets: what searches before the start have left of them."""
        self._alternatives: dict[
            tuple[Judgement, Dynamics], tuple[tuple[Updater, Dynamics], ...]
        ] = {}
        self._fallbacks: dict[Dynamics, Fallbacks] = {}

    def branch(self) -> "AssumptionBuilder":
        """One that starts from all that this has built."""
        twin = copy.copy(self)
        for name, value in vars(self).items():
            if isinstance(value, list | dict | set):
                setattr(twin, name, value.copy())
        return twin

    def dynamics(
        self,
        pattern: Motion,
        overlay: Mapping[str, Any] | None = None,
        flies: bool = False,
        is_sought: bool = True,
    ) -> Dynamics:
        world, unfound = (
            self._world.aloft if flies else self._world,
            self.flown if is_sought else None,
        )
        motion = laid_over(pattern, overlay or {}, self._folder)
        for known, dynamics in self.motions:
            alike = not isinstance(dynamics, Ensemble) or dynamics.source.unfound is unfound
            if dynamics.world is world and alike and are_same(known, motion):
                return dynamics
        if world.geo:
            check_motion(motion)
        motion.check(dynamics := motion.dynamics(world, unfound=unfound))
        self.motions.append((motion, dynamics))
        self.count_map(motion.own_world(world))
        self.count(dynamics.nbytes, "too many different motions")
        return dynamics

    def count(self, nbytes: int, problem: str) -> None:
        """Add to the memory that the scenario takes."""
        self._nbytes += nbytes
        check_fits(
            self._nbytes, problem, "Use fewer agents or steps, shorter delays, or larger cells"
        )

    def count_map(self, world: World) -> None:
        if world not in self._maps:
            self._maps.add(world)
            self.count(_BYTES_A_CELL * world.water.size, "too many agents with maps of their own")

    def of(
        self,
        holder: TargetSettings | SearcherSettings | CommandSettings,
        patterns: Mapping[str, Motion],
        about: str,
        flying: Collection[str] = (),
    ) -> dict[str, Assumptions]:
        """`about` says whether the patterns are those of each `target` or each `searcher`."""
        for name in holder.believes:
            if name not in patterns:
                raise InputError(unknown(about, name, patterns), "believes", name)
        judgement = self._judgement(holder.biases, holder.updaters, patterns, about)
        decoys = getattr(holder, "expects_decoys", 0) * (about == "target")
        assumptions_about = {}
        for name, pattern in patterns.items():
            with validating("believes", name):
                overlays = None, holder.believes.get(name)
                usual, assumed = (
                    self.dynamics(pattern, overlay, name in flying, about == "target")
                    for overlay in overlays
                )
            unfound = self.flown if about == "target" else None
            if (judgement, usual) not in self._alternatives:
                self._alternatives[judgement, usual] = tuple(
                    _alternatives(judgement, pattern, usual.world, unfound)
                )
            fallbacks = self._fallbacks.setdefault(usual, Fallbacks(pattern, usual.world, unfound))
            assumptions_about[name] = Assumptions(
                name,
                assumed,
                usual,
                judgement,
                fallbacks,
                self._alternatives[judgement, usual],
                decoys,
                1 / len(patterns),
            )
        return assumptions_about

    def _judgement(
        self,
        biases: Mapping[str, Bias],
        updaters: Sequence[Updater],
        subjects: Mapping[str, Motion],
        about: str,
    ) -> Judgement:
        for name, bias in biases.items():
            with under("biases", name):
                if about == "searcher" and bias.is_for_searchers:
                    raise InputError("only for the searchers' side; a target has 'evades.risk'")
                bias.check(self._world, subjects)
        wanted = [*(biases[name] for name in sorted(biases)), *updaters]
        for known in self.judgements:
            if len(known.updaters) == len(wanted) and all(map(are_same, known.updaters, wanted)):
                return known
        self.judgements.append(Judgement(wanted, subjects, self._world.ports))
        return self.judgements[-1]


def _alternatives(
    judgement: Judgement, pattern: Motion, world: World, unfound: Unfound | None
) -> Iterator[tuple[Updater, Dynamics]]:
    for updater in judgement.updaters:
        with under("biases" if updater in judgement.biases else "updaters", updater.name):
            if (motion := updater.alternative(pattern, world)) is not None:
                motion = Motion.build(motion) if motion.is_unconverted else motion
                yield updater, motion.dynamics(world, updater.paces(), unfound)


def are_same(one: Settings, other: Settings) -> bool:
    try:
        return one is other or (type(one) is type(other) and dict(one) == dict(other))
    except ValueError:  # a plug-in's parameter may be an array
        return False
