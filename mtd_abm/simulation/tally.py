"""What a run came to. In an episode each chance is 0 or 1; in a carried pass, anything between."""

from dataclasses import dataclass, field

import numpy as np

from mtd_abm.motion import Chain


class Fate:
    """How one target's run ended, for each mode of its true motion."""

    def __init__(self, chain: Chain) -> None:
        self.destinations = chain.destinations
        self.detected, self.arrived, self.unresolved = np.zeros((3, len(chain.destinations)))
        self.detection_steps = 0.0
        """The sum over steps of the step times the chance of detection in it."""


@dataclass
class Tally:
    fates: dict[str, Fate]
    found_by: list[float]
    """Each searcher's detections. Those who detect at the same moment share the credit."""
    distance: list[float]
    detections: list[float] = field(default_factory=list)
    """In each step from 1, summed over the targets."""
    duration: float = 0.0
    false_alarms: float = 0.0
