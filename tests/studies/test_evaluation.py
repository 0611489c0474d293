import numpy as np
import pytest
from hypothesis import given, settings

import mtd_abm as mtd
from mtd_abm.evaluation import evaluating
from mtd_abm.evaluation.method import choose_method
from tests.helpers import (
    assert_agree,
    drawing,
    evaluate,
    random_water,
    scenario,
    seeds,
    still,
    transit,
)


def never_sampled(seed):
    """A random scenario that exact or conditional evaluation accepts."""
    rng = np.random.default_rng(seed)
    water, cells = random_water(rng, longest=8)

    def one_of(*choices):
        return choices[rng.integers(len(choices))]

    def motion():
        walk = {"type": "walk", "start": one_of("anywhere", "a")}
        passage = transit("a", {"b": 1, "c": 2})
        return one_of(walk, passage, passage) | {
            "speed": one_of(None, 0.6, 1.8),
            "depart": one_of(1, [1, 4]),
        }

    def searcher(policies):
        sensor = one_of(
            {"type": "cell"}, {"type": "gaussian", "sigma": 0.8}, {"type": "disc", "range": 1.5}
        )
        return {
            "start": one_of(cells[-1], {"b": 1, "c": 1}),
            "speed": one_of(None, 0.7, 2, "any"),
            "sensor": sensor | {"pd": one_of(0.2, 0.5), "pfa": one_of(0, 0, 0.1)},
            "policy": one_of(*policies),
        }

    several = seed % 4 == 0
    policies = ["hold", ["a", "b"], "random"] + ["rbe", "greedy", "bps"] * (not several)
    boats = {
        name: {"pattern": motion(), "actual": one_of({}, {"speed": 1})}
        for name in ["boat", "skiff"][: 1 + several]
    }
    tip = {"tip": {"step": 2, "to": "hq", "about": "boat", "accuracy": 0.8}}
    return scenario(
        world={"drawing": drawing(water), "ports": dict(zip("abc", cells, strict=False))},
        steps=8,
        stop_on="detection" if several else one_of("detection", "alarm"),
        targets=boats,
        searchers={name: searcher(policies) for name in ("one", "two")},
        commands={"hq": {"members": ["one", "two"], "tasking": one_of("none", "joint")}},
        reports=tip if "to" in boats["boat"]["pattern"] else {},
    )


@pytest.mark.slow
@given(seeds)
@settings(max_examples=16)
def test_sampling_agrees_with_exact_and_conditional_evaluation(seed):
    case = never_sampled(seed)
    carried = evaluate(case, runs=80)
    assert carried.method != "sampled"
    assert_agree(evaluate(case, method="sample", runs=400), carried)


def test_a_transit_past_fixed_sensors():
    pickets = mtd.load("pickets")
    result = evaluate(pickets)
    assert result.p_detect == pytest.approx([0.605033] * 3, abs=1e-6)
    assert result.time_to_detect.value == pytest.approx(34.7135, abs=1e-4)
    assert result.duration.value == pytest.approx(45.8229, abs=1e-4)
    assert result.by_destination()["south"].value == pytest.approx(0.807642, abs=1e-6)
    for changes, chance in (
        ({"world.hazards": []}, 0.617784),
        ({"targets.boat.actual.to": "south"}, 0.807642),
    ):
        assert evaluate(pickets.replace(changes)).p_detect.value == pytest.approx(chance, abs=1e-6)


def test_sampling_agrees_with_exact_on_three_ports():
    case = mtd.load("three-ports")
    assert_agree(evaluate(case, method="sample", runs=100), evaluate(case))


def test_verified_false_alarms_mislead_nobody():
    result = evaluate(mtd.load("line", {"searchers.probe.sensor.pfa": 0.1}), runs=200)
    value, low, high = result.time_to_detect
    assert result.method == "conditional"
    assert abs(value - 15.672295) < high - low < 0.2


def test_several_targets_give_the_mean_any_and_all():
    boats = {"boat": {"pattern": still([0, 0])}, "skiff": {"pattern": transit([3, 0], [0, 0])}}
    probe = {"start": [0, 0], "sensor": {"type": "cell", "pd": 0.5}}
    result = evaluate(scenario((5, 1), searcher=probe, targets=boats, steps=4))
    values = [result.figures[name].value for name in ("p_detect", "p_any", "p_all", "duration")]
    assert values == pytest.approx([23 / 32, 31 / 32, 15 / 32, 3 + 1 / 8])


def test_searchers_that_detect_together_share_the_credit():
    searchers = {
        name: {"start": [0, 0], "sensor": {"type": "cell", "pd": pd}, "policy": "hold"}
        for name, pd in (("keen", 0.8), ("dim", 0.5))
    }
    figures = evaluate(scenario(pattern=still([0, 0]), searchers=searchers, steps=1)).figures
    assert [figures[f"found_by[{name}]"].value for name in searchers] == pytest.approx([0.6, 0.3])


def test_with_no_detection_there_is_no_time_to_detect():
    for method in ("auto", "sample"):
        result = evaluate(scenario(), method=method, runs=10)
        assert (result.p_detect.value, result.time_to_detect) == (0, None)


@pytest.mark.parametrize(
    ("changes", "method"),
    [
        ({}, "exact"),
        ({"searchers.probe.policy": "random"}, "conditional"),
        ({"searchers.picket.sensor.pfa": 0.1}, "conditional"),
        ({"searchers.picket.sensor.pfa": 0.1, "stop_on": "alarm"}, "exact"),
        ({"searchers.picket.sensor.pfa": 0.1, "searchers.probe.policy": "hold"}, "exact"),
        ({"targets.other.pattern": "walk"}, "sampled"),
        ({"targets.other.pattern": "walk", "searchers.probe.policy": "hold"}, "exact"),
        (
            {"targets.other.pattern": "walk", "searchers.probe.policy": "hold", "stop_on": "alarm"},
            "sampled",
        ),
    ],
)
def test_the_method_is_the_cheapest_that_is_right(changes, method):
    assert choose_method(mtd.load("relay", changes)).method == method


def test_the_map_of_escapes_worked_out_by_hand():
    probe = {"start": [2, 0], "sensor": {"type": "cell", "pd": 0.75}}
    result = mtd.evaluate(scenario((6, 1), transit([0, 0], [4, 0]), probe))
    np.testing.assert_allclose(result.escapes.ravel(), [0, 0.25, 0.25, 0.25, 0.25, 0])


@pytest.mark.parametrize("changes", [{}, {"stop_on": "alarm", "searchers.probe.sensor.pfa": 0.1}])
def test_the_map_of_escapes_agrees_with_sampling(changes):
    longer = {
        "steps": 9,
        "reports.tip.step": 3,
        "searchers.probe.sensor.pd": 0.2,
        "targets.boat.pattern.speed": 1.5,
    }
    case = mtd.load("tip-off", longer | changes)
    sampled = mtd.evaluate(case, method="sample", runs=1500, workers=1)
    np.testing.assert_allclose(sampled.escapes, mtd.evaluate(case).escapes, atol=0.03)


def test_within_runs_until_the_intervals_are_narrow_enough():
    result = evaluate(mtd.load("relay"), method="sample", within=0.08)
    value, low, high = result.duration
    assert 0.06 * value < (high - low) / 2 <= 0.08 * value
    assert result.precise_enough


def test_figures_dont_depend_on_workers_and_plugins_reach_them(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(
        "import mtd_abm as mtd\n"
        "class Dart(mtd.Policy, name='dart'):\n"
        "    def decide(self, view, rng):\n"
        "        return mtd.Decision([(int(rng.integers(20)), 0)])\n"
    )
    mtd.load_plugin(tmp_path / "mine.py")
    case = mtd.load("line", {"searchers.probe.policy": "dart", "steps": 20})
    monkeypatch.setattr("mtd_abm.evaluation.parallel._WORTH_WORKERS", 1e-9)
    monkeypatch.setattr(evaluating, "_BATCH_SECONDS", 0.01)
    one, two = (mtd.evaluate(case, runs=60, workers=workers) for workers in (1, 2))
    assert one.figures == two.figures
    np.testing.assert_array_equal(one.escapes, two.escapes)
