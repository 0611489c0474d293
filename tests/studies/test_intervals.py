import runpy
from pathlib import Path

import pytest

import mtd_abm as mtd
from mtd_abm.evaluation.intervals import skewed_mean, wilson
from tests.helpers import evaluate, scenario, still

BENCHMARK = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/intervals.py"))


def test_wilsons_interval_has_its_published_values():
    assert wilson(81 / 263, 263)[1:] == pytest.approx((0.2553, 0.3662), abs=5e-5)


def test_without_skew_the_interval_is_students_and_with_it_leans_the_same_way():
    assert skewed_mean(10, 1, 0, 10) == pytest.approx((10, 10 - 2.2622, 10 + 2.2622), abs=1e-4)
    _, low, high = skewed_mean(10, 1, 0.3, 10)
    assert high - 10 > 2.2622 > 10 - low


@pytest.mark.parametrize("runs", [1, 5, 100])
def test_intervals_stay_open_at_0_and_1(runs):
    never, always = (
        evaluate(
            scenario(pattern=still([0, 0]), searcher={"start": start}, steps=2),
            method="sample",
            runs=runs,
        )
        for start in ([5, 5], [0, 0])
    )
    assert never.p_detect == pytest.approx(wilson(0, runs))
    assert always.p_detect == pytest.approx(wilson(1, runs))


@pytest.mark.parametrize("name", BENCHMARK["on_a_line"]())
def test_intervals_cover_known_values(name):
    """The short form of the benchmark. A true 95% falls under 80% here once in 3,000 times."""
    assert min(BENCHMARK["coverage"](BENCHMARK["on_a_line"]()[name], range(35)).values()) >= 0.8


def test_drawing_the_tail_of_a_pass_leaves_no_bias():
    # A random probe's time is geometric. Cutting the tail off would take over 0.1 from its mean.
    skewed = {"world.size": [2, 1], "searchers.probe.policy": "random", "steps": 400}
    result = evaluate(mtd.load("line", skewed | {"searchers.probe.sensor.pd": 0.9}), runs=3000)
    value, low, high = result.time_to_detect
    assert result.p_detect.value == pytest.approx(1, abs=1e-9)
    assert abs(value - 2 / 0.9) < high - low < 0.06
