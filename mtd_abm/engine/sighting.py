"""Drawing what one look sees. Each look takes one draw a step for each vessel."""

import cmath
import math
from collections.abc import Sequence
from typing import NamedTuple

from mtd_abm.behaviours.homing import Glance
from mtd_abm.core.streams import pick
from mtd_abm.engine.runner import Wake
from mtd_abm.engine.streams import RandomStreams
from mtd_abm.environment.course import Timed, cut_short
from mtd_abm.environment.places import Point, cell_at
from mtd_abm.motion import Tracks
from mtd_abm.sensing import Contact, Observation
from mtd_abm.sensing.observation import Measurement

_BETWEEN_FIXES = 300
"""Sightings have independent errors if they are this many seconds apart."""
_ONE_GLIMPSE = 1e-4
"""Sightings that are fewer steps apart than this are one."""


class Vessel(NamedTuple):
    """Something that can be seen in this step."""

    name: str
    subject: str
    """Whom it looks like."""
    wake: Wake | None
    """None once it has gone."""


def first_seen(look: Observation, name: str, wake: Wake, streams: RandomStreams) -> float | None:
    """The time at which the look first sees a vessel."""
    draw, step = streams[look.source, "look", name].random(), look.step
    if wake.track is None:
        return (
            step if not wake.hidden and draw >= look.misses().at(*wake.cell, outside=1.0) else None
        )
    return look.footprint.time_of(
        -math.log(draw or 1e-300), look.course, step, wake.track, step - 1, step
    )


class Watch:
    """A pursuer's glances at one vessel within a step, before its course is settled.

    It takes the draw that the step's look will, so both first see the vessel at the same moment.
    """

    def __init__(self, look: Observation, name: str, track: Tracks, streams: RandomStreams) -> None:
        self._look, self._track = look, track
        self.last_seen = -math.inf
        self._rng = streams[look.source, "glances", name]
        self._needed = -math.log(streams.peek(look.source, "look", name) or 1e-300)

    def __call__(self, path: list[Timed], since: float) -> Glance:
        footprint, intercept_zone, (now, *eye) = (
            self._look.footprint,
            self._look.intercept_zone,
            path[-1],
        )
        lately = [point for point in cut_short(path, since)[-1:] + path if point[0] >= since]
        self._needed += math.log(max(footprint.misses_from(lately, self._track).item(), 1e-300))
        if self._needed > 0:
            return Glance(None)
        was_seen = self.last_seen > -math.inf  # or it may have gone by before it was noticed
        self._needed, self.last_seen = self._rng.standard_exponential(), now
        x, y = self._track.at(now)[0].tolist()
        # Glances come too often for their errors to be independent, so each counts for less.
        often = max(footprint.world.steps_in(_BETWEEN_FIXES) / (now - since), 1)
        error = footprint.position_error(math.dist((x, y), eye)) * math.sqrt(often)
        east, north = (error * self._rng.standard_normal(2) * footprint.world.axes).tolist()
        alongside = (
            was_seen
            and intercept_zone is not None
            and intercept_zone.misses_from(lately, self._track).item() < 1
        )
        return Glance(Measurement(now, x + east, y + north, error), alongside)


def with_contacts(
    look: Observation, vessels: Sequence[Vessel], streams: RandomStreams
) -> tuple[Observation, dict[str, tuple[float, float]]]:
    """The look with its unverified contacts, and when it first and last truly saw each vessel."""
    seen, contacts = {}, []
    for name, subject, wake in vessels:
        if wake and (first := first_seen(look, name, wake, streams)) is not None:
            measured = _measurements(look, name, wake, first, streams)
            seen[name], cell = (first, measured[-1].time if measured else first), wake.cell
            if (world := look.footprint.world).geo and measured:
                cell = cell_at(world.aloft.nearest_afloat(measured[-1][1:3]))
            contacts.append(Contact(subject, streams.track(name), cell, measured))
    if vessels and look.footprint.false_alarm_chance:
        contacts += _false_contact(look, vessels, streams)
    return look._replace(contacts=tuple(sorted(contacts))), seen


def _measurements(
    look: Observation, name: str, wake: Wake, first: float, streams: RandomStreams
) -> tuple[Measurement, ...]:
    """Sightings come at the sensor's rate. Of those in a step, the first and the last are kept.

    They stand for any between them, and are the more precise for it, whatever the step.
    """
    if wake.track is None:
        return ()
    rng, step = streams[look.source, "position", name], look.step
    last = look.footprint.time_of(
        rng.standard_exponential(), look.course, step, wake.track, step, first
    )
    times = [first] if last is None or last < first + _ONE_GLIMPSE else [first, last]
    exposure = -math.log(max(look.misses_along(wake.track)[1].prod(), 1e-300))
    between = min((times[-1] - first) / look.footprint.world.steps_in(_BETWEEN_FIXES) - 1, exposure)
    measured, gain = [], math.sqrt(1 + max(between, 0) / 2)
    for time, (x, y) in zip(times, wake.track.at(times)[:, 0].tolist(), strict=True):
        error = look.footprint.position_error(math.dist((x, y), look.position_at(time))) / gain
        east, north = (error * rng.standard_normal(2) * look.footprint.world.axes).tolist()
        measured.append(Measurement(time, x + east, y + north, error))
    return tuple(measured)


def _false_contact(
    look: Observation, vessels: Sequence[Vessel], streams: RandomStreams
) -> list[Contact]:
    """It passes for one of the vessels, so that its track doesn't give it away."""
    fires, where, whom, which = streams[look.source, "false alarm"].random(4)
    subjects = list(dict.fromkeys(vessel.subject for vessel in vessels))
    alike = [vessel for vessel in vessels if vessel.subject == subjects[int(whom * len(subjects))]]
    vessel, world = alike[int(which * len(alike))], look.footprint.world
    if world.geo:
        when, bearing = streams[look.source, "clutter"].random(2).tolist()
        time, away = look.step - when, look.clutter_range * math.sqrt(where)
        place = complex(*look.position_at(time)) + cmath.rect(away, 2 * math.pi * bearing)
        point: Point = place.real, place.imag
        if fires >= look.footprint.false_alarm_chance or world.nearest_afloat(point) != point:
            return []
        measured = Measurement(time, *point, look.footprint.position_error(away))
        return [Contact(vessel.subject, streams.track(vessel.name), cell_at(point), (measured,))]
    west, south, chances = look.false_contacts()
    if fires >= chances.sum():
        return []
    column, row = divmod(pick(chances.ravel(), where), chances.shape[1])
    cell = west + column, south + row
    if vessel.wake and vessel.wake.cell == cell and not vessel.wake.hidden:
        return []
    return [Contact(vessel.subject, streams.track(vessel.name), cell)]
