import itertools
import math

import numpy as np
import pytest
from hypothesis import given

import mtd_abm as mtd
from mtd_abm.environment.grid import World
from mtd_abm.motion import Mass, Transit, Walk
from tests.helpers import (
    evaluate,
    is_legal_move,
    played,
    random_world,
    scenario,
    seeds,
    transit,
    truth,
)


def random_chain(seed):
    rng = np.random.default_rng(seed)
    world, cells = random_world(rng)
    common = {"depart": [1, 3, (2, 5)][seed % 3], "moves": int(rng.choice([4, 8]))}
    if rng.random() < 0.5:
        return Walk(walls=str(rng.choice(["stay", "spread"])), **common).chain(world)
    world = World(world.water, dict(zip("abc", cells, strict=False)), world.cost)
    return Transit(origin={"a": 2, "b": 1}, to={"b": 1, "c": 3}, **common).chain(world)


def certain(chain, state):
    return Mass(state, np.ones(1), np.zeros(len(chain.destinations)))


def dense(chain, mass):
    values = np.zeros(len(chain))
    values[mass.states] = mass.values
    return values


def open_sea(width, height):
    return World(np.ones((width, height), bool), {})


@given(seeds)
def test_mass_is_conserved_and_stays_on_the_water(seed):
    chain = random_chain(seed)
    for mass in chain.unobserved(chain.start(), 1, 25):
        assert mass.present() + mass.gone.sum() == pytest.approx(1, abs=1e-12)
        assert mass.values.min(initial=0) >= 0
        assert not chain.by_cell(mass)[~chain.world.water].any()


@given(seeds)
def test_no_move_enters_land_or_cuts_a_corner(seed):
    chain = random_chain(seed)
    for state in range(len(chain)):
        for cell in np.argwhere(chain.by_cell(chain.forward(certain(chain, state), 9))):
            assert is_legal_move(chain.world.water, chain.cell_of(state), cell)


@given(seeds)
def test_backward_is_the_adjoint_of_forward(seed):
    chain, rng = random_chain(seed), np.random.default_rng(seed)
    mass = Mass(0, rng.random(len(chain)), np.zeros(len(chain.destinations)))
    value = rng.random(len(chain))
    for step in (1, 3, 9):
        after = chain.forward(mass, step)
        expected = dense(chain, after) @ value + 0.3 * after.gone.sum()
        assert mass.values @ chain.backward(value, step, 0.3) == pytest.approx(expected)


@given(seeds)
def test_sampling_follows_the_same_chain(seed):
    chain, uniforms = random_chain(seed), (np.arange(500) + 0.5) / 500
    state = chain.sample_start(0.6)
    drawn = np.bincount([chain.sample(state, 3, it) for it in uniforms], minlength=len(chain))
    expected = dense(chain, chain.forward(certain(chain, state), 3))
    np.testing.assert_allclose(drawn / 500, expected, atol=0.005)


@given(seeds)
def test_the_forward_chain_gives_the_route_probabilities_of_equation_3(seed):
    world, (origin, destination, *_) = random_world(np.random.default_rng(seed), longest=5)
    u, chain = world.travel_cost(origin), Transit(origin=origin, to=destination).chain(world)
    states = {chain.cell_of(state): state for state in range(len(chain))}

    def routes(route, chance):
        if route[0] == origin:
            yield route, chance
        near = [it for it in np.ndindex(world.size) if is_legal_move(world.water, route[0], it)]
        drops = {cell: u[route[0]] - u[cell] for cell in near if u[cell] < u[route[0]]}
        for cell, drop in drops.items():
            yield from routes([cell, *route], chance * drop / sum(drops.values()))

    for route, chance in routes([destination], 1.0):
        if chance > 1e-12:
            moves = itertools.pairwise(route)
            forward = [
                chain.by_cell(chain.forward(certain(chain, states[a]), 1))[b] for a, b in moves
            ]
            assert math.prod(forward) == pytest.approx(chance, rel=1e-9)


def test_the_walk_on_a_line_is_table_2_of_the_line_paper():
    chain = Walk().chain(open_sea(4, 1))
    rows = [dense(chain, chain.forward(certain(chain, state), 1)) for state in range(4)]
    np.testing.assert_allclose(
        3 * np.array(rows), [[2, 1, 0, 0], [1, 1, 1, 0], [0, 1, 1, 1], [0, 0, 1, 2]]
    )


def test_a_walk_that_spreads_shares_a_blocked_move():
    chain = Walk(start=(0, 0), moves=4, stay=0.4, walls="spread").chain(open_sea(3, 2))
    after = chain.by_cell(chain.forward(chain.start(), 1))
    np.testing.assert_allclose(after, [[0.4, 0.3], [0.3, 0], [0, 0]])


@pytest.mark.parametrize("speed", [0.4, 1, 2, 3.5])
@pytest.mark.parametrize("offset", [(60, 0), (55, 23), (42, 42), (7, 7)])
@pytest.mark.parametrize(("spread", "longer"), [(0, 0), (None, 0.02)])
def test_a_passage_takes_its_distance_over_the_speed(speed, offset, spread, longer):
    """The paper's routes stray from the straight line, and so are a little longer."""
    boat = transit([5, 9], [5 + offset[0], 9 + offset[1]], speed=speed, spread=spread)
    arrivals = scenario((70, 55), boat, steps=400).compiled.targets["boat"].actual.tracks.ends
    assert 1 - 1e-9 <= arrivals.mean() * speed / math.hypot(*offset) <= 1 + longer + 1e-9


def test_a_hazard_bends_routes_but_doesnt_slow_them():
    wall = {"hazards": [{"rect": [20, 0, 30, 29], "cost": 5}]}
    boat = transit([4, 15], [44, 15], speed=0.5, spread=0)
    arrivals = (
        scenario((50, 30), boat, world=wall, steps=200).compiled.targets["boat"].actual.tracks.ends
    )
    assert arrivals == pytest.approx(80, rel=0.001)


def test_a_steady_speed_doesnt_spread_arrivals():
    picket = {"start": [30, 0]}
    result = evaluate(scenario((31, 1), transit([0, 0], [30, 0], speed=0.4), picket, steps=400))
    assert result.time_to_detect.value == math.ceil(29.5 / 0.4)
    assert result.figures["time_spread"].value == pytest.approx(0, abs=1e-4)


def test_a_speed_alone_changes_no_route():
    def rows_at_mid_passage(speed):
        boat = transit([2, 15], [42, 15], speed=speed)
        actual = truth(scenario((45, 31), boat))
        masses = actual.unobserved(actual.start(), 1, 30)
        visits = sum(actual.by_cell(mass)[22] for mass in masses)
        return visits.cumsum() / visits.sum()

    np.testing.assert_allclose(rows_at_mid_passage(1), rows_at_mid_passage(None), atol=0.03)


def test_departures_are_spread_evenly_over_the_window():
    result = evaluate(scenario((5, 1), transit([0, 0], [4, 0], depart=[3, 6]), {"start": [1, 0]}))
    np.testing.assert_allclose(result.curve.value, [0, 0, 0.25, 0.5, 0.75, 1])


@pytest.mark.parametrize("speed", [None, 1])
@pytest.mark.parametrize("exposed", [False, True])
def test_a_target_in_port_is_hidden_unless_it_is_exposed(speed, exposed):
    boat = transit([0, 0], [4, 0], depart=4, speed=speed, exposed_in_port=exposed)
    case = scenario((5, 1), boat, {"start": [0, 0], "sensor": {"type": "disc", "range": 1}})
    assert evaluate(case).time_to_detect.value == pytest.approx(1 if exposed else 4)
    assert played(case).now == (1 if exposed else 4)


@pytest.mark.parametrize("speed", [None, 1])
def test_a_walker_can_be_seen_before_it_sets_out(speed):
    boat = {"type": "walk", "start": [0, 0], "depart": 4, "speed": speed}
    assert evaluate(scenario((5, 1), boat, {"start": [0, 0]})).duration.value == pytest.approx(1)


def test_a_target_can_be_seen_as_it_arrives():
    result = evaluate(scenario((5, 1), transit([0, 0], [4, 0]), {"start": [4, 0]}))
    assert (result.p_detect.value, result.time_to_detect.value) == (1, 4)


def test_a_target_that_starts_at_its_destination_is_there_for_one_step():
    probe = {"start": [2, 0], "sensor": {"type": "cell", "pd": 0.5}}
    result = evaluate(scenario((5, 1), transit([2, 0], [2, 0]), probe))
    assert (result.p_detect.value, result.duration.value) == (0.5, 1)


def test_only_the_target_that_minds_an_area_avoids_it():
    area = {"rect": [8, 0, 12, 6], "cost": 50}
    boats = {
        "shy": {"pattern": transit([0, 3], [20, 3], avoids=[area])},
        "bold": {"pattern": transit([0, 3], [20, 3])},
    }
    tracks = played(scenario((21, 12), targets=boats, steps=60)).tracks
    assert all(y > 6 for x, y in tracks["shy"] if x == 10)
    assert all(y <= 6 for x, y in tracks["bold"] if x == 10)


def test_a_ports_cell_is_that_port():
    case = mtd.load("pickets", {"targets.boat.actual.to": [55, 4]})
    assert case.compiled.targets["boat"].actual.destinations == ("south",)
