import tracemalloc

import pytest

import mtd_abm as mtd
from mtd_abm.evaluation import recommendation

WARY = {"start": [5, 5], "sensor": "cell", "policy": "hold"}


def walk(size, **keys):
    searcher = {"start": [5, 5], "sensor": "cell", "policy": "rbe"}
    agents = {"targets": {"boat": {"pattern": "walk"}}, "searchers": {"cutter": searcher}}
    return {"steps": 5, "world": {"size": [size, size]}, **agents, **keys}


def test_a_walk_is_built_in_under_three_times_its_own_size():
    """The limits count on that."""
    mtd.Scenario(walk(10))
    tracemalloc.start()
    scenario = mtd.Scenario(walk(1000))
    held, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    size = scenario.compiled.targets["boat"].pattern.nbytes
    assert held < 1.3 * size
    assert peak < 3 * size


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        (walk(200), "too many routes"),
        (
            walk(20, steps=900, targets={"boat": {"pattern": {"type": "walk", "speed": 1}}}),
            "too many turns",
        ),
        (
            walk(
                100,
                searchers={
                    f"s{k}": WARY | {"avoids": [{"circle": [k, 50, 3], "cost": 2}]}
                    for k in range(30)
                },
            ),
            "maps of their own",
        ),
        (
            walk(
                50,
                targets={f"t{k}": {"pattern": {"type": "walk", "stay": k / 50}} for k in range(40)},
            ),
            "too many different motions",
        ),
        (
            walk(50, steps=900, commands={"hq": {"members": ["cutter"], "delay": 800}}),
            "too many beliefs",
        ),
    ],
)
def test_what_would_not_fit_is_refused_unless_there_is_more(monkeypatch, keys, said):
    monkeypatch.setenv("MTD_ABM_MEMORY_GB", "1.21")
    with pytest.raises(mtd.InputError, match=f"{said}.*limit of 1.21 GB.*MTD_ABM_MEMORY_GB"):
        mtd.Scenario(keys)
    monkeypatch.setenv("MTD_ABM_MEMORY_GB", "8")
    assert mtd.Scenario(keys).world.size == tuple(keys["world"]["size"])


def test_a_limit_that_is_no_number_is_named(monkeypatch):
    monkeypatch.setenv("MTD_ABM_MEMORY_GB", "lots")
    with pytest.raises(mtd.InputError, match="should be a number of gigabytes"):
        mtd.load("line")


def test_a_worst_case_that_is_too_large_is_refused_before_any_planning(monkeypatch):
    """The boat's usual routes fit. All that it could take don't."""
    monkeypatch.setenv("MTD_ABM_MEMORY_GB", "1.28")
    monkeypatch.setattr(recommendation, "solve", None)
    with pytest.raises(mtd.InputError, match="too large to plan"):
        mtd.plan("three-ports")


def test_running_out_is_a_message(cli, monkeypatch):
    def exhausted(*_, **__):
        raise MemoryError

    monkeypatch.setattr(mtd.SearchModel, "step", exhausted)
    for words in (
        ("run", "line"),
        ("evaluate", "line"),
        ("study", "line-episodes", "--workers", 1),
    ):
        done = cli(*words)
        assert (done.code, "error: out of memory" in done.err) == (1, True)
