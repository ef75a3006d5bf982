"""A measure with a learned weight for each input, and a learned linear map. `coat_core.learning` does the learning."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from coat_core.arrays import Floats
from coat_core.errors import InputError, counted, listed
from coat_core.measures.columns import Column
from coat_core.measures.columns.schema import Scales, Schema, read_schema
from coat_core.measures.file.fields import LARGEST_WEIGHT, Field, Record
from coat_core.measures.kinds.base import EncodedMeasure, Reader, by_column
from coat_core.measures.kinds.seen_rows import FittedToOutcome
from coat_core.measures.space import ColumnSpace, Formula


class InputMeasure(FittedToOutcome, EncodedMeasure):
    """A Euclidean measure that was learned on inputs: scaled numbers, and indicators of categories and gaps."""

    def inputs(self, encoded: Floats) -> Floats:
        """Inputs × rows, in the order of `input_names`."""
        parts = []
        each = zip(self.schema.columns, self.scales, encoded, self.schema.filled(encoded), strict=True)
        for column, scale, cells, filled in each:
            parts += [column.coordinates(filled, scale), *[np.isnan(cells)[None]] * _flags_gaps(column)]
        return np.concatenate(parts, dtype=float)

    @property
    def minkowski_power(self) -> float:
        return 2.0

    def notes_on(self, X: Any) -> list[str]:
        notes, with_gaps = [], []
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

    name: str
    schema: Schema
    scales: Scales
    weights: Floats
    directions: Floats

    kind = "learned"

    def place(self, encoded: Floats) -> ColumnSpace:
        inputs, used = self.inputs(encoded), self.weights > 0
        values = np.concatenate([self.weights[used, None] * inputs[used], self.directions @ inputs])
        return ColumnSpace(values, Formula.euclidean(len(values), noise=1e-20))

    @property
    def coordinate_names(self) -> list[str]:
        kept = self.input_weights.index[self.weights > 0]
        return [*kept, *(f"direction {number + 1}" for number in range(len(self.directions)))]

    @property
    def input_weights(self) -> pd.Series:
        """How far a row moves when one input alone changes: a number by a standard deviation, or an indicator by 1."""
        names = [name for column in self.schema.columns for name in input_names(column)]
        return pd.Series(np.hypot(self.weights, np.linalg.norm(self.directions, axis=0)), names, name="weight")

    def column_shares(self, X: Any) -> pd.Series:
        """How much each column alone moves these rows, as a share of the squared distance. Largest first."""
        inputs = self.inputs(self.schema.encode(X))
        inputs -= inputs.mean(axis=1, keepdims=True)
        bounds = np.cumsum([0, *(len(input_names(column)) for column in self.schema.columns)])
        spreads = np.array(
            [
                np.sum((self.weights[part, None] * inputs[part]) ** 2)
                + np.sum((self.directions[:, part] @ inputs[part]) ** 2)
                for part in map(slice, bounds, bounds[1:])
            ]
        )
        shares = pd.Series(spreads / (spreads.sum() or 1.0), self.columns)
        return shares.sort_values(ascending=False, kind="stable").rename("share")

    @property
    def share_rule(self) -> str:
        return (
            "The columns act together, so each is credited with what its own difference adds to the squared distance."
        )

    def _terms(self, query: Any, others: Any) -> Floats:
        differences = self.inputs(self.schema.encode(others)) - self.inputs(self.schema.encode(query))
        effect = self.weights[:, None] ** 2 * differences + self.directions.T @ (self.directions @ differences)
        return by_column(differences * effect, [len(input_names(column)) for column in self.schema.columns])

    def record(self) -> Record:
        shape = {"weights": self.weights.tolist(), "directions": self.directions.tolist()}
        return super().record() | shape | self._origin_record()

    @classmethod
    def read(cls, record: Field, read_part: Reader) -> Self:
        schema, scales = read_schema(record)
        width = sum(len(input_names(column)) for column in schema.columns)
        weights = record["weights"].numbers(width, 0, LARGEST_WEIGHT)
        directions = record["directions"].matrix(width, LARGEST_WEIGHT)
        if not weights.any() and not directions.any():
            raise InputError("every weight and direction is 0.")
        return cls(record["name"].text(), schema, scales, weights, directions, **cls._read_origin(record))._checked()


def input_names(column: Column) -> list[str]:
    """A number is one input, and a second says where it is missing. Each category is an input of 0 or 1."""
    return column.coordinate_names + [f"{column.name} is missing"] * _flags_gaps(column)


def _flags_gaps(column: Column) -> bool:
    return bool(column.gaps) and not column.labels
