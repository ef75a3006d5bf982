"""A measure that compares rows by one compound column, such as texts or vectors."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from coat_core.arrays import Floats
from coat_core.cases.cases import has_names
from coat_core.errors import InputError
from coat_core.fields import Field
from coat_core.measures.columns import Column
from coat_core.measures.columns.schema import Schema, gap_notes, read_schema
from coat_core.measures.kinds.base import Reader, SchemaMeasure
from coat_core.measures.scalings import Scale
from coat_core.measures.space import Space


@dataclass(frozen=True, eq=False)
class CompoundMeasure(SchemaMeasure):
    """Its schema holds that one column, and its space is the column's own."""

    kind = "compound"

    @classmethod
    def fit(cls, frame: pd.DataFrame, position: int, kind: type[Column], comparison: str, remark: str = "") -> Self:
        name, cells = frame.columns[position], frame.iloc[:, position]
        if not (column := kind(name, position, int(cells.isna().sum()), comparison=comparison).fit(cells)):
            raise InputError(f"The column {name!r} holds no {kind.kind} in these rows. Leave it out.")
        remarks = tuple(filter(None, [*column.remarks_on(cells), remark]))
        return cls(comparison, Schema((column,), frame.shape[1], has_names(frame), remarks), (Scale(),))

    @property
    def column(self) -> Column:
        return self.schema.columns[0]

    def space(self, X: Any) -> Space:
        return self.column.space(self.schema.cells(X, self.column))

    @property
    def gap_rule(self) -> str:
        return self.column.gap_rule

    def notes_on(self, X: Any) -> list[str]:
        cells = self.schema.cells(X, self.column)
        return self.column.remarks_on(cells) + gap_notes({self.column.name: int(cells.isna().sum())}, self.gap_rule)

    def _terms(self, query: Any, others: Any) -> Floats:
        return self.space(others).distances(np.array([0]), self.space(query)).T

    @property
    def minkowski_power(self) -> float | None:
        return 2.0 if self.coordinate_names else None

    @property
    def is_minkowski(self) -> bool:
        return self.column.comparison == "euclidean"

    @property
    def coordinate_names(self) -> list[str]:
        return self.column.coordinate_names

    @classmethod
    def read(cls, record: Field, read_part: Reader) -> Self:
        return cls(record["name"].text(), *read_schema(record, compound=True))
