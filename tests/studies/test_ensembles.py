"""The method `ensemble`, and conditional passes on tracks."""

import json
import math

import numpy as np
import pandas as pd
import pytest

import mtd_abm as mtd
from tests.engine.waters import HASTY, adrift, disc, passage, vessel, waters
from tests.helpers import assert_agree, evaluate

EYES = {"type": "gaussian", "sigma": "1.5 nmi", "pd": 0.5, "per": "10 min"}
BASE = waters(
    (24, 15),
    passage([0, 7], {"north": 1, "south": 2}, [10, 14], 1.5, depart=["0 h", "1 h"]),
    {"a": vessel("north", 9, EYES, "rbe"), "b": vessel([16, 7], 6, EYES, "rbe")},
    {"ports": {"north": [23, 14], "south": [23, 0]}, "obstacles": [{"rect": [10, 6, 12, 8]}]},
    "20 min",
    "3 h",
    commands={"hq": {"members": ["a", "b"], "at": [11, 7]}},
)


def tip(**keys):
    return {"reports.tip": {"step": 3, "to": "hq", "about": "boat", "accuracy": 0.8, **keys}}


EFFECTS = {
    "ensemble": {
        "a tip and start ports": tip() | {"searchers.a.start": {"north": 1, "south": 3}},
        "several targets": {
            "searchers.a.policy": ["south"],
            "searchers.b.policy": "hold",
            "targets.raft.pattern": adrift([18, 7], 2, 1),
            "targets.buoy.pattern": {"type": "station", "around": "south", "speed": "3 kn"},
        },
        "late joint orders": {"commands.hq.tasking": "joint", "commands.hq.delay": "20 min"},
        "a habit that is broken": {"targets.boat.actual": {"via": [[6, 13]], "speed": "16 kn"}},
        "a planted position": tip(says="position", claim=[5, 10], radius="2 nmi"),
        "false alarms that end it": {"stop_on": "alarm", "searchers.b.sensor.pfa": 0.05},
        "a planner with fuel": {"searchers.a.policy": HASTY, "searchers.a.endurance": "2 h"},
    },
    "conditional": {
        "a position": tip(says="position", radius="2 nmi", age="20 min", step=5),
        "a departure": tip(says="departure", tolerance="10 min"),
        "a link that fades": {"commands.hq.tasking": "joint", "commands.hq.loss": 0.4},
        "a random policy": {"searchers.b.policy": "bps"},
    },
}
QUICK = ("several targets",)


@pytest.mark.parametrize(
    ("method", "effect"),
    [
        pytest.param(method, effect, marks=[pytest.mark.slow] * (effect not in QUICK))
        for method, its in EFFECTS.items()
        for effect in its
    ],
)
def test_every_figure_agrees_with_whole_episodes(method, effect):
    case = BASE.replace(EFFECTS[method][effect])
    reference = evaluate(case, runs=40)
    assert reference.method == method
    assert_agree(evaluate(case, method="sample", runs=120), reference)


def test_the_map_of_escapes_agrees_with_whole_episodes():
    case = BASE.replace({"searchers.a.policy": "hold", "searchers.b.policy": "hold"})
    carried, sampled = (
        evaluate(case, method=it, runs=600, map_escapes=True).escapes for it in ("auto", "sample")
    )
    for axis in (0, 1):
        np.testing.assert_allclose(carried.sum(axis).cumsum(), sampled.sum(axis).cumsum(), atol=0.5)


def picket(miles=2):
    """The raft's distance has a Rayleigh distribution."""
    searchers = {"s": vessel([15, 15], 1, disc(miles))}
    return waters((31, 31), adrift([15, 15], 2.5), searchers, steps=1)


def share_within(miles):
    return 1 - math.exp(-(miles**2) / (2 * 2.5**2))


def test_a_chance_is_known_to_half_a_point_and_the_seed_fixes_it():
    first, again, other = (evaluate(picket(), seed=seed).p_detect for seed in (1, 1, 2))
    assert first == again != other
    assert first.low < first.value < first.high <= first.low + 0.01
    assert first.value == pytest.approx(share_within(2), abs=0.005)


def test_within_draws_more_tracks_until_the_interval_is_narrow_enough():
    usual, precise = evaluate(picket()), evaluate(picket(), within=0.002)
    value, low, high = precise.p_detect
    assert precise.runs > usual.runs
    assert precise.precise_enough
    assert (high - low) / 2 <= 0.002 * value
    assert value == pytest.approx(share_within(2), abs=high - low)


@pytest.mark.slow
@pytest.mark.parametrize("miles", [0.3, 2])
def test_intervals_cover_the_true_chance_95_times_in_100(miles):
    case = picket(miles)
    figures = [evaluate(case, seed=seed).p_detect for seed in range(400)]
    assert 0.92 <= np.mean([it.low <= share_within(miles) <= it.high for it in figures]) <= 0.99


def test_figures_dont_depend_on_workers_or_on_mapping_the_escapes():
    case = BASE.replace(tip())
    assert evaluate(case).figures == mtd.evaluate(case, workers=2).figures


@pytest.fixture
def study(tmp_path):
    (tmp_path / "picket.yaml").write_text(json.dumps(picket().to_dict()))
    sweep = {"searchers.s.sensor.range": ["2 nmi", "3 nmi"]}
    return {"scenario": str(tmp_path / "picket.yaml"), "sweep": sweep, "within": 0.003}


def summary(folder):
    return (folder / "summary.csv").read_bytes()


def test_a_study_gives_what_evaluate_does_with_any_workers(study, tmp_path):
    for count in (1, 2):
        mtd.study(study, tmp_path / str(count), workers=count)
    assert summary(tmp_path / "1") == summary(tmp_path / "2")
    row = pd.read_csv(tmp_path / "1/summary.csv").iloc[0]
    assert row.method == "ensemble"
    assert (row.p_detect, row.p_detect_low, row.p_detect_high) == pytest.approx(
        evaluate(picket(), within=0.003).p_detect
    )


def test_a_study_that_lost_some_batches_resumes_to_the_same_figures(study, tmp_path):
    mtd.study(study, tmp_path / "out", workers=1)
    whole, batches = summary(tmp_path / "out"), sorted((tmp_path / "out/runs").glob("*.parquet"))
    assert len(batches) > 2
    for path in (*batches[1::2], tmp_path / "out/summary.csv"):
        path.unlink()
    mtd.study(study, tmp_path / "out", workers=1)
    assert summary(tmp_path / "out") == whole


@pytest.mark.parametrize("run", [0, 5, 17])
def test_any_run_of_an_ensemble_can_be_replayed(study, run, tmp_path):
    mtd.study(study, tmp_path / "out", workers=1)
    record = mtd.replay(tmp_path / "out", 0, run)
    assert (record.outcome, record.tracks["s"]) == ("carried", [(15, 15)] * 2)
