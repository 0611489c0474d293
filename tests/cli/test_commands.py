import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import mtd_abm as mtd
from mtd_abm.cli.terminal import table

ROOT = Path(__file__).parents[2]


def test_run_py_with_no_arguments_is_the_demonstration(tmp_path):
    done = subprocess.run(
        [sys.executable, ROOT / "run.py"], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert "chance of detection" in done.stdout
    assert (tmp_path / "results/demo/episode.png").stat().st_size > 10_000


def test_help_doesnt_wait_for_mesa():
    code = "import sys, mtd_abm.cli; sys.exit(bool({'mesa', 'numba'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_every_public_name_can_be_imported():
    assert all(getattr(mtd, name) for name in mtd.__all__)


def test_run_saves_the_episode_that_it_prints(cli):
    result = cli("run", "pickets", "--seed", 3, "--json", "--out", "out").json
    record = mtd.Record.load("out/record.npz")
    assert (result["outcome"], result["steps"]) == (record.outcome, record.steps)
    assert result["tracks"] == json.loads(json.dumps(record.tracks))


def test_evaluate_prints_one_json_object_and_saves_nothing_unasked(cli, tmp_path):
    result = cli("evaluate", "pickets", "--json", "--set", "world.hazards=[]").json
    assert result["method"] == "exact"
    assert result["p_detect"] == pytest.approx(
        dict.fromkeys(["value", "low", "high"], 0.617784), abs=1e-6
    )
    assert set(result["by_destination"]["boat"]) == {"north", "south"}
    assert result["tracks"]["radar"][0] == [38, 12]
    assert not list(tmp_path.iterdir())


def test_evaluate_gives_people_a_table_and_a_map_with_north_up(cli):
    done = cli("evaluate", "pickets", "--out", "out")
    assert "exact" in done.out
    assert "60.5%" in done.out
    escapes = np.loadtxt("out/escapes.csv", delimiter=",")
    assert escapes[35 - 31, 57] == pytest.approx(0.75 * (1 - 0.537496), abs=1e-5)


def test_new_writes_a_scenario_that_check_accepts(cli, tmp_path):
    assert cli("new", "mine").code == 0
    assert "mine is valid" in cli("check", "mine.yaml").out
    assert (tmp_path / "results/mine-map/map.png").exists()


def test_list_and_schema_show_the_registered_parts(cli):
    assert {"three-ports", "transit", "disc", "rbe"} <= set(cli("list").out.split())
    assert "look_ahead" in cli("schema").json["$defs"]["Rbe"]["properties"]


@pytest.mark.parametrize(
    ("words", "file"),
    [
        (["run", "line", "--out", "."], "episode.png"),
        (["evaluate", "tip-off", "--out", "."], "escapes.csv"),
        (["check", "line", "--out", "."], "map.png"),
        (["new", "mine.yaml"], "mine.yaml"),
        (["schema", "--out", "schema.json"], "schema.json"),
    ],
)
def test_nothing_is_overwritten_unasked(cli, tmp_path, words, file):
    (tmp_path / file).write_text("precious")
    done = cli(*words)
    assert (done.code, (tmp_path / file).read_text()) == (2, "precious")
    assert "--force" in done.err
    assert cli(*words, "--force").code == 0
    assert (tmp_path / file).read_bytes() != b"precious"


def test_each_run_gets_a_new_folder_by_default(cli):
    first, second = (cli("run", "tip-off", "--json").json["saved"] for _ in range(2))
    assert not set(first) & set(second)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["run", "three-port"], "Did you mean 'three-ports'?"),
        (["run", "nowhere.yaml"], "nowhere.yaml: no such file"),
        (["run", "line", "--set", "steps"], "PATH=VALUE"),
        (["run", "line", "--set", "steps=[1"], "not valid YAML"),
        (["evaluate", "line", "--runs", 5, "--within", 0.1], "not both"),
        (["evaluate", "line", "--runs", 0], "runs: should be at least 1"),
        (["new", "x.yaml", "--from", "lime"], "Did you mean 'line'?"),
    ],
)
def test_bad_input_exits_with_2_before_anything_is_written(cli, tmp_path, words, said):
    done = cli(*words)
    assert (done.code, done.out, list(tmp_path.iterdir())) == (2, "", [])
    assert said in done.err


@pytest.mark.parametrize("width", [50, 80])
def test_a_table_fits_the_terminal_and_breaks_no_word(width, monkeypatch, capsys):
    monkeypatch.setenv("COLUMNS", str(width))
    row = ["policy=expanding_square with a tip", "48.0%", "-18.0 (-27.8 to -8.2)"]
    table(["case", "chance of interception", "change, points"], [row])
    lines = capsys.readouterr().out.splitlines()
    assert max(map(len, lines)) <= width
    assert set(" ".join(row).split()) <= set(" ".join(lines).split())
