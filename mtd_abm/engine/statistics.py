"""What a run came to. In an episode each chance is 0 or 1; in a carried pass, anything between."""

from dataclasses import dataclass, field

import numpy as np

from mtd_abm.motion import Dynamics


class TargetOutcome:
    """How one target's run ended, for each mode of its true motion."""

    def __init__(self, dynamics: Dynamics) -> None:
        self.destinations = dynamics.destinations
        modes = len(dynamics.destinations)
        self.detected, self.arrived = np.zeros(modes), np.zeros(modes)
        self.unresolved = np.zeros(modes)
        """Still at large when the steps ran out, or when a false alarm ended the search."""
        self.detection_steps = 0.0
        """The sum over steps of the step times the chance of detection in it."""
        self.intercepted, self.interception_steps = np.zeros(modes), 0.0
        self.detection_time = self.interception_time = 0.0
        """The same sums, of the moment within the step."""

    def add(self, other: "TargetOutcome", weight: float) -> None:
        self.detected += weight * other.detected
        self.arrived += weight * other.arrived
        self.unresolved += weight * other.unresolved
        self.detection_steps += weight * other.detection_steps
        self.detection_time += weight * other.detection_time


@dataclass
class RunStatistics:
    outcomes: dict[str, TargetOutcome]
    found_by: dict[str, float]
    """Each searcher's detections. Those who detect at the same moment share the credit."""
    distance: dict[str, float]
    detections: list[float] = field(default_factory=list)
    """In each step from 1, summed over the targets."""
    duration: float = 0.0
    false_alarms: float = 0.0
    decoys_inspected: float = 0.0
    messages_lost: float = 0.0
    evidence_dropped: float = 0.0
    alerted: float = 0.0
    """Whether any alert was raised."""
