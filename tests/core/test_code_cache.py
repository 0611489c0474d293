import importlib
import sys

import pytest
from numba.core import config

CALLEE = """
from mtd_abm.core.arrays import compiled

FACTOR = {factor}

@compiled
def scaled(x):
    return x * FACTOR + {offset}
"""
CALLER = """
import callee
from mtd_abm.core.arrays import compiled

@compiled
def twice(x):
    return callee.scaled(callee.scaled(x))
"""


@pytest.fixture
def started(tmp_path, monkeypatch):
    """As a new process would: the result for 1, and whether it came from the cache."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(config, "CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "caller.py").write_text(CALLER)

    def start(factor=2, offset=0):
        (tmp_path / "callee.py").write_text(CALLEE.format(factor=factor, offset=offset))
        importlib.invalidate_caches()
        twice = importlib.import_module("caller").twice
        result = twice(1), bool(twice.stats.cache_hits)
        del sys.modules["caller"], sys.modules["callee"]
        return result

    return start


def test_a_change_in_another_file_is_compiled_in(started):
    assert [started(), started()] == [(4, False), (4, True)]
    assert started(factor=3) == (9, False)
    assert started(factor=3, offset=1) == (13, False)


@pytest.mark.parametrize("damage", [lambda it: b"", lambda it: it[:-99] + b"\1" + it[-98:]])
def test_a_damaged_file_is_made_again(tmp_path, started, damage):
    started()
    for path in tmp_path.rglob("*.nbc"):
        path.write_bytes(damage(path.read_bytes()))
    assert [started(), started()] == [(4, False), (4, True)]


def test_it_runs_with_nowhere_to_write(tmp_path, monkeypatch, started):
    for name in ("cache", "__pycache__", "home"):  # not even root can make a folder there
        (tmp_path / name).touch()
    for name in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    assert [started(), started()] == [(4, False), (4, False)]
