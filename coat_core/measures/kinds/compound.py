"""A measure that compares rows by one compound column, such as texts or vectors."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from coat_core.arrays import Floats, Integers
from coat_core.cases.cases import Cases, has_names
from coat_core.errors import InputError
from coat_core.fields import Field
from coat_core.measures.columns import Column
from coat_core.measures.columns.schema import Schema, gap_notes, read_schema
from coat_core.measures.kinds.base import Reader, SchemaMeasure, as_shares
from coat_core.measures.scalings import Scale
from coat_core.measures.space import Space

_MOST_ROWS_KEPT = 20_000  # The most that the advice learns from. More vectors would be a second large table in memory.


@dataclass(frozen=True, eq=False)
class CompoundMeasure(SchemaMeasure):
    """Its schema holds that one column, and its space is the column's own."""

    kind = "compound"

    @classmethod
    def fit(cls, frame: pd.DataFrame, position: int, kind: type[Column], comparison: str) -> Self:
        name, cells = frame.columns[position], frame.iloc[:, position]
        if not (column := kind(name, position, int(cells.isna().sum()), comparison=comparison).fit(cells)):
            raise InputError(f"The column {name!r} holds no {kind.kind} in these rows. Leave it out.")
        remarks = tuple(filter(None, column.remarks_on(cells)))
        return cls(comparison, Schema((column,), frame.shape[1], has_names(frame), remarks), (Scale(),))

    def remarking(self, remark: str) -> Self:
        return replace(self, schema=replace(self.schema, remarks=(*self.schema.remarks, remark)))

    @property
    def column(self) -> Column:
        return self.schema.columns[0]

    def space(self, X: Any) -> Space:
        return self.column.space(self.schema.cells(X, self.column))

    def space_of(self, cases: Cases) -> Space:
        """The space is kept with the cases, since several candidates share a fitted column."""
        if len(cases) > _MOST_ROWS_KEPT:
            return self.space(cases.X)
        key = "space", self.column.name, self.column.comparison
        column, space = cases.cache.get(key, (None, None))
        if column is not self.column:
            cases.cache[key] = _, space = self.column, self.space(cases.X)
        return space

    @property
    def gap_rule(self) -> str:
        return self.column.gap_rule

    def notes_on(self, X: Any) -> list[str]:
        cells = self.schema.cells(X, self.column)
        return self.column.remarks_on(cells) + gap_notes({self.column.name: int(cells.isna().sum())}, self.gap_rule)

    def _terms(self, query: Any, others: Any) -> Floats:
        return self.space(others).distances(np.array([0]), self.space(query)).T

    def pair_shares(self, cases: Cases, anchors: Integers) -> Floats:
        space = self.space_of(cases)
        return as_shares(space.distances(anchors, space)[:, :, None])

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
