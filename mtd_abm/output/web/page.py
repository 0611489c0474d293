"""The viewer's pages. Each is one file, with its styles and scripts inside."""

import base64
import functools
from pathlib import Path
from typing import Any

from mtd_abm.core.files import bundled
from mtd_abm.engine import Record
from mtd_abm.output.reports.page import from_template
from mtd_abm.output.web.pack import packed


def replay_page(record: Record) -> bytes:
    """It opens offline, and asks for nothing."""
    return _page("replay", f"{record.name}, seed {record.seed}", packed(record), "viewer")


def console_page(facts: dict[str, Any]) -> bytes:
    return _page("console", "What if", facts, "viewer", "console")


def _page(entry: str, title: str, data: dict[str, Any], *folders: str) -> bytes:
    """Modules import each other by name, through an import map. So nothing needs building."""
    modules = {
        f"#{folder}/{file.name}": _address(file)
        for folder in folders
        for file in _files(folder, "*.js")
    }
    styles = "".join(
        file.read_text(encoding="utf-8") for folder in folders for file in _files(folder, "*.css")
    )
    return from_template(
        "page.html",
        title=title,
        data=data,
        styles=styles,
        import_map={"imports": modules},
        entry=f"#{folders[-1]}/{entry}.js",
        connects="console" in folders,
    )


def _files(folder: str, pattern: str) -> list[Path]:
    return sorted((bundled("visualization") / folder).glob(pattern))


@functools.cache
def _address(script: Path) -> str:
    return f"data:text/javascript;base64,{base64.b64encode(script.read_bytes()).decode()}"
