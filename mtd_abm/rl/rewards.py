"""What a learning agent is paid for."""

from collections.abc import Sequence

from mtd_abm.engine import SearchModel
from mtd_abm.engine.truth import Occurrence


def reward(model: SearchModel, agent: str, events: Sequence[Occurrence]) -> float:
    """For a searcher, 1 for each target that its side stopped. For a target, 1 for arriving.

    Args:
        model: The episode as the step ended, with all of the truth.
        agent: The name of the one to be paid.
        events: What happened in that step.
    """
    if agent in model.targets:
        return float(any(event.kind == "arrived" and event.target == agent for event in events))
    stopped = "intercepted" if model.case.settings.stop_on.gives_contacts else "detected"
    return float(sum(event.kind == stopped for event in events))
