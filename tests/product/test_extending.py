"""A metric, a kind of column, a kind of measure and a file format: each is one definition and one line in a table."""

import ast
from dataclasses import replace
from typing import ClassVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import coat_core as cc
from benchmarks.serving import ROOT
from coat_core.cases.cases import as_cases
from coat_core.measures.columns import COLUMN_KINDS, NumericColumn, TextColumn, VectorColumn
from coat_core.measures.columns.schema import read_schema, scales_of, schema_of
from coat_core.measures.file.storage import measure_json
from coat_core.measures.kinds import MEASURE_KINDS
from coat_core.measures.kinds.base import EncodedMeasure
from coat_core.measures.metrics import METRICS, Metric, minkowski
from coat_core.measures.space import ColumnSpace
from coat_core.tables import formats
from coat_core.tables.grid import Grid

X = pd.DataFrame({"price": [1.0, 10, 100, 1000], "rooms": [1.0, 2, 2, 5]})


def from_first_row(measure, rows=X):
    return cc.MeasureDistances(measure).fit(rows).transform(rows[:1])[0].tolist()


def test_a_metric(monkeypatch):
    def squared(cases, name, scaling):
        euclidean = minkowski(cases, name, scaling, p=2)
        return replace(euclidean, formula=replace(euclidean.formula, root=1.0))

    monkeypatch.setitem(METRICS, "squared", Metric("the squared straight-line distance", squared))
    assert from_first_row("squared") == [0, 82, 9802, 998017]


def test_a_kind_of_column(monkeypatch):
    class PriceColumn(NumericColumn):
        kind = "price"

        @classmethod
        def claims(cls, cells, kind):
            return kind == "numeric" and cells.name == "price"

        def encode(self, cells):
            return np.log10(super().encode(cells))

    monkeypatch.setitem(COLUMN_KINDS, "price", PriceColumn)
    saved = measure_json(cc.MeasureDistances("manhattan").fit(X).measure_)
    assert from_first_row(cc.load_measure(saved.encode())) == pytest.approx([0, 2, 3, 7])


def test_a_kind_of_column_that_compares_itself(monkeypatch):
    class RemarkColumn(TextColumn):
        kind = "remark"
        descriptions: ClassVar = {"length": "the difference in length"}
        comparisons: ClassVar = {"length": None}

        @classmethod
        def claims(cls, cells, kind):
            return kind == "text" and cells.name == "remark"

        def fit(self, cells):
            return self

        def space(self, cells):
            return ColumnSpace.of_points(cells.str.len().to_numpy()[:, None])

        def read(self, record):
            return self

    monkeypatch.setitem(COLUMN_KINDS, "remark", RemarkColumn)
    rows = pd.DataFrame({"remark": [f"the parcel came {'very ' * count}late again" for count in range(30)]})
    saved = measure_json(cc.MeasureDistances("length").fit(rows).measure_)
    assert from_first_row(cc.load_measure(saved.encode()), rows)[:3] == [0, 5, 10]


def test_every_analysis_asks_a_new_kind_what_its_cells_hold(monkeypatch):
    class FingerprintColumn(VectorColumn):
        kind = "fingerprint"

        @classmethod
        def claims(cls, cells, kind):
            return kind == "vector"

        @classmethod
        def numbers_in(cls, cells):
            return None

    monkeypatch.setitem(COLUMN_KINDS, "fingerprint", FingerprintColumn)
    random = np.random.default_rng(0)
    rows = pd.DataFrame({"bits": list(random.random((40, 3))), "size": random.random(40)})
    assert "leave out the fingerprint in 'bits'" in " ".join(cc.complexity_profile(rows, [0, 1] * 20).notes)


# These read cells, or type them in. All else asks a `Column`, or the `Table` that shows its cells.
MAY_NAME_KINDS = (
    "tables/",
    "cases/",
    "measures/columns/",
    "hcbr/",  # It has no measure, and cuts cells into atoms itself.
    "analysis/data_checks.py",  # It describes the cells as they were read.
    "analysis/ranking/representations.py",  # It takes texts and vectors as arguments.
    "ui/new_rows.py",
)


def names_a_kind(node):
    if isinstance(node, ast.ImportFrom):
        return any(alias.name in ("TextColumn", "VectorColumn", "compound_kinds") for alias in node.names)
    if not isinstance(node, ast.Compare) or "hint" in ast.unparse(node.left):
        return False
    return any(isinstance(part, ast.Constant) and part.value in ("text", "vector") for part in ast.walk(node))


def test_no_other_module_branches_on_texts_or_vectors():
    paths = {path.relative_to(ROOT / "coat_core").as_posix(): path for path in (ROOT / "coat_core").rglob("*.py")}
    branching = {name for name, path in paths.items() if any(map(names_a_kind, ast.walk(ast.parse(path.read_bytes()))))}
    assert "cases/kinds.py" in branching
    assert [name for name in branching if not name.startswith(MAY_NAME_KINDS)] == []


def test_a_kind_of_measure(monkeypatch):
    class TotalMeasure(EncodedMeasure):
        kind = "total"

        def place(self, encoded):
            return ColumnSpace.of_points(self.schema.filled(encoded).sum(axis=0)[:, None])

        @classmethod
        def read(cls, record, read_part):
            return cls(record["name"].text(), *read_schema(record))

    monkeypatch.setitem(MEASURE_KINDS, "total", TotalMeasure)
    cases = as_cases(X)
    saved = measure_json(TotalMeasure("total", schema_of(cases), scales_of(cases, "none")))
    assert from_first_row(cc.load_measure(saved.encode())) == [0, 10, 100, 1003]


def test_a_file_format(monkeypatch):
    def read_bars(data, reading):
        rows = [line.split("|") for line in data.decode().split("//")[1:]]
        return Grid([pa.array(cells) for cells in zip(*rows, strict=True)], np.arange(1, len(rows) + 1))

    monkeypatch.setattr(formats, "FORMATS", {"bars": formats.Format("bars", rb"BARS", read_bars), **formats.FORMATS})
    table = cc.read_table(b"BARS//town|rain//Ayr|940//Ely|560")
    assert table.frame["rain"].tolist() == [940, 560]
