"""Looks and reports, and one agent's log of those that it holds."""

import bisect
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from mtd_abm.core.arrays import Floats
from mtd_abm.sensors import Look


class Report(NamedTuple):
    """Word of where a target is bound."""

    step: int
    """The step whose looks it is filed with: the one before the first decision it can inform."""
    source: str
    subject: str
    claim: str
    among: tuple[str, ...]
    """The destinations in the subject's pattern of life, which a wrong report picks from."""
    trust: float

    def likelihood(self, destinations: Sequence[str | None]) -> Floats:
        """The chance of this claim under each true destination, were `trust` its accuracy."""
        return np.array([self._chance_given(destination) for destination in destinations])

    def _chance_given(self, destination: str | None) -> float:
        others = len(set(self.among) - {destination})
        if destination is None:
            return 1 / others
        if destination == self.claim:
            return self.trust if others else 1.0
        return (1 - self.trust) / max(others, 1)


Evidence = Look | Report
_source = attrgetter("source")


class EvidenceLog:
    """Each piece once, filed under the step when it happened, whenever it arrived."""

    def __init__(self) -> None:
        self.now = 0
        self.received: list[tuple[int, Evidence]] = []
        """The step of arrival and the piece, in order of arrival."""
        self._by_step: dict[int, list[Evidence]] = {}

    def add(self, piece: Evidence) -> None:
        # Sorted, so that not even rounding depends on the order of arrival.
        pieces = self._by_step.setdefault(piece.step, [])
        place = bisect.bisect_left(pieces, piece.source, key=_source)
        if place == len(pieces) or pieces[place].source != piece.source:
            pieces.insert(place, piece)
            self.received.append((self.now, piece))

    def of_step(self, step: int) -> Sequence[Evidence]:
        return self._by_step.get(step, ())

    def __iter__(self) -> Iterator[Evidence]:
        return (piece for _, piece in self.received)
