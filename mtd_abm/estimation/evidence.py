"""One agent's log of the looks and reports that it holds."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from mtd_abm.sensing import Observation
from mtd_abm.sensing.reports import Report

Evidence = Observation | Report


class EvidenceLog:
    """Each piece once, filed under the step when it happened, whenever it arrived."""

    def __init__(self, memory: int | None = None, provisional: bool = False) -> None:
        """In a `provisional` log, a piece may be replaced by another from the same source."""
        self.memory, self.provisional = memory, provisional
        self.now = 0
        self.revisions: list[int] = []
        """For each delivery, the earliest step that it told of."""
        self.deliveries: list[tuple[int, Sequence[Evidence]]] = []
        """Each with the step in which it came."""
        self.dropped = 0
        """How many pieces came too late to be used."""
        self.tracks: dict[str, dict[int, int]] = {}
        """For each subject, the tracks that it has contacts of, and the step of the latest."""
        self.decoys: set[int] = set()
        """The tracks that are known to be decoys."""
        self.reported: set[str] = set()
        """The subjects that it holds reports of."""
        self.heard_up_to = 0
        """In a provisional log, looks after this step are only presumed."""
        self._by_step: defaultdict[int, dict[str, Evidence]] = defaultdict(dict)

    def receive(self, pieces: list[Evidence]) -> list[Evidence]:
        """File what others sent, unless it is more than `memory` steps late. Returns the rest."""
        if self.memory is not None:
            oldest, count = self.now - 1 - self.memory, len(pieces)
            pieces = [piece for piece in pieces if getattr(piece, "dated", piece.step) >= oldest]
            self.dropped += count - len(pieces)
        self.add(pieces)
        return pieces

    def add(self, pieces: Sequence[Evidence]) -> None:
        if not self.provisional:
            self.deliveries.append((self.now, pieces))
        earliest = self.now
        for piece in pieces:
            filed = self._by_step[step := piece.step]
            presumed, filed[piece.source] = filed.get(piece.source), piece
            if step < earliest and not (presumed and _tells_the_same(presumed, piece)):
                earliest = step
            if not isinstance(piece, Observation):
                self.reported.add(piece.subject)
            elif piece.contacts or piece.decoys:
                self.decoys.update(piece.decoys)
                for subject, track, *_ in piece.contacts or ():
                    latest = self.tracks.setdefault(subject, {})
                    latest[track] = max(latest.get(track, 0), step)
        self.revisions.append(earliest)

    def confirm(self, pieces: Sequence[Evidence]) -> None:
        """Put real pieces in place of any that were presumed."""
        before = self.heard_up_to
        self.add(pieces)
        self.heard_up_to = max(
            [before, *(piece.step for piece in pieces if isinstance(piece, Observation))]
        )
        held = any(before in latest.values() for latest in self.tracks.values())
        if held and self.heard_up_to > before:  # it has been lost, so the looks since count again
            self.revisions.append(before + 1)

    def presumes_contact(self, subject: str, track: int | None, step: int) -> bool:
        """Whether a step is unheard of, and the contact was held in the last one that isn't."""
        held = track is not None and self.tracks[subject][track] == self.heard_up_to
        unheard = self.provisional and step > self.heard_up_to
        return (
            held
            and unheard
            and all(isinstance(piece, Observation) for piece in self._by_step[step].values())
        )

    def identities(self, step: int) -> frozenset[int]:
        """Logs of one episode that hold the very same pieces give the same."""
        return frozenset(map(id, self._by_step.get(step, {}).values()))

    def of_step(self, step: int) -> list[Evidence]:
        """Sorted by source, so that not even rounding depends on the order of arrival."""
        pieces = self._by_step.get(step, {})
        return [pieces[source] for source in sorted(pieces)]

    def __iter__(self) -> Iterator[Evidence]:
        return (piece for step in sorted(self._by_step) for piece in self.of_step(step))


def _tells_the_same(presumed: Evidence, real: Evidence) -> bool:
    """Whether a look went just as was presumed, so that no belief has to be worked out again."""
    if not (isinstance(presumed, Observation) and isinstance(real, Observation)):
        return False
    is_news = real.found or real.contacts or real.decoys or real.footprint.false_alarm_chance
    return not is_news and (presumed.course, presumed.footprint) == (real.course, real.footprint)
