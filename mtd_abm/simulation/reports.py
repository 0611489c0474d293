"""Drawing what an intelligence report says."""

import dataclasses
from typing import TYPE_CHECKING

import numpy as np

from mtd_abm.estimation import Report
from mtd_abm.estimation.reports import (
    DepartureReport,
    DestinationReport,
    PositionReport,
    claimed_positions,
)
from mtd_abm.scenario.questions import Question

if TYPE_CHECKING:
    from mtd_abm.simulation.model import SearchModel


def drawn_in(question: Question) -> int:
    """The step at whose beginning the truth is consulted."""
    settings = question.settings
    return 1 if settings.says == "departure" else settings.step - settings.age


def draw_report(model: "SearchModel", name: str, question: Question) -> Report:
    settings = question.settings
    draw = {"destination": _destination, "position": _position, "departure": _departure}
    report = draw[settings.says](model, name, question)
    return report if settings.trust is None else dataclasses.replace(report, trust=settings.trust)


def _destination(model: "SearchModel", name: str, question: Question) -> Report:
    settings, among, truth = question.settings, tuple(map(str, question.among)), model.truth
    step, about = settings.step - 1, settings.about

    def naming(claim: str) -> DestinationReport:
        return DestinationReport(step, name, about, step, settings.accuracy, claim, among)

    if settings.claim is not None:
        return naming(str(settings.claim))
    destinations, odds = truth.tally.fates[about].destinations, truth.modes(about)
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
    chances = likelihoods @ odds
    answer = truth.luck.choose(chances, name, "answer")
    truth.weigh_modes(about, likelihoods[answer] / chances[answer])
    return reports[answer]


def _position(model: "SearchModel", name: str, question: Question) -> Report:
    settings, truth, searcher = (
        question.settings,
        model.truth,
        model.searchers.get(question.settings.about),
    )
    world = model.world.aloft if searcher and searcher.role.settings.flies else model.world
    step, about, accuracy = settings.step - 1 - settings.age, settings.about, settings.accuracy
    if settings.claim is not None:
        cell = world.locate(settings.claim)
        return PositionReport(step, name, about, settings.step - 1, accuracy, cell, settings.radius)
    if searcher:
        odds = np.zeros(world.size)
        odds[searcher.cell] = 1
    else:
        odds = truth.whereabouts(about)
    # Of something that has gone, a report can only be wrong.
    chances = claimed_positions(world, odds, accuracy * odds.any(), settings.radius)
    cell = world.cell(truth.luck.choose(chances.ravel(), name, "answer"))
    report = PositionReport(step, name, about, settings.step - 1, accuracy, cell, settings.radius)
    if not searcher:
        truth.weigh_cells(about, report.likelihood(world)[0] / chances[cell])
    return report


def _departure(model: "SearchModel", name: str, question: Question) -> Report:
    settings, among, truth = question.settings, tuple(map(int, question.among)), model.truth
    about, accuracy = settings.about, settings.accuracy
    if settings.claim is not None:
        return DepartureReport(
            0, name, about, settings.step - 1, accuracy, int(str(settings.claim)), among
        )
    actual = truth.departures(about)
    odds = np.pad(actual, (0, max(among[-1] + 1 - len(actual), 0)))
    expected = np.isin(np.arange(len(odds)), among)
    astray = odds * (1 - accuracy) / (len(among) - expected)
    claim = truth.luck.choose(
        accuracy * odds + expected * (astray.sum() - astray).clip(0), name, "answer"
    )
    report = DepartureReport(0, name, about, settings.step - 1, accuracy, claim, among)
    possible = expected[claim] | (np.arange(len(actual)) == claim)
    truth.weigh_departures(about, report.likelihood(len(actual)) * possible)
    return report
