import matplotlib as mpl
import pytest
from matplotlib.text import Text

import mtd_abm as mtd
from tests.helpers import scenario, transit


def words(figure):
    assert figure._repr_png_().startswith(b"\x89PNG")
    return {text.get_text() for text in figure.findobj(Text)}


def test_an_episode_shows_ports_agents_beliefs_and_the_outcome():
    record = mtd.run(mtd.load("starter"))
    expected = {"cove", "harbour", "beach", "boat", "cutter", "land", "hazard", record.story()}
    assert expected | {"belief of cutter and launch"} <= words(mtd.plot(record))


def test_an_evaluation_shows_the_chance_and_each_destination():
    shown = words(mtd.plot(mtd.evaluate(mtd.load("pickets"))))
    assert {"60.5% chance of detection, on average at step 34.7", "81%", "south"} <= shown


@pytest.mark.parametrize("size", [(9, 1), (1, 9), (1, 1), (3, 40)])
@pytest.mark.parametrize("searcher", [None, {"speed": "any", "policy": "bps"}])
def test_every_picture_can_be_drawn_of_odd_maps(size, searcher):
    case = scenario(size, searcher=searcher, steps=3)
    subjects = case, mtd.SearchModel(case), mtd.run(case), mtd.evaluate(case, runs=3)
    assert all(any("scenario" in text for text in words(mtd.plot(it))) for it in subjects)


def test_names_stay_text_and_the_users_style_is_left_alone():
    before, port, boat = dict(mpl.rcParams), r"$\nope$", "_<b>&"
    case = scenario(
        world={"ports": {port: [9, 3]}}, targets={boat: {"pattern": transit([0, 0], port)}}
    )
    assert {port, boat} <= words(mtd.plot(mtd.run(case)))
    assert port in words(mtd.plot(mtd.evaluate(case)))
    assert dict(mpl.rcParams) == before
