import json

import numpy as np
import pandas as pd
import pytest

import mtd_abm as mtd
from mtd_abm.planning import adversary
from mtd_abm.planning.game import solve_matrix
from tests.helpers import assert_agree, evaluate, scenario, transit
from tests.planning.exhaustive import all_plans, miss_table, paths, small_case


def channels(count):
    """A boat lies in one of several separate channels, and there is one perfect look."""
    probe = {"speed": "any", "policy": "planner"}
    return scenario(searcher=probe, world={"drawing": "#".join("." * count)}, steps=1)


def walking(seed):
    case = small_case(4 * seed + 1, steps=3, longest=4)
    start = tuple(np.argwhere(case.world.water)[seed].tolist())
    case = case.replace({"targets.boat.pattern": {"type": "walk", "start": start, "moves": 4}})
    routes = [[case.world.index(cell) for cell in path[1:]] for path in paths(case.world, start, 3)]
    return case, np.array(routes)


def detection_of(case, goals, routes):
    spec = case.compiled.searchers["one"]
    courses = spec.kinematics.follow(spec.starts[0].cell, goals)
    cells = [case.world.index(course.points[-1]) for course in courses]
    return 1 - miss_table(case, "one")[cells, routes].prod(axis=1)


@pytest.mark.parametrize("count", [1, 2, 5, 9])
def test_one_perfect_look_at_one_of_k_channels_is_worth_one_in_k(count):
    result = mtd.plan(channels(count), patrol=True)
    assert result.worst_cases["boat"].p_detect == (count == 1)
    assert (result.patrol.guarantee, result.patrol.gap) == pytest.approx((1 / count, 0), abs=1e-7)
    assert [chance for chance, _ in result.patrol.plans] == pytest.approx([1 / count] * count)


@pytest.mark.parametrize("seed", range(8))
def test_worst_case_guarantee_and_value_against_every_route_and_plan(seed):
    case, routes = walking(seed % 3) if seed > 5 else walking(seed)
    result = mtd.plan(
        case.replace({"searchers.one.sensor.pd": 0.5}) if seed > 5 else case, patrol=True
    )
    case, patrol = result.scenario, result.patrol
    assert result.worst_cases["boat"].p_detect == pytest.approx(
        detection_of(case, result.plan[0], routes).min()
    )
    worst = sum(chance * detection_of(case, plan[0], routes) for chance, plan in patrol.plans).min()
    value = solve_matrix(1 - all_plans(case)[:, np.arange(3), routes].prod(axis=2).T)[0]
    assert patrol.guarantee == pytest.approx(worst, abs=1e-9)
    assert patrol.guarantee - 1e-6 <= value <= patrol.ceiling + 1e-6
    assert patrol.gap < 0.01


@pytest.mark.parametrize("seed", range(6))
def test_the_guarantee_still_holds_when_labels_have_to_be_merged(seed, monkeypatch):
    monkeypatch.setattr(adversary, "_MOST_LABELS", 1)
    case, routes = walking(seed)
    patrol = mtd.plan(case, patrol=True, rounds=8).patrol
    worst = sum(chance * detection_of(case, plan[0], routes) for chance, plan in patrol.plans).min()
    assert patrol.guarantee <= worst + 1e-9


def test_a_target_that_knows_the_plan_picks_its_departure_and_has_to_arrive():
    # The sentry guards the only channel, but for a moment away in step 6.
    sentry = {"start": [2, 0], "policy": [[2, 0]] * 6 + [[2, 1], [2, 0]]}
    case = scenario(
        pattern=transit([0, 0], [4, 0], depart=[1, 9]),
        searcher=sentry,
        world={"drawing": "##.##\n....."},
        steps=16,
    )
    chance, route, _ = mtd.plan(case).worst_cases["boat"]
    assert (chance, route.track[6], route.track[-1]) == (0, (2, 0), (4, 0))
    assert (
        mtd.plan(case.replace({"targets.boat.pattern.depart": 7})).worst_cases["boat"].p_detect == 1
    )


@pytest.mark.parametrize("speed", [None, 0.4, 1.7])
@pytest.mark.parametrize(("steps", "depart"), [(5, 1), (9, [1, 7]), (30, 1)])
def test_what_holds_against_the_adversary_holds_against_the_ordinary_target(
    speed, steps, depart, tmp_path
):
    boat = transit([0, 0], {"near": 1, "far": 3}, speed=speed, depart=depart)
    probe = {"start": "near", "sensor": {"type": "cell", "pd": 0.5}, "policy": "rbe"}
    case = scenario((9, 2), boat, probe, {"ports": {"near": [3, 1], "far": [8, 0]}}, steps=steps)
    result = mtd.plan(case, effort=1, patrol=True, rounds=2)
    result.save(tmp_path / "patrol.json", patrol=True)
    patrolling = case.replace(
        {"searchers.probe.policy": {"type": "follow", "file": tmp_path / "patrol.json"}}
    )
    assert result.worst_cases["boat"].p_detect <= result.p_detect + 1e-4
    assert result.patrol.guarantee <= evaluate(patrolling).p_detect.value + 1e-4
    assert result.patrol.ceiling <= result.bound + 1e-4


def test_a_forced_plan_names_a_stale_patrol_beside_it(cli):
    assert cli("plan", "tip-off", "--patrol", "--out", "out").code == 0
    assert "patrol.json was there before" in cli("plan", "tip-off", "--out", "out", "--force").err


def test_a_saved_patrol_is_a_policy_in_studies_and_the_team_draws_one_plan(cli, tmp_path):
    probe = {"speed": "any", "sensor": "cell", "policy": "greedy"}
    case = channels(4).replace({"searchers": {"a": probe, "b": probe}})
    (tmp_path / "in").mkdir()
    (tmp_path / "in/four.yaml").write_text(json.dumps(case.to_dict()))
    result = cli("plan", "in/four.yaml", "--patrol", "--json", "--out", "out").json
    assert result["patrol"]["guarantee"] == pytest.approx(0.5)

    follow = {
        f"searchers.{name}.policy": {"type": "follow", "file": "out/patrol.json"} for name in "ab"
    }
    starts = {"targets.boat.actual.start": [[x, 0] for x in (0, 2, 4, 6)]}
    (tmp_path / "s.yaml").write_text(
        json.dumps({"scenario": "in/four.yaml", "set": follow, "sweep": starts})
    )
    assert cli("study", "s.yaml", "--out", "study", "--workers", 1).code == 0
    summary = pd.read_csv("study/summary.csv")
    assert (summary.p_detect.tolist(), set(summary.method)) == (pytest.approx([0.5] * 4), {"exact"})
    patrolling = mtd.load("in/four.yaml", follow)
    assert_agree(evaluate(patrolling, method="sample", runs=200), evaluate(patrolling))


def test_plan_prints_and_exports_tracks_that_give_the_promised_chance(cli):
    free = ["--set", "searchers.radar.policy=rbe", "--set", "steps=50", "--effort", 1]
    done = cli("plan", "pickets", *free, "--out", "out")
    assert all(
        words in done.out for words in ("rbe", "at most", "Knowing the tracks, boat leaves origin")
    )
    assert pd.read_csv("out/tracks.csv").query("agent == 'radar'").step.tolist() == list(range(51))
    follow = mtd.load(
        "pickets",
        {"steps": 50, "searchers.radar.policy": {"type": "follow", "file": "out/plan.json"}},
    )
    assert f"{evaluate(follow).p_detect.value:.1%}" in done.out
    with pytest.raises(mtd.InputError, match="set its `start`"):
        follow.replace({"searchers.radar.start": [0, 0]})
    with pytest.raises(mtd.InputError, match="not a plan"):
        follow.replace({"searchers.radar.policy.file": "out/tracks.csv"})


def test_a_loose_bound_says_so(cli):
    assert (
        "bound is loose"
        in cli(
            "plan",
            "relay",
            "--set",
            "searchers.probe={start: [9, 0], speed: 0.3, sensor: cell, policy: rbe}",
            "--set",
            "steps=6",
        ).out
    )
