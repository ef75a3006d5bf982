"""A column of text while it is read, and what the readers of numbers, dates and labels share."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from coat_core.errors import InputError, counted
from coat_core.parallel import CachedSideBySide
from coat_core.tables.context import Context
from coat_core.tables.grid import Grid, Plan, Spelling, flags, spread
from coat_core.tables.kinds import Kind, name_words
from coat_core.tables.notes import quoted, some
from coat_core.tables.reading import Extent
from coat_core.tables.values.gaps import is_missing_value


class Column(NamedTuple):
    values: pd.Series | pd.Categorical | np.ndarray
    """Numbers stay a bare array, because thousands of series are slow to make."""
    kind: Kind
    spelling: Spelling = Spelling()
    sentinel: float | None = None
    """A number that may mean 'missing', but was kept."""


class Cells:
    """A column of text, seen through its distinct cells, so that each is looked at once.

    `habits` says how the file's other columns write numbers and dates, if they show it.
    """

    def __init__(self, name: str, text: pa.Array, plan: Plan, grid: Grid, context: Context, habits: Spelling) -> None:
        self.name, self.text, self.plan, self.grid, self.context, self.habits = name, text, plan, grid, context, habits
        self.also_missing, self.not_missing = context.options.missing_cells(name), context.options.kept_cells()
        self.name_words = name_words(name)

    @CachedSideBySide
    def _encoded(self) -> pa.DictionaryArray:
        return self.text.dictionary_encode()

    @property
    def distinct(self) -> pa.Array:
        return self._encoded.dictionary

    @CachedSideBySide
    def codes(self) -> np.ndarray:
        return self._encoded.indices.to_numpy()

    @CachedSideBySide
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes, minlength=len(self.distinct))

    @CachedSideBySide
    def sample(self) -> list[str]:
        """Cells from all over the column that are not missing."""
        cells = [cell for cell in self.text.take(spread(len(self.text), 60)).to_pylist() if not self.is_gap(cell)]
        return cells if len(cells) > 30 else [cell for cell in self.distinct[:200].to_pylist() if not self.is_gap(cell)]

    @property
    def training_extent(self) -> Extent | None:
        """The size of the column's numbers in the training table, if these are new rows."""
        trained = self.context.like.columns.get(self.name) if self.context.like else None
        return trained.extent if trained else None

    def is_gap(self, cell: str) -> bool:
        """Whether a cell is missing, in a column of numbers or dates."""
        return cell in self.also_missing or (is_missing_value(cell) and cell not in self.not_missing)

    def among(self, cells: set[str]) -> np.ndarray:
        return flags(pc.is_in(self.distinct, pa.array(list(cells), pa.string())))

    def place(self, chosen: np.ndarray) -> str:
        """Name the lines that hold the chosen distinct cells."""
        return self.grid.place(chosen[self.codes])

    def note(self, before: str, after: str = ".", option: str = "") -> None:
        self.context.notes.about(self.name, before, after, option)

    def note_gaps(self, gaps: np.ndarray) -> None:
        for cell in filter(None, self.distinct.filter(gaps).to_pylist()):
            self.note(f"Read {quoted(cell)} as missing in ", option="" if cell in self.also_missing else "not_missing")

    def accept(self, readable: np.ndarray, what: str) -> bool:
        """Whether the distinct cells that could not be read as `what` are few enough to be slips. If so, note them."""
        gaps = np.zeros(len(readable), bool)
        gaps[~readable] = [self.is_gap(cell) for cell in self.distinct.filter(~readable).to_pylist()]
        strays = ~readable & ~gaps
        good, bad = int(self.counts[readable].sum()), int(self.counts[strays].sum())
        words = self.distinct.filter(strays).to_pylist()
        if self.plan.kind and bad and not good:
            raise InputError(
                f"The column {self.name!r} should hold {what}s, but has {some(words)}. Choose another kind for it."
            )
        # Among a handful of values, a word that keeps coming (2, 3, 4, 5more) is one more level.
        varied = readable.sum() > 10
        slips = bad <= max(1, good / (9 if varied else 100)) and good >= 2 * bad
        placeholders = varied and len(words) <= 3 and good >= bad
        singles = readable.sum() > 3 and bad == len(words) <= good / 4
        if not self.plan.kind and (not good or not (slips or placeholders or singles) or self.not_missing & set(words)):
            if good >= bad > 0:
                self.note("Read ", f" as labels: beside {what}s it holds {some(words)}.", "kinds")
            return False
        if bad:
            count = counted(bad, f"cell that is no {what} counts", f"cells that are no {what} count")
            self.note("In ", f", {count} as missing: {some(words)} in {self.place(strays)}.", "kinds")
        self.note_gaps(gaps)
        return True


class TwoReadings:
    """Cells that were read in two ways: with a decimal point and a decimal comma, or month first and day first.

    Each array has NaN, or NaT, where a cell cannot be read that way.
    """

    def __init__(self, first: np.ndarray, second: np.ndarray) -> None:
        self._first, self._second = first, second
        self.only_first = int(np.sum(np.isnan(second) & ~np.isnan(first)))
        self.only_second = int(np.sum(np.isnan(first) & ~np.isnan(second)))
        self.doubtful = np.flatnonzero((first < second) | (first > second))

    @property
    def shows_second(self) -> bool | None:
        """Whether most of the cells that allow only one reading allow the second; None if there are no such cells."""
        return self.only_second > self.only_first if self.only_first or self.only_second else None

    def values(self, second: bool) -> np.ndarray:
        """The chosen reading of each cell, or the other one where the chosen one fails."""
        chosen, other = (self._second, self._first) if second else (self._first, self._second)
        return np.where(np.isnan(chosen), other, chosen)
