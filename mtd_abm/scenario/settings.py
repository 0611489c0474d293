"""The keys of a scenario file."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import (
    BeforeValidator,
    Discriminator,
    Field,
    PlainSerializer,
    PlainValidator,
    Tag,
    ValidationInfo,
    WithJsonSchema,
)

from mtd_abm.core.parts import Part, spelled_out
from mtd_abm.core.settings import (
    Listed,
    Name,
    Named,
    Probability,
    Settings,
    Speed,
    Step,
    Steps,
    Text,
    known_version,
)
from mtd_abm.motion import Motion
from mtd_abm.policies import Policy, Waypoints
from mtd_abm.sensors import Sensor
from mtd_abm.world.grid import Moves
from mtd_abm.world.places import Places
from mtd_abm.world.settings import WorldSettings
from mtd_abm.world.shapes import Hazard

FORMAT_VERSION = 1
PART_MARK = "x-part"
"""Stands in the JSON Schema where the registered parts of one kind belong."""


def _policy(value: Any, info: ValidationInfo) -> Policy:
    if isinstance(value, list | tuple):
        value = {"type": Waypoints, "points": value}
    return Policy.build(value, info.context)


def _overlay(value: Any) -> dict[str, Any]:
    return {} if value is None else spelled_out(value)


_as_keys = PlainSerializer(lambda part: {"type": part.name, **part.model_dump()})


def _validator(kind: type[Part]) -> PlainValidator:
    return PlainValidator(lambda value, info: kind.build(value, info.context))


AnyMotion = Annotated[Motion, _validator(Motion), _as_keys, WithJsonSchema({PART_MARK: "motion"})]
AnySensor = Annotated[Sensor, _validator(Sensor), _as_keys, WithJsonSchema({PART_MARK: "sensor"})]
AnyPolicy = Annotated[
    Policy, PlainValidator(_policy), _as_keys, WithJsonSchema({PART_MARK: "policy"})
]
Overlay = Annotated[
    dict[str, Any], BeforeValidator(_overlay), WithJsonSchema({PART_MARK: "overlay"})
]
SearcherSpeed = Annotated[
    Annotated[Speed, Tag("<number>")] | Annotated[Literal["any"], Tag("<any>")],
    Discriminator(lambda value: "<any>" if isinstance(value, str) else "<number>"),
]


class TargetSettings(Settings):
    """Something to be found."""

    pattern: AnyMotion
    """Its pattern of life: the motion that everyone expects of it."""
    actual: Overlay = Field(default_factory=dict)
    """Keys laid over `pattern` to give what it really does. No other agent is told."""


class SearcherSettings(Settings):
    """Something that looks for targets."""

    sensor: AnySensor
    """What it sees with."""
    policy: AnyPolicy
    """How it decides where to go. A plain list stands for waypoints."""
    start: Places | None = None
    """A place, or weights over ports. Needed unless `speed` is `any`."""
    speed: SearcherSpeed | None = None
    """Cells a step, or `any` to jump anywhere. With none, it makes one move a step."""
    moves: Moves = 8
    """Whether it moves to 8 neighbours or to 4."""
    avoids: Listed[Hazard] = ()
    """Areas that this searcher alone treats as hazards: its own cost field."""
    believes: Named[Overlay] = Field(default_factory=dict)
    """For any target, keys laid over its `pattern` to give what this searcher assumes."""


class CommandSettings(Settings):
    """A node that passes on looks and reports, and may choose its members' moves."""

    members: tuple[Name, ...]
    """The searchers and other nodes that it is linked to."""
    delay: Steps = 0
    """Steps that a message spends on each of these links."""
    tasking: Literal["none", "joint"] = "none"
    """`none` only relays. `joint` chooses the moves of the searchers among its members."""
    picture: Literal["members", "own"] = "members"
    """Whether joint tasking uses each member's assumptions, or the node's own for all."""
    believes: Named[Overlay] = Field(default_factory=dict)
    """For any target, keys laid over its `pattern` to give what this node assumes."""


class ReportSettings(Settings):
    """Word of where a target is bound."""

    step: Step
    """It arrives in time for this step's decision."""
    to: Name
    """The searcher or node that receives it."""
    about: Name
    """The target."""
    says: Literal["destination"] = "destination"
    """What it tells of."""
    accuracy: Probability = 1.0
    """The chance that it names the true destination, and not another of the pattern's."""
    trust: Probability | None = None
    """The accuracy that it is credited with. By default, the true one."""
    claim: Name | None = None
    """A planted answer: the port that it names, whatever the truth."""


class ScenarioSettings(Settings):
    """A search: the map, who is on it, and what each of them knows."""

    version: Annotated[Literal[1], known_version(FORMAT_VERSION)] = 1
    """The version of the file format."""
    description: Text = ""
    """A line for people."""
    steps: Step
    """The longest that an episode lasts."""
    stop_on: Literal["detection", "alarm"] = "detection"
    """With `detection` an alarm is verified at once. With `alarm` even a false one is the end."""
    world: WorldSettings
    """The map."""
    targets: Annotated[dict[Name, TargetSettings], Field(min_length=1)]
    """The targets, by name."""
    searchers: Named[SearcherSettings] = Field(default_factory=dict)
    """The searchers, by name."""
    commands: Named[CommandSettings] = Field(default_factory=dict)
    """The command nodes, by name."""
    reports: Named[ReportSettings] = Field(default_factory=dict)
    """Intelligence reports, by name."""


def laid_over(pattern: Motion, overlay: Mapping[str, Any], context: Any) -> Motion:
    """Each key is replaced whole, and another `type` replaces the whole motion."""
    if not overlay:
        return pattern
    same_type = Motion.named(overlay.get("type", type(pattern))) is type(pattern)
    return Motion.build({**spelled_out(pattern), **overlay} if same_type else overlay, context)
