"""Bayes' rule over exactly the evidence that one agent holds, each piece at its own step."""

import math
import weakref
from collections import deque
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mtd_abm.core.arrays import Floats
from mtd_abm.core.errors import PartError
from mtd_abm.estimation import tracking
from mtd_abm.estimation.contacts import silence_odds, with_contacts
from mtd_abm.estimation.estimate import Assumptions, Basis, Estimate
from mtd_abm.estimation.evidence import Evidence, EvidenceLog
from mtd_abm.estimation.fallbacks import WIDENINGS
from mtd_abm.estimation.revising import revised
from mtd_abm.estimation.tracking import Sighted, settled
from mtd_abm.estimation.updaters import Kind
from mtd_abm.motion import Dynamics, Ensemble, Mass
from mtd_abm.sensing import Observation
from mtd_abm.sensing.reports import DepartureReport, DestinationReport, PositionReport, Report


class Filter:
    """It is worked out when asked for. Evidence that arrives late rewinds it to a checkpoint.

    It supposes that the contacts of one `track` are the subject's, and that others' aren't.
    """

    def __init__(
        self,
        assumptions: Assumptions,
        prior: Estimate,
        log: EvidenceLog,
        checkpoints: int,
        track: int | None = None,
        heeds_reports: bool = True,
    ) -> None:
        self._assumptions, self._prior, self._log = assumptions, prior, log
        self._track, self._heeds_reports = track, heeds_reports
        self._checkpoints: deque[Estimate] = deque(maxlen=checkpoints)
        self._oldest = 0
        """The step of the first checkpoint. The others follow it, a step apart."""
        self._revisions_seen = len(log.revisions)

    def at(self, step: int) -> Estimate:
        """The belief about the end of a step, given the evidence held from up to then."""
        revisions, checkpoints = self._log.revisions, self._checkpoints
        for earliest in revisions[self._revisions_seen :]:
            while checkpoints and self._oldest + len(checkpoints) > earliest:
                checkpoints.pop()
        self._revisions_seen = len(revisions)
        if step < self._oldest:  # further back than is kept: start over
            checkpoints.clear()
        if not checkpoints:
            self._oldest = 0
        for later in range(self._oldest + len(checkpoints), step + 1):
            checkpoints.append(self._next(checkpoints[-1] if checkpoints else self._prior, later))
            self._oldest = later + 1 - len(checkpoints)
        return settled(checkpoints[step - self._oldest], step)

    def _next(self, before: Estimate, step: int) -> Estimate:
        log, sources = self._log, self._log.identities(step)
        revisers = self._assumptions.judgement.revisers
        if step and isinstance(before.dynamics, Ensemble):
            held = before.in_contact and log.presumes_contact(
                self._assumptions.subject, self._track, step
            )
            if held or not (sources or revisers):
                return before  # time alone changes no track's weight
        key = step, sources, self._track, self._heeds_reports
        if before.sequel and before.sequel[0] == key and (known := before.sequel[1]()):
            return known
        after = self.update(before, step) or self._recover(before, step)
        if revisers:
            after = self._revised(after, step, may_restart=True)
        if not self._log.provisional:
            before.sequel = key, weakref.ref(after)
        return after

    def update(self, before: Estimate, step: int) -> Estimate | None:
        """Predict one step and weigh its evidence. None if that leaves nothing possible."""
        if before.found:
            return before
        pieces = self._admitted(step)
        looks = [piece for piece in pieces if isinstance(piece, Observation)]
        if step == 0:
            after = before.carried_on()
            after.mass = after.mass.copy()
        else:
            after = self._after_looks(before, step, looks)
        if self._heeds_reports and len(pieces) > len(looks) and not after.found:
            for report in (piece for piece in pieces if isinstance(piece, Report)):
                if (
                    report.subject == self._assumptions.subject
                    and report.issued >= after.heeds_from
                ):
                    self._weigh_report(after := settled(after, step), report)
        if after.undrawn is None:
            if not (chance := after.mass.normalise()):
                return None
            after.fit += math.log(chance)
        return after

    def _after_looks(self, before: Estimate, step: int, looks: list[Observation]) -> Estimate:
        assumptions, judgement = self._assumptions, self._assumptions.judgement
        on_tracks, found, sighted = isinstance(before.dynamics, Ensemble), False, []
        for look in looks:
            found |= assumptions.subject in look.found
            if look.contacts:
                sighted += [
                    (look, contact)
                    for contact in look.contacts_of(assumptions.subject, self._track)
                ]
        weight = judgement.weight("contacts") if sighted else 1.0
        if on_tracks and weight and not found and tracking.is_sure(sighted):
            after = before.carried_on()
            tracking.follow(after, sighted, looks, weight)
            return after

        before = settled(before, step - 1) if before.undrawn is not None else before
        after, dynamics = before.carried_on(), before.dynamics
        after.mass, lost = tracking.after_misses(before, before.mass, step, looks)
        if found:
            odds = _odds_when_found(assumptions, before, step, looks, sighted)
            after.mass, after.found = Mass(0, np.zeros(0), odds, step), True
            after.shift += lost + 1
            return after
        if sighted and not on_tracks:
            after.mass, true = with_contacts(
                dynamics, before.mass, step, looks, sighted, assumptions.false_share
            )
            after.shift += true
            if true >= 0.5:
                after.contacted, after.unseen = True, 1.0
        else:
            after.shift += lost
            after.unseen *= 1 - lost
            if after.tracking and after.tracking.held < 1:
                after.tracking = after.tracking._replace(held=after.tracking.held * (1 - lost))
        for look in looks:
            if not look.footprint.false_alarm_chance or any(
                look is seeing for seeing, _ in sighted
            ):
                continue
            if look.contacts is None and (look.false_alarm or not look.found):
                after.shift += dynamics.weigh_cells(after.mass, look.alarm_odds())
            elif look.contacts is not None and not on_tracks:
                dynamics.weigh_cells(after.mass, silence_odds(look, assumptions.false_share))
        if judgement.weighs and looks:
            kind: Kind = "contacts" if sighted else "misses"
            after.mass = judgement.tempered(
                dynamics, dynamics.forward(before.mass, step), after.mass, kind
            )
        if sighted and on_tracks and weight:
            tracking.weigh_doubtful(after, before.mass, sighted, assumptions, weight)
        return after

    def _weigh_report(self, estimate: Estimate, report: Report) -> None:
        dynamics, before, judgement = estimate.dynamics, estimate.mass, self._assumptions.judgement
        estimate.mass = mass = before.copy()
        estimate.shift += 1
        if not (weight := judgement.weight("reports")):
            return
        if report.rules_out(dynamics):
            estimate.mass = mass * 0.0
            return
        if isinstance(report, DepartureReport):
            estimate.dynamics = dynamics.weigh_departures(
                mass, lambda times: report.likelihood(times) ** weight
            )
            return
        if isinstance(report, DestinationReport):
            factors = report.likelihood(dynamics.destinations)
            if estimate.basis == "broad" and report.claim in dynamics.destinations:
                factors[0] *= 1 - report.trust  # the mode that is bound nowhere
            dynamics.weigh_modes(mass, factors)
            if estimate.tracking:
                estimate.tracking = estimate.tracking.weighed(factors**weight)
        elif isinstance(report, PositionReport):
            if isinstance(dynamics, Ensemble) and tracking.weigh_sharp(estimate, report, weight):
                return
            dynamics.weigh_places(mass, *report.likelihood(dynamics.world))
        else:
            report.weigh(dynamics, mass)
        if judgement.weighs:
            estimate.mass = judgement.tempered(dynamics, before, mass, "reports")

    def _admitted(self, step: int) -> list[Evidence]:
        pieces = self._log.of_step(step)
        for updater in self._assumptions.judgement.gatekeepers:
            pieces = [*filter(updater.admits, pieces)]
        return pieces

    def _revised(self, estimate: Estimate, step: int, may_restart: bool) -> Estimate:
        assumptions = self._assumptions
        for updater in () if estimate.found else assumptions.judgement.revisers:
            estimate, revision = revised(updater, estimate, assumptions, step, self._admitted(step))
            if revision.restarts and may_restart:
                motions = (motion for owner, motion in assumptions.alternatives if owner is updater)
                if (alternative := next(motions, None)) is None:
                    raise PartError(
                        f"{updater.title()} restarts a belief, but gives no `alternative`"
                    )
                estimate = replace(estimate, heeds_from=step * revision.drops_reports)
                restarted = self._replay(alternative, "doubt", estimate, step)
                estimate = restarted or replace(estimate, basis="doubt")
        return estimate

    def _recover(self, failed: Estimate, step: int) -> Estimate:
        """The evidence has ruled the belief out. Take the first wider one that it allows."""
        for basis, widening, dynamics in self._wider_than(failed, step):
            if estimate := self._replay(dynamics, basis, failed, step):
                estimate.widening = widening
                return estimate
        start = dynamics.start()
        start.step = max(step - 1, 0)
        afresh = Estimate(dynamics, start, "broad", failed.shift + 1)
        return self.update(afresh, step) or afresh

    def _wider_than(self, failed: Estimate, step: int) -> Iterator[tuple[Basis, str, Dynamics]]:
        assumptions, fallbacks = self._assumptions, self._assumptions.fallbacks
        differs = assumptions.assumed is not assumptions.pattern or assumptions.habits is not None
        if failed.basis == "assumption" and differs:
            yield "pattern", "", assumptions.pattern
        if failed.basis in ("assumption", "pattern"):
            for _, dynamics in assumptions.alternatives:
                yield "doubt", "", dynamics
        pieces = [piece for earlier in range(step + 1) for piece in self._admitted(earlier)]
        seen_on_tracks = any(
            contact.measurements
            for look in pieces
            if isinstance(look, Observation)
            for contact in look.contacts_of(assumptions.subject, self._track)
        )
        if failed.basis != "broad":
            untried = WIDENINGS[WIDENINGS.index(failed.widening) + 1 if failed.widening else 0 :]
            for name, dynamics in fallbacks.widened(untried, seen_on_tracks):
                yield "widened", name, dynamics
        told = {
            type(piece)
            for piece in pieces
            if isinstance(piece, Report) and piece.subject == assumptions.subject
        }
        yield (
            "broad",
            "",
            fallbacks.broad(seen_on_tracks, DestinationReport in told, DepartureReport in told),
        )

    def _replay(
        self, dynamics: Dynamics, basis: Basis, old: Estimate, step: int
    ) -> Estimate | None:
        estimate: Estimate | None = Estimate(
            dynamics, dynamics.start(), basis, old.shift + 1, heeds_from=old.heeds_from
        )
        for replayed in range(step + 1):
            estimate = estimate and self.update(estimate, replayed)
            if estimate and replayed < step:
                estimate = self._revised(estimate, replayed, may_restart=False)
        return estimate


def _odds_when_found(
    assumptions: Assumptions,
    before: Estimate,
    step: int,
    looks: list[Observation],
    sighted: Sighted,
) -> Floats:
    """The odds on each mode, given that these looks found the subject and the others didn't."""
    dynamics = before.dynamics
    if sighted and not isinstance(dynamics, Ensemble):
        unheld = [look._replace(intercept_zone=None) for look in looks]
        seen = with_contacts(dynamics, before.mass, step, unheld, sighted, assumptions.false_share)[
            0
        ]
    else:
        seen, unused = dynamics.forward(before.mass, step), np.zeros(len(before.mass.gone))
        for look in looks:
            dynamics.expose(missed := seen.copy(), look, unused)
            seen = seen + missed * -1.0 if assumptions.subject in look.found else missed
    odds = dynamics.by_mode(seen)
    return odds if odds.any() else dynamics.by_mode(before.mass)
