import re
import shlex

import nbclient
import nbformat
import pytest

import coat_core as cc
from benchmarks.serving import ROOT
from coat_core.cli import build_parser

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in blocks(page, "python"):
        exec(compile(block, page.name, "exec"), names)
    assert len(names) > 1


def test_the_notebook_runs_and_its_results_show_themselves(tmp_path):
    notebook = nbclient.execute(nbformat.read(ROOT / "docs/example.ipynb", 4), cwd=tmp_path, timeout=600)
    shown = [out["data"] for cell in notebook.cells for out in cell.get("outputs", []) if "execution_count" in out]
    assert sum("<table" in data.get("text/html", "") for data in shown) == 4
    assert float(shown[-1]["text/plain"]) > 0.9


def test_the_commands_parse():
    text = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)
    commands = re.findall(r"^(?:    )?coat ([a-z][^|<>\n]*)", text.replace("\\\n", " "), re.M)
    assert len(commands) > 10
    for command in commands:
        assert build_parser().parse_args(shlex.split(command, comments=True)).command


def test_links_lead_somewhere():
    links = [
        page.parent / target
        for page in PAGES
        for target in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text(encoding="utf-8"))
    ]
    assert links and not [link for link in links if not link.exists()]


def test_every_public_name_loads_and_is_in_the_reference():
    reference = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    assert [name for name in cc.__all__ if not getattr(cc, name) or f"`{name}" not in reference] == []
