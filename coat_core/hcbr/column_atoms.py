"""How one column's cells become atoms: as they are, in bins, word by word, or member by member."""

from collections.abc import Hashable, Sequence, Set
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api import types

from coat_core.cases.labels import factorize, label_of
from coat_core.errors import InputError
from coat_core.measures.words import WORD, fold
from coat_core.tables.kinds import Kind

Bins = int | Sequence[float] | np.ndarray | None
_COLLECTIONS = (Set, list, tuple, np.ndarray)


class Occurrences(NamedTuple):
    """The case at position `rows[i]` holds `values[codes[i]]`."""

    rows: np.ndarray
    codes: np.ndarray
    values: pd.Index

    @property
    def distinct(self) -> pd.Index:
        return self.values[np.unique(self.codes)]


@dataclass
class Categories:
    """One atom a value. Values are compared as text, so that 1, 1.0 and "1" from two files agree."""

    name: Hashable
    title: str

    def read(self, cells: pd.Series) -> Occurrences:
        return _spelled(np.arange(len(cells), dtype=np.int32), *factorize(cells))

    def atom_name(self, value: Any) -> str:
        return f"{self.title}={value}" if self.title else value


class Members(Categories):
    """Each cell is a set, and each member an atom."""

    def read(self, cells: pd.Series) -> Occurrences:
        if _holds_arrow_lists(cells):
            rows = np.repeat(np.arange(len(cells), dtype=np.int32), cells.list.len().fillna(0).to_numpy(int))
            members = cells.list.flatten()
        else:
            rows, members = _flatten([cell if isinstance(cell, _COLLECTIONS) else [cell] for cell in cells])
        return _spelled(rows, *factorize(members))


class Words(Categories):
    """Each cell is a text, and each word an atom."""

    def read(self, cells: pd.Series) -> Occurrences:
        texts = cells.astype(object).where(cells.notna(), "")
        rows, words = _flatten([WORD.findall(str(text)) for text in texts])
        codes, values = factorize(words)
        return _spelled(rows, codes, [fold(word) for word in values])

    def atom_name(self, value: Any) -> str:
        return f"{self.title}: {value}" if self.title else value


@dataclass
class Numbers(Categories):
    """One atom a number or date or, given `edges`, one atom a bin. A bin includes its upper edge."""

    dates: bool = False
    edges: np.ndarray | None = None

    def read(self, cells: pd.Series) -> Occurrences:
        numbers = self.numbers(cells)
        rows = np.flatnonzero(~np.isnan(numbers)).astype(np.int32)
        present = numbers[rows]
        codes, values = pd.factorize(present if self.edges is None else np.searchsorted(self.edges, present), sort=True)
        return Occurrences(rows, codes, pd.Index(values))

    def numbers(self, cells: pd.Series) -> np.ndarray:
        """Read the cells as floats; dates and durations count seconds."""
        if self.dates:
            stamps = cells.dt.start_time if isinstance(cells.dtype, pd.PeriodDtype) else cells
            moments = pd.to_datetime(stamps, errors="coerce", utc=True, format="mixed")
            read = (moments - pd.Timestamp(0, unit="s", tz="UTC")).dt.total_seconds()
        elif types.is_timedelta64_dtype(cells):
            read = cells.dt.total_seconds()
        elif types.is_numeric_dtype(cells):
            return cells.to_numpy(float, na_value=np.nan)
        else:
            read = pd.to_numeric(cells.astype(object), errors="coerce")
        unread = cells[read.isna().to_numpy() & cells.notna().to_numpy()]
        if wrong := [cell for cell in unread if str(cell).strip()]:
            what = "dates" if self.dates else "numbers"
            raise InputError(
                f"Column {self.title!r} must hold {what}, but has {wrong[0]!r}: correct or empty that cell."
            )
        return read.to_numpy(float, na_value=np.nan)

    def atom_name(self, value: Any) -> str:
        if self.edges is None:
            return f"{self.title}={self._written(value)}"
        if len(self.edges) == 0:
            return f"{self.title}=any"
        if value == len(self.edges):
            return f"{self.title} > {self._edge(value - 1)}"
        return f"{self._edge(value - 1) + ' < ' if value else ''}{self.title} ≤ {self._edge(value)}"

    def _written(self, number: float) -> str:
        if self.dates:
            return str(pd.Timestamp(number, unit="s")).removesuffix(" 00:00:00")
        return label_of(number) if abs(number) < 1e16 else str(number)

    def _edge(self, position: int) -> str:
        """Write an edge with six digits, or in full where those would not tell it from the others."""
        assert self.edges is not None
        edge = float(self.edges[position])
        short = [f"{other:.6g}" for other in self.edges]
        in_full = self.dates or edge.is_integer() or len(set(short)) < len(short)
        return self._written(edge) if in_full else short[position]


def number_column(cells: pd.Series, title: str, bins: Bins, *, dates: bool) -> Numbers:
    """Fit `bins` quantile bins, or take the edges given. No more distinct values than bins need no bins."""
    column = Numbers(cells.name, title, dates=dates or types.is_datetime64_any_dtype(cells))
    if isinstance(bins, int | np.integer):
        numbers = column.numbers(cells)
        column.edges = _quantile_edges(np.sort(numbers[np.isfinite(numbers)]), int(bins))
    elif bins is not None:
        column.edges = np.unique(column.numbers(pd.Series(bins).dropna()))
    return column


def _quantile_edges(ordered: np.ndarray, bins: int) -> np.ndarray | None:
    if np.count_nonzero(np.diff(ordered)) < bins:
        return None
    edges = ordered[(np.arange(1, bins) * len(ordered) - 1) // bins]
    # An edge at the maximum would cut nothing off: a column that is mostly at its maximum would be one bin.
    below_maximum = ordered[np.searchsorted(ordered, ordered[-1]) - 1]
    return np.unique(np.minimum(edges, below_maximum))


def holds_numbers(cells: pd.Series, kind: Kind) -> bool:
    """Numbers, dates and durations have an order, so they can be cut into bins."""
    if types.is_bool_dtype(cells) or cells.isna().all():
        return False
    return kind in ("numeric", "date") or cells.dtype.kind in "iufMm"


def holds_sets(cells: pd.Series) -> bool:
    if cells.dtype == object:
        return any(issubclass(found, _COLLECTIONS) for found in set(map(type, cells)))
    return _holds_arrow_lists(cells)


def _holds_arrow_lists(cells: pd.Series) -> bool:
    return isinstance(cells.dtype, pd.ArrowDtype) and cells.dtype.type is list


def _flatten(groups: list[Any]) -> tuple[np.ndarray, pd.Series]:
    rows = np.repeat(np.arange(len(groups), dtype=np.int32), [len(group) for group in groups])
    return rows, pd.Series(np.fromiter(chain.from_iterable(groups), dtype=object, count=len(rows)), dtype=object)


def _spelled(rows: np.ndarray, codes: np.ndarray, spellings: list[str]) -> Occurrences:
    """Merge the values that are spelled alike, and drop gaps. Sorting keeps the order of a set out of the model."""
    merged, values = pd.factorize(np.array([text or None for text in spellings] + [None], dtype=object), sort=True)
    codes = merged[codes]
    present = codes >= 0
    return Occurrences(rows[present], codes[present], pd.Index(values, dtype=object))
