"""Sharing a search out among a node's members, by destination or by sector."""

import math
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.random import Generator

from mtd_abm.behaviours.commitment import Commitment, shift_of
from mtd_abm.behaviours.duty import Duty
from mtd_abm.behaviours.evasion import Evasion
from mtd_abm.behaviours.view import valued
from mtd_abm.command.tasking import Member, NodeView, Tasker, Team
from mtd_abm.core.errors import InputError
from mtd_abm.core.units import PERIOD
from mtd_abm.environment.grid import World
from mtd_abm.environment.patch import Patch
from mtd_abm.environment.places import Point
from mtd_abm.environment.shapes import Shape
from mtd_abm.estimation import Estimate

_FORECAST = 200 * PERIOD
_RETHINK_SHIFT = 0.2
"""Duties are shared out anew once evidence has moved this much probability."""


class _Sharing(Tasker):
    moves_any_member: ClassVar[bool] = False

    def regroup(self, memory: dict[str, Any]) -> None:
        memory.clear()

    def assign(self, view: NodeView, rng: Generator) -> Mapping[str, Duty] | None:
        shift = shift_of(
            part for belief in view.beliefs.values() for part in belief.at(view.step - 1)
        )
        commitment, alerted = view.memory.get("shared", (None, False))
        if commitment and commitment.holds(shift) and alerted == view.alerted:
            return None
        view.memory["shared"] = Commitment(shift, _RETHINK_SHIFT), view.alerted
        members = {
            name: member.position for name, member in view.members.items() if member.is_available
        }
        return self.share(view, members) if members else {}

    @abstractmethod
    def share(self, view: NodeView, members: Mapping[str, Point]) -> Mapping[str, Duty]:
        """A duty for each of these members, which are where they were last heard from."""


class SectorTasking(_Sharing, name="sector", reacts=True, random=False):
    """Each member gets its own of the node's `sectors`, or else a strip with an equal share."""

    def check(self, team: Team) -> None:
        if team.on_targets_side:
            raise InputError("targets can be tasked only by 'destination'", "tasking")

    def share(self, view: NodeView, members: Mapping[str, Point]) -> Mapping[str, Duty]:
        if view.sectors:
            return {name: Duty(view.sectors[name]) for name in members if name in view.sectors}
        prospects = valued(view.beliefs.values(), view.step - 1)
        return by_sector(prospects, members, view.world, range(view.step, view.last_step + 1))


class DestinationTasking(_Sharing, name="destination", reacts=True, random=False):
    """Searchers cover the ports by their odds. Targets are sent to the port that is safest."""

    uses: ClassVar[frozenset[str]] = frozenset({"beliefs"})

    def check(self, team: Team) -> None:
        for name, policies in team.policies.items() if team.on_targets_side else ():
            if not any(isinstance(policy, Evasion) for policy in policies):
                raise InputError(f"'{name}' needs 'evades' to be sent to another port", "members")
        if not all(any(any(motion.destinations) for motion in motions) for motions in team.motions):
            raise InputError("needs targets that have destinations", "tasking")

    def share(self, view: NodeView, members: Mapping[str, Point]) -> Mapping[str, Duty]:
        if not view.on_targets_side:
            return by_destination(valued(view.beliefs.values(), view.step - 1), members)
        ports = {name: _safest_port(view, view.members[name]) for name in members if view.beliefs}
        return {name: Duty(ports=(port,)) for name, port in ports.items() if port}


def _safest_port(view: NodeView, target: Member) -> str | None:
    """The one that is cheapest to make, danger included."""
    evasion = next(policy for policy in target.policies if isinstance(policy, Evasion))
    danger = evasion.danger(view.beliefs, view.opponents, view.step)
    kinematics = target.view(target.look._replace(step=view.step - 1), None, {}, False).kinematics
    names = {goal: name for name, goal in target.ports.items()}
    return names.get(
        evasion.best_way(danger, kinematics, target.position, names, evasion.patience).goal
    )


def by_destination(prospects: Sequence[Estimate], members: Mapping[str, Point]) -> dict[str, Duty]:
    """Members go to ports in proportion to the odds, the nearest to each. None is left out."""
    from scipy.optimize import linear_sum_assignment  # slow to import, and rarely needed

    odds: dict[str, float] = {}
    cells: dict[str, Point] = {}
    for estimate in prospects:
        dynamics = estimate.dynamics
        at_sea = dynamics.by_mode(estimate.mass) - estimate.mass.gone
        for mode, port in enumerate(dynamics.destinations):
            if port and at_sea[mode] > 1e-9 and (cell := dynamics.goal_of(mode)):
                odds[port], cells[port] = odds.get(port, 0.0) + at_sea[mode], cell
    if not odds:
        return {}
    seats: list[str] = []
    for _ in members:
        seats.append(
            max(sorted(odds), key=lambda choice: round(odds[choice] / (seats.count(choice) + 1), 9))
        )
    distances = [[math.dist(at, cells[port]) for port in seats] for at in members.values()]
    ports = [[seats[seat]] for seat in linear_sum_assignment(distances)[1]]
    for port in sorted(odds.keys() - seats):
        min(ports, key=lambda group: math.dist(cells[group[0]], cells[port])).append(port)
    return {name: Duty(ports=tuple(its)) for name, its in zip(members, ports, strict=True)}


def by_sector(
    prospects: Sequence[Estimate], members: Mapping[str, Point], world: World, steps: range
) -> dict[str, Duty]:
    """Strips with equal shares of the traffic to come, along the way that prospect spreads most."""
    traffic = Patch(0, 0, np.zeros(world.size))
    for prospect in prospects:
        prospect.dynamics.add_forecast(
            prospect.mass, traffic, steps.start, min(len(steps), world.steps_in(_FORECAST))
        )
    if not (total := traffic.values.sum()):
        return {}
    shares = [traffic.values.sum(axis=1 - axis) / total for axis in (0, 1)]

    def spread(axis: int) -> float:
        places, share = np.arange(world.size[axis]), shares[axis]
        too_narrow = share.max() > 1 / len(members)
        return math.inf if too_narrow else float(share @ (places - share @ places) ** 2)

    axis = min((0, 1), key=lambda along: (spread(along), -world.size[along]))
    middles = shares[axis].cumsum() - shares[axis] / 2
    edges = [0, *np.searchsorted(middles, np.arange(1, len(members)) / len(members)), len(middles)]
    duties = {}
    for number, name in enumerate(sorted(members, key=lambda member: members[member][axis])):
        low = min(int(edges[number]), len(middles) - 1)
        corners = [0, 0, world.width - 1, world.height - 1]
        corners[axis], corners[axis + 2] = low, max(int(edges[number + 1]) - 1, low)
        duties[name] = Duty(sector=Shape.model_validate({"rect": corners}))
    return duties
