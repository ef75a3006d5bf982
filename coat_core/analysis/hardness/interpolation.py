"""Points between rows of like outcome, which show whether a model's answers wind between the rows."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api import types

from coat_core.arrays import Floats, Integers
from coat_core.measures.columns.schema import numbers_in_cells


class Between(NamedTuple):
    """Point i lies `shares[i]` of the way from row `starts[i]` to row `ends[i]`."""

    starts: Integers
    ends: Integers
    shares: Floats

    def of(self, values: Floats) -> Floats:
        """One number a row, or anything linear in the rows such as a fit's answers, at the points."""
        return values[self.starts] * (1 - self.shares) + values[self.ends] * self.shares


def between_classmates(codes: Integers, rng: np.random.Generator) -> Between:
    """A point for each row, between two different random rows of its class, or on the row if it is alone."""
    order, sizes = np.argsort(codes, kind="stable"), np.bincount(codes)
    first, size = (np.cumsum(sizes) - sizes)[codes], sizes[codes]
    start = rng.integers(size)
    end = (start + 1 + rng.integers(np.maximum(size - 1, 1))) % size
    return Between(order[first + start], order[first + end], rng.random(len(codes)))


def between_successors(targets: Floats, rng: np.random.Generator) -> Between:
    """A point between each two rows that are adjacent in outcome."""
    order = np.argsort(targets, kind="stable")
    return Between(order[:-1], order[1:], rng.random(len(order) - 1))


def rows_between(X: pd.DataFrame, between: Between, rng: np.random.Generator) -> pd.DataFrame:
    """The points as new rows. Numbers, dates and vectors move along the line.

    Any other cell, and a cell with a gap at either end, is copied from one end: the nearer, the likelier.
    """
    columns: dict[int, Any] = {}
    starts, ends, shares = between
    numbers = numbers_in_cells(X)
    for place, (_, cells) in enumerate(X.items()):
        copied = np.where(rng.random(len(shares)) < shares, ends, starts)
        if place in numbers:
            moved = _moved(numbers[place], between._replace(shares=shares[:, None]), copied)
            columns[place] = [None if np.isnan(vector[0]) else vector for vector in moved]
        elif types.is_any_real_numeric_dtype(cells):
            columns[place] = _moved(cells.to_numpy(float, na_value=np.nan), between, copied)
        elif cells.dtype.kind in "mM" and not isinstance(cells.dtype, pd.ArrowDtype):  # Arrow cannot scale time.
            start, end, either = (pd.Series(cells.array.take(rows)) for rows in (starts, ends, copied))
            columns[place] = (start + (end - start) * shares).fillna(either)
        else:
            columns[place] = cells.array.take(copied)
    return pd.DataFrame(columns).set_axis(X.columns, axis="columns")


def _moved(numbers: np.ndarray, between: Between, copied: Integers) -> Floats:
    starts, ends = numbers[between.starts], numbers[between.ends]
    with np.errstate(invalid="ignore"):
        moved = starts + (ends - starts) * between.shares  # Exact where the two ends are equal.
    return np.where(np.isfinite(moved), moved, numbers[copied])
