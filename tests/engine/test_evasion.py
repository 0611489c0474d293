import pytest

import mtd_abm as mtd
from tests.helpers import evaluate, fork, picket, played, scenario, still, transit

RING = """
.........
.#######.
.#######.
.#######.
.#######.
.........
"""
"""From [0, 1] to [8, 1], the south side takes 10 moves and the north 16."""


def ring(boat=None, guard=None, **keys):
    target = {"pattern": transit([0, 1], [8, 1]), "evades": True, **(boat or {})}
    searchers = {"guard": picket(4, pd=0.3) | (guard or {})}
    world = {"drawing": RING.strip()}
    return scenario(world=world, targets={"boat": target}, searchers=searchers, **keys)


def goes_north(case):
    return (4, 5) in played(case)["boat"].track


@pytest.mark.parametrize(("risk", "detours"), [(0.045, True), (0.055, False)])
def test_it_goes_round_if_six_more_steps_are_worth_less_than_a_chance_of_0_3(risk, detours):
    known = {"pattern": still([4, 0])}
    assert goes_north(ring({"evades": {"risk": risk}}, known)) == detours


def test_it_steers_by_its_belief_and_not_by_the_truth():
    assert not goes_north(ring()), "it knows of no habit"
    assert not goes_north(ring(guard={"pattern": still([4, 5])}))
    assert goes_north(ring({"believes": {"guard": still([4, 0])}}, {"start": [4, 5]}))


ANCHORED = {"pattern": {"type": "walk", "stay": 1}}


def test_it_turns_back_from_what_its_own_sensor_sees():
    model = played(ring({"sensor": {"type": "disc", "range": 3}}, ANCHORED))
    assert model["boat"].track[:5] == [(0, 1), (0, 0), (1, 0), (0, 0), (0, 1)]
    assert model["boat"].belief().peak == (4, 0)


@pytest.mark.parametrize(("delay", "turns_at"), [(0, 1), (1, 2), (9, None)])
def test_a_lookouts_warning_helps_if_it_comes_in_time(delay, turns_at):
    lookout = {"members": ["boat"], "at": [4, 2], "sensor": {"type": "disc", "range": 3}}
    case = ring(
        guard=ANCHORED | {"sensor": "cell"}, commands={"lookout": lookout | {"delay": delay}}
    )
    model = played(case)
    assert model.outcome == ("arrived" if turns_at else "detected")
    if turns_at:
        assert model["boat"].track[turns_at + 1] == model["boat"].track[turns_at - 1]


def test_a_planted_report_drives_it_into_the_searcher():
    lie = {"step": 1, "to": "boat", "about": "guard", "says": "position", "claim": [4, 0]}
    case = ring(guard=ANCHORED | {"start": [4, 5], "sensor": "cell"})
    assert (played(case).outcome, played(case.replace({"reports.lie": lie})).outcome) == (
        "arrived",
        "detected",
    )


def test_it_waits_for_a_patrol_to_pass():
    crossing = {"drawing": "\n".join(["##.##"] * 3 + ["....."] + ["##.##"] * 2)}
    patrol = picket(2, policy=[[2, 5]], pattern=transit([2, 0], [2, 5]))
    boat = {"pattern": transit([0, 2], [4, 2])}
    case = scenario(world=crossing, targets={"boat": boat}, searchers={"patrol": patrol})
    assert evaluate(case).p_detect.value == 1
    model = played(case.replace({"targets.boat.evades": True}))
    assert (model.outcome, model.now) == ("arrived", 5)


def test_with_nothing_to_fear_it_does_just_what_it_would_have_done():
    case = mtd.load("sound", {"searchers.cutter.sensor.pd": 0, "searchers.patrol.sensor.pd": 0})
    for seed in range(3):
        wary = played(case.replace({"targets.boat.evades": True}), seed)
        assert wary["boat"].track == played(case, seed)["boat"].track


def test_it_keeps_its_speed_and_its_time_of_departure():
    boat = {"pattern": transit([0, 1], [8, 1], speed=2, depart=4)}
    model = played(ring(boat, {"pattern": still([4, 0])}))
    assert (model["boat"].track[3], model.outcome, model.now) == ((0, 1), "arrived", 3 + 8)


def test_a_target_with_no_destination_moves_out_of_harms_way():
    guard = picket(3, policy=[[5, 0]], pattern={"type": "station", "around": [5, 0], "spread": 1})
    boat = {"pattern": still([5, 0]), "evades": True}
    model = played(
        scenario(
            (15, 1),
            targets={"boat": boat},
            searchers={"guard": guard | {"start": [0, 0], "policy": "hold"}},
            steps=9,
        )
    )
    assert abs(model["boat"].cell[0] - 5) >= 3


def test_a_node_of_its_own_side_sends_it_to_the_safer_port():
    guard = picket(15, **ANCHORED)
    lookout = {"members": ["boat"], "at": "east", "sensor": {"type": "disc", "range": 6}}
    boat = {"evades": {"risk": 0.05}, "actual": {"depart": 3}}
    case = fork({"guard": guard}, boat, commands={"lookout": lookout})
    assert 0.2 < evaluate(case, runs=30).p_detect.value < 0.8
    result = evaluate(case.replace({"commands.lookout.tasking": "destination"}), runs=30)
    assert (result.p_detect.value, result.figures["share[boat to west]"].value) == (0, 1)


def test_what_only_searchers_can_value_is_refused_for_a_target():
    with pytest.raises(mtd.InputError, match=r"biases.doubt: only for the searchers' side"):
        ring({"biases": "doubt"})


def test_it_sees_an_aircraft_that_is_over_land():
    aircraft = {"start": [4, 1], "flies": True, "sensor": {"type": "disc", "range": 1}, **ANCHORED}
    model = played(ring({"sensor": {"type": "disc", "range": 5}}, aircraft))
    assert (model.outcome, model["boat"].belief().peak) == ("arrived", (4, 1))


def test_it_waits_no_longer_than_its_patience():
    boat = {
        "pattern": transit([0, 4], [19, 4]),
        "sensor": {"type": "disc", "range": 6},
        "evades": {"patience": 6},
    }
    guard = picket(19) | {"sensor": {"type": "disc", "range": 2.5}}
    model = played(scenario((20, 9), targets={"boat": boat}, searchers={"guard": guard}, steps=60))
    assert model.outcome == "arrived"
    assert model.now <= 19 + 6 + 3
