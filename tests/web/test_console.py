"""The what-if console, in a real browser."""

import pytest
from playwright.sync_api import expect

import mtd_abm as mtd
from tests.helpers import evaluate

expect.set_options(timeout=60_000)


class Console:
    def __init__(self, page, folder):
        self.page, self.scenario = page, mtd.load(folder / "strait.yaml")

    def at(self, path, kind=""):
        """Opens the groups on the way, as a user would."""
        self.settle()
        field = self.page.locator(f'{kind}[data-path="{path}"]')
        for group in self.page.locator("details").filter(has=field).all():
            if group.get_attribute("open") is None:
                group.locator("> summary").click()
        return field

    def type(self, path, text):
        box = self.at(path).locator("input[type=text]")
        box.fill(text)
        box.press("Enter")

    def settle(self):
        expect(self.page.locator(".working")).to_be_hidden()

    def figure(self, which="now"):
        return self.page.locator(f"[data-row=p_detect] [data-figure={which}]")

    def shows(self, changes, which="now"):
        chance = evaluate(self.scenario.replace(changes)).p_detect.value
        expect(self.figure(which)).to_have_text(f"{chance:.1%}")
        self.settle()
        return chance


@pytest.fixture
def console(page, address, folder):
    page.goto(address)
    (it := Console(page, folder)).shows({})
    return it


def test_an_edit_updates_the_figure_beside_the_pinned_baseline(console, page):
    before = console.shows({}, "baseline")
    console.type("searchers.cutter.sensor.sigma", "2")
    after = console.shows(wider := {"searchers.cutter.sensor.sigma": 2})
    console.shows({}, "baseline")
    expect(console.figure("change")).to_have_text(f"+{100 * (after - before):.1f}")
    page.get_by_text("Pin as baseline").click()
    console.shows(wider, "baseline")
    page.get_by_text("Undo").click()
    console.shows({})
    page.get_by_text("Back to baseline").click()
    console.shows(wider)


def test_beliefs_policies_sensors_links_and_biases_have_controls(console):
    changes = {"searchers.cutter.believes.boat.to": "east"}
    console.type("searchers.cutter.believes.boat.to", "east")
    console.shows(changes)
    console.at("searchers.patrol.policy").locator("select").select_option("rbe")
    console.shows(changes := changes | {"searchers.patrol.policy": "rbe"})
    console.at("searchers.patrol.sensor").locator("select").select_option("gaussian")
    console.shows(
        changes := changes
        | {"searchers.patrol.sensor": {"type": "gaussian", "pd": 0.2, "sigma": 2}}
    )
    console.type("commands.hq.delay", "3")
    console.shows(changes := changes | {"commands.hq.delay": 3})
    biases = console.at("searchers.cutter.biases")
    biases.locator("> summary").click()
    biases.get_by_label("doubt").check()
    console.shows(changes := changes | {"searchers.cutter.biases": "doubt"})
    console.type("searchers.cutter.believes.boat.to", "")
    console.shows(changes | {"searchers.cutter.believes": {}})


def test_agents_and_reports_can_be_added_and_removed(console, page):
    reports = console.at("reports")
    reports.locator("> summary").click()
    reports.get_by_placeholder("name").fill("a tip")
    reports.get_by_text("Add").click()
    console.shows(changes := {"reports.tip": {"step": 2, "to": "hq", "about": "boat"}})
    console.at("searchers.patrol.start")
    page.get_by_text("Remove patrol").click()
    console.shows(
        changes
        | {
            "searchers": {"cutter": console.scenario.settings.searchers["cutter"]},
            "commands.hq.members": ["cutter"],
        }
    )


def test_a_plug_in_appears_with_its_own_parameters(console, page):
    console.at("searchers.patrol.policy").locator("select").select_option("lurk")
    expect(page.locator('[data-path="searchers.patrol.policy.spot"]')).to_have_attribute(
        "title", "Where to wait."
    )
    console.shows({"searchers.patrol.policy": ["east"]})
    console.at("searchers.patrol.policy").locator("select").select_option("broken")
    expect(page.get_by_role("alert")).to_contain_text("KeyError: 'no such idea'")


def drag(page, pane, label, x, y):
    page.get_by_label(label).hover()
    page.mouse.down()
    page.mouse.move(*pane().on_page(x, y), steps=4)
    page.mouse.up()


def test_ports_and_searchers_are_dragged(console, page, pane):
    drag(page, pane, "Move the port east", 12, 0)
    console.shows(changes := {"world.ports.east": [12, 0]})
    drag(page, pane, "Move the start of patrol", 9, 7)
    console.shows(changes := changes | {"searchers.patrol.start": [9, 7]})
    page.get_by_label("Move the start of patrol").press("ArrowDown")
    console.shows(changes | {"searchers.patrol.start": [9, 6]})


def test_a_bad_edit_shows_its_message_and_keeps_the_last_good_state(console, page, pane):
    console.type("searchers.cutter.sensor.pd", "1.5")
    expect(page.get_by_role("alert")).to_contain_text(
        "searchers.cutter.sensor.pd: should be at most 1"
    )
    expect(page.locator('[data-path="searchers.cutter.sensor.pd"] input[type=text]')).to_have_value(
        "0.3"
    )
    drag(page, pane, "Move the port east", 6, 4)
    expect(page.get_by_role("alert")).to_contain_text("world.ports.east: [6, 4] is on land")
    console.shows({})
    box = page.get_by_label("Move the port east").bounding_box()
    assert box["x"] + box["width"] / 2 == pytest.approx(pane().on_page(15, 1)[0], abs=1)
    console.type("searchers.cutter.sensor.pd", "0.9")
    console.shows({"searchers.cutter.sensor.pd": 0.9})
    expect(page.get_by_role("alert")).to_be_hidden()


def test_a_report_is_injected_and_both_futures_are_shown(console, page, pane):
    page.get_by_label("Step", exact=True).fill("2")
    page.get_by_text("What if a report came in after step 2?").click()
    page.get_by_label("saying").fill("north")
    page.get_by_role("button", name="Fork", exact=True).click()
    expect(page.locator(".pane strong")).to_have_text(["As it was", "With the report"])
    north = page.locator("[data-table=odds] tr", has_text="north").locator(".number").nth(1)
    expect(north).to_have_text("50%")
    page.get_by_label("Step on").click()
    expect(north).to_have_text("90%")
    page.mouse.click(*pane(0).on_page(3, 8))
    expect(north).to_have_text("50%")
    page.get_by_text("Keep the report").click()
    console.shows(
        {"reports.tip": {"step": 3, "to": "hq", "about": "boat", "claim": "north", "trust": 0.9}}
    )
    expect(page.locator(".pane")).to_have_count(1)


def test_the_download_runs_to_the_same_figures_from_anywhere(console, page, cli, tmp_path):
    console.at("searchers.cutter.policy").locator("select").select_option("bps")
    page.get_by_label("runs").fill("7")
    page.get_by_label("seed").fill("3")
    page.get_by_label("seed").press("Enter")
    expected = evaluate(
        console.scenario.replace({"searchers.cutter.policy": "bps"}), runs=7, seed=3
    )
    expect(console.figure()).to_have_text(f"{expected.p_detect.value:.1%}")
    with page.expect_download() as saved:
        page.get_by_text("Download YAML").click()
    saved.value.save_as(file := tmp_path / saved.value.suggested_filename)
    options = file.read_text().splitlines()[0].partition("THIS_FILE")[2].split()
    assert cli("evaluate", file, *options, "--json").json["p_detect"] == expected.p_detect._asdict()


def test_long_work_shows_its_progress_and_can_be_cancelled(console, page):
    page.get_by_label("runs").fill("1000000")
    page.get_by_label("runs").press("Enter")
    console.at("searchers.cutter.policy").locator("select").select_option("bps")
    expect(page.locator("progress")).to_have_attribute("max", "1000000")
    expect(page.locator(".scoreboard")).to_contain_text("A first look")
    page.get_by_text("Cancel").click()
    expect(page.get_by_text("Work it out")).to_be_visible()
    page.get_by_text("Undo").click()
    console.shows({})


def test_another_scenario_can_be_picked(console, page):
    page.get_by_label("Scenario").select_option("tip-off")
    expect(console.figure()).to_have_text("35.0%")
    expect(console.figure("baseline")).to_have_text("35.0%")
    page.set_viewport_size({"width": 360, "height": 700})
    expect(page.locator("canvas")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_hasty_use_loses_nothing(console, page, pane, tmp_path):
    console.type("searchers.cutter.sensor.sigma", "2")
    console.shows({"searchers.cutter.sensor.sigma": 2})
    page.get_by_text("Undo").dblclick()
    console.shows({})
    console.at("searchers.cutter.sensor.pd").locator("input[type=text]").fill("0.93")
    with page.expect_download() as saved:
        page.get_by_text("Download YAML").click()
    assert "pd: 0.93" in saved.value.path().read_text()
    console.at("searchers.cutter.sensor.pd").locator("input[type=text]").fill("0.5")
    page.get_by_label("Move the port east").hover()
    page.mouse.down()
    console.shows(changes := {"searchers.cutter.sensor.pd": 0.5})
    page.mouse.move(*pane().on_page(12, 0), steps=3)
    page.mouse.up()
    console.shows(changes | {"world.ports.east": [12, 0]})
    page.once("dialog", lambda question: question.dismiss())
    page.get_by_label("Scenario").select_option("line")
    expect(page.get_by_label("Scenario")).to_have_value("strait.yaml")


def test_the_baseline_is_worked_out_with_the_same_luck(console, page):
    page.get_by_label("runs").fill("5")
    page.get_by_label("runs").press("Enter")
    console.at("searchers.cutter.policy").locator("select").select_option("bps")
    expect(page.locator(".scoreboard")).to_contain_text("5 conditional runs")
    page.get_by_text("Pin as baseline").click()
    console.type("searchers.cutter.sensor.pd", "0.9")
    page.get_by_label("seed").fill("4")
    page.get_by_label("seed").press("Enter")
    pinned = evaluate(console.scenario.replace({"searchers.cutter.policy": "bps"}), runs=5, seed=4)
    expect(console.figure("baseline")).to_have_text(f"{pinned.p_detect.value:.1%}")
