"""The usual sources: word of where a vessel is bound, where it is, and when it leaves."""

from typing import ClassVar

import numpy as np

from mtd_abm.core import limits
from mtd_abm.core.arrays import Floats
from mtd_abm.core.errors import InputError, under
from mtd_abm.core.streams import pick
from mtd_abm.core.units import has_unit, instant_from
from mtd_abm.environment.places import Place, Point
from mtd_abm.motion import Dynamics, Ensemble
from mtd_abm.motion.tracks.wandering import anywhere
from mtd_abm.sensing.reports import (
    DepartureReport,
    DestinationReport,
    PositionReport,
    Report,
    claimed_positions,
)
from mtd_abm.sensing.sources import COUNTLESS, ReportSettings, ReportSpec, Source, Subject, Witness

_USUAL_TOLERANCE = 1800
"""In seconds."""


class Informant(Source):
    """It is right with the chance `accuracy`. Its draws can be followed by every method."""

    takes: ClassVar[frozenset[str]] = frozenset({"accuracy", "trust", "claim"})

    def why_sampled(self) -> str | None:
        return None if self.declared() else super().why_sampled()

    def _motions_of(self, subject: Subject) -> tuple[Dynamics, Dynamics]:
        if subject.pattern is None or subject.actual is None:
            raise InputError("a report about a searcher can tell only of its 'position'", "says")
        return subject.pattern, subject.actual


class DestinationSource(Informant, name="destination", reacts=True, random=True):
    """The port that a target is bound for. A wrong report names another of its pattern's."""

    def prepare(self, settings: ReportSettings, subject: Subject) -> ReportSpec:
        pattern, actual = self._motions_of(subject)
        if (claim := settings.claim) is not None:
            with under("claim"):
                if not isinstance(claim, str):
                    raise InputError("should be a port; for a cell, set 'says: position'")
                subject.world.locate(claim)
        ports = tuple(sorted(filter(None, set(pattern.destinations))))
        if not ports:
            raise InputError(f"the pattern of '{settings.about}' has no destination", "about")
        answers = len({*ports, *filter(None, actual.destinations)})
        return ReportSpec(settings, ports, answers if claim is None else 1)

    def report(self, name: str, spec: ReportSpec, witness: Witness) -> Report:
        settings, among = spec.settings, tuple(map(str, spec.among))
        step = settings.step - 1

        def naming(claim: str) -> DestinationReport:
            return DestinationReport(
                step, name, settings.about, step, settings.accuracy, claim, among
            )

        if settings.claim is not None:
            return naming(str(settings.claim))
        destinations, odds = witness.modes()
        reports = [naming(claim) for claim in sorted({*among, *filter(None, destinations)})]
        if len(reports) == 1 or not odds.any():
            return reports[0]
        # A port outside the pattern is named only when it is the truth.
        likelihoods = np.array(
            [
                report.likelihood(destinations)
                * [report.claim in (*among, port) for port in destinations]
                for report in reports
            ]
        )
        answer = witness.choose(likelihoods @ odds)
        witness.condition(lambda dynamics, mass: dynamics.weigh_modes(mass, likelihoods[answer]))
        return reports[answer]


class PositionSource(Informant, name="position", reacts=True, random=True):
    """Where a vessel is, to within a `radius`. A wrong report names any water."""

    takes: ClassVar[frozenset[str]] = Informant.takes | {"radius", "age"}

    def prepare(self, settings: ReportSettings, subject: Subject) -> ReportSpec:
        world = subject.world
        if settings.claim is None:
            return ReportSpec(settings, (), COUNTLESS if world.geo else world.area)
        with under("claim"):
            world.locate(settings.claim)
        return ReportSpec(settings, (), 1)

    def report(self, name: str, spec: ReportSpec, witness: Witness) -> Report:
        settings, world = spec.settings, witness.world

        def naming(claim: Point) -> PositionReport:
            step, issued = settings.step - 1 - settings.age, settings.step - 1
            return PositionReport(
                step, name, settings.about, issued, settings.accuracy, claim, settings.radius
            )

        if settings.claim is not None:
            return naming(world.point_of(settings.claim))
        places, odds = witness.whereabouts()
        # Of something that has gone, a report can only be wrong.
        draw = _claimed_point if world.geo else _claimed_cell
        report = naming(
            draw(witness, places, odds, settings.accuracy * odds.any(), settings.radius)
        )
        likelihood = report.likelihood(world)[0]
        witness.condition(lambda dynamics, mass: dynamics.weigh_places(mass, likelihood, 1.0))
        return report


def _claimed_cell(
    witness: Witness, places: Floats, odds: Floats, accuracy: float, radius: float
) -> Point:
    world = witness.world
    raster = np.zeros(world.size)
    np.add.at(raster, tuple((places + 0.5).astype(int).T), odds)
    return world.cell(witness.choose(claimed_positions(world, raster, accuracy, radius).ravel()))


def _claimed_point(
    witness: Witness, places: Floats, odds: Floats, accuracy: float, radius: float
) -> Point:
    world, rng = witness.world, witness.rng
    is_right, place = rng.random() < accuracy, rng.random()
    claims = anywhere(world, rng.random((1, 2)))
    if is_right:
        offsets = radius * np.sqrt(rng.random(100)) * np.exp(2j * np.pi * rng.random(100))
        claims = places[pick(odds, place)] + np.append(offsets, 0).view(float).reshape(-1, 2)
    x, y = claims[world.is_water(claims).argmax()].tolist()
    return x, y


class DepartureSource(Informant, name="departure", reacts=True, random=True):
    """When a target leaves. A wrong report names any other time in its pattern's window."""

    takes: ClassVar[frozenset[str]] = Informant.takes | {"tolerance"}

    def read_claim(self, claim: Place | None) -> Place | None:
        if not isinstance(claim, str):
            return claim
        try:
            time = claim if has_unit(claim) else float(claim)
        except ValueError:
            raise InputError(
                f"should be the step, or the time, that it names, not {claim!r:.60}"
            ) from None
        return str(instant_from(time)).removesuffix(".0")

    def consulted_in(self, settings: ReportSettings) -> int:
        return 1

    def prepare(self, settings: ReportSettings, subject: Subject) -> ReportSpec:
        motions, world, claim = self._motions_of(subject), subject.world, settings.claim
        if settings.tolerance and world.geo is None:
            raise InputError(
                "only a report that 'says: departure' has one, and only with real units",
                "tolerance",
            )
        if claim is not None and not (isinstance(claim, str) and 1 <= float(claim) <= limits.STEPS):
            raise InputError(f"should be the step that it names, not {claim!r}", "claim")
        ensembles = [motion for motion in motions if isinstance(motion, Ensemble)]
        if world.geo and len(ensembles) == 2:
            expected, true = (
                np.round(motion.tracks.departs.clip(0) + 1, 6) for motion in ensembles
            )
        else:
            expected, true = (np.flatnonzero(motion.departures()) for motion in motions)
        if not np.ptp([*expected, *true]) and claim is None:
            when = (
                f"after {world.geo.clock(expected[0] - 1)}"
                if world.geo
                else f"at step {expected[0]}"
            )
            problem = f"everyone expects '{settings.about}' to depart {when}"
            raise InputError(f"{problem}; give its pattern 'depart: [earliest, latest]'", "about")
        if world.geo is None:
            return ReportSpec(
                settings, tuple(expected.tolist()), len({*expected, *true}) if claim is None else 1
            )
        tolerance = settings.tolerance or world.steps_in(_USUAL_TOLERANCE)
        # A window has to have some length, for a wrong report to be drawn from.
        margin = tolerance * (not np.ptp(expected))
        window = float(expected.min() - margin), float(expected.max() + margin)
        return ReportSpec(settings, window, COUNTLESS if claim is None else 1, tolerance)

    def report(self, name: str, spec: ReportSpec, witness: Witness) -> Report:
        settings, among, tolerance = spec.settings, tuple(map(float, spec.among)), spec.tolerance

        def naming(claim: float) -> DepartureReport:
            return DepartureReport(
                0,
                name,
                settings.about,
                settings.step - 1,
                settings.accuracy,
                claim,
                among,
                tolerance,
            )

        if settings.claim is not None:
            planted = float(str(settings.claim))
            return naming(planted if tolerance else int(planted))
        report = naming(claim := _claimed_time(witness, among, settings.accuracy, tolerance))

        def likelihood(times: Floats) -> Floats:
            # A time outside the pattern is named only when it is the truth.
            is_expected = among[0] <= claim <= among[-1] if tolerance else claim in among
            is_true = np.abs(times + 1 - claim) <= (tolerance or 0)
            return np.where(is_expected | is_true, report.likelihood(times), 0.0)

        witness.condition(lambda dynamics, mass: dynamics.weigh_departures(mass, likelihood))
        return report


def _claimed_time(
    witness: Witness, among: tuple[float, ...], accuracy: float, tolerance: float | None
) -> float:
    times, odds = witness.departures()
    if tolerance:
        is_right, which, where = witness.rng.random(3).tolist()
        if is_right < accuracy:
            return float(times.item(pick(odds, which)) + 1 + (2 * where - 1) * tolerance)
        return float(among[0] + where * (among[1] - among[0]))
    by_step = np.bincount(times.astype(int) + 1, odds, int(among[-1]) + 1)
    expected = np.isin(np.arange(len(by_step)), among)
    others = len(among) - expected
    astray = by_step * (1 - accuracy) / others.clip(1) * (others > 0)
    right = by_step * np.where(others > 0, accuracy, 1)
    return witness.choose(right + expected * (astray.sum() - astray).clip(0))
