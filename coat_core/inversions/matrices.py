"""Γ of any two similarity matrices."""

from typing import Any

import numpy as np

from coat_core.arrays import Integers
from coat_core.errors import InputError
from coat_core.inversions.counts import new_anchor_counts
from coat_core.inversions.graded_kernel import count_pairs, rank_seen
from coat_core.parallel import map_ranges

_CELL_SECONDS = 100e-9


def gamma(situation_similarity: Any, outcome_similarity: Any) -> int:
    """Count Γ from any two similarity matrices: the triples (a, i, j) with S[a, i] ≥ S[a, j] and R[a, i] < R[a, j].

    Parameters
    ----------
    situation_similarity, outcome_similarity : array-like of shape (n, n)
        S and R, in which higher means more similar. They are used as given: neither rounded nor assumed symmetric.

    Returns
    -------
    int
        The number of inversions.

    Examples
    --------
    >>> places, labels = np.array([0, 1, 2, 9]), np.array(["a", "b", "a", "b"])
    >>> cc.gamma(-abs(places[:, None] - places), labels[:, None] == labels)
    5
    """
    matrices = _checked(situation_similarity, "situation"), _checked(outcome_similarity, "outcome")
    if len(matrices[0]) != len(matrices[1]):
        raise InputError(f"The two matrices must have one size, not {matrices[0].shape} and {matrices[1].shape}.")
    size = len(matrices[0])
    return sum(map_ranges(_count_rows, matrices, size, size * size * _CELL_SECONDS)) if size else 0


def _checked(similarity: Any, what: str) -> np.ndarray:
    try:
        matrix = np.asarray(similarity)
        matrix = matrix if matrix.dtype.kind in "biuf" else matrix.astype(object).astype(float)
    except (TypeError, ValueError):
        raise InputError(f"The {what} similarity must be a square matrix of real numbers.") from None
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"The {what} similarity must be a square matrix, and its shape is {matrix.shape}.")
    if len(gaps := np.argwhere(np.isnan(matrix))):
        raise InputError(f"The {what} similarity is NaN at {gaps[0].tolist()}. Give every pair a number.")
    return matrix


def _count_rows(matrices: tuple[np.ndarray, np.ndarray], start: int, stop: int) -> int:
    size, counts = len(matrices[0]), new_anchor_counts(stop - start)
    distances, gaps = (size - _lowest_ranks(matrix[start:stop]) for matrix in matrices)
    ranked = rank_seen(distances, gaps, np.zeros(distances.shape, bool))
    count_pairs(ranked, np.ones(size), np.ones(stop - start), size, counts, np.zeros((2, size)))
    return sum(counts.gamma.tolist())


def _lowest_ranks(rows: np.ndarray) -> Integers:
    """For each cell, how many cells of its row are smaller."""
    order = np.argsort(rows, axis=1)
    ordered = np.take_along_axis(rows, order, axis=1)
    rises = np.zeros(rows.shape, np.int64)
    rises[:, 1:] = (ordered[:, 1:] != ordered[:, :-1]) * np.arange(1, rows.shape[1])
    ranks = np.empty(rows.shape, np.int64)
    np.put_along_axis(ranks, order, np.maximum.accumulate(rises, axis=1), axis=1)
    return ranks
