"""Points between rows of like outcome, which show whether a model's answers wind between the rows."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api import types

from coat_core.arrays import Flags, Floats, Integers
from coat_core.cases.meanings import Cycle, Meaning, Place
from coat_core.measures.columns.schema import numbers_in_cells

_FULL_CIRCLE = 360.0


class Between(NamedTuple):
    """Point i lies `shares[i]` of the way from row `starts[i]` to row `ends[i]`."""

    starts: Integers
    ends: Integers
    shares: Floats

    def of(self, values: Floats) -> Floats:
        """One number a row, or anything linear in the rows such as a fit's answers, at the points."""
        return values[self.starts] * (1 - self.shares) + values[self.ends] * self.shares

    def only(self, points: Flags) -> "Between":
        return Between(self.starts[points], self.ends[points], self.shares[points])


def between_classmates(codes: Integers, rng: np.random.Generator) -> Between:
    """A point for each row, between two different random rows of its class, or on the row if it is alone."""
    order, sizes = np.argsort(codes, kind="stable"), np.bincount(codes)
    first, size = (np.cumsum(sizes) - sizes)[codes], sizes[codes]
    start = rng.integers(size)
    end = (start + 1 + rng.integers(np.maximum(size - 1, 1))) % size
    return Between(order[first + start], order[first + end], rng.random(len(codes)))


def between_successors(targets: Floats, rng: np.random.Generator, parts: Integers | None = None) -> Between:
    """A point between each two rows that are adjacent in outcome, among all rows or within each of some `parts`."""
    parts = np.zeros(len(targets), np.int64) if parts is None else parts
    order = np.lexsort((targets, parts))
    between = Between(order[:-1], order[1:], rng.random(len(order) - 1))
    return between.only(parts[between.starts] == parts[between.ends])


def rows_between(
    X: pd.DataFrame, between: Between, rng: np.random.Generator, meanings: Mapping[Any, Meaning] | None = None
) -> pd.DataFrame:
    """The points as new rows. Numbers, dates and vectors move along the line, and a cycle the shorter way round.

    Any other cell, and a cell with a gap at either end, is copied from one end: the nearer, the likelier.
    """
    columns: dict[int, Any] = {}
    starts, ends, shares = between
    numbers = numbers_in_cells(X)
    meanings = meanings or {}
    cycles = {name: each for name, each in meanings.items() if isinstance(each, Cycle) and each.replaces(name)}
    longitudes = [each.sources(name)[1] for name, each in meanings.items() if isinstance(each, Place)]
    for place, (name, cells) in enumerate(X.items()):
        copied = np.where(rng.random(len(shares)) < shares, ends, starts)
        if name in cycles:
            columns[place] = _moved_round(cells, cycles[name], between, copied)
        elif name in longitudes and types.is_any_real_numeric_dtype(cells):
            degrees = _moved_round(cells, Cycle(_FULL_CIRCLE), between, copied)
            columns[place] = (degrees + _FULL_CIRCLE / 2) % _FULL_CIRCLE - _FULL_CIRCLE / 2
        elif place in numbers:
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


def _moved_round(cells: pd.Series, cycle: Cycle, between: Between, copied: Integers) -> Any:
    """Halfway from 23:00 to 01:00 is midnight, and not noon."""
    is_number = types.is_any_real_numeric_dtype(cells)
    is_moment = cells.dtype.kind == "M" and not isinstance(cells.dtype, pd.ArrowDtype)
    if cycle.labels or not (is_number or is_moment):
        return cells.array.take(copied)
    positions = cycle.positions(cells)
    half_turn = cycle.length / 2
    turns = (positions[between.ends] - positions[between.starts] + half_turn) % cycle.length - half_turn
    steps = turns * between.shares
    if is_number:
        moved = (positions[between.starts] + steps) % cycle.length
        return np.where(np.isnan(moved), positions[copied], moved)
    start, either = (pd.Series(cells.array.take(rows)) for rows in (between.starts, copied))
    return (start + pd.to_timedelta(steps, unit="h" if cycle.period == "day" else "D").round("s")).fillna(either)


def _moved(numbers: np.ndarray, between: Between, copied: Integers) -> Floats:
    starts, ends = numbers[between.starts], numbers[between.ends]
    with np.errstate(invalid="ignore"):
        moved = starts + (ends - starts) * between.shares  # Exact where the two ends are equal.
    return np.where(np.isfinite(moved), moved, numbers[copied])
