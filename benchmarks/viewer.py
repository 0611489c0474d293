"""The size of replay pages, how smoothly they scrub, and how soon the console answers an edit.

Run it from the top folder as `python -m benchmarks.viewer`. It needs Chromium.
"""

import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Page, expect

import mtd_abm as mtd
from tests.browser import chromium, console

SCRUB = """async () => {
    const slider = document.querySelector(".timeline input[type=range]");
    const frame = () => new Promise(requestAnimationFrame);
    const gaps = [];
    let last = await frame();
    for (let k = 0; k < 200; k++) {
        slider.value = (k * 37) % Number(slider.max);
        slider.dispatchEvent(new Event("input"));
        const now = await frame();
        gaps.push(now - last);
        last = now;
    }
    return gaps;
}"""


def cases() -> dict[str, mtd.Scenario]:
    """No sensor sees much, so that each episode runs its full length."""
    weak = {f"searchers.{name}.sensor.pd": 0.001 for name in ("cutter", "patrol")}
    ports = {"origin": [8, 250], "north": [490, 450], "south": [490, 50], "east": [490, 250]}
    world = {"size": [500, 500], "obstacles": [{"rect": [200, 175, 300, 325]}], "ports": ports}
    large = mtd.load("three-ports", {**weak, "world": world, "steps": 700})
    anywhere: dict[str, object] = {
        f"searchers.{name}.believes": {} for name in ("cutter", "patrol")
    }
    walk = {"targets.boat.pattern": {"type": "station", "around": "east", "spread": 150}}
    return {
        "three-ports": mtd.load("three-ports", weak),
        "stretched to 500 × 500": large,
        "500 × 500, beliefs over the whole map": large.replace(
            {**anywhere, **walk, "commands": {}}
        ),
    }


def replay_row(page: Page, name: str, scenario: mtd.Scenario, path: Path) -> str:
    record = mtd.run(scenario)
    mtd.export(record, path, overwrite=True)
    started = time.perf_counter()
    page.goto(path.as_uri())
    page.wait_for_selector("canvas[data-view]")
    opening, gaps = time.perf_counter() - started, sorted(page.evaluate(SCRUB))
    size, median, worst = path.stat().st_size / 1e6, statistics.median(gaps), gaps[189]
    return f"| {name} | {record.steps} | {size:.2f} | {opening:.1f} | {median:.0f} | {worst:.0f} |"


def edit_seconds(page: Page, address: str) -> list[float]:
    page.goto(address)
    figure, seconds = page.locator("[data-row=p_detect] [data-figure=now]"), []
    figure.wait_for()
    page.locator('[data-path="searchers.cutter"] > summary').click()
    for tenths in range(16, 26):
        expect(page.locator(".working")).to_be_hidden(timeout=60_000)
        box = page.locator('[data-path="searchers.cutter.sensor.sigma"] input')
        before = figure.inner_text()
        box.fill(str(tenths / 10))
        started = time.perf_counter()
        box.press("Enter")
        changed = "before => document.querySelector('[data-figure=now]').textContent !== before"
        page.wait_for_function(changed, arg=before)
        seconds.append(time.perf_counter() - started)
    return seconds


if __name__ == "__main__":
    with chromium() as browser, tempfile.TemporaryDirectory() as folder:
        window = browser.new_page(viewport={"width": 1440, "height": 900})
        print("| episode | steps | MB | opens in, s | median frame, ms | 95th percentile, ms |")
        for label, case in cases().items():
            print(replay_row(window, label, case, Path(folder) / "replay.html"), flush=True)
        with console("three-ports") as served:
            waits = edit_seconds(window, served)
        print(
            f"An edit shows its figure in {statistics.median(waits):.2f} s; at worst "
            f"{max(waits):.2f} s."
        )
