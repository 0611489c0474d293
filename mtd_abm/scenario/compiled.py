"""From valid keys to the things that episodes share: dynamics, agents and networks.

This is also where keys are checked against the map and against each other.
"""

import dataclasses
import itertools
from collections.abc import Iterator
from typing import Any

from mtd_abm.behaviours import Obey, Pursue, Refuel, Standby
from mtd_abm.behaviours.platform import Opponent, Platform
from mtd_abm.command.tasking import Team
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
from mtd_abm.scenario.report_specs import report_spec
from mtd_abm.scenario.settings import ScenarioSettings
from mtd_abm.scenario.unit_checks import check_agents
from mtd_abm.scenario.wiring import wire
from mtd_abm.sensing import CellSensor, Disc, Sensor, SensorFootprint
from mtd_abm.sensing.sources import ReportSpec

_PASS = 4


class CompiledScenario:
    def __init__(
        self,
        settings: ScenarioSettings,
        world: World,
        folder: Folder,
        original: "CompiledScenario | None" = None,
    ) -> None:
        """One that an event made keeps the motions of its `original`, and their map."""
        self._settings, self._world = settings, world
        self._builder: AssumptionBuilder = (
            original._builder.branch() if original else AssumptionBuilder(world, folder)
        )
        self._gives_contacts = settings.stop_on.gives_contacts
        self._check_names()
        if world.geo:
            check_agents(settings)
        self.network, self.targets_network, self.targets_side = wire(settings)
        self.flown: Flown | None = original.flown if original else None
        if settings.flown and not original:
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
        self._introduce_opponents()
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
        if not self._gives_contacts:  # a pass carries several times the tracks of a belief
            tracks = (
                spec.actual for spec in self.targets.values() if isinstance(spec.actual, Ensemble)
            )
            self._builder.count(
                _PASS * sum(ensemble.nbytes for ensemble in tracks), "too many turns to follow"
            )

    def _size_of_beliefs(self) -> int:
        """Each keeps a number a state, for a few steps and for all that late news may revise."""
        thinking = [spec for spec in self.searchers.values() if spec.platform.reacts]
        specs: list[Any] = [*thinking, *self.commands.values(), *self.targets.values()]
        states = sum(
            len(assumptions.assumed)
            for spec in specs
            for assumptions in spec.assumptions_about.values()
        )
        delay = max(self.network.longest_delay, self.targets_network.longest_delay)
        return 8 * states * min(delay + 3, self._settings.steps + 1)

    @property
    def parts(self) -> list[Part]:
        settings = self._settings
        agents = [
            *settings.targets.values(),
            *settings.searchers.values(),
            *settings.commands.values(),
        ]
        links = [*settings.commands.values(), *settings.links.values()]
        return [
            settings.stop_on,
            *settings.events.values(),
            *settings.metrics.values(),
            *(motion for motion, _ in self._builder.motions),
            *(sensor for agent in agents if (sensor := getattr(agent, "sensor", None))),
            *(policy for agent in agents for policy in getattr(agent, "policies", ())),
            *(updater for judgement in self._builder.judgements for updater in judgement.updaters),
            *(node.tasking for node in settings.commands.values()),
            *(effect for link in links for effect in link.effects),
            *(report.says for report in settings.reports.values()),
        ]

    @property
    def agents(self) -> list[str]:
        decoys = (decoy for target in self.targets.values() for decoy in target.decoys)
        return [*self.targets, *decoys, *self.searchers, *self.commands]

    def spec_of(self, name: str) -> TargetSpec | SearcherSpec | CommandSpec:
        return self.targets.get(name) or self.searchers.get(name) or self.commands[name]

    @property
    def reacts(self) -> bool:
        """Whether what is seen or heard can change what the searchers' side does."""
        nodes = self._settings.commands.values()
        directs = any(node.alert_at or node.tasking.moves_any_member for node in nodes)
        policies = (
            policy for searcher in self._settings.searchers.values() for policy in searcher.policies
        )
        return directs or any(policy.reacts for policy in policies)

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
            if any(change.encounter == earlier.encounter for earlier in target.later[:number]):
                raise InputError("is listed twice", "later", number, "encounter")
            if change.encounter <= last:
                schedule[change.encounter] = changed
        if target.evades and not all(
            self.motion_of(dynamics).steers for dynamics in schedule.values()
        ):
            raise InputError("a target that drifts or follows a recorded track can't", "evades")
        decoys = {}
        for decoy, overlay in target.decoys.items():
            with validating("decoys", decoy):
                decoys[decoy] = built(target.pattern, overlay)
        if decoys and not self._gives_contacts:
            problem = f"with 'stop_on: {settings.stop_on.name}' no alarm is left to be inspected"
            raise InputError(f"{problem}; decoys need 'stop_on: intercept'", "decoys")
        informed = name in self.targets_network.graph or any(
            report.to == name for report in settings.reports.values()
        )
        informed |= any(
            (event.report or {}).get("to") == name for event in settings.events.values()
        )
        policies = target.policies
        thinks = any(
            (informed, target.sensor, policies, target.believes, target.biases, target.updaters)
        )
        kinematics = Kinematics(self._world)
        for policy in policies:
            with under("policy" if policy is target.policy else "rules"):
                policy.check(name, kinematics, [])
        footprint = None
        if target.sensor:
            footprint = self._footprint(target.sensor, target.pattern.mean_speed(self._world))
        assumptions_about = self._about_searchers(target) if thinks else {}
        return TargetSpec(
            target,
            built(target.pattern),
            schedule,
            decoys,
            footprint,
            assumptions_about,
            policies,
            Platform(rules=policies[:-1], may_speed=True),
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
                    searcher.keeps_out, [option.cell for option in starts], searcher.speed == "any"
                )
        self._builder.count_map(world)
        kinematics = Kinematics.make(world, searcher.speed, searcher.moves)
        for policy in searcher.policies:
            with under("policy" if policy is searcher.policy else "rules"):
                policy.check(name, kinematics, [option.cell for option in starts])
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
        nodes, given = self._settings.commands.items(), searcher.policies

        def has(kind: type) -> bool:
            return any(isinstance(policy, kind) for policy in given)

        standby = searcher.standby or has(Standby)
        if standby and not any(
            node.alert_at and self.network.reaches(source, name) for source, node in nodes
        ):
            raise InputError("no node that has an 'alert_at' is linked to it", "standby")
        reacts = any(policy.reacts is not False for policy in given)
        by_default = searcher.policy.reacts is not False or standby
        pursues = self._gives_contacts and (
            has(Pursue) or (by_default if searcher.pursues is None else searcher.pursues)
        )
        taskers = [node.tasking for _, node in nodes if name in node.members]
        wanted: dict[Any, bool] = {
            Refuel: searcher.endurance is not None,
            Standby: standby,
            Pursue: pursues,
            Obey: any(
                tasker.gives_orders and (reacts or tasker.moves_any_member) for tasker in taskers
            ),
        }
        first, *later = (
            [kind()] * (is_wanted and not has(kind)) for kind, is_wanted in wanted.items()
        )
        intercepts = not searcher.flies if searcher.intercepts is None else searcher.intercepts
        # Nothing is stopped across land, or across the border of an area that it keeps out of.
        reach = Disc.model_construct(range=searcher.intercept_range, blocked_by_land=True)
        return Platform(
            SensorFootprint(reach, world) if intercepts and self._gives_contacts else None,
            (*first, *searcher.rules, *itertools.chain(*later)),
            reacts,
            all(policy.fixed() for policy in given)
            and not any(tasker.moves_any_member for tasker in taskers),
            pursues,
            standby,
        )

    def _introduce_opponents(self) -> None:
        ours = {
            name: Opponent(spec.settings.flies, spec.footprint)
            for name, spec in self.searchers.items()
        }
        blind = self.blind = SensorFootprint(CellSensor(pd=0), self._world)
        theirs = {
            name: Opponent(False, spec.footprint or blind) for name, spec in self.targets.items()
        }
        self.opponents = {"searchers": theirs, "targets": ours}
        """By the side that they are opponents of."""
        sides: list[tuple[dict[str, Any], dict[str, Opponent]]] = [
            (self.searchers, theirs),
            (self.targets, ours),
        ]
        for specs, opponents in sides:
            for name, spec in specs.items():
                specs[name] = dataclasses.replace(
                    spec, platform=dataclasses.replace(spec.platform, opponents=opponents)
                )

    def _with_responders(self, name: str) -> SearcherSpec:
        """A spotter's deadline is known only if every boat that it can call waits in one place."""
        spotter = self.searchers[name]
        if not self._gives_contacts or spotter.platform.intercept_zone:
            return spotter
        boats = [
            (spec, lag)
            for lag, hearers in self.network.hearers(name).items()
            for spec in map(self.searchers.get, hearers)
            if spec and spec.platform.intercept_zone and spec.platform.pursues
        ]
        if not all(spec.platform.standby or spec.settings.policy.stays for spec, _ in boats):
            return spotter
        responders = tuple(
            Responder(spec.kinematics, option.cell, lag)
            for spec, lag in boats
            for option in spec.starts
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
        motions = [
            [self.targets[member].actual] for member in node.members if member in self.targets
        ]
        tasked: dict[str, Any] = {**self._settings.searchers, **self._settings.targets}
        policies = {member: tasked[member].policies for member in node.members if member in tasked}
        assumed = [assumptions.assumed for assumptions in assumptions_about.values()]
        node.tasking.check(Team(theirs, policies, motions or [assumed]))
        return CommandSpec(
            node,
            cell,
            self._footprint(node.sensor, None) if node.sensor else None,
            assumptions_about,
        )

    def _about_targets(self, holder: SearcherSettings | CommandSettings) -> dict[str, Assumptions]:
        patterns = {name: target.pattern for name, target in self._settings.targets.items()}
        return self._builder.of(holder, patterns, "target")

    def _about_searchers(self, holder: TargetSettings | CommandSettings) -> dict[str, Assumptions]:
        usual = knowing_nothing(self._world, on_tracks=self._world.geo is not None)
        patterns = {
            name: searcher.pattern or usual for name, searcher in self._settings.searchers.items()
        }
        flying = [name for name, searcher in self._settings.searchers.items() if searcher.flies]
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
