import gc
import json
import weakref

import mesa
import numpy as np
import pytest

import mtd_abm as mtd
from tests.helpers import evaluate, played, scenario, still, transit


def test_a_seed_fixes_an_episode():
    case = mtd.load("three-ports")
    first, again, other = (played(case, seed).tracks for seed in (1, 1, 2))
    assert first == again
    assert first["boat"] != other["boat"]
    assert first["boat"][0] == (2, 40)


@pytest.mark.parametrize("seed", range(4))
def test_adding_an_idle_agent_changes_no_other_agents_draws(seed):
    busy = mtd.load(
        "starter", {"searchers.cutter.policy": "bps", "searchers.launch.sensor.pfa": 0.2}
    )
    idler = {
        "start": {"cove": 1, "beach": 1},
        "speed": 9,
        "sensor": {"type": "cell", "pd": 0},
        "policy": "random",
    }
    searchers = {"a first": idler, **busy.draft.data["searchers"]}
    crowded = busy.replace({"searchers": searchers, "commands.spare": {"members": ["a first"]}})
    before, after = played(busy, seed), played(crowded, seed)
    assert before.events == after.events
    assert before.tracks.items() <= after.tracks.items()


@pytest.mark.parametrize(
    "actual", [{"to": "north"}, {"to": "south", "speed": 0.7, "depart": 9}, still([0, 0])]
)
def test_the_truth_doesnt_reach_a_decision(actual):
    case = mtd.load("three-ports", {"searchers.patrol.start": "south"})
    expected, tracks = (
        evaluate(case).tracks,
        evaluate(case.replace({"targets.boat.actual": actual})).tracks,
    )
    for name in ("cutter", "patrol"):
        assert tracks[name][:110] == expected[name][:110]


@pytest.mark.parametrize(
    ("keys", "outcome", "steps"),
    [
        ({"searcher": {"start": [2, 0]}}, "detected", 2),
        ({}, "arrived", 4),
        ({"steps": 3}, "timeout", 3),
        (
            {
                "searcher": {"start": [7, 0], "sensor": {"type": "cell", "pfa": 1}},
                "stop_on": "alarm",
            },
            "false_alarm",
            1,
        ),
        ({"searcher": {"start": [7, 0], "sensor": {"type": "cell", "pfa": 1}}}, "arrived", 4),
    ],
)
def test_how_an_episode_ends(keys, outcome, steps):
    model = played(scenario((8, 1), transit([0, 0], [4, 0]), **keys))
    model.step()
    assert (model.outcome, model.now, len(model.tracks["boat"])) == (outcome, steps, steps + 1)


def test_targets_leave_the_model_one_by_one():
    boats = {name: {"pattern": transit([x, 0], [7, 0])} for name, x in (("far", 0), ("near", 5))}
    model = played(scenario((8, 1), searcher={"start": [4, 0]}, targets=boats))
    assert [(it.step, it.kind, it.target) for it in model.events] == [
        (2, "arrived", "near"),
        (4, "detected", "far"),
    ]
    assert model.outcome == "mixed"
    assert [agent.name for agent in model.space.agents] == ["far", "probe"]
    assert model["probe"].position.tolist() == [4, 0]


def test_mesas_data_collector_works():
    model = mtd.SearchModel(mtd.load("relay"), seed=2)
    collector = mesa.DataCollector(
        model_reporters={"peak": lambda it: it["hq"].belief().grid.max()},
        agenttype_reporters={mtd.Searcher: {"cell": "cell"}},
    )
    while model.running:
        model.step()
        collector.collect(model)
    assert len(collector.get_model_vars_dataframe()) == model.now
    cells = collector.get_agenttype_vars_dataframe(mtd.Searcher)["cell"]
    assert cells.xs(model["probe"].unique_id, level="AgentID").tolist() == model.tracks["probe"][1:]


def test_a_fork_goes_on_by_itself_with_the_same_luck():
    model = mtd.SearchModel(mtd.load("starter", {"searchers.cutter.policy": "bps"}), seed=4)
    for _ in range(10):
        model.step()
    twin = model.fork()
    twin.run_model()
    assert model.now == 10
    model.run_model()
    assert (twin.tracks, twin.events) == (model.tracks, model.events)
    assert twin["cutter"].position.tolist() == list(twin["cutter"].positions[-1])


def test_a_finished_model_is_freed():
    reference = weakref.ref(played(mtd.load("line")))
    gc.collect()
    assert reference() is None


def test_a_record_opens_as_it_was_saved(tmp_path):
    record = mtd.run(mtd.load("starter"), seed=1)
    record.save(tmp_path / "record.npz")
    opened = mtd.Record.load(tmp_path / "record.npz")
    for field in ("positions", "events", "scenario", "frames", "outcome", "ranges"):
        assert getattr(opened, field) == getattr(record, field)
    np.testing.assert_array_equal(opened.beliefs[0].grids, record.beliefs[0].grids)
    assert opened.beliefs[0].destinations[0] == pytest.approx({"beach": 1 / 3, "harbour": 2 / 3})
    with pytest.raises(FileExistsError):
        record.save(tmp_path / "record.npz")


def test_a_damaged_or_newer_record_is_refused(tmp_path):
    mtd.run(mtd.load("line")).save(tmp_path / "whole.npz")
    (tmp_path / "cut.npz").write_bytes((tmp_path / "whole.npz").read_bytes()[:-99])
    np.savez(
        tmp_path / "new.npz",
        header=np.bytes_(json.dumps({"format": "mtd_abm record", "version": 99})),
    )
    for name, said in (("cut.npz", "not a whole"), ("new.npz", "newer")):
        with pytest.raises(mtd.InputError, match=said):
            mtd.Record.load(tmp_path / name)


def test_a_million_cells_run_and_are_recorded_in_blocks():
    probe = {"start": [60, 505], "sensor": {"type": "disc", "range": 4}, "policy": "rbe"}
    record = mtd.run(scenario((1000, 1000), transit([5, 500], [990, 600]), probe, steps=60))
    assert record.outcome == "detected"
    assert record.beliefs[0].grids.shape[1:] == (250, 250)
    assert record.beliefs[0].grids[5].sum() == pytest.approx(1, abs=1e-4)


def test_a_fast_targets_track_ends_where_it_was_detected():
    model = played(scenario((9, 1), transit([0, 0], [8, 0], speed=3), {"start": [4, 0]}))
    assert model.tracks["boat"] == [(0, 0), (3, 0), (4, 0)]


def test_a_name_stands_for_its_scenario():
    assert mtd.run("line").tracks == played(mtd.load("line")).tracks
    assert evaluate("tip-off").p_detect.value == pytest.approx(0.35)
