import itertools
import math

import numpy as np
import pytest

import mtd_abm as mtd
from tests.helpers import assert_agree, evaluate, played, scenario, still, transit
from tests.planning.exhaustive import detections, small_case


def classic(size, steps, start, stay, searchers, pd, **world):
    walk = {
        "type": "walk",
        "start": start,
        "stay": stay,
        "moves": 4,
        "walls": "spread",
        "depart": 2,
    }
    searcher = {"moves": 4, "sensor": {"type": "cell", "pd": pd}, "policy": "planner"}
    team = {f"s{k}": searcher | {"start": cell} for k, cell in enumerate(searchers)}
    hq = {"hq": {"members": list(team), "tasking": "joint"}}
    return scenario(size, walk, world=world, steps=steps, searchers=team, commands=hq)


WALL = {
    "obstacles": [{"rect": [4, a, 4, b]} for a, b in ((0, 0), (2, 6), (8, 8))],
    "ports": {"near": [0, 4], "far": [7, 4]},
}
PAIR = {"obstacles": [{"rect": [2, 2, 2, 4]}], "ports": {"low": [4, 0], "high": [5, 6]}}


@pytest.mark.parametrize(
    ("arguments", "world", "optimum"),
    [
        (((3, 3), 10, [2, 2], 0.4, [[0, 0]], 1), {}, 0.778602496),  # Eagle (1984)
        (((11, 11), 17, [5, 5], 0.6, [[0, 0]], 0.6), {}, 0.297847343),
        (((9, 9), 18, {"near": 1, "far": 3}, 0.8, [[2, 4]], 0.7), WALL, 0.422909998),
        (((7, 7), 10, {"low": 1, "high": 1}, 0.7, [[0, 3]] * 2, 0.6), PAIR, 0.406954759),
    ],
)
def test_proved_optima(arguments, world, optimum):
    result = evaluate(classic(*arguments, **world))
    assert result.method == "exact"
    assert 0.995 <= result.p_detect.value / optimum <= 1 + 1e-6


def test_fifty_random_cases_solved_exhaustively():
    shares, bounds = [], []
    for seed in itertools.count():
        case = small_case(seed)
        if (optimum := detections(case).sum(axis=1).max()) < 1e-6:
            continue
        result = mtd.plan(case, effort=1)
        assert result.p_detect <= optimum + 1e-9 <= result.bound + 2e-9
        shares.append(result.p_detect / optimum)
        bounds.append(result.bound / optimum)
        if len(shares) == 50:
            break
    assert np.mean(shares) >= 0.995
    assert np.mean(bounds) <= 1.2


@pytest.mark.parametrize("seed", range(1, 13))
def test_the_bound_holds_without_branching_too(seed, monkeypatch):
    monkeypatch.setattr("mtd_abm.planning.bounds._MOST_BRANCHES", 0)
    monkeypatch.setattr(
        "mtd_abm.planning.solving.find_goals", lambda line, team, *_, **__: [()] * len(team)
    )
    case = small_case(seed)
    assert mtd.plan(case).bound >= detections(case).sum(axis=1).max() - 1e-9


@pytest.mark.parametrize("seed", [1, 2, 3, 5, 6])
def test_the_least_expected_time_charges_escapes_the_whole_horizon(seed):
    case = small_case(seed)
    times = 6 - detections(case) @ np.arange(6)[::-1]
    assert mtd.plan(case, objective="time").expected_time == pytest.approx(times.min(), rel=2e-3)


def test_the_planner_beats_the_paper_on_three_ports():
    team = {
        f"searchers.{name}.{key}": value
        for name in ("cutter", "patrol")
        for key, value in (("policy", "planner"), ("believes", {}))
    }
    assert (
        evaluate(mtd.load("three-ports", team | {"searchers.patrol.start": "south"})).p_detect.value
        >= 0.87
    )


@pytest.mark.parametrize(("slots", "sweep"), [(20, 15.376), (30, 22.836), (40, 30.312)])
def test_the_planner_matches_the_sweep_on_a_line(slots, sweep):
    planner = {"type": "planner", "effort": 1}
    line = mtd.load("line", {"world.size": [slots, 1], "searchers.probe.policy": planner})
    assert evaluate(line).time_to_detect.value <= sweep + 5e-4


def crossing(speed, boat_speed, policy="planner", **keys):
    probe = {
        "start": [17, 1],
        "speed": speed,
        "sensor": {"type": "gaussian", "sigma": 1, "pd": 0.4},
        "policy": policy,
    }
    world = {
        "obstacles": [{"rect": [12, 0, 13, 6]}],
        "hazards": [{"rect": [14, 7, 16, 8], "cost": 3}],
    }
    return scenario(
        (20, 12), transit([0, 9], [19, 10], speed=boat_speed), probe, world, steps=30, **keys
    )


@pytest.mark.slow
@pytest.mark.parametrize("speed", [None, 0.45, 1.3, 6, "any"])
@pytest.mark.parametrize("boat_speed", [None, 1.6])
def test_with_any_speeds_the_plan_is_flown_as_promised_and_stays_under_the_bound(speed, boat_speed):
    case = crossing(speed, boat_speed, {"type": "planner", "effort": 1, "caution": 0})
    result = mtd.plan(case, effort=1)
    error = 0.01 if boat_speed else 1e-6
    assert evaluate(case).p_detect.value == pytest.approx(result.p_detect, abs=error)
    assert result.rbe.value - 0.01 <= result.p_detect <= result.bound
    if speed != "any":
        moves = itertools.starmap(math.dist, itertools.pairwise(result.positions["probe"]))
        assert max(moves) <= (speed or math.sqrt(2)) + 1e-6


@pytest.mark.slow
@pytest.mark.parametrize("speed", [None, 1.3])
def test_a_report_that_changes_the_picture_makes_it_plan_again(speed):
    probe = {
        "start": [20, 6],
        "speed": speed,
        "sensor": {"type": "disc", "range": 1.5, "pd": 0.5},
        "policy": "planner",
    }
    ports = {"ports": {"north": [24, 12], "south": [24, 0]}}
    case = scenario((25, 13), transit([0, 6], {"north": 1, "south": 1}), probe, ports, steps=35)
    tip = {"reports.tip": {"step": 6, "to": "probe", "about": "boat"}}
    assert played(case)["probe"].decision.reason == "following the plan of step 1"
    assert played(case.replace(tip))["probe"].decision.reason == "following the plan of step 6"
    informed = evaluate(case.replace(tip))
    assert informed.p_detect.value > evaluate(case).p_detect.value + 0.01
    assert_agree(evaluate(case.replace(tip), method="sample", runs=100), informed, ["p_detect"])


def test_the_truth_doesnt_reach_the_plan():
    case = crossing(None, None)
    tracks = [
        evaluate(it).tracks["probe"][:15]
        for it in (case, case.replace({"targets.boat.actual": still([0, 0])}))
    ]
    assert tracks[0] == tracks[1]


@pytest.mark.parametrize("order", [["probe", "picket"], ["picket", "probe"]])
def test_a_plan_leaves_to_a_fixed_team_mate_what_it_will_find(order):
    boat = {"type": "walk", "start": {"west": 3, "east": 1}, "stay": 1}
    searchers = {
        "probe": {"start": [4, 0], "sensor": "cell", "policy": "planner"},
        "picket": {"start": [4, 0], "sensor": "cell", "policy": [[3, 0], "west"]},
    }
    hq = {"hq": {"members": order, "tasking": "joint"}}
    case = scenario(
        (9, 1),
        boat,
        world={"ports": {"west": [0, 0], "east": [8, 0]}},
        searchers=searchers,
        commands=hq,
        steps=4,
    )
    assert evaluate(case).p_detect.value == mtd.plan(case).p_detect == 1


def test_it_plans_for_several_targets_at_once():
    boats = {
        "boat": {"pattern": still([0, 0])},
        "skiff": {"pattern": transit([9, 0], [5, 0], speed=0.5, depart=9)},
    }
    case = scenario(
        (10, 1), searcher={"start": [2, 0], "policy": "planner"}, targets=boats, steps=11
    )
    assert evaluate(case, runs=20).figures["p_all"].value == 1


def test_a_problem_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setenv("MTD_ABM_MEMORY_GB", "1.22")
    with pytest.raises(mtd.InputError, match="too large to plan"):
        mtd.plan("three-ports")


@pytest.mark.parametrize("speed", [1, 1.7, 3])
def test_with_a_speed_it_keeps_up_with_rbe_on_a_diffuse_belief(speed):
    result = mtd.plan(
        scenario((10, 10), searcher={"start": [1, 3], "speed": speed, "policy": "rbe"}, steps=15)
    )
    assert result.p_detect >= result.rbe.value
