"""The keys of a scenario file."""

from typing import Annotated, Literal, cast

from pydantic import Field

from mtd_abm.behaviours.engagement import EngagementRule
from mtd_abm.command import Link
from mtd_abm.core.settings import (
    NUMERIC,
    Length,
    Moment,
    Name,
    Named,
    Probability,
    Settings,
    Span,
    Steps,
    Text,
    by_default,
    known_version,
)
from mtd_abm.environment.settings import WorldSettings
from mtd_abm.scenario.agent_settings import (
    CommandSettings,
    Encounter,
    SearcherSettings,
    TargetSettings,
)
from mtd_abm.scenario.flown import FlownSettings
from mtd_abm.scenario.kinds import AnyEngagement, AnyEvent, Metrics
from mtd_abm.sensing import ReportSettings

FORMAT_VERSION = 1


class LinkSettings(Link):
    """Links between peers."""

    between: Annotated[tuple[Name, ...], Field(min_length=2, max_length=50)]
    """Agents of one side. Each is linked to each of the others."""


class CampaignSettings(Settings):
    """Repeated encounters, between which each side learns from what it observed."""

    encounters: Encounter
    """How many. Figures and records are of the last, unless they say otherwise."""
    forgetting: Probability = 0.1
    """The share of what has been learned that fades with each encounter."""
    prior_weight: Annotated[float, Field(ge=1e-6, le=1e9), NUMERIC] = 2.0
    """How many encounters an agent's own assumptions count for. They never fade."""
    debrief: bool = False
    """Whether the searchers' side finds out afterwards where a target arrived."""
    spread: Length = by_default(2.0, "5 nmi", "length")
    """How far a searcher is expected to stray from where it was once seen."""


class ScenarioSettings(Settings):
    """A search: the map, who is on it, and what each of them knows."""

    version: Annotated[Literal[1], known_version(FORMAT_VERSION)] = 1
    """The version of the file format."""
    description: Text = ""
    """A line for people."""
    steps: Span
    """The longest that an episode lasts."""
    step: str | None = None
    """How long a step is, such as `10 min`. With `world.cell`, it gives real units."""
    begins: Moment | None = None
    """The date and time of step 0, in UTC unless it has an offset. Data and exports go by it."""
    stop_on: AnyEngagement = cast(EngagementRule, "detection")
    """An alarm is verified at once (`detection`), ends it all (`alarm`), or is a mere contact
    (`intercept`). It may be an engagement rule of your own."""
    world: WorldSettings
    """The map."""
    targets: Annotated[dict[Name, TargetSettings], Field(min_length=1)]
    """The targets, by name."""
    searchers: Named[SearcherSettings] = Field(default_factory=dict)
    """The searchers, by name."""
    commands: Named[CommandSettings] = Field(default_factory=dict)
    """The command nodes, by name."""
    links: Named[LinkSettings] = Field(default_factory=dict)
    """Links between peers, by name."""
    memory: Steps | None = None
    """Evidence that arrives more than this many steps late is dropped. By default, none is."""
    reports: Named[ReportSettings] = Field(default_factory=dict)
    """Intelligence reports, by name."""
    events: Named[AnyEvent] = Field(default_factory=dict)
    """Changes during an episode, at a time or when something happens, by name."""
    metrics: Metrics = Field(default_factory=dict)
    """More figures, from components of your own: a list, or by the name of each figure."""
    flown: Named[FlownSettings] = Field(default_factory=dict)
    """Searches made before the start that found nothing, by name. Everyone knows of them."""
    campaign: CampaignSettings | None = None
    """Makes each episode the last of several encounters."""
