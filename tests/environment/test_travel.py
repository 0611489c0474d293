import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtd_abm.environment.grid import World
from mtd_abm.environment.kinematics import Kinematics
from mtd_abm.environment.places import cell_at
from tests.helpers import is_legal_move, random_world, seeds


def fast_sweeping(water, cost, origin):
    """The RBE paper's way to solve Eq. 1, written plainly."""
    u = np.full((water.shape[0] + 2, water.shape[1] + 2), np.inf)
    u[origin[0] + 1, origin[1] + 1] = 0
    before = None
    while not np.array_equal(before, u):
        before = u.copy()
        for x, y in np.argwhere(water) + 1:
            a, b = sorted([min(u[x - 1, y], u[x + 1, y]), min(u[x, y - 1], u[x, y + 1])])
            f = cost[x - 1, y - 1]
            if a < np.inf:
                new = a + f if b - a >= f else (a + b + math.sqrt(2 * f**2 - (a - b) ** 2)) / 2
                u[x, y] = min(u[x, y], new)
    return u[1:-1, 1:-1]


@given(seeds)
def test_fast_marching_solves_the_papers_equation(seed):
    world, cells = random_world(np.random.default_rng(seed))
    expected = fast_sweeping(world.water, world.cost, cells[0])
    np.testing.assert_allclose(world.travel_cost(cells[0]), expected, atol=1e-9)


def test_the_memory_order_of_a_map_doesnt_matter():
    water = np.random.default_rng(1).random((9, 5)) > 0.1
    cost = 1 + np.arange(45.0).reshape(9, 5)
    fields = [
        World(as_(water), {}, as_(cost)).travel_cost((0, 0))
        for as_ in (np.array, np.asfortranarray)
    ]
    np.testing.assert_array_equal(*fields)


@given(seeds, st.sampled_from([None, 0.3, 1, 1.7, 4]), st.sampled_from([4, 8]))
def test_a_searcher_gets_there_by_water_and_no_faster_than_its_speed(seed, speed, moves):
    world, (start, goal, *_) = random_world(np.random.default_rng(seed))
    kinematics, position = Kinematics.make(world, speed, moves), start
    for _ in range(400):
        course = kinematics.sail(position, [goal])
        assert course.length <= (speed or math.sqrt(2)) + 1e-6
        times, *axes = zip(*course.timed(1), strict=True)
        places = np.transpose([np.interp(np.linspace(0, 1, 61), times, it) for it in axes])
        cells = [cell_at(place) for place in [position, *places.tolist()]]
        assert all(is_legal_move(world.water, *pair) for pair in itertools.pairwise(cells))
        if moves == 4:
            assert all(a[0] == b[0] or a[1] == b[1] for a, b in itertools.pairwise(course.points))
        position = course.points[-1]
        if course.passed:
            break
    assert position == goal


@pytest.mark.parametrize("speed", [0.4, 1, 2.5])
@pytest.mark.parametrize("goal", [(60, 0), (55, 23), (42, 42)])
def test_a_speed_is_made_good_on_any_heading(speed, goal):
    kinematics, position = Kinematics.make(World(np.ones((70, 50), bool), {}), speed, 8), (0, 0)
    for _ in range(20):
        position = kinematics.sail(position, [goal]).points[-1]
    assert math.hypot(*position) == pytest.approx(20 * speed)


def test_water_that_meets_only_at_a_corner_is_not_connected():
    world = World(np.eye(2, dtype=bool), {})
    assert not world.connected((0, 0), (1, 1))
    assert not world.clear((0, 0), (1, 1))
    assert np.isinf(world.travel_cost((0, 0))[1, 1])
