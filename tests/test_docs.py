import re
import runpy
from pathlib import Path

import pytest

import mtd_abm as mtd

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.S)


@pytest.mark.parametrize(
    "page", [it for it in PAGES if blocks(it, "python")], ids=lambda it: it.name
)
def test_the_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "example"}
    exec("\n".join(blocks(page, "python")), names)
    assert any(isinstance(value, mtd.Scenario) for value in names.values())


@pytest.mark.parametrize("page", ["scenarios", "waters", "drift"])
def test_the_example_scenario_is_valid(page, tmp_path):
    (tmp_path / "example.yaml").write_text(blocks(ROOT / f"docs/{page}.md", "yaml")[0])
    assert mtd.load(tmp_path / "example.yaml").cautions == []


def test_the_reference_is_current():
    reference = runpy.run_path(str(ROOT / "docs/generate.py"))["reference"]()
    assert (ROOT / "docs/reference.md").read_text(encoding="utf-8") == reference, "run `make docs`"


@pytest.mark.parametrize("page", PAGES, ids=lambda it: it.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
