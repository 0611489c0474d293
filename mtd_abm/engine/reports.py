"""Drawing what an intelligence report says."""

import dataclasses
from typing import TYPE_CHECKING

import numpy as np

from mtd_abm.core.arrays import Floats
from mtd_abm.core.streams import pick
from mtd_abm.engine.streams import RandomStreams
from mtd_abm.environment.grid import World
from mtd_abm.environment.places import Point
from mtd_abm.estimation import Report
from mtd_abm.motion.tracks.wandering import anywhere
from mtd_abm.scenario.report_specs import ReportSpec
from mtd_abm.sensing.reports import (
    DepartureReport,
    DestinationReport,
    PositionReport,
    claimed_positions,
)

if TYPE_CHECKING:
    from mtd_abm.engine.model import SearchModel


def drawn_in(question: ReportSpec) -> int:
    """The step at whose beginning the truth is consulted."""
    settings = question.settings
    return 1 if settings.says == "departure" else settings.step - settings.age


def draw_report(model: "SearchModel", name: str, question: ReportSpec) -> Report:
    settings = question.settings
    draw = {"destination": _destination, "position": _position, "departure": _departure}
    report = draw[settings.says](model, name, question)
    return report if settings.trust is None else dataclasses.replace(report, trust=settings.trust)


def _destination(model: "SearchModel", name: str, question: ReportSpec) -> Report:
    settings, among, truth = question.settings, tuple(map(str, question.among)), model.truth
    step, about = settings.step - 1, settings.about

    def naming(claim: str) -> DestinationReport:
        return DestinationReport(step, name, about, step, settings.accuracy, claim, among)

    if settings.claim is not None:
        return naming(str(settings.claim))
    destinations, odds = truth.statistics.outcomes[about].destinations, truth.modes(about)
    reports = [naming(claim) for claim in sorted({*among, *filter(None, destinations)})]
    if len(reports) == 1 or not odds.any():
        return reports[0]
    # A port outside the pattern is named only when it is the truth.
    likelihoods = np.array(
        [
            it.likelihood(destinations) * [it.claim in (*among, to) for to in destinations]
            for it in reports
        ]
    )
    answer = truth.streams.choose(likelihoods @ odds, name, "answer")
    truth.condition(about, lambda dynamics, mass: dynamics.weigh_modes(mass, likelihoods[answer]))
    return reports[answer]


def _position(model: "SearchModel", name: str, question: ReportSpec) -> Report:
    settings, truth = question.settings, model.truth
    searcher = model.searchers.get(about := settings.about)
    world = model.world.aloft if searcher and searcher.spec.settings.flies else model.world

    def naming(claim: Point) -> PositionReport:
        step, issued = settings.step - 1 - settings.age, settings.step - 1
        return PositionReport(step, name, about, issued, settings.accuracy, claim, settings.radius)

    if settings.claim is not None:
        return naming(world.point_of(settings.claim))
    places, odds = (
        (np.array(searcher.positions[-1:], float), np.ones(1))
        if searcher
        else truth.whereabouts(about)
    )
    # Of something that has gone, a report can only be wrong.
    draw = _claimed_point if world.geo else _claimed_cell
    report = naming(
        draw(
            world,
            places,
            odds,
            settings.accuracy * odds.any(),
            settings.radius,
            truth.streams,
            name,
        )
    )
    if not searcher:
        likelihood = report.likelihood(world)[0]
        truth.condition(about, lambda dynamics, mass: dynamics.weigh_places(mass, likelihood, 1.0))
    return report


def _claimed_cell(
    world: World,
    places: Floats,
    odds: Floats,
    accuracy: float,
    radius: float,
    streams: RandomStreams,
    name: str,
) -> Point:
    raster = np.zeros(world.size)
    np.add.at(raster, tuple((places + 0.5).astype(int).T), odds)
    return world.cell(
        streams.choose(claimed_positions(world, raster, accuracy, radius).ravel(), name, "answer")
    )


def _claimed_point(
    world: World,
    places: Floats,
    odds: Floats,
    accuracy: float,
    radius: float,
    streams: RandomStreams,
    name: str,
) -> Point:
    rng = streams[name, "answer"]
    is_right, place = rng.random() < accuracy, rng.random()
    claims = anywhere(world, rng.random((1, 2)))
    if is_right:
        offsets = radius * np.sqrt(rng.random(100)) * np.exp(2j * np.pi * rng.random(100))
        claims = places[pick(odds, place)] + np.append(offsets, 0).view(float).reshape(-1, 2)
    x, y = claims[world.is_water(claims).argmax()].tolist()
    return x, y


def _departure(model: "SearchModel", name: str, question: ReportSpec) -> Report:
    settings, among, truth = question.settings, tuple(map(float, question.among)), model.truth
    about, accuracy, tolerance = settings.about, settings.accuracy, question.tolerance

    def naming(claim: float) -> DepartureReport:
        return DepartureReport(0, name, about, settings.step - 1, accuracy, claim, among, tolerance)

    if settings.claim is not None:
        planted = float(str(settings.claim))
        return naming(planted if tolerance else int(planted))
    times, odds = truth.departures(about)
    if tolerance:
        is_right, which, where = truth.streams[name, "answer"].random(3).tolist()
        claim = among[0] + where * (among[1] - among[0])
        if is_right < accuracy:
            claim = times.item(pick(odds, which)) + 1 + (2 * where - 1) * tolerance
    else:
        by_step = np.bincount(times.astype(int) + 1, odds, int(among[-1]) + 1)
        expected = np.isin(np.arange(len(by_step)), among)
        others = len(among) - expected
        astray = by_step * (1 - accuracy) / others.clip(1) * (others > 0)
        right = by_step * np.where(others > 0, accuracy, 1)
        claim = truth.streams.choose(
            right + expected * (astray.sum() - astray).clip(0), name, "answer"
        )
    report = naming(claim)

    def likelihood(times: Floats) -> Floats:
        # A time outside the pattern is named only when it is the truth.
        is_expected = among[0] <= claim <= among[-1] if tolerance else claim in among
        is_true = np.abs(times + 1 - claim) <= (tolerance or 0)
        return np.where(is_expected | is_true, report.likelihood(times), 0.0)

    truth.condition(about, lambda dynamics, mass: dynamics.weigh_departures(mass, likelihood))
    return report
