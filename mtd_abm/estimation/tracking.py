"""Weighing contacts, and sharp reports, for a belief that is a set of tracks."""

from collections.abc import Sequence

import numpy as np

from mtd_abm.estimation.estimate import Assumptions, Estimate, Tracking
from mtd_abm.estimation.redrawing import Fit, merged
from mtd_abm.estimation.tracker import Tracker
from mtd_abm.motion import Ensemble, Mass, Tracks
from mtd_abm.motion.ignorance import any_speed
from mtd_abm.sensing import Contact, Observation
from mtd_abm.sensing.observation import Measurement
from mtd_abm.sensing.reports import PositionReport

_WITHIN_A_CELL = 12**-0.5
"""The standard deviation of a position that is known only by its cell."""
_SLIP = 1e-4
"""New tracks are few, so no look may rule them all out. It misses each with this chance."""
_ENOUGH_TRACKS = 30
"""A report that fits fewer tracks than this gets new ones."""
_PATTERN_WRONG = 0.25
"""The odds that the pattern is wrong, for a report of a place that it can't explain."""
_NEGLIGIBLE = 1e-3
Sighted = Sequence[tuple[Observation, Contact]]


def is_sure(sighted: Sighted) -> bool:
    return bool(sighted) and not any(look.false_density(contact) for look, contact in sighted)


def follow(
    estimate: Estimate, sighted: Sighted, looks: Sequence[Observation], weight: float
) -> None:
    """Take contacts that can't be false. The tracks are drawn only once somebody needs them."""
    tracking = estimate.tracking if estimate.tracking and estimate.tracking.held >= 0.5 else None
    for seen in sorted(
        fix for look, contact in sighted for fix in _measured(look, contact, weight)
    ):
        tracking = _tracked(estimate, tracking, seen)
    estimate.tracking, estimate.undrawn = tracking and tracking._replace(held=1.0), looks
    estimate.contacted, estimate.unseen = True, 1.0
    estimate.shift += 1


def settled(estimate: Estimate, step: int) -> Estimate:
    """The estimate with any new tracks drawn, and brought on to this step if it lags."""
    if (looks := estimate.undrawn) is not None:
        assert estimate.tracking is not None
        tracker, ensemble, mass, *_ = estimate.tracking
        fit = Fit.of(ensemble, mass, tracker)
        estimate.tracking = estimate.tracking._replace(is_unexpected=fit.is_unexpected)
        estimate.dynamics, mass = fit.redrawn(looks[0].step)
        estimate.mass, estimate.undrawn = after_misses(estimate, mass, mass.step, looks)[0], None
        estimate.mass.normalise()
    if estimate.mass.step < step and isinstance(estimate.dynamics, Ensemble):
        estimate = estimate.carried_on()
        estimate.mass = estimate.dynamics.forward(estimate.mass, step)
    return estimate


def after_misses(
    estimate: Estimate, mass: Mass, step: int, looks: Sequence[Observation]
) -> tuple[Mass, float]:
    """What looks that saw nothing leave of a mass, and the chance that they had."""
    after, lost = estimate.dynamics.advance(mass, step, looks)
    if lost and estimate.tracking:
        after.values += _SLIP * (mass.values[after.first - mass.first :] - after.values)
    return after, lost


def weigh_doubtful(
    estimate: Estimate, before: Mass, sighted: Sighted, assumptions: Assumptions, weight: float
) -> None:
    """Each contact is false, or the vessel that is being tracked, or else a first sight of it.

    The estimate was weighed as if the looks had missed; `before` is its mass as the step began.
    """
    assert isinstance(estimate.dynamics, Ensemble)
    prior = Estimate(estimate.dynamics, before)
    for look, contact in sighted:
        seen, tracking, old = _measured(look, contact, 1.0), estimate.tracking, estimate.dynamics
        assert isinstance(old, Ensemble)
        afresh = _tracked(prior, None, seen[0])
        held = tracking.held if tracking else 0.0
        anew = (1 - held + _NEGLIGIBLE) * Fit.of(
            afresh.ensemble, afresh.mass, afresh.tracker
        ).density
        again = held * tracking.tracker.density(seen[0]) if tracking else 0.0
        there = Tracks.through([[seen[-1][:3]]])
        detects = 1 - look.misses_along(there)[1].prod()
        false = assumptions.false_share * look.false_density(contact) * estimate.mass.total()
        odds = ((anew + again) * max(detects, _NEGLIGIBLE) / max(false, 1e-100)) ** min(weight, 3)
        if (true := odds / (1 + odds)) < _NEGLIGIBLE:
            continue
        latest = _tracked(prior, tracking, seen[0]) if again > anew else afresh
        for later in seen[1:]:
            latest = _tracked(prior, latest, later)
        ensemble, mass = Fit.of(latest.ensemble, latest.mass, latest.tracker).redrawn(look.step)
        rest = estimate.mass * ((1 - true) / (estimate.mass.total() or 1))
        estimate.dynamics, estimate.mass = merged((ensemble, mass * true), (old, rest))
        keeps = tracking and held * (1 - true) > true
        estimate.tracking = (
            tracking._replace(held=held * (1 - true))
            if tracking and keeps
            else latest._replace(held=true)
        )
        estimate.shift += true
        if true >= 0.5:
            estimate.contacted, estimate.unseen = True, 1.0


def weigh_sharp(estimate: Estimate, report: PositionReport, weight: float) -> bool:
    """Draw new tracks for a report of position, if too few fit it. False if it needs none."""
    ensemble, mass, trust = estimate.dynamics, estimate.mass, report.trust
    assert isinstance(ensemble, Ensemble)
    world, radius = ensemble.world, report.radius
    distances = np.hypot(*(ensemble.positions(mass) - report.claim).T)
    fitting = mass.values[distances <= radius + 0.5 * (world.geo is None)]
    if not trust * weight or fitting.sum() ** 2 > _ENOUGH_TRACKS * (fitting @ fitting):
        return False
    error = max(radius / 2, _WITHIN_A_CELL * (world.geo is None))
    seen = Measurement(report.step, *report.claim, error)
    tracking = _tracked(estimate, None, seen)
    fit = Fit.of(ensemble, mass, tracking.tracker, in_port=True)
    if trust == 1 and fit.is_unexpected and not fitting.any() and estimate.basis != "broad":
        estimate.mass = mass * 0.0  # a wider pattern may explain it
        return True
    right = trust * fit.density * world.area
    wrong = (1 - trust) * mass.present() + float(mass.gone.sum())
    least = trust * _PATTERN_WRONG
    if onward := _from_the_last_fix(estimate, seen):
        tracking, least = onward, least / max(1 - onward.held, 0.1)
        fit = Fit.of(onward.ensemble, onward.mass, onward.tracker, in_port=True)
    if trust < 1 and right * (1 - trust) * mass.total() < least * wrong:
        right, wrong = least, (1 - trust) * mass.total()
    true, chance = right**weight / (right**weight + wrong**weight), right + wrong
    if true >= 0.5:
        estimate.tracking = tracking._replace(held=true)
    fresh, drawn = fit.redrawn(report.step)
    rest = Mass(mass.first, mass.values * (1 - trust), mass.gone, mass.step)
    rest = rest * (chance * (1 - true) / (rest.total() or 1))
    estimate.dynamics, estimate.mass = merged((fresh, drawn * (chance * true)), (ensemble, rest))
    return True


def _from_the_last_fix(estimate: Estimate, seen: Measurement) -> Tracking | None:
    """Two fixes give a course and a speed, if any vessel could have made it."""
    if (
        not (earlier := estimate.tracking)
        or earlier.held < 0.5
        or earlier.tracker.time >= seen.time
    ):
        return None
    onward, ensemble = _tracked(estimate, earlier, seen), earlier.ensemble
    fastest = 1.5 * max(any_speed(ensemble.world)[1], ensemble.usual_speed)
    return onward if abs(onward.tracker.velocity) < fastest else None


def _measured(look: Observation, contact: Contact, weight: float) -> list[Measurement]:
    """Evidence that is given less weight counts as less precise."""
    seen = contact.measurements or [Measurement(look.step, *contact.cell, _WITHIN_A_CELL)]
    return [fix._replace(error=fix.error / weight**0.5) for fix in seen]


def _tracked(estimate: Estimate, tracking: Tracking | None, seen: Measurement) -> Tracking:
    if tracking:
        return tracking._replace(tracker=tracking.tracker.updated(seen))
    ensemble = estimate.dynamics
    assert isinstance(ensemble, Ensemble)
    return Tracking(
        Tracker.starting(seen, ensemble.world, ensemble.usual_speed), ensemble, estimate.mass
    )
