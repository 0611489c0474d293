import errno
import itertools
import os

import pytest

import mtd_abm as mtd
from mtd_abm.core.saving import save

SMALL = "line", "--set", "world.size=[5, 1]", "--set", "steps=4"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(
    "words",
    [("run", *SMALL), ("evaluate", *SMALL), ("check", *SMALL), ("plan", *SMALL, "--effort", 0)],
    ids=lambda words: words[0],
)
def test_a_full_disk_leaves_all_the_old_output_as_it_was(tmp_path, cli, monkeypatch, words):
    syncs = []
    monkeypatch.setattr(os, "fsync", syncs.append)
    for _ in range(2):  # the first may save compiled code too
        syncs.clear()
        assert cli(*words, "--out", "out", "--force").code == 0
    before, count = contents(tmp_path / "out"), itertools.count(1)

    def full_at_the_last(descriptor):
        if next(count) == len(syncs):
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_at_the_last)
    done = cli(*words, "--set", "steps=3", "--out", "out", "--force")
    assert done.code == 1
    assert "No space left" in done.err
    assert ".saving" not in done.err
    assert contents(tmp_path / "out") == before


def test_plan_deletes_nothing_that_it_did_not_write(tmp_path, cli):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/tracks.gpx").write_text("mine")
    done = cli("plan", *SMALL, "--effort", 0, "--out", "out", "--force")
    assert (tmp_path / "out/tracks.gpx").read_text() == "mine"
    assert "tracks.gpx was there before" in done.err


def test_a_link_and_a_files_permissions_are_kept(tmp_path):
    (private := tmp_path / "private").write_text("old")
    private.chmod(0o600)
    (tmp_path / "link").symlink_to(private)
    save(tmp_path / "link", b"new")
    assert (private.read_text(), private.stat().st_mode & 0o777) == ("new", 0o600)


def test_what_is_no_ordinary_file_is_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(mtd.InputError, match="not an ordinary file"):
        save(tmp_path / "pipe", b"")
