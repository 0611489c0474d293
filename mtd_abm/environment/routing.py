"""Cheapest ways at any angle, by Theta* over the corners of the cells.

A way is straight except where land or a hazard pins it, so it doesn't rest on the grid's axes.
Many ways are one array, [way, point, x or y], in which a shorter way repeats its last point.
"""

import heapq
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtd_abm.core.arrays import Bools, Floats, Ints, compiled, inlined
from mtd_abm.environment.places import Point
from mtd_abm.environment.travel import line_cost

_OFFING = 0.02
"""A way rounds a corner of land, or of a hazard, at this share of a cell."""
_SLACK = 1e-9


class Terrain(NamedTuple):
    water: Bools
    cost: Floats
    room: NDArray[np.int32]
    """How many cells there are to the nearest that is next to land or to another cost."""

    @classmethod
    def of(cls, water: Bools, cost: Floats) -> "Terrain":
        from scipy.ndimage import distance_transform_cdt, maximum_filter, minimum_filter

        price = np.where(water, cost, -1.0)
        even = (maximum_filter(price, 3) == minimum_filter(price, 3)) & water
        room = distance_transform_cdt(even) if not even.all() else np.full(even.shape, even.size)
        return cls(water, cost, np.ascontiguousarray(room, np.int32))

    @property
    def is_open(self) -> bool:
        """Whether it is all water, of one cost."""
        return bool(self.room[0, 0] == self.room.size)


class RouteField(NamedTuple):
    """The cheapest way from every corner to one point, which is the last node."""

    terrain: Terrain
    nodes: Floats
    costs: Floats
    parents: Ints

    @classmethod
    def to(cls, terrain: Terrain, goal: Point) -> "RouteField":
        if terrain.is_open:
            return cls(terrain, np.array([goal], float), np.zeros(1), np.zeros(1, np.int64))
        nodes = np.vstack([_corners(terrain), goal])
        return cls(terrain, nodes, *_search(terrain, nodes))

    def costs_from(self, starts: Floats) -> Floats:
        """Infinite where there is no way."""
        return _entries(self, np.array(starts, float, order="C"))[0]

    def ways_from(self, starts: Floats) -> Floats:
        """A start with no way to the goal stays where it is."""
        starts = np.array(starts, float, order="C")
        return _ways(self.nodes, self.parents, starts, _entries(self, starts)[1])


def lengths_along(ways: Floats) -> Floats:
    """[way, point]: the distance sailed so far."""
    legs = np.diff(ways, axis=1, prepend=ways[:, :1])
    return np.asarray(np.hypot(legs[..., 0], legs[..., 1]).cumsum(axis=1))


def way_round(terrain: Terrain, start: Point, goal: Point) -> Floats:
    """One way between two points that are near each other, without searching the whole map."""
    size, margin = np.array(terrain.water.shape), 4
    while True:
        low = np.maximum(np.floor(np.minimum(start, goal)).astype(int) - margin, 0)
        high = np.minimum(np.ceil(np.maximum(start, goal)).astype(int) + margin + 1, size)
        water = terrain.water[low[0] : high[0], low[1] : high[1]].copy()
        cost = np.ones(water.shape)
        water.flags.writeable = cost.flags.writeable = False
        near = Terrain(water, cost, np.zeros(water.shape, np.int32))
        field = RouteField.to(near, (goal[0] - low[0], goal[1] - low[1]))
        if np.isfinite(field.costs_from(start - low[None])[0]) or water.size == size.prod():
            return np.asarray(field.ways_from(start - low[None])[0] + low)
        margin *= 4


def _corners(terrain: Terrain) -> Floats:
    """Each is moved a little towards cheaper water. It is not a number where no way can pass."""
    price = np.pad(np.where(terrain.water, terrain.cost, 1e9), 1, constant_values=1e9)
    south_west, south_east = price[:-1, :-1], price[1:, :-1]
    north_west, north_east = price[:-1, 1:], price[1:, 1:]
    east = np.sign((south_west - south_east) + (north_west - north_east))
    north = np.sign((south_west - north_west) + (south_east - north_east))
    corners = np.indices(east.shape) - 0.5 + _OFFING * np.array([east, north])
    rising = np.minimum(south_west, north_east) == 1e9
    falling = np.minimum(south_east, north_west) == 1e9
    inlet = (np.minimum(south_west, north_east) < 1e9) | (np.minimum(south_east, north_west) < 1e9)
    pinched = (rising & (np.maximum(south_east, north_west) < 1e9)) | (
        falling & (np.maximum(south_west, north_east) < 1e9)
    )
    corners[:, pinched | ~inlet] = np.nan
    return np.asarray(corners.reshape(2, -1).T)


@inlined
def cost_between(terrain: Terrain, x0: float, y0: float, x1: float, y1: float) -> float:
    return line_cost(terrain.water, terrain.cost, x0, y0, x1, y1, terrain.room)


@compiled
def way_costs(terrain: Terrain, ways: Floats) -> Floats:
    costs = np.zeros(len(ways))
    for way in range(len(ways)):
        for k in range(1, ways.shape[1]):
            x0, y0, x1, y1 = (
                ways[way, k - 1, 0],
                ways[way, k - 1, 1],
                ways[way, k, 0],
                ways[way, k, 1],
            )
            costs[way] += cost_between(terrain, x0, y0, x1, y1)
    return costs


@compiled
def _search(terrain: Terrain, nodes: Floats) -> tuple[Floats, Ints]:
    """Nodes are queued as if their parent were in sight, and that is checked as they come up."""
    water, cost, room = terrain
    columns, rows, goal = water.shape[0] + 1, water.shape[1] + 1, len(nodes) - 1
    costs, hopes = np.full(len(nodes), np.inf), np.full(len(nodes), np.inf)
    parents, done = np.full(len(nodes), goal), np.zeros(len(nodes), np.bool_)
    costs[goal], queue = 0.0, [(0.0, 0)][:0]
    first = int(nodes[goal, 0] + 0.5) * rows + int(nodes[goal, 1] + 0.5)
    for node in (first, first + 1, first + rows, first + rows + 1):
        if not np.isnan(nodes[node, 0]):
            x, y = nodes[node, 0], nodes[node, 1]
            costs[node] = line_cost(water, cost, nodes[goal, 0], nodes[goal, 1], x, y, room)
            heapq.heappush(queue, (costs[node], node))
    around, edges, tried = np.empty(8, np.int64), np.empty(8), np.empty(8, np.int64)
    while queue:
        node = heapq.heappop(queue)[1]
        if done[node]:
            continue
        x, y, count, tries = nodes[node, 0], nodes[node, 1], 0, 0
        for column in range(max(node // rows - 1, 0), min(node // rows + 2, columns)):
            for row in range(max(node % rows - 1, 0), min(node % rows + 2, rows)):
                other = column * rows + row
                if other != node and not np.isnan(nodes[other, 0]):
                    edge = line_cost(water, cost, x, y, nodes[other, 0], nodes[other, 1], room)
                    if edge < np.inf:
                        around[count], edges[count] = other, edge
                        count += 1
        for k in range(count):
            parent, known = parents[around[k]], not done[around[k]]
            for earlier in range(tries):
                known |= tried[earlier] == parent
            if not known:
                tried[tries] = parent
                tries += 1
                price = line_cost(water, cost, nodes[parent, 0], nodes[parent, 1], x, y, room)
                if costs[parent] + price < costs[node] - _SLACK:
                    costs[node], parents[node] = costs[parent] + price, parent
        for k in range(count):
            if done[around[k]] and costs[around[k]] + edges[k] < costs[node] - _SLACK:
                costs[node], parents[node] = costs[around[k]] + edges[k], around[k]
        done[node], from_x, from_y = True, nodes[parents[node], 0], nodes[parents[node], 1]
        so_far = math.sqrt((x - from_x) ** 2 + (y - from_y) ** 2)
        for k in range(count):
            other = around[k]
            if not done[other]:
                to_x, to_y = nodes[other, 0], nodes[other, 1]
                further = math.sqrt((to_x - from_x) ** 2 + (to_y - from_y) ** 2) - so_far
                length = math.sqrt((to_x - x) ** 2 + (to_y - y) ** 2)
                hope = costs[node] + further * edges[k] / length
                if hope < hopes[other] - _SLACK:
                    hopes[other] = hope
                    heapq.heappush(queue, (hope, other))
    return costs, parents


@compiled
def _entries(field: RouteField, starts: Floats) -> tuple[Floats, Ints]:
    """The cost from each start, and the first node on its way; -1 if there is none."""
    (water, cost, room), nodes, costs, parents = field
    best, entries, rows = np.full(len(starts), np.inf), np.full(len(starts), -1), water.shape[1] + 1
    for number in range(len(starts)):
        x, y, last = starts[number, 0], starts[number, 1], -1
        first = int(x + 0.5) * rows + int(y + 0.5)
        for k in range(9):  # its cell's corners' parents, those corners, and the goal
            node = first + k % 2 + k // 2 % 2 * rows if len(nodes) > 1 and k < 8 else len(nodes) - 1
            if costs[node] == np.inf:
                continue
            if k < 4:
                node = parents[node]
            straight = math.sqrt((nodes[node, 0] - x) ** 2 + (nodes[node, 1] - y) ** 2)
            if node == last or costs[node] + 0.01 * straight >= best[number]:
                continue
            price = costs[node] + line_cost(water, cost, x, y, nodes[node, 0], nodes[node, 1], room)
            last = node
            if price < best[number] - _SLACK:
                best[number], entries[number] = price, node
    return best, entries


@compiled
def _ways(nodes: Floats, parents: Ints, starts: Floats, entries: Ints) -> Floats:
    longest, goal = 2, len(nodes) - 1
    for node in entries:
        count = 2
        while 0 <= node != goal:
            node, count = parents[node], count + 1
        longest = max(longest, count)
    ways = np.empty((len(starts), longest, 2))
    for number in range(len(starts)):
        node, x, y = entries[number], starts[number, 0], starts[number, 1]
        for k in range(longest):
            ways[number, k, 0], ways[number, k, 1] = x, y
            if node >= 0:
                x, y, node = nodes[node, 0], nodes[node, 1], parents[node]
    return ways
