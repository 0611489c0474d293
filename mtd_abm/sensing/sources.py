"""Sources of intelligence: each makes a report from the truth, and says how likely it is."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, NamedTuple, Protocol, cast

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
from pydantic import Field, ValidationInfo, field_validator

from mtd_abm.core.arrays import Floats
from mtd_abm.core.errors import InputError, PartError
from mtd_abm.core.parts import Part, one_of
from mtd_abm.core.settings import Distance, Duration, Name, Probability, Settings, Step, Steps
from mtd_abm.environment.grid import World
from mtd_abm.environment.places import Place, Point
from mtd_abm.motion import Dynamics, Mass
from mtd_abm.sensing.reports import Report

COUNTLESS = 10**9


class VesselState(NamedTuple):
    """What a report is about. For `observe` it is the truth; for `likelihood`, arrays of guesses.

    Attributes:
        x: Where it is, in cells to the east.
        y: And to the north.
        destination: The port that it is bound for, or None.
        in_port: Whether it is still waiting to leave.
        step: The step at whose end this holds.
        receiver: Where the agent that gets the report is, if it has a place.
        world: The map.
    """

    x: Any
    y: Any
    destination: Any
    in_port: Any
    step: int
    receiver: Point | None
    world: World


class Subject(NamedTuple):
    """What is known of a report's subject before any episode."""

    world: World
    pattern: Dynamics | None
    """None for a searcher."""
    actual: Dynamics | None


class Witness(Protocol):
    """The truth about a subject. It is a distribution, which in a whole episode has one member."""

    world: World
    rng: Generator

    def state(self) -> VesselState | None:
        """In a whole episode. None once it has gone."""

    def choose(self, chances: Floats) -> int:
        """A draw whose outcomes exact evaluation can list."""

    def modes(self) -> tuple[tuple[str | None, ...], Floats]: ...

    def whereabouts(self) -> tuple[Floats, Floats]: ...

    def departures(self) -> tuple[Floats, Floats]: ...

    def condition(self, reweighing: Callable[[Dynamics, Mass], Dynamics | None]) -> None:
        """Have the distribution follow what was drawn."""


class Source(Part):
    """A kind of intelligence report. A subclass gives `observe` and `likelihood`."""

    kind: ClassVar[str] = "source"
    takes: ClassVar[frozenset[str]] = frozenset({"trust", "age"})
    """Which of a report's optional keys mean something to it."""

    def observe(self, vessel: VesselState, rng: Generator) -> Any:
        """What the source claims, as plain data such as a number; or None for no report.

        Args:
            vessel: The truth.
            rng: Take all chance from this.
        """
        raise PartError(f"{self.title()} doesn't define: observe")

    def likelihood(self, claim: Any, vessel: VesselState) -> ArrayLike:
        """How likely the receiver takes the claim to be, for each guess. Only ratios matter.

        Args:
            claim: What `observe` returned.
            vessel: Arrays of the guesses' places and destinations.
        """
        raise PartError(f"{self.title()} doesn't define: likelihood")

    def if_gone(self, claim: Any) -> float:
        """The same likelihood, had the subject arrived. No report is made of one that has."""
        return 0.0

    def why_sampled(self) -> str | None:
        return f"{self.title()} looks at the truth"

    def read_claim(self, claim: Place | None) -> Place | None:
        """A planted claim, as the scenario is read."""
        return claim

    def prepare(self, settings: "ReportSettings", subject: Subject) -> "ReportSpec":
        """Check one report against the scenario, before anything runs."""
        return ReportSpec(settings, (), COUNTLESS)

    def consulted_in(self, settings: "ReportSettings") -> int:
        """The step at whose beginning it looks at the truth."""
        return int(settings.step - settings.age)

    def report(self, name: str, spec: "ReportSpec", witness: Witness) -> Report | None:
        """Draw what it says."""
        vessel, settings = witness.state(), spec.settings
        if vessel is None or (claim := self.observe(vessel, witness.rng)) is None:
            return None
        return ObservedReport(
            vessel.step, name, settings.about, settings.step - 1, 1.0, claim, self, vessel.receiver
        )


@dataclass(frozen=True)
class ObservedReport(Report):
    """It is believed with the chance `trust`, and otherwise tells nothing."""

    origin: Source
    receiver: Point | None

    @property
    def dated(self) -> int:
        return self.step

    def weigh(self, dynamics: Dynamics, mass: Mass) -> None:
        ports = np.array(dynamics.destinations, object)[dynamics.modes[mass.states]]
        x, y = dynamics.positions(mass).T
        guesses = VesselState(
            x, y, ports, dynamics.in_port(mass), self.step, self.receiver, dynamics.world
        )
        factors = np.asarray(self.origin.likelihood(self.claim, guesses), float)
        if factors.shape not in ((), x.shape) or not np.all(np.isfinite(factors) & (factors >= 0)):
            raise PartError(
                f"the likelihood of {self.origin.title()} should be a number, 0 or more, for each "
                f"guess"
            )
        gone = self.origin.if_gone(self.claim)
        usual = ((mass.values * factors).sum() + gone * mass.gone.sum()) / (
            mass.total() or 1
        ) or 1.0
        mass.values *= self.trust * factors + (1 - self.trust) * usual
        mass.gone *= self.trust * gone + (1 - self.trust) * usual


class ReportSettings(Settings):
    """Word of where a target is bound, where it is, or when it leaves."""

    step: Step
    """It arrives in time for this step's decision."""
    to: Name
    """The agent that receives it."""
    about: Name
    """A target; or, for the position of one, a searcher."""
    says: Annotated[Source, *one_of(Source, briefly=True), Field(validate_default=True)] = cast(
        Source, "destination"
    )
    """Its kind of source: what it tells of."""
    accuracy: Probability = 1.0
    """The chance that it is right."""
    trust: Probability | None = None
    """The accuracy that it is credited with. By default, the true one."""
    claim: Place | None = None
    """A planted answer, whatever the truth: a port, a place or a step."""
    radius: Distance = 0.0
    """For a position: a right one is anywhere within this many cells of the truth."""
    age: Steps = 0
    """For a position, or a source of your own: how many steps old it is when it arrives."""
    tolerance: Duration | None = None
    """For a departure, with real units: how far out a right one may be. By default, 30 min."""

    @field_validator("claim")
    @classmethod
    def _read_claim(cls, claim: Place | None, info: ValidationInfo) -> Place | None:
        source: Source | None = info.data.get("says")
        return source.read_claim(claim) if source else claim

    def check_keys(self) -> None:
        for key in ("accuracy", "trust", "claim", "radius", "age", "tolerance"):
            if (
                key not in self.says.takes
                and getattr(self, key) != type(self).model_fields[key].default
            ):
                takers = (
                    name for name, source in Source.registered().items() if key in source.takes
                )
                raise InputError(f"only a report that 'says: {' or '.join(takers)}' has one", key)


class ReportSpec(NamedTuple):
    """One report, checked against the scenario."""

    settings: ReportSettings
    among: tuple[str, ...] | tuple[float, ...]
    """The ports or the steps of departure that a wrong report picks from, or its window."""
    answers: int
    """At most how many different things it can say."""
    tolerance: float | None = None
