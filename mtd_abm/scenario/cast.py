"""From valid keys to the things that episodes share: chains, helms, optics and the network.

This is also where keys are checked against the map and against each other.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from mtd_abm.comms import Network
from mtd_abm.core import limits
from mtd_abm.core.errors import InputError, under, unknown
from mtd_abm.core.files import Folder
from mtd_abm.core.parts import Part
from mtd_abm.motion import Chain, Motion
from mtd_abm.scenario.settings import (
    CommandSettings,
    ReportSettings,
    ScenarioSettings,
    SearcherSettings,
    laid_over,
)
from mtd_abm.scenario.source import validating
from mtd_abm.sensors import Optics
from mtd_abm.world.grid import Option, World
from mtd_abm.world.helm import Helm


class TargetRole(NamedTuple):
    pattern: Chain
    actual: Chain


@dataclass(frozen=True)
class SearcherRole:
    settings: SearcherSettings
    helm: Helm
    optics: Optics
    starts: list[Option]
    assumed: dict[str, Chain]


@dataclass(frozen=True)
class CommandRole:
    settings: CommandSettings
    assumed: dict[str, Chain]


class Cast:
    def __init__(self, settings: ScenarioSettings, world: World, folder: Folder) -> None:
        self._settings, self._world, self._folder = settings, world, folder
        self.chains: list[tuple[Motion, Chain]] = []
        """Each distinct motion, true or assumed, and its chain."""
        self._check_names()

        self.targets: dict[str, TargetRole] = {}
        for name, target in settings.targets.items():
            with under("targets", name, "pattern"):
                pattern = self._chain(target.pattern)
            with validating("targets", name, "actual"):
                actual = self._chain(laid_over(target.pattern, target.actual, folder))
            self.targets[name] = TargetRole(pattern, actual)

        self.searchers: dict[str, SearcherRole] = {}
        for name, searcher in settings.searchers.items():
            with under("searchers", name):
                self.searchers[name] = self._searcher(name, searcher)

        self.commands: dict[str, CommandRole] = {}
        for name, node in settings.commands.items():
            with under("commands", name):
                self._check_members(name, node)
                self.commands[name] = CommandRole(node, self._assumed(node.believes))
        self.network = Network(
            (name, member, node.delay)
            for name, node in settings.commands.items()
            for member in node.members
        )

        for name, report in settings.reports.items():
            with under("reports", name):
                self._check_report(report)

    @property
    def parts(self) -> list[Part]:
        searchers = self._settings.searchers.values()
        sensors, policies = [it.sensor for it in searchers], [it.policy for it in searchers]
        return [*(motion for motion, _ in self.chains), *sensors, *policies]

    def motion_of(self, chain: Chain) -> Motion:
        return next(motion for motion, built in self.chains if built is chain)

    def _chain(self, motion: Motion) -> Chain:
        for known, chain in self.chains:
            if known is motion or (type(known) is type(motion) and _same_values(known, motion)):
                return chain
        self.chains.append((motion, motion.chain(self._world)))
        return self.chains[-1][1]

    def _assumed(self, believes: Mapping[str, Mapping[str, Any]]) -> dict[str, Chain]:
        assumed = {name: role.pattern for name, role in self.targets.items()}
        for name, overlay in believes.items():
            with validating("believes", name):
                if name not in assumed:
                    raise InputError(unknown("target", name, assumed))
                pattern = self._settings.targets[name].pattern
                assumed[name] = self._chain(laid_over(pattern, overlay, self._folder))
        return assumed

    def _searcher(self, name: str, searcher: SearcherSettings) -> SearcherRole:
        with under("avoids"):
            world = self._world.with_hazards(searcher.avoids)
        start = searcher.start
        if start is None:
            if searcher.speed != "any":
                raise InputError("missing; only a searcher with 'speed: any' needs none", "start")
            start = world.cell(int(world.water.argmax()))
        with under("start"):
            starts = world.options(start)
        helm = Helm.make(world, searcher.speed, searcher.moves)
        with under("policy"):
            searcher.policy.check(name, helm, [option.cell for option in starts])
        optics = Optics(searcher.sensor, world)
        return SearcherRole(searcher, helm, optics, starts, self._assumed(searcher.believes))

    def _check_names(self) -> None:
        sections: dict[str, str] = {}
        for section in ("targets", "searchers", "commands", "reports"):
            for name in getattr(self._settings, section):
                if name in sections:
                    raise InputError(
                        f"this name is already used in {sections[name]}", section, name
                    )
                sections[name] = section
                if len(sections) > limits.AGENTS:
                    problem = f"more than the limit of {limits.AGENTS:,} agents and reports"
                    raise InputError(problem, section)

    def _check_members(self, name: str, node: CommandSettings) -> None:
        linkable = [other for other in self._listeners() if other != name]
        for number, member in enumerate(node.members):
            with under("members", number):
                if member not in linkable:
                    raise InputError(unknown("searcher or other command node", member, linkable))
                if member in node.members[:number]:
                    raise InputError(f"'{member}' is listed twice")
                if node.tasking == "joint" and (rival := self._tasker_of(member)):
                    raise InputError(f"'{member}' is already tasked by '{rival}'")
        if node.tasking == "joint" and node.delay:
            raise InputError("joint tasking needs links with no delay", "delay")

    def _tasker_of(self, member: str) -> str | None:
        for name, role in self.commands.items():
            tasks = role.settings.tasking == "joint" and member in role.settings.members
            if tasks and member in self.searchers:
                return name
        return None

    def _check_report(self, report: ReportSettings) -> None:
        if report.to not in self._listeners():
            raise InputError(
                unknown("searcher or command node", report.to, self._listeners()), "to"
            )
        if report.about not in self.targets:
            raise InputError(unknown("target", report.about, self.targets), "about")
        if not any(self.targets[report.about].pattern.destinations):
            raise InputError(f"the pattern of '{report.about}' has no destination", "about")
        if report.claim is not None:
            with under("claim"):
                self._world.locate(report.claim)

    def _listeners(self) -> list[str]:
        return [*self._settings.searchers, *self._settings.commands]


def _same_values(one: Motion, other: Motion) -> bool:
    try:
        return dict(one) == dict(other)
    except ValueError:  # a plug-in's parameter may be an array
        return False
