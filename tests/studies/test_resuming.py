import errno
import itertools
import json
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

import mtd_abm as mtd
from mtd_abm.core import fingerprints
from mtd_abm.evaluation import parallel
from mtd_abm.experiments import cluster as clusters
from mtd_abm.experiments import runner

STUDY = {
    "scenario": "line",
    "set": {"world.size": [6, 1], "steps": 12},
    "sweep": {"searchers.probe.policy": ["greedy", "bps"]},
    "method": "sample",
    "runs": 60,
}
SLOW_PLUGIN = """
import time
import mtd_abm as mtd

class Dart(mtd.Policy, name="dart"):
    fails: float = 0
    def decide(self, view, rng):
        if view.step == 1:
            time.sleep(0.03)
            if rng.random() < self.fails:
                raise ZeroDivisionError("unlucky")
        return mtd.Decision([(int(rng.integers(6)), 0)])
"""


def contents(folder):
    runs = pd.read_parquet(folder / "runs")
    runs["detections"] = runs.detections.map(list)
    return runs.to_json(), [
        (folder / f"{name}.csv").read_bytes() for name in ("summary", "comparisons", "curves")
    ]


@pytest.fixture
def slow_study(tmp_path):
    """A study that needs a plug-in and a map file, and takes a few seconds."""
    (tmp_path / "dart.py").write_text(SLOW_PLUGIN)
    (tmp_path / "sea.txt").write_text("......\n")
    shared = {
        "world": {"map": str(tmp_path / "sea.txt")},
        "steps": 5,
        "searchers.probe.policy": "dart",
    }
    keys = STUDY | {"set": shared, "sweep": {"searchers.probe.sensor.pd": [0.5, 1]}, "runs": 90}
    (tmp_path / "slow.yaml").write_text(json.dumps(keys))
    mtd.load_plugin(tmp_path / "dart.py")
    return tmp_path / "slow.yaml"


def started(*words, **options):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "start_new_session": True}
    return subprocess.Popen([sys.executable, "-m", *map(str, words)], **quiet | options)


def wait_for_batches(folder, count):
    deadline = time.monotonic() + 120
    while len(list(folder.glob("runs/*.parquet"))) < count:
        assert time.monotonic() < deadline, "the study never got going"
        time.sleep(0.02)


def test_rows_dont_depend_on_workers(tmp_path):
    for count in (1, 2):
        mtd.study(STUDY, tmp_path / str(count), workers=count)
    assert contents(tmp_path / "1") == contents(tmp_path / "2")


@pytest.mark.slow
def test_ctrl_c_then_a_kill_lose_nothing_and_a_second_process_is_refused(tmp_path, slow_study):
    out = tmp_path / "out"
    words = (
        "mtd_abm",
        "study",
        slow_study,
        "--out",
        out,
        "--plugin",
        tmp_path / "dart.py",
        "--workers",
        1,
    )
    for batches, sign in ((1, signal.SIGINT), (2, signal.SIGKILL)):
        with started(
            *words, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler)
        ) as process:
            wait_for_batches(out, batches)
            process.send_signal(signal.SIGSTOP)
            with pytest.raises(mtd.InputError, match="another process"):
                mtd.study(slow_study, out, workers=1)
            os.killpg(process.pid, sign)
            process.send_signal(signal.SIGCONT)
            assert sign == signal.SIGKILL or b"same command resumes" in process.stderr.read()
    kept = {file: file.stat().st_mtime_ns for file in out.glob("runs/*.parquet")}
    assert not (out / "summary.csv").exists()
    for folder in (out, tmp_path / "whole"):
        mtd.study(slow_study, folder, workers=1)
    assert contents(out) == contents(tmp_path / "whole")
    assert kept == {file: file.stat().st_mtime_ns for file in kept}


@pytest.mark.parametrize("writes", [0, 2, 8])
def test_a_full_disk_loses_nothing(tmp_path, cli, monkeypatch, writes):
    (tmp_path / "s.yaml").write_text(json.dumps(STUDY))
    room = iter(range(writes))

    def fsync(descriptor):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(runner, "_MOST_IN_BATCH", 20)
        patch.setattr(os, "fsync", fsync)
        done = cli("study", "s.yaml", "--out", "out", "--workers", 1)
    assert done.code == 1
    assert "No space left" in done.err
    for folder in ("out", "whole"):
        assert cli("study", "s.yaml", "--out", folder, "--workers", 1).code == 0
    assert contents(tmp_path / "out") == contents(tmp_path / "whole")


def test_more_runs_add_to_a_folder_and_fewer_lose_none(tmp_path):
    for runs in (25, 60):
        mtd.study(STUDY | {"runs": runs}, tmp_path / "grown", workers=1)
    mtd.study(STUDY, tmp_path / "whole", workers=1)
    assert contents(tmp_path / "grown") == contents(tmp_path / "whole")
    fewer = mtd.study(
        STUDY | {"runs": 10, "description": "Reworded."}, tmp_path / "grown", workers=1
    )
    assert (fewer.summary.runs.tolist(), len(fewer.runs)) == ([10, 10], 120)


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"seed": 1}, "its seed is 0"),
        ({"set": {"world.size": [7, 1], "steps": 12}}, "world.size differs"),
        ({"sweep": {"searchers.probe.policy": ["greedy"]}}, "its cases are others"),
        ({"method": "auto"}, "method differs"),
    ],
)
def test_a_changed_study_is_refused_the_folder(tmp_path, changes, said):
    mtd.study(STUDY | {"runs": 2}, tmp_path, workers=1)
    before = contents(tmp_path), (tmp_path / "manifest.json").read_bytes()
    with pytest.raises(mtd.InputError, match=said):
        mtd.study(STUDY | changes, tmp_path, workers=1)
    assert (contents(tmp_path), (tmp_path / "manifest.json").read_bytes()) == before


@pytest.mark.parametrize(
    ("file", "old", "new"), [("sea.txt", "\n", "#\n"), ("dart.py", "(6)", "(5)")]
)
def test_a_changed_map_or_plugin_is_a_changed_study(tmp_path, slow_study, file, old, new):
    mtd.study(mtd.Study.load(slow_study, runs=1), tmp_path / "out", workers=1)
    (tmp_path / file).write_text((tmp_path / file).read_text().replace(old, new))
    mtd.load_plugin(tmp_path / "dart.py")
    with pytest.raises(mtd.InputError, match="another study"):
        mtd.study(slow_study, tmp_path / "out", workers=1)


@pytest.mark.parametrize("name", ["summary.csv", "manifest.json"])
def test_a_users_own_files_are_left_alone(tmp_path, name):
    (tmp_path / name).write_text("precious")
    with pytest.raises(mtd.InputError, match=name):
        mtd.study(STUDY, tmp_path, workers=1)
    assert (tmp_path / name).read_text() == "precious"


def test_a_run_that_raises_is_recorded_and_the_rest_go_on(tmp_path, cli, slow_study):
    keys = json.loads(slow_study.read_text()) | {
        "sweep": {"searchers.probe.policy.fails": [0, 0.3, 1]}
    }
    slow_study.write_text(json.dumps(keys))
    done = cli("study", slow_study, "--out", "out", "--runs", 12, "--workers", 1)
    summary, runs = pd.read_csv("out/summary.csv"), pd.read_parquet("out/runs")
    assert done.code == 1
    assert summary.failed[0] == 0 < summary.failed[1] < summary.failed[2] == 12
    assert summary.p_detect.isna().tolist() == [False, False, True]
    assert "ZeroDivisionError: unlucky (in decide, line 11)" in done.err
    assert "failed" in (tmp_path / "out/report.html").read_text(encoding="utf-8")
    failure = runs[runs.outcome == "failed"].iloc[0]
    with pytest.raises(ZeroDivisionError):
        mtd.replay("out", failure.case, failure.run)


@pytest.fixture
def cluster(tmp_path):
    """Its address, and a function that starts a worker and waits for it."""
    import distributed

    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    address, elsewhere = f"tcp://127.0.0.1:{port}", tmp_path / "elsewhere"
    elsewhere.mkdir()
    local = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    options = {"cwd": elsewhere, "stderr": subprocess.DEVNULL}
    processes = [started("dask", "scheduler", "--port", port, *local, **options)]

    def hire():
        words = "dask", "worker", address, "--nthreads", 1, "--no-nanny", *local
        processes.append(started(*words, **options))
        with distributed.Client(address, timeout=60, set_as_default=False) as client:
            client.wait_for_workers(len(processes) - 1, timeout=60)
        return processes[-1]

    yield address, hire
    for process in processes:
        process.kill()
        process.wait()


def killing(worker):
    def progress(done, total):
        if total / 2 < done < total:
            worker.kill()

    return progress


@pytest.mark.slow
def test_a_cluster_gives_the_local_rows_though_a_worker_is_killed(tmp_path, slow_study, cluster):
    address, hire = cluster
    doomed, _ = hire(), hire()
    checked = mtd.Study.load(slow_study)
    mtd.study(checked, tmp_path / "local", workers=1)
    for name in ("dart.py", "sea.txt"):  # so the workers can only have them from the study
        Path(tmp_path / name).unlink()
    mtd.study(checked, tmp_path / "cluster", scheduler=address, progress=killing(doomed))
    assert doomed.wait(10) == -signal.SIGKILL
    assert contents(tmp_path / "cluster") == contents(tmp_path / "local")


@pytest.mark.slow
def test_losing_the_last_worker_is_reported(tmp_path, slow_study, cluster, monkeypatch):
    address, hire = cluster
    monkeypatch.setattr(clusters, "_REPLACEMENT_SECONDS", 2)
    with pytest.raises(OSError, match="lost its last worker"):
        mtd.study(slow_study, tmp_path / "out", scheduler=address, progress=killing(hire()))
    assert len(pd.read_parquet(tmp_path / "out/runs")) > 90


@pytest.mark.slow
def test_a_cluster_of_another_version_is_refused(tmp_path, cluster, monkeypatch):
    address, hire = cluster
    hire()
    monkeypatch.setattr(fingerprints, "model_fingerprint", lambda: "later")
    with pytest.raises(mtd.InputError, match=r"the worker at .* has another version"):
        mtd.study(STUDY, tmp_path / "out", scheduler=address)
    assert not (tmp_path / "out").exists()


def test_by_default_other_processes_take_over_once_the_work_adds_up(tmp_path, monkeypatch):
    handed_over = []

    def in_parallel(function, jobs, *_, **__):
        handed_over.extend(jobs := list(jobs))
        return (parallel.call(function, *job) for job in jobs)

    ticks = itertools.count(step=0.5)  # each job seems to take half a second
    monkeypatch.setattr(parallel, "time", SimpleNamespace(perf_counter=lambda: next(ticks)))
    monkeypatch.setattr(parallel, "_in_parallel", in_parallel)
    for cases, expected in ((3, 0), (20, 18)):
        study = {"scenario": "line", "sweep": {"steps": list(range(1, cases + 1))}}
        mtd.study(study, tmp_path / str(cases))
        assert len(handed_over) == expected
