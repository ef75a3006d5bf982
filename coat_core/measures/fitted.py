"""Measures fitted on training rows. Each places any rows in a space."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from coat_core.arrays import Floats, Integers
from coat_core.cases.cases import as_frame
from coat_core.cases.decimals import in_units
from coat_core.errors import InputError
from coat_core.measures.columns import Schema, fit_schema
from coat_core.measures.scalings import SCALINGS, Scale
from coat_core.measures.space import ColumnSpace, Formula, FunctionSpace, MatrixSpace, Space, checked_distances

_ROWS_A_BLOCK = 50_000
_INDICATOR = np.sqrt(0.5)  # Two categories are then at a Euclidean distance of 1, as in the other metrics.


class FittedMeasure(ABC):
    name: str

    @abstractmethod
    def space(self, X: Any) -> Space:
        """Place rows that have the training table's columns."""

    def training_space(self, training: "Training", cases: Integers | None = None) -> Space:
        """Place the training rows, or only some of them."""
        return self.space(training.X if cases is None else training.X.iloc[cases])

    def notes_on(self, X: Any) -> list[str]:
        """What is unusual in new rows."""
        return []

    @property
    def notes(self) -> list[str]:
        """What was assumed about the training rows."""
        return []


class EncodedMeasure(FittedMeasure):
    """A measure that works on the schema's numbers and category codes."""

    schema: Schema

    @abstractmethod
    def place(self, encoded: Floats) -> ColumnSpace:
        """Place a columns × rows array from `schema.encode`, which it must not change."""

    def space(self, X: Any) -> ColumnSpace:
        return self.place(self.schema.encode(X))

    def training_space(self, training: "Training", cases: Integers | None = None) -> Space:
        if training.owns(self.schema):
            return self.place(training.encoded(cases))
        return super().training_space(training, cases)

    def notes_on(self, X: Any) -> list[str]:
        return self.schema.notes_on(X)

    @property
    def notes(self) -> list[str]:
        return self.schema.notes


class Training:
    """The rows that measures are fitted on. It keeps what they share: the schema, scalings and encoded rows.

    `rows` are their positions among the `given_rows` of the caller, which a precomputed matrix covers.
    """

    def __init__(self, X: Any, rows: Integers | None = None, given_rows: int | None = None) -> None:
        self.X: pd.DataFrame = as_frame(X)
        self.rows = np.arange(len(self.X)) if rows is None else rows
        self.given_rows = given_rows or len(self.X)
        self._scales: dict[str, tuple[Scale, ...]] = {}
        self._encoded: tuple[Integers | None, Floats] | None = None

    @cached_property
    def schema(self) -> Schema:
        return fit_schema(self.X)

    @cached_property
    def _cells(self) -> list[pd.Series]:
        return self.schema.cells(self.X)

    def owns(self, schema: Schema) -> bool:
        return vars(self).get("schema") is schema

    def scales(self, scaling: str) -> tuple[Scale, ...]:
        """One scale a column; categories are left as they are."""
        if scaling not in self._scales:
            scales = []
            for column, cells in zip(self.schema.columns, self._cells, strict=True):
                if scaling == "none" or column.kind == "categorical":
                    scales.append(Scale())
                else:
                    values = column.encode(cells)
                    scales.append(SCALINGS[scaling].fit(values[~np.isnan(values)] if column.gaps else values))
            self._scales[scaling] = tuple(scales)
        return self._scales[scaling]

    def encoded(self, cases: Integers | None = None) -> Floats:
        """These rows as numbers. The last answer is kept, because every measure asks for the same sample."""
        if self._encoded is None or self._encoded[0] is not cases:
            self._encoded = cases, self.schema.encode(self.X if cases is None else self.X.iloc[cases])
        return self._encoded[1]

    def encoded_blocks(self) -> Iterator[Floats]:
        for start in range(0, len(self.X), _ROWS_A_BLOCK):
            yield self.schema.encode(self.X.iloc[start : start + _ROWS_A_BLOCK])


@dataclass(frozen=True, eq=False)
class ColumnMeasure(EncodedMeasure):
    """Compares column by column. The formula sees each number warped by its scale, and times its factor.

    The scale's spread belongs in the formula's weights: whole numbers then subtract exactly, and ties stay ties.
    If `centred`, the formula sees the scaled numbers instead.
    """

    name: str
    schema: Schema
    scales: tuple[Scale, ...]
    factors: Floats
    formula: Formula
    centred: bool = False

    def place(self, encoded: Floats) -> ColumnSpace:
        values = encoded.copy() if self.formula.importance is not None else self.schema.filled(encoded)
        for cells, scale in zip(values, self.scales, strict=True):
            cells[:] = scale(cells) if self.centred else scale.warp(cells)
        decimal = self.factors != 1
        values[decimal] = in_units(values[decimal], self.factors[decimal, None])
        return ColumnSpace(values, self.formula)


@dataclass(frozen=True, eq=False)
class VectorMeasure(EncodedMeasure):
    """Euclidean distance between the rows' vectors, after an optional linear map, centring and normalising."""

    name: str
    schema: Schema
    scales: tuple[Scale, ...]
    linear_map: Floats | None = None
    centre_rows: bool = False
    unit_length: bool = False

    def vectors(self, encoded: Floats) -> Floats:
        """Coordinates × rows: each scaled number, and an indicator for each category."""
        parts = [
            (cells == np.arange(len(column.slots))[:, None]) * _INDICATOR
            if column.kind == "categorical"
            else scale(cells)[None]
            for column, scale, cells in zip(self.schema.columns, self.scales, self.schema.filled(encoded), strict=True)
        ]
        return np.concatenate(parts)

    def place(self, encoded: Floats) -> ColumnSpace:
        vectors = self.vectors(encoded)
        if self.linear_map is not None:
            vectors = self.linear_map @ vectors
        if not self.unit_length:
            return ColumnSpace(vectors, Formula.euclidean(len(vectors), noise=1e-20))
        vectors = vectors / np.maximum(np.abs(vectors).max(axis=0), np.finfo(float).tiny)
        if self.centre_rows:
            vectors -= vectors.mean(axis=0)
        lengths = np.linalg.norm(vectors, axis=0)
        # A vector of length 0 has no direction. It gets an axis of its own, at right angles to all others.
        flat = lengths < 1e-14
        directions = np.vstack([np.where(flat, 0.0, vectors / np.where(flat, 1.0, lengths)), flat])
        return ColumnSpace(directions, Formula.euclidean(len(directions), root=1.0, unit=0.5, noise=1e-24))


@dataclass(frozen=True, eq=False)
class FunctionMeasure(FittedMeasure):
    """A user's function of two rows, each a one-dimensional array of the cells as they are."""

    name: str
    function: Callable[[Any, Any], float]
    column_names: tuple[Any, ...]

    def space(self, X: Any) -> FunctionSpace:
        frame = as_frame(X)
        by_name = frame.columns.is_unique and set(self.column_names) <= set(frame.columns)
        return FunctionSpace((frame[list(self.column_names)] if by_name else frame).to_numpy(), self.function)


@dataclass(frozen=True, eq=False)
class MatrixMeasure(FittedMeasure):
    """Precomputed distances. The training cases are `rows` of `matrix`; a new row is its distances to them."""

    name: str
    matrix: Floats
    rows: Integers

    def space(self, X: Any) -> MatrixSpace:
        given = checked_distances(X, "The precomputed matrix")
        if given.ndim != 2 or given.shape[1] != len(self.matrix):
            raise InputError(f"Each new row must hold its distances to the {len(self.matrix):,} training rows.")
        return MatrixSpace(given, np.arange(len(given)), None)

    def training_space(self, training: Training, cases: Integers | None = None) -> MatrixSpace:
        rows = self.rows if cases is None else self.rows[cases]
        return MatrixSpace(self.matrix, rows, rows)


def fit_matrix(name: str, distances: Any, training: Training) -> MatrixMeasure:
    matrix, size = checked_distances(distances, "The precomputed matrix"), training.given_rows
    if matrix.shape != (size, size):
        raise InputError(f"The precomputed matrix must be {size:,} × {size:,}, and its shape is {matrix.shape}.")
    if matrix.diagonal().max() > 1e-6 * matrix.max():
        raise InputError(
            "The precomputed matrix must hold distances, with 0 on its diagonal. "
            "For similarities, subtract them from their largest value, or call gamma(S, R)."
        )
    np.fill_diagonal(matrix, 0.0)
    return MatrixMeasure(name, matrix, training.rows)
