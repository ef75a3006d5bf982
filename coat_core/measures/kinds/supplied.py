"""Measures that the user supplies: a function of two rows, a matrix of distances, or sparse vectors."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from coat_core.arrays import Floats
from coat_core.cases.cases import Cases, as_frame
from coat_core.errors import InputError
from coat_core.measures.kinds.base import FittedMeasure
from coat_core.measures.space import FunctionSpace, MatrixSpace, checked_distances
from coat_core.measures.tfidf import SparseSpace

_DIAGONAL_NOISE = 2e-3  # The square root of a single-precision error, as in Euclidean distances from a matrix product.


@dataclass(frozen=True, eq=False)
class FunctionMeasure(FittedMeasure):
    """A user's function of two rows, each a one-dimensional array of the cells as they are."""

    function: Callable[[Any, Any], float]
    column_names: tuple[Any, ...]

    share_rule = "Each share is in proportion to the distance that the column's difference would make by itself."

    def space(self, X: Any) -> FunctionSpace:
        frame = as_frame(X)
        by_name = frame.columns.is_unique and set(self.column_names) <= set(frame.columns)
        return FunctionSpace((frame[self.columns] if by_name else frame).to_numpy(), self.function)

    @property
    def columns(self) -> list[Any]:
        return list(self.column_names)

    def _terms(self, query: Any, others: Any) -> Floats:
        own, one_column = self.space(query), np.eye(len(self.column_names), dtype=bool)
        changed = (FunctionSpace(np.where(one_column, row, own.rows), self.function) for row in self.space(others).rows)
        return np.array([space.separations(np.array([0]), own)[0] for space in changed])


@dataclass(frozen=True, eq=False)
class MatrixMeasure(FittedMeasure):
    """Distances among all the rows that the caller gave. A new row comes as its distances to those."""

    matrix: Floats
    cases: np.ndarray
    """The position in the matrix of each of the caller's rows, or −1 if it lacks the row."""

    @classmethod
    def fit(cls, name: str, distances: Any, cases: Cases) -> Self:
        matrix, size = checked_distances(distances, "The precomputed matrix"), cases.given_rows
        return cls._checked(name, matrix, size, np.arange(size))

    @classmethod
    def fit_features(cls, name: str, cases: Cases) -> Self:
        """X itself is the matrix. Its rows without an outcome are gone, so their columns must go too."""
        distances = cases.X.iloc[:, cases.rows] if cases.X.shape[1] == cases.given_rows else cases.X
        places = np.full(cases.given_rows, -1)
        places[cases.rows] = np.arange(len(cases))
        return cls._checked(name, checked_distances(distances, "The precomputed matrix"), len(cases), places)

    @classmethod
    def _checked(cls, name: str, matrix: Floats, size: int, places: np.ndarray) -> Self:
        if matrix.shape != (size, size):
            raise InputError(f"The precomputed matrix must be {size:,} × {size:,}, and its shape is {matrix.shape}.")
        if matrix.diagonal().max() > _DIAGONAL_NOISE * matrix.max():
            raise InputError(
                "The precomputed matrix must hold distances, with 0 on its diagonal. "
                "For similarities, subtract them from their largest value, or call gamma(S, R)."
            )
        np.fill_diagonal(matrix, 0.0)
        return cls(name, matrix, places)

    def space(self, X: Any) -> MatrixSpace:
        given = checked_distances(X, "The precomputed matrix")
        if given.ndim != 2 or given.shape[1] != len(self.matrix):
            raise InputError(f"Each new row must hold its distances to the {len(self.matrix):,} training rows.")
        return MatrixSpace(given, np.arange(len(given)), None)

    def space_of(self, cases: Cases) -> MatrixSpace:
        if ((places := self.cases[cases.rows]) < 0).any():
            raise InputError("A precomputed matrix cannot place rows that it was not fitted on. Name another measure.")
        return MatrixSpace(self.matrix, places, places)


@dataclass(frozen=True, eq=False)
class SparseMeasure(FittedMeasure):
    """The cosine distance between sparse vectors, of which the caller gave one for each row."""

    given: SparseSpace

    @classmethod
    def fit(cls, name: str, matrix: Any) -> Self:
        vectors = sparse.csr_array(matrix, dtype=float)
        if not np.isfinite(squares := (vectors * vectors).sum(axis=1)).all():
            raise InputError(
                f"In row {np.isfinite(squares).argmin() + 1}, {name!r} holds a missing or infinite number."
            )
        # A vector of length 0 gets an axis of its own, as a dense one does.
        return cls(name, SparseSpace.of(sparse.hstack([vectors, sparse.csr_array(squares[:, None] == 0)], "csr")))

    def space(self, X: Any) -> SparseSpace:
        raise InputError(f"{self.name!r} has vectors only for the rows that it was given.")

    def space_of(self, cases: Cases) -> SparseSpace:
        return self.given.take(cases.rows)
