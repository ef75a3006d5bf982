"""Why a new row's answer may not be trusted: nothing is close to it, a value is out of range, or a category is new."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from coat_core.arrays import Flags, Floats
from coat_core.cases.cases import Cases
from coat_core.cases.kinds import ordinary_columns
from coat_core.errors import counted, listed
from coat_core.measures import FittedMeasure
from coat_core.measures.columns.schema import Schema, schema_of
from coat_core.model.pruned import Pruned

# As a share of a column's range. An ordinary row passes the largest value now and then, but seldom by this much.
_BEYOND_RANGE = 0.5
_MOST_NAMED = 3


@dataclass(frozen=True, eq=False)
class Doubts:
    """For each of some rows: whether it is `empty`, and whether its nearest case is `distant`.

    The others are rows × the `columns`, which hold the `cells`.
    """

    empty: Flags
    distant: Flags
    cells: pd.DataFrame
    out_of_range: Flags
    new: Flags
    unknown: Flags

    @property
    def far(self) -> Flags:
        """A rank or a learned weight can hide a wild value, so such a row is far whatever its distance."""
        return self.distant | self.out_of_range.any(axis=1)

    def by_row(self) -> list[str]:
        """A short warning for each row, or an empty text."""
        warnings = [""] * len(self.empty)
        for row in np.flatnonzero(self.empty | self.far | self.new.any(axis=1) | self.unknown.any(axis=1)).tolist():
            warnings[row] = "No value is known." if self.empty[row] else " ".join(self._sentences(row))
        return warnings

    def in_all(self) -> list[str]:
        """The reasons to distrust these rows' answers, in a sentence each. A new category alone is none."""
        rows = len(self.empty)
        sentences = []
        if self.empty.any():
            sentences.append(
                "This row has no known value, so the answer says nothing about it."
                if rows == 1
                else f"No value is known in {self.empty.sum():,} of the {rows:,} rows, so those answers mean nothing."
            )
        if self.far.any():
            wild = self.cells.columns[self.out_of_range.any(axis=0)]
            reason = "at least 99% of the table's own rows have a closer neighbour"
            if len(wild):
                reason = f"the value of {listed(wild, _MOST_NAMED)} is far outside the table's range"
                reason += "" if rows == 1 else f" in {counted(int(self.out_of_range.any(axis=1).sum()), 'row')}"
            sentences.append(
                f"Nothing is close to this row: {reason}. Its nearest cases may say little about it."
                if rows == 1
                else f"Nothing is close to {self.far.sum():,} of the {rows:,} rows: {reason}."
            )
        return sentences

    def _sentences(self, row: int) -> list[str]:
        names = self.cells.columns
        sentences = []
        if (wild := self.out_of_range[row]).any():
            sentences.append(f"Far outside the table's range: {listed(names[wild], _MOST_NAMED)}.")
        elif self.distant[row]:
            sentences.append("Nothing is close.")
        for place in np.flatnonzero(self.new[row])[:_MOST_NAMED]:
            sentences.append(f"{str(self.cells.iat[row, place])!r} is new in {str(names[place])!r}.")
        if (unknown := self.unknown[row]).any():
            sentences.append(f"Unknown, so the answer is less sure: {listed(names[unknown], _MOST_NAMED)}.")
        return sentences


@dataclass(frozen=True, eq=False)
class Familiarity:
    """What the `cases` hold in the columns that the `measure` compares."""

    cases: Cases
    measure: FittedMeasure
    pruned: Pruned | None = None

    @cached_property
    def schema(self) -> Schema | None:
        """None if there are no numbers, dates or categories, as with texts alone or a matrix of distances."""
        return schema_of(self.cases) if self.measure.kind and ordinary_columns(self.cases.X) else None

    @cached_property
    def encoded(self) -> Floats:
        return np.zeros((0, len(self.cases))) if self.schema is None else self.schema.encode(self.cases.X)

    def doubts(self, rows: pd.DataFrame, distant: Flags, filled: Flags | None = None) -> Doubts:
        """The `rows` have the cases' columns. `filled` flags their cells that donors stood in for."""
        empty = rows.isna().to_numpy().all(axis=1)
        if self.schema is None:
            none = np.zeros((len(rows), 0), bool)
            return Doubts(empty, distant & ~empty, rows.iloc[:, :0], none, none, none)
        columns = self.schema.columns
        encoded = self.schema.encode(rows)
        low, high = self._accepted
        out_of_range = ((encoded < low) | (encoded > high)).T
        new = np.array([column.unseen(cells) for column, cells in zip(columns, encoded, strict=True)]).T
        unknown = np.zeros(new.shape, bool) if filled is None else filled[:, [column.position for column in columns]]
        return Doubts(empty, distant & ~empty, self.schema.features(rows), out_of_range, new, unknown)

    @cached_property
    def ranges(self) -> dict[int, tuple[float, float]]:
        """The lowest and the highest encoded value, by a column's position. Kept cases have the whole table's."""
        columns = zip(self.schema.columns if self.schema else (), self.encoded, strict=True)
        own = {column.position: (float(np.nanmin(cells)), float(np.nanmax(cells))) for column, cells in columns}
        return own | self.pruned.ranges if self.pruned else own

    @cached_property
    def _accepted(self) -> tuple[Floats, Floats]:
        """Columns × 1: the lowest and the highest value that is no stranger. A category or a cycle has no range."""
        assert self.schema is not None
        has_range = np.array([[column.scaled and column.meaning is None] for column in self.schema.columns])
        low, high = np.array([self.ranges[column.position] for column in self.schema.columns]).T[:, :, None]
        margin = np.where(has_range, _BEYOND_RANGE * (high - low), np.inf)
        return low - margin, high + margin
