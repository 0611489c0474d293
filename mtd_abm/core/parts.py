"""Parts: policies, sensors and motions, registered by name as their classes are defined."""

import inspect
from collections.abc import Mapping
from typing import Any, ClassVar, Self

from pydantic import model_validator

from mtd_abm.core.arrays import Shared
from mtd_abm.core.errors import InputError, PartError, unknown
from mtd_abm.core.plugins import load_entry_points
from mtd_abm.core.settings import Settings
from mtd_abm.core.units import has_unit

_registry: dict[str, dict[str, type["Part"]]] = {}


class Part(Shared, Settings):
    """One behaviour and its parameters.

    The class line gives the `name` that scenario files use, and says whether the part `reacts`
    to what happens in an episode and whether it draws at `random`. Neither is inherited: a part
    that doesn't say is evaluated by sampling, which is right whatever it does.
    """

    kind: ClassVar[str]
    name: ClassVar[str]
    reacts: ClassVar[bool | None]
    random: ClassVar[bool | None]
    _written: dict[str, Any] | None = None

    @model_validator(mode="before")
    @classmethod
    def _convert_defaults(cls, data: Any) -> Any:
        """A default such as `10 nmi` means something only in a scenario, like a given value."""
        if not isinstance(data, Mapping):
            return data
        return {
            field.alias or name: field.default
            for name, field in cls.model_fields.items()
            if _holds_a_unit(field.default) and name not in data
        } | dict(data)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self.__dict__ == other.__dict__

    def __hash__(self) -> int:
        return hash((type(self), *self.__dict__.values()))

    def __init_subclass__(
        cls, name: str | None = None, reacts: bool | None = None, random: bool | None = None
    ) -> None:
        super().__init_subclass__()
        cls.name, cls.reacts, cls.random = name or cls.__name__, reacts, random
        if name is None:
            return
        known = _registry.setdefault(cls.kind, {})
        holder = known.get(name, cls)
        # Running a notebook cell again defines the same class again, which is no clash.
        if (holder.__module__, holder.__qualname__) != (cls.__module__, cls.__qualname__):
            raise PartError(f"the {cls.kind} name '{name}' is taken by {holder.__qualname__}")
        known[name] = cls

    @classmethod
    def registered(cls) -> dict[str, type[Self]]:
        """Every part of this kind, installed plug-ins included."""
        load_entry_points()
        return {name: part for name, part in _registry[cls.kind].items() if issubclass(part, cls)}

    @classmethod
    def build(cls, value: Any, context: Any = None) -> Self:
        """The part that a scenario describes by a bare name or by `{type: NAME, ...}`."""
        if isinstance(value, cls):
            return value
        keys = spelled_out(value)
        if "type" not in keys:
            raise InputError(f"needs a 'type', one of: {', '.join(cls.registered())}")
        part = cls.named(keys.pop("type"))
        if inspect.isabstract(part):
            missing = ", ".join(sorted(part.__abstractmethods__))
            raise InputError(f"the {cls.kind} '{part.name}' doesn't define: {missing}")
        built = part.model_validate(keys, context=context)
        built._written = {"type": part, **keys}
        return built

    @property
    def written(self) -> dict[str, Any]:
        """Its keys as they were given, before any units were converted."""
        return self._written or spelled_out(self)

    @classmethod
    def named(cls, name: Any) -> type[Self]:
        part = name if isinstance(name, type) else _registry[cls.kind].get(str(name))
        part = part or cls.registered().get(str(name))
        if part is None or not issubclass(part, cls):
            problem = unknown(cls.kind, name, cls.registered())
            raise InputError(f"{problem} (Load a {cls.kind} of your own with --plugin.)")
        return part

    @classmethod
    def summary(cls) -> str:
        return inspect.cleandoc(cls.__doc__ or "").split("\n\n")[0].replace("\n", " ")

    @classmethod
    def declared(cls) -> bool:
        return cls.reacts is not None and cls.random is not None

    @classmethod
    def fixed(cls) -> bool:
        """Whether it says that it neither reacts nor draws."""
        return cls.reacts is False and cls.random is False


def _holds_a_unit(value: Any) -> bool:
    if isinstance(value, Mapping):
        return any(map(_holds_a_unit, value.values()))
    return any(map(_holds_a_unit, value)) if isinstance(value, tuple | list) else has_unit(value)


def spelled_out(value: Any) -> dict[str, Any]:
    """A part's keys, with a bare name standing for `{type: NAME}`."""
    if isinstance(value, str):
        return {"type": value}
    if isinstance(value, Part):
        return {"type": type(value), **value.given()}
    if isinstance(value, Mapping):
        return dict(value)
    raise InputError("should be a name, or keys and values such as {type: NAME}")
