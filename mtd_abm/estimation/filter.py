"""Bayes' rule over exactly the evidence that one agent holds, each piece at its own step."""

import functools
import math
import weakref
from collections import deque
from dataclasses import replace

import numpy as np

from mtd_abm.core.arrays import Floats
from mtd_abm.environment.grid import World
from mtd_abm.environment.places import Cell
from mtd_abm.estimation.biases import Kind
from mtd_abm.estimation.contacts import silence_odds, with_contacts
from mtd_abm.estimation.estimate import Basis, Estimate, Premise
from mtd_abm.estimation.evidence import EvidenceLog
from mtd_abm.estimation.reports import DepartureReport, DestinationReport, PositionReport, Report
from mtd_abm.motion import Chain, Mass, Walk
from mtd_abm.sensing import Look


class Filter:
    """It is worked out when asked for. Evidence that arrives late rewinds it to a checkpoint.

    It supposes that the contacts of one `track` are the subject's, and that others' aren't.
    """

    def __init__(
        self,
        premise: Premise,
        prior: Estimate,
        log: EvidenceLog,
        checkpoints: int,
        track: int | None = None,
        heeds_reports: bool = True,
    ) -> None:
        self._premise, self._prior, self._log = premise, prior, log
        self._track, self._heeds_reports = track, heeds_reports
        self._checkpoints: deque[Estimate] = deque(maxlen=checkpoints)
        self._oldest = 0
        """The step of the first checkpoint. The others follow it, a step apart."""
        self._revisions_seen = len(log.revisions)

    def at(self, step: int) -> Estimate:
        """The belief about the end of a step, given the evidence held from up to then."""
        revisions, checkpoints = self._log.revisions, self._checkpoints
        for revised in revisions[self._revisions_seen :]:
            while checkpoints and self._oldest + len(checkpoints) > revised:
                checkpoints.pop()
        self._revisions_seen = len(revisions)
        if step < self._oldest:  # further back than is kept: start over
            checkpoints.clear()
        if not checkpoints:
            self._oldest = 0
        for later in range(self._oldest + len(checkpoints), step + 1):
            checkpoints.append(self._next(checkpoints[-1] if checkpoints else self._prior, later))
            self._oldest = later + 1 - len(checkpoints)
        return checkpoints[step - self._oldest]

    def _next(self, before: Estimate, step: int) -> Estimate:
        key = self._log.sources(step), self._track, self._heeds_reports
        if before.sequel and before.sequel[0] == key and (known := before.sequel[1]()):
            return known
        after = self.update(before, step) or self._recover(before, step)
        if self._premise.widened is not None:
            after = self._doubted(after, step)
        if not self._log.provisional:
            before.sequel = key, weakref.ref(after)
        return after

    def update(self, before: Estimate, step: int) -> Estimate | None:
        """Predict one step and weigh its evidence. None if that leaves nothing possible."""
        if before.found:
            return before
        after = Estimate(
            before.chain,
            before.mass,
            before.basis,
            before.shift,
            before.unseen,
            before.fit,
            before.contacted,
            before.heeds_from,
        )
        pieces = self._log.of_step(step)
        looks = [piece for piece in pieces if isinstance(piece, Look)]
        if step == 0:
            after.mass = after.mass.copy()
        else:
            self._weigh_looks(after, step, looks)
        if self._heeds_reports and len(pieces) > len(looks) and not after.found:
            for piece in pieces:
                if isinstance(piece, Report) and piece.issued >= after.heeds_from:
                    self._weigh_report(after, piece)
        if not (chance := after.mass.normalise()):
            return None
        after.fit += math.log(chance)
        return after

    def _weigh_looks(self, estimate: Estimate, step: int, looks: list[Look]) -> None:
        premise, chain, before = self._premise, estimate.chain, estimate.mass
        mass, seen, lost = before, np.zeros(len(before.gone)), 0.0
        misses = [look.misses(chain.clock) for look in looks]
        for tick in range(chain.clock.ticks):
            mass = chain.forward(mass, step, tick)
            for miss in misses:
                lost += chain.weigh(mass, miss[tick], seen)
        contacts = {}
        for look in looks:
            if look.contacts and (cells := look.cells_of(premise.subject, self._track)):
                contacts[look.source] = cells
            estimate.found |= premise.subject in look.found
        if estimate.found:
            estimate.mass = Mass(
                0, np.zeros(0), _odds_when_found(premise, chain, before, step, looks, contacts)
            )
            estimate.shift += lost + 1
            return
        if contacts:
            mass, true = with_contacts(chain, before, step, looks, contacts, premise.false_share)
            estimate.shift += true
            if true >= 0.5:
                estimate.contacted, estimate.unseen = True, 1.0
        else:
            estimate.shift += lost
            estimate.unseen *= 1 - lost
        for look in looks:
            if not look.optics.false_alarm_chance or look.source in contacts:
                continue
            if look.contacts is not None:
                chain.weigh(mass, silence_odds(look, premise.false_share), seen)
            elif look.false_alarm or not look.found:
                estimate.shift += chain.weigh(mass, look.alarm_odds(), seen)
        if premise.judgement.weighs and looks:
            kind: Kind = "contacts" if contacts else "misses"
            mass = premise.judgement.tempered(chain, chain.after_step(before, step), mass, kind)
        estimate.mass = mass

    def _weigh_report(self, estimate: Estimate, report: Report) -> None:
        if report.subject != self._premise.subject:
            return
        chain, mass, judgement = estimate.chain, estimate.mass.copy(), self._premise.judgement
        estimate.shift += 1
        if isinstance(report, DepartureReport):
            if estimate.basis != "broad":
                likelihood = report.likelihood(chain.timetable.shape[1])
                likelihood = likelihood ** judgement.weight("reports")
                estimate.chain, by_mode = chain.given_departures(likelihood)
                chain.weigh_modes(mass, by_mode)
                estimate.mass = mass
            return
        if isinstance(report, DestinationReport):
            chain.weigh_modes(mass, report.likelihood(chain.destinations))
        elif isinstance(report, PositionReport):
            chain.weigh_cells(mass, *report.likelihood(chain.world))
        if judgement.weighs:
            mass = judgement.tempered(chain, estimate.mass, mass, "reports")
        estimate.mass = mass

    def _doubted(self, estimate: Estimate, step: int) -> Estimate:
        doubt, widened = self._premise.judgement.doubt, self._premise.widened
        trusting = estimate.basis in ("assumption", "pattern") and not estimate.found
        if not (doubt and widened and trusting and 1 - estimate.unseen > doubt.after):
            return estimate
        estimate = replace(estimate, heeds_from=step * doubt.drops_reports)
        return self._replay(widened, "doubt", estimate, step) or replace(estimate, basis="doubt")

    def _recover(self, failed: Estimate, step: int) -> Estimate:
        """The evidence has ruled the belief out. Take the first wider one that it allows."""
        premise, broad = self._premise, _broad_prior(failed.chain.world)
        differs = premise.assumed is not premise.pattern or premise.habits is not None
        wider: dict[Basis, Chain | None] = {
            "assumption": None,
            "pattern": premise.pattern if differs else None,
            "doubt": premise.widened,
            "broad": broad,
        }
        for basis, chain in list(wider.items())[list(wider).index(failed.basis) + 1 :]:
            if chain and (estimate := self._replay(chain, basis, failed, step)):
                return estimate
        afresh = Estimate(broad, broad.start(), "broad", failed.shift + 1)
        return self.update(afresh, step) or afresh

    def _replay(self, chain: Chain, basis: Basis, old: Estimate, step: int) -> Estimate | None:
        estimate: Estimate | None = Estimate(
            chain, chain.start(), basis, old.shift + 1, heeds_from=old.heeds_from
        )
        for replayed in range(step + 1):
            estimate = estimate and self.update(estimate, replayed)
        return estimate


def _odds_when_found(
    premise: Premise,
    chain: Chain,
    mass: Mass,
    step: int,
    looks: list[Look],
    contacts: dict[str, list[Cell]],
) -> Floats:
    """The odds on each mode, given that these looks found the subject and the others didn't."""
    if contacts:
        unheld = [look._replace(grasp=None) for look in looks]
        odds = chain.by_mode(
            with_contacts(chain, mass, step, unheld, contacts, premise.false_share)[0]
        )
        return odds if odds.any() else chain.by_mode(mass)
    before, odds = chain.by_mode(mass), np.zeros(len(mass.gone))
    for tick in range(chain.clock.ticks):
        mass = chain.forward(mass, step, tick)
        seen, unused = mass.copy(), np.zeros(len(odds))
        for look in looks:
            missed = seen.copy()
            for part in (mass, missed):
                chain.weigh(part, look.misses(chain.clock)[tick], unused)
            seen = seen + missed * -1.0 if premise.subject in look.found else missed
        odds += chain.by_mode(seen)
    return odds if odds.any() else before


@functools.lru_cache(maxsize=2)
def _broad_prior(world: World) -> Chain:
    return Walk().chain(world)
