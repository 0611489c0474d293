import itertools

import numpy as np
import pytest

import mtd_abm as mtd
from tests.helpers import evaluate, played, scenario, still, transit

BELL = {"type": "gaussian", "pd": 0.5, "sigma": 1.5}
NOISY = {"searchers.probe.sensor": {"type": "cell", "pd": 0.8, "pfa": 0.02}, "stop_on": "alarm"}


@pytest.mark.parametrize(
    ("slots", "ideal", "noisy"),
    [
        (10, 7.925220, 8.845),
        (20, 15.672295, 14.970),
        (30, 23.433778, 19.489),
        (40, 31.205965, 23.014),
    ],
)
def test_greedy_on_a_line(slots, ideal, noisy):
    line = mtd.load("line", {"world.size": [slots, 1]})
    results = evaluate(line), evaluate(line.replace(NOISY))
    assert {result.method for result in results} == {"exact"}
    assert results[0].time_to_detect.value == pytest.approx(ideal, abs=1e-6)
    assert results[1].duration.value == pytest.approx(noisy, abs=5e-4)


def test_a_line_may_run_north():
    result = evaluate(mtd.load("line", {"world.size": [1, 20]}))
    assert result.time_to_detect.value == pytest.approx(15.672295, abs=1e-6)


@pytest.mark.parametrize(
    ("policy", "steps"), [("bps", 18.854), ("epsilon_greedy", 15.981), ("random", 20)]
)
def test_random_rules_on_a_line(policy, steps):
    result = evaluate(mtd.load("line", {"searchers.probe.policy": policy}), runs=100)
    value, low, high = result.time_to_detect
    assert result.method == "conditional"
    assert abs(value - steps) < high - low < 0.7


@pytest.mark.parametrize(("slots", "steps"), [(20, 15.376), (30, 22.836), (40, 30.312)])
def test_sweeping_every_other_slot_beats_greedy(slots, steps):
    sweep = {"type": "waypoints", "points": [[x, 0] for x in range(1, slots, 2)], "loop": True}
    line = mtd.load("line", {"world.size": [slots, 1], "searchers.probe.policy": sweep})
    assert evaluate(line).time_to_detect.value == pytest.approx(steps, abs=5e-4)


def test_ties_go_to_the_lowest_x_and_then_y():
    case = scenario(
        pattern={"type": "walk", "stay": 1}, searcher={"start": [5, 3], "policy": "greedy"}
    )
    assert evaluate(case).tracks["probe"][:3] == [(5, 3), (4, 2), (3, 1)]


def test_rbe_searchers_come_out_and_find_the_boat():
    result = evaluate(mtd.load("three-ports", {"searchers.patrol.start": "south"}))
    assert result.method == "exact"
    assert result.p_detect.value >= 0.70


def test_rbe_scores_are_equation_8():
    probe = {"start": [9, 4], "sensor": BELL, "policy": {"type": "rbe", "look_ahead": 3}}
    case = scenario((25, 9), transit([5, 3], [24, 7]), probe)
    model, chain = mtd.SearchModel(case), case.compiled.targets["boat"].pattern
    model.step()
    ahead = sum(chain.by_cell(mass) for mass in chain.unobserved(chain.start(), 1, 4))
    (reach, scores), (x, y) = model["probe"].decision.weighed, np.indices((25, 9))
    for number, score in enumerate(scores):
        distance = np.hypot(x - reach.x[number], y - reach.y[number])
        glimpse = 0.5 * np.exp(-(distance**2) / 4.5) * (distance <= 7.5)
        assert score == pytest.approx((ahead * glimpse).sum())


def test_alpha_keeps_a_searcher_out_of_what_it_alone_avoids():
    def furthest(alpha):
        probe = {
            "start": [0, 0],
            "sensor": {**BELL, "pd": 0.01},
            "policy": {"type": "rbe", "alpha": alpha},
        }
        probe["avoids"] = [{"rect": [3, 0, 9, 0], "cost": 2}]
        return max(evaluate(scenario((10, 1), still([5, 0]), probe)).tracks["probe"])

    assert (furthest(0), furthest(0.5)) == ((5, 0), (2, 0))


@pytest.mark.parametrize(
    "policy", ["rbe", "greedy", "bps", {"type": "epsilon_greedy", "epsilon": 0.05}]
)
@pytest.mark.parametrize("speed", [None, 0.6, 2.5])
@pytest.mark.parametrize("start", [[1, 1], [10, 3]])
def test_no_searcher_waits_for_a_gradient_or_sticks_behind_a_coast(policy, speed, start):
    wall = {"obstacles": [{"rect": [12, 0, 12, 21]}, {"rect": [6, 12, 12, 12]}]}
    probe = {"start": start, "sensor": BELL, "policy": policy, "speed": speed}
    result = evaluate(scenario((30, 25), still([17, 3]), probe, wall, steps=150), runs=3)
    assert result.p_detect.value > 0.99


def test_a_searcher_goes_to_the_shore_nearest_a_target_that_it_cant_reach():
    probe = {"start": [0, 0], "sensor": {"type": "disc", "range": 3}, "policy": "rbe"}
    case = scenario((20, 9), still([14, 7]), probe, {"obstacles": [{"rect": [12, 0, 12, 8]}]})
    assert evaluate(case).p_detect.value == 1


@pytest.mark.parametrize("policy", ["rbe", "greedy"])
def test_a_searcher_that_is_sure_the_target_has_gone_holds(policy):
    late = {"pattern": transit([0, 0], [3, 0]), "actual": {"depart": 25}}
    model = played(
        scenario((30, 3), searcher={"start": [29, 2], "policy": policy}, targets={"boat": late})
    )
    assert len(set(model.tracks["probe"][7:])) == 1
    assert "gone" in model["probe"].decision.reason


def test_joint_tasking_splits_searchers_that_would_otherwise_pick_the_same_cell():
    probe = {"speed": "any", "sensor": "cell", "policy": "greedy"}
    pair = mtd.load("tip-off", {"reports": {}, "searchers": {"a": probe, "b": probe}})
    chances = [
        evaluate(
            pair.replace({"commands.hq": {"members": ["a", "b"], "tasking": tasking}})
        ).p_detect.value
        for tasking in ("none", "joint")
    ]
    assert chances == [0.5, 1]


def test_a_node_tasks_by_its_members_assumptions_unless_it_uses_its_own_picture():
    hq = {"members": ["probe"], "tasking": "joint", "believes": {"boat": {"to": "west"}}}
    case = mtd.load(
        "tip-off", {"reports": {}, "commands.hq": hq, "searchers.probe.believes.boat.to": "east"}
    )
    assert evaluate(case).tracks["probe"][1] == (11, 0)
    assert evaluate(case.replace({"commands.hq.picture": "own"})).tracks["probe"][1] == (9, 0)


def route(policy, steps, **keys):
    probe = {"start": [0, 0], "policy": policy, **keys}
    return played(scenario((9, 5), still([8, 4]), probe, steps=steps))["probe"].positions[1:]


def test_waypoints_are_followed_in_order_and_a_repeat_is_a_wait():
    points = [[0, 0], [0, 0], [2, 0], [2, 0], [2, 1]]
    assert route(points, 6) == [(0, 0), (1, 0), (2, 0), (2, 0), (2, 1), (2, 1)]


def test_a_fast_searcher_turns_corners_within_a_step_and_loops():
    square = {"type": "waypoints", "points": [[2, 0], [2, 2], [0, 2], [0, 0]], "loop": True}
    np.testing.assert_allclose(
        route(square, 4, speed=3), [(2, 1), (0, 2), (1, 0), (2, 2)], atol=1e-9
    )


def test_a_random_searcher_picks_among_all_cells_in_reach():
    moves = {
        (x1 - x0, y1 - y0)
        for (x0, y0), (x1, y1) in itertools.pairwise(
            route("random", 200, moves=4, sensor={"type": "cell", "pd": 0})
        )
    }
    assert moves == {(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)}


@pytest.mark.parametrize("policy", ["rbe", "greedy"])
@pytest.mark.parametrize("speed", [0.7, 1.4, 1.9])
@pytest.mark.parametrize("boat_speed", [None, 0.1])
def test_a_searcher_led_by_its_belief_keeps_up_a_fractional_speed(policy, speed, boat_speed):
    far = {"type": "station", "around": [59, 0], "spread": 20, "speed": boat_speed}
    probe = {"start": [0, 0], "speed": speed, "policy": policy, "believes": {"boat": far}}
    probe["sensor"] = {"type": "gaussian", "sigma": 10, "pd": 1e-3}
    model = played(scenario((60, 1), still([59, 0]), probe, steps=12))
    assert model["probe"].positions[-1][0] == pytest.approx(12 * speed)


@pytest.mark.parametrize("speed", [3.9, 4, 6])
def test_a_hazard_bends_even_a_route_that_fits_in_one_step(speed):
    barrier = [{"rect": [2, 0, 2, 3], "cost": 1000}]
    assert route([[4, 0]], 1, speed=speed, avoids=barrier) != [(4, 0)]
