"""A measure that compares rows by one column of texts or of vectors."""

from dataclasses import dataclass, field
from typing import Any, Self, cast

import numpy as np
import pandas as pd

from coat_core.arrays import Floats
from coat_core.cases.cases import has_names
from coat_core.errors import counted, listed
from coat_core.measures.columns import COMPOUND_KINDS, CompoundColumn
from coat_core.measures.columns.schema import column_record, find_features, read_column
from coat_core.measures.file.fields import Field, Record
from coat_core.measures.kinds.base import FittedMeasure, Reader
from coat_core.measures.space import ColumnSpace, Space


@dataclass(frozen=True, eq=False)
class CompoundMeasure(FittedMeasure):
    """The `column` of a training table that had `width` columns, which is `named` if they had names to match by."""

    name: str
    column: CompoundColumn
    width: int
    named: bool
    remarks: list[str] = field(default_factory=list)

    kind = "compound"

    @classmethod
    def fit(cls, frame: pd.DataFrame, position: int, kind: str, comparison: str) -> Self:
        cells = frame.iloc[:, position]
        column = COMPOUND_KINDS[kind].fit(frame.columns[position], position, cells, comparison)
        return cls(comparison, column, frame.shape[1], has_names(frame), column.remarks(cells))

    def space(self, X: Any) -> Space:
        return self.column.space(self._cells(X))

    def _cells(self, X: Any) -> pd.Series:
        return find_features(X, [self.column], self.width, self.named).iloc[:, 0]

    @property
    def notes(self) -> list[str]:
        return self.remarks + self._gap_notes(self.column.gaps)

    def notes_on(self, X: Any) -> list[str]:
        cells = self._cells(X)
        return self.column.remarks(cells) + self._gap_notes(int(cells.isna().sum()))

    def _gap_notes(self, gaps: int) -> list[str]:
        return [f"{counted(gaps, 'missing cell')} in {self.column.name!r}. {self.column.gap_rule}"] * bool(gaps)

    def row_codes(self, X: Any) -> Floats:
        return self.column.codes(self._cells(X))

    @property
    def columns(self) -> list[Any]:
        return [self.column.name]

    def _terms(self, query: Any, others: Any) -> Floats:
        return self.space(others).distances(np.array([0]), self.space(query)).T

    @property
    def minkowski_power(self) -> float | None:
        return 2.0 if self.column.coordinate_count else None

    @property
    def is_minkowski(self) -> bool:
        return self.column.comparison == "euclidean"

    def coordinates(self, X: Any) -> Floats:
        if not self.column.coordinate_count:
            return super().coordinates(X)
        return np.ascontiguousarray(cast(ColumnSpace, self.space(X)).values.T)

    @property
    def coordinate_names(self) -> list[str]:
        return [f"{self.column.name} {number + 1}" for number in range(self.column.coordinate_count)]

    @property
    def file_version(self) -> int:
        return 2

    def record(self) -> Record:
        column = {**column_record(self.column), "comparison": self.column.comparison, **self.column.record()}
        return {"kind": self.kind, "name": self.name, "width": self.width, "named": self.named, "columns": [column]}

    @classmethod
    def read(cls, record: Field, read_part: Reader) -> Self:
        width, named, (given,) = record["width"].whole(1), record["named"].flag(), record["columns"].each(1)
        kind, comparison = COMPOUND_KINDS[given["type"].choice(COMPOUND_KINDS)], given["comparison"].text()
        if not kind.about(comparison):
            given["comparison"].refuse(f"a comparison of {kind.content}, such as {listed(kind.comparisons)}")
        column = kind.read(*read_column(given, width, named), comparison, given)
        return cls(record["name"].text(), column, width, named)
