"""A real browser, and a console for it to visit. The tests, benchmarks and docs all use them."""

import contextlib
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import pytest
from playwright.sync_api import Browser, sync_playwright

CHROMIUM = next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def needs(program: str, path: str | None) -> None:
    if not path:
        stop = pytest.fail if os.environ.get("MTD_ABM_TEST_EVERYTHING") else pytest.skip
        stop(f"{program} isn't installed")


@contextlib.contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=_QUIET)


@contextlib.contextmanager
def console(*words: str | Path) -> Iterator[str]:
    """Runs `mtd-abm app`, and gives its address."""
    program = Path(__file__).parents[1] / "run.py"
    command = [sys.executable, "-u", program, "app", *words, "--no-open"]
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout is not None
            yield server.stdout.readline().split()[-1]
        finally:
            server.terminate()
