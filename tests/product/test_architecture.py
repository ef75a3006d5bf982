import ast
import subprocess
import sys
from functools import cache
from graphlib import TopologicalSorter

import pytest

from benchmarks.serving import ROOT

LAYERS = [
    {"errors", "results", "arrays", "files", "jit", "parallel"},
    {"tables"},
    {"cases"},
    {"measures"},
    {"inversions"},
    {"learning"},
    {"transfer", "hcbr"},
    {"analysis"},
    {"experiments"},
    {"figures"},
    {"ui", "cli"},
]
HEIGHT = {part: height for height, parts in enumerate(LAYERS) for part in parts}
MODULES = sorted(set((ROOT / "coat_core").rglob("*.py")) - {ROOT / "coat_core/__init__.py"})


def nodes(tree):
    """A result's `plot` method imports its figure when it is called, which is the one exception to the layers."""
    for child in ast.iter_child_nodes(tree):
        if not (isinstance(child, ast.FunctionDef) and child.name == "plot"):
            yield child
            yield from nodes(child)


@cache
def imports(path):
    found = []
    for node in nodes(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            found += [alias.name.split(".") for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            found += [[*node.module.split("."), alias.name] for alias in node.names]
    return found


def part_of(path):
    return path.relative_to(ROOT / "coat_core").parts[0].removesuffix(".py")


def test_imports_point_one_way():
    upward = [
        (path.name, names)
        for path in MODULES
        for names in imports(path)
        if names[0] == "coat_core" and names[1:] and HEIGHT.get(names[1], 0) > HEIGHT[part_of(path)]
    ]
    assert len(MODULES) > 50 and not upward


def test_no_modules_import_each_other():
    names = {".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path for path in MODULES}
    graph = {}
    for name, path in names.items():
        found = (next(filter(names.get, map(".".join, (each, each[:-1]))), None) for each in imports(path))
        graph[name] = {other for other in found if other and other != name}
    assert len(list(TopologicalSorter(graph).static_order())) == len(names)


@pytest.mark.parametrize(("library", "allowed"), [("streamlit", ("ui/", "cli/app.py")), ("plotly", ("figures/",))])
def test_only_its_own_part_imports_a_front_end_library(library, allowed):
    users = [path for path in MODULES if any(names[0] == library for names in imports(path))]
    assert users and all(path.relative_to(ROOT / "coat_core").as_posix().startswith(allowed) for path in users)


def test_the_first_verdict_needs_no_library_that_is_slow_to_import():
    code = """
import sys, app, coat_core as cc
from coat_core.ui import rank, startup
startup._import_all(rank)
cases = cc.select_cases(cc.load_dataset(startup.FIRST_DATASET), "species")
cc.rank_measures(cases.X, cases.y)
print({"sklearn", "scipy.stats"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split() == ["set()"]
