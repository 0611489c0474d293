"""Events, lists of parts and the other kinds of plug-in, in the form and in the replay."""

import jsonschema
import pytest
from playwright.sync_api import expect

import mtd_abm as mtd
from mtd_abm.output.web.pack import packed
from mtd_abm.scenario.schema import json_schema
from tests.browser import console as serving
from tests.web.eventful import PLUGINS, eventful, register_plugins
from tests.web.test_console import Console
from tests.web.test_replay import go_to

BRIEF = """
steps: 8
world: {size: [9, 5], ports: {cove: [0, 2], east: [8, 2]}}
targets:
  boat: {pattern: {type: transit, from: cove, to: east}, rules: web_dawdle}
searchers:
  cutter: {start: [6, 2], sensor: {type: disc, pd: 0, range: 1}, policy: rbe}
commands:
  hq: {members: [cutter]}
reports:
  tip: {step: 2, to: hq, about: boat}
metrics: web_debt
"""


@pytest.fixture(scope="module")
def brief(tmp_path_factory):
    (file := tmp_path_factory.mktemp("brief") / "strait.yaml").write_text(BRIEF)
    with serving(file, "--plugin", PLUGINS) as address:
        yield file.parent, address


class Form(Console):
    def choose(self, path, part):
        self.at(path, ".field").locator("select").select_option(part)
        self.done()

    def enter(self, path, text):
        self.type(path, text)
        self.done()

    def done(self):
        self.settle()
        expect(self.page.locator(".error")).to_have_text("", timeout=1000)

    def saved(self):
        self.done()
        with self.page.expect_download() as saved:
            self.page.get_by_text("Download YAML").click()
        saved.value.save_as(file := saved.value.path().with_suffix(".yaml"))
        return mtd.load(file).to_dict()


@pytest.fixture
def form(page, brief):
    register_plugins()
    page.goto(brief[1])
    page.get_by_label("runs").fill("2")
    page.get_by_label("runs").press("Enter")
    expect(page.locator(".scoreboard")).to_contain_text("2 sampled runs")
    return Form(page, brief[0])


def test_lists_of_parts_are_edited_even_if_the_file_gave_one_name(form, page):
    form.enter("targets.boat.rules.0.until", "5")
    form.choose("searchers.cutter.rules", "obey")
    form.choose("searchers.cutter.rules", "web_dawdle")
    form.enter("searchers.cutter.rules.1.until", "2")
    page.get_by_text("Remove obey").click()
    form.choose("searchers.cutter.updaters", "web_fading")
    form.choose("commands.hq.effects", "web_deaf")
    keys = form.saved()
    assert keys["targets"]["boat"]["rules"] == [{"type": "web_dawdle", "until": 5}]
    assert keys["searchers"]["cutter"]["rules"] == [{"type": "web_dawdle", "until": 2}]
    assert keys["searchers"]["cutter"]["updaters"] == [{"type": "web_fading", "share": 0.1}]
    assert keys["commands"]["hq"]["effects"] == [{"type": "web_deaf", "until": 4}]


def test_taskers_sources_engagement_rules_and_a_targets_policy_are_chosen(form, page):
    expect(form.at("commands.hq.tasking").locator("select")).to_have_value("none")
    form.choose("commands.hq.tasking", "web_muster")
    form.enter("commands.hq.tasking.spot", "[4, 4]")
    form.choose("reports.tip.says", "web_northing")
    form.enter("reports.tip.says.error", "3")
    form.choose("stop_on", "web_lenient")
    form.choose("targets.boat.policy", "web_dawdle")
    keys = form.saved()
    assert keys["commands"]["hq"]["tasking"] == {"type": "web_muster", "spot": [4, 4]}
    assert keys["reports"]["tip"]["says"] == {"type": "web_northing", "error": 3}
    assert keys["stop_on"] == {"type": "web_lenient", "after": 5}
    assert keys["targets"]["boat"]["policy"]["type"] == "web_dawdle"
    expect(page.get_by_label("hq orders cutter: muster")).to_have_count(1)
    form.choose("targets.boat.policy", "none")
    assert "policy" not in form.saved()["targets"]["boat"]


def test_an_event_is_added_and_plays(form, page):
    (events := form.at("events")).locator("> summary").click()
    events.get_by_placeholder("name").fill("cutter")
    events.get_by_role("button", name="Add").click()
    form.enter(
        "events.cutter.add", "{searchers: {helo: {start: east, sensor: cell, policy: hold}}}"
    )
    form.enter("events.cutter.set", "{commands.hq.delay: 2}")
    expect(page.get_by_label("Step 2: The event “cutter” happens")).to_have_count(1)
    expect(page.locator(".legend")).to_contain_text("helo")
    form.choose("events.cutter", "web_late")
    form.enter("events.cutter.past", "3")
    event = form.saved()["events"]["cutter"]
    assert (event["type"], event["past"], event["set"]) == ("web_late", 3, {"commands.hq.delay": 2})
    events.get_by_text("Remove cutter").click()
    keys = form.saved()
    assert (keys["events"], keys["commands"]["hq"]["members"]) == ({}, ["cutter"])


def test_own_figures_are_on_the_scoreboard(form, page):
    debt = page.locator("[data-row=web_debt]")
    expect(debt.locator("[data-figure=now]")).to_have_text("−8.00")
    form.enter("metrics.web_debt.rate", "2")
    expect(debt.locator("[data-figure=now]")).to_have_text("−16.0")
    expect(debt.locator("[data-figure=change]")).to_have_text("−8.0")
    form.choose("metrics.+", "web_never")
    expect(page.locator("[data-row=web_never] [data-figure=now]")).to_have_text("\N{EN DASH}")


def test_a_plug_in_source_can_fork_an_episode(form, page):
    form.settle()
    page.get_by_label("Step", exact=True).fill("3")
    page.get_by_text("What if a report came in after step 3?").click()
    page.locator("[name=says]").select_option("web_northing")
    page.get_by_role("button", name="Fork", exact=True).click()
    expect(page.get_by_label("boat's web northing is")).to_have_count(1)


@pytest.mark.parametrize("height", [9, 1])
def test_the_replay_shows_events_and_agents_that_come_and_go(page, pane, tmp_path, height):
    mtd.export(record := mtd.run(eventful(height)), tmp_path / "replay.html")
    page.goto((tmp_path / "replay.html").as_uri())
    expect(page.get_by_label("Step 4: The event “<b>launch</b>” happens")).to_have_count(1)
    expect(page.get_by_label('"note": "<i>faint</i>"')).to_have_count(1)
    for name, step, words in (
        ("new", 1, "It joins after step 3."),
        ("old", 8, "It left after step 5."),
        ("boat", 2, "lying <b>still</b>"),
    ):
        page.get_by_label("Belief of").select_option(name)
        for moment in (*range(record.steps + 1), step):
            go_to(page, moment)
        expect(page.locator(".decision")).to_contain_text(words)
    if height > 1:
        page.get_by_label("Belief of").select_option("nobody")
        colour = next(agent for agent in packed(record)["agents"] if agent["name"] == "new")[
            "colour"
        ]
        assert pane().colour(3, 8) != colour
        go_to(page, 3)
        assert pane().colour(3, 8) == colour


def test_a_subclass_is_shown_as_its_base_is_and_a_cut_link_is_down():
    fix = {"step": 2, "to": "hq", "about": "boat", "says": "web_fix"}
    case = eventful(**{"commands.hq.tasking": "web_together", "reports.fix": fix})
    data = packed(mtd.run(case))
    assert [agent["name"] for agent in data["agents"] if agent["steers"]] == ["hq"]
    assert [agent["name"] for agent in data["agents"] if agent["evades"]] == ["boat"]
    assert [report["topic"] for report in data["reports"]] == ["position", None]
    assert data["links"][0]["outages"] == [[6, 8]]
    held = {belief["holder"]: [any(odds) for odds in belief["odds"]] for belief in data["beliefs"]}
    assert held["old"] == [step <= 5 for step in range(13)]
    assert held["new"] == [step > 3 for step in range(13)]


@pytest.mark.parametrize(
    ("path", "part"),
    [
        ("searchers.old.rules", "web_dawdle"),
        ("targets.boat.updaters", "web_fading"),
        ("commands.hq.effects", "web_deaf"),
        ("metrics", "web_debt"),
    ],
)
def test_the_schema_takes_one_part_for_a_list(path, part):
    case, checker = eventful(), jsonschema.Draft202012Validator(json_schema())
    alone = [{"type": part}] if path != "metrics" else [{"mine": part}]
    for value in (part, [part], [{"type": part}], None, *alone):
        changed = case.replace({path: value})
        checker.validate(changed.draft.data)
        checker.validate(changed.to_dict())
    for value in ("nonesuch", ["nonesuch"], [{"type": part, "typo": 1}]):
        assert not checker.is_valid(case.draft.changed({path: value}).data)
