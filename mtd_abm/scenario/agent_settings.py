"""The keys of targets, searchers and command nodes."""

from typing import Annotated, Literal, cast

from pydantic import Field

from mtd_abm.behaviours import Evade, Policy
from mtd_abm.command import Link, Tasker
from mtd_abm.core import limits
from mtd_abm.core.settings import (
    NUMERIC,
    Length,
    Listed,
    Name,
    Named,
    Settings,
    Span,
    Steps,
    by_default,
)
from mtd_abm.environment.grid import Moves
from mtd_abm.environment.places import Place, Places
from mtd_abm.environment.shapes import Hazard, Shape
from mtd_abm.scenario.kinds import (
    AnyMotion,
    AnyPolicy,
    AnySensor,
    AnyTasker,
    Biases,
    Evades,
    Overlay,
    Rules,
    SearcherSpeed,
    Updaters,
)

Encounter = Annotated[int, Field(ge=1, le=limits.ENCOUNTERS), NUMERIC]
Decoys = Annotated[int, Field(ge=0, le=limits.AGENTS), NUMERIC]


class Change(Settings):
    """A change of habit during a campaign."""

    encounter: Encounter
    """The first encounter that it holds for, counted from 1."""
    actual: Overlay
    """Keys laid over `pattern`, in place of the target's own `actual`."""


class TargetSettings(Settings):
    """Something to be found."""

    pattern: AnyMotion
    """Its pattern of life: the motion that everyone expects of it."""
    actual: Overlay = Field(default_factory=dict)
    """Keys laid over `pattern` to give what it really does. No other agent is told."""
    later: Listed[Change] = ()
    """In a campaign: `[{encounter: N, actual: {...}}]`, for what it does from then on."""
    decoys: Named[Overlay] = Field(default_factory=dict)
    """Vessels that look like it, by name: keys laid over `pattern` to give what each does."""
    sensor: AnySensor | None = None
    """What it sees searchers with."""
    policy: AnyPolicy | None = None
    """How it steers once it has left. Whenever that decides nothing, it keeps to its motion."""
    rules: Rules = ()
    """More policies, which are asked in order before that one."""
    evades: Evades = None
    """`true`, or such as `{risk: 0.05}`: it avoids where it believes the searchers are."""
    believes: Named[Overlay] = Field(default_factory=dict)
    """For any searcher, keys laid over its `pattern` to give what this target assumes."""
    biases: Biases = Field(default_factory=dict)
    """How it weighs evidence, by the name of each bias."""
    updaters: Updaters = ()
    """Components of your own that change how it updates its beliefs."""

    @property
    def policies(self) -> tuple[Policy, ...]:
        """In the order that they are asked."""
        evasion = Evade.model_construct(**dict(self.evades)) if self.evades else None
        return tuple(filter(None, (*self.rules, self.policy, evasion)))


class SearcherSettings(Settings):
    """Something that looks for targets."""

    sensor: AnySensor
    """What it sees with."""
    policy: AnyPolicy
    """How it decides where to go. A plain list stands for waypoints."""
    rules: Rules = ()
    """Policies that are asked first, in order. They come after `refuel`, and before `standby`,
    `pursue` and `obey`, unless those are listed too."""
    start: Places | None = None
    """A place, or weights over ports. Needed unless `speed` is `any`."""
    speed: SearcherSpeed | None = None
    """Cells a step, or `any` to jump anywhere. With none, it makes one move a step."""
    moves: Moves = 8
    """Whether it moves to 8 neighbours or to 4."""
    flies: bool = False
    """Whether it crosses land."""
    avoids: Listed[Hazard] = ()
    """Areas that this searcher alone treats as hazards: its own cost field."""
    keeps_out: Listed[Shape] = ()
    """Areas that it may not enter at all, such as territorial waters. It can see into them."""
    endurance: Span | None = None
    """The most steps that it can spend away from base. It turns back in time."""
    refuel: Steps = 0
    """Steps in base, without looking, that restore its endurance."""
    base: Place | None = None
    """Where it refuels. By default, where it starts."""
    standby: bool = False
    """Whether it stays at its start until a node's alert reaches it."""
    intercepts: bool | None = None
    """With `stop_on: intercept`: whether it can stop a target. By default, unless it flies."""
    intercept_range: Length = 1.0
    """How near it has to come to stop something that it sees. Real units need it given."""
    pursues: bool | None = None
    """Whether it leaves its policy to go after a contact. By default, if that policy reacts."""
    believes: Named[Overlay] = Field(default_factory=dict)
    """For any target, keys laid over its `pattern` to give what this searcher assumes."""
    expects_decoys: Decoys = 0
    """How many decoys it supposes each target to have."""
    biases: Biases = Field(default_factory=dict)
    """How its judgement departs from the Bayesian one, by the name of each bias."""
    updaters: Updaters = ()
    """Components of your own that change how it updates its beliefs."""
    pattern: AnyMotion | None = None
    """Its habits, as targets know them. It needn't keep to them. By default, a walk anywhere."""

    @property
    def policies(self) -> tuple[Policy, ...]:
        """Those that it was given, in the order that they are asked."""
        return *self.rules, self.policy


class CommandSettings(Link):
    """A node that passes on what it hears, keeps a picture, and may alert and task its members."""

    members: tuple[Name, ...]
    """The agents of one side, and other nodes, that it has a link to."""
    at: Place | None = None
    """Where it is, on water or land. Needed for a `range` or a `sensor`."""
    tasking: AnyTasker = cast(Tasker, "none")
    """`none` only relays. `joint` chooses its searchers' moves.
    `sector` and `destination` share out the search. It may be a tasker of your own."""
    picture: Literal["members", "own"] = "members"
    """Whether joint tasking uses each member's assumptions and biases, or the node's own."""
    sectors: Named[Shape] = Field(default_factory=dict)
    """For tasking by sector: each member's. With none, the node draws them from its picture."""
    patience: Steps = by_default(5, "1 h")
    """For how long a member keeps to its last order, before it uses its own judgement."""
    alert_at: Annotated[float, Field(gt=0, le=1), NUMERIC] | None = None
    """It raises an alert once one destination is this likely, or it believes a contact."""
    sensor: AnySensor | None = None
    """On the targets' side: what it sees searchers with, as a lookout."""
    believes: Named[Overlay] = Field(default_factory=dict)
    """For any agent of the other side, keys laid over its `pattern`: what this node assumes."""
    expects_decoys: Decoys = 0
    """How many decoys it supposes each target to have."""
    biases: Biases = Field(default_factory=dict)
    """How its judgement departs from the Bayesian one, by the name of each bias."""
    updaters: Updaters = ()
    """Components of your own that change how it updates its beliefs."""
