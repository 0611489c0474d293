"""The planner respects sight, hazards, fuel, wings and the time that a boat needs."""

import pytest

import mtd_abm as mtd
from tests.helpers import evaluate, picket, played, scenario, still, transit

WALL = {"obstacles": [{"rect": [3, 0, 3, 4]}]}
EYES = {"type": "disc", "range": 3, "pd": 0.5, "blocked_by_land": True}


@pytest.mark.parametrize("speed", [None, 1.5])
def test_land_hides_what_is_behind_it(speed):
    probe = picket(
        2, speed=speed, policy={"type": "waypoints", "points": [[2, 0], [2, 2]], "loop": True}
    )
    case = scenario((7, 7), still([4, 1]), probe | {"sensor": EYES}, WALL, steps=3)
    assert evaluate(case).p_detect.value == 0
    assert evaluate(
        case.replace({"searchers.probe.sensor.blocked_by_land": False})
    ).p_detect.value == pytest.approx(0.875)
    assert evaluate(
        case.replace({"targets.boat.pattern.start": [1, 1]})
    ).p_detect.value == pytest.approx(0.875)


@pytest.mark.parametrize("policy", ["planner", "rbe"])
def test_a_searcher_goes_round_to_where_it_can_see(policy):
    """Seven moves take it from [2, 0] to [4, 5], and one more to where [4, 1] is in range."""
    probe = picket(2, policy=policy) | {"sensor": EYES}
    case = scenario((7, 7), still([4, 1]), probe, WALL, steps=10)
    assert evaluate(case).p_detect.value == pytest.approx(1 - 0.5**3)


def test_an_aircraft_is_planned_straight_over_the_land():
    case = scenario(
        (7, 7), still([6, 0]), picket(0, pd=0.5, policy="planner", flies=True), WALL, steps=7
    )
    result = mtd.plan(case)
    assert (result.p_detect, result.bound, evaluate(case).p_detect.value) == pytest.approx(
        [0.75] * 3
    )


@pytest.mark.parametrize("speed", [None, 2])
@pytest.mark.parametrize(("caution", "chance"), [(0.04, 0.5), (0.06, 0)])
def test_it_crosses_a_hazard_only_for_a_prize_that_pays_for_it(caution, chance, speed):
    """A step in a cost of 11 is charged ten times the caution; a fast boat is there for half."""
    steps, share = (4, 1) if speed is None else (2, 2)
    probe = picket(0, speed=speed, policy={"type": "planner", "caution": caution * share})
    two_places = {"type": "walk", "start": {"near": 1, "far": 1}, "stay": 1}
    world = {
        "hazards": [{"rect": [1, 0, 1, 0], "cost": 11}],
        "ports": {"near": [4, 0], "far": [11, 0]},
    }
    case = scenario((12, 1), two_places, probe, world, steps=steps)
    assert evaluate(case).p_detect.value == pytest.approx(chance)


def test_it_waits_for_a_storm_to_pass():
    world = {"hazards": [{"rect": [2, 0, 3, 0], "cost": 50, "during": [1, 5]}]}
    case = scenario((8, 1), still([6, 0]), picket(0, policy="planner"), world, steps=12)
    result = evaluate(case)
    assert (result.p_detect.value, result.duration.value) == (1, 10)


def sorties(speed=None, depart=20, steps=40, **keys):
    probe = picket(10, 4, pd=0.5, policy="planner", speed=speed, endurance=8, refuel=30) | keys
    lane = {"obstacles": [{"rect": [0, 1, 9, 4]}, {"rect": [11, 1, 20, 4]}]}
    return scenario((21, 5), transit([0, 0], [20, 0], depart=depart), probe, lane, steps=steps)


def test_its_one_sortie_is_timed_for_when_the_target_comes_by():
    """The lane is four steps from base, so eight steps of fuel give a single look at it."""
    assert evaluate(sorties()).p_detect.value == pytest.approx(0.5)
    assert evaluate(sorties(policy="rbe")).p_detect.value == 0, "it goes out at once"
    assert evaluate(sorties(endurance=7)).p_detect.value == 0


@pytest.mark.parametrize("speed", [None, 0.8, 2])
def test_a_plan_never_has_to_be_broken_off_for_fuel(speed):
    case = sorties(
        speed,
        depart=[1, 25],
        endurance=14,
        refuel=3,
        sensor={"type": "gaussian", "sigma": 1, "pd": 0.2},
    )
    model = mtd.SearchModel(case.replace({"targets.boat.actual.depart": 99}))
    while model.running:
        model.step()
        assert "plan" in model["probe"].decision.reason
    assert mtd.plan(case).p_detect == pytest.approx(evaluate(case).p_detect.value, abs=1e-6)
    assert evaluate(case).p_detect.value > 0.1


@pytest.mark.slow
def test_a_fast_searcher_goes_out_again_after_refuelling():
    helicopter = {"endurance": "150 min", "refuel": "40 min", "policy": "planner"}
    changes = {f"searchers.helicopter.{key}": it for key, it in helicopter.items()}
    case = mtd.load("life-raft", changes | {"steps": "6 h", "world.cell": "1.5 nmi"})
    chances = mtd.plan(case, effort=0).detections
    first, second = chances[:80].sum(), chances[80:].sum()
    assert min(first, second / (1 - first)) > 1 / 3


def test_a_spotter_looks_where_a_boat_can_still_follow_up():
    """East is likelier, but the cutter is too far west to catch a boat that goes there."""
    ports = {"middle": [10, 0], "west": [0, 0], "east": [20, 0]}
    searchers = {
        "aircraft": picket(10, policy="planner", flies=True),
        "cutter": picket(2, pursues=True),
    }
    case = scenario(
        (21, 1),
        transit("middle", {"west": 1, "east": 2}),
        world={"ports": ports},
        searchers=searchers,
        links={"radio": {"between": list(searchers)}},
        stop_on="intercept",
    )
    assert played(case)["aircraft"].track[1] == (9, 0)
    assert played(case.replace({"links": {}}))["aircraft"].track[1] == (11, 0)
