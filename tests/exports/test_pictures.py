import base64
import shutil
import subprocess
import zlib
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import mtd_abm as mtd
from mtd_abm.output.web.pack import packed
from tests.browser import needs
from tests.helpers import evaluate, fork, picket, scenario, stepped, transit

SHORT = {"steps": 3, "targets.boat.pattern.depart": 1}


@pytest.fixture
def saved(cli):
    assert cli("run", "cat-and-mouse", "--out", "episode", "--set", "steps=3").code == 0
    return "episode"


def test_run_writes_a_page_and_view_makes_the_same_from_the_record(cli, saved, tmp_path):
    assert cli("view", f"{saved}/record.npz", "--out", "again.html").code == 0
    assert (tmp_path / "again.html").read_bytes() == (tmp_path / saved / "replay.html").read_bytes()
    assert "already exists" in cli("view", saved, "--out", "again.html").err


def test_view_opens_a_browser_when_asked(cli, saved, monkeypatch, tmp_path):
    monkeypatch.setattr("webbrowser.open", (opened := []).append)
    cli("view", saved)
    cli("view", saved, "--open")
    assert opened == [(tmp_path / "results/view-2/replay.html").as_uri()]


def test_view_opens_a_run_of_a_study(cli, tmp_path):
    mtd.study({"scenario": "tip-off", "method": "sample", "runs": 3}, "study", workers=1)
    assert "name a case and a run" in cli("view", "study").err
    assert cli("view", "study", "base", 2, "--out", "run.html").code == 0
    assert '"run":2' in (tmp_path / "run.html").read_text(encoding="utf-8")


def test_pictures_show_one_step_and_one_sides_view(cli, saved, tmp_path):
    assert cli("view", saved, "--out", "all.svg").code == 0
    assert (
        cli("view", saved, "--out", "own.svg", "--step", 1, "--belief", "boat", "--no-truth").code
        == 0
    )
    assert cli("view", saved, "--out", "own.png", "--step", 0).code == 0
    assert ElementTree.parse(tmp_path / "all.svg").getroot().tag.endswith("svg")
    whole, own = ((tmp_path / it).read_text(encoding="utf-8") for it in ("all.svg", "own.svg"))
    assert ("cutter" in whole, "cutter" in own, "belief of boat" in own) == (True, False, True)
    assert cli("view", saved, "--out", "theirs.svg", "--no-truth").code == 0
    assert "lookout" not in (tmp_path / "theirs.svg").read_text(encoding="utf-8").replace(
        "by a lookout", ""
    )
    assert Image.open(tmp_path / "own.png").width > 900


@pytest.mark.parametrize(
    "case", [mtd.load("sound", SHORT), fork({"probe": picket(3)}, steps=3)], ids=["map", "line"]
)
def test_a_gif_has_a_frame_for_each_step(case, tmp_path):
    mtd.export(mtd.run(case), tmp_path / "film.gif")
    assert Image.open(tmp_path / "film.gif").n_frames == 4


def test_an_mp4_is_a_film(tmp_path):
    needs("ffmpeg", shutil.which("ffmpeg"))
    mtd.export(mtd.run(mtd.load("sound", SHORT)), tmp_path / "film.mp4")
    played = subprocess.run(
        ["ffmpeg", "-i", tmp_path / "film.mp4", "-f", "null", "-"], capture_output=True, text=True
    )
    assert (played.returncode, "h264" in played.stderr, "yuv420p" in played.stderr) == (
        0,
        True,
        True,
    )


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["--out", "a.jpg"], "unknown kind of file"),
        (["--out", "a.png", "--step", "9"], "there is no step 9"),
        (["--out", "a.png", "--belief", "cuter"], "Did you mean 'cutter'"),
        (["--out", "a.html", "--no-truth"], "only for an episode's picture or film"),
        (["--out", "a.mp4"], "needs the program ffmpeg"),
        (["0"], "isn't a study's folder"),
    ],
)
def test_what_cannot_be_saved_is_named_and_leaves_no_file(
    cli, tmp_path, monkeypatch, words, complaint
):
    mtd.run(mtd.load("sound", SHORT)).save("record.npz")
    monkeypatch.setenv("PATH", "")
    done = cli("view", "record.npz", *words)
    assert (done.code, complaint in done.err) == (2, True), done.err
    assert [it.name for it in tmp_path.iterdir()] == ["record.npz"]


def test_the_packed_shades_are_the_recorded_beliefs():
    record = mtd.run(mtd.load("sound", {"steps": 9}))
    data = packed(record)
    shades = np.frombuffer(zlib.decompress(base64.b64decode(data["shades"])), np.uint8)
    start, west, south, width, height, peak, _ = data["beliefs"][0]["boxes"][7]
    grid = np.zeros(record.water.shape)
    box = shades[start : start + width * height].reshape(width, height)
    grid[west : west + width, south : south + height] = peak * (box / data["levels"]) ** 2
    np.testing.assert_allclose(grid, record.beliefs[0].grids[7], atol=0.01 * peak)


def test_frames_are_dropped_until_the_page_is_small_enough(monkeypatch):
    monkeypatch.setattr("mtd_abm.output.web.pack._MOST_BYTES", 2000)
    data = packed(
        mtd.run(scenario((40, 30), transit([0, 0], [39, 29]), picket(39, pd=0), steps=31))
    )
    assert len(data["shades"]) * 0.75 <= 2000
    assert (data["frames"][0], data["frames"][-1], 2 < len(data["frames"]) < 32) == (0, 31, True)


def test_a_record_keeps_its_notes_whole(tmp_path):
    changes = {
        "commands.hq.tasking": "sector",
        "searchers.cutter.policy": {"type": "planner", "effort": 0},
        "steps": 25,
    }
    tip = {"step": 3, "to": "hq", "about": "boat", "says": "position", "radius": 2}
    record = mtd.run(mtd.load("interdiction", changes | {"reports.tip": tip}), 1)
    record.save(tmp_path / "record.npz")
    loaded = mtd.Record.load(tmp_path / "record.npz")
    for notes in ("events", "messages", "reports", "contacts", "influences", "chances"):
        assert getattr(loaded, notes) == getattr(record, notes) != []
    assert packed(loaded)["choices"] == packed(record)["choices"]


def test_an_injected_report_changes_only_the_future_of_its_own_fork():
    probe = picket(10, pd=0, policy="greedy")
    model = stepped(fork({"probe": probe}, {"actual": {"to": "east"}}), 2)
    twin = model.fork()
    twin.inject_report(to="probe", about="boat", trust=0.9)
    for it in (model, twin):
        it.step()
    assert [it["probe"].belief().destinations["east"] for it in (model, twin)] == pytest.approx(
        [0.5, 0.9]
    )
    with pytest.raises(mtd.InputError, match="not of earlier ones"):
        twin.inject_report(to="probe", about="boat", says="position", age=1)


def test_scenarios_episodes_and_results_show_themselves_in_a_notebook(tmp_path):
    case = mtd.load("tip-off")
    for thing in (case, stepped(case, 1), evaluate(case), mtd.plan(case), mtd.run(case)):
        assert thing._repr_mimebundle_()["image/png"].startswith(b"\x89PNG")
    study = mtd.study({"scenario": case}, tmp_path / "study", workers=1)
    assert "Findings" in study._repr_mimebundle_()["text/html"]
