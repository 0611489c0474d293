"""From valid keys to the things that episodes share: dynamics, helms, optics and networks.

This is also where keys are checked against the map and against each other.
"""

import dataclasses
from collections.abc import Iterator
from typing import Any

from mtd_abm.behaviours.platform import Platform
from mtd_abm.core import limits
from mtd_abm.core.errors import InputError, Key, under
from mtd_abm.core.files import Folder
from mtd_abm.core.parts import Part
from mtd_abm.core.validation import validating
from mtd_abm.environment.grid import World
from mtd_abm.environment.kinematics import Kinematics
from mtd_abm.environment.places import cell_at
from mtd_abm.estimation import Assumptions
from mtd_abm.estimation.fallbacks import knowing_nothing
from mtd_abm.motion import Dynamics, Ensemble, Motion
from mtd_abm.planning.deadline import Responder
from mtd_abm.scenario.agent_settings import CommandSettings, SearcherSettings, TargetSettings
from mtd_abm.scenario.agent_specs import CommandSpec, SearcherSpec, TargetSpec
from mtd_abm.scenario.assumptions import AssumptionBuilder
from mtd_abm.scenario.flown import Flown
from mtd_abm.scenario.report_specs import ReportSpec, report_spec
from mtd_abm.scenario.settings import ScenarioSettings
from mtd_abm.scenario.unit_checks import check_agents
from mtd_abm.scenario.wiring import wire
from mtd_abm.sensing import Disc, Sensor, SensorFootprint

_PASS = 4


class CompiledScenario:
    def __init__(self, settings: ScenarioSettings, world: World, folder: Folder) -> None:
        self._settings, self._world = settings, world
        self._builder = AssumptionBuilder(world, folder)
        self._check_names()
        if world.geo:
            check_agents(settings)
        self.network, self.targets_network, self.targets_side = wire(settings)
        self.flown: Flown | None = None
        if settings.flown:
            patterns = []
            for name, target in settings.targets.items():
                with under("targets", name, "pattern"):
                    patterns.append(AssumptionBuilder(world, folder).dynamics(target.pattern))
            with under("flown"):
                self.flown = self._builder.flown = Flown(settings.flown, tuple(patterns), world)
        for section in ("targets", "searchers"):
            for name, agent in getattr(settings, section).items():
                with under(section, name, "pattern"):
                    if agent.pattern is not None:
                        self._builder.dynamics(
                            agent.pattern,
                            None,
                            getattr(agent, "flies", False),
                            section == "targets",
                        )

        self.targets: dict[str, TargetSpec] = {}
        for name, target in settings.targets.items():
            with under("targets", name):
                self.targets[name] = self._target(name, target)
        self.searchers: dict[str, SearcherSpec] = {}
        for name, searcher in settings.searchers.items():
            with under("searchers", name):
                self.searchers[name] = self._searcher(name, searcher)
        self.searchers = {name: self._with_responders(name) for name in self.searchers}
        self.commands: dict[str, CommandSpec] = {}
        for name, node in settings.commands.items():
            with under("commands", name):
                self.commands[name] = self._command(name, node)
        self.reports: dict[str, ReportSpec] = {}
        for name, report in settings.reports.items():
            with under("reports", name):
                self.reports[name] = report_spec(
                    report, settings, world, self.targets, self.targets_side
                )
        self._builder.count(self._size_of_beliefs(), "too many beliefs of this size")
        if settings.stop_on != "intercept":  # a pass carries several times the tracks of a belief
            tracks = (it.actual for it in self.targets.values() if isinstance(it.actual, Ensemble))
            self._builder.count(_PASS * sum(it.nbytes for it in tracks), "too many turns to follow")

    def _size_of_beliefs(self) -> int:
        """Each keeps a number a state, for a few steps and for all that late news may revise."""
        thinking = [it for it in self.searchers.values() if it.settings.policy.reacts is not False]
        specs: list[Any] = [*thinking, *self.commands.values(), *self.targets.values()]
        states = sum(len(it.assumed) for spec in specs for it in spec.assumptions_about.values())
        delay = max(self.network.longest_delay, self.targets_network.longest_delay)
        return 8 * states * min(delay + 3, self._settings.steps + 1)

    @property
    def parts(self) -> list[Part]:
        sections = self._settings.targets, self._settings.searchers, self._settings.commands
        return [
            *(motion for motion, _ in self._builder.motions),
            *(agent.sensor for section in sections for agent in section.values() if agent.sensor),
            *(spec.settings.policy for spec in self.searchers.values()),
            *(bias for judgement in self._builder.judgements for bias in judgement.biases),
        ]

    @property
    def reacts(self) -> bool:
        """Whether what is seen or heard can change what the searchers' side does."""
        alerts = any(node.alert_at for node in self._settings.commands.values())
        return alerts or any(it.policy.reacts for it in self._settings.searchers.values())

    @property
    def motions(self) -> list[tuple[Motion, Dynamics]]:
        """Each distinct one, true or assumed."""
        return self._builder.motions

    def motion_of(self, dynamics: Dynamics) -> Motion:
        return next(motion for motion, built in self._builder.motions if built is dynamics)

    def _target(self, name: str, target: TargetSettings) -> TargetSpec:
        settings, built = self._settings, self._builder.dynamics
        with validating("actual"):
            schedule = {1: built(target.pattern, target.actual)}
        last = settings.campaign.encounters if settings.campaign else 1
        for number, change in enumerate(target.later):
            with validating("later", number, "actual"):
                changed = built(target.pattern, change.actual)
            if any(change.encounter == it.encounter for it in target.later[:number]):
                raise InputError("is listed twice", "later", number, "encounter")
            if change.encounter <= last:
                schedule[change.encounter] = changed
        if target.evades and not all(self.motion_of(it).steers for it in schedule.values()):
            raise InputError("a target that drifts or follows a recorded track can't", "evades")
        decoys = {}
        for decoy, overlay in target.decoys.items():
            with validating("decoys", decoy):
                decoys[decoy] = built(target.pattern, overlay)
        if decoys and settings.stop_on != "intercept":
            problem = f"with 'stop_on: {settings.stop_on}' no alarm is left to be inspected"
            raise InputError(f"{problem}; decoys need 'stop_on: intercept'", "decoys")
        informed = name in self.targets_network.graph or any(
            it.to == name for it in settings.reports.values()
        )
        thinks = informed or target.sensor or target.evades or target.believes or target.biases
        footprint = None
        if target.sensor:
            footprint = self._footprint(target.sensor, target.pattern.mean_speed(self._world))
        assumptions_about = self._about_searchers(target) if thinks else {}
        return TargetSpec(
            target, built(target.pattern), schedule, decoys, footprint, assumptions_about
        )

    def _searcher(self, name: str, searcher: SearcherSettings) -> SearcherSpec:
        with under("avoids"):
            world = (self._world.aloft if searcher.flies else self._world).with_hazards(
                searcher.avoids
            )
        start = searcher.start
        if start is None:
            if searcher.speed != "any":
                raise InputError("missing; only a searcher with 'speed: any' needs none", "start")
            start = world.cell(int(self._world.water.argmax()))
        with under("start"):
            starts = world.options(start)
        unbarred = world
        if searcher.keeps_out:
            with under("keeps_out"):
                world = world.keeping_out_of(
                    searcher.keeps_out, [it.cell for it in starts], searcher.speed == "any"
                )
        self._builder.count_map(world)
        kinematics = Kinematics.make(world, searcher.speed, searcher.moves)
        with under("policy"):
            searcher.policy.check(name, kinematics, [option.cell for option in starts])
        if searcher.flies and searcher.sensor.blocked_by_land:
            raise InputError(
                "a searcher that flies looks over the land", "sensor", "blocked_by_land"
            )
        footprint = self._footprint(
            searcher.sensor, None if searcher.speed == "any" else searcher.speed
        )
        assumptions_about = self._about_targets(searcher)
        assumed = tuple(assumptions.assumed for assumptions in assumptions_about.values())
        platform = dataclasses.replace(self._platform(name, searcher, world), assumed=assumed)
        spec = SearcherSpec(searcher, kinematics, footprint, starts, platform, assumptions_about)
        if searcher.endurance is not None and searcher.speed == "any":
            raise InputError("a searcher with 'speed: any' has no way home to measure", "endurance")
        with under("base"):
            if searcher.base is not None and not world.water[unbarred.locate(searcher.base)]:
                raise InputError("is in an area that it keeps out of, or is cut off by one")
        for place, point, _ in starts:
            with under("base"):
                if fuel := spec.full_tank(point):
                    kinematics.check_route(cell_at(point), cell_at(fuel.base))
                    if not fuel.gets_home(point, kinematics, fuel.left):
                        raise InputError(f"is further from {place} than its endurance allows")
        return spec

    def _footprint(self, sensor: Sensor, speed: float | None) -> SensorFootprint:
        with under("sensor"):
            return SensorFootprint(sensor.carried_at(speed), self._world)

    def _platform(self, name: str, searcher: SearcherSettings, world: World) -> Platform:
        nodes = self._settings.commands.items()
        if searcher.standby and not any(
            it.alert_at and self.network.reaches(node, name) for node, it in nodes
        ):
            raise InputError("no node that has an 'alert_at' is linked to it", "standby")
        if self._settings.stop_on != "intercept":
            return Platform(standby=searcher.standby)
        intercepts = not searcher.flies if searcher.intercepts is None else searcher.intercepts
        # Nothing is stopped across land, or across the border of an area that it keeps out of.
        reach = Disc.model_construct(range=searcher.intercept_range, blocked_by_land=True)
        reacts = searcher.policy.reacts is not False or searcher.standby
        pursues = reacts if searcher.pursues is None else searcher.pursues
        return Platform(
            SensorFootprint(reach, world) if intercepts else None, pursues, searcher.standby
        )

    def _with_responders(self, name: str) -> SearcherSpec:
        """A spotter's deadline is known only if every boat that it can call waits in one place."""
        spotter = self.searchers[name]
        if self._settings.stop_on != "intercept" or spotter.platform.intercept_zone:
            return spotter
        boats = [
            (spec, lag)
            for lag, hearers in self.network.hearers(name).items()
            for spec in map(self.searchers.get, hearers)
            if spec and spec.platform.intercept_zone and spec.platform.pursues
        ]
        if not all(
            spec.platform.standby or spec.settings.policy.name == "hold" for spec, _ in boats
        ):
            return spotter
        responders = tuple(
            Responder(spec.kinematics, it.cell, lag) for spec, lag in boats for it in spec.starts
        )
        return dataclasses.replace(
            spotter, platform=dataclasses.replace(spotter.platform, responders=responders)
        )

    def _command(self, name: str, node: CommandSettings) -> CommandSpec:
        with under("at"):
            cell = None if node.at is None else self._world.aloft.point_of(node.at)
        for member, sector in node.sectors.items():
            with under("sectors", member):
                sector.covers(self._world.size)
        theirs = name in self.targets_side
        assumptions_about = self._about_searchers(node) if theirs else self._about_targets(node)
        if node.tasking == "destination":
            members = [self.targets[it].actual for it in node.members if it in self.targets]
            for motions in [[it] for it in members] or [
                [it.assumed for it in assumptions_about.values()]
            ]:
                if not any(any(dynamics.destinations) for dynamics in motions):
                    raise InputError("needs targets that have destinations", "tasking")
        return CommandSpec(
            node,
            cell,
            self._footprint(node.sensor, None) if node.sensor else None,
            assumptions_about,
        )

    def _about_targets(self, holder: SearcherSettings | CommandSettings) -> dict[str, Assumptions]:
        patterns = {name: it.pattern for name, it in self._settings.targets.items()}
        return self._builder.of(holder, patterns, "target")

    def _about_searchers(self, holder: TargetSettings | CommandSettings) -> dict[str, Assumptions]:
        usual = knowing_nothing(self._world, on_tracks=self._world.geo is not None)
        patterns = {name: it.pattern or usual for name, it in self._settings.searchers.items()}
        flying = [name for name, it in self._settings.searchers.items() if it.flies]
        return self._builder.of(holder, patterns, "searcher", flying)

    def _check_names(self) -> None:
        sections: dict[str | int, str | int] = {}
        for key in self._named():
            if key[-1] in sections:
                raise InputError(f"this name is already used in {sections[key[-1]]}", *key)
            sections[key[-1]] = key[-2]
            if len(sections) > limits.AGENTS:
                problem = f"more than the limit of {limits.AGENTS:,} agents and reports"
                raise InputError(problem, key[0])

    def _named(self) -> Iterator[Key]:
        for section in ("targets", "searchers", "commands", "links", "reports"):
            yield from ((section, name) for name in getattr(self._settings, section))
        for name, target in self._settings.targets.items():
            yield from (("targets", name, "decoys", decoy) for decoy in target.decoys)
