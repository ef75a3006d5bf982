"""What every fitted measure does: it places rows in a space, explains a distance by column, and saves itself."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, ClassVar, Self, cast

import numpy as np
import pandas as pd

from coat_core.arrays import Floats, Integers
from coat_core.cases.cases import Cases, as_frame, bare_cases
from coat_core.cases.meanings import Meanings
from coat_core.errors import InputError, listed, unknown_name
from coat_core.fields import Field, Record
from coat_core.measures.columns import Column
from coat_core.measures.columns.schema import GAP_RULE, Scales, Schema
from coat_core.measures.kinds.origin import Origin
from coat_core.measures.space import ColumnSpace, Space

_ROWS_FOR_SHARES = 200
_ANCHORS_FOR_SHARES = (3, 20)  # A wide table gets fewer, since some measures explain a column at a time.
_CELLS_FOR_ANCHORS = 1_000

Reader = Callable[[Field], "FittedMeasure"]
"""Reads the record of any kind of measure, for a kind that holds others."""


@dataclass(frozen=True, eq=False)
class FittedMeasure(ABC):
    name: str
    rules: Mapping[Any, Any] = field(default_factory=dict, kw_only=True)
    features: Mapping[Any, Column] = field(default_factory=dict, kw_only=True)
    """If it was built by hand, these two hold each column's `ColumnRule`, and the column that the rule is for."""
    origin: Origin | None = field(default=None, kw_only=True)
    """How a learner made it. A measure that is a part of another has none."""

    kind: ClassVar[str] = ""
    """Its name in the measure file."""
    needs_all_columns: ClassVar[bool] = False
    """Whether each column's part depends on the others, as in an angle, so that fewer columns need a new fit."""

    def __init_subclass__(cls) -> None:
        # `dataclass` would give each kind a repr with all its arrays, but leaves one that the class already has.
        cls.__repr__ = FittedMeasure.__repr__  # type: ignore[method-assign]

    def __repr__(self) -> str:
        columns = f", which compares {listed(self.columns, 6)}" if self.columns else ""
        return f"<The {'learned' if self.is_learned else 'fitted'} measure {self.name!r}{columns}>"

    @abstractmethod
    def space(self, X: Any) -> Space:
        """Place any rows that have the training table's columns."""

    def space_of(self, cases: Cases) -> Space:
        """Place the cases that it was fitted on, some of them, or other cases with their columns."""
        return self.space(cases.X)

    def filled_space(self, cases: Cases) -> Space:
        """Like `space_of`, but every gap is filled. If gaps are skipped, an almost empty row is a copy of many."""
        return self.space_of(cases)

    @property
    def notes(self) -> list[str]:
        """What was assumed about the training rows."""
        return []

    def notes_on(self, X: Any) -> list[str]:
        """What is unusual in new rows."""
        return []

    @property
    def is_learned(self) -> bool:
        """Whether it was fitted to an outcome, so that figures on its own rows flatter it."""
        return self.origin is not None and self.origin.recipe.sees_outcome

    def row_codes(self, X: Any) -> Floats | None:
        """Columns × rows of numbers by which a row can be told from others, if it has such."""
        return None

    # Its columns.

    @property
    def columns(self) -> list[Any]:
        """The names of the columns that it compares."""
        return []

    @property
    def meanings(self) -> Meanings:
        """The orders, cycles and places among its columns."""
        return Meanings({name: meaning for schema in self.schemas for name, meaning in schema.meanings.items()})

    @property
    def sources(self) -> list[Any]:
        """The names of the table's columns that it reads. A place is one of its `columns`, and two of these."""
        return self.sources_of(self.columns)

    def sources_of(self, names: Iterable[Any]) -> list[Any]:
        """The table's columns that these `columns` read."""
        meanings = self.meanings
        sources = (meanings[name].sources(name) if name in meanings else (name,) for name in names)
        return list(dict.fromkeys(chain.from_iterable(sources)))

    @property
    def schemas(self) -> list[Schema]:
        """The schemas of its parts."""
        return []

    def encoded_column(self, X: Any, name: Any) -> tuple[Column, Floats]:
        """One of its `columns`, and that column's encoded cells in these rows."""
        for schema in self.schemas:
            if name in schema.names:
                column = schema.columns[schema.names.index(name)]
                return column, column.encode(schema.cells(X, column))
        raise unknown_name("compared column", name, self.columns)

    def with_derived(self, rows: pd.DataFrame) -> pd.DataFrame:
        """For showing: these rows, with words for each of its columns that they hold under other names, as a place."""
        shown = rows.copy(deep=False)
        for name, meaning in self.meanings.items():
            if name not in rows and all(source in rows for source in meaning.sources(name)):
                column, encoded = self.encoded_column(rows, name)
                shown[name] = [None if np.isnan(cell) else column.spelled(cell) for cell in encoded]
        return shown

    @property
    def share_rule(self) -> str:
        """How `shares` divides a distance that is no plain sum over the columns; empty if it is one."""
        return ""

    def shares(self, query: Any, others: Any) -> pd.DataFrame:
        """Others × columns: each column's share of the distance from the one row of `query` to each of `others`.

        A row adds up to 1, or is all 0 at a distance of 0. A share below 0 means that the column brings them closer.
        """
        index = others.index if hasattr(others, "iloc") else None
        return pd.DataFrame(as_shares(self._terms(query, others)), index, self.columns)

    def pair_shares(self, cases: Cases, anchors: Integers) -> Floats:
        """Anchors × cases × columns: the `shares` from each of some cases to them all."""
        return as_shares(np.array([self._terms(cases.X.iloc[[anchor]], cases.X) for anchor in anchors]))

    def mean_shares(self, X: Any) -> pd.Series:
        """Each column's mean share of the distance between two random rows. They add up to 1, the largest first."""
        means = self.pair_shares(*share_sample(X)).mean(axis=(0, 1)).clip(min=0)
        shares = pd.Series(means / (means.sum() or 1.0), self.columns, name="share")
        return shares.sort_values(ascending=False, kind="stable")

    def column_shares(self, X: Any) -> pd.Series:
        """Each column's part in the distances among these rows, the largest first."""
        return self.mean_shares(X)

    def _terms(self, query: Any, others: Any) -> Floats:
        """Others × columns, in proportion to the shares."""
        raise InputError(f"{self.name!r} has no columns, so its distances cannot be explained by column.")

    def keeping(self, cases: Cases, names: Collection[Any]) -> Space:
        """The cases as it sees them when only these columns differ between rows."""
        frame = cases.X.copy(deep=False)
        for name in set(self.columns) - set(names):
            frame[name] = frame[name].iloc[np.zeros(len(frame), int)].set_axis(frame.index)
        return self.space(frame)

    def alone(self, cases: Cases, name: Any) -> Space:
        """The cases compared by one column."""
        return self.keeping(cases, [name])

    def space_with(self, X: Any, name: Any, donors: Any) -> Space:
        """Place the rows of X, each with the cell that the same row of `donors` has in this one of its `columns`."""
        return self.space(donors if self.columns == [name] else X)

    def plain_sum(self, cases: Cases) -> ColumnSpace | None:
        """The cases' space if a separation in it is a plain sum of one difference a column, and else None."""
        return None

    # Coordinates, for tools that take no measure.

    @property
    def minkowski_power(self) -> float | None:
        """The power of the Minkowski distance that orders its `coordinates` as it does, or None if it has none."""
        return None

    @property
    def is_minkowski(self) -> bool:
        """Whether that distance equals its own, and does not merely order pairs alike."""
        return self.minkowski_power is not None

    def coordinates(self, X: Any) -> Floats:
        """Rows × coordinates."""
        if self.minkowski_power is None:
            raise InputError(f"{self.name!r} has no coordinates. In scikit-learn, give it to MeasureDistances.")
        return np.ascontiguousarray(self._coordinates(X).T)

    def _coordinates(self, X: Any) -> Floats:
        """Coordinates × rows. Most measures that have coordinates place the rows by them."""
        return cast(ColumnSpace, self.space(X)).values

    @property
    def coordinate_names(self) -> list[str]:
        return []

    # The measure file.

    @property
    def file_version(self) -> int:
        """The first version of the file that can hold it."""
        return 1

    def record(self) -> Record:
        """Its kind, its name and its own fields, as plain data."""
        if not self.kind:
            raise InputError(
                f"{self.name!r} cannot be saved: a measure file holds a stock, learned or hand-built measure, "
                "but no function and no precomputed matrix."
            )
        return {"kind": self.kind, "name": self.name}

    @classmethod
    def read(cls, record: Field, read_part: Reader) -> Self:
        """The reverse of `record`."""
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class SchemaMeasure(FittedMeasure):
    """A measure that knows the columns of its training table, and has a scale for each."""

    schema: Schema
    scales: Scales

    @property
    def gap_rule(self) -> str:
        return GAP_RULE

    @property
    def notes(self) -> list[str]:
        return self.schema.notes(self.gap_rule)

    def notes_on(self, X: Any) -> list[str]:
        return self.schema.notes_on(X, self.gap_rule)

    def row_codes(self, X: Any) -> Floats:
        return self.schema.encode(X)

    @property
    def columns(self) -> list[Any]:
        return list(self.schema.names)

    @property
    def schemas(self) -> list[Schema]:
        return [self.schema]

    def alone(self, cases: Cases, name: Any) -> Space:
        """By the column's own comparison, since one number has no angle and needs no linear map."""
        column = self.schema.columns[self.columns.index(name)]
        return column.space(self.schema.cells(cases.X, column))

    @property
    def file_version(self) -> int:
        return max(column.file_version for column in self.schema.columns)

    def record(self) -> Record:
        return super().record() | self.schema.record(self.scales)


class EncodedMeasure(SchemaMeasure):
    """A measure that works on the schema's numbers and category codes."""

    @abstractmethod
    def place(self, encoded: Floats) -> ColumnSpace:
        """Place a columns × rows array from `schema.encode`, which it must not change."""

    def space(self, X: Any) -> ColumnSpace:
        return self.place(self.schema.encode(X))

    def space_of(self, cases: Cases) -> ColumnSpace:
        return self.place(self.schema.encoded(cases))

    def keeping(self, cases: Cases, names: Collection[Any]) -> Space:
        encoded, kept = self.schema.encoded(cases), np.array([name in names for name in self.columns])
        return self.place(np.where(kept[:, None], encoded, encoded[:, :1]))

    def space_with(self, X: Any, name: Any, donors: Any) -> Space:
        swapped = np.array([own == name for own in self.columns])
        return self.place(np.where(swapped[:, None], self.schema.encode(donors), self.schema.encode(X)))

    def _checked(self) -> Self:
        """For `read`: numbers that are each in range can still overflow together."""
        with np.errstate(all="ignore"):
            if not np.isfinite(self.place(self.schema.fills).values).all():
                raise InputError("its scaling turns an ordinary row into infinite numbers.")
        return self


def share_sample(X: Any) -> tuple[Cases, Integers]:
    """The rows that mean shares are measured on, and the anchors among them."""
    frame = as_frame(X)
    rows = frame.sample(min(len(frame), _ROWS_FOR_SHARES), random_state=0)
    anchors = np.clip(_CELLS_FOR_ANCHORS // rows.shape[1], *_ANCHORS_FOR_SHARES)
    return bare_cases(rows), np.arange(min(anchors, len(rows)))


def as_shares(terms: Floats) -> Floats:
    """Divide by the sum over the last axis, or give 0 where that is not positive."""
    totals = terms.sum(axis=-1, keepdims=True)
    return np.divide(terms, totals, out=np.zeros(terms.shape), where=totals > 0) + 0.0  # Adding 0 turns −0 into 0.


def by_column(terms: Floats, widths: list[int]) -> Floats:
    """Rows × columns, from coordinates × rows, where each column has so many coordinates in turn."""
    return np.add.reduceat(terms, np.cumsum([0, *widths[:-1]]), axis=0).T
