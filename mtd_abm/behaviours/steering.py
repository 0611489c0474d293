"""Following a belief of tracks at a speed: one leg after another, as many as fit in the step."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from mtd_abm.behaviours.approach import ALL_BUT_GONE, as_weighted, meeting_for
from mtd_abm.behaviours.base import Decision, best
from mtd_abm.behaviours.commitment import Commitment
from mtd_abm.behaviours.view import View
from mtd_abm.core.arrays import Floats
from mtd_abm.core.units import PERIOD
from mtd_abm.environment.course import Timed
from mtd_abm.environment.kinematics import Cruising, Reach
from mtd_abm.environment.places import Point
from mtd_abm.environment.travel import clear_lines, furthest_afloat
from mtd_abm.estimation import Estimate
from mtd_abm.motion import Ensemble
from mtd_abm.planning.tracks.particles import (
    HEADINGS,
    Particles,
    Weighted,
    deplete,
    leg_gains,
    leg_time,
    smooth_law,
)
from mtd_abm.sensing.exposure import RateLaw

_NOTHING_NEAR = 1e-3
"""A leg that would find under this share of the belief is no guide: that is only a few tracks."""
_NEWS = 0.5
"""A leg is broken off once evidence has moved this much probability."""
_MOST_LEGS = 200


class _Under(NamedTuple):
    """A leg that is under way."""

    end: Timed
    reason: str
    shift: float
    step: int


def steers_by_legs(view: View) -> bool:
    if not isinstance(view.kinematics, Cruising):
        return False
    return all(isinstance(estimate.dynamics, Ensemble) for estimate in view.prospects())


def along_legs(
    view: View,
    reason: str,
    choose: Callable[[Floats], int] = best,
    look_ahead: float = 0.0,
    alpha: float = 0.0,
    estimates: Sequence[Estimate] | None = None,
) -> Decision:
    """Each leg is the one that `choose` picks by its score, on what the legs before it leave.

    A score is what the leg would find, and what waiting at its end would for `look_ahead` steps.
    With nothing near, it makes for where it can meet the belief.
    """
    estimates = view.prospects() if estimates is None else estimates
    present, shift = (
        sum(column)
        for column in zip(
            *((estimate.mass.present(), estimate.shift) for estimate in estimates), strict=True
        )
    )
    if present < ALL_BUT_GONE:
        return Decision(reason="the target has all but surely gone")
    kinematics, clock, here = view.kinematics, view.step - 1.0, view.position
    beliefs = as_weighted(view, estimates)
    closing = (
        kinematics.cells_a_step
        + sum(float(belief.weights @ belief.tracks.speeds[belief.numbers]) for belief in beliefs)
        / present
    )
    lasts = max(min(leg_time(view.footprint, closing), view.last_step / 4), 1 / _MOST_LEGS)
    law = smooth_law(view.footprint, closing)
    beliefs = [_near(view, belief, law.reach, 1 + lasts + look_ahead) for belief in beliefs]
    weights = np.concatenate([belief.weights for belief in beliefs])

    path, weighed, why = list[Timed](), None, ""
    under: _Under | None = view.memory.get("leg")
    if under and (
        under.step < view.step - 1
        or not Commitment(under.shift, _NEWS, under.end[0]).holds(shift, clock)
    ):
        under = None
    while clock < view.step - 1e-9:
        ends = under.end[0] if under else clock + lasts
        particles = Particles.of(beliefs, np.array([clock, ends, ends + look_ahead]))
        if under is None:
            choices, gains, scores = _scored(view, law, particles, weights, here, alpha)
            if gains.max() < _NOTHING_NEAR * present:
                view.memory.pop("meeting", None)  # kept, it would go stale by the step
                goal = meeting_for(view, estimates, here, clock)
                course = Cruising(
                    kinematics.world, kinematics.cells_a_step * lasts, kinematics.moves
                ).sail(here, [goal])
                turns = [(clock + time * lasts, x, y) for time, x, y in course.turns(1)]
                path += [turn for turn in turns if turn[0] < view.step]
                there = course.points[-1]
                under = _Under((ends, *there), "heading for the predicted peak", shift, view.step)
            else:
                x, y = choices[choose(scores)].tolist()
                under = _Under((ends, x, y), reason, shift, view.step)
                weighed = weighed or (Reach.of(*(choices + 0.5).astype(np.int64).T), scores)
        path.append(under.end)
        view.memory["leg"], why = under._replace(step=view.step), why or under.reason
        deplete(law, particles, 0, weights, np.array(here, float), np.array(under.end[1:]))
        clock, here, under = under.end[0], under.end[1:], None
    due = [time - (view.step - 1) for time, _, _ in path]
    return Decision(
        [(x, y) for _, x, y in path], why, weighed, True, loiters=why == reason, due=due
    )


def random_legs(view: View, uniforms: Callable[[], float]) -> Decision:
    """Legs of the same length, each on any heading."""
    speed, clock, path = view.kinematics.cells_a_step, view.step - 1.0, list[Timed]()
    lasts = max(min(leg_time(view.footprint, speed), view.last_step / 4), 1 / _MOST_LEGS)
    if (under := view.memory.get("random leg")) and under[0] > clock:
        path.append(under)
    while (last := path[-1] if path else (clock, *view.position))[0] < view.step - 1e-9:
        ends = _choices(view, last[1:], speed * lasts)[1:]
        x, y = ends[int(uniforms() * len(ends))].tolist()
        path.append((last[0] + lasts, x, y))
    view.memory["random leg"] = path[-1]
    return Decision(
        [turn[1:] for turn in path],
        "drawn at random",
        direct=True,
        due=[turn[0] - clock for turn in path],
    )


def _near(view: View, belief: Weighted, reach: float, steps: float) -> Weighted:
    tracks, numbers, _ = belief
    away = np.hypot(*(tracks.at(view.step - 1, numbers) - view.position).T)
    in_time = tracks.appears[numbers] < view.step - 1 + steps
    return belief.where(
        in_time & (away < reach + steps * (tracks.speeds[numbers] + view.kinematics.cells_a_step))
    )


def _choices(view: View, here: Point, length: float) -> Floats:
    """Staying put, and a leg on each heading as far as the water allows."""
    headings = (
        HEADINGS
        if view.world.axes.all() and getattr(view.kinematics, "any_angle", True)
        else HEADINGS[::4]
    )
    ends = here + length * np.vstack([[0, 0], headings]) * view.world.axes
    return furthest_afloat(view.world.water, np.full(ends.shape, here, float), ends)


def _scored(
    view: View, law: RateLaw, particles: Particles, weights: Floats, here: Point, alpha: float
) -> tuple[Floats, Floats, Floats]:
    """The end of each leg, what it would find, and its score."""
    world, (begins, ends, waits_until) = view.world, particles.times
    choices = _choices(view, here, view.kinematics.cells_a_step * (ends - begins))
    starts, places = np.full(choices.shape, here, float), particles.places[0]
    if sector := view.sector:
        weights = weights * sector.values[tuple((particles.places[1] + 0.5).astype(int).T)]
    charted = view.footprint.world
    if not charted.terrain.is_open and not world.water.all():
        # What lies behind land would only draw it against the shore.
        behind = np.flatnonzero(
            np.hypot(*(places - here).T)
            > view.footprint.half_range() * (not view.footprint.blocked)
        )
        weights = weights.copy()
        weights[behind] *= clear_lines(
            charted.water, charted.cost, np.full((len(behind), 2), here, float), places[behind]
        )
    gains = leg_gains(law, particles, 0, weights, starts, choices)
    # The smooth law would promise a searcher at rest, for ever, what lies just out of its sight.
    at_rest = view.footprint.law()
    gains[:1] = leg_gains(at_rest, particles, 0, weights, starts[:1], choices[:1])
    if waits_until > ends:
        gains += leg_gains(at_rest, particles, 1, weights, choices, choices) * min(
            (ends - begins) / (waits_until - ends), 1
        )
    if not alpha:
        return choices, gains, gains
    costs = (
        world.cost[tuple((choices + 0.5).astype(int).T)] * (ends - begins) / world.steps_in(PERIOD)
    )
    return choices, gains, (1 - alpha) * gains - alpha * (costs - costs.min())
