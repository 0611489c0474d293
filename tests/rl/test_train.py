import json
import subprocess
import sys
from pathlib import Path

import pytest

import mtd_abm as mtd
from mtd_abm import rl

EXAMPLE = Path(__file__).parents[2] / "examples/train.py"


def trained(folder, *options):
    command = [sys.executable, EXAMPLE, "--out", folder, *options]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    figures = {
        line[:9].strip(): float(line[9:].split()[1])
        for line in done.stdout.splitlines()
        if "p_detect" in line
    }
    return json.loads((folder / "policy.json").read_text(encoding="utf-8")), figures


def test_the_quick_setting_saves_a_plug_in_that_runs_on_workers(tmp_path):
    policy, figures = trained(tmp_path, "--quick")
    assert list(figures) == ["rbe", "trained", "random", "as given"]
    mtd.load_plugin(EXAMPLE)
    keys = {"scenario": "sound", "cases": {"trained": rl.deployment("sound", policy)}}
    effort = {"runs": 20, "seed": 1, "method": "sample"}
    result = mtd.study(keys | effort, tmp_path / "study", workers=2)
    assert result["trained"]["p_detect"].value == pytest.approx(figures["trained"], abs=1e-3)


@pytest.mark.slow
def test_the_same_seed_trains_the_same_weights(tmp_path):
    assert trained(tmp_path, "--quick") == trained(tmp_path, "--quick")


@pytest.mark.slow
def test_training_does_far_better_than_chance(tmp_path):
    _, figures = trained(tmp_path)
    assert figures["trained"] > figures["random"] + 0.3
