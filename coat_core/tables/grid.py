"""A file's cells before anything is known about them: what every format is first read into."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice, zip_longest
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from coat_core.errors import InputError
from coat_core.tables import limits
from coat_core.tables.kinds import Kind
from coat_core.tables.notes import places, quoted

Row = list[str]
PADDING = " \t\n\r\v\f\xa0\u2002\u2003\u2007\u2009\u200b\u202f\u3000\ufeff"
_BATCH_CELLS, _STACKED_CELLS = 500_000, 5_000_000


class Spelling(NamedTuple):
    """How one column wrote its values, which a file of new rows may be too short to show by itself."""

    decimal: str | None = None
    day_first: bool | None = None
    unit: str = ""
    in_past: bool | None = None
    """Whether a year such as 55 is 1955 and not 2055."""
    missing_codes: tuple[float, ...] = ()
    """Numbers such as -999 that were found to mean 'missing'."""


class Plan(NamedTuple):
    """What is settled about a column before it is read: by the user, by a training table, or `declared` by the file."""

    kind: Kind | None = None
    spelling: Spelling = Spelling()
    labels: list[str] | None = None
    declared: bool = False
    """Whether the file itself gives the kind. Without a kind, it says that the cells are text and no numbers."""
    ordered: bool = False
    """Whether the `labels` are in the order of a scale."""
    dtype: pd.CategoricalDtype | None = None
    """The type of a column with just these `labels`, if it is at hand. It is slow to make for a single new row."""


@dataclass(frozen=True)
class Grid:
    """Columns of trimmed text, with '' for an empty cell. Stored numbers and dates keep their type."""

    columns: list[pa.Array]
    lines: np.ndarray
    """Where each row starts in the file, counted from 1 in `unit`s."""
    unit: str = "line"
    ragged: dict[int, Row] = field(default_factory=dict)
    """By line, the untrimmed cells of each row that was written with more or fewer than the others."""
    names: Row | None = None
    declared: dict[int, Plan] = field(default_factory=dict)
    """By position, what the file itself states about a column."""

    @property
    def is_ragged(self) -> np.ndarray:
        return np.isin(self.lines, list(self.ragged))

    def all_cells(self, line: int) -> Row:
        """The trimmed cells of a ragged row."""
        return [cell.strip(PADDING) for cell in self.ragged[line]]

    def __len__(self) -> int:
        return len(self.lines)

    def where(self, keep: np.ndarray) -> "Grid":
        """The rows where `keep` is true; not copied if they are one run."""
        kept = np.flatnonzero(keep)
        if len(kept) == len(self):
            return self
        if len(kept) and kept[-1] - kept[0] + 1 == len(kept):
            columns = [column[kept[0] : kept[-1] + 1] for column in self.columns]
        else:
            columns = [column.take(kept) for column in self.columns]
        return replace(self, columns=columns, lines=self.lines[kept])

    def rows(self, positions: Iterable[int]) -> list[Row]:
        wanted = np.fromiter(positions, np.int64)
        if self._stacked is None:
            return [
                list(row) for row in zip(*(column.take(wanted).to_pylist() for column in self.columns), strict=True)
            ]
        starts = len(self) * np.arange(len(self.columns))
        return [self._stacked.take(starts + position).to_pylist() for position in wanted]

    def filled_cells(self) -> np.ndarray:
        """How many cells of each row hold something."""
        if self._stacked is None:
            return sum((lengths(column) > 0 for column in self.columns), np.zeros(len(self), np.int16))
        return np.count_nonzero(lengths(self._stacked).reshape(len(self.columns), len(self)), axis=0)

    @cached_property
    def _stacked(self) -> pa.Array | None:
        """All the columns of a wide, small grid end to end, so that one call to Arrow does the work of thousands."""
        return pa.concat_arrays(self.columns) if is_wide(len(self), len(self.columns)) else None

    def place(self, rows: slice | list[int] | np.ndarray) -> str:
        """Name some rows for a message, as in 'lines 7, 9'."""
        return places(self.unit, self.lines[rows])

    def first_cell(self, position: int | np.integer) -> str:
        """Quote the first thing that a row holds, for a message."""
        return quoted(next(filter(None, self.rows([int(position)])[0]), ""))


def is_wide(rows: int, columns: int) -> bool:
    """Whether a table is best handled as one block: it is small, and a call for each column would cost too much."""
    return rows < columns and rows * columns <= _STACKED_CELLS


def grid_of_rows(numbered_rows: Iterable[tuple[int, Row]], width: int, unit: str = "line") -> Grid:
    """Gather rows, each with its place in the file. Most should have `width` cells, and a blank line has none."""
    lines: list[int] = []
    ragged: dict[int, Row] = {}

    def rows() -> Iterator[Row]:
        for line, cells in numbered_rows:
            lines.append(line)
            if cells and len(cells) != width:
                ragged[line] = cells
            yield cells

    return Grid(text_columns(rows(), width), np.array(lines, int), unit, ragged)


def text_columns(rows: Iterable[Sequence[str]], width: int) -> list[pa.Array]:
    """Turn rows of at most `width` cells into columns, a batch at a time to spare memory."""
    pieces: list[list[pa.Array]] = [[] for _ in range(width)]
    remaining, count = iter(rows), 0
    while batch := list(islice(remaining, max(100, _BATCH_CELLS // max(width, 1)))):
        count += len(batch)
        limits.check_shape(count, width)
        cells = zip_longest(*batch, fillvalue="")
        for piece in pieces:
            piece.append(pa.array(next(cells, None) or [""] * len(batch), pa.string()))
    return [trimmed(pa.chunked_array(piece, pa.string()).combine_chunks()) for piece in pieces]


def trimmed(column: pa.Array) -> pa.Array:
    content = column.buffers()[2]
    if not content or not len(column):
        return column
    # Read as signed, any byte that padding could hold is at most 32. Most columns have none below their name.
    first_cell_end = np.frombuffer(column.buffers()[1], np.int32)[column.offset + 1]
    if np.frombuffer(content, np.int8)[first_cell_end:].min(initial=127) > 32:
        first = column[0].as_py() or ""
        if first == first.strip(PADDING):
            return column
    return pc.utf8_trim(column, PADDING)


def contains(column: pa.Array, character: str) -> bool:
    """A quick look for an ASCII character. It may also see cells that were sliced off the column."""
    return character.encode() in bytes(column.buffers()[2] or b"")


def lengths(column: pa.Array) -> np.ndarray:
    """Each cell's length in bytes."""
    if not len(column):
        return np.zeros(0, np.int32)
    offsets = np.frombuffer(column.buffers()[1], np.int32, len(column) + 1, 4 * column.offset)
    return offsets[1:] - offsets[:-1]


def flags(truths: pa.Array) -> np.ndarray:
    return truths.to_numpy(zero_copy_only=False)


def spread(count: int, most: int) -> np.ndarray:
    """Up to `most` positions from all over a table, since files are often sorted."""
    if count <= most:
        return np.arange(count)
    return np.unique(np.random.default_rng(0).integers(0, count, most))


def check_cell_lengths(grid: Grid) -> None:
    for column in grid.columns:
        if pa.types.is_string(column.type) and column.get_total_buffer_size() > limits.MAX_CELL_LENGTH:
            for row in np.flatnonzero(lengths(column) > limits.MAX_CELL_LENGTH):
                if len(column[row].as_py()) > limits.MAX_CELL_LENGTH:
                    where, limit = grid.place([int(row)]), limits.MAX_CELL_LENGTH
                    raise InputError(f"A cell in {where} is longer than the limit of {limit:,} characters. Shorten it.")
