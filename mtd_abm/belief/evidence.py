"""Looks and reports, and one agent's log of those that it holds."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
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


class EvidenceLog:
    """Each piece once, filed under the step when it happened, whenever it arrived."""

    def __init__(self) -> None:
        self.now = 0
        self.revisions: list[int] = []
        """For each delivery, the earliest step that it told of."""
        self._by_step: defaultdict[int, dict[str, Evidence]] = defaultdict(dict)

    def add(self, pieces: Iterable[Evidence]) -> None:
        earliest = self.now
        for piece in pieces:
            self._by_step[step := piece.step][piece.source] = piece
            if step < earliest:
                earliest = step
        self.revisions.append(earliest)

    def sources(self, step: int) -> frozenset[str]:
        """Within an episode, a step and a source name one piece."""
        return frozenset(self._by_step.get(step, ()))

    def of_step(self, step: int) -> list[Evidence]:
        """Sorted by source, so that not even rounding depends on the order of arrival."""
        pieces = self._by_step.get(step, {})
        return [pieces[source] for source in sorted(pieces)]

    def __iter__(self) -> Iterator[Evidence]:
        return (piece for step in sorted(self._by_step) for piece in self.of_step(step))
