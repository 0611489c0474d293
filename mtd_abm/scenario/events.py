"""Events: at a time, or when something happens, a change to the episode."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

from numpy.random import Generator
from pydantic import BeforeValidator, Field, PlainSerializer, model_validator

from mtd_abm.core import limits
from mtd_abm.core.errors import InputError, under, unknown
from mtd_abm.core.parts import Part, several, without_objects
from mtd_abm.core.settings import Name, Span, Step, Steps

Happening = Literal["contact", "alert", "departure", "detection", "interception", "arrival"]
_Keys = Annotated[dict[str, Any], PlainSerializer(without_objects)]
_Names = Annotated[
    tuple[Name, ...], BeforeValidator(several, json_schema_input_type=str | list[str])
]
_SECTIONS = ("searchers", "targets", "commands", "links")
_THROUGHOUT = [1, limits.STEPS]


class Event(Part):
    """Something that changes an episode under way. Override `holds`, `act`, or both."""

    kind: ClassVar[str] = "event"

    at: Step | None = None
    """It happens as this step begins; with `when`, no sooner."""
    when: Happening | None = None
    """It happens as the step after the first of these begins. A `contact` is any of the searchers',
    true or false."""
    of: Name | None = None
    """With `when`: only one that this searcher, target or node has a part in."""
    after: Steps = 0
    """How much later it happens."""
    every: Span | None = None
    """It happens again after so long, for as long as it holds. By default, it happens once."""
    set: _Keys = Field(default_factory=dict)
    """New values by dotted path, within agents, links and `world.hazards`."""
    add: _Keys = Field(default_factory=dict)
    """New agents or links by section, as in `{searchers: {helicopter: {...}}}`."""
    remove: _Names = ()
    """Agents that leave."""
    cut: _Names = ()
    """Nodes or links whose messages stop. They wait until it is restored."""
    restore: _Names = ()
    """Nodes or links that work again."""
    report: _Keys | None = None
    """The keys of a report to send, without `step`."""

    @model_validator(mode="after")
    def _adds_once(self) -> Self:
        if self.add and self.every:
            raise InputError("can't go with 'add', since each agent needs its own name", "every")
        for section, entries in self.add.items():
            if section not in _SECTIONS:
                raise InputError(unknown("section", section, _SECTIONS), "add", section)
            if not isinstance(entries, Mapping):
                raise InputError("should be agents or links by name", "add", section)
        return self

    @property
    def fixed_step(self) -> int | None:
        """The one in which it happens, if that is known beforehand."""
        is_timed = type(self).holds is Event.holds and not (self.when or self.every)
        return (self.at or 1) + self.after if is_timed else None

    def holds(self, model: Any) -> bool:
        """Whether it is due, as a step begins.

        Args:
            model: The `SearchModel`, with all of the truth. `model.now` is the last step taken.
        """
        is_time = self.at is None or model.now + 1 >= self.at
        return is_time and (self.when is None or model.has_happened(self.when, self.of))

    def act(self, model: Any, rng: Generator) -> None:
        """Make its changes, with `model.change`, `model.inject_report` or an agent's `remove`.

        Args:
            model: The `SearchModel`.
            rng: Take all chance from this.
        """
        settings = model.current.settings
        if changes := {
            path: value
            for path, value in self.changes(settings)
            if not self.awaited(path, settings)
        }:
            model.change(changes)
        for name in self.remove:
            if name in model:
                model[name].remove()
        if self.report is not None and self.report["to"] in model and self.report["about"] in model:
            model.inject_report(**self.report)

    def changes(self, settings: Any) -> Iterator[tuple[str, Any]]:
        """Its `add`, `set`, `cut` and `restore`, as dotted paths and values."""
        for section, entries in self.add.items():
            for name, keys in entries.items():
                if name in getattr(settings, section):
                    raise InputError("is there already; change it with 'set'", "add", section, name)
                yield f"{section}.{name}", keys
        yield from self.set.items()
        for key, names in (("cut", self.cut), ("restore", self.restore)):
            for name in names:
                with under(key):
                    section, outages = _link_named(name, settings)
                usual = [window for window in outages if window != _THROUGHOUT]
                yield f"{section}.{name}.outages", [*usual, _THROUGHOUT] if key == "cut" else usual

    def awaited(self, path: str, settings: Any) -> str | None:
        """The agent or link that a path leads into, if another event has yet to add it."""
        for event in settings.events.values():
            for section in _SECTIONS:
                for name in event.add.get(section, ()):
                    is_there = name in getattr(settings, section) or name in self.add.get(
                        section, ()
                    )
                    if path.startswith(f"{section}.{name}.") and not is_there:
                        return str(name)
        return None

    def why_sampled(self) -> str | None:
        return "an event changes the episode"


class Scripted(Event, name="scripted", reacts=True, random=False):
    """An event that needs no code. It is the one meant where no `type` is given."""

    @model_validator(mode="after")
    def _has_a_cause(self) -> Self:
        if self.at is None and self.when is None and self.every is None:
            raise InputError("needs 'at', 'when' or 'every'")
        if self.of is not None and self.when is None:
            raise InputError("needs 'when'", "of")
        return self


def _link_named(name: str, settings: Any) -> tuple[str, list[list[int]]]:
    """Its section, and its outages. One that is yet to be added has none."""
    for section in ("commands", "links"):
        if link := getattr(settings, section).get(name):
            return section, [list(window) for window in link.outages]
        if any(name in event.add.get(section, ()) for event in settings.events.values()):
            return section, []
    raise InputError(unknown("command node or link", name, [*settings.commands, *settings.links]))
