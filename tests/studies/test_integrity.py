"""Stored runs are never mixed with others, and damage is never pooled."""

import importlib
import json
import shutil
import sys
import types

import pandas as pd
import pytest

import mtd_abm as mtd
from mtd_abm.core import parts
from mtd_abm.evaluation import parcels
from mtd_abm.experiments import manifest, runner
from mtd_abm.output.reports.headlines import notices

STUDY = {
    "scenario": "line",
    "set": {"world.size": [6, 1], "steps": 12},
    "cases": {"a": {}},
    "method": "sample",
    "runs": 12,
}
POSTED = {
    "scenario": "line",
    "set": {
        "world.size": [6, 1],
        "steps": 1,
        "targets.walker.pattern": {"type": "walk", "stay": 1, "start": [2, 0]},
    },
    "cases": {"a": {"searchers.probe.policy": "post"}},
    "method": "sample",
    "runs": 4,
}
NOTEBOOK = """
import functools
import numpy as np
import mtd_abm as mtd

{before}

class Post(mtd.Policy, name="post"):
    {inside}
    def decide(self, view, rng):
        return mtd.Decision([{cell}])
"""


def batches(folder):
    return sorted(folder.glob("runs/*.parquet"))


def flip(path, at):
    content = bytearray(path.read_bytes())
    content[at] ^= 1
    path.write_bytes(content)


@pytest.fixture
def whole(tmp_path):
    return mtd.study(STUDY, tmp_path / "whole", workers=1)


@pytest.fixture
def notebook(monkeypatch):
    """Runs a cell, as a notebook does, and returns its namespace."""
    monkeypatch.setitem(sys.modules, "__main__", main := types.ModuleType("__main__"))

    def run(before="", inside="", cell="(2, 0)", x=2):
        exec(
            NOTEBOOK.format(before=before, inside=inside, cell=cell).replace("@X", str(x)),
            vars(main),
        )
        return main

    return run


@pytest.mark.parametrize("share", [0, 0.1, 0.3, 0.6, 0.999])
def test_a_flipped_bit_is_named_and_its_runs_are_made_again(whole, share):
    runs, (file, *_) = whole.runs, batches(whole.folder)
    flip(file, int(share * file.stat().st_size))
    with pytest.raises(mtd.InputError, match=f"{file.name} is damaged"):
        mtd.replay(whole.folder, "a", 0)
    again = mtd.study(STUDY, whole.folder, workers=1)
    assert again.summary.equals(whole.summary)
    pd.testing.assert_frame_equal(again.runs, runs)
    assert again.set_aside == [whole.folder / "set-aside" / file.name]
    assert file.name in next(notices(again))


def test_runs_of_another_study_and_copies_are_not_pooled(tmp_path, whole):
    other = mtd.study(STUDY | {"seed": 1}, tmp_path / "other", workers=1)
    own = batches(whole.folder)[0]
    shutil.copy(own, own.with_stem(f"{own.stem} (copy)"))
    own.unlink()
    shutil.copy(batches(other.folder)[0], own.parent)
    again = mtd.study(STUDY, whole.folder, workers=1)
    assert len(again.set_aside) == 2
    assert again.summary.equals(whole.summary)
    assert pd.read_parquet(whole.folder / "runs").run.tolist() == list(range(12))


def test_merging_two_folders_of_one_study_counts_no_run_twice(tmp_path, whole, monkeypatch):
    monkeypatch.setattr(runner, "_MOST_IN_BATCH", 5)
    for file in batches(mtd.study(STUDY, tmp_path / "twin", workers=1).folder):
        shutil.copy(file, whole.folder / "runs")
    again = mtd.study(STUDY, whole.folder, workers=1)
    assert again.runs.run.tolist() == list(range(12))
    assert again.summary.equals(whole.summary)


def test_a_damaged_manifest_is_named_and_the_runs_outlive_it(whole):
    path, kept = whole.folder / "manifest.json", batches(whole.folder)
    times = [it.stat().st_mtime_ns for it in kept]
    flip(path, path.read_bytes().index(b'"cases"') + 1)
    with pytest.raises(mtd.InputError, match=r"manifest\.json.*damaged"):
        mtd.study(STUDY, whole.folder, workers=1)
    path.unlink()
    with pytest.raises(mtd.InputError, match="no study's"):
        mtd.study(STUDY | {"seed": 1}, whole.folder, workers=1)
    assert mtd.study(STUDY, whole.folder, workers=1).summary.equals(whole.summary)
    assert [it.stat().st_mtime_ns for it in kept] == times


def test_another_versions_folder_is_read_and_never_added_to(whole, monkeypatch):
    monkeypatch.setattr(manifest, "model_fingerprint", lambda: "later")
    stored = mtd.study(STUDY, whole.folder, workers=1)
    assert stored.summary.equals(whole.summary)
    assert "another version" in next(notices(stored))
    with pytest.raises(mtd.InputError, match="another version"):
        mtd.study(STUDY | {"runs": 13}, whole.folder, workers=1)
    flip(batches(whole.folder)[0], 50)
    with pytest.raises(mtd.InputError, match="is damaged"):
        mtd.study(STUDY, whole.folder, workers=1)


def test_a_worker_of_another_version_does_no_work(monkeypatch):
    (packed,) = parcels.Parcel(mtd.load("line").blueprint, []).__reduce__()[1]
    monkeypatch.setattr(parcels, "model_fingerprint", lambda: "later")
    with pytest.raises(mtd.InputError, match="a worker has another version"):
        parcels.opened(packed)


@pytest.mark.parametrize(
    "code",
    [
        {"cell": "(@X, 0)"},
        {"before": "X = @X", "cell": "(X, 0)"},
        {"before": "CELLS = {'post': np.array([@X, 0])}", "cell": "tuple(CELLS['post'].tolist())"},
        {"before": "XS = {@X, 1}", "cell": "(max(XS), 0)"},
        {"before": "def x(value=@X): return value", "cell": "(x(), 0)"},
        {"before": "@functools.cache\ndef x(): return @X", "cell": "(x(), 0)"},
        {"before": "x = (lambda value: lambda: value)(@X)", "cell": "(x(), 0)"},
        {"before": "class Plan: pass\nPLAN = Plan()\nPLAN.x = @X", "cell": "(PLAN.x, 0)"},
        {
            "before": "from typing import ClassVar",
            "inside": "X: ClassVar[int] = @X",
            "cell": "(self.X, 0)",
        },
        {"inside": "_x: int = @X", "cell": "(self._x, 0)"},
        {"inside": "x = property(lambda self: @X)", "cell": "(self.x, 0)"},
        {
            "before": "import pydantic\nclass Plan(pydantic.BaseModel): x: int = @X",
            "cell": "(Plan().x, 0)",
        },
        {"before": "import types\nPLAN = types.MappingProxyType({0: @X})", "cell": "(PLAN[0], 0)"},
        {"before": "import re\nPLAN = re.compile('@X')", "cell": "(int(PLAN.pattern), 0)"},
        {"before": "def plan(): pass\nplan.x = @X", "cell": "(plan.x, 0)"},
        {
            "before": "class P: pass\nA, B = P(), P()\nA.near, B.near, B.x = {B}, {A}, @X",
            "cell": "(max(A.near).x, 0)",
        },
        {"cell": "*[(@X, y) for y in [0]]"},
    ],
    ids=str,
)
def test_any_change_to_a_notebooks_class_is_noticed(tmp_path, notebook, code):
    notebook(**code, x=2)
    assert mtd.study(POSTED, tmp_path, workers=1).summary.p_detect[0] == 1
    notebook(**code, x=2).UNRELATED = 1
    assert mtd.study(POSTED | {"runs": 5}, tmp_path, workers=1).summary.runs[0] == 5
    notebook(**code, x=3)
    with pytest.raises(mtd.InputError, match="policy post differs"):
        mtd.study(POSTED, tmp_path, workers=1)


def test_a_cache_that_the_runs_fill_is_no_change(tmp_path, notebook):
    main = notebook("KNOWN = {}", cell="KNOWN.setdefault(view.step, (2, 0))")
    for runs in (4, 5, 6):
        assert mtd.study(POSTED | {"runs": runs}, tmp_path, workers=1).summary.runs[0] == runs
    main.KNOWN[1] = 3, 0
    with pytest.raises(mtd.InputError, match="policy post differs"):
        mtd.study(POSTED, tmp_path, workers=1)


def test_a_distribution_is_the_same_whatever_numpy_has_drawn(tmp_path, notebook):
    for runs in (4, 5):
        notebook(
            "import scipy.stats\nD = scipy.stats.norm(2, 1)\nD.rvs()", cell="(int(D.mean()), 0)"
        )
        assert mtd.study(POSTED | {"runs": runs}, tmp_path, workers=1).summary.p_detect[0] == 1


def test_a_notebooks_constant_still_counts_after_a_study_or_a_verification(tmp_path, notebook):
    main = notebook("X = 2", cell="(X, 0)")
    mtd.study(POSTED, tmp_path / "before", workers=1)
    mtd.verify(main.Post)
    main.X = 3
    assert mtd.study(POSTED, tmp_path / "after", workers=1).summary.p_detect[0] == 0


@pytest.mark.parametrize(
    "code",
    [
        {"before": "import places", "cell": "places.POST"},
        {"before": "from places import post", "cell": "post()"},
        {
            "inside": "def cell(self):\n        import places\n        return places.POST",
            "cell": "self.cell()",
        },
    ],
    ids=str,
)
def test_a_change_to_an_imported_module_is_noticed(tmp_path, notebook, monkeypatch, code):
    def edit(x):
        (tmp_path / "deeper.py").write_text(f"X = {x}" + " " * x)
        for name in ("places", "deeper"):
            monkeypatch.delitem(sys.modules, name, raising=False)
        importlib.invalidate_caches()
        notebook(**code)

    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "places.py").write_text(
        "from deeper import X\nPOST = X, 0\ndef post(): return POST"
    )
    edit(2)
    assert mtd.study(POSTED, tmp_path / "out", workers=1).summary.p_detect[0] == 1
    edit(3)
    with pytest.raises(mtd.InputError, match="policy post differs"):
        mtd.study(POSTED, tmp_path / "out", workers=1)


@pytest.mark.slow
def test_workers_use_an_imported_module_as_it_is_here(tmp_path, notebook, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "whereabouts.py").write_text("POST = 2, 0")
    main = notebook("import whereabouts", cell="whereabouts.POST")
    assert mtd.study(POSTED, tmp_path / "before", workers=2).summary.p_detect[0] == 1
    main.whereabouts.POST = 3, 0
    assert mtd.study(POSTED, tmp_path / "after", workers=2).summary.p_detect[0] == 0


def test_a_plugin_may_move_with_its_study(tmp_path, cli):
    (tmp_path / "here").mkdir()
    source = NOTEBOOK.format(before="", inside="", cell="(2, 0)")
    (tmp_path / "here/mine.py").write_text(source)
    shutil.copytree(tmp_path / "here", tmp_path / "there")
    (tmp_path / "s.yaml").write_text(json.dumps(POSTED))
    for runs, place in enumerate(("here", "there"), 4):
        words = "--plugin", f"{place}/mine.py", "--runs", runs, "--workers", 1
        assert cli("study", "s.yaml", "--out", "out", *words).code == 0
        del parts._registry["policy"]["post"]


def test_no_flipped_bit_changes_a_record_silently(tmp_path):
    record = mtd.run(mtd.load("line", {"world.size": [4, 1], "steps": 2}))
    record.save(path := tmp_path / "record.npz")
    refused = 0
    for at in range(0, path.stat().st_size, 3):
        flip(path, at)
        try:
            loaded = mtd.Record.load(path)
        except mtd.InputError:
            refused += 1
        else:
            assert loaded.to_dict() == record.to_dict()
            assert (loaded.beliefs[0].grids == record.beliefs[0].grids).all()
        flip(path, at)
    assert refused > path.stat().st_size / 3 / 2
