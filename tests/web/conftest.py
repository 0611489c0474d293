import json

import pytest

from tests.browser import CHROMIUM, chromium, console, needs

PLUGIN = '''
import mtd_abm as mtd

class Lurk(mtd.Policy, name="lurk", reacts=False, random=False):
    """Go to one place."""

    spot: mtd.Place = "east"
    """Where to wait."""

    def decide(self, view, rng):
        return mtd.Decision([self.spot])

class Broken(mtd.Policy, name="broken"):
    def decide(self, view, rng):
        raise KeyError("no such idea")
'''
STRAIT = """
description: A test.
steps: 24
world:
  map: coast.txt
  ports: {cove: [0, 4], north: [15, 8], east: [15, 1]}
targets:
  boat: {pattern: {type: transit, from: cove, to: {north: 1, east: 1}}}
searchers:
  cutter: {start: [11, 4], sensor: {type: gaussian, pd: 0.3, sigma: 1}, policy: rbe}
  patrol: {start: north, sensor: {type: disc, pd: 0.2, range: 1}, policy: hold}
commands:
  hq: {members: [cutter, patrol]}
"""


@pytest.fixture(scope="module")
def browser():
    needs("chromium", CHROMIUM)
    with chromium() as it:
        yield it


@pytest.fixture
def page(browser):
    """Any error in the page, and any request that leaves it, fails the test."""
    context = browser.new_context(viewport={"width": 1400, "height": 900})
    context.set_default_timeout(60_000)
    it, faults = context.new_page(), []
    it.on(
        "console",
        lambda message: message.type in ("error", "warning") and faults.append(message.text),
    )
    it.on("pageerror", lambda error: faults.append(str(error)))
    local = ("data:", "blob:", "file:", "about:", "http://127.0.0.1:")
    it.on("request", lambda request: request.url.startswith(local) or faults.append(request.url))
    yield it
    context.close()
    assert faults == []


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    top = tmp_path_factory.mktemp("console")
    (top / "secret.txt").write_text("..\n..\n")
    (own := top / "own").mkdir()
    (own / "coast.txt").write_text(
        "\n".join("......##........" if 3 <= y <= 5 else "." * 16 for y in range(9))
    )
    (own / "strait.yaml").write_text(STRAIT)
    (own / "link.txt").symlink_to(top / "secret.txt")
    (own / "mine.py").write_text(PLUGIN)
    return own


@pytest.fixture(scope="module")
def address(folder):
    with console(folder / "strait.yaml", "--plugin", folder / "mine.py") as it:
        yield it


class Map:
    """One pane's canvas, in cells."""

    def __init__(self, page, number):
        self.page, self.canvas = page, page.locator("canvas[data-view]").nth(number)

    def point(self, x, y):
        """Once the page has drawn what was last asked of it."""
        self.page.evaluate(
            "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
        )
        left, bottom, across, up = json.loads(self.canvas.get_attribute("data-view"))
        return left + x * across, bottom - y * up

    def on_page(self, x, y):
        (left, top), box = self.point(x, y), self.canvas.bounding_box()
        return box["x"] + left, box["y"] + top

    def colour(self, x, y):
        read = """(canvas, [x, y]) => {
            const pixel = new OffscreenCanvas(1, 1).getContext("2d");
            pixel.drawImage(canvas, -x, -y);
            return [...pixel.getImageData(0, 0, 1, 1).data];
        }"""
        return (
            "#" + bytes(self.canvas.evaluate(read, [int(it) for it in self.point(x, y)])[:3]).hex()
        )


@pytest.fixture
def pane(page):
    return lambda number=0: Map(page, number)
