"""Firing a scenario's events, and noting what they wait for."""

import logging
from collections.abc import Iterable
from typing import TYPE_CHECKING

from mtd_abm.behaviours.base import NO_CHANCE
from mtd_abm.core.errors import under
from mtd_abm.engine.truth import Occurrence
from mtd_abm.sensing import Observation

if TYPE_CHECKING:
    from mtd_abm.engine.model import SearchModel

_log = logging.getLogger(__name__)
_HAPPENINGS = {
    "alert": "alert",
    "detected": "detection",
    "intercepted": "interception",
    "arrived": "arrival",
}


class Script:
    def __init__(self) -> None:
        self._happened: set[tuple[str, str | None]] = set()
        self._due: dict[str, int] = {}
        """The step in which each event that has been set off is to act."""
        self._resting: dict[str, float] = {}
        """The step until which each that has acted isn't asked again."""
        self.acting: str | None = None

    def note(self, occurrences: Iterable[Occurrence], looks: Iterable[Observation]) -> None:
        for occurrence in occurrences:
            if happening := _HAPPENINGS.get(occurrence.kind):
                self._happened |= {
                    (happening, who) for who in (None, occurrence.target, *occurrence.searchers)
                }
        for look in looks:
            if look.contacts or look.found or look.false_alarm:
                subjects = (contact.subject for contact in look.contacts or ())
                self._happened |= {
                    ("contact", who) for who in (None, look.source, *look.found, *subjects)
                }

    def has_noted(self, happening: str, who: str | None) -> bool:
        return (happening, who) in self._happened

    def fire(self, model: "SearchModel") -> None:
        """As a step begins, in the order that they are listed."""
        step = model.now + 1
        for name, event in model.case.settings.events.items():
            rests_until = self._resting.get(name, 0)
            if name not in self._due and step >= rests_until and event.holds(model):
                is_repeat = step == rests_until
                self._due[name] = step if is_repeat else step + event.after
            if self._due.get(name) == step:
                _log.debug("step %d: the event '%s' happens", step, name)
                del self._due[name]
                self._resting[name] = step + (event.every or float("inf"))
                model.events.append(Occurrence(step, "event", (0, 0), note=name))
                rng = NO_CHANCE if event.random is False else model.streams[name, "event"]
                self.acting = name
                with under("events", name):
                    event.act(model, rng)
                self.acting = None
