"""Sharing a search out among a node's members, by destination or by sector."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from mtd_abm.behaviours.duty import Duty
from mtd_abm.core.units import PERIOD
from mtd_abm.environment.grid import World
from mtd_abm.environment.patch import Patch
from mtd_abm.environment.places import Point
from mtd_abm.environment.shapes import Shape
from mtd_abm.estimation import Estimate

_FORECAST = 200 * PERIOD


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
        seats.append(max(sorted(odds), key=lambda it: round(odds[it] / (seats.count(it) + 1), 9)))
    distances = [[math.dist(at, cells[port]) for port in seats] for at in members.values()]
    ports = [[seats[seat]] for seat in linear_sum_assignment(distances)[1]]
    for port in sorted(odds.keys() - seats):
        min(ports, key=lambda it: math.dist(cells[it[0]], cells[port])).append(port)
    return {name: Duty(ports=tuple(its)) for name, its in zip(members, ports, strict=True)}


def by_sector(
    prospects: Sequence[Estimate], members: Mapping[str, Point], world: World, steps: range
) -> dict[str, Duty]:
    """Strips with equal shares of the traffic to come, along the way that it spreads most."""
    traffic = Patch(0, 0, np.zeros(world.size))
    for it in prospects:
        it.dynamics.add_forecast(
            it.mass, traffic, steps.start, min(len(steps), world.steps_in(_FORECAST))
        )
    if not (total := traffic.values.sum()):
        return {}
    shares = [traffic.values.sum(axis=1 - axis) / total for axis in (0, 1)]

    def spread(axis: int) -> float:
        places, share = np.arange(world.size[axis]), shares[axis]
        too_narrow = share.max() > 1 / len(members)
        return math.inf if too_narrow else float(share @ (places - share @ places) ** 2)

    axis = min((0, 1), key=lambda it: (spread(it), -world.size[it]))
    middles = shares[axis].cumsum() - shares[axis] / 2
    edges = [0, *np.searchsorted(middles, np.arange(1, len(members)) / len(members)), len(middles)]
    duties = {}
    for number, name in enumerate(sorted(members, key=lambda it: members[it][axis])):
        low = min(int(edges[number]), len(middles) - 1)
        corners = [0, 0, world.width - 1, world.height - 1]
        corners[axis], corners[axis + 2] = low, max(int(edges[number + 1]) - 1, low)
        duties[name] = Duty(sector=Shape.model_validate({"rect": corners}))
    return duties
