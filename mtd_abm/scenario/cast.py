"""From valid keys to the things that episodes share: dynamics, helms, optics and networks.

This is also where keys are checked against the map and against each other.
"""

import dataclasses
from collections.abc import Iterator
from typing import Any

from mtd_abm.behaviours.craft import Craft
from mtd_abm.core import limits
from mtd_abm.core.errors import InputError, Key, under
from mtd_abm.core.files import Folder
from mtd_abm.core.parts import Part
from mtd_abm.core.validation import validating
from mtd_abm.environment.grid import World
from mtd_abm.environment.helm import Helm
from mtd_abm.environment.places import cell_at
from mtd_abm.estimation import Premise
from mtd_abm.estimation.fallbacks import knowing_nothing
from mtd_abm.motion import Dynamics, Ensemble, Motion
from mtd_abm.planning.deadline import Responder
from mtd_abm.scenario.agent_settings import CommandSettings, SearcherSettings, TargetSettings
from mtd_abm.scenario.flown import Flown
from mtd_abm.scenario.premises import Premises
from mtd_abm.scenario.questions import Question, question_of
from mtd_abm.scenario.realism import check_agents
from mtd_abm.scenario.roles import CommandRole, SearcherRole, TargetRole
from mtd_abm.scenario.settings import ScenarioSettings
from mtd_abm.scenario.wiring import wire
from mtd_abm.sensing import Disc, Optics, Sensor

_PASS = 4


class Cast:
    def __init__(self, settings: ScenarioSettings, world: World, folder: Folder) -> None:
        self._settings, self._world = settings, world
        self._premises = Premises(world, folder)
        self._check_names()
        if world.geo:
            check_agents(settings)
        self.network, self.targets_network, self.targets_side = wire(settings)
        self.flown: Flown | None = None
        if settings.flown:
            patterns = []
            for name, target in settings.targets.items():
                with under("targets", name, "pattern"):
                    patterns.append(Premises(world, folder).dynamics(target.pattern))
            with under("flown"):
                self.flown = self._premises.flown = Flown(settings.flown, tuple(patterns), world)
        for section in ("targets", "searchers"):
            for name, agent in getattr(settings, section).items():
                with under(section, name, "pattern"):
                    if agent.pattern is not None:
                        self._premises.dynamics(
                            agent.pattern,
                            None,
                            getattr(agent, "flies", False),
                            section == "targets",
                        )

        self.targets: dict[str, TargetRole] = {}
        for name, target in settings.targets.items():
            with under("targets", name):
                self.targets[name] = self._target(name, target)
        self.searchers: dict[str, SearcherRole] = {}
        for name, searcher in settings.searchers.items():
            with under("searchers", name):
                self.searchers[name] = self._searcher(name, searcher)
        self.searchers = {name: self._with_responders(name) for name in self.searchers}
        self.commands: dict[str, CommandRole] = {}
        for name, node in settings.commands.items():
            with under("commands", name):
                self.commands[name] = self._command(name, node)
        self.reports: dict[str, Question] = {}
        for name, report in settings.reports.items():
            with under("reports", name):
                self.reports[name] = question_of(
                    report, settings, world, self.targets, self.targets_side
                )
        self._premises.count(self._size_of_beliefs(), "too many beliefs of this size")
        if settings.stop_on != "intercept":  # a pass carries several times the tracks of a belief
            tracks = (it.actual for it in self.targets.values() if isinstance(it.actual, Ensemble))
            self._premises.count(
                _PASS * sum(it.nbytes for it in tracks), "too many turns to follow"
            )

    def _size_of_beliefs(self) -> int:
        """Each keeps a number a state, for a few steps and for all that late news may revise."""
        thinking = [it for it in self.searchers.values() if it.settings.policy.reacts is not False]
        roles: list[Any] = [*thinking, *self.commands.values(), *self.targets.values()]
        states = sum(len(it.assumed) for role in roles for it in role.premises.values())
        delay = max(self.network.longest_delay, self.targets_network.longest_delay)
        return 8 * states * min(delay + 3, self._settings.steps + 1)

    @property
    def parts(self) -> list[Part]:
        sections = self._settings.targets, self._settings.searchers, self._settings.commands
        return [
            *(motion for motion, _ in self._premises.motions),
            *(agent.sensor for section in sections for agent in section.values() if agent.sensor),
            *(role.settings.policy for role in self.searchers.values()),
            *(bias for judgement in self._premises.judgements for bias in judgement.biases),
        ]

    @property
    def reacts(self) -> bool:
        """Whether what is seen or heard can change what the searchers' side does."""
        alerts = any(node.alert_at for node in self._settings.commands.values())
        return alerts or any(it.policy.reacts for it in self._settings.searchers.values())

    @property
    def motions(self) -> list[tuple[Motion, Dynamics]]:
        """Each distinct one, true or assumed."""
        return self._premises.motions

    def motion_of(self, dynamics: Dynamics) -> Motion:
        return next(motion for motion, built in self._premises.motions if built is dynamics)

    def _target(self, name: str, target: TargetSettings) -> TargetRole:
        settings, built = self._settings, self._premises.dynamics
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
        optics = None
        if target.sensor:
            optics = self._optics(target.sensor, target.pattern.mean_speed(self._world))
        premises = self._about_searchers(target) if thinks else {}
        return TargetRole(target, built(target.pattern), schedule, decoys, optics, premises)

    def _searcher(self, name: str, searcher: SearcherSettings) -> SearcherRole:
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
        self._premises.count_map(world)
        helm = Helm.make(world, searcher.speed, searcher.moves)
        with under("policy"):
            searcher.policy.check(name, helm, [option.cell for option in starts])
        if searcher.flies and searcher.sensor.blocked_by_land:
            raise InputError(
                "a searcher that flies looks over the land", "sensor", "blocked_by_land"
            )
        optics = self._optics(searcher.sensor, None if searcher.speed == "any" else searcher.speed)
        premises = self._about_targets(searcher)
        assumed = tuple(premise.assumed for premise in premises.values())
        craft = dataclasses.replace(self._craft(name, searcher, world), assumed=assumed)
        role = SearcherRole(searcher, helm, optics, starts, craft, premises)
        if searcher.endurance is not None and searcher.speed == "any":
            raise InputError("a searcher with 'speed: any' has no way home to measure", "endurance")
        with under("base"):
            if searcher.base is not None and not world.water[unbarred.locate(searcher.base)]:
                raise InputError("is in an area that it keeps out of, or is cut off by one")
        for place, point, _ in starts:
            with under("base"):
                if fuel := role.full_tank(point):
                    helm.check_route(cell_at(point), cell_at(fuel.base))
                    if not fuel.gets_home(point, helm, fuel.left):
                        raise InputError(f"is further from {place} than its endurance allows")
        return role

    def _optics(self, sensor: Sensor, speed: float | None) -> Optics:
        with under("sensor"):
            return Optics(sensor.carried_at(speed), self._world)

    def _craft(self, name: str, searcher: SearcherSettings, world: World) -> Craft:
        nodes = self._settings.commands.items()
        if searcher.standby and not any(
            it.alert_at and self.network.reaches(node, name) for node, it in nodes
        ):
            raise InputError("no node that has an 'alert_at' is linked to it", "standby")
        if self._settings.stop_on != "intercept":
            return Craft(standby=searcher.standby)
        intercepts = not searcher.flies if searcher.intercepts is None else searcher.intercepts
        # Nothing is stopped across land, or across the border of an area that it keeps out of.
        reach = Disc.model_construct(range=searcher.intercept_range, blocked_by_land=True)
        reacts = searcher.policy.reacts is not False or searcher.standby
        pursues = reacts if searcher.pursues is None else searcher.pursues
        return Craft(Optics(reach, world) if intercepts else None, pursues, searcher.standby)

    def _with_responders(self, name: str) -> SearcherRole:
        """A spotter's deadline is known only if every boat that it can call waits in one place."""
        spotter = self.searchers[name]
        if self._settings.stop_on != "intercept" or spotter.craft.grasp:
            return spotter
        boats = [
            (role, lag)
            for lag, hearers in self.network.hearers(name).items()
            for role in map(self.searchers.get, hearers)
            if role and role.craft.grasp and role.craft.pursues
        ]
        if not all(role.craft.standby or role.settings.policy.name == "hold" for role, _ in boats):
            return spotter
        responders = tuple(
            Responder(role.helm, it.cell, lag) for role, lag in boats for it in role.starts
        )
        return dataclasses.replace(
            spotter, craft=dataclasses.replace(spotter.craft, responders=responders)
        )

    def _command(self, name: str, node: CommandSettings) -> CommandRole:
        with under("at"):
            cell = None if node.at is None else self._world.aloft.point_of(node.at)
        for member, sector in node.sectors.items():
            with under("sectors", member):
                sector.covers(self._world.size)
        theirs = name in self.targets_side
        premises = self._about_searchers(node) if theirs else self._about_targets(node)
        if node.tasking == "destination":
            members = [self.targets[it].actual for it in node.members if it in self.targets]
            for motions in [[it] for it in members] or [[it.assumed for it in premises.values()]]:
                if not any(any(dynamics.destinations) for dynamics in motions):
                    raise InputError("needs targets that have destinations", "tasking")
        return CommandRole(
            node, cell, self._optics(node.sensor, None) if node.sensor else None, premises
        )

    def _about_targets(self, holder: SearcherSettings | CommandSettings) -> dict[str, Premise]:
        patterns = {name: it.pattern for name, it in self._settings.targets.items()}
        return self._premises.of(holder, patterns, "target")

    def _about_searchers(self, holder: TargetSettings | CommandSettings) -> dict[str, Premise]:
        usual = knowing_nothing(self._world, on_tracks=self._world.geo is not None)
        patterns = {name: it.pattern or usual for name, it in self._settings.searchers.items()}
        flying = [name for name, it in self._settings.searchers.items() if it.flies]
        return self._premises.of(holder, patterns, "searcher", flying)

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
