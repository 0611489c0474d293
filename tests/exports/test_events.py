"""Agents that come and go, and episodes that are still under way."""

import pandas as pd
import pytest

import mtd_abm as mtd
from mtd_abm.output.plots.film import plot_moment
from tests.web.eventful import eventful


def test_a_track_covers_only_the_time_that_its_agent_was_there(tmp_path):
    mtd.export(mtd.run(eventful()), tmp_path / "tracks.csv")
    steps = pd.read_csv(tmp_path / "tracks.csv").groupby("agent").step.agg(["min", "max"])
    assert steps.loc["new"].tolist() == [3, 12]
    assert steps.loc["old"].tolist() == [0, 5]


@pytest.mark.parametrize("height", [9, 1])
def test_a_picture_leaves_out_an_agent_that_has_yet_to_join(height):
    record = mtd.run(eventful(height))

    def tracks(step):
        lines = plot_moment(record, step, None, True).axes[0].lines
        return {line.get_label(): len(line.get_xdata()) for line in lines}

    assert "new" not in tracks(2)
    assert (tracks(8)["new"], tracks(8)["old"]) == (6, 6)


@pytest.mark.parametrize("steps", [0, 7])
@pytest.mark.parametrize("form", ["html", "png", "csv", "nc"])
def test_a_model_that_is_still_running_is_exported(tmp_path, steps, form):
    model = mtd.SearchModel(eventful())
    for _ in range(steps):
        model.step()
    mtd.export(model, path := tmp_path / f"so-far.{form}")
    assert path.stat().st_size
    assert (model.running, model.now) == (True, steps)
