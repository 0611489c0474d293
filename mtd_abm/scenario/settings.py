"""The keys of a scenario file."""

from typing import Annotated, Literal

from pydantic import Field, ValidationInfo, field_validator

from mtd_abm.command import Link
from mtd_abm.core.errors import InputError
from mtd_abm.core.settings import (
    NUMERIC,
    Distance,
    Duration,
    Length,
    Moment,
    Name,
    Named,
    Probability,
    Settings,
    Span,
    Step,
    Steps,
    Text,
    by_default,
    known_version,
)
from mtd_abm.core.units import has_unit, instant_from
from mtd_abm.environment.places import Place
from mtd_abm.environment.settings import WorldSettings
from mtd_abm.scenario.agent_settings import (
    CommandSettings,
    Encounter,
    SearcherSettings,
    TargetSettings,
)
from mtd_abm.scenario.flown import FlownSettings

FORMAT_VERSION = 1


class LinkSettings(Link):
    """Links between peers."""

    between: Annotated[tuple[Name, ...], Field(min_length=2, max_length=50)]
    """Agents of one side. Each is linked to each of the others."""


class ReportSettings(Settings):
    """Word of where a target is bound, where it is, or when it leaves."""

    step: Step
    """It arrives in time for this step's decision."""
    to: Name
    """The agent that receives it."""
    about: Name
    """A target; or, for the position of one, a searcher."""
    says: Literal["destination", "position", "departure"] = "destination"
    """What it tells of."""
    accuracy: Probability = 1.0
    """The chance that it is right."""
    trust: Probability | None = None
    """The accuracy that it is credited with. By default, the true one."""
    claim: Place | None = None
    """A planted answer, whatever the truth: a port, a place or a step."""
    radius: Distance = 0.0
    """For a position: a right one is anywhere within this many cells of the truth."""
    age: Steps = 0
    """For a position: how many steps old it is when it arrives."""
    tolerance: Duration | None = None
    """For a departure, with real units: how far out a right one may be. By default, 30 min."""

    @field_validator("claim")
    @classmethod
    def _as_a_step(cls, claim: Place | None, info: ValidationInfo) -> Place | None:
        if info.data.get("says") != "departure" or not isinstance(claim, str):
            return claim
        return str(instant_from(claim if has_unit(claim) else _as_number(claim))).removesuffix(".0")


def _as_number(claim: str) -> float:
    try:
        return float(claim)
    except ValueError:
        raise InputError(
            f"should be the step, or the time, that it names, not {claim!r:.60}"
        ) from None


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
    stop_on: Literal["detection", "alarm", "intercept"] = "detection"
    """An alarm is verified at once (`detection`), ends it all (`alarm`), or is a mere contact."""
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
    flown: Named[FlownSettings] = Field(default_factory=dict)
    """Searches made before the start that found nothing, by name. Everyone knows of them."""
    campaign: CampaignSettings | None = None
    """Makes each episode the last of several encounters."""
