"""Cheapest ways at any angle, against geometry."""

import math

import numpy as np
import pytest
from hypothesis import given
from scipy.optimize import minimize_scalar
from scipy.sparse.csgraph import dijkstra

from mtd_abm.environment.grid import World
from mtd_abm.environment.routing import lengths_along
from tests.helpers import crosses_land, random_water, seeds


def cost(water, start, goal, costs=None):
    return World(water, {}, costs).ways_to(goal).costs_from(np.array([start]))[0]


@pytest.mark.parametrize("price", [1, 3])
def test_with_land_elsewhere_a_way_is_straight_on_any_heading(price):
    water = np.ones((41, 41), bool)
    water[0, 0], goal = False, (20.3, 19.8)
    angles = np.radians(np.arange(0, 360, 7))
    starts = goal + 17.2 * np.column_stack([np.cos(angles), np.sin(angles)])
    field = World(water, {}, np.full(water.shape, float(price))).ways_to(goal)
    assert field.costs_from(starts) == pytest.approx(17.2 * price)
    assert lengths_along(field.ways_from(starts))[:, -1] == pytest.approx(17.2)


def test_a_way_round_a_wall_is_a_taut_string():
    water = np.ones((30, 20), bool)
    water[14:16, :15] = False
    start, goal = (3.2, 2.1), (27.4, 6.3)
    taut = math.dist(start, (13.5, 14.5)) + 2 + math.dist((15.5, 14.5), goal)
    assert cost(water, start, goal) == pytest.approx(taut, abs=0.1)


def test_a_way_into_dearer_water_is_refracted():
    costs = np.ones((40, 30))
    costs[20:] = 2
    start, goal = (2.0, 3.0), (35.0, 26.0)
    least = minimize_scalar(lambda y: math.dist(start, (19.5, y)) + 2 * math.dist((19.5, y), goal))
    assert cost(costs > 0, start, goal, costs) == pytest.approx(least.fun, rel=0.003)


def test_no_way_slips_between_two_corners_of_land():
    assert cost(~np.eye(6, dtype=bool), (0, 5), (5, 0)) == np.inf


@given(seeds)
def test_on_random_coasts_a_way_is_nearly_the_shortest_through_corners_in_sight(seed):
    rng = np.random.default_rng(seed)
    water, cells = random_water(rng, longest=9)
    goal, *starts = np.array(cells[:6]) + rng.uniform(-0.4, 0.4, (len(cells[:6]), 2))
    land = np.pad(~water, 1, constant_values=True)
    corners = [
        np.array([x - 0.5, y - 0.5]) + 0.01 * (0.5 - np.argwhere(block)[0])
        for x, y in np.ndindex(water.shape[0] + 1, water.shape[1] + 1)
        if (block := land[x : x + 2, y : y + 2]).sum() == 1
    ]
    nodes = np.array([goal, *starts, *corners])
    one, other = (nodes[it.ravel()] for it in np.indices((len(nodes),) * 2))
    lengths = np.hypot(*(one - other).T) * ~crosses_land(water, one, other, margin=-1e-4)
    shortest = dijkstra(lengths.reshape(len(nodes), -1), indices=0)[1 : len(starts) + 1]

    field = World(water, {}).ways_to(tuple(goal))
    ways = field.ways_from(np.array(starts))
    assert not crosses_land(water, ways[:, :-1].reshape(-1, 2), ways[:, 1:].reshape(-1, 2)).any()
    assert (ways[:, -1] == goal).all()
    assert lengths_along(ways)[:, -1] == pytest.approx(field.costs_from(np.array(starts)))
    assert lengths_along(ways)[:, -1] == pytest.approx(shortest, rel=0.04)
