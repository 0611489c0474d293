"""Choosing the cheapest method of evaluation that is sure to be right."""

import math
from typing import Literal, NamedTuple

from mtd_abm.core.parts import Part
from mtd_abm.motion import Ensemble
from mtd_abm.scenario import Scenario

Method = Literal["exact", "ensemble", "conditional", "sampled"]
Request = Literal["auto", "sample"]

_MOST_BRANCHES = 256


class Choice(NamedTuple):
    method: Method
    reason: str


def choose_method(scenario: Scenario, request: Request = "auto") -> Choice:
    if request == "sample":
        return Choice("sampled", "sampling was asked for")
    settings, compiled = scenario.settings, scenario.compiled
    policies = [searcher.policy for searcher in settings.searchers.values()]
    sensors = [searcher.sensor for searcher in settings.searchers.values()]

    if settings.campaign:
        return Choice("sampled", "each encounter changes what is expected in the next")
    if settings.stop_on == "intercept":
        return Choice("sampled", "a contact changes the search")
    if any(target.evades for target in settings.targets.values()):
        return Choice("sampled", "a target reacts")
    for part in compiled.parts:
        if not part.declared():
            return Choice("sampled", f"{_the(part)} doesn't say whether it reacts or draws")
        if part.kind != "policy" and not part.fixed():
            return Choice("sampled", f"{_the(part)} reacts or draws at random")
    reactive, links = compiled.reacts, compiled.network.links
    coupled = reactive or settings.stop_on == "alarm" or any(link.capacity for link in links)
    if len(compiled.targets) > 1 and coupled:
        return Choice("sampled", "one detection changes the search for the other targets")

    for policy in policies:
        if policy.random:
            return Choice("conditional", f"{_the(policy)} draws at random")
    if any(link.loss for link in links):
        return Choice("conditional", "messages are lost at random")
    if reactive and settings.stop_on == "detection" and any(sensor.pfa for sensor in sensors):
        return Choice("conditional", "false alarms steer the searchers")
    branches = math.prod(len(spec.starts) for spec in compiled.searchers.values())
    branches *= math.prod(
        it.answers
        for it in compiled.reports.values()
        if it.settings.to not in compiled.targets_side
    )
    branches *= math.prod({repr(policy): policy.branches() for policy in policies}.values())
    if branches > _MOST_BRANCHES:
        return Choice("conditional", "starts, reports and plans can fall in too many ways to list")
    on_tracks = any(isinstance(spec.actual, Ensemble) for spec in compiled.targets.values())
    method: Method = "ensemble" if on_tracks else "exact"
    if branches > 1:
        return Choice(method, "every way that the starts, reports and plans can fall was followed")
    return Choice(method, "nothing random steers the searchers")


def _the(part: Part) -> str:
    return f"the {part.kind} '{part.name}'"
