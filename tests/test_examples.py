from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parents[1]
EXAMPLES = [
    ROOT / f"examples/{name}.py"
    for name in ("freeze", "nearest", "jamming", "bearing", "forgetting", "fuel")
]


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_an_example_is_short_public_and_shown_in_the_docs(path):
    text = path.read_text(encoding="utf-8")
    assert len(text.splitlines()) <= 30
    assert "mtd_abm." not in text
    assert text in (ROOT / "docs/components.md").read_text(encoding="utf-8")


@pytest.mark.slow
@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_an_example_keeps_its_contract(cli, path):
    assert cli("verify", path).code == 0


def test_the_examples_run_in_a_study_on_several_workers_and_replay(cli):
    plugins = [word for path in EXAMPLES for word in ("--plugin", path)]
    words = "study", ROOT / "examples/components.yaml", *plugins, "--out", "out"
    assert cli(*words, "--runs", 6, "--workers", 2).code == 0
    summary = pd.read_csv("out/summary.csv", index_col="case")
    assert summary.fuel_burnt.gt(0).all()
    assert summary.fuel_burnt.nunique() == len(summary)
    for case in ("freezing", "jammed", "bearings"):
        assert cli("replay", "out", case, 1, *plugins).code == 0
