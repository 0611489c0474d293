"""Choosing the cheapest method of evaluation that is sure to be right."""

import math
from typing import Literal, NamedTuple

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
    policies = [policy for searcher in settings.searchers.values() for policy in searcher.policies]
    sensors = [searcher.sensor for searcher in settings.searchers.values()]

    if scenario.draft.model:
        return Choice("sampled", "a subclass of the model may do anything")
    if settings.campaign:
        return Choice("sampled", "each encounter changes what is expected in the next")
    if (
        any(target.policies for target in settings.targets.values())
        and not settings.stop_on.gives_contacts
    ):
        return Choice("sampled", "a target reacts")
    for part in compiled.parts:
        if reason := part.why_sampled():
            return Choice("sampled", reason)
    if any(
        settings.commands[name].tasking.gives_orders
        for name in compiled.targets_side & settings.commands.keys()
    ):
        return Choice("sampled", "a target takes orders")
    reactive, links, ends_on_alarm = (
        compiled.reacts,
        compiled.network.links,
        settings.stop_on.ends_on_alarm,
    )
    coupled = reactive or ends_on_alarm or any(link.capacity or link.effects for link in links)
    if len(compiled.targets) > 1 and coupled:
        return Choice("sampled", "one detection changes the search for the other targets")

    for part in compiled.parts:
        if part.steers_searchers and part.random:
            return Choice("conditional", f"{part.title()} draws at random")
    if any(link.loss for link in links):
        return Choice("conditional", "messages are lost at random")
    if reactive and not ends_on_alarm and any(sensor.pfa for sensor in sensors):
        return Choice("conditional", "false alarms steer the searchers")
    branches = math.prod(len(spec.starts) for spec in compiled.searchers.values())
    branches *= math.prod(
        report.answers
        for report in compiled.reports.values()
        if report.settings.to not in compiled.targets_side
    )
    branches *= math.prod({repr(policy): policy.branches() for policy in policies}.values())
    if branches > _MOST_BRANCHES:
        return Choice("conditional", "starts, reports and plans can fall in too many ways to list")
    on_tracks = any(isinstance(spec.actual, Ensemble) for spec in compiled.targets.values())
    method: Method = "ensemble" if on_tracks else "exact"
    if branches > 1:
        return Choice(method, "every way that the starts, reports and plans can fall was followed")
    return Choice(method, "nothing random steers the searchers")
