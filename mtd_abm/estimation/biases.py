"""Ways that human judgement departs from Bayes' rule and from caring only for detection."""

from collections.abc import Collection, Sequence
from typing import Annotated, ClassVar

from pydantic import Field

from mtd_abm.core.errors import InputError, under, unknown
from mtd_abm.core.settings import NUMERIC, Name, Named, Probability, Steps, by_default
from mtd_abm.environment.grid import World
from mtd_abm.estimation.updaters import Kind, Revision, Updater
from mtd_abm.motion import Motion

Power = Annotated[float, Field(ge=0, le=10), NUMERIC]
Value = Annotated[float, Field(ge=0, le=1e9), NUMERIC]


class Bias(Updater):
    """One trait of judgement. Each method's default is neutral; override those that it bends."""

    kind: ClassVar[str] = "bias"

    def value(self, target: str, port: str | None) -> float:
        """A factor in the worth of stopping a target that is bound for a port."""
        return 1.0

    def utility(self, value: float) -> float:
        """How much a prize of this value is felt."""
        return value

    def dread(self, port: str | None) -> float:
        """A factor in that utility, for how much more it would hurt to lose it."""
        return 1.0

    def check(self, world: World, targets: Collection[str]) -> None:
        """Raise InputError, before anything runs, if the parameters don't fit the scenario."""

    @property
    def is_for_searchers(self) -> bool:
        """Whether it makes no sense on the targets' side."""
        return any(map(self.overrides, ("value", "utility", "dread", "alternative")))


class Weighting(Bias, name="weighting", reacts=False, random=False):
    """Give evidence too little weight (under 1) or too much (over 1)."""

    misses: Power = 1.0
    """The power of the likelihood of a step's looks that saw nothing."""
    contacts: Power = 1.0
    """The same, for a step with an unverified contact."""
    reports: Power = 1.0
    """The same, for an intelligence report."""

    def weight(self, evidence: Kind, confirms: bool) -> float:
        return float(getattr(self, evidence))


class Confirmation(Bias, name="confirmation", reacts=False, random=False):
    """Discount evidence that tells against the likeliest destination."""

    strength: Probability = 0.5
    """At 0 it is weighed in full, and at 1 it is ignored."""

    def weight(self, evidence: Kind, confirms: bool) -> float:
        return 1.0 if confirms else 1 - self.strength


class Values(Bias, name="values", reacts=False, random=False):
    """Care more for some ports, or some targets, than for others."""

    ports: Named[Value] = Field(default_factory=dict)
    """The worth of stopping a target that is bound for each. Any other counts 1."""
    targets: Named[Value] = Field(default_factory=dict)
    """The worth of stopping each. Any other counts 1."""

    def value(self, target: str, port: str | None) -> float:
        return self.targets.get(target, 1.0) * self.ports.get(port or "", 1.0)

    def check(self, world: World, targets: Collection[str]) -> None:
        for name in self.ports:
            with under("ports", name):
                world.locate(name)
        for name in self.targets:
            if name not in targets:
                raise InputError(unknown("target", name, targets), "targets", name)


class RiskAversion(Bias, name="risk_aversion", reacts=False, random=False):
    """Prefer a likely small prize to an unlikely large one. It acts on `values`."""

    strength: Annotated[float, Field(ge=-2, lt=1), NUMERIC] = 0.5
    """A value v is felt as v to the power 1 - strength. Under 0, it seeks risk."""

    def utility(self, value: float) -> float:
        return float(value ** (1 - self.strength))


class LossAversion(Bias, name="loss_aversion", reacts=False, random=False):
    """Feel an arrival at one's own ports as a loss, and elsewhere only as a gain forgone."""

    ports: Annotated[tuple[Name, ...], Field(min_length=1)]
    """The ports that it answers for."""
    factor: Annotated[float, Field(gt=0, le=1000), NUMERIC] = 2.0
    """How many times as much a loss counts as an equal gain."""

    def dread(self, port: str | None) -> float:
        return self.factor if port in self.ports else 1.0

    def check(self, world: World, targets: Collection[str]) -> None:
        for number, name in enumerate(self.ports):
            with under("ports", number):
                world.locate(name)


class Doubt(Bias, name="doubt", reacts=False, random=False):
    """Once the target should have been found, think of other ports, speeds and departures."""

    after: Annotated[float, Field(gt=0, le=1), NUMERIC] = 0.5
    """Doubt sets in when the looks so far had more than this chance. At 1 it never does."""
    ports: bool = True
    """Whether every port becomes as likely as the others."""
    speeds: Annotated[float, Field(ge=1, le=4), NUMERIC] = 1.5
    """The target may be this many times faster, or slower, than its pattern."""
    later: Steps = by_default(20, "3 h")
    """It may have left up to this long after its pattern's latest."""
    drops_reports: bool = True
    """Whether the reports held by then are no longer believed."""

    def revise(self, belief: Revision) -> None:
        if (
            self.after < 1
            and belief.basis in ("assumption", "pattern")
            and 1 - belief.unseen > self.after
        ):
            belief.restart(self.drops_reports)

    def alternative(self, pattern: Motion, world: World) -> Motion | None:
        motion = pattern.to_any_port(world) if self.ports else pattern
        return motion.leaving_later(self.later) if self.after < 1 else None

    def paces(self) -> Sequence[float]:
        return sorted({1 / self.speeds, 1.0, self.speeds})
