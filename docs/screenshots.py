"""Take the docs' pictures of the viewer and the console. Run it as `make docs`."""

import tempfile
from pathlib import Path

from playwright.sync_api import Page, expect

import mtd_abm as mtd
from tests.browser import chromium, console

IMAGES = Path(__file__).parent / "images"


def viewer(page: Page, folder: Path) -> None:
    scenario = mtd.load("interdiction", {"commands.hq.delay": 3, "targets.boat.actual.to": "south"})
    record = mtd.run(scenario, seed=1)
    mtd.export(record, folder / "replay.html")
    page.goto((folder / "replay.html").as_uri())
    page.get_by_label("Side by side").check()
    page.get_by_label("Step", exact=True).fill(str(record.contacts[0].step + 6))
    page.locator(".pane-heading").first.click()
    page.wait_for_timeout(200)
    page.screenshot(path=IMAGES / "viewer.png")


def what_if(page: Page, address: str) -> None:
    page.goto(address)
    page.locator('[data-path="searchers.cutter"] > summary').click()
    box = page.locator('[data-path="searchers.cutter.sensor.sigma"] input')
    expect(page.locator(".working")).to_be_hidden(timeout=60_000)
    box.fill("1.5")
    box.press("Enter")
    expect(page.locator("[data-figure=change]").first).not_to_have_text("+0.0")
    expect(page.locator(".working")).to_be_hidden()
    page.get_by_label("Step", exact=True).fill("4")
    page.get_by_text("What if a report came in after step 4").click()
    page.get_by_role("button", name="Fork", exact=True).click()
    page.get_by_text("With the report", exact=True).wait_for()
    page.get_by_label("Step", exact=True).fill("22")
    page.get_by_text("With the report", exact=True).click()
    page.wait_for_timeout(200)
    page.screenshot(path=IMAGES / "console.png")


if __name__ == "__main__":
    with (
        chromium() as browser,
        tempfile.TemporaryDirectory() as scratch,
        console("sound") as served,
    ):
        viewer(browser.new_page(viewport={"width": 1400, "height": 720}), Path(scratch))
        what_if(browser.new_page(viewport={"width": 1500, "height": 860}), served)
