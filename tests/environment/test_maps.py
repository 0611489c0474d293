import numpy as np
import pytest
from PIL import Image

import mtd_abm as mtd
from mtd_abm.environment.grid import Frame
from mtd_abm.environment.settings import WorldSettings

ROWS = ["##...", ".....", "....#"]
LAND = {(0, 2), (1, 2), (4, 0)}
MOVING_AI = "type octile\nheight 3\nwidth 5\nmap\n@T.GS\n.....\n....W\n"


def land(**keys):
    return set(map(tuple, np.argwhere(~WorldSettings(**keys).build(Frame()).water).tolist()))


def saved(tmp_path, name, text, encoding="utf-8"):
    (tmp_path / name).write_bytes(text.encode(encoding))
    return tmp_path / name


def test_the_top_row_of_a_drawing_is_north():
    assert land(drawing="\n".join(ROWS)) == LAND


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", " \r\n\r\n"])
def test_text_maps_as_people_save_them(tmp_path, encoding, ending):
    for name, text in (("sea.txt", "\n".join(ROWS)), ("SEA.MAP", MOVING_AI)):
        assert land(map=saved(tmp_path, name, text.replace("\n", ending), encoding)) == LAND


@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB", "transparent", "16-bit"])
def test_dark_pixels_are_land(tmp_path, mode):
    dark = np.array([[symbol == "#" for symbol in row] for row in ROWS])
    if mode == "transparent":
        image = Image.fromarray(np.dstack([dark * 0] * 3 + [dark * 255]).astype(np.uint8))
    elif mode == "16-bit":
        image = Image.fromarray(np.where(dark, 9_000, 60_000).astype(np.uint16))
    else:
        image = Image.fromarray(np.where(dark, 0, 255).astype(np.uint8)).convert(mode)
    image.save(tmp_path / "sea.png")
    assert land(map=tmp_path / "sea.png") == LAND


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("sea.txt", "...\n..\n", "line 2: 2 cells"),
        ("sea.txt", "...\n.x.\n", "line 2: 'x'"),
        ("sea.txt", "", "no rows"),
        ("sea.txt", "###", "all land"),
        ("sea.map", MOVING_AI.replace("height 3", "height 4"), "5 x 4"),
        ("sea.map", MOVING_AI.replace("....W", "...?W"), "line 7"),
        ("sea.map", MOVING_AI.replace("height 3", "height 9000000"), "limit"),
        ("sea.png", "no picture", "PNG"),
        ("sea.jpg", "", ".png, .map or .txt"),
    ],
)
def test_a_bad_map_names_the_cause(tmp_path, name, text, said):
    with pytest.raises(mtd.InputError, match=said):
        land(map=saved(tmp_path, name, text))


def test_shapes_include_their_edges():
    assert land(size=(5, 4), obstacles=[{"rect": [2, 3, 1, 2]}]) == {(1, 2), (2, 2), (1, 3), (2, 3)}
    assert land(size=(5, 4), obstacles=[{"circle": [4, 0, 1]}]) == {(4, 0), (3, 0), (4, 1)}
    triangle = {"polygon": [[0, 0], [2, 0], [0, 2]]}
    assert land(size=(5, 4), obstacles=[triangle]) == {
        (0, 0),
        (1, 0),
        (2, 0),
        (0, 1),
        (1, 1),
        (0, 2),
    }


def test_the_largest_hazard_sets_the_cost():
    hazards = [{"rect": [0, 0, 1, 0], "cost": 3}, {"rect": [1, 0, 2, 0], "cost": 0.5}]
    assert WorldSettings(size=(4, 1), hazards=hazards).build(Frame()).cost.ravel().tolist() == [
        3,
        3,
        0.5,
        1,
    ]
