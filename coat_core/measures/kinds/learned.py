"""A measure with a learned weight for each input, and a learned linear map. `coat_core.learning` does the learning."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from coat_core.arrays import Floats, Integers
from coat_core.cases.cases import Cases
from coat_core.errors import InputError, counted, listed
from coat_core.fields import Field, Record
from coat_core.measures.columns import Column
from coat_core.measures.columns.schema import Schema, read_schema
from coat_core.measures.kinds.base import EncodedMeasure, Reader, as_shares, by_column
from coat_core.measures.scalings import scaled_columns
from coat_core.measures.space import ColumnSpace, Formula


@dataclass(frozen=True, eq=False)
class InputMeasure(EncodedMeasure):
    """A Euclidean measure that was learned on inputs: scaled numbers, and indicators of categories and gaps."""

    minkowski_power = 2.0

    def inputs(self, encoded: Floats) -> Floats:
        """Inputs × rows, in the order of the columns."""
        if self.schema.is_numeric and sum(self._input_counts) == len(encoded):
            return scaled_columns(self.schema.filled(encoded), self.scales)
        parts = []
        each = zip(self.schema.columns, self.scales, encoded, self.schema.filled(encoded), strict=True)
        for column, scale, cells, filled in each:
            parts += [column.coordinates(filled, scale), *[np.isnan(cells)[None]] * _flags_gaps(column)]
        return np.concatenate(parts, dtype=float)

    @abstractmethod
    def _effect(self, own: Floats, theirs: Floats) -> Floats:
        """Inputs × others. Times the inputs' differences, it adds up to the squared distance."""

    def _terms(self, query: Any, others: Any) -> Floats:
        own, theirs = (self.inputs(self.schema.encode(rows)) for rows in (query, others))
        return self._terms_between(own, theirs)

    def pair_shares(self, cases: Cases, anchors: Integers) -> Floats:
        inputs = self.inputs(self.schema.encoded(cases))
        return as_shares(np.array([self._terms_between(inputs[:, [anchor]], inputs) for anchor in anchors]))

    def _terms_between(self, own: Floats, theirs: Floats) -> Floats:
        return by_column((theirs - own) * self._effect(own, theirs), self._input_counts)

    @cached_property
    def _input_counts(self) -> list[int]:
        return input_counts(self.schema)

    @property
    def notes(self) -> list[str]:
        return []  # Gaps are inputs of their own here, and `notes_on` says so.

    def notes_on(self, X: Any) -> list[str]:
        notes, with_gaps = self.schema.spelling_notes(X), []
        for column, cells in zip(self.schema.columns, self.schema.encode(X), strict=True):
            if np.isnan(cells).any():
                with_gaps.append(column.name)
            if rare := int(column.unseen(cells).sum()):
                notes.append(
                    f"In {counted(rare, 'row')}, {column.name!r} holds a category that was absent or rare when "
                    "the measure was learned. All such categories count as one."
                )
        if with_gaps:
            notes.append(
                f"{listed(with_gaps, 6)}: a missing number counts as its column's median, and a missing category as "
                "a category of its own."
            )
        return notes


@dataclass(frozen=True, eq=False)
class LearnedMeasure(InputMeasure):
    """d² = ‖weights · (u − v)‖² + ‖directions @ (u − v)‖², between the rows' `inputs` u and v."""

    weights: Floats
    directions: Floats

    kind = "learned"
    share_rule = (
        "The columns act together, so each is credited with what its own difference adds to the squared distance."
    )

    def place(self, encoded: Floats) -> ColumnSpace:
        inputs, used = self.inputs(encoded), self.weights > 0
        values = np.concatenate([self.weights[used, None] * inputs[used], self.directions @ inputs])
        return ColumnSpace(values, Formula.euclidean(len(values), noise=1e-20))

    @property
    def file_version(self) -> int:
        return 3  # Earlier versions need its origin in its own record.

    @property
    def coordinate_names(self) -> list[str]:
        kept = self.input_weights.index[self.weights > 0]
        return [*kept, *(f"direction {number + 1}" for number in range(len(self.directions)))]

    @property
    def input_weights(self) -> pd.Series:
        """How far a row moves when one input alone changes: a number by a standard deviation, or an indicator by 1."""
        names = [name for column in self.schema.columns for name in _input_names(column)]
        return pd.Series(np.hypot(self.weights, np.linalg.norm(self.directions, axis=0)), names, name="weight")

    def column_shares(self, X: Any) -> pd.Series:
        """How much each column alone moves these rows, as a share of the squared distance. Largest first."""
        inputs = self.inputs(self.schema.encode(X))
        inputs -= inputs.mean(axis=1, keepdims=True)
        weighted, ends = self.weights[:, None] * inputs, np.cumsum(input_counts(self.schema))
        parts = map(slice, [0, *ends], ends)
        spreads = [
            np.sum(weighted[part] ** 2) + np.sum((self.directions[:, part] @ inputs[part]) ** 2) for part in parts
        ]
        shares = pd.Series(spreads, self.columns) / (np.sum(spreads) or 1.0)
        return shares.sort_values(ascending=False, kind="stable").rename("share")

    def _effect(self, own: Floats, theirs: Floats) -> Floats:
        differences = theirs - own
        return self.weights[:, None] ** 2 * differences + self.directions.T @ (self.directions @ differences)

    def record(self) -> Record:
        shape = {"weights": self.weights.tolist(), "directions": self.directions.tolist()}
        return super().record() | shape

    @classmethod
    def read(cls, record: Field, read_part: Reader) -> Self:
        schema, scales = read_schema(record)
        width = sum(input_counts(schema))
        weights = record["weights"].numbers(width, 0)
        directions = record["directions"].matrix(width, or_empty=True)
        if not weights.any() and not directions.any():
            raise InputError("every weight and direction is 0.")
        return cls(record["name"].text(), schema, scales, weights, directions)._checked()


def input_counts(schema: Schema) -> list[int]:
    return [len(_input_names(column)) for column in schema.columns]


def _input_names(column: Column) -> list[str]:
    """A number is one input, and a second says where it is missing. Each category is an input of 0 or 1."""
    return column.coordinate_names + [f"{column.name} is missing"] * _flags_gaps(column)


def _flags_gaps(column: Column) -> bool:
    return bool(column.gaps) and not column.labels
