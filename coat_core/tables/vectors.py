"""Vectors, such as embeddings, in the cells of a column."""

import re
import statistics
from collections import Counter
from collections.abc import Sequence
from numbers import Integral

import numpy as np
import pandas as pd

from coat_core.errors import InputError, counted
from coat_core.tables.notes import quoted

# NumPy 2 prints the items of a list as np.float32(0.1).
_NUMPY_SCALAR = re.compile(r"np\.\w+\(([^()]*)\)")


def as_vector(cell: object) -> np.ndarray | None:
    """A list or array of numbers, or text such as '[0.1, 0.2]' or '[0.1 0.2]', as a float array. Otherwise None."""
    try:
        if isinstance(cell, str) and cell.startswith("[") and cell.endswith("]"):
            items = _NUMPY_SCALAR.sub(r"\1", cell[1:-1]).replace("None", "nan").replace("null", "nan")
            return np.array(items.replace(",", " ").split(), float)
        if isinstance(cell, list | tuple):
            cell = np.array([np.nan if item is None else item for item in cell])
    except ValueError:
        return None
    if not isinstance(cell, np.ndarray) or cell.ndim != 1 or cell.dtype.kind not in "fiu":
        return None
    return as_floats(cell)


def are_vectors(cells: Sequence[object]) -> bool:
    """Whether a sample of a column's cells, without its gaps, holds vectors of one length, apart from a few slips."""
    vectors = [vector for cell in cells if (vector := as_vector(cell)) is not None]
    if not vectors:
        return False
    width, count = Counter(map(len, vectors)).most_common(1)[0]
    # Pairs that repeat, such as [0, 10], are the names of ranges.
    if width < 2 or (width == 2 and len({vector.tobytes() for vector in vectors}) <= len(vectors) / 2):
        return False
    # Lists of whole numbers that vary in length are sets of codes.
    has_fractions = any((vector > np.floor(vector)).any() for vector in vectors)
    return count > len(cells) * (0.5 if has_fractions else 0.9)


def as_matrix(column: pd.Series, width: int | None = None) -> np.ndarray:
    """Stack a column of vectors, with a row of NaN for a missing cell. Any other fault is refused by its row.

    Every vector must have `width` numbers, which is by default the commonest length.
    """
    present = np.flatnonzero(column.notna())
    vectors = [as_vector(cell) for cell in column.iloc[present]]
    width = width or usual_length(vectors)
    is_single = all(vector is not None and vector.dtype == np.float32 for vector in vectors)
    matrix = np.full((len(column), width), np.nan, np.float32 if is_single else float)
    for position, vector in zip(present, vectors, strict=True):
        if fault := vector_fault(vector, width):
            label = column.index[position]
            row = label + 1 if isinstance(label, Integral) else quoted(str(label))
            raise InputError(f"In row {row}, {str(column.name)!r} holds {fault}. Correct that cell, or empty it.")
        matrix[position] = vector
    return matrix


def usual_length(vectors: Sequence[np.ndarray | None]) -> int:
    return statistics.mode([len(vector) for vector in vectors if vector is not None] or [0])


def vector_fault(vector: np.ndarray | None, width: int) -> str:
    """Say what is wrong with a result of `as_vector`, or return '' if nothing is."""
    if vector is None:
        return "no list of numbers"
    if len(vector) != width:
        return f"a vector of {counted(len(vector), 'number')} instead of {width:,}"
    return "" if np.isfinite(vector).all() else "a vector with a missing or infinite number"


def as_floats(array: np.ndarray) -> np.ndarray:
    """Single precision is kept, because embeddings come in it and are large."""
    return array.astype(np.float32 if array.dtype in (np.float16, np.float32) else float, copy=False)
