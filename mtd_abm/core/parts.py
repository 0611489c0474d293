"""Parts: the components of a scenario, registered by name as their classes are defined."""

import inspect
from collections.abc import Mapping
from typing import Any, ClassVar, Self

from pydantic import PlainSerializer, PlainValidator, WithJsonSchema, model_validator

from mtd_abm.core.arrays import Shared
from mtd_abm.core.errors import InputError, PartError, unknown
from mtd_abm.core.files import DataFile
from mtd_abm.core.plugins import load_entry_points
from mtd_abm.core.settings import Settings, as_keys
from mtd_abm.core.units import Scale, has_unit, scale_in_force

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
    steers_searchers: ClassVar[bool] = False
    """Whether it only decides for searchers from what they know, which every method can follow."""
    _written: dict[str, Any] | None = None
    _scale: Scale | None = None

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
        cls.register()

    @classmethod
    def register(cls) -> None:
        """Make its name known. Defining a class with a name does this."""
        known, name = _registry.setdefault(cls.kind, {}), cls.name
        holder = known.get(name, cls)
        # Running a notebook cell again defines the same class again, which is no clash.
        if (holder.__module__, holder.__qualname__) != (cls.__module__, cls.__qualname__):
            raise PartError(f"the {cls.kind} name '{name}' is taken by {holder.__qualname__}")
        known[name] = cls

    @classmethod
    def registered(cls) -> dict[str, type[Self]]:
        """Every part of this kind, installed plug-ins included."""
        load_entry_points()
        return {
            name: part
            for name, part in _registry.get(cls.kind, {}).items()
            if issubclass(part, cls)
        }

    @classmethod
    def build(cls, value: Any, context: Any = None) -> Self:
        """The part that a scenario describes by a bare name or by `{type: NAME, ...}`."""
        if isinstance(value, cls) and not value.is_unconverted and value._scale == scale_in_force():
            return value
        keys = spelled_out(value)
        if "type" not in keys:
            raise InputError(f"needs a 'type', one of: {', '.join(cls.registered())}")
        part = cls.named(keys.pop("type"))
        if inspect.isabstract(part):
            missing = ", ".join(sorted(part.__abstractmethods__))
            raise InputError(f"the {cls.kind} '{part.name}' doesn't define: {missing}")
        built = part.model_validate(keys, context=context)
        built._written, built._scale = {"type": part, **keys}, scale_in_force()
        return built

    def as_keys(self) -> Self:
        """It stays an object, which `build` reads again if its units have to be converted."""
        return self

    @property
    def written(self) -> dict[str, Any]:
        """Its keys as they were given, before any units were converted."""
        return spelled_out(self)

    @classmethod
    def named(cls, name: Any) -> type[Self]:
        part = name if isinstance(name, type) else _registry.get(cls.kind, {}).get(str(name))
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

    def why_sampled(self) -> str | None:
        """Why only whole episodes can evaluate a scenario that uses it, if that is so."""
        if not self.declared():
            return f"{self.title()} doesn't say whether it reacts or draws"
        is_followed = self.fixed() or self.steers_searchers
        return None if is_followed else f"{self.title()} reacts or draws at random"

    @classmethod
    def title(cls) -> str:
        return f"the {cls.kind} '{cls.name}'"

    @classmethod
    def fixed(cls) -> bool:
        """Whether it says that it neither reacts nor draws."""
        return cls.reacts is False and cls.random is False


PART_MARK = "x-part"
"""Stands in the JSON Schema where the registered parts of one kind belong."""


def one_of(kind: type[Part], briefly: bool = False) -> tuple[Any, ...]:
    """What annotates a key that holds a part. `briefly` writes one with no keys as its name."""

    def keys_of(part: Part) -> Any:
        keys = part.model_dump()
        return {"type": part.name, **keys} if keys or not briefly else part.name

    return (
        PlainValidator(lambda value, info: kind.build(value, info.context)),
        PlainSerializer(keys_of),
        WithJsonSchema({PART_MARK: kind.kind}),
    )


def several(value: Any) -> Any:
    """One part stands for a list of one."""
    return () if value is None else value if isinstance(value, list | tuple) else [value]


def without_objects(value: Any) -> Any:
    """Data with each part as its name and keys, and each file as its name."""
    if isinstance(value, Settings):
        value = value.written if isinstance(value, Part) else value.as_keys()
    if isinstance(value, Mapping):
        return {key: without_objects(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [*map(without_objects, value)]
    is_named = isinstance(value, DataFile) or (isinstance(value, type) and issubclass(value, Part))
    return value.name if is_named else value


def _holds_a_unit(value: Any) -> bool:
    if isinstance(value, Mapping):
        return any(map(_holds_a_unit, value.values()))
    return any(map(_holds_a_unit, value)) if isinstance(value, tuple | list) else has_unit(value)


def spelled_out(value: Any) -> dict[str, Any]:
    """A part's keys, with a bare name standing for `{type: NAME}`."""
    if isinstance(value, str):
        return {"type": value}
    if isinstance(value, Part):
        return dict(value._written or {"type": type(value), **as_keys(value.given())})
    if isinstance(value, Mapping):
        return dict(value)
    raise InputError("should be a name, or keys and values such as {type: NAME}")
