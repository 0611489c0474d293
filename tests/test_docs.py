import re
import runpy
import shlex
import shutil
from pathlib import Path

import nbclient
import nbformat
import pytest

import mtd_abm as mtd

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    """Each one's language, the file that it is to be saved as, and its text."""
    text = page.read_text(encoding="utf-8")
    return re.findall(r'```(\w+)(?: title="(.*?)")?\n(.*?)```', text, re.S)


def untitled(page, language):
    return [text for kind, title, text in blocks(page) if kind == language and not title]


def commands(text):
    """Apart from those that serve until stopped, or have a word in capitals to fill in."""
    lines = (shlex.split(line, comments=True) for line in text.splitlines())
    ours = [words[1:] for words in lines if words[:1] == ["mtd-abm"]]
    return [it for it in ours if it[:1] != ["app"] and not {"FILE", "DIR"} & set(it)]


def pages_with(language):
    return [it for it in PAGES if untitled(it, language)]


@pytest.mark.parametrize("page", pages_with("python"), ids=lambda it: it.name)
def test_the_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "example"}
    exec("\n".join(untitled(page, "python")), names)
    assert any(isinstance(value, mtd.Scenario) for value in names.values())


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [it for it in PAGES if commands("".join(untitled(it, "sh")))], ids=lambda it: it.name
)
def test_the_commands_run_on_the_files_that_the_page_gives(page, cli):
    for language, title, text in blocks(page):
        if title:
            with Path(title.removesuffix(", continued")).open("a", encoding="utf-8") as file:
                file.write(text)
        for words in commands(text) if language == "sh" else ():
            done = cli(*words, *["--runs", 20] * ("reproduce" in words))
            assert done.code == 0, (words, done.err)


@pytest.mark.parametrize("page", ["scenarios", "waters", "drift", "studies"])
def test_the_first_example_is_a_whole_file(page, tmp_path):
    (path := tmp_path / "example.yaml").write_text(untitled(ROOT / f"docs/{page}.md", "yaml")[0])
    assert mtd.Study.load(path).cases if page == "studies" else mtd.load(path).cautions == []


@pytest.mark.slow
def test_the_notebook_runs_in_jupyter_and_shows_its_results(tmp_path):
    notebook = nbformat.read(shutil.copy(ROOT / "examples/tip.ipynb", tmp_path), as_version=4)
    nbclient.NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    shown = [set(it.outputs[-1].data) for it in notebook.cells if it.cell_type == "code"]
    png, html = {"image/png"}, {"text/html"}
    assert [it - {"text/plain"} for it in shown] == [png, png, png | html, html, html]


def test_the_reference_is_current():
    reference = runpy.run_path(str(ROOT / "docs/generate.py"))["reference"]()
    assert (ROOT / "docs/reference.md").read_text(encoding="utf-8") == reference, "run `make docs`"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", it.lower()).replace(" ", "-") for it in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda it: it.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
    for file, anchor in links:
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"
