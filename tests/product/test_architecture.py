import ast
import pkgutil
import subprocess
import sys
from functools import cache
from graphlib import TopologicalSorter

import pytest

from benchmarks.serving import ROOT
from coat_core.figures.results import FIGURES

LAYERS = [
    {"errors", "fields", "results", "arrays", "files", "jit", "parallel"},
    {"tables"},
    {"cases"},
    {"measures"},
    {"inversions", "voting"},
    {"noticing"},
    {"learning"},
    {"validation"},
    {"transfer", "hcbr"},
    {"model"},
    {"analysis"},
    {"experiments"},
    {"figures"},
    {"ui", "cli"},
]
HEIGHT = {part: height for height, parts in enumerate(LAYERS) for part in parts}
MODULES = sorted(set((ROOT / "coat_core").rglob("*.py")) - {ROOT / "coat_core/__init__.py"})
PLOT_IMPORT = ["coat_core", "figures", "results", "figure_of"]


@cache
def imports(path):
    """Every import in the file, including those inside functions."""
    found = []
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            found += [alias.name.split(".") for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            found += [[*node.module.split("."), alias.name] for alias in node.names]
    return found


def part_of(path):
    return path.relative_to(ROOT / "coat_core").parts[0].removesuffix(".py")


def test_only_plot_imports_upward():
    upward = [
        (part_of(path), names)
        for path in MODULES
        for names in imports(path)
        if names[0] == "coat_core" and names[1:] and HEIGHT.get(names[1], 0) > HEIGHT[part_of(path)]
    ]
    assert upward == [("results", PLOT_IMPORT)]


def test_no_modules_import_each_other():
    names = {".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path for path in MODULES}
    graph = {}
    for name, path in names.items():
        downward = [each for each in imports(path) if each != PLOT_IMPORT]
        found = (next(filter(names.get, map(".".join, (each, each[:-1]))), None) for each in downward)
        graph[name] = {other for other in found if other and other != name}
    assert len(list(TopologicalSorter(graph).static_order())) == len(names)


def test_each_result_has_one_figure_in_the_table():
    classes = [
        node
        for path in MODULES
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.ClassDef) and "Result" in map(ast.unparse, node.bases)
    ]
    assert sorted(node.name for node in classes) == sorted(FIGURES)
    assert not [node.name for node in classes if "def plot(" in ast.unparse(node)]
    assert all(callable(pkgutil.resolve_name(f"coat_core.figures.{name}")) for name in FIGURES.values())


@pytest.mark.parametrize(("library", "allowed"), [("streamlit", ("ui/", "cli/app.py")), ("plotly", ("figures/",))])
def test_only_its_own_part_imports_a_front_end_library(library, allowed):
    users = [path for path in MODULES if any(names[0] == library for names in imports(path))]
    assert users and all(path.relative_to(ROOT / "coat_core").as_posix().startswith(allowed) for path in users)


def test_only_one_function_holds_rows_out():
    """A learner may validate within its own training rows. Every score that a user sees comes from `held_out`."""
    splitters = {"folds", "covering_folds", "holdout"}
    users = {
        path.relative_to(ROOT / "coat_core").as_posix()
        for path in MODULES
        for names in imports(path)
        if names[:2] == ["sklearn", "model_selection"]
        or (names[:3] == ["coat_core", "cases", "splits"] and splitters.issuperset(names[3:]))
    }
    assert {user for user in users if not user.startswith("learning/")} == {"validation/held_out.py"}


def test_the_server_and_a_ranking_start_without_the_libraries_that_are_slow_to_import():
    code = """
import sys, app, coat_core as cc, coat_core.cli.rank
cases = cc.select_cases(cc.load_dataset("penguins"), "species")
cc.rank_measures(cases.X, cases.y)
print({"sklearn", "scipy.stats"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split() == ["set()"]
