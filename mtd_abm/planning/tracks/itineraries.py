"""Plans for searchers with a speed: each in turn, sortie by sortie, on what the others leave."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from mtd_abm.core.arrays import Floats
from mtd_abm.environment.course import Timed
from mtd_abm.environment.places import cell_at
from mtd_abm.motion import Tracks
from mtd_abm.planning.deadline import Responder, steps_needed
from mtd_abm.planning.graph import Objective
from mtd_abm.planning.member import Itinerary, Member, looks_along
from mtd_abm.planning.tracks.particles import Weighted
from mtd_abm.planning.tracks.sortie import Sortie
from mtd_abm.sensing import Observation
from mtd_abm.sensing.observation import misses_of

_MOST_TRACKS = 8192
_ROUNDS, _HASTY_ROUNDS = 60, 15
"""How often the gradient is worked out, in improving one guess."""
_LAUNCHES = 6
_STILL = 0.02
_TIE_BREAK = 0.01
"""How much time still counts when the objective is detection."""


def find_itineraries(
    beliefs: Sequence[Weighted],
    members: Sequence[Member],
    background: Iterable[Observation],
    steps: range,
    objective: Objective,
    effort: int,
    responders: Sequence[Responder] = (),
) -> list[Itinerary]:
    tracks, weights = _joined(beliefs)
    weights = weights * misses_of(background, tracks)
    if responders:
        tracks = _in_time_for(responders, tracks, steps)
    haste = (1 if objective == "time" else _TIE_BREAK) / len(steps)
    plans, misses = [Itinerary(())] * len(members), np.ones((len(members), len(weights)))
    for number in [*range(len(members))] * (1 + (len(members) > 1 and effort > 0)):
        member, left = members[number], weights * np.delete(misses, number, axis=0).prod(axis=0)
        own = _in_sector(member, tracks, steps)
        options = [plans[number], _sorties(own, left, member, steps, haste, effort)]
        plans[number] = min(options, key=lambda plan: _loss(plan, own, left, member, steps, haste))
        misses[number] = misses_of(looks_along(member, member.start, plans[number], steps), own)
    return plans


def _sorties(
    tracks: Tracks, weights: Floats, member: Member, steps: range, haste: float, effort: int
) -> Itinerary:
    """Each is as long as its fuel allows, and is launched when it finds most."""
    clock, fuel, points = float(steps.start - 1), member.fuel, list[Timed]()
    last = min(float(steps[-1]), float(tracks.ends[weights > 0].max(initial=0)))
    while clock < last - 1e-6 and (spans := _spans(member, clock, last, not points)):
        belief = Weighted(tracks, np.arange(len(weights)), weights)
        flier = member._replace(start=fuel.base) if fuel and points else member
        sorties = []
        for begins, ends in spans:
            home = fuel.base if fuel and (ends < steps[-1] or fuel.left < len(steps)) else None
            ends = ends if home else min(ends, last)
            sorties.append(Sortie(belief, flier, begins, ends, home, haste))
        sortie = _best_launch(sorties, last)
        guesses = sorted(sortie.guesses(2 + effort if effort else 1), key=sortie.loss)
        guesses, rounds = guesses[: max(effort, 1) + 1], _ROUNDS if effort else _HASTY_ROUNDS
        guesses += [sortie.improved(guess, rounds) for guess in guesses[:-1]]
        best = min(
            (Itinerary((*points, *_timed(flier, sortie.times, guess))) for guess in guesses),
            key=lambda plan: _loss(plan, tracks, weights, member, steps, haste, after=clock),
        )
        points, looks = list(best.points), looks_along(member, member.start, best, steps)
        flown = (look for look in looks if clock < look.step <= math.ceil(points[-1][0]))
        weights = weights * misses_of(flown, tracks)
        clock = points[-1][0]
    return Itinerary(tuple(points))


def _spans(member: Member, clock: float, last: float, is_first: bool) -> list[tuple[float, float]]:
    """When its next sortie might begin and end."""
    if not (fuel := member.fuel):
        return [(clock, last)]
    if is_first and member.start != fuel.base:
        return [(clock, clock + max(fuel.left, 1))]
    rest = fuel.refuel
    if is_first:
        rest = (fuel.refuel - fuel.rested) * (fuel.left < fuel.endurance)
    soonest = math.ceil(clock + rest - 1e-9)
    latest = max(min(soonest + fuel.endurance + fuel.refuel, last - 1), soonest)
    launches = np.unique(np.linspace(soonest, latest, _LAUNCHES + 1)[:-1].astype(int)).tolist()
    return [(float(launch), float(launch + fuel.endurance)) for launch in launches if launch < last]


def _best_launch(sorties: Sequence[Sortie], last: float) -> Sortie:
    """A wait is charged for, since it leaves less time for later sorties."""

    def gain(sortie: Sortie) -> float:
        stays, *others = map(sortie.loss, sortie.guesses(1))
        waits = (sortie.times[0] - sorties[0].times[0]) / (last - sorties[0].times[0])
        return float((stays - min(others)) * (1 - waits / 2))

    return max(sorties, key=gain) if len(sorties) > 1 else sorties[0]


def _timed(member: Member, times: Floats, places: Floats) -> list[Timed]:
    afloat = member.kinematics.world.afloat(places, cell_at(member.start)).tolist()
    afloat[0] = list(member.start)
    for number in range(1, len(afloat)):  # a crew would just wait
        if math.dist(afloat[number - 1], afloat[number]) < _STILL * member.footprint.half_range():
            afloat[number] = afloat[number - 1]
    if member.fuel and math.dist(afloat[-1], member.fuel.base) < member.kinematics.cells_a_step * (
        times[1] - times[0]
    ):
        afloat[-1] = list(member.fuel.base)
    return [(time, x, y) for time, (x, y) in zip(times.tolist(), afloat, strict=True)]


def _loss(
    plan: Itinerary,
    tracks: Tracks,
    weights: Floats,
    member: Member,
    steps: range,
    haste: float,
    after: float = 0,
) -> float:
    """As it would really be flown and seen, counting the steps `after` a time."""
    unseen, loss, world = weights.copy(), 0.0, member.kinematics.world
    last = tracks.ends.max()
    for look in looks_along(member, member.start, plan, steps):
        if after < look.step < last + 1:
            numbers, chances = look.misses_along(tracks)
            unseen[numbers] *= chances
            now = world.at(look.step)
            for start, end, lasts in (
                look.course.stretches() if member.caution and world.calm is not world else ()
            ):
                length = math.dist(start, end)
                cost = now.line_cost(start, end) / length if length else now.cost[cell_at(start)]
                loss += member.caution * max(cost - 1, 0) * lasts
        loss += haste * unseen.sum()
    return loss + max(1 - haste * len(steps), 0) * float(unseen.sum())


def _joined(beliefs: Sequence[Weighted]) -> tuple[Tracks, Floats]:
    tracks = Tracks.joined([belief.tracks.take(belief.numbers) for belief in beliefs])
    weights = np.concatenate([belief.weights for belief in beliefs]) / len(beliefs)
    _, numbers, weights = Weighted(tracks, np.arange(len(weights)), weights).thinned(_MOST_TRACKS)
    return tracks.take(numbers), weights


def _cells_over(tracks: Tracks, steps: range) -> tuple[Floats, tuple[np.ndarray, np.ndarray]]:
    """Some times, and the column and row of each track at each."""
    times = np.linspace(steps.start - 1, min(steps[-1], tracks.ends.max()), 100)
    cells = (tracks.at(times) + 0.5).astype(int)
    return times[:, None], (cells[..., 0], cells[..., 1])


def _in_sector(member: Member, tracks: Tracks, steps: range) -> Tracks:
    """A track counts only from when it enters the member's sector until it last leaves it."""
    if member.sector is None:
        return tracks
    times, cells = _cells_over(tracks, steps)
    inside = member.sector.covers(member.kinematics.world.size)[cells]
    enters, leaves = (
        np.where(inside, times, np.inf).min(axis=0),
        np.where(inside, times, 0).max(axis=0),
    )
    return tracks._replace(
        appears=np.maximum(tracks.appears, enters), ends=np.minimum(tracks.ends, leaves)
    )


def _in_time_for(responders: Sequence[Responder], tracks: Tracks, steps: range) -> Tracks:
    """A track has escaped once no boat could be called to meet it."""
    times, cells = _cells_over(tracks, steps)
    calls = np.minimum(times, tracks.ends) - steps_needed(responders)[cells]
    return tracks._replace(ends=np.minimum(tracks.ends, calls.max(axis=0).clip(0)))
