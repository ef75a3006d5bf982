"""What a table's columns hold, and how well a row fits them."""

from collections import Counter
from functools import cached_property
from typing import NamedTuple

import numpy as np

from coat_core.tables.grid import Grid, Row, spread
from coat_core.tables.values import is_value, is_word

TOP_ROWS = 500
FOOTER_ROWS = 200
_HEADER_ROWS = 3
_SAMPLE_CELLS = 20_000
_VALUE_COLUMNS, _LABEL_COLUMNS, _LABEL_ROWS = 200, 50, 2000


class Fit(NamedTuple):
    """How many of a row's cells fit their columns, and how many do not."""

    values: int
    """Numbers, dates and times in columns of such values."""
    words: int
    """Other text in those columns."""
    known_labels: int
    """Labels that come again in their column."""
    new_labels: int
    """Labels that do not come again, although the column's other labels do."""

    @property
    def is_odd(self) -> bool:
        return self.words + self.new_labels > 0

    @property
    def misfit(self) -> float:
        """Above 0 for a row that is more like a header than like data. Values and new labels occur in both."""
        return self.words - self.known_labels + (self.new_labels - self.values) / 2


class Body:
    """The columns as they are well below the top of the file, where the rows are surely data."""

    def __init__(self, grid: Grid) -> None:
        regular = np.flatnonzero(~grid.is_ragged | grid.is_ragged.all())
        regular = _above_legend(grid, regular)
        lower = regular[min(TOP_ROWS, len(regular) // 2) :]
        rows = grid.rows(lower[spread(len(lower), max(6, min(200, _SAMPLE_CELLS // len(grid.columns))))])
        self.grid = grid
        self.usual_fill = float(np.median([filled(row) for row in rows]))
        self.samples = [[cell for cell in column if cell] for column in zip(*rows, strict=True)]
        self.filled_columns = [at for at, cells in enumerate(self.samples) if len(cells) > len(rows) / 2]
        self.value_columns = [at for at, cells in enumerate(self.samples) if _mostly_values(cells)]
        self._label_columns = sorted(set(self.filled_columns) - set(self.value_columns))[:_LABEL_COLUMNS]

    def values(self, row: Row) -> list[str]:
        return [row[at] for at in self.value_columns if is_value(row[at])]

    def is_sparse(self, row: Row) -> bool:
        return filled(row) <= self.usual_fill / 2 or filled(row) == 1 < self.usual_fill

    def is_full(self, row: Row) -> bool:
        return all(row[at] for at in self.filled_columns)

    def fit(self, row: Row) -> Fit:
        values, words = _values_and_words([row[at] for at in self.value_columns[:_VALUE_COLUMNS]])
        own = tuple(row[at] for at in self._label_columns)
        others = self._label_rows - Counter([] if own in self._top_rows else [own])
        # A header may come again where files were pasted together, so a few copies of a row are no sign of data.
        if words > values or (not values and others[own] < others.total() / 5):
            del others[own]
        known = new = 0
        for at, label in enumerate(own):
            counts = Counter(labels[at] for labels in others.elements() if labels[at])
            known += label in ("?", "nan", "NaN") or (label in counts and len(counts) > 1)
            labels_repeat = bool(counts) and list(counts.values()).count(1) <= counts.total() / 3
            new += bool(label) and label not in counts and labels_repeat
        return Fit(values, words, known, new)

    @cached_property
    def _top_rows(self) -> list[tuple[str, ...]]:
        """These may all be header, and repeat each other's words, so they vouch for no label."""
        return self._labels(0, min(_HEADER_ROWS, len(self.grid) // 4))

    @cached_property
    def _label_rows(self) -> Counter[tuple[str, ...]]:
        return Counter(self._labels(len(self._top_rows), _LABEL_ROWS))

    def _labels(self, start: int, end: int) -> list[tuple[str, ...]]:
        return list(zip(*(self.grid.columns[at][start:end].to_pylist() for at in self._label_columns), strict=True))


def _above_legend(grid: Grid, positions: np.ndarray) -> np.ndarray:
    """Leave off the last rows if they have only a cell or two, since a long legend would hide the data."""
    tail = positions[-FOOTER_ROWS:]
    fills = grid.where(np.arange(len(grid)) >= tail[0]).filled_cells()[tail - tail[0]]
    full = np.flatnonzero(fills > min(2, fills.max() // 2))
    return positions[positions <= tail[full[-1]]] if len(full) > 2 and fills.max() > 2 else positions


def _values_and_words(cells: list[str]) -> tuple[int, int]:
    others = [cell for cell in cells if not is_value(cell)]
    return len(cells) - len(others), sum(map(is_word, others))


def _mostly_values(cells: list[str]) -> bool:
    values, words = _values_and_words(cells[:24] + cells[24:][-8:])
    return values > 1.5 * words or values == words == 1


def filled(row: Row) -> int:
    return sum(map(bool, row))


def is_comment(row: Row) -> bool:
    return row[0].startswith(("# ", "##", "//", "```", "% ")) or (row[0].startswith("#") and not any(row[1:]))
