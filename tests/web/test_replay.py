"""The replay page, in a real browser."""

import re

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import mtd_abm as mtd
from mtd_abm.output.plots.canvas import PALETTE
from tests.helpers import fork, picket, scenario, still, transit

WATER, LAND, TARGET = PALETTE["water"], PALETTE["land"], PALETTE["target"]
BLUE, ORANGE = PALETTE["series"][:2]


def harbour(**changes):
    """All is where a test can predict: the boat runs along a channel at the south edge."""
    world = {
        "obstacles": [{"rect": [0, 1, 20, 1]}, {"rect": [2, 8, 5, 11]}],
        "hazards": [
            {"rect": [16, 9, 19, 11], "cost": 5},
            {"circle": [8, 9, 1], "cost": 5, "velocity": [0.5, 0]},
        ],
        "ports": {"middle": [10, 0], "west": [0, 0], "east": [20, 0]},
    }
    searchers = {
        "picket": picket(7, pd=0.75),
        "rover": picket(0, 5, policy=[[20, 5]], believes={"boat": {"to": "west"}}),
    }
    case = scenario(
        (21, 13),
        world=world,
        targets={
            "boat": {"pattern": transit("middle", {"west": 1, "east": 1}), "actual": {"to": "east"}}
        },
        searchers=searchers,
        commands={"hq": {"members": ["picket"], "at": [7, 7], "delay": 2, "alert_at": 0.9}},
        reports={"tip": {"step": 5, "to": "hq", "about": "boat", "claim": "east", "trust": 0.9}},
    )
    return case.replace(changes)


@pytest.fixture
def show(page, tmp_path):
    def open_(case, seed=0):
        mtd.export(record := mtd.run(case, seed), tmp_path / "replay.html")
        page.goto((tmp_path / "replay.html").as_uri())
        page.wait_for_selector("canvas[data-view]")
        return record

    return open_


def go_to(page, step):
    page.get_by_label("Step", exact=True).fill(str(step))
    expect(page.locator(".counter")).to_contain_text(f"step {step} of")


def rows(page, table):
    return [
        " ".join(it.split())
        for it in page.locator(f"[data-table={table}] tbody tr").all_inner_texts()
    ]


def test_the_map_is_drawn_north_up_with_its_land_hazards_ports_and_agents(page, show, pane):
    show(harbour())
    go_to(page, 4)
    assert [pane().colour(*it) for it in ((3, 10), (3, 3), (14, 0), (4, 5), (2, 5), (20, 0))] == [
        LAND,
        WATER,
        TARGET,
        ORANGE,
        ORANGE,
        "#ffffff",
    ]
    assert pane().colour(18, 5) == WATER, "the track to come isn't drawn"
    assert WATER not in (pane().colour(18, 10), pane().colour(10, 9)), "a hazard, and the storm"
    assert pane().colour(8, 9) == WATER, "the storm has moved on"
    assert pane().colour(7.5, 0) not in (WATER, LAND), "the edge of the picket's footprint"
    for entry in (
        "picket",
        "rover",
        "boat",
        "hq",
        "land",
        "hazard",
        "port",
        "sensor",
        "belief",
        "arrived",
    ):
        expect(page.locator(".legend")).to_contain_text(entry)


def test_beliefs_can_be_chosen_and_set_side_by_side_and_the_truth_hidden(page, show, pane):
    show(harbour())
    go_to(page, 2)
    assert [pane().colour(x + 0.4, -0.4) != WATER for x in (8, 10, 12)] == [True, False, True]
    page.get_by_label("Side by side").check()
    expect(page.locator(".pane select").nth(1)).to_have_value("rover")
    assert [pane(1).colour(x + 0.4, -0.4) != WATER for x in (8, 12)] == [True, False]
    assert pane(1).colour(12, 0) == TARGET
    page.keyboard.press("t")
    assert pane(1).colour(12, 0) == WATER
    expect(page.locator(".story")).not_to_contain_text("reached")
    expect(page.locator("[data-lane=events]")).to_have_count(0)


def test_it_plays_pauses_steps_and_scrubs_by_keyboard_too(page, show):
    show(harbour())
    counter = page.locator(".counter")
    for key, step in (
        ("ArrowRight", 1),
        ("End", 10),
        ("ArrowLeft", 9),
        ("[", 5),
        ("Home", 0),
        ("]", 5),
        ("Shift+ArrowLeft", 0),
    ):
        page.keyboard.press(key)
        expect(counter).to_have_text(f"step {step} of 10")
    page.get_by_label("Speed").select_option("50 steps/s")
    page.get_by_label("Play").click()
    expect(counter).to_have_text("step 10 of 10")
    page.get_by_label("Speed").select_option("2 steps/s")
    page.locator("h1").click()
    page.keyboard.press("Space")
    page.get_by_label("Pause").click()
    expect(page.get_by_label("Play")).to_be_visible()
    expect(counter).not_to_have_text("step 10 of 10")


def test_it_pans_and_zooms(page, show, pane):
    show(harbour())
    start = pane().on_page(3, 10)
    page.mouse.move(*start)
    page.mouse.wheel(0, -400)
    expect(page.locator(".readout")).to_contain_text("land")
    page.wait_for_timeout(100)
    assert pane().on_page(3, 10) == pytest.approx(start, abs=1.5), "it zooms about the pointer"
    page.mouse.down()
    page.mouse.move(start[0] - 60, start[1] - 40, steps=3)
    page.mouse.up()
    assert pane().on_page(3, 10) == pytest.approx((start[0] - 60, start[1] - 40), abs=2)
    page.keyboard.press("0")
    assert pane().on_page(3, 10) == pytest.approx(start)


def test_messages_travel_and_the_timeline_marks_what_happened(page, show, pane):
    show(harbour())

    def has_alert(share):
        """The link runs straight south from hq, and what goes down it keeps to one side."""
        return "#d55e00" in {pane().colour(x, 7 - 7 * share) for x in np.linspace(6.7, 7.3, 13)}

    go_to(page, 5)
    assert [has_alert(it) for it in (1 / 6, 3 / 6)] == [True, False]
    go_to(page, 6)
    assert [has_alert(it) for it in (1 / 6, 3 / 6)] == [False, True]
    page.get_by_label("Messages").uncheck()
    assert not has_alert(3 / 6)
    page.get_by_label(re.compile("Step 5: hq is told that boat is bound for east")).click()
    expect(page.locator(".now")).to_contain_text("hq raises an alert for boat: bound for east")


def test_orders_and_contacts_are_marked(page, show):
    record = show(mtd.load("interdiction", {"commands.hq.tasking": "destination"}), seed=1)
    expect(page.get_by_label("Step 2: hq orders aircraft: north and south")).to_be_visible()
    first = record.contacts[0]
    expect(
        page.get_by_label(f"Step {first.step}: {first.by} has a contact like boat")
    ).to_be_visible()


def test_why_here_gives_the_odds_the_evidence_and_the_scores(page, show, pane):
    show(
        harbour(
            **{
                "searchers.rover.policy": "greedy",
                "searchers.rover.start": [5, 0],
                "searchers.rover.sensor.pd": 0,
            }
        )
    )
    go_to(page, 7)
    assert rows(page, "odds") == ["east 50% 97%", "west 50% 3%"]
    assert rows(page, "evidence") == [
        "picket saw nothing of boat at step 3 east +30, west −30 points 30%",
        "tip, heard at step 7: boat is bound for east east +17, west −17 points 17%",
    ]
    expect(page.locator("[data-chart=picket] output")).to_have_text("east 97%")
    page.mouse.click(*pane().on_page(3, 0))
    expect(page.locator(".who")).to_contain_text("rover")
    assert rows(page, "moves")[0] == "[3, 0] west 1.00"


def test_the_chance_of_detection_so_far_is_that_of_the_tracks(page, show):
    show(harbour(**{"targets.boat.actual.to": {"west": 1e9, "east": 1}}))
    chance = page.locator("[data-chart=chance] output")
    go_to(page, 2)
    expect(chance).to_have_text("0.0%")
    go_to(page, 3)
    expect(chance).to_have_text("75.0%")


def test_a_line_is_drawn_as_place_against_time(page, show, pane):
    show(fork({"probe": picket(3)}, {"actual": {"to": "east"}}))
    go_to(page, 6)
    assert (pane().colour(6, 16), pane().colour(6, 3)) == (TARGET, BLUE)
    assert [pane().colour(step, 10 - step) != WATER for step in (2, 4, 8)] == [True, True, False]


def test_names_stay_text(page, show):
    name = "</script><img src=x onerror=alert(1)>{{7*7}}"
    ports = {"__proto__": [0, 0], "<b>2</b>": [9, 0], "middle": [5, 0]}
    case = mtd.Scenario(
        {
            "description": name,
            "steps": 5,
            "world": {"size": [10, 3], "ports": ports},
            "targets": {
                "constructor": {"pattern": transit("middle", {"__proto__": 1, "<b>2</b>": 1})}
            },
            "searchers": {name: picket(4, pd=0.1, policy="rbe")},
        },
        name="<i>",
    )
    show(case)
    page.keyboard.press("End")
    expect(page.locator(".who")).to_contain_text(name)
    expect(page.locator("h1")).to_have_text("<i>")
    assert [it.split()[0] for it in rows(page, "odds")] == ["<b>2</b>", "__proto__"]
    expect(page.locator("img, b")).to_have_count(0)


@pytest.mark.parametrize("size", [(1, 9), (9, 7)])
def test_an_episode_with_nobody_looking_still_plays(page, show, size):
    show(scenario(size, still([0, 3]), steps=3))
    page.keyboard.press("End")
    expect(page.locator(".story")).to_contain_text("still at large")


def test_a_narrow_window_needs_no_scrolling_sideways(page, show, tmp_path):
    page.set_viewport_size({"width": 360, "height": 700})
    show(harbour())
    page.get_by_label("Side by side").check()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    with page.expect_download() as saved:
        page.get_by_text("Save picture").click()
    assert Image.open(saved.value.path()).width > 600


def test_an_episode_plays_in_a_notebooks_frame(page):
    page.set_content(mtd.run(harbour())._repr_mimebundle_()["text/html"])
    expect(page.frame_locator("iframe").locator(".story")).to_contain_text("boat reached east")
