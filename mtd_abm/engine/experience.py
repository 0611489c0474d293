"""What each agent has learned in the earlier encounters of a campaign."""

import dataclasses
import functools
from typing import TYPE_CHECKING

import numpy as np
from scipy.ndimage import gaussian_filter

from mtd_abm.core.arrays import Floats
from mtd_abm.engine.agent import Knowing
from mtd_abm.environment.grid import Option
from mtd_abm.environment.places import cell_at
from mtd_abm.estimation import Assumptions, Belief
from mtd_abm.estimation.fallbacks import knowing_nothing
from mtd_abm.motion import Ensemble, Voyage
from mtd_abm.motion.chains.assembly import assemble
from mtd_abm.motion.station import haunting, keeping_near
from mtd_abm.scenario import Scenario
from mtd_abm.scenario.compiled import CompiledScenario
from mtd_abm.sensing import Observation
from mtd_abm.sensing.reports import PositionReport

if TYPE_CHECKING:
    from mtd_abm.engine.model import SearchModel


class Experience:
    def __init__(self, scenario: Scenario) -> None:
        self._campaign = scenario.settings.campaign
        self.stopped: list[float] = []
        """For each encounter so far, the share of the targets that was stopped."""
        self._lessons: dict[tuple[object, ...], Floats] = {}
        """By `_topic`, in encounters: of a target's modes, or of a searcher's cells."""

    @property
    def encounter(self) -> int:
        return len(self.stopped) + 1

    @property
    def encounters_left(self) -> int:
        """After this one."""
        return self._campaign.encounters - self.encounter if self._campaign else 0

    def assumptions_about(
        self, holder: str, usual: dict[str, Assumptions], compiled: CompiledScenario
    ) -> dict[str, Assumptions]:
        if not self._lessons:
            return usual
        return {
            subject: self._taught(holder, assumptions, compiled)
            for subject, assumptions in usual.items()
        }

    def learn_from(self, model: "SearchModel") -> None:
        assert self._campaign is not None
        model.wind_down()
        self._lessons = {
            key: lesson * (1 - self._campaign.forgetting) for key, lesson in self._lessons.items()
        }
        landings = {
            name: target.destination
            for name, target in model.targets.items()
            if target.status == "arrived" and self._campaign.debrief
        }
        for agent in model.holders:
            for subject, belief in agent.beliefs.items():
                if subject in model.targets:
                    lesson = _modes(belief, model.now, landings.get(subject))
                else:
                    lesson = _haunts(model, agent, subject)
                if total := lesson.sum():
                    key = _topic(agent.name, belief.assumptions, model.current.compiled)
                    self._lessons[key] = self._lessons.get(key, 0) + lesson / total
        statuses = [target.status for target in model.targets.values()]
        self.stopped.append(
            sum(status in ("detected", "intercepted") for status in statuses) / len(statuses)
        )

    def _taught(
        self, holder: str, assumptions: Assumptions, compiled: CompiledScenario
    ) -> Assumptions:
        lesson, campaign = self._lessons.get(_topic(holder, assumptions, compiled)), self._campaign
        if lesson is None or campaign is None or not lesson.any():
            return assumptions
        assumed, world = assumptions.assumed, assumptions.assumed.world
        if assumptions.subject in compiled.targets:
            counts = campaign.prior_weight * assumed.by_mode(assumed.start()) + lesson
            return assumptions._replace(habits=tuple((counts / counts.sum()).round(15).tolist()))
        motion = compiled.motion_of(assumed)
        if isinstance(assumed, Ensemble):
            source, seen = assumed.source, lesson * world.water
            places = [Option("", (x, y), seen[x, y]) for x, y in np.argwhere(seen).tolist()]
            draw = functools.partial(
                keeping_near,
                motion if motion.speed else knowing_nothing(world, True),
                world,
                places,
                campaign.spread,
            )
            usual = (
                voyage._replace(weight=odds * campaign.prior_weight)
                for voyage, odds in zip(source.voyages, source.odds.tolist(), strict=True)
            )
            return assumptions._replace(
                assumed=source._replace(
                    voyages=[*usual, Voyage(draw, float(seen.sum()))]
                ).believed()
            )
        legs = list(motion.legs(world))
        scale = campaign.prior_weight / sum(leg.weight for leg in legs)
        haunts = haunting(world, gaussian_filter(lesson, campaign.spread, mode="constant"))
        legs = [
            *(dataclasses.replace(leg, weight=leg.weight * scale) for leg in legs),
            dataclasses.replace(haunts, weight=float(lesson.sum())),
        ]
        taught = assemble(world, legs, motion.departures(), motion.is_in_port())
        return assumptions._replace(assumed=taught)


def _topic(holder: str, assumptions: Assumptions, compiled: CompiledScenario) -> tuple[object, ...]:
    """An event may give a target other modes, which a lesson about the old ones doesn't fit."""
    is_target = assumptions.subject in compiled.targets
    return holder, assumptions.subject, *(assumptions.assumed.destinations if is_target else ())


def _modes(belief: Belief, step: int, landing: str | None) -> Floats:
    """How the holder thinks that the encounter went, over the modes that it assumes."""
    assumed = belief.assumptions.assumed
    prior, ports = assumed.by_mode(assumed.start()), np.array(assumed.destinations, object)
    odds = np.zeros(len(ports))
    for part in belief.at(step):
        chances = part.dynamics.by_mode(part.mass)
        if part.basis == "assumption":
            odds += chances
            continue
        for port, chance in zip(part.dynamics.destinations, chances, strict=True):
            if port and (alike := prior * (ports == port)).any():
                odds += chance * alike / alike.sum()
    if landing is None:
        return odds
    return np.asarray((odds if odds[ports == landing].any() else prior) * (ports == landing))


def _haunts(model: "SearchModel", agent: Knowing, searcher: str) -> Floats:
    """Where it saw a searcher, was told that it was, or was stopped by it."""
    cells = np.zeros(model.world.size)
    for piece in agent.log:
        if isinstance(piece, Observation):
            for contact in piece.contacts or ():
                cells[contact.cell] += contact.subject == searcher
        elif isinstance(piece, PositionReport) and piece.subject == searcher:
            cells[cell_at(piece.claim)] += piece.trust
    status = getattr(agent, "status", None)
    for event in model.events:
        if (event.target, event.kind) == (agent.name, status) and searcher in event.searchers:
            cells[event.cell] += 1
    return cells
