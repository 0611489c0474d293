"""Drawing what an intelligence report says."""

import numpy as np

from mtd_abm.belief import Report
from mtd_abm.scenario import Scenario
from mtd_abm.simulation.truth import Truth


def possible_claims(scenario: Scenario, name: str) -> list[str]:
    settings = scenario.settings.reports[name]
    if settings.claim is not None:
        return [settings.claim]
    pattern, actual = scenario.cast.targets[settings.about]
    return sorted(filter(None, {*pattern.destinations, *actual.destinations}))


def issue_report(scenario: Scenario, name: str, truth: Truth) -> Report:
    settings = scenario.settings.reports[name]
    pattern, actual = scenario.cast.targets[settings.about]
    among = tuple(sorted(filter(None, set(pattern.destinations))))
    reports = [
        Report(settings.step - 1, name, settings.about, claim, among, settings.accuracy)
        for claim in possible_claims(scenario, name)
    ]
    answer = 0
    if len(reports) > 1:
        # A port outside the pattern is named only when it is the truth.
        likelihoods = np.array(
            [
                report.likelihood(actual.destinations)
                * [report.claim in (*among, destination) for destination in actual.destinations]
                for report in reports
            ]
        )
        answer = truth.answer(name, settings.about, likelihoods)
    trust = settings.accuracy if settings.trust is None else settings.trust
    return reports[answer]._replace(trust=trust)
