"""What the first release stored still opens. Its runs are never mixed with today's."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import mtd_abm as mtd
from mtd_abm.output.reports.headlines import notices

RELEASED = Path(__file__).parent / "released"


@pytest.fixture
def here(tmp_path):
    return shutil.copytree(RELEASED, tmp_path / "released")


def resumed(here, **effort):
    return mtd.study(
        mtd.Study.load(here / "steps.study.yaml", **effort), here / "folder", workers=1
    )


def stored(here):
    files = [here / "folder/manifest.json", *(here / "folder/runs").iterdir()]
    return {file.name: file.read_bytes() for file in files}


def test_a_record_opens_and_can_be_shown(tmp_path):
    record = mtd.Record.load(RELEASED / "record.npz")
    assert record.story() == "boat reached away undetected after 2 h 40 min"
    for kind in ("csv", "html", "png"):
        mtd.export(record, path := tmp_path / f"episode.{kind}")
        assert path.stat().st_size > 200


def test_a_study_folder_gives_the_figures_that_it_stored_and_says_whose_they_are(here):
    then, before = pd.read_csv(here / "folder/summary.csv"), stored(here)
    result = resumed(here)
    pd.testing.assert_frame_equal(result.summary, then, check_dtype=False)
    assert "another version" in next(notices(result))
    assert "another version" in (here / "folder/report.html").read_text("utf-8")
    assert stored(here) == before


def test_no_run_is_added_to_it(here):
    before = stored(here)
    with pytest.raises(mtd.InputError, match=r"another version.*the first 10 runs of 'drawn'"):
        resumed(here, runs=20)
    assert stored(here) == before


@pytest.mark.parametrize(
    ("old", "new", "key"),
    [("range: 2 nmi", "range: 3 nmi", "range"), (", spread: 2 nmi", ", spread: 1 nmi", "spread")],
)
def test_it_isnt_taken_for_a_study_that_has_been_changed(here, old, new, key):
    path = here / "crossing.yaml"
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(mtd.InputError, match=f"holds another study.*{key} differs"):
        resumed(here)


def test_a_run_that_goes_differently_now_isnt_passed_off_as_the_stored_one():
    with pytest.raises(mtd.InputError, match="another version"):
        mtd.replay(RELEASED / "folder", "fixed", 0)
